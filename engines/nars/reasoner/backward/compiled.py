"""Compiled chains, which take the same steps as plain ones without unification.

recipe  a law, compiled for one form of question
slot    a numbered place for the value of one variable
stage   one condition: which question it asks, and where in an answer the new values lie
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from engines.nars.reasoner.backward.attempts import Attempt
from engines.nars.reasoner.backward.chains import Chain, deduce
from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.language.terms import (
    CONJUNCTION,
    IMAGES,
    INHERITANCE,
    NEGATION,
    PRODUCT,
    QUERY,
    SETS,
    Term,
    compound,
    subterms,
    variable,
)
from engines.nars.reasoner.language.variables import replaced, substitute

Values = tuple[Term, ...]
Builder = Callable[[Values], Term]  # makes a term from the values of its slots
Place = tuple[int, ...]  # in a term: which component to enter at each level

_ORDERED = IMAGES | {INHERITANCE, PRODUCT}


@dataclass(frozen=True, slots=True)
class Stage:
    """One condition of a compiled law."""

    question: Builder  # from the values so far
    places: tuple[Place, ...]  # of the values that an answer adds
    instance: Builder  # the condition, from all those values


@dataclass(frozen=True, slots=True, eq=False)
class Recipe:
    """The way from a law to one form of question."""

    slots: tuple[Term, ...]  # the variable that each slot stands for
    conditions: tuple[Term, ...]
    conclusion: Term
    stages: tuple[Stage, ...]  # one for each condition
    result: Builder  # the conclusion, from all the values


@dataclass(slots=True, eq=False)
class CompiledChain:
    """A chain that is part of the way through a recipe."""

    recipe: Recipe
    values: Values
    question: Term  # that its next stage asks
    premises: tuple[Belief, ...]  # the law, and then a belief for each stage passed
    spent: int  # the evidence that these have used up
    priority: float

    def wanted(self) -> tuple[Term, float]:
        return self.question, self.priority

    def worth(self, belief: Belief) -> float:
        return 0.0 if belief.spent & self.spent else self.priority * belief.truth.confidence

    def advance(self, belief: Belief) -> Iterable[Attempt | Belief]:
        term, recipe = belief.term, self.recipe
        if term.variables or term.op == CONJUNCTION:  # these need unification after all
            return self._as_chain().advance(belief)
        passed = _past_stage(recipe, len(self.premises) - 1, self.values, term)
        if passed is None:
            return ()
        values, following = passed
        premises = (*self.premises, belief)
        if len(premises) <= len(recipe.stages):
            spent = self.spent | belief.spent
            return (CompiledChain(recipe, values, following, premises, spent, self.worth(belief)),)
        conclusion = deduce(following, premises)
        return (conclusion,) if conclusion else ()

    def _as_chain(self) -> Chain:
        recipe = self.recipe
        left = recipe.conditions[len(self.premises) - 1 :]
        known = dict(zip(recipe.slots, self.values, strict=False))
        return Chain(left, recipe.conclusion, known, self.premises, self.spent, self.priority)


@lru_cache(maxsize=2**15)  # it depends on terms alone, and the same ones meet again and again
def _past_stage(recipe: Recipe, n: int, values: Values, answer: Term) -> tuple[Values, Term] | None:
    """If `answer` fits stage `n`: the values, and the next question or else the conclusion."""
    stage, *later = recipe.stages[n:]
    try:
        values += tuple(_part(answer, place) for place in stage.places)
    except IndexError:
        return None
    if stage.instance(values) != answer:
        return None
    return values, later[0].question(values) if later else recipe.result(values)


def compile_chain(chain: Chain, parameters: Sequence[Term]) -> Recipe | None:
    """A chain that has not yet begun, compiled. None if it needs unification, or no premise.

    The parameters are atoms of the chain that are to vary. They take the first slots.
    """
    conditions = [substitute(condition, chain.known) for condition in chain.conditions]
    variables = [v for condition in conditions for v in condition.variables]
    names = dict.fromkeys([*parameters, *variables])
    slot_of = {name: variable(name.op or QUERY, f"%{n}") for n, name in enumerate(names)}
    conditions = [replaced(condition, slot_of) for condition in conditions]
    if not conditions or not all(
        condition.args and _is_rigid(condition) for condition in conditions
    ):
        return None

    slots = tuple(slot_of.values())
    filled = len(parameters)
    stages = []
    for condition in conditions:
        new = [slot for slot in condition.variables if slot not in slots[:filled]]
        blanks = {slot: variable(QUERY, n) for n, slot in enumerate(new, 1)}
        question = _builder(replaced(condition, blanks), slots)
        places = tuple(_place(slot, condition) for slot in new)
        stages.append(Stage(question, places, _builder(condition, slots)))
        filled += len(new)
    conclusion = replaced(substitute(chain.conclusion, chain.known), slot_of)
    result = _builder(conclusion, slots)
    return Recipe(slots, tuple(conditions), conclusion, tuple(stages), result)


def _is_rigid(pattern: Term) -> bool:
    """Whether each variable stays in its place, whatever values they are given."""
    return all(
        part.op in _ORDERED
        or (part.op in SETS and len(part.args) == 1)
        or (part.op == NEGATION and bool(part.args[0].args))
        for part in subterms(pattern)
        if part.args and part.variables
    )


def _builder(pattern: Term, slots: tuple[Term, ...]) -> Builder:
    if pattern in slots:
        return itemgetter(slots.index(pattern))
    if not any(v in slots for v in pattern.variables):
        return lambda _: pattern
    op = pattern.op
    parts = [_builder(arg, slots) for arg in pattern.args]
    # Nearly every compound has one or two components, and a loop would double their cost.
    if len(parts) == 1:
        (only,) = parts
        return lambda values: compound(op, only(values))
    if len(parts) == 2:
        left, right = parts
        return lambda values: compound(op, left(values), right(values))
    return lambda values: compound(op, *[part(values) for part in parts])


def _place(slot: Term, pattern: Term) -> Place:
    for n, arg in enumerate(pattern.args):
        if slot in arg.variables:
            return (n, *_place(slot, arg))
    return ()


def _part(term: Term, place: Place) -> Term:
    for n in place:
        term = term.args[n]
    return term
