"""The options of a run, a report and the gate. Nothing slow is imported, so --help is quick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from engines.options import spell
from harness.flags import Flag, Options, Range
from harness.model import limits
from scenarios.errors import InputError
from scenarios.files.flags import FileFlags
from scenarios.game import NAMED_GAMES, Game
from scenarios.search import BUDGET

Location = str | PathLike[str]
Names = str | Iterable[str]

FOR_PROGRAMS = ("csv", "json")  # these formats hold one table, and have no place for notes
_SHARE, _INCREASE = Range(0, 1.0), Range(0, 1e6)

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
Seed = Annotated[int, Flag("N", "for engines, ties and samples", Range(0, limits.MAX_SEED))]
Timeout = Annotated[
    float | None,
    Flag(
        "SECONDS",
        f"for one board (default: {limits.TIMEOUT:g}, unless the engine declares another)",
        Range(0.001, limits.MAX_TIMEOUT),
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


@dataclass(kw_only=True)
class Resources(Options):
    """workers and their limits"""

    jobs: Annotated[int | None, Flag("N", "default: every core", Range(1, limits.MAX_JOBS))] = None
    scheduler: Annotated[str | None, Flag("ADDRESS", "send the work to a Dask cluster")] = None
    timeout: Timeout = None
    setup_timeout: Annotated[
        float, Flag("SECONDS", "for an engine's set-up", Range(0.001, limits.MAX_TIMEOUT))
    ] = limits.SETUP_TIMEOUT
    memory: Annotated[int | None, Flag("MIB", "for each engine's process", Range(1))] = None
    max_failures: Annotated[
        int, Flag("N", "stop an engine after N crashes or timeouts in a row; 0 never", Range(0))
    ] = limits.MAX_FAILURES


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
        int, Flag("COUNT", "how many seeds to run, from --seed up", Range(1, limits.MAX_SEEDS))
    ] = 1
    sweep: Annotated[
        Mapping[str, Iterable[object]] | Sequence[str] | None,
        Flag("KEY=A,B", "run each engine that has the option with each value", action="append"),
    ] = None
    latency_sample: Annotated[int, Flag("N", "positions to time", Range(0))] = limits.LATENCY_SAMPLE
    dry_run: Annotated[
        bool, Flag(None, "count the decisions and requests to come, show a prompt, and stop")
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        Range(0, limits.MAX_SEED - self.seeds + 1).checked("The first seed", self.seed)
        if self.jobs and self.scheduler:
            raise InputError("A cluster has its own workers: give --jobs or --scheduler, not both.")

    def sweeps(self) -> dict[str, list[str]]:
        """The values of each swept option, as a spec would give them."""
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format == "html" and (self.tables or self.versus or self.columns):
            raise InputError("The page is made whole: leave out --table, --columns and --versus.")
        if self.format in FOR_PROGRAMS and len(self.tables) > 1 and not self.columns:
            raise InputError(f"{self.format.upper()} holds one table: give --table at most once.")
        if self.versus is not None and (isinstance(self.versus, str) or len(self.versus) != 2):
            raise InputError("--versus takes two engines.")
        if self.versus and (self.tables or self.columns):
            raise InputError("--versus makes a table of its own: leave out --table and --columns.")
        if self.bare and self.format != "latex":
            raise InputError("--bare goes with --format latex.")

    @cached_property
    def runs(self) -> list[Path]:
        return [Path(folder) for folder in as_list(self.folder)]

    @cached_property
    def tables(self) -> list[str]:
        return as_list(self.table)


@dataclass
class ExportOptions(Options):
    """the rows"""

    folder: Annotated[Location, Flag("DIR", "a run's folder, or an export", names=())]
    _: KW_ONLY
    engine: Chosen = ()
    mistakes: Annotated[
        bool, Flag(None, "only the positions that an engine got wrong, for --positions to read")
    ] = False


@dataclass(kw_only=True)
class Tolerances(Options):
    """what may pass"""

    max_accuracy_drop: Annotated[
        float, Flag("FRACTION", "0.01 allows one percentage point", _SHARE)
    ] = 0.0
    max_reach_drop: Annotated[float, Flag("PLIES", "a fall in reach", Range(0, 64.0))] = 0.5
    allow_lower_horizon: Annotated[
        bool, Flag(None, "let the horizon of an engine that repeats fall")
    ] = False
    max_new_failures: Annotated[int, Flag("N", "positions that newly fail", Range(0))] = 0
    max_worse: Annotated[
        int | None, Flag("N", "positions on which the score falls (default: any number)", Range(0))
    ] = None
    significance: Annotated[
        float | None,
        Flag("P", "for a noisy engine: fail only if a paired test gives less than P", _SHARE),
    ] = None
    max_cost_increase: Annotated[
        float | None, Flag("FRACTION", "gate on each mean cost; 0.1 allows a tenth more", _INCREASE)
    ] = None
    max_latency_increase: Annotated[
        float | None, Flag("FRACTION", "gate on median latency likewise", _INCREASE)
    ] = None
    min_coverage: Annotated[
        float, Flag("SHARE", "of BASE's decisions that must be compared; 1 for all", _SHARE)
    ] = 0.0
    allow_missing: Annotated[bool, Flag(None, "let NEW lack engines that BASE has")] = False


def as_game(game: Game | str | None) -> Game | None:
    return Game.parse(game) if isinstance(game, str) else game


def as_list(given: Any) -> list[Any]:
    """An option that can be repeated may be given as one name or path, as several, or as None."""
    return [given] if isinstance(given, str | PathLike) else list(() if given is None else given)
