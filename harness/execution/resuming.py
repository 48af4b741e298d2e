"""Making sure that an engine is still the one whose results a store holds."""

from __future__ import annotations

import logging
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from time import monotonic

from engines.registry import fingerprint_of
from harness.execution.entrant import EXAMPLES_DIGEST, Entrant
from harness.execution.plan import Plan
from harness.execution.workers.messages import Request
from harness.execution.workers.pool import Pool
from harness.model.outcome import Outcome
from harness.model.run import Identity
from harness.storage.writer import DecisionRow, Store

logger = logging.getLogger(__name__)

_SECRETS = "secrets"  # what --ignore-change calls the values that are masked in a spec
_FIRST_BOARDS = 8  # these are always asked again, and in the order of the run
_MOST_BOARDS = 20_000
_SECONDS = 2.0  # for asking one engine again


def enrol(entrant: Entrant, plan: Plan, store: Store) -> None:
    """Raises `InputError` if the store holds another engine's results under the same label."""
    before = store.identity(entrant.label)
    now = entrant.enrol(store)
    if before and now.fingerprint is not None:
        _require_same_settings(entrant, before, now, store)
        _require_same_files(entrant, before, store)
        if before.secrets == now.secrets:
            return
        if _SECRETS not in plan.ignore_change:
            known = "" if before.secrets else ", as far as this older store can tell"
            change = f"{entrant.label} had other values where its spec is masked{known}"
            raise store.conflict(change, [_SECRETS])
        store.add_ignored_change(entrant.id, _SECRETS)


def require_same_answers(entrant: Entrant, plan: Plan, pool: Pool, store: Store) -> None:
    """Ask stored boards again. That shows a change that no file does."""
    traits, label = entrant.traits, entrant.label
    if entrant.is_stopped or not (rows := store.first_answers(entrant.id, plan.seed, _MOST_BOARDS)):
        return
    if traits.costly or not traits.deterministic:
        logger.info(f"{label}: its settings and files were checked, but no board was asked again.")
        return
    first = rows[:_FIRST_BOARDS]
    rows = first + _spread(rows[_FIRST_BOARDS:], plan)
    answers = _ask(entrant, rows, plan, pool, store, _SECONDS)
    differing = [row for row in rows if row.outcome.contradicts(answers.get(row.turn, row.outcome))]
    if not differing:
        logger.info(
            f"{label}: its settings and files were checked, and it repeated its answers on "
            f"{len(answers):,} boards."
        )
        return
    # A second process takes the later boards in reverse, in case an answer depends on the past.
    pool.close_idle()
    later = rows[len(first) : len(answers)]
    again = _ask(entrant, first + later[::-1], plan, pool, store)
    varying = {turn for turn in again if again[turn].contradicts(answers.get(turn, again[turn]))}
    row = differing[0]
    if varying.isdisjoint(each.turn for each in (first if row in first else rows)):
        raise store.conflict(
            f'{label} answered "{row.board}" with {row.outcome.describe()}. It now answers '
            f"{answers[row.turn].describe()}, so it, or something that it uses, has changed"
        )
    entrant.warn(
        "its answers vary from one process to the next, so nothing shows whether it has changed "
        "since its stored ones."
    )


def _require_same_settings(entrant: Entrant, before: Identity, now: Identity, store: Store) -> None:
    limits = [asdict(each.limits) if each.limits else {} for each in (before, now)]
    for old, new in [(before.options, now.options), limits]:
        # How long set-up may take has no bearing on any decision.
        for name in sorted((old.keys() & new.keys()) - {"setup_timeout", EXAMPLES_DIGEST}):
            if old[name] != new[name]:
                raise store.conflict(f"{entrant.label} had {name} {old[name]}, not {new[name]}")
    if before.spec != now.spec:
        raise store.conflict(f"{entrant.label} was {before.spec}, not {now.spec}")
    if entrant.examples_digests and (
        before.options.get(EXAMPLES_DIGEST) not in entrant.examples_digests
    ):
        raise store.conflict(f"{entrant.label} learned from other examples than it would get now")


def _require_same_files(entrant: Entrant, before: Identity, store: Store) -> None:
    old = store.files(entrant.label)
    changed = entrant.unless_ignored(entrant.dependencies.changed_on_disk())
    # Its fingerprint, were the changes that have been let pass undone.
    undone = {new: old[path] or new for path, new in store.files(entrant.label).items() if new}
    digests = entrant.description.digests
    fingerprints = {fingerprint_of(digests), fingerprint_of({undone.get(d, d) for d in digests})}
    if changed or before.fingerprint not in fingerprints:
        names = textwrap.shorten(", ".join(changed), 500, placeholder=" …")
        change = f"{entrant.label} ran, and its source or rule files have changed since"
        raise store.conflict(f"{change}: {names}" if names else change, changed)


def _spread(rows: list[DecisionRow], plan: Plan) -> list[DecisionRow]:
    """One board of each depth and ply, then a second of each, and so on."""
    oracle, ids = plan.suite.oracle, plan.suite.ids[[row.position for row in rows]]
    seen: Counter[tuple[int, int]] = Counter()
    rounds = {}
    for row, depth, ply in zip(rows, oracle.depths(ids), oracle.plies(ids), strict=True):
        rounds[row.turn] = seen[depth, ply] = seen[depth, ply] + 1
    return sorted(rows, key=lambda row: rounds[row.turn])


def _ask(
    entrant: Entrant,
    rows: Sequence[DecisionRow],
    plan: Plan,
    pool: Pool,
    store: Store,
    seconds: float = float("inf"),
) -> dict[int, Outcome]:
    """By turn, for as many of the rows as the engine will give in that time after the first."""
    launch, deadline = entrant.launch(plan.seed), None
    outcomes: list[Outcome] = []
    while len(outcomes) < len(rows) and (deadline is None or monotonic() < deadline):
        waiting = rows[len(outcomes) : None if deadline else _FIRST_BOARDS]
        reply = pool.submit(Request(launch, [row.board for row in waiting])).result()
        if added := entrant.unless_ignored(entrant.dependencies.added(reply.files)):
            raise store.conflict(f"{entrant.label} did not read {added[0]}, as it does now", added)
        if not entrant.accepts(reply) or reply.refusal:
            break
        outcomes += reply.outcomes
        if deadline is None and len(outcomes) >= _FIRST_BOARDS:
            deadline = monotonic() + seconds - sum(outcome.seconds or 0 for outcome in outcomes)
    return {row.turn: outcome for row, outcome in zip(rows, outcomes, strict=False)}
