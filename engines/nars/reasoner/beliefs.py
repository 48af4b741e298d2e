"""Beliefs, and the evidence behind them. A set of inputs is an integer, with a bit for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engines.nars.reasoner.language.narsese import Sentence
from engines.nars.reasoner.language.terms import CONJUNCTION, Term, is_vacuous
from engines.nars.reasoner.language.variables import free_variables, normalised
from engines.nars.reasoner.truth import Truth, revision

MIN_CONFIDENCE = 0.01  # of a conclusion worth drawing
MAX_SIZE = 100  # of a derived term


@dataclass(slots=True, eq=False)
class Belief:
    """A judgment, with where it came from. It never changes, so reasoners may share it."""

    term: Term
    truth: Truth
    stamp: int  # the evidential base: every input that it rests on
    spent: int  # the same, less the general laws that were only applied on the way
    rule: str = "input"  # the name of the inference that concluded it
    premises: "tuple[Belief, ...]" = ()
    depth: int = 0  # of its derivation, not counting revisions

    def __str__(self) -> str:
        return str(self.sentence)

    @property
    def sentence(self) -> Sentence:
        return Sentence(self.term, self.truth)

    @property
    def spent_as_law(self) -> int:
        """The evidence that applying this belief to a case uses up.

        A general law that was given as input holds for each instance, so none is used up.
        """
        is_general_input = self.term.variables and not self.depth
        return 0 if is_general_input else self.spent

    def ancestry(self) -> "Iterator[Belief]":
        """This belief and all that it was derived from, each once."""
        seen = {self}
        waiting = [self]
        while waiting:
            belief = waiting.pop()
            yield belief
            waiting += [premise for premise in belief.premises if premise not in seen]
            seen.update(belief.premises)

    def derivation(self) -> str:
        """The tree of premises that led here, one belief to a line."""
        lines = []
        shown: set[Belief] = set()
        waiting = [(self, "", "")]
        while waiting:
            belief, branch, indent = waiting.pop()
            if belief.premises and belief in shown:
                lines.append(f"{branch}{belief}  [as above]")
                continue
            shown.add(belief)
            lines.append(f"{branch}{belief}  [{belief.rule}]")
            for n, premise in enumerate(reversed(belief.premises)):
                here, below = ("└─ ", "   ") if n == 0 else ("├─ ", "│  ")
                waiting.append((premise, indent + here, indent + below))
        return "\n".join(lines)


def derive(
    term: Term, truth: Truth, rule: str, premises: Sequence[Belief], law: Belief | None = None
) -> Belief | None:
    """A conclusion as a belief, unless it says nothing or is too large.

    `law` is the premise, if any, that was applied to the others.
    """
    if truth.confidence < MIN_CONFIDENCE or term.size > MAX_SIZE or is_vacuous(term):
        return None
    if term.variables and free_variables(term):
        return None
    stamp = spent = depth = 0
    for premise in premises:
        stamp |= premise.stamp
        spent |= premise.spent_as_law if premise is law else premise.spent
        depth = max(depth, premise.depth)
    return Belief(normalised(term), truth, stamp, spent or stamp, rule, tuple(premises), depth + 1)


def pooled(old: Belief, new: Belief) -> Belief:
    """Two beliefs in one statement, which must rest on separate evidence, as one."""
    return Belief(
        new.term,
        revision(new.truth, old.truth),
        stamp=old.stamp | new.stamp,
        spent=old.spent | new.spent,
        rule="revision",
        premises=(old, new),
        depth=max(old.depth, new.depth),
    )


def keys(term: Term) -> tuple[Term, ...]:
    """What a belief in `term` is evidence for at first hand: itself, and its conjuncts."""
    return (term, *term.args) if term.op == CONJUNCTION else (term,)
