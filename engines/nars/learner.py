"""A player that learns which moves are good, by the reasoner's induction and revision.

property  what taking a cell does, such as `forks`; `rules/learner.nal` derives these
verdict   `good` or `bad`. Deduction carries only positive evidence, so each is learned for itself.
belief    how far the cells with a property have had a verdict: `<forks --> good>. %0.65;0.99%`
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from engines.base import Example
from engines.nars.answers import Answers
from engines.nars.engine import BuiltIn
from engines.nars.names import cell_name
from engines.nars.reasoner.backward.questions import Question
from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.control import Reasoner
from engines.nars.reasoner.language.narsese import Sentence
from engines.nars.reasoner.language.terms import ANYTHING, INHERITANCE, Term, atom, compound
from engines.nars.reasoner.truth import MAX_CONFIDENCE, Truth, negation
from engines.nars.rulefile import RULES
from engines.nars.ruleset import RuleSet, plain_spelling

GOOD, BAD = atom("good"), atom("bad")
TRUE, FALSE = Truth(1.0, MAX_CONFIDENCE), Truth(0.0, MAX_CONFIDENCE)
LESSON_STEPS = 300  # induction has its turn among the other inference rules within about 160


@dataclass
class NarsLearner(BuiltIn):
    """A logic engine (NARS) that learns from examples which kinds of move are good."""

    claim = "taking this cell is good"
    beliefs: list[Sentence] = field(default_factory=list, init=False)

    def rule_set(self) -> RuleSet:
        return RuleSet("learner", (RULES / "learner.nal",))

    def fit(self, examples: Iterable[Example]) -> None:
        """Teach one board at a time: many in one memory would leave most evidence unused."""
        game, self._learned = self._game, ()
        for example in examples:
            self.beliefs = _revised([*self.beliefs, *self._lessons(example)])
        self._learned = [plain_spelling(belief) for belief in self.beliefs]
        if game := game or self._game:
            self._load(game)

    def _lessons(self, example: Example) -> Iterator[Sentence]:
        """What induction makes of each property of each free cell, given the cell's verdict."""
        board = example.board
        reasoner = self._told(self._describe(board)[0])
        asked = {
            cell: reasoner.ask(_is_a(_instance(cell_name(cell, board.game)), ANYTHING))
            for cell in board.legal_moves
        }
        reasoner.settle(reasoner.room)
        reasoner.drop_work()
        for cell, question in asked.items():
            good, bad = (TRUE, FALSE) if cell in example.optimal_moves else (FALSE, TRUE)
            for seen in question.answers.values():
                if seen.premises:  # and so is no mere fact of the board
                    yield _induced(seen.term.args[1], seen.truth, GOOD, good)
                    yield _induced(seen.term.args[1], seen.truth, BAD, bad)

    def _truth_of_claim(self, answer: Belief) -> Truth:
        _, verdict = answer.term.args[0].args
        return answer.truth if verdict == GOOD else negation(answer.truth)

    def _with_evidence(
        self, answers: Answers, reasoner: Reasoner, asked: Sequence[Question]
    ) -> Answers:
        beliefs = "".join(f"\n  {belief}" for belief in self.beliefs)
        return replace(
            answers,
            derivations=[q.answer.derivation() if q.answer else "" for q in asked],
            reports=[
                f"decided by {q.answer.premises[-1]}" if q.answer else "no belief applies"
                for q in asked
            ],
            learned=f"Beliefs:{beliefs or ' none. Give it examples=N to learn from.'}",
        )


def _instance(name: str) -> Term:
    return compound("{", atom(name))


def _is_a(subject: Term, predicate: Term) -> Term:
    return compound(INHERITANCE, subject, predicate)


def _memory_of(judgments: Iterable[Sentence]) -> Reasoner:
    reasoner = Reasoner()
    for judgment in judgments:
        reasoner.take(judgment)
    return reasoner


@lru_cache(maxsize=2**10)  # the reasoner is deterministic, and the same few lessons keep coming
def _induced(seen: Term, how_seen: Truth, verdict: Term, how_true: Truth) -> Sentence:
    """From `<{it} --> forks>` and `<{it} --> good>`, the answer to `<forks --> good>?`."""
    cell = _instance("it")
    told = Sentence(_is_a(cell, seen), how_seen), Sentence(_is_a(cell, verdict), how_true)
    reasoner = _memory_of(told)
    question = reasoner.ask(_is_a(seen, verdict))
    reasoner.run(LESSON_STEPS)
    assert question.answer
    return question.answer.sentence


def _revised(judgments: Iterable[Sentence]) -> list[Sentence]:
    """What a reasoner believes once told these. It pools those that are about one statement."""
    return sorted(belief.sentence for belief in _memory_of(judgments).memory)
