"""How a suite was drawn. Stores and exports hold this, so it needs no NumPy."""

import re
from typing import Literal, NamedTuple, Self

from scenarios.errors import InputError

NAMES = (
    "all, decisive, deep, canonical, train, test, sample:N, decisive:N, deep:N, graded:N, "
    "ladder:N or problems:N"
)
DEEP = 3  # the least depth of a deep position: "win or block" no longer finds the move

_WHOLE_KINDS = ("all", "decisive", "deep", "canonical", "train", "test")
_COUNTED_KINDS = ("sample", "decisive", "deep", "graded", "ladder", "problems")
_LEAST_DEPTH = {"decisive": 1, "deep": DEEP, "graded": 1, "ladder": 1, "problems": 1}


class Drawing(NamedTuple):
    """Which positions of a game a suite stands for, and how they were chosen.

    Method 1 is found only in stores and exports from before 0.4.0. Its ladders were drawn against
    one fixed rule, and its classes knew only rotations and reflections.
    """

    kind: str  # a suite's name without its count, or "file" for the user's own positions
    count: int = 0  # type: ignore[assignment]  # the N of `kind:N`, or 0 for a whole suite
    method: int = 2

    @classmethod
    def parse(cls, name: str) -> Self:
        """Read one of `NAMES`, as a user gives it."""
        if name in _WHOLE_KINDS:
            return cls(name)
        match = re.fullmatch(r"([a-z]+):0*([1-9][0-9]{0,15})", name)
        if not match or match[1] not in _COUNTED_KINDS:
            raise InputError(f'Unknown suite "{name}". Choose {NAMES}, where N is at least 1.')
        return cls(match[1], int(match[2]))

    @property
    def least_depth(self) -> int:
        """No position of the suite is shallower than this."""
        return _LEAST_DEPTH.get(self.kind, 0)

    @property
    def strata(self) -> Literal["ply", "depth"] | None:
        """What a stratified sample is stratified by. Any other suite has None."""
        if self.kind == "graded":
            return "depth"
        return "ply" if self.count and self.kind in ("sample", "decisive", "deep") else None


FILE = Drawing("file")
