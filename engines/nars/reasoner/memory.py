"""The memory: which beliefs are kept, and how they are found."""

from collections.abc import Iterator

from engines.nars.reasoner.beliefs import Belief, keys, pooled
from engines.nars.reasoner.index import Index
from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.terms import ANYTHING, CONJUNCTION, IMPLICATION, Term, compound

BELIEFS_PER_TERM = 12
BELIEFS_PER_BASE = 2  # the best from one body of evidence, and its runner-up
TOLERANCE = 1e-9  # confidences that differ by less are equal


class Memory:
    """For each term, the most confident beliefs."""

    def __init__(self) -> None:
        self.beliefs: Index[Belief] = Index()
        self.added = 0  # beliefs, with those since removed
        self._laws: Index[Belief] = Index()  # implications, by what they conclude
        self._by_term: dict[Term, tuple[Belief, ...]] = {}  # the most confident first
        self._numbers: dict[Belief, tuple[int, int | None]] = {}  # in the two indexes

    def __iter__(self) -> Iterator[Belief]:
        return iter(self._numbers)

    def __contains__(self, belief: Belief) -> bool:
        return belief in self._numbers

    def copy(self) -> "Memory":
        """A memory with the same beliefs, which changes apart from this one."""
        other = Memory()
        other.beliefs = self.beliefs.copy()
        other.added = self.added
        other._laws = self._laws.copy()
        other._by_term = self._by_term.copy()
        other._numbers = self._numbers.copy()
        return other

    def add(self, belief: Belief) -> bool:
        """Keep `belief`, unless it is a repeat or too many are more confident."""
        term, confidence = belief.term, belief.truth.confidence
        kept = self._by_term.get(term, ())
        rank = sum(old.truth.confidence > confidence - TOLERANCE for old in kept)
        rivals = self.rivals(belief)
        is_repeat = any(rival.truth.confidence < confidence + TOLERANCE for rival in rivals)
        if is_repeat or len(rivals) >= BELIEFS_PER_BASE or rank == BELIEFS_PER_TERM:
            return False
        self.added += 1
        self._by_term[term] = (*kept[:rank], belief, *kept[rank:])
        as_law = self._laws.add(belief, *keys(term.args[1])) if term.op == IMPLICATION else None
        self._numbers[belief] = self.beliefs.add(belief, *keys(term)), as_law
        if len(kept) == BELIEFS_PER_TERM:
            self.remove(kept[-1])
        return True

    def remove(self, belief: Belief) -> None:
        if belief not in self:
            return
        kept = self._by_term[belief.term]
        self._by_term[belief.term] = tuple(old for old in kept if old is not belief)
        number, as_law = self._numbers.pop(belief)
        self.beliefs.remove(number)
        if as_law is not None:
            self._laws.remove(as_law)

    def rivals(self, belief: Belief) -> list[Belief]:
        """The other beliefs in the same statement that are as confident on no more evidence."""
        return [
            old
            for old in self._by_term.get(belief.term, ())
            if old is not belief
            and old.truth.confidence > belief.truth.confidence - TOLERANCE
            and not old.stamp & ~belief.stamp
            and not old.spent & ~belief.spent
        ]

    def laws_for(self, question: Term) -> list[Belief]:
        """The implications that may conclude `question`, or that may have it as a special case."""
        laws = self._laws.find(question)
        if question.op == IMPLICATION:
            supposed, goal = question.args
            conditions = (supposed, compound(CONJUNCTION, supposed, ANYTHING))
            shapes = (compound(IMPLICATION, condition, ANYTHING) for condition in conditions)
            supposing = set(self.beliefs.find(*shapes)).difference(laws)
            laws += [law for law in self._laws.find(goal) if law in supposing]
        return laws

    def revised(self, belief: Belief) -> Belief | None:
        """`belief` pooled with the most confident one that rests on separate evidence."""
        for old in self._by_term.get(belief.term, ()):
            if not old.stamp & belief.stamp:
                # Two claims that something exists need not be about the same thing.
                if any(v.op == terms.DEPENDENT for v in belief.term.variables):
                    return None
                return pooled(old, belief)
        return None
