"""`engines` and `check`, and the options of every command that talks to a single engine."""

import textwrap
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated

from engines.base import Traits
from engines.spec import Spec
from harness.cli.drawing import numbered
from harness.execution.workers.messages import CannotStart, Launch
from harness.flags import Flag, Options, Range
from harness.model.limits import COSTLY_EXAMPLES, EXAMPLES, Limits
from harness.options import SPEC_HELP, GameName, Seed, Timeout, TrainGame, as_game
from scenarios.errors import InputError
from scenarios.game import STANDARD


@dataclass(kw_only=True)
class OneEngine(Options):
    """the engine"""

    engine: Annotated[str, Flag("SPEC", SPEC_HELP, names=("-e", "--engine"), required=True)]
    game: GameName = None
    seed: Seed = 0
    timeout: Timeout = None
    train_game: TrainGame = None

    def launch(self) -> Launch:
        return Launch(
            Spec(self.engine),
            as_game(self.game) or STANDARD,
            self.seed,
            Limits(timeout=self.timeout),
            train_game=as_game(self.train_game),
        )


@dataclass(kw_only=True)
class Check(OneEngine):
    """the engine"""

    engine: Annotated[str, Flag("SPEC", SPEC_HELP, names=())]
    examples: Annotated[
        int | None,
        Flag(
            "N",
            f"boards to try for each property (default: {EXAMPLES}, or {COSTLY_EXAMPLES} for an "
            "engine that is costly to ask)",
            Range(1),
        ),
    ] = None


@dataclass
class Engines(Options):
    """the engines"""

    specs: Annotated[Sequence[str], Flag("SPEC", "default: all", names=(), nargs="*")] = ()
    game: GameName = None


def engines(options: Engines) -> int:
    """List the engines, their options, and whether they can run here."""
    from engines.registry import default_engines, installed
    from harness.execution.workers.pool import LocalPool

    game = as_game(options.game) or STANDARD
    with closing(LocalPool()) as pool:
        specs = [Spec(text) for text in options.specs or installed()]
        futures = [(spec.label, pool.describe(Launch(spec, game))) for spec in specs]
        for label, future in futures:
            try:
                about = future.result()
            except (CannotStart, InputError) as error:
                if options.specs and isinstance(error, InputError):
                    raise
                _show(label, [f"cannot run: {error}"])
                continue
            problem = about.unsupported or about.unavailable
            ready = "ready, in the default run" if label in default_engines(game) else "ready"
            usage = f"options: {'  '.join(about.usage.values())}" if about.usage else ""
            _show(label, [about.summary, usage, f"cannot run: {problem}" if problem else ready])
    return 0


def _show(label: str, lines: list[str]) -> None:
    print(label)
    for line in filter(None, lines):
        wrapped = textwrap.wrap(line, 94, break_long_words=False, break_on_hyphens=False)
        print("    " + "\n      ".join(wrapped))


def check(options: Check) -> int:
    """Property-test an engine: are its moves legal, repeatable, and the same in a batch?"""
    from hypothesis.configuration import set_hypothesis_home_dir
    from platformdirs import user_cache_path

    from harness import properties
    from harness.execution.session import started

    set_hypothesis_home_dir(user_cache_path("noughts") / "hypothesis")  # not the user's folder
    launch = options.launch()
    with started(launch) as engine:
        if engine.traits.costly:
            most = (options.examples or COSTLY_EXAMPLES) * engine.traits.requests
            print(f"This will make up to {most:,} requests.", flush=True)
        searches = {"legal": properties.find_illegal, "repeatable": properties.find_unrepeatable}
        if engine.batch_size > 1:
            searches["batches"] = properties.find_bad_batch
        for name, search in searches.items():
            if name != "legal" and (reason := _reason_not_to_repeat(engine.traits)):
                print(f"{name}: not tested, since the engine declares that it is {reason}")
                continue
            finding = search(engine, launch, options.examples)
            if board := finding.board:
                print(f"{name}: FAILED. The smallest failing board found is {board}:\n")
                print(*numbered(board), sep="\n")
                print(f"\n{finding.flaw}")
                return 1
            print(f"{name}: passed on {finding.tried:,} boards", flush=True)
    return 0


def _reason_not_to_repeat(traits: Traits) -> str | None:
    if not traits.deterministic:
        return "not deterministic"
    return "costly to ask" if traits.costly else None
