"""Users' text stays text in Markdown and LaTeX."""

import re
import unicodedata
from functools import lru_cache

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",  # at the start of a row, [ and * would be read as part of the \\ before them
    "*": "{*}",
    "–": "--",
    "…": r"\dots{}",
    "µ": r"$\mu$",
    "×": r"$\times$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "†": r"\dag{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_PIECE = re.compile(r"[^\W_]{1,8}[\W_]?|.")  # of a long word
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


@lru_cache(maxsize=10_000)  # a table of pairs names each engine many times
def markdown(text: str) -> str:
    # An underscore inside a word, and a bracket that starts no link, are plain already.
    special = r"[\\`*<>|&$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])"
    escaped = re.sub(special, r"\\\g<0>", " ".join(text.splitlines()))
    # These would start a list or a heading, or end a heading.
    return re.sub(r"^( *\d+(?=[.)] )| *(?=[-+] ))|(?<!\S)(?=#)", r"\g<0>\\", escaped)


def latex(text: str) -> str:
    """For pdfLaTeX with no packages. A character that it cannot set is given by its code point."""
    parts = re.split(r"(?<=-)(?=-)", " ".join(text.splitlines()))  # no dash ligatures
    return "{}".join("".join(map(_latex_character, part)) for part in parts)


def latex_prose(text: str) -> str:
    """As `latex`, but a line may break inside a long word, such as a label, a path or a hash."""
    words = (_PIECE.findall(word) if len(word) > 20 else [word] for word in text.split())
    return " ".join(r"\allowbreak{}".join(map(latex, pieces)) for pieces in words)


def as_typeset(text: str) -> str:
    """The text as it will read in LaTeX: without accents, and with code points where need be."""
    return "".join(map(_typeset_character, text))


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if " " <= character <= "~":
        return character
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}]"


def _typeset_character(character: str) -> str:
    if "U+" in _latex_character(character):
        return f"[U+{ord(character):04X}]"
    return unicodedata.normalize("NFD", character)[0]
