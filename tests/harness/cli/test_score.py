import csv
import io
import json
import pickle
import re
import shutil
from pathlib import Path

import pytest

import noughts

CASES = Path(__file__).parents[2] / "scenarios" / "files" / "cases"
VERSION_1 = Path(__file__).parents[1] / "stores" / "version-1"
MOVES = "board,move\n.........,0\nxx.oo....,2\nxx.oo....,8\nx........,0\n....x....,\n"
FIGURES = ("positions", "decisions", "accuracy", "deep_accuracy", "illegal", "error", "no_move")

BOT = """
def choose(board):
    legal = board.legal_moves
    if board.ply == 5:
        raise ValueError("a line\\rand another")
    if board.ply == 4:
        return board.cells.index("x")
    return {legal[0]: 0.7, legal[-1]: 0.1, None: 0.2} if board.ply % 2 else legal[:2]
"""


@pytest.fixture
def score(cli, write):
    def call(*words, out="out"):
        return cli("score", *words, "--out", out, "--no-html")

    return call


@pytest.fixture(scope="module")
def figures(cli):
    def by_engine(folder="out"):
        rows = cli("report", folder, "--format", "json").by_engine
        return {label: {name: row[name] for name in FIGURES} for label, row in rows.items()}

    return by_engine


@pytest.fixture(scope="module")
def source(cli, tmp_path_factory):
    """A weighted sample under two seeds, with ties, weights and each kind of failure."""
    folder = tmp_path_factory.mktemp("source")
    (folder / "bot.py").write_text(BOT)
    ran = cli(
        *("run", "-e", "rules", "-e", f"{folder}/bot.py:choose", "--label", "bot"),
        *("--suite", "sample:12", "--seed", 3, "--seeds", 2, "--latency-sample", 2),
        *("--jobs", 1, "--no-html", "--out", folder / "run"),
    )
    assert "bot: " in ran.err
    return folder / "run"


class TestFiles:
    def test_bad_moves_are_results_and_a_repeated_board_counts_once(
        self, score, write, figures, exported
    ):
        ran = score(write("moves.csv", MOVES))
        assert (ran.status, "merged 1 repeat" in ran.err) == (0, True)
        row = figures()["moves.csv"]
        assert [r["status"] for r in exported()] == ["ok", "ok", "ok", "illegal", "no_move"]
        assert (row["positions"], row["decisions"], row["accuracy"]) == (4, 5, (1 + 0.5) / 4)

    @pytest.mark.parametrize("flags", [("--mover", "-1"), ("--marks", "-1,1,0", "--mover", "x")])
    def test_a_flags_value_may_begin_with_a_minus(self, flags, score, figures):
        assert score(CASES / "one-side-always-moves.txt", "--label", "m", *flags).status == 0
        assert figures()["m"]["accuracy"] == 1

    def test_each_side_of_a_game_is_a_player(self, score, figures):
        assert score(CASES / "move-sequences.csv", "--label", "games").status == 0
        found = {label: (row["decisions"], row["accuracy"]) for label, row in figures().items()}
        # The one mistake is o's answer on the edge to an opening in the corner. Then it fails to
        # block, but has lost already.
        assert found == {"games (x)": (7, 1), "games (o)": (5, 4 / 5)}

    @pytest.mark.parametrize(
        ("words", "players"),
        [
            (
                "one-game-row-col.json --move-column row,col --move-base 1",
                {"m (x)": (3, 1), "m (o)": (2, 1 / 2)},
            ),
            (
                "two-players-reply.json --move-column row,col --player-column player",
                {"m (1)": (6, 1), "m (2)": (5, 3 / 5)},
            ),
            ("answer-key.csv", {"m": (10, 3 / 10)}),
            ("from-one.csv", {"m": (19, 1)}),
            ("always-o.csv --mover o", {"m": (120, 1)}),
            ("unlisted-cells.csv --move-base 0 --unlisted 0", {"m": (14, 1)}),
            ("misere-replies.csv --reply-column reply --game 3,3,3,misere", {"m": (14, 1)}),
            (
                "one-game-with-players.csv --move-column row,col --move-base 1",
                {"m (x)": (4, 1), "m (o)": (3, 2 / 3)},
            ),
            ("q-key-with-mover.json", {"m": (8, 6 / 8)}),
            ("next-board.csv", {"m": (17, 15 / 17)}),
            ("impossible-rows.csv --skip-impossible", {"m": (10, 8 / 10)}),
        ],
    )
    def test_each_player_has_its_true_figures(self, words, players, score, figures):
        name, *flags = words.split()
        assert score(CASES / name, *flags, "--label", "m").status == 0
        found = {label: (row["positions"], row["accuracy"]) for label, row in figures().items()}
        assert found == {label: pytest.approx(pair) for label, pair in players.items()}

    def test_impossible_boards_can_be_left_out_of_positions_too(self, cli):
        ran = cli("positions", "--positions", CASES / "impossible-rows.csv", "--skip-impossible")
        assert len(ran.out.splitlines()) == 1 + 10

    def test_the_lines_that_the_refusal_of_a_pickle_shows_make_an_engine(
        self, score, cli, write, figures
    ):
        table = {
            "xx.oo....": {2: 1, 5: 0.5, 6: 0, 7: 0, 8: 0},
            "x........": [9, 1, 0, 0, 1] + [0] * 4,
        }
        Path("q's.pkl").write_bytes(pickle.dumps(table))
        ran = score("q's.pkl")
        assert (ran.status, "-e table.py:choose" in ran.err) == (2, True)
        write("table.py", ran.err[ran.err.index("import pandas") :])
        write("boards.json", json.dumps(list(table)))
        flags = ("--jobs", 1, "--latency-sample", 0, "--no-html", "--out", "out")
        cli("run", "-e", "table.py:choose", "--positions", "boards.json", *flags)
        assert figures()["table.py:choose"]["accuracy"] == (1 + 1 / 2) / 2

    @pytest.mark.parametrize(
        ("words", "cause"),
        [
            ("misere-replies.csv --reply-column reply", "is of another game"),
            ("always-o.csv", "--mover x: x plays.*--mover o: o plays"),
            ("unlisted-cells.csv --move-base 0", "--unlisted never.*--unlisted 0"),
            ("q-sparse.json", "--unlisted never.*--unlisted 0"),
            ("cells-from-the-right.json", "too many of the moves .* are illegal"),
            ("bit-masks.txt --move-base 0", "no games"),
            ("other-answer-format.jsonl --reply-column reply", "no reply .* can be read"),
            ("cell-value-pairs.csv", "state,action,q"),
            ("board-after-move.csv", "the boards already show their moves"),
            ("game-after-each-move.csv --move-base 0", "the boards already show their moves"),
            ("counters.csv", "found no board"),
        ],
    )
    def test_a_doubtful_file_is_refused_and_leaves_no_run(self, words, cause, score):
        name, *flags = words.split()
        ran = score(CASES / name, *flags)
        assert (ran.status, Path("out").exists()) == (2, False)
        assert re.search(cause, ran.err, re.DOTALL)

    def test_each_ending_of_a_reply_gives_its_cell(self, score, exported):
        path = CASES / "endings.jsonl"
        score(path, "--reply-column", "reply", "--player-column", "player")
        rights = [json.loads(line)["right"] for line in path.read_text("utf-8").splitlines()]
        assert [row["move"] for row in exported()] == [str(right or "") for right in rights]

    def test_a_full_column_is_illegal_and_stores_no_move(self, score, write, exported):
        path = write("moves.csv", "board,move\n1111,1\n1111,2\n")
        score(path, "--game", "4,3,3,gravity", "--move-base", 1, "--moves-are", "columns")
        assert [(row["status"], row["move"]) for row in exported()] == [
            ("illegal", ""),
            ("ok", "10"),
        ]


class TestJoining:
    def test_engines_can_join_the_run(self, score, cli, write, figures):
        score(write("moves.csv", MOVES), "--label", "model")
        ran = cli("run", "-e", "rules", "--positions", "moves.csv", "--out", "out", "--no-html")
        assert (ran.status, list(figures())) == (0, ["model", "rules"])

    def test_moves_can_join_a_run_whatever_its_seed_latency_sample_and_order(
        self, source, score, write, figures, exported
    ):
        shutil.copytree(source, "out")
        rows = [row for row in exported() if (row["engine"], row["seed"]) == ("rules", "3")]
        lines = [f"{row['board']},{row['candidates']}\n" for row in reversed(rows)]
        score(write("moves.csv", "".join(lines)), "--move-base", 0)
        assert figures()["moves.csv"]["accuracy"] == figures()["rules"]["accuracy"]

    def test_other_positions_cannot(self, source, score, write):
        shutil.copytree(source, "out")
        ran = score(write("moves.csv", MOVES))
        assert (ran.status, "the positions are other ones" in ran.err) == (2, True)

    def test_other_moves_never_replace_stored_ones(self, score, write, exported):
        for text, status in [(MOVES, 0), (MOVES, 0), (MOVES.replace(",8", ",5"), 2)]:
            assert score(write("moves.csv", text)).status == status
        assert [row["move"] for row in exported()] == ["0", "2", "8", "0", ""]


@pytest.mark.parametrize("form", ["csv", "csv.gz", "jsonl", "jsonl.gz", "parquet"])
class TestExports:
    def export(self, cli, source, form, *flags):
        name = f"export.{form}"
        cli("export", source, "--format", form.removesuffix(".gz"), "-o", name, *flags)
        return name

    def test_each_engine_has_its_true_figures(self, form, source, cli, score, figures):
        score(self.export(cli, source, form))
        assert figures() == figures(source)

    @pytest.mark.parametrize("flags", [(), ("--mistakes",)], ids=["whole", "mistakes"])
    def test_they_give_positions(self, form, flags, source, cli, write, exported):
        ran = cli("positions", "--positions", self.export(cli, source, form, *flags))
        rows = [row for row in exported(source) if not flags or float(row["score"]) < 1]
        boards = [row["board"] for row in csv.DictReader(ran.out.splitlines())]
        assert sorted(boards) == sorted({row["board"] for row in rows})


def test_an_export_of_the_first_release_has_its_true_figures(score, figures):
    shutil.copy(VERSION_1 / "export.csv", "export.csv")
    score("export.csv")
    assert figures() == {
        label: row for label, row in figures(VERSION_1).items() if row["decisions"]
    }


def test_an_export_that_is_cut_short_is_said_to_be(source, cli, score, write):
    lines = cli("export", source, "--format", "jsonl").out.splitlines(keepends=True)
    ran = score(write("part.jsonl", "".join(lines[:5])))
    assert (ran.status, "rules has only 5 of its run's 12 positions" in ran.err) == (1, True)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_listed_positions_read_back_with_their_optimal_moves(form, cli, score, write, figures):
    listed = cli("positions", "--suite", "graded:3", "--format", form).out
    path = write(f"positions.{form}", listed)
    assert cli("positions", "--positions", path, "--format", form).out == listed
    assert "is the answer key" in score(path).err
    assert score(path, "--move-column", "optimal_moves").status == 0
    assert figures()[path.name]["accuracy"] == 1


@pytest.mark.parametrize("game", ["3,3,3,misere", "4,3,3,gravity"])
def test_listed_positions_name_their_game(game, cli, score, figures):
    rows = noughts.positions("graded:3", game=game, prompts=True)
    names = [noughts.Game.parse(game).move_name(moves[0]) for moves in rows["optimal_moves"]]
    rows.assign(reply=[f"Answer: {name}" for name in names]).to_csv("mine.csv", index=False)
    assert "Give --game " + game in score("mine.csv", "--game", "3,3,3").err
    assert score("mine.csv", "--reply-column", "reply").status == 0
    assert figures()["mine.csv"]["accuracy"] == 1
    listed = csv.DictReader(io.StringIO(cli("positions", "--positions", "mine.csv").out))
    assert [(row["game"], row["board"]) for row in listed] == [(game, b) for b in rows["board"]]
