"""The reasoner: which inference to make next, and what to do with its result."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from engines.nars.reasoner import attention
from engines.nars.reasoner.agenda import Agenda, Task
from engines.nars.reasoner.attention import URGENT, interest
from engines.nars.reasoner.beliefs import MAX_SIZE, Belief, Memory, keys
from engines.nars.reasoner.errors import ReasonerError
from engines.nars.reasoner.index import Index
from engines.nars.reasoner.narsese import Sentence
from engines.nars.reasoner.patterns import fill, match
from engines.nars.reasoner.plans import Plan, chains, trials
from engines.nars.reasoner.rules import rules_from
from engines.nars.reasoner.terms import ANYTHING, IMPLICATION, Term, compound
from engines.nars.reasoner.truth import Truth
from engines.nars.reasoner.variables import fits, normalised

MAX_INPUTS = 10_000  # sentences
MAX_BELIEFS = 10_000  # derived ones
MAX_PLANS = 20_000

Event = Literal["input", "derived", "answer"]
Listener = Callable[[Event, Sentence], None]


@dataclass(slots=True, eq=False)
class Question:
    """A question, whether input or derived, and the state of the search for its answer."""

    term: Term
    candidates: list[Belief]  # that may answer it
    priority: float = 0.0
    plans: list[Plan] = field(default_factory=list)  # that want an answer as a premise
    is_input: bool = False
    answer: Belief | None = None  # the best so far; kept only for an input question
    _best: dict[Term, Belief] = field(default_factory=dict)  # for each statement that answers it

    def consider(self, beliefs: Iterable[Belief]) -> None:
        """The choice rule: of one statement the most confident belief, of several the likeliest."""
        for belief in beliefs:
            old = self._best.get(belief.term)
            if old and old.truth.confidence >= belief.truth.confidence:
                continue
            if old or fits(self.term, belief.term, fill=True):
                self._best[belief.term] = belief
                rivals = self._best.values() if old is self.answer else (self.answer, belief)
                self.answer = max(filter(None, rivals), key=lambda b: b.truth.expectation)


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
        self._question_index: Index[Question] = Index(of_patterns=True)
        self._forward = Agenda(attention.FORWARD_THRESHOLD)
        self._backward = Agenda(attention.BACKWARD_THRESHOLD)

    def tell(self, term: Term, truth: Truth) -> None:
        """Take a judgment as new evidence."""
        self._take(term, truth)
        self._learn(Belief(normalised(term), truth, 1 << self._inputs))

    def ask(self, term: Term) -> Question:
        """Take a question. Its `answer` improves as the reasoner runs."""
        self._take(term, None)
        question = self._question(normalised(term))
        question.is_input = True
        if question.priority < 1:
            self._pursue(question, 1.0)
        question.consider(question.candidates)
        if question.answer:
            self._report("answer", question.answer.term, question.answer.truth)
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
            raise ReasonerError(f"The reasoner's limit is {MAX_INPUTS:,} input sentences.")
        self._inputs += 1
        self._forward.reopen()
        self._backward.reopen()
        self._report("input", term, truth)

    def _report(self, event: Event, term: Term, truth: Truth | None) -> None:
        if self._listener:
            self._listener(event, Sentence(term, truth))

    def _follow(self, results: Iterable[Plan | Belief]) -> None:
        for result in results:
            if isinstance(result, Belief):
                self._learn(result)
            else:
                self._await(result)

    def _once(self, results: Iterable[Plan | Belief]) -> Task:
        """A task of one step."""
        self._follow(results)
        yield from ()

    # New beliefs

    def _learn(self, first: Belief) -> None:
        """Store a belief and each revision that it leads to, and set them to work."""
        belief: Belief | None = first
        while belief:
            if belief.premises:
                self.derivations += 1
                self._report("derived", belief.term, belief.truth)
            pooled = self._memory.revised(belief)
            if pooled and not pooled.depth:  # input that has been pooled is not used on its own
                self._memory.remove(pooled.premises[0])
            elif self._memory.add(belief):
                if not belief.is_runner_up:
                    self._forward.add(self._transform(belief), interest(belief) * attention.FINISH)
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
            supposing = [compound(IMPLICATION, ANYTHING, goal) for goal in goals]
            promise = attention.promise(belief)
            for question in self._question_index.find(*goals, *supposing):
                self._consult(question, belief, question.priority * promise)

    def _offer(self, question: Question, belief: Belief) -> None:
        before = question.answer
        question.consider([belief])
        if question.answer and question.answer is not before:
            self._report("answer", question.answer.term, question.answer.truth)

    # Forward inference

    def _transform(self, belief: Belief) -> Task:
        """Apply the rules of one premise."""
        if belief not in self._memory:
            return
        self._forward.add(self._combine(belief), interest(belief))
        for rule, _ in rules_from(belief.term.op, premises=1):
            for conclusion in rule.apply([belief], {}):
                self._learn(conclusion)
                yield interest(belief) * attention.FINISH

    def _combine(self, belief: Belief) -> Task:
        """Apply the rules of two premises to `belief` and each belief taken up before it."""
        if belief not in self._memory:
            return
        belief.is_active, priority = True, interest(belief)
        for rule, place in rules_from(belief.term.op, premises=2):
            if not (readings := match(rule.premises[place], belief.term)):
                continue
            wanted = [fill(rule.premises[1 - place], reading) for reading in readings]
            partners = self._memory.beliefs.find(*wanted)
            yield priority
            for partner in partners:
                pair = (partner, belief) if place else (belief, partner)
                if partner.is_active and rule.may_combine(*pair):
                    self._follow(rule.apply(pair, {}))
                    yield priority

    # Backward inference

    def _question(self, term: Term) -> Question:
        question = self._questions.get(term)
        if question is None:
            question = self._questions[term] = Question(term, self._memory.beliefs.find(term))
            self._question_index.add(question, term)
        return question

    def _pursue(self, question: Question, priority: float) -> None:
        """Look for ways to derive an answer: by each implication known, then by each rule."""
        question.priority = priority
        for law in self._memory.laws_for(question.term):
            self._consult(question, law, priority * attention.promise(law))
        self._backward.add(self._try_rules(question), priority * URGENT)

    def _consult(self, question: Question, law: Belief, priority: float) -> None:
        if priority >= self._backward.threshold:
            self._backward.add(self._once(chains(question.term, law, priority)), priority)

    def _try_rules(self, question: Question) -> Task:
        if not question.is_input:
            self._report("derived", question.term, None)
        for trial in trials(question.term, question.priority):
            self._await(trial)
            yield trial.priority * URGENT / attention.DECAY

    def _await(self, plan: Plan) -> None:
        """Ask for the premise that `plan` wants, and give it each belief that may serve."""
        if not (wanted := plan.wanted()):
            return
        term, priority = wanted
        question = self._question(term)
        question.plans.append(plan)
        self._plans += 1
        for belief in question.candidates:
            if belief in self._memory:
                self._meet(plan, belief)
        if priority > attention.RENEW * question.priority and term.size <= MAX_SIZE:
            self._pursue(question, priority)

    def _meet(self, plan: Plan, belief: Belief) -> None:
        priority = plan.worth(belief)
        if priority >= self._backward.threshold:
            self._backward.add(self._once(plan.advance(belief)), priority)

    # Forgetting

    def _forget(self) -> None:
        """Keep the input, and of what was derived the better half of each limit."""
        derived = sorted((b for b in self._memory if b.depth), key=interest, reverse=True)
        dropped = set(derived[MAX_BELIEFS // 2 :])
        kept = [belief for belief in self._memory if belief not in dropped]
        self._memory = Memory()
        for belief in kept:
            self._memory.add(belief)

        plans = [plan for question in self._questions.values() for plan in question.plans]
        best = set(sorted(plans, key=lambda plan: -plan.priority)[: MAX_PLANS // 2])
        self._plans = len(best)
        self._question_index = Index(of_patterns=True)
        for term, question in list(self._questions.items()):
            question.plans = [plan for plan in question.plans if plan in best]
            question.candidates = [b for b in question.candidates if b in self._memory]
            if question.plans or question.is_input:
                self._question_index.add(question, term)
            else:
                del self._questions[term]
