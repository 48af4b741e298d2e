"""From games, given as sequences of moves, to the board before each move."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import cycle

from scenarios.board import Board
from scenarios.files.layout import GameLayout
from scenarios.files.moves import Move, game_moves, single_move
from scenarios.files.reading.boards import player_on
from scenarios.files.reading.moves import Record, fault_notes
from scenarios.files.rows import FileError, Row, Sheet, counted
from scenarios.game import Game


def read_games(sheet: Sheet, layout: GameLayout) -> tuple[list[Record], list[str]]:
    """A record for each move, and notes on the moves that could not be played."""
    records: list[Record] = []
    games, cut_short = 0, []
    for rows, moves in sequences(sheet.rows, layout):
        played = replay(moves, layout.game)
        games += 1
        for row, (board, move) in zip(cycle(rows), played):
            side, columns = board.to_move, layout.player_columns
            if columns:
                side = player_on(row, columns[board.ply % len(columns)])
            records.append(Record(row.line, board, move.cells, move.unreadable, side))
        if len(played) < len(moves):
            cut_short.append((rows[0], len(moves) - len(played)))
    if 2 * sum(bool(record.unreadable) for record in records) >= len(records):
        raise FileError(
            f"found no board, and most of {sheet.label(layout.columns)} cannot be read as the "
            "moves of games. Give --board-column, or another --move-column."
        )
    notes = [f"replayed {counted(games, 'game')}: {counted(len(records), 'move')}."]
    if cut_short:
        skipped = counted(sum(count for _, count in cut_short), "move")
        first = cut_short[0][0].place
        notes.append(f"skipped {skipped} after a bad move or a game's end, from {first}.")
    return records, notes + fault_notes(records)


def sequences(rows: Iterable[Row], layout: GameLayout) -> Iterator[tuple[list[Row], list[Move]]]:
    """The rows of each game, and its moves."""
    if not layout.is_move_by_move:
        for row in rows:
            if moves := game_moves(row.at(layout.columns), layout.base, layout.game):
                yield [row], moves
        return
    for game_rows in rows_by_game(rows, layout.game_column):
        fields = (row.at(layout.columns) for row in game_rows)
        yield game_rows, [single_move(each, layout.base, layout.game) for each in fields]


def rows_by_game(rows: Iterable[Row], game_column: int | None) -> list[list[Row]]:
    games: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not row.is_blank:
            games["" if game_column is None else row[game_column].strip()].append(row)
    return list(games.values())


def replay(moves: Sequence[Move], game: Game) -> list[tuple[Board, Move]]:
    """Each move with its board, up to the game's end or the first move that is not legal."""
    board: Board | None = Board.empty(game)
    played = []
    for move in moves:
        if board is None:
            break
        played.append((board, move))
        board = _next_board(board, move)
    return played


@lru_cache(maxsize=2**16)
def _next_board(board: Board, move: Move) -> Board | None:
    """The board after the move, or None if the game cannot go on."""
    if not move.is_legal(board):
        return None
    after = board.play(move.cells[0])
    return None if after.is_finished else after
