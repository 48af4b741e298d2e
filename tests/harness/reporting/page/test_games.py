"""The page of a game other than 3,3,3, and of several games, in Chromium and in Firefox."""

import pytest

from scenarios import oracle
from scenarios.board import Board
from scenarios.game import Game


def last(board, seed):
    return board.legal_moves[-1:]


@pytest.fixture(scope="session")
def pages(made_up, saved):
    names = ("3,3,3,misere", "cubes", "8,8,5", "qubic")
    return {name: saved(made_up({"last": last}, "ladder:1", name)) for name in names}


@pytest.mark.parametrize("game", ["8,8,5", "qubic"])
def test_a_board_of_64_cells_fits_a_phone_and_has_its_true_values(reader, pages, game):
    reader.tab.resize(390)
    reader.open(pages[game])
    assert reader.each("html, .pan", "node.scrollWidth <= node.clientWidth + 1") == [True] * 2
    assert min(reader.each("#board button", "node.offsetWidth")) >= 36
    for place in range(1, 10):
        reader.tab.click(f"#list a:nth-child({place})")
        board = Board(reader.board, Game.parse(game))
        marked = reader.each("#board .optimal", "Number(node.dataset.cell)")
        assert marked == list(oracle.optimal_moves(board))
        assert reader.each("#board .chosen", "Number(node.dataset.cell)") == [*last(board, 0)]


def test_a_large_game_shows_recorded_boards_alone(reader, pages):
    reader.open(pages["8,8,5"])
    board = reader.board
    assert set(reader.each("#board button", "node.ariaDisabled")) == {"true"}
    reader.each("#board button", "node.click()")
    assert reader.board == board
    reader.open(pages["8,8,5"], f"#x{'.' * 63}/last")
    assert "is not in this page" in reader.text("#notice")


def test_in_misere_the_line_that_ends_the_game_is_marked_and_loses(reader, pages):
    reader.open(pages["3,3,3,misere"], "#xx.oo..../last")
    assert "3 cells in a straight line loses (misère)" in reader.text("#rule")
    reader.play(2)
    assert reader.text("#status") == "X holds a line, so O wins."
    assert reader.each("#board .in-line", "node.dataset.cell") == ["0", "1", "2"]


def test_a_games_own_lines_can_be_seen(reader, pages):
    reader.open(pages["cubes"])
    reader.tab.click('#rule [href="#lines"]')
    cells = "[...node.children].flatMap((square, cell) => (square.textContent ? [cell] : []))"
    assert reader.each("#lines .board", cells) == [list(line) for line in Game.parse("cubes").lines]


def test_several_games_share_a_page(reader, cli, tmp_path):
    for game in ("3,3,3", "3,3,3,misere"):
        words = ("--game", game, "--suite", "ladder:5", "--latency-sample", 0, "--no-html")
        assert cli("run", "-e", "lookahead,plies=2", *words, "--out", tmp_path / game).status == 0
    page = tmp_path / "games.html"
    assert cli("report", *sorted(tmp_path.iterdir()), "--format", "html", "-o", page).status == 0
    reader.open(page)
    assert reader.texts("#results thead th")[1:3] == ["Reach in 3,3,3", "Reach in 3,3,3,misere"]
    assert [text.split()[0] for text in reader.texts("#results td")[:2]] == ["2.00", "2.00"]
    assert reader.texts("figcaption") == ["Skill against depth"]
    assert reader.each("figure img", "node.naturalWidth > 0") == [True]
