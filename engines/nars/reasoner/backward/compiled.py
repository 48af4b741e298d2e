"""Compiled chains, which take the same steps as plain ones without unification.

form    a question with a parameter for each atom that the law does not name, so that
        `<tom --> pet>` and `<kit --> pet>` have one form unless the law speaks of tom or kit
recipe  a law, compiled for one form of question
slot    a numbered place for the value of one variable
stage   one condition: which question it asks, and where in an answer the new values lie
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from operator import itemgetter

from engines.nars.reasoner.backward.chains import Chain, apply_law, chains, deduce
from engines.nars.reasoner.backward.questions import Attempt
from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.terms import QUERY, Term, atom, compound, subterms, variable
from engines.nars.reasoner.language.variables import replaced, substitute

MAX_FORMS = 10_000  # kept at once

Values = tuple[Term, ...]
Builder = Callable[[Values], Term]  # makes a term from the values of its slots
Place = tuple[int, ...]  # in a term: which component to enter at each level
Match = tuple[Values, Term]  # the values after a stage, and the next question or the conclusion

_ORDERED = terms.IMAGES | {terms.INHERITANCE, terms.PRODUCT}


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

    def match(self, n: int, values: Values, answer: Term) -> Match | None:
        """What follows if `answer` meets the condition of stage `n`."""
        stage, *later = self.stages[n:]
        try:
            values += tuple([_part(answer, place) for place in stage.places])
        except IndexError:
            return None
        if stage.instance(values) != answer:
            return None
        return values, later[0].question(values) if later else self.result(values)


class LawCompiler:
    """Starts chains from input laws, compiled where it can.

    While it `is_preparing`, it also keeps how each question and answer matched. Its copies read
    those matches and never add to them, so no copy can save another any work.
    """

    def __init__(self) -> None:
        self.is_preparing = False
        # By law and form of question. None where the chains must be run as they are.
        self._recipes: dict[tuple[Belief, Term], list[Recipe] | None] = {}
        self._openings: dict[tuple[Belief, Term], list[tuple[Recipe, Values, Term]] | None] = {}
        self._matches: dict[tuple[Recipe, int, Values, Term], Match | None] = {}

    def copy(self) -> "LawCompiler":
        other = copy(self)
        other._recipes = self._recipes.copy()
        return other

    def apply(self, question: Term, law: Belief, priority: float) -> Iterable[Attempt | Belief]:
        """The chains that may answer `question` from `law`, and answers that need no premise."""
        key = law, question
        openings = self._openings[key] if key in self._openings else self._open(question, law)
        if self.is_preparing:
            self._openings[key] = openings
        if openings is None:
            return apply_law(question, law, priority)
        spent = law.spent_as_law
        return [CompiledChain(self, *opening, (law,), spent, priority) for opening in openings]

    def match(self, recipe: Recipe, n: int, values: Values, answer: Term) -> Match | None:
        found = self._matches.get((recipe, n, values, answer)) or recipe.match(n, values, answer)
        if self.is_preparing:
            self._matches[recipe, n, values, answer] = found
        return found

    def _open(self, question: Term, law: Belief) -> list[tuple[Recipe, Values, Term]] | None:
        """Each recipe for this question, with its parameters' values and its first question."""
        if law.depth or any(v.op != QUERY for v in question.variables):
            return None
        named = {terms.PLACEHOLDER, *_atoms(law.term)}
        values = tuple([name for name in _atoms(question) if name not in named])
        parameters = [atom(f"%{n}") for n in range(len(values))]
        form = replaced(question, dict(zip(values, parameters, strict=True)))
        if (law, form) not in self._recipes:
            if len(self._recipes) == MAX_FORMS:
                self._recipes.clear()
            made = [compile_chain(chain, parameters) for chain in chains(form, law, 1.0)]
            self._recipes[law, form] = None if None in made else list(filter(None, made))
        recipes = self._recipes[law, form]
        if recipes is None:
            return None
        return [(recipe, values, recipe.stages[0].question(values)) for recipe in recipes]


@dataclass(slots=True, eq=False)
class CompiledChain:
    """A chain that is part of the way through a recipe."""

    compiler: LawCompiler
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
        term, recipe, passed = belief.term, self.recipe, len(self.premises) - 1
        if term.variables or term.op == terms.CONJUNCTION:  # these need unification after all
            known = dict(zip(recipe.slots, self.values, strict=False))
            left = recipe.conditions[passed:]
            chain = Chain(left, recipe.conclusion, known, self.premises, self.spent, self.priority)
            return chain.advance(belief)
        match = self.compiler.match(recipe, passed, self.values, term)
        if match is None:
            return ()
        premises = (*self.premises, belief)
        if len(premises) <= len(recipe.stages):
            spent, priority = self.spent | belief.spent, self.worth(belief)
            return (CompiledChain(self.compiler, recipe, *match, premises, spent, priority),)
        conclusion = deduce(match[1], premises)
        return (conclusion,) if conclusion else ()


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
        or (part.op in terms.SETS and len(part.args) == 1)
        or (part.op == terms.NEGATION and bool(part.args[0].args))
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


def _atoms(term: Term) -> Iterable[Term]:
    """Each once, from left to right."""
    return dict.fromkeys([part for part in subterms(term) if not part.op])


def _place(slot: Term, pattern: Term) -> Place:
    for n, arg in enumerate(pattern.args):
        if slot in arg.variables:
            return (n, *_place(slot, arg))
    return ()


def _part(term: Term, place: Place) -> Term:
    for n in place:
        term = term.args[n]
    return term
