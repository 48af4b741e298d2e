"""Assertions and Hypothesis strategies for testing an engine.

An engine is a spec, or a function, class or instance. It runs in a process of its own.
"""

from __future__ import annotations

from harness import api
from harness.checks import properties
from harness.checks.strategies import boards, finished_boards, playable_boards, symmetries
from harness.execution.objects import EngineLike, as_game, as_spec
from harness.execution.session import started
from harness.execution.workers.messages import Launch
from harness.model.limits import require_whole
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game

__all__ = [
    "assert_accuracy",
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
    suite: str = "all",
    game: Game | str = STANDARD,
    seed: int = 0,
) -> None:
    """Assert that the engine's accuracy on a suite, as a fraction of 1, reaches `at_least`."""
    if not 0 <= at_least <= 1:
        raise InputError(f"Accuracy is a fraction from 0 to 1, not {at_least}.")
    row = api.run(engine, suite=suite, game=game, seed=seed, latency_sample=0).iloc[0]
    if not row["complete"]:
        raise AssertionError(row["note"])
    if row["accuracy"] < at_least:
        raise AssertionError(
            f"{row.name} has accuracy {row['accuracy']:.4%} on suite {suite}, below {at_least:.4%}."
        )


def _assert_none(
    search: properties.Property,
    engine: EngineLike,
    game: Game | str,
    seed: int,
    examples: int | None,
) -> None:
    spec = as_spec(engine)
    if examples is not None:
        require_whole("examples", examples, 1)
    launch = Launch(spec, as_game(game), seed)
    with started(launch) as session:
        finding = search(session, launch, examples)
    if finding.board:
        raise AssertionError(f'{spec.label} fails on "{finding.board}". {finding.flaw}')
