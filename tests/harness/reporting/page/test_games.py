"""The page of a game other than 3,3,3, and of several games, in Chromium and in Firefox."""

import re
from functools import reduce

import pytest

from harness.analysis.results import Results
from harness.reporting.report import Report
from scenarios.board import Board
from scenarios.game import Game
from tests import truth

pytestmark = pytest.mark.slow

OPENINGS = {  # the cells played to reach a position whose every move is quickly settled
    "3,3,3,misere": [0, 3, 1, 4],
    "cubes": [0, 11, 1, 8, 3],
    "8,8,5": [56, 1, 57, 2, 58, 3, 59, 4],
    "qubic": [60, 0, 61, 1, 62, 2, 22, 4, 39, 8],
}


def last(board, seed):
    return board.legal_moves[-1:]


@pytest.fixture(scope="session")
def pages(cli, saved, tmp_path_factory):
    """By game, the page of `last` on that one position."""
    folder, found = tmp_path_factory.mktemp("games"), {}
    (folder / "bot.py").write_text("def last(board): return board.legal_moves[-1]")
    for name, moves in OPENINGS.items():
        board = reduce(Board.play, moves, Board.empty(Game.parse(name)))
        (folder / "board.txt").write_text(board.cells)
        words = ["-e", f"{folder}/bot.py:last", "--label", "last", "--latency-sample", 0]
        words += ["--game", name, "--positions", folder / "board.txt", "--no-html"]
        ran = cli("run", *words, "--out", folder / name)
        assert ran.status == 0, ran.err
        found[name] = saved(Report(Results.load(folder / name)))
    return found


@pytest.mark.parametrize("game", ["8,8,5", "qubic"])
def test_a_large_board_fits_a_phone_and_has_its_true_values(reader, pages, game):
    reader.tab.resize(390)
    reader.open(pages[game])
    assert reader.each("html, .pan", "node.scrollWidth <= node.clientWidth + 1") == [True] * 2
    assert min(reader.each("#board button", "node.offsetWidth")) >= 36
    board = Board(reader.board, Game.parse(game))
    marked = reader.each("#board .optimal", "Number(node.dataset.cell)")
    assert marked == list(truth.optimal_moves(board))
    assert reader.each("#board .chosen", "Number(node.dataset.cell)") == [*last(board, 0)]


def test_a_proof_in_connect_four_speaks_in_columns_and_fits_a_phone(reader, made_up, saved):
    def wrong(board, seed):
        return [cell for cell in board.legal_moves if cell not in truth.optimal_moves(board)]

    reader.tab.resize(390)
    reader.open(saved(made_up({"wrong": wrong}, "ladder:1", "connect4")))
    assert reader.each("html, .pan", "node.scrollWidth <= node.clientWidth + 1") == [True] * 2
    reader.tab.choose("#depth", "3")
    reader.tab.click("#list a")
    optimal = truth.optimal_moves(Board(reader.board, Game.parse("connect4")))
    columns = ", ".join(sorted(str(cell % 7 + 1) for cell in optimal))
    assert re.search(f"Optimal: columns? {columns}. Depth 3: a fork", reader.text("#status"))
    assert re.match(f"The missed win: with column [{columns}], . wins", reader.text("#claim"))
    reader.tab.press("#step", "End")
    assert len(reader.texts("#board .numbered")) == 3
    assert len(reader.texts("#board .in-line")) >= 4


def test_a_large_game_shows_recorded_boards_alone(reader, pages):
    reader.open(pages["8,8,5"])
    board = reader.board
    assert set(reader.each("#board button", "node.ariaDisabled")) == {"true"}
    reader.each("#board button", "node.click()")
    assert reader.board == board
    assert not re.search("make a move|Undo|New game|Mode", reader.text("#explorer"))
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


@pytest.fixture(scope="session")
def two_games(cli, tmp_path_factory):
    """A bot plays one game well, and after an edit it crashes on every board of another."""
    folder = tmp_path_factory.mktemp("two")
    for game, body in {"3,3,3": "board.legal_moves", "3,3,3,misere": "1 / 0"}.items():
        (folder / "bot.py").write_text(f"def choose(board): return {body}")
        words = ["-e", f"{folder}/bot.py:choose", "--label", "bot", "--game", game]
        words += ["--suite", "graded:1", "--latency-sample", 0, "--no-html"]
        cli("run", *words, "--out", folder / ("after" if "misere" in game else "before"))
    cli("report", folder / "before", folder / "after", "--format", "html", "-o", folder / "p.html")
    return folder / "p.html"


def test_several_games_share_a_page_with_edits_apart_and_failures_in_sight(reader, two_games):
    reader.open(two_games)
    assert reader.texts("#results tbody th") == ["bot (before)", "bot (after)"]
    titles, cells = reader.texts("#results thead th")[1:], reader.texts("#results tr + tr td")
    place = titles.index("Reach in 3,3,3,misere")
    assert titles[place + 1].startswith("Failed")
    assert (cells[place].split()[0], cells[place + 1]) == ("0.00", "9 of 9")
    assert reader.texts("figcaption") == ["Skill against depth"]
    assert reader.each("figure img", "node.naturalWidth > 0") == [True]


def test_layers_stand_apart_with_their_numbers(reader, pages):
    reader.open(pages["qubic"])
    boxes = reader.each("#board .layer", "node.getBoundingClientRect().toJSON()")
    assert reader.each("#board .layer", "node.children.length") == [16] * 4
    assert boxes[1]["left"] > boxes[0]["right"] + 8
    assert boxes[2]["top"] > boxes[0]["bottom"] + 8
    assert "4 layers" in reader.text("#rule")
