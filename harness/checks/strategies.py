"""Hypothesis strategies. Boards shrink towards fewer marks, and lower cells."""

from hypothesis import strategies as st

from scenarios.board import Board
from scenarios.game import STANDARD, Game, Symmetry


def boards(game: Game = STANDARD) -> st.SearchStrategy[Board]:
    """Any board that can arise in play, finished or not."""
    return _games(game, game.size).map(lambda history: history[-1])


def playable_boards(game: Game = STANDARD) -> st.SearchStrategy[Board]:
    """Any board with a move to make."""
    return _games(game, game.size - 1).map(lambda history: history[-1 - history[-1].is_finished])


def finished_boards(game: Game = STANDARD) -> st.SearchStrategy[Board]:
    """Any board that is won or full."""
    return _games(game, game.size, least=game.size).map(lambda history: history[-1])


def symmetries(game: Game = STANDARD) -> st.SearchStrategy[Symmetry]:
    """Arguments for `Board.transformed`."""
    return st.sampled_from(game.symmetries)


@st.composite
def _games(draw: st.DrawFn, game: Game, most: int, least: int = 0) -> list[Board]:
    """The boards of one game, cut off after a drawn number of moves."""
    history = [Board.empty(game)]
    for _ in range(draw(st.integers(least, most))):
        if moves := history[-1].legal_moves:
            history.append(history[-1].play(draw(st.sampled_from(moves))))
    return history
