"""Labelling positions one by one, exactly, in games that are too large to be solved whole.

`labelling` and `proofs` load numba, so they are imported only when there is a board to search.
"""

from typing import NamedTuple

BUDGET = 1_000_000  # nodes for a board of the user's, unless the user allows more


class Label(NamedTuple):
    """The truth about one position. The free cells in neither mask lose."""

    depth: int
    winning: int
    drawing: int
