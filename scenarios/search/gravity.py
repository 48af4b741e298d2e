"""The compiled search for games with gravity. It asks whether the attacker can force a line.

attacker  the side of which that is asked; the other side is the defender
mover     the side to move at a node; the other is the waiter
threat    a free cell, legal or not yet, on which a side would hold a line
safe      said of a move after which the opponent cannot win at once

The method follows Pascal Pons's account of solving Connect Four: only safe moves are tried, those
that make the most threats go first, and answers are kept in a table.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from scenarios.compiling import bit_count, compiled, lowest_bit
from scenarios.game import MAX_CELLS, Game, mask_of
from scenarios.search.threats import (
    ENDLESS,
    FIRST_CELL,
    NO,
    NO_CELLS,
    UNKNOWN,
    YES,
    Integers,
    Mask,
    Masks,
    Record,
)

_TABLE_SIZE = 1 << 22
_FIRST_PART = 1 << 16  # of the table, which alone serves a short search, since that is faster

_BOARD = [("mover", "u8"), ("waiter", "u8")]
_NODE = np.dtype([*_BOARD, ("untried", "u8"), ("threats", "u8", MAX_CELLS)])  # after each move
_ANSWER = np.dtype([*_BOARD, ("question", "i4"), ("plies", "i2"), ("is_won", "i2")])


class Grid(NamedTuple):
    """A game as numbers, so that one compiled search serves every size."""

    k: int
    columns: Mask
    cells: Mask
    steps: tuple[Mask, ...]  # in each of four directions, from one cell of a line to the next
    starts: tuple[Mask, ...]  # in each direction, the cells on which a line starts


class Workspace(NamedTuple):
    """All the memory of a search, so that it allocates none."""

    grid: Grid
    table: NDArray[Any]  # of answers, by a hash of their boards
    stack: NDArray[Any]  # of nodes; numba cannot safely cache a recursive function
    centrality: Integers  # of each cell's column, from 1 at the edge
    counts: Integers  # the nodes spent on this position; and the positions so far

    @classmethod
    def of(cls, game: Game) -> "Workspace":
        steps = [*sorted({line[1] - line[0] for line in game.lines}), 0, 0, 0][:4]
        starts = [mask_of(a for a, b, *_ in game.lines if b - a == step) for step in steps]
        grid = Grid(
            game.k,
            np.uint64(game.columns),
            np.uint64(mask_of(range(game.size))),
            tuple(map(np.uint64, steps)),
            tuple(map(np.uint64, starts)),
        )
        off_centre = abs(2 * (np.arange(game.size) % game.columns) - (game.columns - 1))
        return cls(
            grid,
            np.zeros(_TABLE_SIZE, _ANSWER),
            np.zeros(MAX_CELLS + 1, _NODE),
            game.columns - off_centre,
            np.zeros(2, np.int64),
        )


@compiled
def _threats(grid: Grid, own: Mask, other: Mask) -> Any:
    """Each line is known by its first cell, so one mask stands for all lines of a direction."""
    cells = NO_CELLS
    for direction in range(4):
        step, marks = grid.steps[direction], own
        lacks_none = lacks_one_at_most = grid.starts[direction]
        for _ in range(grid.k):
            lacks_one_at_most = lacks_one_at_most & marks | lacks_none
            lacks_none &= marks
            marks >>= step
        for _ in range(grid.k):
            cells |= lacks_one_at_most
            lacks_one_at_most <<= step
    return cells & ~(own | other)


@compiled
def _legal(grid: Grid, occupied: Mask) -> Any:
    """As `Game.legal`. A shift by a row takes two steps, since one by 64 is undefined."""
    free = grid.cells & ~occupied
    return free & ~(free >> (grid.columns - FIRST_CELL) >> FIRST_CELL)


@compiled
def _expand(grid: Grid, node: Record, their_threats: Mask, is_attacker: bool, plies: int) -> int:
    """Whether the mover, who cannot win at once, gets its way: a line, or no line against it.

    If that is `UNKNOWN`, the node is left with its safe moves.
    """
    if plies < 2 + is_attacker:
        return NO if is_attacker else YES
    legal = _legal(grid, node.mover | node.waiter)
    blocks = legal & their_threats
    under_threats = their_threats << (grid.columns - FIRST_CELL) << FIRST_CELL
    node.untried = (blocks if blocks else legal) & ~under_threats
    if bit_count(blocks) > 1 or not node.untried:
        return NO
    return YES if plies < 4 - is_attacker else UNKNOWN


@compiled
def _take_best(node: Record, centrality: Integers) -> Any:
    """The cell of the untried move that makes the most threats, and then is most central."""
    best, best_merit, rest = 0, -1, node.untried
    while rest:
        cell = lowest_bit(rest)
        merit = MAX_CELLS * bit_count(node.threats[cell]) + centrality[cell]
        if merit > best_merit:
            best, best_merit = cell, merit
        rest &= rest - FIRST_CELL
    node.untried ^= FIRST_CELL << uint64(best)
    return best


@compiled
def _slot(node: Record, is_attacker: bool, size: int) -> Mask:
    """An answer holds its whole board, so a clash of hashes loses time and nothing else."""
    key = node.mover * uint64(0x9E3779B97F4A7C15) + node.waiter
    key = (key ^ key >> uint64(32)) * uint64(0xBF58476D1CE4E5B9)
    return (key >> uint64(32) ^ uint64(is_attacker)) & uint64(size - 1)


@compiled
def _recall(answer: Record, node: Record, question: int, is_attacker: bool, plies: int) -> int:
    """A win holds for any more plies, and a failure for any fewer."""
    if answer.question != question or answer.mover != node.mover or answer.waiter != node.waiter:
        return UNKNOWN
    if plies < answer.plies if answer.is_won else plies > answer.plies:
        return UNKNOWN
    return YES if answer.is_won == is_attacker else NO


@compiled
def _prove(
    work: Workspace, mover: Mask, waiter: Mask, mover_attacks: bool, plies: int, budget: int
) -> int:
    """Whether the attacker holds a line within `plies`. `UNKNOWN` if the nodes run out."""
    grid, table, stack, centrality, counts = work
    if _threats(grid, mover, waiter) & _legal(grid, mover | waiter):
        return YES if mover_attacks else NO
    plies = min(plies, bit_count(grid.cells & ~(mover | waiter)))
    threats = _threats(grid, waiter, mover)  # the waiter's, at the node that is expanded next
    stack[0].mover, stack[0].waiter = mover, waiter
    top, verdict = 0, UNKNOWN  # for the mover at the top; `UNKNOWN` on the way down
    while counts[0] < budget:
        size = _FIRST_PART if counts[0] < 2 * _FIRST_PART else _TABLE_SIZE
        node, is_attacker = stack[top], mover_attacks == (top % 2 == 0)
        # With the position's number in it, no label depends on what was searched before.
        answer, question = table[_slot(node, is_attacker, size)], 2 * counts[1] + is_attacker
        if verdict == UNKNOWN:
            counts[0] += 1
            verdict = _expand(grid, node, threats, is_attacker, plies - top)
            if verdict == UNKNOWN:
                verdict = _recall(answer, node, question, is_attacker, plies - top)
            rest = node.untried if verdict == UNKNOWN else NO_CELLS
            while rest:
                move = rest & ~(rest - FIRST_CELL)
                node.threats[lowest_bit(move)] = _threats(grid, node.mover | move, node.waiter)
                rest ^= move
        elif verdict == NO and node.untried:
            verdict = UNKNOWN
        else:
            answer.mover, answer.waiter, answer.question = node.mover, node.waiter, question
            answer.plies, answer.is_won = plies - top, verdict == is_attacker

        if verdict == UNKNOWN:
            cell, child = _take_best(node, centrality), stack[top + 1]
            child.mover, child.waiter = node.waiter, node.mover | FIRST_CELL << uint64(cell)
            top, threats = top + 1, node.threats[cell]
        elif top == 0:
            return YES if verdict == is_attacker else NO
        else:
            top, verdict = top - 1, NO if verdict == YES else YES
    return UNKNOWN


@compiled
def settle_values(
    work: Workspace, own: Mask, other: Mask, moves: Masks, values: Integers, budget: int
) -> bool:
    """Set the value of each move that is not yet known to win. False if the nodes run out."""
    for index, move in enumerate(moves):
        for they_attack in (False, True):
            if values[index] == 1:
                break
            verdict = _prove(work, other, own | move, they_attack, ENDLESS, budget)
            if verdict == UNKNOWN:
                return False
            values[index] = 0 if verdict == NO else -1 if they_attack else 1
    return True


@compiled
def first_good(
    work: Workspace, own: Mask, other: Mask, moves: Masks, plies: int, budget: int
) -> int:
    """As `threats.first_good`."""
    they_attack = plies % 2 == 0
    for place, move in enumerate(moves):
        verdict = _prove(work, other, own | move, they_attack, plies - 1, budget)
        if verdict != (YES if they_attack else NO):
            return -1 if verdict == UNKNOWN else place
    return len(moves)
