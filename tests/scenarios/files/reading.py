"""The reader, called with its flags as keywords, and the makings of files for it."""

import csv
import io
import json
from pathlib import Path
from random import Random

from scenarios.board import Board
from scenarios.files.flags import FileFlags
from scenarios.files.reader import read_file
from scenarios.game import STANDARD

CASES = Path(__file__).with_name("cases")
BUDGET = 500  # nodes, so that the openings of large games are soon given up


def read_moves(source, game=None, move_base=None, **flags):
    flags = FileFlags(move_base=move_base, **flags)
    return read_file(source, game, flags, BUDGET, parse_reply=_last_digit)


def read_positions(source, game=None, **flags):
    return read_file(source, game, FileFlags(**flags), BUDGET, with_moves=False)


def _last_digit(reply, _):
    return int(reply[-1]) if reply[-1:].isdecimal() else None


def decisions(path, game=None, **flags):
    return [(record.board, record.moves) for record in read_moves(path, game, **flags).records]


def expected(turns):
    return [(board, (move,)) for board, move in turns]


def random_games(count, game=STANDARD):
    """Each game as its boards, with the move made on each."""
    random, games = Random(0), []
    for _ in range(count):
        board, turns = Board.empty(game), []
        while not board.is_finished:
            turns.append((board, random.choice(board.legal_moves)))
            board = board.play(turns[-1][1])
        games.append(turns)
    return games


def as_csv(rows, header=None, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *rows] if header else rows)
    return text.getvalue()


def as_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def numbered(stem, count=9):
    return [f"{stem}{number}" for number in range(1, count + 1)]


def coded(board, signs):
    return [signs["xo.".index(mark)] for mark in board]


GAMES = random_games(6)
SEQUENCES = [[move for _, move in turns] for turns in GAMES]
TURNS = [turn for turns in GAMES for turn in turns]
