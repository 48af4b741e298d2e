"""The page of a game other than 3,3,3, and of several games, in Chromium and in Firefox."""

import pytest

from scenarios import oracle
from scenarios.board import Board
from scenarios.game import Game

pytestmark = pytest.mark.slow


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
    assert reader.text("#rule") == "The first to get 3 in a row loses."
    reader.play(2)
    assert reader.text("#status") == "X holds a line, so O wins."
    assert reader.each("#board .in-line", "node.dataset.cell") == ["0", "1", "2"]


def test_the_lines_through_a_chosen_cell_can_be_seen(reader, pages):
    def shown():
        squares = "[...node.querySelectorAll('.layer > *')]"
        held = "(square, cell) => (square.matches('.in-line') ? [cell] : [])"
        return reader.each("#lines .board", f"{squares}.flatMap({held})")

    lines = Game.parse("cubes").lines
    reader.open(pages["cubes"])
    reader.tab.click('#rule [href="#lines"]')
    reader.tab.choose("#through", "4")
    assert shown() == [list(line) for line in lines if 4 in line]
    reader.tab.press('[data-cell="11"]', "Enter")
    assert shown() == [list(line) for line in lines if 11 in line]


def test_a_solved_game_with_gravity_is_explored_and_played_by_columns(reader, made_up, saved):
    reader.open(saved(made_up({"last": last}, "all", "3,4,3,gravity")))
    assert reader.each("#board [data-name]", "node.dataset.name") == ["1", "2", "3", "4"]
    reader.play(1, 9, 1)  # any cell of the second column
    assert reader.board == ".x...o...x.."
    assert reader.texts("#moves li")[0].startswith("X 2")
    assert reader.each("#board [aria-disabled=true]", "Number(node.dataset.cell)") == [1, 5, 9]
    board = Board(reader.board, Game.parse("3,4,3,gravity"))
    has_value = reader.each("#board button", "/win|draw|loss/.test(node.textContent)")
    assert has_value == [cell in board.legal_moves for cell in range(12)]
    assert reader.texts("#answers td")[0] == "4"
    reader.tab.choose("#mode", "o")
    reader.play(0)
    assert reader.board == ".x...o..ox.x"
    assert reader.text("#status").startswith("last plays column 4.")


def test_a_link_to_a_floating_mark_is_refused(reader, made_up, saved):
    reader.open(saved(made_up({"last": last}, "graded:1", "3,4,3,gravity")), f"#x{'.' * 11}/last")
    assert "cannot arise" in reader.text("#notice")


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
