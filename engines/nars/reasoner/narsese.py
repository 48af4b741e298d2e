"""The Narsese parser: text in, a term or a sentence out."""

from __future__ import annotations

import re
from typing import NamedTuple, NoReturn

from engines.nars.reasoner import terms
from engines.nars.reasoner.errors import NarseseError
from engines.nars.reasoner.terms import PLACEHOLDER, QUERY, Term, atom, compound, variable
from engines.nars.reasoner.truth import DEFAULT, Truth

MAX_NESTING = 50  # brackets within brackets
MAX_TOKENS = 2_000  # in one sentence

_TOKEN = re.compile(
    r"""(?P<comment> //.* | '.* )
      | (?P<budget>  \$[\d.]+(?:;[\d.]+){0,2}\$ )
      | (?P<later>   =[/|\\]> | <[/|]> | &[/|] | \#(?=\s*,) | :[/|\\]: | :!-?\d+: | \+\d+ | \^\w+
                   | [!@] | \b\w+\( )
      | (?P<truth>   %[^%]*% )
      | (?P<variable> [$\#?]\w+ )
      | (?P<word>    \w+(?:[-.]\w+)* | "[^"]*" )
      | (?P<sign>    --> | <-> | ==> | <=> | \{-- | --\] | \{-\] | && | \|\| | -- | \S )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*")
_LATER_LEVELS = {"!": "a goal (NAL 8)", "@": "a quest (NAL 8)", "^": "an operation (NAL 8 and 9)"}
# The instance and property copulas are inheritance with a set on the left, the right, or both.
_SET_COPULAS = {"{--": ("{", ""), "--]": ("", "["), "{-]": ("{", "[")}
_ARITY = {terms.NEGATION: 1, "-": 2, "~": 2}


class Sentence(NamedTuple):
    """A judgment, or a question if it has no truth value."""

    term: Term
    truth: Truth | None

    def __str__(self) -> str:
        return f"{self.term}. {self.truth}" if self.truth else f"{self.term}?"


def parse_term(text: str) -> Term:
    parser = _Parser(text)
    term = parser.term()
    parser.finish()
    return term


def parse_sentence(text: str) -> Sentence:
    parser = _Parser(text)
    sentence = parser.sentence()
    parser.finish()
    return sentence


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[_Token] = []
        for found in _TOKEN.finditer(text):
            token = _Token(found.lastgroup or "", found[0], found.start() + 1)
            if token.kind == "later":
                sign = "^" if token.text.endswith("(") else token.text[0]  # f(x) stands for ^f
                meaning = _LATER_LEVELS.get(sign, "time or sequence (NAL 7)")
                _fail(token, f'"{token.text}" marks {meaning}. This reasoner covers NAL 1 to 6.')
            if len(self.tokens) == MAX_TOKENS:
                _fail(token, f"the sentence is longer than the limit of {MAX_TOKENS:,} symbols.")
            if token.kind != "comment":
                self.tokens.append(token)
        self.tokens.append(_Token("end", "", len(text.rstrip()) + 1))
        self.tokens.reverse()

    def sentence(self) -> Sentence:
        if self.tokens[-1].kind == "budget":
            self.tokens.pop()
        query = next((t for t in self.tokens[::-1] if t.text[:1] == QUERY and t.text[1:]), None)
        term = self.term()
        if self._expect(".", "?") == "?":
            return Sentence(term, None)
        if query:
            _fail(query, f'the query variable "{query.text}" belongs in a question.')
        has_truth = self.tokens[-1].kind == "truth"
        return Sentence(term, _truth(self.tokens.pop()) if has_truth else DEFAULT)

    def finish(self) -> None:
        if self.tokens[-1].kind != "end":
            _unexpected(self.tokens[-1], "the end of the line")

    def term(self, depth: int = 0, *, in_image: bool = False) -> Term:
        token = self.tokens.pop()
        if token.text == PLACEHOLDER and not in_image:
            _fail(token, '"_" belongs only among the arguments of an image.')
        if token.kind == "word":
            return atom(token.text)
        if token.kind == "variable":
            return variable(token.text[0], token.text[1:])
        if token.text not in ("<", "(", "{", "["):
            _unexpected(token, "a term")
        if depth == MAX_NESTING:
            _fail(token, f"terms are nested deeper than the limit of {MAX_NESTING}.")
        if token.text == "<":
            return self._statement(depth + 1)
        if token.text == "(":
            return self._compound(depth + 1)
        return compound(token.text, *self._list(terms.SETS[token.text], depth + 1))

    def _statement(self, depth: int) -> Term:
        subject = self.term(depth)
        copula = self.tokens.pop()
        if copula.text not in terms.COPULAS and copula.text not in _SET_COPULAS:
            _unexpected(copula, 'a copula such as "-->"')
        sides = [subject, self.term(depth)]
        self._expect(">")
        if copula.text in terms.COPULAS:
            return compound(copula.text, *sides)
        wrapped = zip(_SET_COPULAS[copula.text], sides, strict=True)
        return compound(terms.INHERITANCE, *(compound(op, t) if op else t for op, t in wrapped))

    def _compound(self, depth: int) -> Term:
        connector = self.tokens.pop()
        op = connector.text
        if op not in terms.CONNECTORS:
            _unexpected(connector, 'a connector such as "&&" or "*"')
        self._expect(",")
        args = self._list(")", depth, in_image=op in terms.IMAGES)
        if len(args) != _ARITY.get(op, len(args)):
            _fail(connector, f'"{op}" has {len(args)} components, but takes {_ARITY[op]}.')
        if op in terms.IMAGES and (args.count(PLACEHOLDER) != 1 or args[0] == PLACEHOLDER):
            _fail(connector, 'an image needs a relation, and then exactly one "_".')
        return compound(op, *args)

    def _list(self, closer: str, depth: int, *, in_image: bool = False) -> list[Term]:
        items = [self.term(depth, in_image=in_image)]
        while self._expect(",", closer) == ",":
            items.append(self.term(depth, in_image=in_image))
        return items

    def _expect(self, *signs: str) -> str:
        token = self.tokens.pop()
        if token.text not in signs:
            _unexpected(token, " or ".join(f'"{sign}"' for sign in signs))
        return token.text


def _truth(token: _Token) -> Truth:
    fields = token.text[1:-1].split(";")
    if len(fields) > 2 or not all(map(_NUMBER.fullmatch, fields)):
        _unexpected(token, "a truth value such as %1.0;0.9%")
    frequency = float(fields[0].strip())
    confidence = float(fields[1].strip()) if fields[1:] else DEFAULT.confidence
    if frequency > 1 or confidence >= 1:
        _fail(token, "frequency runs from 0 to 1, and confidence from 0 to below 1.")
    return Truth(frequency, confidence)


def _unexpected(token: _Token, wanted: str) -> NoReturn:
    shown = token.text[:40] if token.text.isprintable() else ascii(token.text[:40])[1:-1]
    found = f'"{shown}"' if shown else "the end of the line"
    _fail(token, f"expected {wanted}, but found {found}.")


def _fail(token: _Token, cause: str) -> NoReturn:
    raise NarseseError(cause, token.column)
