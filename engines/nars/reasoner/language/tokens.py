"""From a line of Narsese to its tokens. The signs of levels beyond 6 are known by name."""

import re
from typing import NamedTuple, NoReturn

MAX_TOKENS = 2_000  # in one sentence

_TOKEN = re.compile(
    r"""(?P<comment>   //.* | '.* )
      | (?P<budget>    \$[\d.]+(?:;[\d.]+){0,2}\$ )
      | (?P<stamp>     \{ -?\d+ (?:\|-?\d+)? \s* : [-\d\s(),;]* \}
                     | (?:Priority|creationTime)=[\d.]+ | Stamp=\[[-\d\s,]*\] )
      | (?P<time>      =[/|\\]> | <[/|]> | &[/|] | \#(?=\s*,) | :[/|\\]: | :[!+-]{1,2}\d+:
                     | \+\d+ | \bdt=[\d.]* )
      | (?P<operation> \^\w+ | \w+\( )
      | (?P<measure>   \|-> | (?<=\()[+=](?=\s) )
      | (?P<truth>     %[^%]*% | Truth:\s*frequency=[^\s,]*,?\s*confidence=\S* )
      | (?P<variable>  [$\#?]\w+ )
      | (?P<word>      \w+(?:[-.]\w+)* | "[^"]*" )
      | (?P<sign>      --> | <-> | ==> | <=> | \{-- | --\] | \{-\] | && | \|\| | --
                     | [/\\][12]\b | \S )""",
    re.VERBOSE,
)
# After a sentence's punctuation, braces hold a truth value and no set.
_TRUTH_IN_BRACES = re.compile(r"\s*(\{[^{}:]*\})")
_UNSUPPORTED = {
    "time": "time or sequence (NAL 7)",
    "operation": "an operation (NAL 8 and 9)",
    "measure": "a continuous property (an addition of OpenNARS for Applications)",
}


class NarseseError(ValueError):
    """Text that is not Narsese of levels 1 to 6, with the place where it goes wrong."""

    def __init__(self, cause: str, column: int, source: str = "", line: int = 0) -> None:
        place = f"{source}, line {line}, column {column}" if source else f"column {column}"
        super().__init__(f"{place}: {cause}")
        self.cause = cause
        self.column = column  # from 1

    def at(self, source: str, line: int) -> "NarseseError":
        """The same error, placed in a file."""
        return NarseseError(self.cause, self.column, source, line)


class Token(NamedTuple):
    """A word, a sign, or a whole truth value."""

    kind: str  # the name of its group in `_TOKEN`, or "end"
    text: str
    column: int  # from 1

    def fail(self, cause: str) -> NoReturn:
        raise NarseseError(cause, self.column)

    def fail_as_unexpected(self, wanted: str) -> NoReturn:
        if self.kind in _UNSUPPORTED:
            self.fail_as_unsupported(_UNSUPPORTED[self.kind])
        shown = self.text[:40]
        if not shown.isprintable():
            shown = ascii(shown)[1:-1]
        found = f'"{shown}"' if shown else "the end of the line"
        self.fail(f"expected {wanted}, but found {found}.")

    def fail_as_unsupported(self, meaning: str) -> NoReturn:
        self.fail(f'"{self.text[:40]}" marks {meaning}. This reasoner covers NAL 1 to 6.')


def tokenise(text: str) -> list[Token]:
    """The tokens of one line, without comments and stamps. The last is of the kind `end`."""
    tokens: list[Token] = []
    position = 0
    while found := _TOKEN.search(text, position):
        token = Token(found.lastgroup or "", found[0], found.start() + 1)
        position = found.end()
        if token.kind in ("comment", "stamp"):
            continue
        if len(tokens) >= MAX_TOKENS:
            token.fail(f"the sentence is longer than the limit of {MAX_TOKENS:,} symbols.")
        tokens.append(token)
        if token.text == "." and (truth := _TRUTH_IN_BRACES.match(text, position)):
            tokens.append(Token("truth", truth[1], truth.start(1) + 1))
            position = truth.end()
    return [*tokens, Token("end", "", len(text.rstrip()) + 1)]
