"""Enumerate and solve a whole game with arrays.

code      a board as a base-3 number: cell 0 is the highest digit, and `.`, `x`, `o` are 0, 1, 2
score     for the side to move: 0 for a draw, and for a win 1 more than the cells that are free at
          its end, if the winner hurries and the loser delays; for a loss, the negative of that
depth     the fewest plies of lookahead at which only optimal moves score best
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scenarios.cache import Cached
from scenarios.game import Game, cells_of

Codes = NDArray[np.int32]
Masks = NDArray[np.int32]

UNREACHABLE = -128  # stands in `Solution.scores` for a board that cannot arise
NO_POSITION = -1  # stands in `Solution.depths` for such a board, and for a finished one
_CACHED_FROM = 13  # cells; a smaller game is solved about as fast as it could be read
_MARKS = ".xo"
_DIGITS = str.maketrans(_MARKS, "012")


def encode_positions(boards: Sequence[str], game: Game) -> Codes:
    """Raises `ValueError` unless every board can arise in play and has a move to make."""
    text = "".join(boards)
    if not set(map(len, boards)) <= {game.size} or sum(map(text.count, _MARKS)) < len(text):
        raise ValueError("a board is misspelt")
    digits = np.frombuffer(text.translate(_DIGITS).encode(), np.uint8) - ord("0")
    codes = np.asarray(digits.reshape(-1, game.size) @ places(game))
    if solve(game).is_over(codes).any():
        raise ValueError("a board is no position")
    return codes


def decode_all(codes: Codes, game: Game) -> list[str]:
    marks = np.frombuffer(_MARKS.encode(), np.uint8)[codes[:, None] // places(game) % 3]
    return [cells.decode() for cells in marks.view(f"S{game.size}").ravel().tolist()]


def marked(codes: Codes, game: Game, mark: str) -> Masks:
    """The cells that hold `mark` on each board."""
    return _sum_over_cells(codes, _mask_tables(game.size, mark))


def places(game: Game) -> Codes:
    """What an x in each cell adds to a code. An o adds twice as much."""
    return 3 ** np.arange(game.size - 1, -1, -1, dtype=np.int32)


def transform(codes: Codes, game: Game, symmetry: tuple[int, ...]) -> Codes:
    """`Board.transformed`, for codes."""
    terms = np.zeros((game.size, 3), np.int32)
    terms[list(symmetry)] = np.outer(places(game), range(3))
    return _sum_over_cells(codes, _half_tables(terms))


@cache
def _mask_tables(size: int, mark: str) -> list[NDArray[np.int32]]:
    terms = np.zeros((size, 3), np.int32)
    terms[:, _MARKS.index(mark)] = 1 << np.arange(size)
    return _half_tables(terms)


def _half_tables(terms: NDArray[np.int32]) -> list[NDArray[np.int32]]:
    """By the code of each half of a board, the sum of `terms[cell, digit]` over its cells."""
    tables = []
    for half in np.split(terms, [len(terms) // 2]):
        table = np.zeros(1, np.int32)
        for by_digit in half:
            table = np.add.outer(table, by_digit).ravel()
        tables.append(table)
    return tables


def _sum_over_cells(codes: Codes, tables: list[NDArray[np.int32]]) -> NDArray[np.int32]:
    first, second = np.divmod(codes, len(tables[1]))
    return np.asarray(tables[0][first] + tables[1][second])


@dataclass(frozen=True)
class Solution:
    """A solved game. Its positions are the reachable boards with a move to make."""

    game: Game
    scores: NDArray[np.int8]  # by code, or UNREACHABLE
    depths: NDArray[np.int8]  # by code: 0 if every move is optimal, or NO_POSITION
    positions: Codes  # ordered by ply, then by code
    plies: NDArray[np.int8]  # of each position
    counts: NDArray[np.int64]  # how many positions there are, by ply and then by depth

    def moves_worth(self, codes: Codes) -> dict[int, NDArray[np.uint64]]:
        """For each of the values 1, 0 and −1, the legal moves that have it, on each position."""
        occupied = marked(codes, self.game, "x") | marked(codes, self.game, "o")
        mover, legal = 1 + np.bitwise_count(occupied) % 2, self.game.legal(occupied)
        masks = {worth: np.zeros(len(codes), np.int32) for worth in (1, 0, -1)}
        for cell, place in enumerate(places(self.game)):
            is_legal = legal & (1 << cell) != 0
            reply = np.sign(self.scores[codes + is_legal * mover * place])
            for worth, mask in masks.items():
                mask |= (is_legal & (reply == -worth)).astype(np.int32) << cell
        return {worth: mask.astype(np.uint64) for worth, mask in masks.items()}

    def code(self, own: int, other: int) -> int:
        """Of one board, from the masks of the side to move and its opponent. Arrays are slow."""
        ours, theirs = (int(f"{side:0{self.game.size}b}"[::-1], 3) for side in (own, other))
        return 2 * ours + theirs if (own | other).bit_count() % 2 else ours + 2 * theirs

    def move_scores(self, own: int, other: int) -> dict[int, int]:
        """The score of each legal move of the side that holds `own`."""
        mover, last = 1 + (own | other).bit_count() % 2, self.game.size - 1
        code, moves = self.code(own, other), cells_of(self.game.legal(own | other))
        return {cell: -self.scores.item(code + mover * 3 ** (last - cell)) for cell in moves}

    def after(self, codes: Codes, ply: int, cells: NDArray[np.intp]) -> Codes:
        """The boards that follow a move on each of some positions of one ply."""
        return np.asarray(codes + (1 + ply % 2) * places(self.game)[cells])

    def before(self, code: np.int32, ply: int, cell: int) -> np.int32:
        """The inverse of `after`, for one board."""
        return np.int32(code - (1 + ply % 2) * places(self.game)[cell])

    def is_over(self, codes: Codes) -> NDArray[np.bool_]:
        return np.asarray(self.depths[codes] == NO_POSITION)

    def transformed(self, codes: Codes, symmetry: tuple[int, ...]) -> Codes:
        return transform(codes, self.game, symmetry)


@cache
def solve(game: Game) -> Solution:
    """The solution of a game. A large one is kept in the user's cache."""
    if game.size < _CACHED_FROM:
        return compute(game)
    cached = Cached("solution", game, Path(__file__), Path(__file__).with_name("game.py"))
    if arrays := cached.load():
        return Solution(game, **arrays)
    solution = compute(game)
    cached.save({name: array for name, array in vars(solution).items() if name != "game"})
    return solution


def compute(game: Game) -> Solution:
    """Walk forward ply by ply to find every board, then back to give each its score and depth."""
    scores = np.full(3**game.size, UNREACHABLE, np.int8)
    depths = np.full(3**game.size, NO_POSITION, np.int8)
    layers = _enumerate(game, scores)
    for ply, codes, legal in reversed(layers):
        scores[codes], depths[codes] = _back_up(game, scores, ply, codes, legal)
    by_ply = [codes for _, codes, _ in layers]
    plies = np.repeat(np.arange(len(by_ply), dtype=np.int8), [len(codes) for codes in by_ply])
    width = int(depths.max()) + 1
    counts = np.array([np.bincount(depths[codes], minlength=width) for codes in by_ply])
    return Solution(game, scores, depths, np.concatenate(by_ply), plies, counts)


def _enumerate(game: Game, scores: NDArray[np.int8]) -> list[tuple[int, Codes, Masks]]:
    """Each ply's positions with their legal moves. Finished boards get their scores here."""
    every_mask = np.arange(1 << game.size)
    has_line = np.any([every_mask & line == line for line in game.line_masks], axis=0)
    code_of = (every_mask[:, None] >> np.arange(game.size) & 1) @ places(game)
    marks = np.bitwise_count(every_mask)
    layers, scores[0] = [], 0
    # The candidates are all x and o of the right sizes that hold no line.
    open_sets = [every_mask[(marks == count) & ~has_line] for count in range(game.size + 1)]
    for ply in range(game.size):
        xs, os = open_sets[(ply + 1) // 2], open_sets[ply // 2]
        x, o = np.nonzero(xs.astype(np.uint16)[:, None] & os.astype(np.uint16) == 0)
        x, o = xs[x], os[o]
        codes = (code_of[x] + 2 * code_of[o]).astype(np.int32)
        reached = np.flatnonzero(scores[codes] != UNREACHABLE)
        if not len(reached):
            break
        order = reached[np.argsort(codes[reached])]
        codes, legal, own = codes[order], game.legal((x | o)[order]), (o if ply % 2 else x)[order]
        layers.append((ply, codes, legal.astype(np.int32)))
        for cell, place in enumerate(places(game)):
            is_legal = legal & (1 << cell) != 0
            holds_line = has_line[own[is_legal] | (1 << cell)].astype(np.int8)
            after = codes[is_legal] + (1 + ply % 2) * place
            scores[after] = -game.line_value * (game.size - ply) * holds_line
    return layers


def _back_up(
    game: Game, scores: NDArray[np.int8], ply: int, codes: Codes, legal: Masks
) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """The score and the depth of each position of one ply, from the scores of the next.

    A lookahead keeps only optimal moves once it sees a win, or sees every worse move lose. It can
    never see that a drawing move is worse than a winning one without seeing the win.
    """
    best, best_loss = np.full((2, len(codes)), UNREACHABLE, np.int8)
    can_draw = np.zeros(len(codes), bool)
    for cell, place in enumerate(places(game)):
        at = np.flatnonzero(legal & (1 << cell) != 0)
        score = -scores[codes[at] + (1 + ply % 2) * place]
        best[at] = np.maximum(best[at], score)
        best_loss[at] = np.maximum(best_loss[at], np.where(score < 0, score, UNREACHABLE))
        can_draw[at] |= score == 0
    can_win, horizon = best > 0, game.size - ply + 1
    quickest_win = horizon - np.maximum(best, 0)
    slowest_loss = np.where(best_loss == UNREACHABLE, 0, horizon + best_loss)
    depth = np.select(
        [can_win & can_draw, can_win, can_draw],
        [quickest_win, np.minimum(quickest_win, slowest_loss), slowest_loss],
        0,
    )
    return best, depth
