"""Making sure that an engine is still the one whose decisions a store holds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from harness.execution.entrant import Entrant
from harness.execution.workers.messages import Launch, Request
from harness.execution.workers.pool import Pool
from harness.model.outcome import FAULTS, Outcome
from harness.storage.writer import DecisionRow, Store

BOARDS_ASKED_AGAIN = 8


def require_same_answers(entrant: Entrant, pool: Pool, store: Store) -> None:
    """Ask a few stored boards again. That shows a change that no file does."""
    traits, label = entrant.traits, entrant.label
    if entrant.is_stopped or traits.costly or not traits.deterministic:
        return
    stored = store.first_answers(entrant.id, entrant.launch.seed, BOARDS_ASKED_AGAIN)
    launch = replace(entrant.launch, watches_files=True)
    answers = _ask(launch, stored, entrant, pool, store)
    differing = [
        (row, now) for row, now in zip(stored, answers, strict=False) if _differ(row.outcome, now)
    ]
    if not differing:
        return
    pool.close_idle()
    if any(map(_differ, answers, _ask(launch, stored, entrant, pool, store))):
        entrant.warn(
            "its answers vary from one process to the next, so nothing shows whether it has "
            "changed since its stored ones."
        )
        return
    row, now = differing[0]
    raise store.conflict(
        f'{label} answered "{row.board}" with {row.outcome.describe()}. It now answers '
        f"{now.describe()}, so it, or something that it uses, has changed"
    )


def _ask(
    launch: Launch, rows: Sequence[DecisionRow], entrant: Entrant, pool: Pool, store: Store
) -> list[Outcome]:
    """Outcomes for the rows, or for as many as the engine will give."""
    outcomes: list[Outcome] = []
    while boards := [row.board for row in rows[len(outcomes) :]]:
        reply = pool.submit(Request(launch, boards)).result()
        if added := entrant.dependencies.added(reply.files):
            raise store.conflict(f"{entrant.label} did not read {added[0]}, as it does now")
        if not entrant.accepts(reply) or reply.refusal:
            break
        outcomes += reply.outcomes
    return outcomes


def _differ(first: Outcome, second: Outcome) -> bool:
    """A fault shows nothing, and weights may differ by the rounding of another machine."""
    if first.status in FAULTS or second.status in FAULTS:
        return False
    if (first.status, first.candidates) != (second.status, second.candidates):
        return True
    if first.weights is None or second.weights is None:
        return first.weights != second.weights
    pairs = zip(first.weights, second.weights, strict=True)
    return not all(math.isclose(a, b, abs_tol=1e-5) for a, b in pairs)
