"""The options of the commands that are also functions, and what is made from them.

Nothing slow is imported at the top, so that `noughts --help` answers at once.
"""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from engines.options import spell
from engines.spec import Spec
from harness.flags import Flag, Options, Range
from harness.model.limits import (
    LATENCY_SAMPLE,
    MAX_FAILURES,
    MAX_JOBS,
    MAX_SEED,
    MAX_SEEDS,
    MAX_TIMEOUT,
    SETUP_TIMEOUT,
    TIMEOUT,
    Limits,
)
from scenarios.drawing import Drawing
from scenarios.errors import InputError
from scenarios.game import NAMED_GAMES, STANDARD, Game
from scenarios.search import BUDGET

if TYPE_CHECKING:
    from harness.execution.plan import Plan
    from harness.reporting.document import Document
    from scenarios.files.flags import FileFlags
    from scenarios.suites import Suite

logger = logging.getLogger(__name__)

Location = str | PathLike[str]
Names = str | Iterable[str]

SPEC_HELP = (
    "a name with options (nars-v2,steps=500), bot.py:choose, package.module:choose, bot.pl, "
    "rules.nal, connectx:submission.py or cmd:COMMAND"
)
GameName = Annotated[
    Game | str | None,
    Flag(
        "GAME",
        f"ROWS,COLUMNS,K (default: 3,3,3), {', '.join(NAMED_GAMES)} or FILE.toml; add "
        ",gravity to make marks fall, or ,misere to make a line lose",
    ),
]
TrainGame = Annotated[
    Game | str | None, Flag("GAME", "the game from which an engine with examples=N learns")
]
Seed = Annotated[int, Flag("N", "for engines, ties and samples", Range(0, MAX_SEED))]
Timeout = Annotated[
    float | None,
    Flag(
        "SECONDS",
        f"for one board (default: {TIMEOUT:g}, unless the engine declares another)",
        Range(0.001, MAX_TIMEOUT),
    ),
]
SearchBudget = Annotated[
    int,
    Flag("NODES", "to find the true values of a board of yours, above 16 cells", Range(1, 10**15)),
]
SuiteName = Annotated[
    str | None,
    Flag(
        "NAME",
        "all (the default), decisive, deep, canonical, train or test; a sample: sample:N, "
        "decisive:N, deep:N, or graded:N of each depth; ladder:N, of each depth and hard to guess "
        "(the default above 16 cells is ladder:25); or problems:N, to train on",
    ),
]
Chosen = Annotated[
    Names, Flag("LABEL", "only this engine; repeat it for several, in order", action="append")
]
Output = Annotated[
    Location | None,
    Flag(
        "FILE",
        "default: standard output; a name that ends in .gz is compressed",
        names=("-o", "--output"),
    ),
]


@dataclass(kw_only=True)
class Layout(Options):
    """the layout of your file, which is worked out where it is not given"""

    board_column: Annotated[
        str | None, Flag("COLUMNS", "a name, a number from 1, or a range such as c1:c9")
    ] = None
    move_column: Annotated[
        str | None, Flag("COLUMNS", "likewise; also row,col, or action,value for a Q-table")
    ] = None
    marks: Annotated[str | None, Flag("X,O,EMPTY", "the file's signs, such as 1,0,-1")] = None
    mover: Annotated[str | None, Flag("MARK", "the side to move where x and o are level")] = None
    move_base: Annotated[
        int | None, Flag(None, "the number of the first cell or column", type=int, choices=(0, 1))
    ] = None
    moves_are: Annotated[
        str | None, Flag(None, "what a move names under gravity", choices=("columns", "cells"))
    ] = None
    skip_impossible: Annotated[bool, Flag(None, "leave out boards that cannot arise")] = False

    def file_flags(self) -> FileFlags:
        from scenarios.files.flags import FileFlags

        names = {field.name for field in fields(FileFlags)} & vars(self).keys()
        return FileFlags(**{name: getattr(self, name) for name in names})


@dataclass(kw_only=True)
class Positions(Layout):
    """the positions"""

    game: GameName = None
    suite: SuiteName = None
    positions: Annotated[Location | None, Flag("FILE", "your own boards")] = None
    seed: Seed = 0
    search_budget: SearchBudget = BUDGET

    def chosen_suite(self) -> Suite:
        from harness.execution.positions import choose_suite

        file, game, flags = as_path(self.positions), as_game(self.game), self.file_flags()
        return choose_suite(self.suite, file, game, self.seed, flags, self.search_budget)


@dataclass(kw_only=True)
class Resources(Options):
    """workers and their limits"""

    jobs: Annotated[int | None, Flag("N", "default: every core", Range(1, MAX_JOBS))] = None
    scheduler: Annotated[str | None, Flag("ADDRESS", "send the work to a Dask cluster")] = None
    timeout: Timeout = None
    setup_timeout: Annotated[
        float, Flag("SECONDS", "for an engine's set-up", Range(0.001, MAX_TIMEOUT))
    ] = SETUP_TIMEOUT
    memory: Annotated[int | None, Flag("MIB", "for each engine's process", Range(1))] = None
    max_failures: Annotated[
        int, Flag("N", "stop an engine after N crashes or timeouts in a row; 0 never", Range(0))
    ] = MAX_FAILURES


@dataclass(kw_only=True)
class Resuming(Options):
    """resuming, which the same --out does"""

    retry_faults: Annotated[bool, Flag(None, "ask again after a stored timeout or error")] = False
    ignore_change: Annotated[
        Location | Iterable[Location],
        Flag("PATH", 'go on though this file or folder, or "secrets", changed', action="append"),
    ] = ()


@dataclass(kw_only=True)
class Storing(Options):
    """the results"""

    out: Annotated[Location | None, Flag("DIR", "default: a new folder in results/local/")] = None
    no_html: Annotated[bool, Flag(None, "write no report.html and no plots")] = True


@dataclass(kw_only=True)
class RunOptions(Storing, Resuming, Resources, Positions):
    """the engines"""

    train_game: TrainGame = None
    seeds: Annotated[
        int, Flag("COUNT", "repeat with this many seeds, from --seed up", Range(1, MAX_SEEDS))
    ] = 1
    sweep: Annotated[
        Mapping[str, Iterable[object]] | Sequence[str] | None,
        Flag("KEY=A,B", "run each engine that has the option with each value", action="append"),
    ] = None
    latency_sample: Annotated[int, Flag("N", "positions to time", Range(0))] = LATENCY_SAMPLE
    dry_run: Annotated[
        bool, Flag(None, "count the decisions and requests to come, show a prompt, and stop")
    ] = False

    def plan(self, specs: Sequence[Spec]) -> Plan:
        from harness.execution.plan import Plan

        if self.jobs and self.scheduler:
            raise InputError("A cluster has its own workers: give --jobs or --scheduler, not both.")
        Range(0, MAX_SEED - self.seeds + 1).checked("The first seed", self.seed)
        return Plan(
            specs=specs,
            sweeps=self._sweeps(),
            suite=self.chosen_suite(),
            seed=self.seed,
            seeds=self.seeds,
            limits=Limits(self.timeout, self.setup_timeout, self.memory),
            max_failures=self.max_failures,
            latency_sample=self.latency_sample,
            retry_faults=self.retry_faults,
            train_game=as_game(self.train_game),
            ignore_change=[fspath(path) for path in as_list(self.ignore_change)],
        )

    def _sweeps(self) -> dict[str, list[str]]:
        if isinstance(self.sweep, Mapping):
            sweeps = {name: list(map(spell, values)) for name, values in self.sweep.items()}
            if not all(sweeps.values()):
                raise InputError("Each option in `sweep` needs at least one value.")
            return sweeps
        sweeps = {}
        for text in as_list(self.sweep):
            name, _, values = text.partition("=")
            if not name or not all(values.split(",")):
                raise InputError(f'--sweep takes KEY=A,B,C, and not "{text}".')
            if name in sweeps:
                raise InputError(f'Give "{name}" to --sweep once, with all its values: KEY=A,B,C.')
            sweeps[name] = [value.strip() for value in values.split(",")]
        return sweeps


@dataclass
class ScoreOptions(Storing, Layout):
    """the file"""

    file: Annotated[  # from Python, also a data frame
        Any, Flag("FILE", "boards with moves, a Q-table, games, or an export", names=())
    ]
    _: KW_ONLY
    game: GameName = None
    label: Annotated[str | None, Flag("NAME", "the player's name (default: the file's)")] = None
    player_column: Annotated[
        str | None, Flag("COLUMN", "who moved; each player is scored apart")
    ] = None
    reply_column: Annotated[
        str | None, Flag("COLUMN", "a language model's raw replies, in the place of moves")
    ] = None
    unlisted: Annotated[
        str | int | None,
        Flag("{0,never}", "what a cell is worth that a Q-table leaves out", choices=("0", "never")),
    ] = None
    search_budget: SearchBudget = BUDGET

    def store(self, folder: Path, command: str) -> None:
        from harness.execution.recorded import store_recorded

        source = Path(self.file) if isinstance(self.file, str | PathLike) else self.file
        game, flags = as_game(self.game), self.file_flags()
        store_recorded(source, game, self.label, flags, self.search_budget, folder, command)


@dataclass
class PositionsOptions(Positions):
    """the rows"""

    suite: SuiteName = None
    _: KW_ONLY
    prompts: Annotated[bool, Flag(None, "add the standard prompt for a language model")] = False
    chat: Annotated[bool, Flag(None, "add that prompt as a list of chat messages")] = False
    depths: Annotated[
        Iterable[int] | None,
        Flag("DEPTH", "the depths of problems:N (default: 1 to 8)", type=int, nargs="+"),
    ] = None

    @property
    def columns(self) -> list[str]:
        from harness.reporting.positions import position_columns

        return position_columns(self.prompts or self.chat)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Raises `InputError` before the first row is asked for."""
        from harness.reporting.positions import position_rows
        from scenarios.suites import Suite

        drawing = Drawing.parse(self.suite or "all")
        if self.depths is None:
            suite = self.chosen_suite()
        elif drawing.kind == "problems" and not self.positions:
            game = as_game(self.game) or STANDARD
            suite = Suite.problems(game, drawing.count, list(self.depths), self.seed)
        else:
            raise InputError("--depths goes with --suite problems:N.")
        if suite.note:
            logger.warning(suite.note)
        columns, rows = self.columns, position_rows(suite, self.prompts or self.chat)
        records = (dict(zip(columns, row, strict=True)) for row in rows)
        return map(_with_chat, records) if self.chat else records


@dataclass
class ReportOptions(Options):
    """the report"""

    folder: Annotated[
        Location | Iterable[Location],
        Flag("DIR", "a run or an export; several are joined", names=(), nargs="+"),
    ]
    table: Annotated[
        Names | None,
        Flag("NAME", "only this table, such as summary; repeat it for several", action="append"),
    ] = None
    _: KW_ONLY
    engine: Chosen = ()
    rename: Annotated[
        Mapping[str, str] | Sequence[tuple[str, str]] | None,
        Flag(("OLD", "NEW"), "show an engine under another label", action="append", nargs=2),
    ] = None
    versus: Annotated[
        Sequence[str] | None,
        Flag("ENGINE", "only the positions on which just one of two engines is right", nargs=2),
    ] = None
    columns: Annotated[
        Names,
        Flag("KEY,KEY", "one table of these columns, named as in JSON", action="append"),
    ] = ()
    format: Annotated[
        str | None,
        Flag(
            None,
            "every table in this format (default: the headline tables as text)",
            choices=("markdown", "latex", "csv", "json", "html"),
        ),
    ] = None
    bare: Annotated[bool, Flag(None, "with --format latex: tabulars, without floats")] = False
    plots: Annotated[Location | None, Flag("DIR", "also save the plots, as PDF and SVG")] = None
    output: Output = None

    def write(self) -> Document:
        from harness.analysis.joining import join
        from harness.reporting.document import Choices, write_report

        runs = [Path(folder) for folder in as_list(self.folder)]
        choices = Choices(
            format=self.format,
            tables=as_list(self.table),
            versus=self.versus,
            columns=[key.strip() for keys in as_list(self.columns) for key in keys.split(",")],
            bare=self.bare,
            plots=as_path(self.plots),
            output=as_path(self.output),
            runs=runs,
        )
        renames = self.rename.items() if isinstance(self.rename, Mapping) else self.rename or ()
        return write_report(join(runs, as_list(self.engine), renames), choices)


@dataclass
class ExportOptions(Options):
    """the rows"""

    folder: Annotated[Location, Flag("DIR", "a run's folder, or an export", names=())]
    _: KW_ONLY
    engine: Chosen = ()
    mistakes: Annotated[
        bool, Flag(None, "only the positions that an engine got wrong, for --positions to read")
    ] = False


def _with_chat(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"prompt": [{"role": "user", "content": row["prompt"]}]}


def as_game(game: Game | str | None) -> Game | None:
    return Game.parse(game) if isinstance(game, str) else game


def as_path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def as_list(given: Any) -> list[Any]:
    """An option that can be repeated may be given as one name or path, as several, or as None."""
    return [given] if isinstance(given, str | PathLike) else list(() if given is None else given)
