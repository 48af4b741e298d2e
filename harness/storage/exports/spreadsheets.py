"""Undoing what a spreadsheet does to the numbers and lists of an export that it saves again."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

REMEDY = "Export the run again, or have the spreadsheet import every column as text"

_SPACES = re.compile(r"[\s'\u2019]")  # some languages group digits with these
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be above 1,000 or below 2
# Read by itself, since a spreadsheet may leave it as it was while it changes the others.
_SCIENTIFIC = re.compile(r"[-+]?\d+([.,]\d*)?[eE][-+]?\d+")
_NUMBER = {  # by decimal mark
    ".": re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?%?"),
    ",": re.compile(r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?%?"),
}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"}


class Numbers:
    """Reads the numbers of one file, whose decimal mark it learns from them."""

    def __init__(self, is_point_likely: bool) -> None:
        self._is_point_likely = is_point_likely
        self._examples: dict[str, str] = {}  # a number that shows each decimal mark to be in use

    def read(self, texts: pd.DataFrame) -> pd.DataFrame:
        """Each column as floats. The index gives the lines, for messages."""
        for name in texts.columns:
            self._learn(texts[name].dropna().unique())
        columns = {
            name: decoded(texts[name], self._number, name).astype(float) for name in texts.columns
        }
        return pd.DataFrame(columns, texts.index)

    def _learn(self, texts: Iterable[str]) -> None:
        """Note the mark of the first number that can be read in only one way."""
        for text in texts:
            if text.isdecimal():
                continue
            bare = _SPACES.sub("", text)
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(bare)]
            if len(marks) == 1:
                self._examples.setdefault(marks[0], text)
                break
        if len(self._examples) > 1:
            point, comma = self._examples["."], self._examples[","]
            raise ValueError(f'it mixes decimal marks, as in "{point}" and "{comma}". {REMEDY}')

    def _number(self, text: str) -> float:
        if text.isdecimal():
            return float(text)
        mark = next(iter(self._examples), None)
        bare = _SPACES.sub("", text).replace("−", "-")
        if bare.lower() in _MISSING:
            return np.nan
        if _SCIENTIFIC.fullmatch(bare):
            return float(bare.replace(",", "."))
        is_as_exported = self._is_point_likely and "," not in bare
        if mark is None and not is_as_exported and _AMBIGUOUS.fullmatch(bare):
            raise ValueError(f'"{text}" may have a decimal mark or a thousands separator. {REMEDY}')
        if not _NUMBER[mark or "."].fullmatch(bare) or not re.search(r"\d", bare):
            raise ValueError(f'"{text}" is not a number. {REMEDY}')
        plain = bare.replace(".", "").replace(",", ".") if mark == "," else bare.replace(",", "")
        return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)


def decoded(
    texts: "pd.Series[Any]", decode: Callable[[str], object], name: str = ""
) -> "pd.Series[Any]":
    """Each distinct text is decoded once. An error gets its line, which the index holds."""
    which, distinct = pd.factorize(texts)
    values = np.full(len(distinct) + 1, None, object)  # a missing text has the index -1
    for index, text in enumerate(distinct):
        try:
            values[index] = decode(text)
        except ValueError as error:
            subject = f"the {name} " if name else ""
            raise ValueError(f"line {texts.index[which == index][0]:,}: {subject}{error}") from None
    return pd.Series(values[which], texts.index, object)


def cells(text: str) -> str:
    """A list of cells as it was exported. A lone cell may have become a number, such as 4,0."""
    if lone := re.fullmatch(r"\s*(-?\d+)[.,]0{1,2}\s*", text):
        return lone[1]
    words = _words(text)
    if not all(re.fullmatch(r"-?\d+", word) for word in words):
        raise ValueError(f'"{text}" is no list of cells, but may have been one. {REMEDY}')
    return " ".join(words)


def weights(text: str) -> str:
    """A list of weights as it was exported. A lone weight may have gained a decimal comma."""
    return " ".join(word.replace(",", ".") for word in _words(text))


def _words(text: str) -> list[str]:
    """pandas writes a list into CSV as [2, 6] or [2 6]."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1].replace(",", " ")
    return text.split()
