"""Suites: the sets of positions that a run can cover."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from random import Random

import numpy as np

from scenarios.board import STANDARD, Board, Game, InputError
from scenarios.solution import Codes, decode_all, encode_all, plies_of, solve, transform

_BLOCK = 4096  # boards decoded at a time, so that a suite of millions streams


@dataclass(frozen=True, eq=False)
class Suite:
    """Distinct positions of one game, held as four bytes each."""

    name: str
    game: Game
    codes: Codes
    is_sample: bool = False  # whether figures from it are estimates
    is_file: bool = False  # whether the positions are the user's own

    @classmethod
    def named(cls, name: str, game: Game = STANDARD, seed: int = 0) -> Suite:
        """`all`, `decisive`, `canonical`, or a seeded `sample:N` or `decisive:N`."""
        if name in ("all", "decisive", "canonical"):
            return cls(name, game, _population(name, game))
        match = re.fullmatch(r"(sample|decisive):0*([1-9][0-9]{0,15})", name)
        if not match:
            raise InputError(
                f'Unknown suite "{name}". Choose all, decisive, canonical, sample:N or '
                "decisive:N, where N is at least 1."
            )
        whole = cls.named("all" if match[1] == "sample" else "decisive", game)
        count = int(match[2])
        if count > len(whole):
            raise InputError(f'Suite "{name}" is too large: there are {len(whole):,} to draw from.')
        return cls(name, game, whole.sample(count, seed).codes, is_sample=count < len(whole))

    @classmethod
    def of(cls, name: str, game: Game, boards: Iterable[Board]) -> Suite:
        """The given boards in their order, each once."""
        codes = encode_all(dict.fromkeys(board.cells for board in boards))
        return cls(name, game, codes, is_file=True)

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Board]:
        for block in self.blocks():
            yield from (Board(cells, self.game) for cells in decode_all(block, self.game))

    def blocks(self) -> Iterator[Codes]:
        return (self.codes[start : start + _BLOCK] for start in range(0, len(self), _BLOCK))

    @property
    def digest(self) -> str:
        """Identifies the positions and their order."""
        return sha256(np.ascontiguousarray(self.codes, "<i4").data).hexdigest()

    def sample(self, count: int, seed: int) -> Suite:
        """Up to `count` positions: from each ply in proportion, uniformly within the ply."""
        plies = plies_of(self.codes, self.game)
        sizes = np.bincount(plies).tolist()
        # Python promises the same sequence in every version for `random()` alone.
        random = Random(seed).random
        drawn = [np.zeros(0, np.int32)]
        for ply, quota in enumerate(_quotas(sizes, min(count, len(self)))):
            picks: set[int] = set()
            for top in range(sizes[ply] - quota, sizes[ply]):  # Floyd's algorithm
                pick = int(random() * (top + 1))
                picks.add(top if pick in picks else pick)
            drawn.append(self.codes[plies == ply][sorted(picks)])
        return Suite(f"sample:{count}", self.game, np.concatenate(drawn), count < len(self))


def _population(name: str, game: Game) -> Codes:
    solution = solve(game)
    codes = solution.positions
    if name == "decisive":
        return codes[solution.decisive]
    if name == "canonical":
        for symmetry in game.symmetries[1:]:
            codes = codes[codes <= transform(codes, game, symmetry)]
    return codes


def _quotas(sizes: list[int], count: int) -> list[int]:
    """Share `count` among the plies by size, with one from each ply if there is room."""
    total = sum(sizes)
    plies = [ply for ply, size in enumerate(sizes) if size]
    least = 1 if count >= len(plies) else 0
    quotas = [max(least, size * count // total) if size else 0 for size in sizes]

    def shortfall(ply: int) -> int:
        return sizes[ply] * count - quotas[ply] * total

    while sum(quotas) < count:
        quotas[max(plies, key=shortfall)] += 1
    while sum(quotas) > count:
        quotas[min((ply for ply in plies if quotas[ply] > least), key=shortfall)] -= 1
    return quotas
