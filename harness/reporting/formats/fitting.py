"""Fitting a table to a width: labels give way first, and only figures can make it split."""

import math
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from harness.reporting.formats.labels import ShortLabels
from harness.reporting.table import Block, Cell, Column, Table

LONGEST_LABEL = 48  # characters
_LABEL_LENGTHS = range(20, LONGEST_LABEL + 1)

Measure = Callable[[Column, Sequence[Cell]], float]
"""The width of a column that holds these cells, with the gap that follows it."""


class Fitted(NamedTuple):
    """A table as blocks that each fit the width."""

    blocks: list[Block]
    key: Mapping[int, str]  # to the labels that were shortened
    overflows: bool  # whether a block is too wide, though it has one column of figures


def fit(table: Table, labels: Sequence[str], room: float, measure: Measure) -> Fitted:
    """The fewest blocks, with the longest labels that these allow. `labels` are the report's."""

    def with_labels_of(length: int) -> Fitted:
        short = ShortLabels(labels, length)
        blocks = [
            part
            for whole in table.blocks(short)
            for part in _split(whole, len(table.keys), room, measure)
        ]
        overflows = any(width(block, measure) > room for block in blocks)
        return Fitted(blocks, short.key(table.labels), overflows)

    tightest = with_labels_of(_LABEL_LENGTHS[0])

    def is_too_long(length: int) -> bool:
        fitted = with_labels_of(length)
        return fitted.overflows or len(fitted.blocks) > len(tightest.blocks)

    if not tightest.key:
        return tightest
    fitting = bisect(_LABEL_LENGTHS, False, lo=1, key=is_too_long)
    return with_labels_of(_LABEL_LENGTHS[fitting - 1])


def width(block: Block, measure: Measure) -> float:
    return sum(_widths(block, measure))


def _widths(block: Block, measure: Measure) -> list[float]:
    return [
        measure(column, [row[index] for row in block.rows])
        for index, column in enumerate(block.columns)
    ]


def _split(block: Block, key_count: int, room: float, measure: Measure) -> list[Block]:
    """A block as several that fit, each with the columns that name a row."""
    widths = _widths(block, measure)
    fewest = _grouped(widths, key_count, room, most=len(widths))
    even = _grouped(widths, key_count, room, math.ceil((len(widths) - key_count) / len(fewest)))
    groups = even if len(even) == len(fewest) else fewest
    return [
        Block(
            [block.columns[index] for index in group],
            [[row[index] for index in group] for row in block.rows],
        )
        for group in groups
    ]


def _grouped(widths: Sequence[float], key_count: int, room: float, most: int) -> list[list[int]]:
    """The indices of each block's columns: the keys, and up to `most` others."""
    keys = list(range(key_count))
    groups = [[*keys, key_count]]
    for index in range(key_count + 1, len(widths)):
        widened = [*groups[-1], index]
        if len(widened) <= key_count + most and sum(widths[each] for each in widened) <= room:
            groups[-1] = widened
        else:
            groups.append([*keys, index])
    return groups
