"""The lines of a script that say what its output should be. The reasoner never sees them."""

import re
from dataclasses import dataclass
from enum import Enum

from engines.nars.reasoner.language.narsese import Sentence, parse_partial_sentence
from engines.nars.reasoner.language.tokens import NarseseError
from engines.nars.reasoner.language.variables import fits
from engines.nars.reasoner.truth import Truth

NO_ANSWER = "none"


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
    """One assertion about a script's output."""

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
