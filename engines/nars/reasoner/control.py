"""The reasoner: which inference to make next, and what to do with its result."""

from collections.abc import Callable, Iterable
from typing import Literal

from engines.nars.reasoner import attention
from engines.nars.reasoner.attention import CONCLUSION_FACTOR, URGENT, Agenda, Task, interest
from engines.nars.reasoner.backward.compiled import LawCompiler
from engines.nars.reasoner.backward.questions import Attempt, Question, rule_attempts
from engines.nars.reasoner.beliefs import MAX_SIZE, Belief, keys
from engines.nars.reasoner.index import Index
from engines.nars.reasoner.language.narsese import Sentence
from engines.nars.reasoner.language.patterns import fill, match
from engines.nars.reasoner.language.terms import ANYTHING, IMPLICATION, Term, compound
from engines.nars.reasoner.language.variables import canonical, normalised
from engines.nars.reasoner.memory import Memory
from engines.nars.reasoner.rules import rules_from
from engines.nars.reasoner.truth import Truth

MAX_INPUTS = 25_000  # sentences
MAX_BELIEFS = 10_000  # derived ones
# Room for attempts, and for the tasks of each agenda. Chains need some for each fact that they try.
MIN_ROOM = 20_000
ROOM_PER_INPUT = 100
PREPARATION_STEPS = 20_000

Event = Literal["input", "derived", "answer"]
Listener = Callable[[Event, Sentence], None]


class Reasoner:
    """Takes judgments and questions, and works on them for as many steps as it is given.

    It is deterministic: the same sentences and steps, in the same order, give the same results.
    """

    def __init__(self, listener: Listener | None = None) -> None:
        self.memory = Memory()
        self.steps = 0  # taken so far
        self.derivations = 0  # conclusions drawn so far, revisions and repeats included
        self.room = MIN_ROOM
        self.trace: list[Belief] | None = None  # set it to a list to collect those conclusions
        self._listener = listener
        self._inputs = 0
        self._attempts = 0
        self._best_forgotten_attempt = 0.0  # its priority
        self._compiler = LawCompiler()
        self._questions: dict[Term, Question] = {}
        self._question_index: Index[Question] = Index(of_patterns=True)
        self._new_beliefs: list[Belief] = []  # not yet on the forward agenda
        self._new_questions: list[tuple[Question, float]] = []  # not yet put to the inference rules
        self._combined: set[Belief] = set()  # that forward inference has taken up
        self._forward = Agenda(attention.FORWARD_THRESHOLD, self.room)
        self._backward = Agenda(attention.BACKWARD_THRESHOLD, self.room)

    @property
    def is_settled(self) -> bool:
        """Whether all urgent work is done: the input laws have nothing more to deduce."""
        return self._backward.priority <= URGENT and not self.has_dropped_urgent_work

    @property
    def has_dropped_urgent_work(self) -> bool:
        """Whether there was no room for some urgent task or attempt."""
        return max(self._backward.threshold, self._best_forgotten_attempt) > URGENT

    @property
    def is_idle(self) -> bool:
        """Whether no work of any kind is left."""
        return self._next_agenda() is None

    def take(self, sentence: Sentence) -> Question | None:
        """Tell a judgment, or ask a question."""
        if sentence.truth is None:
            return self.ask(sentence.term)
        self.tell(sentence.term, sentence.truth)
        return None

    def tell(self, term: Term, truth: Truth) -> None:
        """Take a judgment as new evidence."""
        self._admit(term, truth)
        evidence = 1 << self._inputs
        self._learn(Belief(canonical(term), truth, stamp=evidence, spent=evidence))

    def ask(self, term: Term) -> Question:
        """Take a question. Its `answer` improves as the reasoner runs."""
        self._admit(term, None)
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
        for _ in range(steps):
            agenda = self._next_agenda()
            if agenda is None:
                return
            self._step(agenda)

    def settle(self, limit: int) -> None:
        """Take the steps that `run` would, up to `limit`, but only while they are urgent."""
        for _ in range(limit):
            if self._backward.priority <= URGENT:
                return
            self._step(self._backward)

    def drop_work(self) -> None:
        """Give up all waiting tasks.

        They refer back to the reasoner, and leaving that cycle to the garbage collector adds a
        fifth to the time of a short run.
        """
        self._forward.clear()
        self._backward.clear()

    def prepare(self, sentences: Iterable[Sentence]) -> None:
        """Compile the laws for all that copies may be told and asked, and match them against it.

        A copy does that by reasoning from all the sentences at once. Its conclusions are dropped.
        """
        trial = self.copy()
        trial._compiler = self._compiler
        self._compiler.is_preparing = True
        for sentence in sentences:
            trial.take(sentence)
        trial.settle(PREPARATION_STEPS)
        trial.drop_work()
        self._compiler.is_preparing = False

    def copy(self) -> "Reasoner":
        """A reasoner that was told the same. Nothing that it derives can reach this one."""
        if self.steps or self._questions:
            raise ValueError("A reasoner can be copied only before its first question or step.")
        other = Reasoner(self._listener)
        other.memory = self.memory.copy()
        other.derivations = self.derivations
        other._inputs = self._inputs
        other._compiler = self._compiler.copy()
        other._new_beliefs = self._new_beliefs.copy()
        return other

    def _admit(self, term: Term, truth: Truth | None) -> None:
        if self._inputs == MAX_INPUTS:
            raise ValueError(f"The reasoner's limit is {MAX_INPUTS:,} input sentences.")
        self._inputs += 1
        self.room = max(MIN_ROOM, ROOM_PER_INPUT * self._inputs)
        self._forward.reopen(self.room)
        self._backward.reopen(self.room)
        self._report("input", term, truth)

    def _report(self, event: Event, term: Term, truth: Truth | None) -> None:
        if self._listener:
            self._listener(event, Sentence(term, truth))

    # Steps

    def _next_agenda(self) -> Agenda | None:
        """Urgent work goes first. After that the two agendas take turns."""
        backward, forward = self._backward, self._forward
        if backward.priority > URGENT:
            return backward
        for belief in self._new_beliefs:
            forward.add(self._transform(belief), interest(belief) * CONCLUSION_FACTOR)
        self._new_beliefs.clear()
        for question, priority in self._new_questions:
            backward.add(self._try_rules(question), priority)
        self._new_questions.clear()
        first, second = (backward, forward) if self.steps % 2 else (forward, backward)
        if first.priority:
            return first
        return second if second.priority else None

    def _step(self, agenda: Agenda) -> None:
        agenda.step()
        self.steps += 1
        if self._attempts > self.room or self.memory.added > self._inputs + MAX_BELIEFS:
            self._forget()

    def _follow(self, results: Iterable[Attempt | Belief]) -> None:
        for result in results:
            if isinstance(result, Belief):
                self._learn(result)
            else:
                self._await(result)

    # New beliefs

    def _learn(self, first: Belief) -> None:
        """Store a belief and each revision that it leads to, and set them to work."""
        belief: Belief | None = first
        while belief:
            if belief.premises:
                self.derivations += 1
                self._report("derived", belief.term, belief.truth)
                if self.trace is not None:
                    self.trace.append(belief)
            pooled = self.memory.revised(belief)
            if pooled and not pooled.depth:  # input that has been pooled is not used on its own
                self.memory.remove(pooled.premises[0])
            elif self.memory.add(belief):
                if not self.memory.rivals(belief):
                    self._new_beliefs.append(belief)
                if self._questions:
                    self._announce(belief)
            belief = pooled

    def _announce(self, belief: Belief) -> None:
        for question in self._question_index.find(*keys(belief.term)):
            question.candidates.append(belief)
            if question.is_input:
                self._offer(question, belief)
            for attempt in question.attempts:
                self._meet(attempt, belief)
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
        """Apply the inference rules of one premise."""
        if belief not in self.memory:
            return
        self._forward.add(self._combine(belief), interest(belief))
        for rule, _ in rules_from(belief.term.op, premises=1):
            for conclusion in rule.apply([belief], {}):
                self._learn(conclusion)
                yield interest(belief) * CONCLUSION_FACTOR

    def _combine(self, belief: Belief) -> Task:
        """Apply the inference rules of two premises to `belief` and each one taken up before."""
        if belief not in self.memory:
            return
        self._combined.add(belief)
        priority = interest(belief)
        for rule, place in rules_from(belief.term.op, premises=2):
            matches = match(rule.premises[place], belief.term)
            if not matches:
                continue
            wanted = [fill(rule.premises[1 - place], bindings) for bindings in matches]
            partners = self.memory.beliefs.find(*wanted)
            yield priority
            for partner in partners:
                pair = (belief, partner) if place == 0 else (partner, belief)
                if partner in self._combined and rule.may_combine(*pair):
                    self._follow(rule.apply(pair, {}))
                    yield priority

    # Backward inference

    def _question(self, term: Term) -> Question:
        question = self._questions.get(term)
        if question is None:
            question = self._questions[term] = Question(term, self.memory.beliefs.find(term))
            self._question_index.add(question, term)
        return question

    def _pursue(self, question: Question, priority: float) -> None:
        """Look for ways to derive an answer: by each law, then by each inference rule."""
        question.priority = priority
        for law in self.memory.laws_for(question.term):
            self._consult(question, law, priority * attention.promise(law))
        self._new_questions.append((question, priority * URGENT))

    def _consult(self, question: Question, law: Belief, priority: float) -> None:
        self._backward.add(self._try_law(question, law, priority), priority)

    def _try_law(self, question: Question, law: Belief, priority: float) -> Task:
        self._follow(self._compiler.apply(question.term, law, priority))
        yield from ()

    def _try_rules(self, question: Question) -> Task:
        if not question.is_input:
            self._report("derived", question.term, None)
        for attempt in rule_attempts(question.term, question.priority):
            self._await(attempt)
            yield attempt.priority * URGENT / attention.DECAY

    def _await(self, attempt: Attempt) -> None:
        """Ask for the premise that `attempt` wants, and give it each belief that may serve."""
        wanted = attempt.wanted()
        if wanted is None:
            return
        term, priority = wanted
        question = self._question(term)
        question.attempts.append(attempt)
        self._attempts += 1
        for belief in question.candidates:
            if belief in self.memory:
                self._meet(attempt, belief)
        if priority > attention.RENEWAL_RATIO * question.priority and term.size <= MAX_SIZE:
            self._pursue(question, priority)

    def _meet(self, attempt: Attempt, belief: Belief) -> None:
        priority = attempt.worth(belief)
        if priority >= self._backward.threshold:
            self._backward.add(self._try_premise(attempt, belief), priority)

    def _try_premise(self, attempt: Attempt, belief: Belief) -> Task:
        self._follow(attempt.advance(belief))
        yield from ()

    # Forgetting

    def _forget(self) -> None:
        """Keep the input, and of what was derived the better half of each limit."""
        derived = sorted((b for b in self.memory if b.depth), key=interest, reverse=True)
        dropped = set(derived[MAX_BELIEFS // 2 :])
        kept = [belief for belief in self.memory if belief not in dropped]
        self.memory = Memory()
        for belief in kept:
            self.memory.add(belief)
        self._combined.intersection_update(kept)

        attempts = [
            attempt for question in self._questions.values() for attempt in question.attempts
        ]
        attempts.sort(key=lambda attempt: -attempt.priority)
        best = set(attempts[: self.room // 2])
        self._attempts = len(best)
        if len(attempts) > len(best):
            self._best_forgotten_attempt = max(
                self._best_forgotten_attempt, attempts[len(best)].priority
            )
        self._question_index = Index(of_patterns=True)
        for term, question in list(self._questions.items()):
            question.attempts = [attempt for attempt in question.attempts if attempt in best]
            question.candidates = [b for b in question.candidates if b in self.memory]
            if question.attempts or question.is_input:
                self._question_index.add(question, term)
            else:
                del self._questions[term]
