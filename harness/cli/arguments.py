"""Arguments that several commands share."""

from __future__ import annotations

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from engines.spec import Spec
from harness.cli import layout
from harness.execution.workers.messages import Launch
from harness.model.limits import MAX_BUDGET, MAX_COUNT, MAX_SEED, MAX_TIMEOUT, TIMEOUT, Limits
from scenarios.errors import InputError
from scenarios.game import NAMED_GAMES, STANDARD, Game
from scenarios.search import BUDGET

if TYPE_CHECKING:
    from scenarios.suites import Suite

SPEC_HELP = (
    "a name with options (nars-v2,steps=500), bot.py:choose, package.module:choose, bot.pl, "
    "rules.nal or cmd:COMMAND"
)


def whole(least: int, most: int = MAX_COUNT) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isascii() and text.isdigit() and least <= int(text) <= most):
            raise ArgumentTypeError(f'"{text}" is not a whole number from {least} to {most:,}')
        return int(text)

    return read


def real(least: float, most: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise ArgumentTypeError(f'"{text}" is not a number from {least:g} to {most:,.0f}')
        return value

    return read


seconds = real(0.001, MAX_TIMEOUT)


def _game(text: str) -> Game:
    try:
        return Game.parse(text)
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def add_game(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--game",
        type=_game,
        default=STANDARD,
        metavar="GAME",
        help=f"ROWS,COLUMNS,K (default: 3,3,3), {', '.join(NAMED_GAMES)} or FILE.toml; "
        "add ,misere to make a line lose",
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        type=whole(0, MAX_SEED),
        default=0,
        metavar="N",
        help="for engines, ties and samples (default: 0)",
    )


def add_timeout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=seconds,
        metavar="SECONDS",
        help=f"for one board (default: {TIMEOUT:g}, unless the engine declares another)",
    )


def add_search_budget(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--search-budget",
        type=whole(1, MAX_BUDGET),
        default=BUDGET,
        metavar="NODES",
        help=f"to find the true values of a board of yours, above 16 cells (default: {BUDGET:,})",
    )


def add_positions(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--suite",
        metavar="S",
        help="all (the default), decisive, deep, canonical, train or test; "
        "a sample: sample:N, decisive:N, deep:N, or graded:N of each depth; or ladder:N, of each "
        "depth and hard to guess (the default above 16 cells is ladder:25)",
    )
    source.add_argument("--positions", type=Path, metavar="FILE", help="your own boards")
    add_game(parser)
    add_seed(parser)
    add_search_budget(parser)
    layout.add_layout(parser)


def suite(args: Namespace) -> Suite:
    from harness.execution.positions import choose_suite

    return choose_suite(
        args.suite, args.positions, args.game, args.seed, layout.overrides(args), args.search_budget
    )


def add_one_engine(parser: ArgumentParser) -> None:
    """The arguments of a command that talks to a single engine, but for its spec."""
    add_game(parser)
    add_seed(parser)
    add_timeout(parser)
    add_train_game(parser)


def add_train_game(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--train-game",
        type=_game,
        metavar="GAME",
        help="draw the examples of an engine with examples=N from this game (default: --game)",
    )


def launch(args: Namespace) -> Launch:
    launch = Launch(Spec(args.engine), args.game, args.seed, Limits(timeout=args.timeout))
    board = args.board.lower().replace("/", "") if "board" in args else None
    return replace(launch, train_game=args.train_game, held_out=board)


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="default: a new folder in results/local/"
    )
    parser.add_argument("--no-html", action="store_true", help="write no report.html and no plots")


def out(args: Namespace) -> Path:
    from harness.storage.database import FILE_NAME

    folder = args.out or unused(Path("results", "local", f"{datetime.now():%Y-%m-%d-%H%M%S}"))
    with suppress(OSError):  # opening the store says what is wrong with such a folder
        if (folder / "report.html").exists() and not (folder / FILE_NAME).exists():
            raise InputError(f"{folder} has a report.html but no run. Choose another --out.")
    return folder


def unused(path: Path) -> Path:
    """The path, numbered if need be so that nothing is overwritten."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(name for name in names if not name.exists())


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="default: standard output; a name that ends in .gz is compressed",
    )


def write(data: bytes, output: Path | None) -> None:
    from harness.storage.saving import save

    if output:
        save(data, output)
    else:
        sys.stdout.buffer.write(data)
