"""After a run: which input laws helped to answer a question, and where each of the others stopped.

This goes over the final memory again, as a chain would, and changes nothing in the reasoner.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice

from engines.nars.reasoner.backward.chains import Chain, chains
from engines.nars.reasoner.beliefs import MAX_SIZE, MIN_CONFIDENCE, Belief
from engines.nars.reasoner.language.terms import Term, components
from engines.nars.reasoner.memory import Memory

MAX_CHAINS = 20_000  # looked at for one question, with those that it leads to


class Obstacle(Enum):
    """Why a law drew no conclusion."""

    NO_BELIEF = "nothing gives {condition}"
    SHARED_EVIDENCE = "{condition} is known only from facts that it has already used"
    USELESS = f"its conclusion says nothing, or has a confidence under {MIN_CONFIDENCE}"
    NOT_REACHED = "the reasoning ended before its turn"


@dataclass(frozen=True, slots=True)
class Miss:
    """The furthest that one law got toward answering one question."""

    law: Belief
    met: int  # how many of its conditions, in the order in which a chain tries them
    unmet: int
    obstacle: Obstacle
    condition: Term | None = None  # the first that is unmet

    @property
    def distance(self) -> tuple[int, int]:
        """Less for a law that came closer."""
        return self.unmet, -self.met


@dataclass(slots=True)
class Diagnosis:
    """What the input laws did for a question, and for the questions that it led to."""

    fired: list[Belief] = field(default_factory=list)  # conclusions; the first premise is the law
    misses: list[Miss] = field(default_factory=list)
    is_complete: bool = True  # whether every chain was looked at


def diagnose(question: Term, memory: Memory, trace: Sequence[Belief]) -> Diagnosis:
    """`trace` is every conclusion that the reasoner drew."""
    weakest_first = sorted(trace, key=lambda belief: belief.truth.confidence)
    drawn = {(belief.premises[0], belief.term): belief for belief in weakest_first}
    diagnosis = Diagnosis()
    goals = [question]  # each condition that a chain asks about is added
    allowance = MAX_CHAINS
    for goal in goals:
        for law in memory.laws_for(goal):
            if law.depth:
                continue
            explored = list(islice(_explore(goal, law, memory), allowance + 1))
            allowance -= len(explored)
            if allowance < 0:
                diagnosis.is_complete = False
                return diagnosis

            ends = [_outcome(chain, memory, drawn) for chain, is_end in explored if is_end]
            misses = [end for end in ends if isinstance(end, Miss)]
            diagnosis.fired += [end for end in ends if isinstance(end, Belief)]
            if misses and len(misses) == len(ends):
                diagnosis.misses.append(min(misses, key=lambda miss: miss.distance))

            asked = dict.fromkeys(chain.wanted()[0] for chain, _ in explored if chain.conditions)
            goals += [term for term in asked if term.size <= MAX_SIZE and term not in goals]
    return diagnosis


def _explore(goal: Term, law: Belief, memory: Memory) -> Iterator[tuple[Chain, bool]]:
    """Every chain that the memory allows, and whether it can go no further."""
    waiting = list(chains(goal, law, 1.0))
    while waiting:
        chain = waiting.pop()
        further = [
            extension
            for belief in _candidates(chain, memory)
            if not belief.spent & chain.spent
            for extension in chain.extensions(belief)
        ]
        yield chain, not further
        waiting += further


def _candidates(chain: Chain, memory: Memory) -> list[Belief]:
    return memory.beliefs.find(chain.wanted()[0]) if chain.conditions else []


def _outcome(
    chain: Chain, memory: Memory, drawn: Mapping[tuple[Belief, Term], Belief]
) -> Belief | Miss:
    """What the reasoner concluded by a chain that can go no further, or why it did not."""
    law, unmet = chain.premises[0], len(chain.conditions)
    met = len(components(law.term.args[0])) - unmet
    if unmet:
        fitting = [b for b in _candidates(chain, memory) if any(chain.extensions(b))]
        obstacle = Obstacle.SHARED_EVIDENCE if fitting else Obstacle.NO_BELIEF
        return Miss(law, met, unmet, obstacle, condition=chain.wanted()[0])
    conclusion = chain.conclude()
    if conclusion is None:
        return Miss(law, met, unmet, Obstacle.USELESS)
    return drawn.get((law, conclusion.term)) or Miss(law, met, unmet, Obstacle.NOT_REACHED)
