"""Assertions and Hypothesis strategies for testing an engine.

An engine is a spec, or a function, class or instance. It runs in a process of its own.
"""

from typing import Any

import pandas as pd

from harness import api, properties
from harness.execution.plan import EngineLike, as_spec
from harness.execution.session import started
from harness.execution.workers.messages import Launch
from harness.flags import Range
from harness.options import as_game
from harness.properties import boards, finished_boards, playable_boards, symmetries
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

__all__ = [
    "assert_accuracy",
    "assert_horizon",
    "assert_legal",
    "assert_repeatable",
    "boards",
    "finished_boards",
    "playable_boards",
    "symmetries",
]

__tracebackhide__ = True  # pytest then points at the user's line


def assert_legal(
    engine: EngineLike, *, game: Game | str = STANDARD, seed: int = 0, examples: int | None = None
) -> None:
    """Assert that the engine gives only legal moves, on boards that Hypothesis draws."""
    _assert_none(properties.find_illegal, engine, game, seed, examples)


def assert_repeatable(
    engine: EngineLike, *, game: Game | str = STANDARD, seed: int = 0, examples: int | None = None
) -> None:
    """Assert that the engine's answer is the same on a repeat, and after other boards."""
    _assert_none(properties.find_unrepeatable, engine, game, seed, examples)


def assert_accuracy(
    engine: EngineLike,
    at_least: float,
    *,
    suite: str | None = None,
    game: Game | str = STANDARD,
    seed: int = 0,
) -> None:
    """Assert that the engine's accuracy on a suite, as a fraction of 1, reaches `at_least`."""
    if not 0 <= at_least <= 1:
        raise InputError(f"Accuracy is a fraction from 0 to 1, not {at_least}.")
    row = _figures(engine, suite, game, seed)
    if row["accuracy"] < at_least:
        raise AssertionError(
            f"{row.name} has accuracy {row['accuracy']:.4%} on suite {row['suite']}, "
            f"below {at_least:.4%}."
        )


def assert_horizon(
    engine: EngineLike,
    at_least: int,
    *,
    suite: str | None = None,
    game: Game | str = STANDARD,
    seed: int = 0,
) -> None:
    """Assert that the engine errs on no position of a suite that has depth `at_least` or less.

    The suite is all of the game, or above 16 cells a ladder. It must have each of those depths.
    """
    Range(0).checked("at_least", at_least)
    row = _figures(engine, suite, game, seed)
    horizon, standing = row["horizon"], row.get("horizon_qualifier")
    where = f"on suite {row['suite']}"
    if pd.isna(standing):
        raise InputError(f"There is no horizon {where}, which has no position of depth 1.")
    if pd.isna(horizon):
        raise AssertionError(f"{row.name} has no horizon {where}: it fails where no move is wrong.")
    if horizon < at_least:
        claim = "is shown only to" if standing == "unrefuted" else "is"
        raise AssertionError(
            f"The horizon of {row.name} {where} {claim} {horizon}, below {at_least}."
        )


def _figures(
    engine: EngineLike, suite: str | None, game: Game | str, seed: int
) -> "pd.Series[Any]":
    row = api.run(engine, suite=suite, game=game, seed=seed, latency_sample=0).iloc[0]
    if not row["complete"]:
        raise AssertionError(row["note"])
    return row


def _assert_none(
    search: properties.Property,
    engine: EngineLike,
    game: Game | str,
    seed: int,
    examples: int | None,
) -> None:
    spec = as_spec(engine)
    if examples is not None:
        Range(1).checked("examples", examples)
    launch = Launch(spec, as_game(game) or STANDARD, seed)
    with started(launch) as session:
        finding = search(session, launch, examples)
    if finding.board:
        raise AssertionError(f'{spec.label} fails on "{finding.board}". {finding.flaw}')
