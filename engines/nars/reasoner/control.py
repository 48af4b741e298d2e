"""The reasoner: which inference to make next, and what to do with its result."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from engines.nars.reasoner.agenda import Agenda, Task
from engines.nars.reasoner.beliefs import MAX_SIZE, Belief, Memory, keys
from engines.nars.reasoner.errors import ReasonerError
from engines.nars.reasoner.index import Index
from engines.nars.reasoner.narsese import Sentence
from engines.nars.reasoner.patterns import fill, match
from engines.nars.reasoner.plans import Chain, Plan, chains, trials
from engines.nars.reasoner.rules import rules_from
from engines.nars.reasoner.terms import (
    IMPLICATION,
    QUERY,
    Term,
    compound,
    is_vacuous,
    subterms,
    variable,
)
from engines.nars.reasoner.truth import Truth
from engines.nars.reasoner.variables import fits, normalised

MAX_INPUTS = 10_000  # sentences
MAX_BELIEFS = 10_000  # derived ones
MAX_PLANS = 20_000

URGENT = 0.1  # backward work above this priority goes before all else
OPEN = 0.2  # the share of a plan's priority that goes to a premise that it cannot yet name
BACKWARD_THRESHOLD = 3e-4
FORWARD_THRESHOLD = 3e-3

Event = Literal["input", "derived", "answer"]
Listener = Callable[[Event, Sentence], None]

_ANYTHING = variable(QUERY, "")


@dataclass(slots=True, eq=False)
class Question:
    """A question, whether input or derived, and the state of the search for its answer."""

    term: Term
    candidates: list[Belief]  # that may answer it
    priority: float = 0.0
    plans: list[Plan] = field(default_factory=list)  # that want an answer as a premise
    is_input: bool = False
    answer: Belief | None = None  # the best so far; kept only for an input question


class Reasoner:
    """Takes judgments and questions, and works on them for as many steps as it is given.

    It is deterministic: the same sentences and steps, in the same order, give the same results.
    """

    def __init__(self, listener: Listener | None = None) -> None:
        self.steps = 0  # taken so far
        self.derivations = 0  # conclusions drawn so far, revisions and repeats included
        self._listener = listener
        self._inputs = 0
        self._plans = 0
        self._memory = Memory()
        self._questions: dict[Term, Question] = {}
        self._question_index: Index[Question] = Index()
        self._forward = Agenda(FORWARD_THRESHOLD)
        self._backward = Agenda(BACKWARD_THRESHOLD)

    def tell(self, term: Term, truth: Truth) -> None:
        """Take a judgment as new evidence."""
        self._take(term, truth)
        self._learn(Belief(normalised(term), truth, 1 << self._inputs))

    def ask(self, term: Term) -> Question:
        """Take a question. Its `answer` improves as the reasoner runs."""
        self._take(term, None)
        question = self._question(normalised(term))
        question.is_input, question.answer = True, None
        self._pursue(question, 1.0)
        for belief in sorted(question.candidates, key=lambda b: -_merit(question, b)):
            self._offer(question, belief)
        return question

    def run(self, steps: int) -> None:
        """Take that many steps, or fewer if no work is left."""
        forward, backward = self._forward, self._backward
        for _ in range(steps):
            wanted = backward.priority
            if wanted > URGENT or (wanted and (self.steps % 2 or not forward.priority)):
                backward.step()
            elif forward.priority:
                forward.step()
            else:
                return
            self.steps += 1
            if self._plans > MAX_PLANS or len(self._memory.beliefs) > self._inputs + MAX_BELIEFS:
                self._forget()

    def _take(self, term: Term, truth: Truth | None) -> None:
        if self._inputs == MAX_INPUTS:
            raise ReasonerError(f"the reasoner's limit is {MAX_INPUTS:,} input sentences.")
        self._inputs += 1
        self._report("input", term, truth)

    def _report(self, event: Event, term: Term, truth: Truth | None) -> None:
        if self._listener:
            self._listener(event, Sentence(term, truth))

    # Beliefs

    def _learn(self, first: Belief) -> None:
        belief: Belief | None = first
        while belief:
            if belief.premises:
                self.derivations += 1
                self._report("derived", belief.term, belief.truth)
            pooled = self._memory.revised(belief)
            if self._memory.add(belief):
                self._forward.add(self._infer_from(belief), _interest(belief))
                if self._questions:
                    self._announce(belief)
            belief = pooled

    def _announce(self, belief: Belief) -> None:
        for question in self._question_index.find(*keys(belief.term)):
            question.candidates.append(belief)
            if question.is_input:
                self._offer(question, belief)
            for plan in question.plans:
                self._meet(plan, belief)
        if belief.term.op == IMPLICATION:
            goals = keys(belief.term.args[1])
            supposing = [compound(IMPLICATION, [_ANYTHING, goal]) for goal in goals]
            for question in self._question_index.find(*goals, *supposing):
                self._consult(question, belief)

    def _offer(self, question: Question, belief: Belief) -> None:
        """The choice rule."""
        best = question.answer
        better = best is None or _merit(question, belief) > _merit(question, best)
        if better and fits(question.term, belief.term, fill=True):
            question.answer = belief
            self._report("answer", belief.term, belief.truth)

    def _infer_from(self, belief: Belief) -> Task:
        """Forward inference: try each rule on `belief` and the beliefs taken up before it."""
        if belief not in self._memory:
            return
        belief.active = True
        for rule, place in rules_from(belief.term.op):
            if not (readings := match(rule.premises[place], belief.term)):
                continue
            if len(rule.premises) == 1:
                self._follow(rule.apply([belief], {}))
                yield True
                continue
            wanted = [fill(rule.premises[1 - place], reading) for reading in readings]
            partners = self._memory.beliefs.find(*wanted)
            yield True
            for partner in partners:
                pair = (partner, belief) if place else (belief, partner)
                if partner.active and rule.may_combine(*pair):
                    self._follow(rule.apply(pair, {}))
                    yield True

    # Questions

    def _question(self, term: Term) -> Question:
        question = self._questions.get(term)
        if question is None:
            question = self._questions[term] = Question(term, self._memory.beliefs.find(term))
            self._question_index.add(question, term)
        return question

    def _pursue(self, question: Question, priority: float) -> None:
        """Look for ways to derive an answer, unless that is in hand at about this priority."""
        if priority < 4 * question.priority and (priority < 1 or question.priority == 1):
            return
        question.priority = priority
        term = question.term
        goals = (term, term.args[1]) if term.op == IMPLICATION else (term,)
        for law in self._memory.laws.find(*goals):
            self._consult(question, law)
        self._backward.add(self._try_rules(question), priority * URGENT)

    def _consult(self, question: Question, law: Belief) -> None:
        results = chains(question.term, law, question.priority)
        self._backward.add(self._once(results), question.priority * law.truth.confidence)

    def _try_rules(self, question: Question) -> Task:
        if not question.is_input:
            self._report("derived", question.term, None)
        for trial in trials(question.term, question.priority):
            self._await(trial)
            yield True

    def _await(self, plan: Plan) -> None:
        """Ask for the premise that `plan` wants, and give it each belief that may serve."""
        term, priority = plan.wanted(), plan.priority
        if not isinstance(plan, Chain):
            if is_vacuous(term) or all(t.op for t in subterms(term)):
                return
            if plan.in_hand is None and term.variables:
                priority *= OPEN
            priority *= min(1, plan.size / term.size) ** 2
        question = self._question(term)
        question.plans.append(plan)
        self._plans += 1
        for belief in question.candidates:
            self._meet(plan, belief)
        if term.size <= MAX_SIZE:
            self._pursue(question, priority)

    def _meet(self, plan: Plan, belief: Belief) -> None:
        if plan.admits(belief):
            priority = plan.priority * belief.truth.confidence
            if not isinstance(plan, Chain):
                priority *= URGENT
            self._backward.add(self._once(plan.advance(belief)), priority)

    def _once(self, results: Iterable[Plan | Belief]) -> Task:
        self._follow(results)
        yield from ()

    def _follow(self, results: Iterable[Plan | Belief]) -> None:
        for result in results:
            if isinstance(result, Belief):
                self._learn(result)
            else:
                self._await(result)

    # Forgetting

    def _forget(self) -> None:
        """Keep the input, and of what was derived the better half of each limit."""
        derived = sorted((b for b in self._memory if b.premises), key=_interest, reverse=True)
        dropped = set(derived[MAX_BELIEFS // 2 :])
        kept = [belief for belief in self._memory if belief not in dropped]
        self._memory = Memory()
        for belief in kept:
            self._memory.add(belief)

        plans = [plan for question in self._questions.values() for plan in question.plans]
        best = set(sorted(plans, key=lambda plan: -plan.priority)[: MAX_PLANS // 2])
        self._plans = len(best)
        self._question_index = Index()
        for term, question in list(self._questions.items()):
            question.plans = [plan for plan in question.plans if plan in best]
            question.candidates = [b for b in question.candidates if b in self._memory]
            if question.plans or question.is_input:
                self._question_index.add(question, term)
            else:
                del self._questions[term]


def _interest(belief: Belief) -> float:
    """The priority of forward inference from a belief: confident, simple and near the input."""
    return belief.truth.confidence * 0.5**belief.depth / belief.term.size


def _merit(question: Question, belief: Belief) -> float:
    """A yes-or-no question wants the most confident answer; a which-question the likeliest."""
    asks_which = any(v.op == QUERY for v in question.term.variables)
    return belief.truth.expectation if asks_which else belief.truth.confidence
