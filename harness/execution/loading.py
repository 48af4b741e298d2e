"""The engines of a run: loaded, checked, swept and labelled before anything is stored."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from engines.registry import default_engines
from engines.spec import Spec
from harness.execution.plan import NO_LEARNER, Plan
from harness.execution.workers.messages import CannotStart, Cause, Description, Launch
from harness.execution.workers.pool import Pool
from scenarios.errors import InputError

logger = logging.getLogger(__name__)


class Entrant:
    """An engine of a run: what it is, what it is called, and how to start it."""

    def __init__(self, spec: Spec, description: Description, plan: Plan) -> None:
        self.spec, self.description, self.plan = spec, description, plan
        self.traits, self.examples = description.traits, description.examples
        self.stored_spec = spec.without_options(self.traits.incidental_options)
        self.label = self.stored_spec.label
        self.train_game = None  # unless it learns from another game than it plays
        if self.examples is not None and plan.train_game not in (None, plan.suite.game):
            self.train_game = plan.train_game
            self.stored_spec = self.stored_spec.with_option("train_game", str(self.train_game))
            self.label = spec.given_label or str(self.stored_spec)
            note = f"{self.traits.note} Trained on game {self.train_game}."
            self.traits = replace(self.traits, note=note.strip())

    def launch(self, seed: int) -> Launch:
        plan, count = self.plan, self.examples
        return Launch(
            replace(self.spec, given_label=self.label),
            plan.suite.game,
            seed,
            plan.limits,
            self.description.fingerprint,
            watches_files=True,
            examples=None if count is None else plan.training.pickled(count, seed),
            train_game=self.train_game,
        )


def load_entrants(plan: Plan, pool: Pool) -> list[Entrant]:
    """Load each engine in a worker. Raises `InputError` for anything that the user must mend."""
    specs = plan.specs or [Spec(name) for name in default_engines(plan.suite.game)]
    found = [entrant for entrant in _describe(specs, plan, pool) if _can_play(entrant)]
    for name in plan.sweeps:
        if not any(name in entrant.description.usage for entrant in found):
            raise InputError(
                f'No engine of this run has an option "{name}" to sweep. '
                "`noughts engines` lists their options."
            )
    specs, known = [s for each in found for s in _swept(each)], {each.spec: each for each in found}
    known |= {e.spec: e for e in _describe((s for s in specs if s not in known), plan, pool)}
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
    for entrant in {entrant.spec.target: entrant for entrant in learners}.values():  # the quickest
        reply = pool.submit(entrant.launch(plan.seed), []).result()
        for warning in reply.warnings:
            logger.warning("%s: %s", entrant.label, warning)
        if reply.refusal and reply.refusal.cause is Cause.BAD_INPUT:
            raise InputError(f"{entrant.label}: {reply.refusal.message}")


def _can_play(entrant: Entrant) -> bool:
    """A default engine that cannot is left out. One that the user has named is refused."""
    if reason := entrant.description.unsupported:
        refusal = f"{entrant.label} cannot play game {entrant.plan.suite.game}: {reason}"
        if entrant.plan.specs:
            raise InputError(refusal)
        logger.warning("Left out: %s", refusal)
    return not reason


def _swept(entrant: Entrant) -> list[Spec]:
    """One spec for each combination of the swept options that this engine has."""
    specs = [entrant.spec]
    names = [name for name in entrant.plan.sweeps if name in entrant.description.usage]
    if set(names) & set(entrant.traits.incidental_options):  # the labels must then show it
        specs = [replace(entrant.spec, given_label=entrant.label)]
    for name in names:
        if name in entrant.spec.options:
            raise InputError(f'{entrant.spec} sets "{name}", which --sweep sets too.')
        specs = [s.with_option(name, v) for s, v in product(specs, entrant.plan.sweeps[name])]
    return specs


def _describe(specs: Iterable[Spec], plan: Plan, pool: Pool) -> list[Entrant]:
    launch = partial(Launch, game=plan.suite.game, limits=plan.limits, watches_files=True)
    futures = {spec: pool.describe(launch(spec)) for spec in dict.fromkeys(specs)}
    entrants = []
    for spec, future in futures.items():
        try:
            entrants.append(Entrant(spec, future.result(), plan))
        except CannotStart as error:
            entrants.append(Entrant(spec, Description(unavailable=str(error)), plan))
    return entrants
