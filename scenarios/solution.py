"""Enumerate and solve a whole game with arrays.

code      a board as a base-3 number: cell 0 is the highest digit, and `.`, `x`, `o` are 0, 1, 2
distance  the plies to the end of a won game, if the winner hurries and the loser delays
depth     the fewest plies of lookahead at which only optimal moves score best
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenarios.board import Board
from scenarios.cache import Cached
from scenarios.game import Game

Codes = NDArray[np.int32]
Masks = NDArray[np.int32]

UNREACHABLE = -2  # stands in `Solution.values` for a board that cannot arise
NO_POSITION = -1  # stands in `Solution.depths` for such a board, and for a finished one
_NEVER = np.int8(127)  # a distance beyond any game
_CACHED_FROM = 13  # cells; a smaller game is solved about as fast as it could be read
_MARKS = ".xo"
_DIGITS = str.maketrans(_MARKS, "012")


def encode(cells: str) -> int:
    return int(cells.translate(_DIGITS), 3)


def encode_positions(boards: Sequence[str], game: Game) -> Codes:
    """Raises `ValueError` unless every board can arise in play and has a move to make."""
    text = "".join(boards)
    if not set(map(len, boards)) <= {game.size} or sum(map(text.count, _MARKS)) < len(text):
        raise ValueError("a board is misspelt")
    digits = np.frombuffer(text.translate(_DIGITS).encode(), np.uint8) - ord("0")
    codes = np.asarray(digits.reshape(-1, game.size) @ places(game))
    xs, os, has_line = marked(codes, game, "x"), marked(codes, game, "o"), _has_line(game)
    in_turn = np.isin(np.bitwise_count(xs) - np.bitwise_count(os), (0, 1))
    if (~in_turn | has_line[xs] | has_line[os] | (plies_of(codes, game) == game.size)).any():
        raise ValueError("a board is no position")
    if game.gravity and solve(game).is_over(codes).any():
        raise ValueError("no order of moves gives a board")
    return codes


def decode_all(codes: Codes, game: Game) -> list[str]:
    marks = np.frombuffer(_MARKS.encode(), np.uint8)[codes[:, None] // places(game) % 3]
    return [cells.decode() for cells in marks.view(f"S{game.size}").ravel().tolist()]


def marked(codes: Codes, game: Game, mark: str) -> Masks:
    """The cells that hold `mark` on each board."""
    return _sum_over_cells(codes, _mask_tables(game.size, mark))


def plies_of(codes: Codes, game: Game) -> NDArray[np.int32]:
    return game.size - np.bitwise_count(marked(codes, game, ".")).astype(np.int32)


def places(game: Game) -> Codes:
    """What an x in each cell adds to a code. An o adds twice as much."""
    return 3 ** np.arange(game.size - 1, -1, -1, dtype=np.int32)


def transform(codes: Codes, game: Game, symmetry: tuple[int, ...]) -> Codes:
    """`Board.transformed`, for codes."""
    terms = np.zeros((game.size, 3), np.int32)
    terms[list(symmetry)] = np.outer(places(game), range(3))
    return _sum_over_cells(codes, _half_tables(terms))


@cache
def _has_line(game: Game) -> NDArray[np.bool_]:
    """By mask."""
    every_mask = np.arange(1 << game.size)
    return np.asarray(np.any([every_mask & line == line for line in game.line_masks], axis=0))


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
    values: NDArray[np.int8]  # by code: the value for the side to move, or UNREACHABLE
    depths: NDArray[np.int8]  # by code: 0 if every move is optimal, or NO_POSITION
    positions: Codes  # ordered by ply, then by code
    plies: NDArray[np.int8]  # of each position
    counts: NDArray[np.int64]  # how many positions there are, by ply and then by depth

    def moves_worth(self, codes: Codes) -> dict[int, Masks]:
        """For each of the values 1, 0 and −1, the legal moves that have it, on each position."""
        mover = 1 + plies_of(codes, self.game) % 2
        masks = {worth: np.zeros(len(codes), np.int32) for worth in (1, 0, -1)}
        legal = self.game.legal(~marked(codes, self.game, "."))
        for cell, place in enumerate(places(self.game)):
            is_legal = legal & (1 << cell) != 0
            reply = self.values[codes + is_legal * mover * place]
            for worth, mask in masks.items():
                mask |= (is_legal & (reply == -worth)).astype(np.int32) << cell
        return masks

    def label(self, board: Board) -> tuple[int, int, int]:
        """The depth, the winning moves and the drawing ones. For one board, arrays are slow."""
        code, masks = encode(board.cells), {1: 0, 0: 0, -1: 0}
        mover = _MARKS.index(board.to_move)
        for cell in board.legal_moves:
            place = mover * 3 ** (self.game.size - 1 - cell)
            masks[-self.values.item(code + place)] |= 1 << cell
        return self.depths.item(code), masks[1], masks[0]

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
    """Walk forward ply by ply to find every board, then back to give each its value and depth."""
    values = np.full(3**game.size, UNREACHABLE, np.int8)
    depths = np.full(3**game.size, NO_POSITION, np.int8)
    distances = np.zeros(3**game.size, np.int8)
    layers = _enumerate(game, values)
    for ply, codes, legal in reversed(layers):
        moves = _survey_moves(game, values, distances, ply, codes, legal)
        values[codes], distances[codes], depths[codes] = _back_up(moves)
    by_ply = [codes for _, codes, _ in layers]
    plies = np.repeat(np.arange(len(by_ply), dtype=np.int8), [len(codes) for codes in by_ply])
    width = int(depths.max()) + 1
    counts = np.array([np.bincount(depths[codes], minlength=width) for codes in by_ply])
    return Solution(game, values, depths, np.concatenate(by_ply), plies, counts)


def _enumerate(game: Game, values: NDArray[np.int8]) -> list[tuple[int, Codes, Masks]]:
    """Each ply's positions with their legal moves. Finished boards get their values here."""
    every_mask, has_line = np.arange(1 << game.size), _has_line(game)
    code_of = (every_mask[:, None] >> np.arange(game.size) & 1) @ places(game)
    marks = np.bitwise_count(every_mask)
    layers, values[0] = [], 0
    # The candidates are all x and o of the right sizes that hold no line.
    open_sets = [every_mask[(marks == count) & ~has_line] for count in range(game.size + 1)]
    for ply in range(game.size):
        xs, os = open_sets[(ply + 1) // 2], open_sets[ply // 2]
        x, o = np.nonzero(xs.astype(np.uint16)[:, None] & os.astype(np.uint16) == 0)
        x, o = xs[x], os[o]
        codes = (code_of[x] + 2 * code_of[o]).astype(np.int32)
        reached = np.flatnonzero(values[codes] != UNREACHABLE)
        if not len(reached):
            break
        order = reached[np.argsort(codes[reached])]
        codes, legal, own = codes[order], game.legal((x | o)[order]), (o if ply % 2 else x)[order]
        layers.append((ply, codes, legal.astype(np.int32)))
        for cell, place in enumerate(places(game)):
            is_legal = legal & (1 << cell) != 0
            holds_line = has_line[own[is_legal] | (1 << cell)].astype(np.int8)
            values[codes[is_legal] + (1 + ply % 2) * place] = -game.line_value * holds_line
    return layers


class _MoveSurvey(NamedTuple):
    """What the moves of each position in one ply lead to. A distance includes the move itself."""

    quickest_win: NDArray[np.int8]  # _NEVER if no move wins
    can_draw: NDArray[np.bool_]
    slowest_loss: NDArray[np.int8]  # 0 if no move loses


def _survey_moves(
    game: Game,
    values: NDArray[np.int8],
    distances: NDArray[np.int8],
    ply: int,
    codes: Codes,
    legal: Masks,
) -> _MoveSurvey:
    """Look up the next ply, which is already solved."""
    quickest_win = np.full(len(codes), _NEVER)
    can_draw = np.zeros(len(codes), bool)
    slowest_loss = np.zeros(len(codes), np.int8)
    for cell, place in enumerate(places(game)):
        at = np.flatnonzero(legal & (1 << cell) != 0)
        after = codes[at] + (1 + ply % 2) * place
        worth, distance = -values[after], distances[after] + 1
        quickest_win[at] = np.minimum(quickest_win[at], np.where(worth == 1, distance, _NEVER))
        can_draw[at] |= worth == 0
        slowest_loss[at] = np.maximum(slowest_loss[at], np.where(worth == -1, distance, 0))
    return _MoveSurvey(quickest_win, can_draw, slowest_loss)


def _back_up(moves: _MoveSurvey) -> tuple[NDArray[np.int8], NDArray[np.int8], NDArray[np.int8]]:
    """The value, distance and depth of each position.

    A lookahead keeps only optimal moves once it sees a win, or sees every worse move lose. It can
    never see that a drawing move is worse than a winning one without seeing the win.
    """
    quickest_win, can_draw, slowest_loss = moves
    can_win = quickest_win != _NEVER
    value = np.select([can_win, can_draw], [1, 0], -1).astype(np.int8)
    distance = np.where(can_win, quickest_win, slowest_loss)  # never read for a drawn position
    depth = np.select(
        [can_win & can_draw, can_win, can_draw],
        [quickest_win, np.minimum(quickest_win, slowest_loss), slowest_loss],
        0,
    )
    return value, distance, depth
