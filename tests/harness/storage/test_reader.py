import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from harness.model.outcome import Outcome, Status
from harness.storage import decisions, reader
from harness.storage.reader import read_run
from scenarios.errors import InputError
from scenarios.game import STANDARD
from scenarios.oracle import TableOracle
from scenarios.suites import Suite

ORACLE = TableOracle(STANDARD)
FIRST = "engine = 1 AND seed = 0 AND position = 0"  # the empty board
LAST = "engine = 1 AND seed = 0 AND position = 19"


@pytest.fixture(scope="module")
def sound(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    words = ("--suite", "sample:20", "--latency-sample", 3, "--no-html", "--out", folder)
    assert cli("run", "-e", "rules", *words).status == 0
    return folder


@pytest.fixture
def changed(sound, tmp_path):
    def change(statement):
        folder = Path(shutil.copytree(sound, tmp_path / "out"))
        with closing(sqlite3.connect(folder / "run.sqlite")) as db, db:
            db.executescript(statement)
        return folder

    return change


def test_a_run_is_read_in_the_order_of_its_suite(sound):
    run = read_run(sound)
    [engine] = run.engines
    assert engine.decisions["id"].tolist() == Suite.named("sample:20").ids.tolist()
    assert (engine.label, engine.spec, len(engine.latencies)) == ("rules", "rules", 3)
    assert engine.setups[0].runs_on == "Python"
    assert len(run.commands) == 1


def test_a_plain_decision_takes_30_bytes(sound):
    [engine] = read_run(sound).engines
    assert sum(column.values[:].nbytes for _, column in engine.decisions.items()) < 30 * 20 + 100
    assert "message" not in engine.decisions


def test_a_column_that_few_rows_have_survives_reading_in_chunks(changed, monkeypatch):
    folder = changed(
        f"""UPDATE decisions SET costs = '{{"n":3}}', transcript = 'hello' WHERE {LAST};
        UPDATE decisions SET weights = '0.5' WHERE {FIRST}"""
    )
    [whole] = read_run(folder).engines
    monkeypatch.setattr(reader, "CHUNK", 3)
    [chunked] = read_run(folder).engines
    texts = (decisions.as_text(each.decisions, ORACLE) for each in (chunked, whole))
    pd.testing.assert_frame_equal(*texts, check_like=True)
    assert chunked.decisions[["cost_n", "transcript", "weight_4"]].count().tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ("status = 'fine'", '"fine" is not a status'),
        ("status = 'timeout'", 'legal answer to ".........", though it is marked timeout'),
        ("board = 'x'", '"x" is not a board'),
        ("board = 'xx.......'", "cannot arise in play"),
        ("board = 'xxxoo....'", "is finished"),
        ("board = x'00'", "is not a board"),
        ("board = 'x........'", "not those of its suite"),
        ("board = '....x....'", '"4" is no legal answer to "....x...."'),
        ("candidates = '4 9'", '"4 9" is no legal answer'),
        ("candidates = ''", '"" is no legal answer'),
        ("candidates = 'four'", '"four" is not a list of cells'),
        ("candidates = '4 4'", "hold a cell twice"),
        ("move = 3", 'the move 3 on "........." is not one of "4"'),
        ("move = 'e4'", "move holds something that is no number"),
        ("weights = '0.5 0.5'", "are not for 1 candidates"),
        ("weights = '1.5'", "not a list of probabilities"),
        ("costs = '{'", "not a JSON object of costs"),
        ("costs = '[1]'", "not a JSON object of costs"),
        ("""costs = '{"n": NaN}'""", "not a JSON object of costs"),
        ("message = x'ff'", "message holds something that is not text"),
        ("seconds = -1", "seconds cannot be"),
        ("attempts = 0", "attempts cannot be"),
        ("seed = 5", "its seed is not one of the run's"),
        ("position = 20", "outside the suite"),
        ("position = 1", "stored twice"),
        ("position = 'a'", "is no number"),
        ("engine = 7", "refers to one that engines lacks"),
    ],
)
def test_a_damaged_decision_is_refused(changed, change, finding):
    with pytest.raises(InputError, match="is damaged") as refusal:
        read_run(changed(f"UPDATE decisions SET {change} WHERE {FIRST}"))
    assert finding in str(refusal.value)


@pytest.mark.parametrize(
    ("table", "change", "finding"),
    [
        ("run", "game = '3,3'", "is not a game"),
        ("run", "positions = 'many'", "'positions': 'many'"),
        ("run", "positions = 5000", "cannot have 5,000 positions"),
        ("run", """drawing = '{"kind": "deep"}'""", "too shallow for the suite"),
        ("engines", "options = '{'", "is not a JSON object"),
        ("engines", """limits = '{"timeout": NaN}'""", "is not a JSON object"),
        ("engines", "counters = '[1]'", "not a JSON list of counters"),
        ("engines", """counters = '[{"name": "n", "title": "N", "joules": 1}]'""", "[0].joules"),
        ("engines", "seeds = 0", "cannot have 0 seeds"),
        ("setups", "versions = '[]'", "is not a JSON object"),
        ("setups", "machine = 9", "refers to one that machines lacks"),
        ("machines", "cores = 'two'", "machines.cores cannot be"),
        ("commands", "command = x'00'", "commands.command cannot be"),
        ("latencies", "status = 'slow'", '"slow" is not a status'),
        ("latencies", "board = board || 'x'", "is not a board"),
        ("latencies", "seconds = -2", "seconds cannot be"),
    ],
)
def test_damage_to_any_other_table_is_refused(changed, table, change, finding):
    with pytest.raises(InputError, match="is damaged") as refusal:
        read_run(changed(f"UPDATE {table} SET {change}"))
    assert finding in str(refusal.value)


def test_the_refusal_names_the_store_and_the_engine(cli, changed):
    folder = changed(f"UPDATE decisions SET status = 'fine' WHERE {FIRST}")
    ran = cli("report", folder)
    assert (ran.status, ran.out) == (2, "")
    assert f"{folder / 'run.sqlite'} is damaged (in a decision of rules," in ran.err


def test_recorded_moves_on_part_of_the_boards_have_a_header_of_their_own(changed):
    folder = changed("UPDATE engines SET limits = '{}'; DELETE FROM decisions WHERE position > 4")
    [engine] = read_run(folder).engines
    assert (engine.header.positions, engine.header.drawing.kind) == (5, "file")


def test_every_kind_of_answer_comes_back_from_its_compact_form():
    answers = [
        ("ok", 2, "2 6", None, None),
        ("ok", None, "-1 0 2 12", "0.125 0.25 0.25 0.125", None),
        ("illegal", 9, "3 9", None, "cell 9 is not one of 0 to 8"),
        ("timeout", None, "", None, "too slow"),
    ]
    columns = ["status", "move", "candidates", "weights", "message"]
    text = pd.DataFrame(answers, columns=columns).assign(seed=3, board="x........")
    frame = decisions.compact(text.assign(cost_n=[1, None, None, None]), ORACLE)
    assert [outcome for _, _, outcome in decisions.outcomes(frame, ORACLE)] == [
        Outcome(Status.OK, 2, (2, 6), costs={"n": 1}),
        Outcome(Status.OK, None, (-1, 0, 2, 12), (0.125, 0.25, 0.25, 0.125)),
        Outcome(Status.ILLEGAL, 9, (3, 9), message="cell 9 is not one of 0 to 8"),
        Outcome(Status.TIMEOUT, message="too slow"),
    ]
    again = decisions.compact(decisions.as_text(frame, ORACLE), ORACLE)
    pd.testing.assert_frame_equal(again, frame)
