"""Compiling each input law once for each form of question that it may answer.

The form of a question is the question with a parameter for each atom that the law does not name.
So `<tom --> pet>` and `<kit --> pet>` have one form, unless the law speaks of tom or kit.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from engines.nars.reasoner.backward.attempts import Attempt
from engines.nars.reasoner.backward.chains import apply_law, chains
from engines.nars.reasoner.backward.compiled import CompiledChain, Recipe, Values, compile_chain
from engines.nars.reasoner.beliefs import MAX_SIZE, Belief
from engines.nars.reasoner.language.terms import PLACEHOLDER, QUERY, Term, atom, subterms
from engines.nars.reasoner.language.variables import replaced
from engines.nars.reasoner.memory import Memory

MAX_FORMS = 10_000  # kept at once
MAX_PREPARED = 1_000  # questions looked at ahead of time

_Opening = tuple[list[tuple[Recipe, Term]] | None, Values]  # each recipe with its first question


class LawCompiler:
    """Starts chains from laws, compiled where it can. It holds nothing but compiled laws."""

    def __init__(self) -> None:
        self._atoms: dict[Belief, frozenset[Term]] = {}  # that each law names
        # By law and form of question. None where the chains must be run as they are.
        self._compiled: dict[tuple[Belief, Term], list[Recipe] | None] = {}
        self._prepared: dict[tuple[Belief, Term], _Opening] = {}  # by law and question

    def copy(self) -> LawCompiler:
        """A compiler that has done the same work, and goes on apart from this one."""
        other = LawCompiler()
        other._atoms = self._atoms.copy()
        other._compiled = self._compiled.copy()
        other._prepared = self._prepared.copy()
        return other

    def apply(self, question: Term, law: Belief, priority: float) -> Iterable[Attempt | Belief]:
        """The chains that may answer `question` from `law`, and answers that need no premise."""
        recipes, values = self._prepared.get((law, question)) or self._opening(question, law)
        if recipes is None:
            return apply_law(question, law, priority)
        premises, spent = (law,), law.spent_as_law
        return [
            CompiledChain(recipe, values, first, premises, spent, priority)
            for recipe, first in recipes
        ]

    def prepare(self, questions: Iterable[Term], memory: Memory) -> None:
        """Compile the laws that these questions will call on, and those that they call on."""
        waiting = deque(questions)
        seen = set(waiting)
        while waiting and len(seen) <= MAX_PREPARED:
            question = waiting.popleft()
            for law in memory.laws_for(question):
                recipes, values = self._prepared[law, question] = self._opening(question, law)
                for recipe, _ in recipes or ():
                    for condition in _questions_of(recipe, values):
                        if condition not in seen and condition.size <= MAX_SIZE:
                            seen.add(condition)
                            waiting.append(condition)

    def _opening(self, question: Term, law: Belief) -> _Opening:
        """The recipes for this very question, and the values of their parameters."""
        if law.depth or any(v.op != QUERY for v in question.variables):
            return None, ()
        if law not in self._atoms:
            self._atoms[law] = frozenset([PLACEHOLDER, *_atoms(law.term)])
        named = self._atoms[law]
        values = tuple([name for name in _atoms(question) if name not in named])
        parameters = [atom(f"%{n}") for n in range(len(values))]
        form = replaced(question, dict(zip(values, parameters, strict=True)))
        if (law, form) not in self._compiled:
            if len(self._compiled) == MAX_FORMS:
                self._compiled.clear()
            self._compiled[law, form] = _compile(form, law, parameters)
        recipes = self._compiled[law, form]
        if recipes is None:
            return None, ()
        return [(recipe, recipe.stages[0].question(values)) for recipe in recipes], values


def _compile(form: Term, law: Belief, parameters: list[Term]) -> list[Recipe] | None:
    compiled = []
    for chain in chains(form, law, 1.0):
        result = compile_chain(chain, parameters)
        if result is None:
            return None
        compiled.append(result)
    return compiled


def _atoms(term: Term) -> Iterable[Term]:
    """Each once, from left to right."""
    return dict.fromkeys([part for part in subterms(term) if not part.op])


def _questions_of(recipe: Recipe, values: Values) -> list[Term]:
    """One question of the form that each stage will ask, with stand-ins for unknown values."""
    stand_ins = tuple(atom(f"&{n}") for n in range(len(values), len(recipe.slots)))
    return [stage.question(values + stand_ins) for stage in recipe.stages]
