"""The engines of a run: loaded, checked, swept and labelled before anything is stored."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import product

from engines.registry import DEFAULT
from engines.spec import Spec
from harness.execution.entrant import Entrant
from harness.execution.plan import Plan
from harness.execution.training import NO_LEARNER
from harness.execution.workers.messages import CannotStart, Cause, Description, Launch, Request
from harness.execution.workers.pool import Pool
from scenarios.errors import InputError

logger = logging.getLogger(__name__)


def load_entrants(plan: Plan, pool: Pool) -> list[Entrant]:
    """Load each engine in a worker. Raises `InputError` for anything that the user must mend."""
    found = _able_to_play(_describe(plan.specs or list(map(Spec, DEFAULT)), plan, pool), plan)
    for name in plan.sweeps:
        if not any(name in entrant.description.usage for entrant in found):
            raise InputError(
                f'No engine of this run has an option "{name}" to sweep. '
                "`noughts engines` lists their options."
            )
    if plan.sweeps:
        specs, known = [s for e in found for s in _swept(e, plan)], {e.spec: e for e in found}
        known |= {e.spec: e for e in _describe([s for s in specs if s not in known], plan, pool)}
        found = [known[spec] for spec in dict.fromkeys(specs)]
    labels = [entrant.label for entrant in found]
    if twice := next((label for label in labels if labels.count(label) > 1), None):
        raise InputError(f'Two engines would be called "{twice}". Give each its own --label.')
    counts = [entrant.examples for entrant in found if entrant.examples is not None]
    if counts:  # so that too many are refused before anything is stored
        plan.training.digests(max(counts), plan.seed_range)
    elif plan.train_game and all(entrant.description.fingerprint for entrant in found):
        raise InputError(NO_LEARNER)
    return found


def require_transfer(entrants: Sequence[Entrant], plan: Plan, pool: Pool) -> None:
    """Refuse an engine that cannot learn from another game. Only its `fit` can tell."""
    learners = [entrant for entrant in entrants if entrant.train_game and entrant.examples]
    learners.sort(key=lambda entrant: entrant.examples or 0, reverse=True)
    quickest = {entrant.spec.target: entrant for entrant in learners}.values()
    futures = [pool.submit(Request(entrant.launch(plan.seed), [])) for entrant in quickest]
    for entrant, future in zip(quickest, futures, strict=True):
        reply = future.result()
        for warning in reply.warnings:
            entrant.warn(warning)
        if reply.refusal and reply.refusal.cause is Cause.BAD_INPUT:
            raise InputError(f"{entrant.label}: {reply.refusal.message}")


def _able_to_play(described: Sequence[Entrant], plan: Plan) -> list[Entrant]:
    able = []
    for entrant in described:
        if reason := entrant.description.unsupported:
            refusal = f"{entrant.label} cannot play game {plan.suite.game}: {reason}"
            if plan.specs:
                raise InputError(refusal)
            logger.warning("Left out: %s", refusal)
        else:
            able.append(entrant)
    return able


def _swept(entrant: Entrant, plan: Plan) -> list[Spec]:
    """One spec for each combination of the swept options that this engine has."""
    sweeps = {
        name: values for name, values in plan.sweeps.items() if name in entrant.description.usage
    }
    if both := sorted(sweeps.keys() & entrant.spec.options.keys()):
        raise InputError(f'{entrant.spec} sets "{both[0]}", which --sweep sets too.')
    base = entrant.spec
    if sweeps.keys() & set(entrant.traits.incidental_options):  # the labels must then show it
        base = replace(base, given_label=entrant.label)
    specs = []
    for values in product(*sweeps.values()):
        spec = base
        for name, value in zip(sweeps, values, strict=True):
            spec = spec.with_option(name, value)
        specs.append(spec)
    return specs


def _describe(specs: Sequence[Spec], plan: Plan, pool: Pool) -> list[Entrant]:
    futures = {
        spec: pool.describe(
            Launch(spec, plan.suite.game, plan.seed, plan.limits, watches_files=True)
        )
        for spec in dict.fromkeys(specs)
    }
    return [Entrant(spec, _description(future), plan) for spec, future in futures.items()]


def _description(future: Future[Description]) -> Description:
    try:
        return future.result()
    except CannotStart as error:
        return Description(unavailable=str(error))
