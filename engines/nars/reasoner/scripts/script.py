"""Scripts: sentences and steps for the reasoner and, kept apart from them, what to expect."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum

from engines.nars.reasoner.control import MAX_INPUTS, Event, Listener, Reasoner
from engines.nars.reasoner.language.narsese import Sentence, parse_partial_sentence
from engines.nars.reasoner.language.tokens import NarseseError
from engines.nars.reasoner.language.variables import fits
from engines.nars.reasoner.scripts.commands import Control, parse_command, split_lines
from engines.nars.reasoner.truth import Truth

logger = logging.getLogger(__name__)

NO_ANSWER = "none"

_ONA_EXPECTATION = re.compile(r"\s*//expected:")
_WHY_SKIPPED = {
    Control.OUTPUT: "pasted output, whose evidence would count twice. To give such a sentence "
    "as input, remove the word in front of it",
    Control.UNSUPPORTED_SETTING: "a setting that changes what OpenNARS for Applications concludes, "
    "and that this reasoner lacks",
}

Episode = dict[int, Sentence | int]
"""What one memory is given, from a reset to the next: sentences and numbers of steps, by line."""


class Assertion(Enum):
    """What an expectation says of its sentence. The value is how a script spells that."""

    APPEARS = "outputMustContain"
    NEVER_APPEARS = "outputMustNotContain"
    IS_FINAL_ANSWER = "answerMustBe"


# Wider than the form itself, so that a misspelling is refused and not taken for a comment.
# OpenNARS's own scripts switch an `outputMust` off with a space in front of it.
_START = re.compile(r"\s*''(?:output|\s*answer)s?_?Must", re.IGNORECASE)
_NAMES = "|".join(assertion.value for assertion in Assertion)
_FORM = re.compile(rf"\s*''(?P<name>{_NAMES})\('(?P<text>.*)'\)\s*")
_UNCLOSED_FREQUENCY = re.compile(r"%[\d.]+;?\s*$")


@dataclass(frozen=True)
class Expectation:
    """One assertion about a script's output. The reasoner never sees it."""

    line: int
    assertion: Assertion
    text: str  # between the quotes
    sentence: Sentence | None  # None stands for any output, or for no answer
    truth_numbers: int  # how many of frequency and confidence the text gives

    def matches(self, found: Sentence) -> bool:
        """Whether `found` is the expected sentence, as far as the text spells it out."""
        wanted = self.sentence
        if wanted is None:
            return self.assertion is not Assertion.IS_FINAL_ANSWER
        if wanted.term.size != found.term.size or bool(wanted.truth) != bool(found.truth):
            return False
        same_truth = self._printed(wanted.truth) == self._printed(found.truth)
        return same_truth and fits(wanted.term, found.term)

    def _printed(self, truth: Truth | None) -> list[str]:
        return str(truth).split(";")[: self.truth_numbers]


def is_expectation(line: str) -> bool:
    return bool(_START.match(line))


def parse_expectation(line: str, number: int) -> Expectation:
    found = _FORM.fullmatch(line)
    if not found:
        *others, last = (f"''{assertion.value}('...')" for assertion in Assertion)
        raise NarseseError(f"expected {', '.join(others)} or {last}.", line.index("'") + 1)
    assertion, text = Assertion(found["name"]), found["text"]
    no_sentence = NO_ANSWER if assertion is Assertion.IS_FINAL_ANSWER else ""
    if text.lower() == no_sentence:
        return Expectation(number, assertion, text, None, 0)
    closed = text.rstrip("; ") + "%" if _UNCLOSED_FREQUENCY.search(text) else text
    try:
        sentence, truth_numbers = parse_partial_sentence(closed)
    except NarseseError as error:
        raise NarseseError(error.cause, error.column + found.start("text")) from None
    return Expectation(number, assertion, text, sentence, truth_numbers)


class _AllSeen(Exception):
    """All that a script mentions has appeared, so no further step can change the verdict."""


@dataclass
class Script:
    """A file in the format of OpenNARS or of OpenNARS for Applications (ONA)."""

    episodes: list[Episode] = field(default_factory=lambda: [{}])
    expectations: list[Expectation] = field(default_factory=list)
    # For each final answer that is expected, the line of its question.
    question_lines: dict[Expectation, int] = field(default_factory=dict)
    ona_expectations: int = 0  # comments that hold ONA's own results, and are not checked

    @classmethod
    def parse(cls, text: str, source: str = "script") -> "Script":
        reader = _ScriptReader()
        for number, line in enumerate(split_lines(text), 1):
            try:
                reader.add(line, number)
            except NarseseError as error:
                raise error.at(source, number) from None
            if reader.has_quit:
                break
        for control, numbers in reader.skipped.items():
            others = f" and {len(numbers) - 1:,} more" if len(numbers) > 1 else ""
            place = f"{source}, line {numbers[0]}{others}"
            logger.warning("%s: skipped %s.", place, _WHY_SKIPPED[control])
        return reader.script

    def run(self, listener: Listener, extra_steps: int) -> dict[int, Sentence | None]:
        """Run each episode and `extra_steps` more. Return each question's final answer, by line."""
        answers: dict[int, Sentence | None] = {}
        for episode in self.episodes:
            answers |= _run_episode(episode, listener, extra_steps)
        return answers

    def check(self, extra_steps: int) -> list[str]:
        """Run, and describe each expectation that failed."""
        unseen = [e for e in self.expectations if e not in self.question_lines]

        def watch(_: Event, sentence: Sentence) -> None:
            unseen[:] = [expected for expected in unseen if not expected.matches(sentence)]
            if not unseen and not self.question_lines:
                raise _AllSeen

        answers: dict[int, Sentence | None] = {}
        with suppress(_AllSeen):
            answers = self.run(watch, extra_steps)

        failures = []
        for expected in self.expectations:
            if expected in self.question_lines:
                failure = _wrong_answer(expected, answers[self.question_lines[expected]])
            else:
                failure = _wrong_output(expected, has_appeared=expected not in unseen)
            if failure:
                failures.append(f"line {expected.line}: {failure}")
        return failures


class _ScriptReader:
    """Builds a script from its lines."""

    def __init__(self) -> None:
        self.script = Script()
        self.skipped: dict[Control, list[int]] = {}  # line numbers
        self.has_quit = False
        self._sentences = 0

    def add(self, line: str, number: int) -> None:
        if is_expectation(line):
            self._expect(parse_expectation(line, number))
            return
        if _ONA_EXPECTATION.match(line):
            self.script.ona_expectations += 1
        command = parse_command(line)
        if isinstance(command, Sentence):
            self._sentences += 1
            if self._sentences > MAX_INPUTS:
                raise NarseseError(f"the limit is {MAX_INPUTS:,} sentences.", 1)
        if not isinstance(command, Control):
            self.script.episodes[-1][number] = command
        elif command is Control.RESET and self.script.episodes[-1]:
            self.script.episodes.append({})
        elif command is Control.QUIT:
            self.has_quit = True
        elif command in _WHY_SKIPPED:
            self.skipped.setdefault(command, []).append(number)

    def _expect(self, expectation: Expectation) -> None:
        self.script.expectations.append(expectation)
        if expectation.assertion is Assertion.IS_FINAL_ANSWER:
            self.script.question_lines[expectation] = self._question_line(expectation.sentence)

    def _question_line(self, answer: Sentence | None) -> int:
        """The line of the last question so far that this could answer."""
        if answer and not answer.truth:
            raise NarseseError('an answer is a judgment: end it with ".", not "?".', 1)
        for number, command in reversed(self.script.episodes[-1].items()):
            if not isinstance(command, Sentence) or command.truth:
                continue
            if answer is None or fits(command.term, answer.term, fill=True):
                return number
        raise NarseseError(
            "no question above this line, since the last reset, fits this answer.", 1
        )


def _run_episode(
    episode: Episode, listener: Listener, extra_steps: int
) -> dict[int, Sentence | None]:
    reasoner = Reasoner(listener)
    questions = {}
    for number, command in episode.items():
        if isinstance(command, int):
            reasoner.run(command)
        elif question := reasoner.take(command):
            questions[number] = question
    reasoner.run(extra_steps)
    return {number: q.answer.sentence if q.answer else None for number, q in questions.items()}


def _wrong_answer(expected: Expectation, answer: Sentence | None) -> str | None:
    if answer is None:
        return f"there is no answer, but expected: {expected.text}" if expected.sentence else None
    if expected.matches(answer):
        return None
    return f"the final answer is {answer}, but expected: {expected.text}"


def _wrong_output(expected: Expectation, *, has_appeared: bool) -> str | None:
    what = expected.text or "any output"
    if expected.assertion is Assertion.APPEARS:
        return None if has_appeared else f"missing: {what}"
    return f"forbidden, but found: {what}" if has_appeared else None
