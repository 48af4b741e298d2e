"""The compiled search for games without gravity. It asks whether the attacker can force a line.

attacker   the side of which that is asked; the other side is the defender
mover      the side to move at a node; the other is the waiter
gap        the free cells of a line that the other side has not entered
allowance  how many more moves the attacker may make, or `ENDLESS`

In a *timed* search every move uses up the allowance, which is how depths are found. In an untimed
one, a threat or a block is free, which finds long wins cheaply.

The pruning assumes that a mark never hurts its side, which is false in misère and under gravity.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import boolean, uint64
from numpy.typing import NDArray

from scenarios.compiling import bit_count, compiled, lowest_bit
from scenarios.game import MAX_CELLS, Game

Mask = Any  # a `uint64`. Never mix one with an `int`: numba would make a float of the two.
Masks = NDArray[np.uint64]
Integers = NDArray[np.int64]
Record = Any  # one element of a structured array

NO, YES, UNKNOWN = 0, 1, 2
NO_CELLS, FIRST_CELL, ALL_CELLS = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)

# Given plain constants, numba would compile a function again for each value.
ENDLESS: Any = np.int64(MAX_CELLS)
_TIMED: Any = np.True_
_UNTIMED: Any = np.False_

_HALVINGS = 40
_WHOLE_LINE = 1 << _HALVINGS  # the weight of a held line; each cell that it lacks halves that
_TABLE_BITS = 20

_BOARD = [("mover", "u8"), ("waiter", "u8")]
_NODE = np.dtype([*_BOARD, ("untried", "u8"), ("forcing", "u8"), ("allowance", "i8")])
_PROOF = np.dtype([*_BOARD, ("question", "i4"), ("allowance", "i2"), ("is_won", "i2")])


class Workspace(NamedTuple):
    """All the memory of a search, so that it allocates none."""

    lines: Masks
    table: NDArray[Any]  # of proofs, by a hash of their boards
    stack: NDArray[Any]  # of nodes; numba cannot safely cache a recursive function
    weights: Integers  # of each cell, at each node of the stack
    gaps: Masks  # the mover's, and the waiter's
    companions: Masks  # for each cell, the cells that are in every gap that it is in
    counts: Integers  # the nodes spent on this position; and the positions so far

    @classmethod
    def of(cls, game: Game) -> "Workspace":
        return cls(
            np.array(game.line_masks, np.uint64),
            np.zeros(1 << _TABLE_BITS, _PROOF),
            np.zeros(MAX_CELLS + 2, _NODE),
            np.zeros((MAX_CELLS + 2, MAX_CELLS), np.int64),
            np.zeros((2, len(game.lines)), np.uint64),
            np.zeros(MAX_CELLS, np.uint64),
            np.zeros(2, np.int64),
        )


class Threats(NamedTuple):
    """What one side could do with its next move."""

    gap_count: int
    wins: Mask
    threats: Mask  # the cells that leave a line one short
    forks: Mask  # those that leave two cells to win on
    parries: Mask  # the cells on which the other side would spoil every fork


@compiled
def _find_threats(lines: Masks, own: Mask, other: Mask, longest: int, gaps: Masks) -> Threats:
    """Also fills `gaps` with those of `own` that have at most `longest` cells."""
    count = 0
    for line in lines:
        gaps[count] = line & ~own  # kept only if it is counted, which spares a branch
        count += (line & other == NO_CELLS) & (bit_count(line & ~own) <= longest)
    wins, threats, forks, parries = NO_CELLS, NO_CELLS, NO_CELLS, ALL_CELLS
    for index in range(count):
        gap = gaps[index]
        if bit_count(gap) == 1:
            wins |= gap
        elif bit_count(gap) == 2:
            for earlier in range(index if gap & threats else 0):
                if bit_count(gaps[earlier]) == 2 and bit_count(gaps[earlier] & gap) == 1:
                    forks |= gaps[earlier] & gap
                    parries &= gaps[earlier] | gap
            threats |= gap
    return Threats(count, wins, threats, forks, parries)


@compiled
def _weigh(
    gaps: Masks, spoilt: Mask, halvings: int, weights: Integers, companions: Masks
) -> tuple[Mask, int]:
    """Add each gap that has no spoilt cell to its cells' weights and companions.

    Returns the cells of those gaps, and their weight in all.
    """
    cells, total = NO_CELLS, 0
    for gap in gaps:
        if gap & spoilt:
            continue
        weight = _WHOLE_LINE >> min(bit_count(gap) + halvings, _HALVINGS)
        cells, total = cells | gap, total + weight
        rest = gap
        while rest:
            weights[lowest_bit(rest)] += weight
            companions[lowest_bit(rest)] &= gap
            rest &= rest - FIRST_CELL
    return cells, total


@compiled
def _dominated_and_twins(cells: Mask, companions: Masks) -> tuple[Mask, Mask]:
    """A cell is dominated if a companion does all that it does. Twins are in just the same gaps.

    One of each set of twins is left undominated.
    """
    dominated, twins = NO_CELLS, NO_CELLS
    while cells:
        cell = cells & ~(cells - FIRST_CELL)
        cells ^= cell
        others = companions[lowest_bit(cell)] ^ cell
        if others & ~dominated:
            dominated |= cell
        while others:
            twins |= companions[lowest_bit(others)] & cell
            others &= others - FIRST_CELL
    return dominated, twins


@compiled
def _pair_off(
    attack: Masks, node: Record, is_attacker: bool, weights: Integers, companions: Masks
) -> tuple[Mask, Mask]:
    """The cells on which the attack may yet succeed, none if it is hopeless; and the twins.

    The defender can answer a twin with its twin, which spoils all their gaps. What is left is
    hopeless if it weighs less than a line, by the theorem of Erdős and Selfridge.
    """
    paired = NO_CELLS
    while True:
        weights[:], companions[:] = 0, ALL_CELLS
        cells, total = _weigh(attack, paired, 0, weights, companions)
        if is_attacker and total < _WHOLE_LINE:
            total += max(weights)  # its move doubles the gaps of one cell
        if total < _WHOLE_LINE:
            return NO_CELLS, paired
        twins = _dominated_and_twins(cells, companions)[1]
        if not twins or node.allowance == 0:
            return cells, paired
        paired |= twins


@compiled
def _expand(
    node: Record,
    is_attacker: bool,
    is_timed: bool,
    lines: Masks,
    gaps: Masks,
    weights: Integers,
    companions: Masks,
) -> int:
    """Whether the mover gets its way: a line, or as the defender no line against it.

    If that is `UNKNOWN`, the node is left with the moves that are worth trying.
    """
    longest = node.allowance if is_timed else ENDLESS
    own = _find_threats(lines, node.mover, node.waiter, longest, gaps[0])
    other = _find_threats(lines, node.waiter, node.mover, longest - is_attacker, gaps[1])
    if own.wins:
        return YES
    if bit_count(other.wins) > 1:
        return NO
    if own.forks & (other.wins if other.wins else ALL_CELLS):
        return YES
    if is_attacker and longest <= 2:  # only a fork wins in two
        return NO
    node.untried, node.forcing = other.wins, other.wins | own.threats
    if other.wins:
        return UNKNOWN
    must_threaten = is_attacker and node.allowance == 0
    playable = own.threats if must_threaten else own.threats | other.parries
    if not playable:
        return NO
    attack, defence = gaps[0, : own.gap_count], gaps[1, : other.gap_count]
    if not is_attacker:
        attack, defence = defence, attack
    cells, paired = _pair_off(attack, node, is_attacker, weights, companions)
    if not cells:
        return NO if is_attacker else YES
    if paired:  # a paired cell may still gain a tempo, so it stays a move
        companions[:] = ALL_CELLS
        cells = _weigh(attack, NO_CELLS, 2, weights, companions)[0]
    cells |= _weigh(defence, NO_CELLS, 1, weights, companions)[0]
    node.untried = cells & playable & ~_dominated_and_twins(cells, companions)[0]
    return UNKNOWN if node.untried else NO


@compiled
def _slot(node: Record, is_timed: bool) -> Mask:
    """A proof holds its whole board, so a clash of hashes loses time and nothing else."""
    key = (node.mover * uint64(0x9E3779B97F4A7C15) >> uint64(7)) + node.mover + node.waiter
    key = (key ^ key >> uint64(32)) * uint64(0xBF58476D1CE4E5B9)
    return key >> uint64(64 - _TABLE_BITS) ^ uint64(is_timed)


@compiled
def _recall(proof: Record, node: Record, question: int, is_attacker: bool) -> int:
    """A win holds for any greater allowance, and a failure for any smaller one."""
    if proof.question != question or proof.mover != node.mover or proof.waiter != node.waiter:
        return UNKNOWN
    spare = node.allowance - proof.allowance
    if spare < 0 if proof.is_won else spare > 0:
        return UNKNOWN
    return YES if proof.is_won == is_attacker else NO


@compiled
def _take_heaviest(node: Record, weights: Integers) -> Mask:
    best, rest = lowest_bit(node.untried), node.untried
    while rest:
        if weights[lowest_bit(rest)] > weights[best]:
            best = lowest_bit(rest)
        rest &= rest - FIRST_CELL
    move = FIRST_CELL << uint64(best)
    node.untried ^= move
    return move


@compiled
def _prove(
    work: Workspace,
    mover: Mask,
    waiter: Mask,
    mover_attacks: bool,
    is_timed: bool,
    allowance: int,
    last_node: int,
) -> int:
    """Whether the attacker forces a line, by depth-first search. `UNKNOWN` at `last_node`."""
    lines, table, stack, weights, gaps, companions, counts = work
    stack[0].mover, stack[0].waiter, stack[0].allowance = mover, waiter, allowance
    top, verdict = 0, UNKNOWN  # for the mover at the top; `UNKNOWN` on the way down
    while counts[0] < last_node:
        node, is_attacker = stack[top], mover_attacks == (top % 2 == 0)
        # With the position's number in it, no label depends on what was searched before.
        proof, question = table[_slot(node, is_timed)], 4 * counts[1] + 2 * is_timed + is_attacker
        if verdict == UNKNOWN:
            counts[0] += 1
            verdict = _recall(proof, node, question, is_attacker)
            if verdict == UNKNOWN:
                verdict = _expand(
                    node, is_attacker, is_timed, lines, gaps, weights[top], companions
                )
        elif verdict == NO and node.untried:
            verdict = UNKNOWN
        else:
            proof.mover, proof.waiter, proof.question = node.mover, node.waiter, question
            proof.allowance, proof.is_won = node.allowance, verdict == is_attacker

        if verdict == UNKNOWN:
            move, child = _take_heaviest(node, weights[top]), stack[top + 1]
            is_spent = is_attacker and (is_timed or not node.forcing & move)
            child.mover, child.waiter = node.waiter, node.mover | move
            child.allowance = node.allowance - (is_spent and node.allowance < ENDLESS)
            top += 1
        elif top == 0:
            return YES if verdict == is_attacker else NO
        else:
            top, verdict = top - 1, NO if verdict == YES else YES
    return UNKNOWN


@compiled
def _try_to_prove(
    work: Workspace, mover: Mask, waiter: Mask, mover_attacks: bool, effort: int, budget: int
) -> int:
    """Half of the effort goes to wins that are nearly all threats, and half to the full search."""
    last_node = min(budget, work.counts[0] + effort)
    for quiet_moves in range(3):
        if _prove(work, mover, waiter, mover_attacks, _UNTIMED, quiet_moves, last_node) == YES:
            return YES
    last_node = min(budget, work.counts[0] + effort)
    return int(_prove(work, mover, waiter, mover_attacks, _UNTIMED, ENDLESS, last_node))


@compiled
def settle_values(
    work: Workspace, own: Mask, other: Mask, moves: Masks, least: Integers, budget: int
) -> bool:
    """Raise `least`, a lower bound on each move's value, to the value. False if nodes run out.

    The effort grows by rounds, so that easy proofs come first and help the hard ones.
    """
    most, effort, is_settled = np.ones(len(moves), np.int64), 16, False
    while not is_settled and work.counts[0] < budget:
        effort, is_settled = 3 * effort, True
        for index, move in enumerate(moves):
            if least[index] < most[index] == 1:
                wins = _try_to_prove(work, other, own | move, boolean(False), effort, budget)
                least[index] = 1 if wins == YES else least[index]
                most[index] = 0 if wins == NO else 1
            if -1 == least[index] < most[index]:
                loses = _try_to_prove(work, other, own | move, boolean(True), effort, budget)
                least[index] = 0 if loses == NO else -1
                most[index] = -1 if loses == YES else most[index]
            is_settled &= least[index] == most[index]
    return is_settled


@compiled
def first_good(
    work: Workspace, own: Mask, other: Mask, moves: Masks, plies: int, budget: int
) -> int:
    """The place of the first move that wins within odd `plies`, or does not lose within even ones.

    It is past the end if there is none, and −1 if the nodes run out.
    """
    they_attack = plies % 2 == 0
    for place, move in enumerate(moves):
        verdict = _prove(work, other, own | move, they_attack, _TIMED, plies // 2, budget)
        if verdict != (YES if they_attack else NO):
            return -1 if verdict == UNKNOWN else place
    return len(moves)
