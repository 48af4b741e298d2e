"""From the command line to the tables, on misère, on a user's lines, and above 16 cells."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import harness
from scenarios.board import Board
from scenarios.game import Game
from tests.harness.stored_runs import alter, answer, any_move, store
from tests.truth import optimal_moves

LARGE = Game(5, 5, 4)
OPENING, LATE = "." * 25, "x...oo...xo.xo.x.oo.oxxx."  # 24 wins at once
RING = "rows = 3\ncolumns = 6\nlines = [[0, 1, 2], [2, 3, 4], [4, 5, 0], [1, 3, 17], [0, 3, 12]]\n"
FORMATS = ["csv", "jsonl", "parquet"]

pytestmark = pytest.mark.usefixtures("write")


def perfect(board, seed):
    return answer(optimal_moves(board))


def figures(cli, *words):
    ran = cli("report", *words, "--columns=accuracy,reach,horizon,chance_depth_1", "--format=json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def alike(records):
    """Sums in another order may differ in the last digit."""
    return [pytest.approx(record) for record in records]


@pytest.fixture
def without_search(monkeypatch):
    def forbid():
        monkeypatch.setattr("scenarios.search.labelling.search_of", None)
        monkeypatch.setattr("scenarios.ladder._from_playouts", None)

    return forbid


@pytest.mark.parametrize("form", FORMATS)
def test_reports_joins_and_the_gate_need_no_search(cli, form, without_search):
    store("short", {"perfect": perfect}, "ladder:1", game=LARGE)
    store("long", {"any": any_move, "perfect": perfect}, "ladder:2", game=LARGE)
    without_search()
    assert cli("export", "long", "-o", f"long.{form}").status == 0
    guessing, best = figures(cli, f"long.{form}")
    assert [guessing, best] == alike(figures(cli, "long"))
    assert (guessing["reach"], best["reach"], best["reach_qualifier"]) == (0, 9, "at_least")
    assert "9 in all" in cli("report", "short", f"long.{form}").out.replace("\n", " ")
    assert cli("compare", "short", f"long.{form}").status == 0
    assert cli("compare", "short", f"long.{form}", "--pair", "perfect", "any").status == 1
    assert cli("score", f"long.{form}", "--no-html", "--out", "scored").status == 0
    assert figures(cli, "scored") == alike([guessing, best])


def test_runs_are_matched_by_board_and_not_by_place(cli):
    boards = harness.positions("ladder:1", game=LARGE)["board"].tolist()
    store("one", {"bot": perfect}, boards, game=LARGE)
    store("two", {"bot": perfect}, boards[:2:-1], game=LARGE)
    [record] = json.loads(cli("compare", "one", "two", "--format=json").out)["engines"]
    assert (record["shared_positions"], record["accuracy"]) == (6, {"before": 1, "after": 1})


def test_stored_labels_stand_and_must_agree(cli):
    store("one", {"bot": perfect}, [LATE], game=LARGE)
    store("two", {"bot": perfect}, [LATE], game=LARGE)
    alter("two", "UPDATE labels SET winning = '1', drawing = ''")
    assert figures(cli, "two")[0]["accuracy"] == 0
    assert "two different sets of true values" in cli("compare", "one", "two").err
    alter("two", "UPDATE labels SET winning = '0'")
    assert "is damaged" in cli("report", "two").err


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "columns", [pytest.param(6, marks=pytest.mark.slow), 4], ids=["searched", "solved"]
)
def test_a_run_reads_after_its_games_file_is_gone(cli, write, form, columns):
    text = (
        RING if columns == 6 else RING.replace("= 6", "= 4").replace("17", "7").replace("12", "9")
    )
    game = Game.parse(str(write("ring.toml", text)))
    store("out", {"any": any_move}, "ladder:1", game=game)
    write("ring.toml", "rows = 1\ncolumns = 2\nlines = [[0, 1]]")
    for words in (["-o", f"all.{form}"], ["--mistakes", "-o", f"wrong.{form}"]):
        assert cli("export", "out", *words).status == 0
    Path("ring.toml").unlink()
    assert figures(cli, f"all.{form}") == alike(figures(cli, "out"))
    assert "Game ring.toml" in cli("report", f"wrong.{form}").out


def test_a_file_with_other_lines_cannot_resume_a_run(run, write):
    write("mine.toml", "rows = 2\ncolumns = 2\nlines = [[0, 1]]")
    assert run("-e", "random", "--game", "mine.toml").status == 0
    write("mine.toml", "rows = 2\ncolumns = 2\nlines = [[0, 3]]")
    assert (
        "the game is mine.toml, not other lines" in run("-e", "random", "--game", "mine.toml").err
    )


@pytest.mark.parametrize("game", ["3,3,3", pytest.param("5,5,4", marks=pytest.mark.slow)])
def test_a_ladder_grows_by_asking_only_for_the_rest(run, write, exported, game):
    write(
        "bot.py",
        """
        from engines import Traits

        def choose(board):
            with open("asked", "a") as log:
                print(board, file=log)
            return board.legal_moves

        choose.traits = Traits(costly=True)
        """,
    )
    for suite, status in (("ladder:1", 0), ("ladder:2", 0), ("ladder:1", 2)):
        assert run("-e", "bot.py:choose", "--game", game, "--suite", suite).status == status
    boards = harness.positions("ladder:2", game=game)["board"].tolist()
    assert [row["board"] for row in exported()] == boards
    assert sorted(Path("asked").read_text().split()) == sorted(boards)


def test_a_board_past_the_budget_is_named_and_counted_in_every_report(cli, write):
    write("moves.csv", f"board,move\n{OPENING},12\n{LATE},24\n")
    words = (
        "--game",
        LARGE,
        "--move-base",
        0,
        "--search-budget",
        1000,
        "--no-html",
        "--out",
        "out",
    )
    for ran in (cli("score", "moves.csv", *words), cli("report", "out")):
        said = " ".join((ran.out + ran.err).split())
        assert "1 of the 2 boards could not be settled in 1,000 nodes" in said
        assert f'no figure counts them: "{OPENING}"' in said
    assert figures(cli, "out")[0]["accuracy"] == 1


def test_explain_says_when_the_truth_is_unknown(cli):
    words = ("explain", "-e", "greedy", "--game", LARGE, "--search-budget", 1000)
    assert "plays 24, which is optimal" in cli(*words, LATE).out
    assert "The true values are unknown" in cli(*words, OPENING).out


def test_whole_games_in_misere(cli):
    store("out", {"any": any_move, "perfect": perfect}, "all", game=Game(misere=True))
    guessing, best = json.loads(cli("report", "out", "--format=json").out)
    # Random play holds the first line as often as in the usual game, and so loses as often.
    assert guessing["loss_as_x_vs_random"] == pytest.approx(737 / 1260)
    assert (best["defeat_as_x"], best["draw_as_o_vs_perfect"]) == ("never loses", pytest.approx(1))
    board = Board.empty(Game(misere=True))
    for cell in guessing["defeat_as_x"].split():
        board = board.play(int(cell))
    assert (board.winner, board.ply) == ("o", 5)
    assert "accuracy_take_win" not in best


class TestAcrossGames:
    @pytest.fixture(autouse=True)
    def runs(self, write):
        store("small", {"any": any_move, "perfect": perfect}, "ladder:3")
        store("large", {"perfect": perfect}, "ladder:1", game=LARGE)

    @pytest.mark.parametrize("form", [[], ["--format=markdown"], ["--format=latex"]], ids=str)
    def test_engines_stand_by_games(self, cli, form):
        out = cli("report", "small", "large", *form).out.replace(r"$\geq$", "≥")
        [row] = [line for line in out.splitlines() if line.lstrip("| ").startswith("perfect")][:1]
        assert row.index("≥ 3") < row.index("≥ 9")

    def test_programs_get_a_row_for_each_engine_and_game(self, cli):
        expected = [("any", "3,3,3", 0), ("perfect", "3,3,3", 3), ("perfect", "5,5,4", 9)]
        table = harness.report(["small", "large"], "games").reset_index()
        text = cli("report", "small", "large", "--format=csv").out
        records = json.loads(cli("report", "small", "large", "--format=json").out)
        for rows in (table.to_dict("records"), csv.DictReader(io.StringIO(text)), records):
            assert [(row["engine"], row["game"], float(row["reach"])) for row in rows] == expected

    def test_an_engine_is_chosen_and_renamed_in_every_game(self):
        table = harness.report(["small", "large"], engine="best", rename={"perfect": "best"})
        assert list(table.index) == ["best", "best"]


def test_only_a_large_game_stores_labels():
    for name, game, count in (("small", Game(), 0), ("large", LARGE, 9)):
        with closing(
            sqlite3.connect(Path(store(name, {}, "ladder:1", game=game), "run.sqlite"))
        ) as db:
            assert db.execute("SELECT count(*) FROM labels").fetchone() == (count,)
