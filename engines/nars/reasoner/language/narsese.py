"""The Narsese parser: text in, a term or a sentence out.

It reads the spellings of OpenNARS, as in `(&&,a,b). %1.0;0.9%`, and those of OpenNARS for
Applications (ONA), as in `(a && b). {1.0 0.9}`. Terms are printed in the first.
"""

import re
from typing import NamedTuple

from engines.nars.reasoner.language import terms
from engines.nars.reasoner.language.terms import PLACEHOLDER, QUERY, Term, atom, compound, variable
from engines.nars.reasoner.language.tokens import Token, tokenise
from engines.nars.reasoner.truth import DEFAULT, Truth

MAX_NESTING = 50  # brackets within brackets

_NUMBER = r"\s*((?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e-[0-9]+)?)"
_TRUTH_SPELLINGS = (
    re.compile(rf"%{_NUMBER}(?:\s*;{_NUMBER})?\s*%"),
    re.compile(rf"\{{{_NUMBER}(?:(?:\s*[,;]|\s){_NUMBER})?\s*\}}"),
    re.compile(rf"Truth:\s*frequency={_NUMBER},?\s*confidence={_NUMBER}"),
)
_LATER_PUNCTUATION = {"!": "a goal (NAL 8)", "@": "a quest (NAL 8)"}

# The instance and property copulas are inheritance with a set on the left, the right, or both.
_SET_COPULAS = {"{--": ("{", None), "--]": (None, "["), "{-]": ("{", "[")}
_COPULAS = terms.COPULAS | set(_SET_COPULAS)
_ONA_NEGATION = "!"
_ONA_IMAGES = {"/1", "/2", "\\1", "\\2"}  # the digit is the place of "_" after the relation
_NEGATIONS = {terms.NEGATION, _ONA_NEGATION}
_OPERATORS = _COPULAS | terms.CONNECTORS | _NEGATIONS | _ONA_IMAGES
_INFIX_OPERATORS = _OPERATORS - _NEGATIONS - terms.IMAGES
_BINARY_OPERATORS = _COPULAS | terms.DIFFERENCES | _ONA_IMAGES
_OPENERS = ("<", "(", "{", "[")


class Sentence(NamedTuple):
    """A judgment, or a question if it has no truth value."""

    term: Term
    truth: Truth | None

    def __str__(self) -> str:
        return f"{self.term}. {self.truth}" if self.truth else f"{self.term}?"


def parse_term(text: str) -> Term:
    parser = _NarseseParser(text)
    term = parser.term()
    parser.finish()
    return term


def parse_sentence(text: str) -> Sentence:
    return parse_partial_sentence(text)[0]


def parse_partial_sentence(text: str) -> tuple[Sentence, int]:
    """The sentence, and how many numbers of its truth value are written: 0, 1 or 2."""
    parser = _NarseseParser(text)
    sentence = parser.sentence()
    parser.finish()
    return sentence, len(parser.truth_numbers)


class _NarseseParser:
    """Recursive descent over the tokens of one line."""

    def __init__(self, text: str) -> None:
        self._unread = tokenise(text)[::-1]  # the next token is the last
        self.truth_numbers: list[float] = []  # as written, without defaults

    def sentence(self) -> Sentence:
        if self._peek().kind == "budget":
            self._take()
        queries = [t for t in self._unread if t.kind == "variable" and t.text.startswith(QUERY)]
        term = self.term()
        if meaning := _LATER_PUNCTUATION.get(self._peek().text):
            self._peek().fail_as_unsupported(meaning)
        if self._expect(".", "?") == "?":
            return Sentence(term, None)
        if queries:
            first = queries[-1]
            first.fail(f'the query variable "{first.text}" belongs in a question.')
        if self._peek().kind == "truth":
            self.truth_numbers = _truth_numbers(self._take())
        defaults = DEFAULT[len(self.truth_numbers) :]
        return Sentence(term, Truth(*self.truth_numbers, *defaults))

    def finish(self) -> None:
        if self._peek().kind != "end":
            self._peek().fail_as_unexpected("the end of the line")

    def term(self, depth: int = 0, *, in_image: bool = False) -> Term:
        token = self._take()
        if token.text == PLACEHOLDER and not in_image:
            token.fail('"_" belongs only among the arguments of an image.')
        if token.kind == "word":
            return atom(token.text)
        if token.kind == "variable":
            return variable(token.text[0], token.text[1:])
        if token.text not in _OPENERS:
            token.fail_as_unexpected("a term")
        if depth == MAX_NESTING:
            token.fail(f"terms are nested deeper than the limit of {MAX_NESTING}.")
        if token.text == "<":
            return self._statement(depth + 1)
        if token.text in terms.SETS:
            return compound(token.text, *self._list(terms.SETS[token.text], depth + 1))
        if self._peek().text in _OPERATORS:
            return self._prefix_compound(depth + 1)
        return self._infix_compound(depth + 1)

    def _statement(self, depth: int) -> Term:
        """The rest of `<a --> b>`."""
        subject = self.term(depth)
        copula = self._take()
        if copula.text not in _COPULAS:
            copula.fail_as_unexpected('a copula such as "-->"')
        predicate = self.term(depth)
        self._expect(">")
        return _apply(copula, [subject, predicate])

    def _prefix_compound(self, depth: int) -> Term:
        """The rest of `(&&,a,b)` or `(! a)`."""
        operator = self._take()
        if self._peek().text == ",":
            self._take()
        return _apply(operator, self._list(")", depth, in_image=operator.text in terms.IMAGES))

    def _infix_compound(self, depth: int) -> Term:
        """The rest of `(a --> b)` or `(a && b && c)`."""
        components = [self.term(depth)]
        operator = self._peek()
        if operator.text not in _INFIX_OPERATORS:
            operator.fail_as_unexpected('a connector such as "&&" or "*"')
        while self._peek().text == operator.text:
            self._take()
            components.append(self.term(depth))
        if (other := self._peek()).text in _INFIX_OPERATORS:
            other.fail(f'add brackets to say whether "{operator.text}" or "{other.text}" is first.')
        self._expect(")")
        return _apply(operator, components)

    def _list(self, closer: str, depth: int, *, in_image: bool = False) -> list[Term]:
        """Terms with commas or spaces between them, up to the closing bracket."""
        items = [self.term(depth, in_image=in_image)]
        while self._is_at_term() or self._expect(",", closer) == ",":
            items.append(self.term(depth, in_image=in_image))
        return items

    def _is_at_term(self) -> bool:
        return self._peek().kind in ("word", "variable") or self._peek().text in _OPENERS

    def _expect(self, *signs: str) -> str:
        token = self._take()
        if token.text not in signs:
            token.fail_as_unexpected(" or ".join(f'"{sign}"' for sign in signs))
        return token.text

    def _peek(self) -> Token:
        return self._unread[-1]

    def _take(self) -> Token:
        return self._unread.pop()


def _apply(operator: Token, components: list[Term]) -> Term:
    """The term that a connector or copula, in any spelling, makes of its components."""
    sign, count = operator.text, len(components)
    if sign in _NEGATIONS:
        if count != 1:
            operator.fail(f'"{sign}" has {count} components, but takes 1.')
        return compound(terms.NEGATION, *components)
    if sign in _BINARY_OPERATORS and count != 2:
        operator.fail(f'"{sign}" has {count} components, but takes 2.')
    if sign in _SET_COPULAS:
        pairs = zip(_SET_COPULAS[sign], components, strict=True)
        sides = [compound(bracket, side) if bracket else side for bracket, side in pairs]
        return compound(terms.INHERITANCE, *sides)
    if sign in _ONA_IMAGES:
        place = int(sign[1])
        return compound(sign[0], *components[:place], PLACEHOLDER, *components[place:])
    if sign in terms.IMAGES and (
        components[0] == PLACEHOLDER or components.count(PLACEHOLDER) != 1
    ):
        operator.fail('an image needs a relation, and then exactly one "_".')
    return compound(sign, *components)


def _truth_numbers(token: Token) -> list[float]:
    """The frequency, and the confidence if it is given."""
    matches = (spelling.fullmatch(token.text) for spelling in _TRUTH_SPELLINGS)
    found = next(filter(None, matches), None)
    if not found:
        token.fail_as_unexpected("a truth value such as %1.0;0.9% or {1.0 0.9}")
    numbers = [float(number) for number in found.groups() if number]
    if numbers[0] > 1 or any(confidence >= 1 for confidence in numbers[1:]):
        token.fail("frequency runs from 0 to 1, and confidence from 0 to below 1.")
    return numbers
