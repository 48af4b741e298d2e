"""What the explorer holds: boards, their true values, and every engine's answers to them."""

import math
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self
from urllib.parse import quote

import numpy as np
import pandas as pd

from harness.reporting.formats.labels import ShortLabels, line_pieces
from harness.reporting.page.answers import Json, chosen_transcripts, distinct_answers, worst_moves
from harness.reporting.page.galleries import galleries
from harness.reporting.report import Report
from harness.storage.decisions import in_chunks
from scenarios.board import Board
from scenarios.drawing import DEEP
from scenarios.game import Game
from scenarios.oracle import Ids, is_solvable
from scenarios.proof import prove
from scenarios.tactics import bits

MOST_BOARDS = 5000  # of a game that the page does not hold whole, besides the examples
_LARGEST_WHOLE_GAME = 25_000  # positions; 3,3,3 has 4,520, and 4,4,3,gravity has 23,930
_TRANSCRIPT_BYTES = 2_000_000  # shared equally by the engines that have transcripts
_LONGEST_ROW = 9  # cells that fit across a phone


class Layout(NamedTuple):
    """How a board is drawn: as layers of cells, which stand apart."""

    layers: list[list[int]]
    columns: int  # of cells in a layer
    across: int  # how many layers stand side by side

    @classmethod
    def of(cls, game: Game) -> Self:
        """One long row is wrapped like layers, since that parts no column."""
        if game.rows == 1 and game.columns > _LONGEST_ROW:
            size, columns, across = 8, 8, 1
        else:
            size, columns = game.size // game.layers, game.columns
            across = max(1, min(math.ceil(math.sqrt(game.layers)), _LONGEST_ROW // columns))
        cells = list(range(game.size))
        return cls([cells[first : first + size] for first in cells[::size]], columns, across)


class Explorer:
    """The explorer's part of a report."""

    def __init__(self, report: Report, short: ShortLabels) -> None:
        self._results, self._short = report.results, short
        self._game, self._oracle = report.results.game, report.results.oracle
        self._mark = report.table("accuracy").mark
        self.galleries = {
            label: galleries(self._results.decisions_of(label), self._oracle)
            for label in self._results.labels
        }
        self.losing_games = report.matches.losing_games
        self.layout = Layout.of(self._game)
        self.holds_game = is_solvable(self._game) and self._oracle.count <= _LARGEST_WHOLE_GAME

    @property
    def is_playable(self) -> bool:
        """Whether the page has an answer to whatever a reader may play."""
        counts = [len(self._results.ids_of(label)) for label in self._results.labels]
        return self.holds_game and self._oracle.count in counts

    @property
    def held_count(self) -> int:
        """How many of the recorded boards are in the page."""
        return int(np.isin(self._ids, self._results.ids).sum())

    @property
    def data(self) -> Json:
        """For the page's scripts. Lists with an entry for each board run parallel to `boards`."""
        game, ids = self._game, self._ids
        engines = [self._engine(label) for label in self._results.labels]
        digits = np.full((len(ids), game.size), ord("-"), np.uint8)
        for value, moves in self._oracle.moves_worth(ids).items():
            digits[bits(moves, game)] = ord("1") + value
        return {
            "size": game.size,
            "lines": game.lines,
            "misere": game.misere,
            "gravity": game.gravity,
            "layers": self.layout.layers,
            "columns": self.layout.columns,
            "move_names": [game.move_name(cell) for cell in range(game.size)],
            "depth_names": [game.depth_name(depth) for depth in range(DEEP + 1)],
            "holds_game": self.holds_game,
            "is_playable": self.is_playable,
            "first_board": self._first_board(),
            "boards": self._oracle.boards(ids),
            # For each cell, 0, 1 or 2 if moving there loses, draws or wins, and - if it is illegal.
            "values": [row.tobytes().decode() for row in digits],
            "proofs": self._proofs(engines),
            "depths": self._oracle.depths(ids).tolist(),
            "engines": engines,
        }

    def address(self, label: str, moves: list[int]) -> str:
        """The link that opens a game against an engine, at its last move."""
        listed = ",".join(map(str, moves))
        return f"#{self._replay(moves)[-1]}/{quote(label, safe=',:=')}?moves={listed}"

    def _engine(self, label: str) -> Json:
        chunks = in_chunks(self._results.decisions_of(label))
        decisions = pd.concat(chunk[chunk["id"].isin(self._ids)] for chunk in chunks)
        answers, indices = distinct_answers(decisions, self._oracle)
        transcripts = self._transcripts(label, decisions)
        ids = self._ids.tolist()
        return {
            "label": label,
            "pieces": [*line_pieces(self._short(label)), *filter(None, [self._mark(label)])],
            "answers": answers,
            "answer_indices": [indices.get(position, -1) for position in ids],
            "has_transcripts": "transcript" in decisions,
            "transcripts": {ids.index(position): text for position, text in transcripts.items()},
        }

    def _proofs(self, engines: list[Json]) -> dict[int, list[tuple[int, ...]]]:
        """By the board's index: the proofs of each engine's likeliest wrong move, or failure."""
        optimal, proofs = self._oracle.optimal_moves(self._ids).tolist(), {}
        for index, (cells, label) in enumerate(self._oracle.labels(self._ids).items()):
            given = [e["answers"][at] for e in engines if (at := e["answer_indices"][index]) >= 0]
            wrong = {move for answer in given for move in worst_moves(answer, optimal[index])}
            if wrong:
                board = Board(cells, self._game)
                found = (prove(board, move, label) for move in wrong)
                proofs[index] = sorted({proof.moves for proof in found if proof})
        return proofs

    def _transcripts(self, label: str, decisions: pd.DataFrame) -> dict[int, str]:
        if "transcript" not in decisions:
            return {}
        sharers = sum("transcript" in engine.decisions for engine in self._results.run.engines)
        examples = [board for gallery in self.galleries[label] for board in gallery.examples]
        first = self._oracle.ids(examples).tolist()
        return chosen_transcripts(decisions, first, _TRANSCRIPT_BYTES // sharers)

    @cached_property
    def _ids(self) -> Ids:
        """A small game whole. Of a larger one: what the page links to, and a spread of the rest."""
        if self.holds_game and self._oracle.whole:
            return self._oracle.whole.positions
        shown = [gallery for found in self.galleries.values() for gallery in found]
        boards = [board for gallery in shown for board in gallery.examples]
        for moves in (moves for games in self.losing_games.values() for moves in games.values()):
            boards += [board.cells for board in self._replay(moves) if not board.is_finished]
        linked = self._oracle.ids(boards)
        depths = self._oracle.depths(self._results.ids)
        groups = [gallery.ids for gallery in shown]
        groups += [_thinned(self._results.ids[depths == depth]) for depth in np.unique(depths)]
        return np.union1d(linked, _in_turns(groups)[:MOST_BOARDS])

    def _first_board(self) -> str:
        """The empty board of a whole game; or else the first engine's worst, if it has one."""
        if self.holds_game or not len(self._ids):
            return Board.empty(self._game).cells
        worst = self.galleries[self._results.labels[0]]
        return worst[0].examples[0] if worst else self._oracle.boards(self._ids[:1])[0]

    def _replay(self, moves: list[int]) -> list[Board]:
        return list(accumulate(moves, Board.play, initial=Board.empty(self._game)))


def _thinned(ids: Ids) -> Ids:
    """No more than a page holds, in an order that favours no part of the board."""
    return np.random.default_rng(0).choice(ids, min(len(ids), MOST_BOARDS), replace=False)


def _in_turns(groups: list[Ids]) -> Ids:
    """The first of each group, then the second of each, and so on: a rare kind is not lost."""
    heads = [np.zeros(0, np.int32), *(group[:MOST_BOARDS] for group in groups)]
    turns = np.concatenate([np.arange(len(head)) for head in heads])
    return np.asarray(pd.unique(np.concatenate(heads)[turns.argsort(kind="stable")]))
