"""The one rule that settles what a file's boards and moves mean.

A reading says whose turn it is on level boards, whether moves are cells or columns, where they
count from, and what a cell that a Q-table leaves out is worth. Of the readings that the flags
leave open, those that make too many moves illegal are dropped. If the rest score alike, or one is
the convention and none is significantly better, that one is used. Otherwise the file is refused.
Scores can thus cause a refusal, but never choose a reading.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from scenarios.board import Board
from scenarios.files.boards import WrittenBoard
from scenarios.files.flags import FileFlags
from scenarios.files.moves import Move, list_units
from scenarios.files.notation import swapped
from scenarios.files.rows import FileError, Row, quoted, sampled
from scenarios.game import Game
from scenarios.oracle import Unsettled, is_solvable, label

_MOST_ILLEGAL = 1 / 5
_SIGNIFICANCE = 0.05
_MOST_SEARCHED = 100  # entries that are scored to compare two readings of a large game
_MOST_NODES = 30_000  # for each of their boards
_ENOUGH = {"cells": 5, "columns": 20}  # different moves, for a pattern in them not to be chance


class Reading(NamedTuple):
    """Each field is what the flag of its name takes."""

    mover: str = "x"
    moves_are: str = "cells"
    move_base: int = 0
    unlisted: str = "never"


class Entry(NamedTuple):
    """A board and the move that was made on it, or the empty board and the moves of a game."""

    start: WrittenBoard
    moves: tuple[Move, ...]


class Item(NamedTuple):
    """An entry in its place. Its moves take the rows, and the players, in turn."""

    entry: Entry
    rows: list[Row]
    players: list[str | None]


class Layout(NamedTuple):
    """What a sheet's columns hold, and the conventions by which it would usually be read."""

    items: list[Item]
    label: str  # of the moves' columns
    account: dict[str, str]  # how the columns were settled, by the flag that overrides each line
    signs: dict[str, str]  # the file's own, for x and o
    mover: str | None
    base: int | None  # for cells; columns count from 1

    def has_usual_base(self, reading: Reading) -> bool:
        return reading.move_base == (1 if reading.moves_are == "columns" else self.base)


class Choice(NamedTuple):
    """A move under one reading."""

    board: Board
    cells: tuple[int, ...]  # tied; a full column gives its top cell
    is_illegal: bool  # a missing move is not
    is_off_board: bool


def _play(entry: Entry, reading: Reading) -> Iterator[Choice]:
    """The entry's moves, up to the end of the game or the first that is not legal."""
    board = entry.start.read(reading.mover) or entry.start.read()
    for count, move in enumerate(entry.moves, 1):
        if board:
            yield (choice := _choice(board, move, reading))
            board = _after(choice) if count < len(entry.moves) else None


@lru_cache(maxsize=2**16)
def _after(choice: Choice) -> Board | None:
    """The board after a move of a game, if the game goes on."""
    after = choice.board.play(*choice.cells) if choice.cells and not choice.is_illegal else None
    return None if not after or after.is_finished else after


@lru_cache(maxsize=2**17)
def _choice(board: Board, move: Move, reading: Reading) -> Choice:
    game, legal = board.game, board.legal_moves
    cells = move.numbers(reading.move_base, game)
    if (move.unit or reading.moves_are) == "columns":
        cells = [(board.landing(n) or n) if 0 <= n < game.columns else -1 for n in cells]
    is_off_board = not all(0 <= cell < game.size for cell in cells)
    if move.values is None:
        is_illegal = bool(move.unreadable) or not set(cells) <= set(legal)
        return Choice(board, tuple(cells), is_illegal, is_off_board)
    # A table's player never looks at occupied cells, unless it has values for no others.
    listed = dict(zip(cells, move.values, strict=True))
    values = {cell: listed[cell] for cell in legal if cell in listed}
    is_illegal = is_off_board or bool(listed and not values)
    values = dict.fromkeys(legal, 0.0) | values if reading.unlisted == "0" else values or listed
    highest = max(values.values(), default=0)
    best = tuple(sorted(cell for cell in values if values[cell] == highest))
    return Choice(board, best, is_illegal, is_off_board)


class Trial:
    """What one reading makes of a file's entries, each of which may come many times."""

    def __init__(self, reading: Reading, entries: Mapping[Entry, int]) -> None:
        self.reading = reading
        self.choices = {entry: list(_play(entry, reading)) for entry in entries}
        self.total = self.illegal = self.strays = 0
        for entry, choices in self.choices.items():
            last, count = choices[-1], entries[entry]
            self.total += count * len(choices)
            self.illegal += count * last.is_illegal
            is_overrun = len(choices) < len(entry.moves) and not last.is_illegal
            self.strays += count * (last.is_off_board or is_overrun)
        self.fits = self.illegal <= _MOST_ILLEGAL * self.total

    @classmethod
    def of_numberings(cls, entries: Mapping[Entry, int], game: Game) -> list["Trial"]:
        """A trial for each way in which the game's moves may be numbered."""
        numberings = product(list_units(game).values(), (0, 1))
        return [cls(Reading("x", unit, base), entries) for unit, base in numberings]

    def rules_out(self, other: "Trial") -> bool:
        """Whether the other's numbers run off the board, or past a game's end, and these do not."""
        is_comparable = self.reading.moves_are == other.reading.moves_are
        return is_comparable and 4 * self.strays < other.strays and self.illegal <= other.illegal

    def is_all_taken(self, least: int = _ENOUGH["cells"]) -> bool:
        """Whether every move is on the board and yet illegal, which a wrong base seldom causes."""
        made = [last for *_, last in self.choices.values() if last.cells]
        return len(made) >= least and not self.strays and all(last.is_illegal for last in made)

    def shows_moves(self) -> bool:
        """Whether nearly every move names a mark of the side that moved last."""
        is_mixed = {"x", "o"} <= {entry.start.starter for entry in self.choices}
        shown, unit = [], self.reading.moves_are
        for (start, moves), [(board, cells, is_illegal, _), *_] in self.choices.items():
            if len(moves) == len(cells) == 1 and moves[0].values is None:
                is_above = unit == "columns" and not is_illegal
                cell = cells[0] + is_above * board.game.columns
                last_movers = "xo" if is_mixed and not start.starter else board.opponent
                shown.append(0 <= cell < len(board) and board[cell] in last_movers)
        return len(shown) >= _ENOUGH[unit] and sum(shown) >= 0.9 * len(shown)


def trials_of(layout: Layout, flags: FileFlags) -> list[Trial]:
    """A trial of each reading that the flags and the forms of the boards and moves leave open."""
    entries = Counter(item.entry for item in layout.items)
    starts = {entry.start for entry in entries}
    moves = {move for entry in entries for move in entry.moves}
    sides = (layout.mover or "x") if all(start.starter for start in starts) else "xo"
    if not (movers := [side for side in sides if all(start.read(side) for start in starts)]):
        raise FileError('x started some games and o others. Add a column "to_move".')
    units, bases = ["cells"], [0]
    if any(move.actions and not move.unit for move in moves):
        units = list(list_units(starts.pop().game).values())
        units = [flags.moves_are] if flags.moves_are else units
        bases = [0, 1] if flags.move_base is None else [flags.move_base]
    worths = ["never", "0"] if any(move.values is not None for move in moves) else ["never"]
    worths = worths if flags.unlisted is None else [str(flags.unlisted)]
    return [Trial(Reading(*parts), entries) for parts in product(movers, units, bases, worths)]


def allowed(trials: list[Trial], layout: Layout, flags: FileFlags) -> list[Trial]:
    """The trials that the moves' legality allows. Flags that settle the numbering are obeyed."""
    _require_readable(layout, flags)
    fits = [trial for trial in trials if trial.fits]
    left = [trial for trial in fits if not any(other.rules_out(trial) for other in fits)]
    suspects = trials if not left else [] if flags.moves_are else left
    if any(trial.shows_moves() for trial in suspects):
        raise FileError(
            f"the boards already show their moves: nearly every move in {layout.label} names a "
            "mark of the side that moved last. Save each board as it was before its move."
        )
    units = {trial.reading.moves_are for trial in left or trials}
    if flags.move_base is not None and len(units) == 1:
        return left or trials
    rivals = [trial for trial in trials if trial.reading.moves_are in units]
    if left and not any(_is_likelier(trial, left, layout) for trial in rivals):
        return left
    shares = {
        f"as {trial.reading.moves_are} from {trial.reading.move_base}": trial.illegal / trial.total
        for trial in reversed(trials)
    }
    flag = "--move-base" if len(units) == 1 else "--moves-are and --move-base"
    raise FileError(
        f"too many of the moves in {layout.label} are illegal to tell how they are numbered: "
        f"{', '.join(f'{shares[way]:.0%} {way}' for way in sorted(shares))}. Cells are numbered "
        "row by row from the top left, and columns from the left, so convert any other numbering. "
        f"If the player did make these moves, give {flag} to score them as they stand."
    )


def _require_readable(layout: Layout, flags: FileFlags) -> None:
    """Refuse moves in a notation of their own, as against the faults of a player who gives up."""
    moves = [(item.rows[0], move) for item in layout.items for move in item.entry.moves]
    faults = [(row, move.unreadable) for row, move in moves if move.unreadable]
    texts, readable = {text for _, text in faults}, sum(bool(move.actions) for _, move in moves)
    is_notation = not readable and (len(texts) > 2 or re.search(r"\d", "".join(texts)))
    if is_notation or (len(faults) > readable and flags.move_base is None):
        remedy = "" if is_notation else " If they are the player's faults, give --move-base."
        raise FileError(
            f"{quoted(faults[0][1])} is not a cell number, nor are most of the moves in "
            f"{layout.label}. For a language model's text, give --reply-column.{remedy}",
            faults[0][0],
        )


def _is_likelier(trial: Trial, left: list[Trial], layout: Layout) -> bool:
    """Whether a dropped base may be right, and the other only rescues a player of taken cells."""
    if trial.strays or any(each.reading.move_base == trial.reading.move_base for each in left):
        return False
    if layout.has_usual_base(trial.reading):
        return trial.is_all_taken(least=1) or all(each.strays for each in left)
    return trial.is_all_taken()


def choose(trials: list[Trial], layout: Layout, budget: int | None) -> Trial:
    """The trial to use. `budget` is for the search of each board, or None if nothing is scored."""
    usual = [trial for trial in trials if trial.reading.mover == layout.mover] or trials
    usual = [trial for trial in usual if layout.has_usual_base(trial.reading)] or usual
    for others in (usual, [trial for trial in trials if trial not in usual]):
        doubts = {}
        for other in others:
            gains = _gains(usual[0], other, budget)
            unlike = [entry for entry in gains if any(gains[entry])]
            if unlike and (others is usual or _is_better(gains)):
                doubts[other] = unlike[0]
        if doubts:
            raise _unsettled([usual[0], *doubts], next(iter(doubts.values())), layout)
    return usual[0]


def _gains(first: Trial, other: Trial, budget: int | None) -> dict[Entry, tuple[float, int]]:
    """Where the other differs, its gain in score (NaN if unknown) and in legal moves."""
    differing = [entry for entry, own in first.choices.items() if own != other.choices[entry]]
    scored = {*sampled(differing, _MOST_SEARCHED)}
    gains = {}
    for entry in differing:
        ones, others, gain = first.choices[entry], other.choices[entry], math.nan
        if budget and (entry in scored or is_solvable(entry.start.game)):
            with suppress(Unsettled):
                pairs = zip(ones, others, strict=False)
                gain = sum(_score(after, budget) - _score(one, budget) for one, after in pairs)
        gains[entry] = gain, ones[-1].is_illegal - others[-1].is_illegal
    return gains


@lru_cache(maxsize=2**12)
def _score(choice: Choice, budget: int) -> float:
    if choice.is_illegal or not choice.cells:
        return 0
    values = label(choice.board, min(budget, _MOST_NODES)).move_values(choice.board)
    return sum(values[cell] == max(values.values()) for cell in choice.cells) / len(choice.cells)


def _is_better(gains: Mapping[Entry, tuple[float, int]]) -> bool:
    """A one-sided sign test, on scores and on legality. Each board, or game, counts once."""
    from scipy.special import bdtr  # slow to import, and often not needed

    for measure in (0, 1):
        totals = defaultdict[object, float](float)
        for entry, gain in gains.items():
            totals[entry if len(entry.moves) > 1 else entry.start] += gain[measure]
        wins, losses = (sum(sign * total > 1e-9 for total in totals.values()) for sign in (1, -1))
        if wins and bdtr(losses, wins + losses, 0.5) <= _SIGNIFICANCE:
            return True
    return False


def _unsettled(trials: list[Trial], entry: Entry, layout: Layout) -> FileError:
    """Shows each reading with the flags that set it apart, and what it makes of one entry."""
    readings = [trial.reading._asdict() for trial in trials]
    parts = [part for part in Reading._fields if len({each[part] for each in readings}) > 1]
    lines = ["the file can be read in more than one way. Give the flags of the one that you mean."]
    for trial, reading in zip(trials, readings, strict=True):
        reading["mover"] = layout.signs[reading["mover"]]
        flags = " ".join(f"--{part.replace('_', '-')} {reading[part]}" for part in parts)
        board, cells, is_illegal, _ = trial.choices[entry][-1]
        side, marks = board.to_move, board.cells
        if (entry.start.starter or trial.reading.mover) == "o":
            side, marks = swapped(side), swapped(marks)
        action = "moves illegally" if is_illegal else "plays [ ]" if cells else "is to move"
        drawn = [f"[{mark}]" if cell in cells else f" {mark} " for cell, mark in enumerate(marks)]
        width = board.game.columns
        lines += ["", f"  {flags}: {side} {action}"]
        lines += ["   " + "".join(drawn[at : at + width]) for at in range(0, len(drawn), width)]
    if "mover" in parts:
        lines += ["", 'If x started some games and o others, add a column "to_move".']
    row = next(item.rows[0] for item in layout.items if item.entry == entry)
    return FileError("\n".join(line.rstrip() for line in lines), row)
