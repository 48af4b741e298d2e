"""Short forms of long labels, and the key that explains them.

    llm.py:choose,url=http://localhost:8080/v1,temperature=0.5
    llm.py:choose,…,temperature=0.5 (3)

The number is the engine's place in the report, so it is the same in every table and plot.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from harness.analysis.sweeps import BEFORE_OPTION

_ALWAYS_WHOLE = 28  # characters; a label of no more is never shortened
_LONGEST_PIECE = 16  # characters, which leaves room for figures on a phone


class ShortLabels:
    """The labels of a report, with each long one in at most `longest` characters."""

    def __init__(self, labels: Iterable[str], longest: int) -> None:
        labels = list(dict.fromkeys(labels))
        self._labels, self._longest = tuple(labels), longest
        self._numbers = {
            label: place
            for place, label in enumerate(labels, start=1)
            if len(label) > max(longest, _ALWAYS_WHOLE)
        }

    def __call__(self, label: str) -> str:
        if label not in self._numbers:
            return label
        tag = f" ({self._numbers[label]})"
        return _abridge(label, self._labels, self._longest - len(tag)) + tag

    def key(self, labels: Iterable[str]) -> Mapping[int, str]:
        """Those of the labels that were shortened, by their numbers."""
        return {self._numbers[label]: label for label in labels if label in self._numbers}


def key_lines(key: Mapping[int, str]) -> list[str]:
    return [f"({number}) {label}" for number, label in sorted(key.items())]


def line_pieces(label: str) -> list[str]:
    """The pieces between which a line may break: after a separator, and never inside a number."""
    pieces = [""]
    for token in re.findall(r"\d+(?:[.,]\d+|e[-+]?\d+)*|.", label):
        is_full = len(pieces[-1] + token) > _LONGEST_PIECE
        if pieces[-1] and (is_full or pieces[-1][-1] in ",:/=… "):
            pieces.append("")
        pieces[-1] += token
    return pieces


def cut_middle(text: str, longest: int) -> str:
    """A name is at the start of a label and an option's value at its end, so both are kept."""
    if len(text) <= longest:
        return text
    head = longest // 2
    tail = longest - head - 1
    return f"{text[:head]}…{text[len(text) - tail :]}"


@lru_cache(maxsize=10_000)  # a table of pairs names each engine many times
def _abridge(label: str, labels: tuple[str, ...], longest: int) -> str:
    """Leave out folders, then options that do not tell this engine from its like, then letters."""
    target, *options = BEFORE_OPTION.split(label)
    alike = [parts for parts in map(BEFORE_OPTION.split, labels) if parts[0] == target]
    shared = [option for option in options if all(option in parts for parts in alike)]
    # An address goes first, and then the later options, since people give the main one first.
    shared.sort(key=lambda option: "://" in option)
    parts = [re.sub(r"^[^\s:]*/(?=.)", "", target), *options]
    while shared and len(_joined(parts)) > longest:
        parts[parts.index(shared.pop(), 1)] = "…"
    return cut_middle(_joined(parts), longest)


def _joined(parts: Sequence[str]) -> str:
    return re.sub(r"…(,…)+", "…", ",".join(parts))
