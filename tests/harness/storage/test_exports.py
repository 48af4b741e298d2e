import csv
import gzip
import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest

from harness.model.outcome import Outcome, Status
from harness.storage.decisions import outcomes
from harness.storage.exports import parsing
from harness.storage.exports.reader import is_export, read_export
from harness.storage.reader import read_run
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.files.flags import FileFlags
from scenarios.files.reader import read_file
from tests.harness.stored_runs import answer, any_move, rules, store
from tests.truth import depth

ROOT = Path(__file__).parents[3]
VERSION_1 = ROOT / "tests/harness/stores/version-1"
FORMATS = ["csv", "csv.gz", "jsonl", "parquet"]
AWKWARD = 'loading 10%\rfailed\r\n"NA", é;\t\u2028\x00 =1\n'
LABEL = "=Zoë,depth=2"
OUTCOMES = {
    "x........": answer([1, 4], costs={"joules": 1.234, "steps": 1500}, transcript=AWKWARD),
    ".x.......": answer([0, 1, 2], weights=(1 / 3, 0.5, 1.2345678901e-14), attempts=3),
    "..x......": answer([4], weights=(0.9,), costs={"joules": 2.5e-7, "steps": -3}),
    "...x.....": Outcome(Status.ERROR, message=AWKWARD),
    "....x....": Outcome(Status.ILLEGAL, None, (-1, 4, 99), message="-cell", seconds=0.001),
    ".....x...": Outcome(Status.TIMEOUT, message="nan", seconds=30),
}

pytestmark = pytest.mark.usefixtures("write")


@pytest.fixture
def varied():
    """A run with every kind of outcome, and an engine with none."""
    engines = {
        "idle": None,
        LABEL: lambda board, seed: OUTCOMES[board.cells],
        "2024-01-31": any_move,
    }
    return store("run", engines, list(OUTCOMES), seed=5, seeds=2, timed=6)


def said(run):
    """Each engine's outcomes, but for how long each took, which an export does not keep."""
    return {
        engine.label: [
            (seed, str(board), outcome._replace(seconds=None))
            for seed, board, outcome in outcomes(engine.decisions, run.oracle)
        ]
        for engine in run.engines
    }


def resave(text, change=lambda name, field: field, **dialect):
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    saved = io.StringIO()
    changed = [[change(*pair) for pair in zip(header, row, strict=True)] for row in rows]
    csv.writer(saved, **dialect).writerows([header, *changed])
    return saved.getvalue()


def as_german(name, field):
    if name.startswith("cost_") or name in ("score", "latency_seconds"):
        return field and f"{float(field):,.12g}".translate(str.maketrans(".,e", ",.E"))
    if name in ("weights", "candidates") and field and " " not in field:
        return f"{float(field):.2f}".replace(".", ",")
    return "03.03.2003" if name == "game" else field


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("chunk", [5, 1000])
def test_a_run_comes_back_from_its_export(cli, varied, form, chunk, monkeypatch):
    monkeypatch.setattr("harness.storage.decisions.CHUNK", chunk)
    monkeypatch.setattr(parsing, "_CHUNK", chunk)
    assert cli("export", varied, "-o", f"run.{form}").status == 0
    stored, export = read_run(Path(varied)), read_export(Path(f"run.{form}"))
    assert said(export.run) == said(stored)
    assert (export.run.header, export.run.commands) == (stored.header, stored.commands)
    assert (export.gaps, export.run.notes) == ((), ())
    for before, after in zip(stored.engines, export.run.engines, strict=True):
        for name in ("spec", "fingerprint", "seeds", "options", "note", "setups"):
            assert getattr(after, name) == getattr(before, name)
        assert sorted(after.latencies) == sorted(before.latencies)


def test_plain_pandas_reads_one_row_for_each_decision(cli, varied):
    for form in FORMATS:
        cli("export", varied, "-o", f"run.{form}")
    text, table = pd.read_csv("run.csv"), pd.read_parquet("run.parquet")
    lines = pd.read_json("run.jsonl", lines=True)
    for rows in (text, table, lines):
        assert " ".join(rows.columns) == (
            "engine seed game board depth class status move candidates weights score message "
            "transcript attempts cost_joules cost_steps latency_seconds latency_status machine run"
        )
        assert list(rows["seed"]) == 2 * (6 * [5] + 6 * [6])
        assert list(rows["depth"][:6]) == [depth(Board(cells)) for cells in OUTCOMES]
        assert list(rows["class"][:3]) == ["........x", ".......x.", "........x"]
        assert list(rows["score"][:3]) == pytest.approx([0.5, 1 / 3, 0.9])
        assert list(rows["run"].dropna().index) == [0, 12]
    assert list(table["weights"][2]) == lines["weights"][2] == [0.9]
    assert table["transcript"][0] == lines["message"][3] == AWKWARD


def test_an_untimed_run_always_exports_to_the_same_bytes(cli, run):
    for folder in ("one", "two"):
        run("-e", "random", "--suite", "sample:5", "--out", folder)
    assert cli("export", "one").out == cli("export", "two").out


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_report_from_an_export_is_that_of_the_run(cli, form):
    store("run", {"a": rules, "b": any_move}, "sample:30", seeds=2, timed=4)
    cli("export", "run", "-o", f"run.{form}")
    stored, exported = (
        cli("report", path, "--format", "markdown") for path in ("run", f"run.{form}")
    )
    assert "Boards/s" in stored.out
    assert exported == stored


@pytest.mark.parametrize("form", FORMATS)
def test_a_run_with_no_decision_exports_but_cannot_pass(cli, form):
    store("base", {"bot": rules}, "sample:5")
    store("new", {"bot": None}, "sample:5")
    assert cli("export", "new", "-o", f"new.{form}").status == 0
    ran = cli("compare", "base", f"new.{form}")
    assert (ran.status, "no decisions" in ran.err) == (2, True)


@pytest.mark.parametrize("name", ["export.csv", "export.jsonl", "export.parquet"])
def test_an_export_of_the_first_release_reads(cli, name):
    export = read_export(VERSION_1 / name)
    assert said(export.run) | {"broken.py:choose": []} == said(read_run(VERSION_1))
    ran = cli("compare", VERSION_1, VERSION_1 / name, "--min-coverage", 1, "--max-cost-increase", 0)
    assert (ran.status, "does not say what its run was meant to hold" in ran.out) == (0, True)


@pytest.mark.parametrize("suite", ["canonical", "sample:30", "decisive:30"])
def test_the_suite_of_an_old_export_is_recognised(cli, suite):
    store("run", {"bot": rules}, suite, seed=4)
    rows = pd.read_csv(io.StringIO(cli("export", "run").out))
    rows.loc[:, :"machine"].to_csv("old.csv", index=False)
    words = ("--table", "accuracy", "--format", "json")
    stored, old = (cli("report", path, *words).by_engine["bot"] for path in ("run", "old.csv"))
    assert old == stored | {"runs_on": None}


@pytest.mark.parametrize("row_end", ["\n", "\r\n"])
def test_the_bare_carriage_return_of_an_old_export_stays_in_its_message(row_end):
    rows = [
        "engine,seed,game,board,status,move,candidates,score,message,latency_seconds,machine",
        'bot,0,"3,3,3",x........,error,,,0.0,loading 10%\rfailed\r,,',
        'bot,0,"3,3,3",.x.......,ok,4,4,1.0,,,',
    ]
    Path("old.csv").write_bytes((row_end.join(rows) + row_end).encode())
    found = said(read_export(Path("old.csv")).run)["bot"]
    assert [outcome.message for *_, outcome in found] == ["loading 10%\rfailed\r", None]


def test_an_old_export_vouches_for_no_more_once_it_is_exported_again(cli):
    cli("export", VERSION_1 / "export.csv", "-o", "again.parquet")
    [note] = read_export(Path("again.parquet")).run.notes
    assert note.startswith("again.parquet does not say what its run was meant to hold")


def test_a_ragged_old_export_fails_as_the_new_side(cli):
    store("run", {"a": rules, "b": rules}, "sample:6", seeds=2)
    rows = pd.read_csv(io.StringIO(cli("export", "run").out))
    rows.loc[:20, :"machine"].to_csv("old.csv", index=False)
    assert cli("compare", "run", "old.csv").status == 1
    assert cli("compare", "old.csv", "run").status == 0


@pytest.mark.parametrize(
    "save",
    [
        lambda text: resave(text).encode("utf-8-sig"),
        lambda text: resave(text, delimiter="\t").encode("utf-16"),
        lambda text: resave(text, as_german, delimiter=";").encode("utf-8"),
        lambda text: resave(text, as_german, quoting=csv.QUOTE_ALL).encode(),
        lambda text: f"sep=,\nMy results\n\n{text},,,\n\n".encode(),
        lambda text: gzip.compress(text.encode("utf-16")),
    ],
)
def test_an_export_saved_by_a_spreadsheet_reads_the_same(cli, varied, save):
    Path("saved.csv").write_bytes(save(cli("export", varied).out))
    export = read_export(Path("saved.csv"))
    assert said(export.run) == said(read_run(Path(varied)))
    assert not export.gaps


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("cp1252"),
        lambda text: re.sub(",+$", "", text, flags=re.MULTILINE).encode(),
        lambda text: pd.read_csv(io.StringIO(text)).sort_values("board").to_csv().encode(),
        lambda text: (
            pd.DataFrame(text.splitlines()[1:], columns=[text.splitlines()[0]])
            .to_csv(index=False, sep=";")
            .encode()
        ),
    ],
    ids=["code page", "short rows", "sorted, with an index", "all in one column"],
)
def test_a_rearranged_export_still_passes(cli, save):
    store("run", {"Zoë": rules, "b": any_move}, "sample:20", timed=2)
    Path("saved.csv").write_bytes(save(cli("export", "run").out))
    flags = ("--min-coverage", 1, "--max-cost-increase", 0, "--max-latency-increase", 0)
    assert cli("compare", "run", "saved.csv", *flags) == cli("compare", "run", "run", *flags)


def test_a_label_that_was_edited_keeps_its_record(cli):
    store("run", {"a": rules, "b": any_move}, "sample:5")
    text = resave(cli("export", "run").out, lambda n, f: f.upper() if n == "engine" else f)
    Path("saved.csv").write_text(text)
    export = read_export(Path("saved.csv"))
    assert [(e.label, e.spec) for e in export.run.engines] == [
        ("A", "a.py:choose"),
        ("B", "b.py:choose"),
    ]


def test_exports_of_unlike_runs_pasted_together_claim_neither_run(cli):
    store("one", {"a": rules}, "sample:5")
    store("two", {"b": rules}, "sample:9")
    frames = [pd.read_csv(io.StringIO(cli("export", folder).out)) for folder in ("one", "two")]
    pd.concat(frames).to_csv("both.csv", index=False)
    assert "more than one run" in read_export(Path("both.csv")).run.notes[0]
    assert cli("compare", "both.csv", "two", "--allow-missing").status == 0


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("status", "fine", '"fine" is not a status'),
        ("board", "xx.xx....", "cannot arise in play"),
        ("candidates", "0", "x........"),
        ("candidates", "01/02/2004", "line 2: .* no list of cells.* spreadsheet"),
        ("cost_steps", "12-May", 'line 2: the cost_steps "12-May" is not a number'),
        ("cost_steps", "0,5", "mixes decimal marks"),
        ("seed", "", "line 2 has no seed"),
        ("seed", "0.5", 'line 2: seed cannot be "0.5"'),
        ("engine", "", "line 2 has no engine"),
        ("latency_seconds", "-1", "line 2: .* latency"),
        ("run", '{"format":1', 'line 2: .*"run"'),
        ("run", '{"format":99}', "newer noughts"),
    ],
)
def test_a_spoilt_export_is_refused_with_the_cause(cli, column, value, cause):
    store("run", {"bot": rules}, ["x........"])
    text = resave(cli("export", "run").out, lambda name, field: value if name == column else field)
    Path("spoilt.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_export(Path("spoilt.csv"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no decisions"),
        ("board,move\nx........,4\n", "no header"),
        ('engine,seed,game,board,status\na,0,"3,3,3",x........,ok\n', 'no column "candidates"'),
        ("engine,seed,game,board,status,candidates\na,0,333,x........,ok,4\n", "spreadsheet"),
        (
            "engine;seed;game;board;status;candidates;cost_n\na;0;3,3,3;x........;ok;4;1.500\n",
            "decimal mark or a thousands separator",
        ),
        (
            'engine,seed,game,board,status,move,candidates\na,0,"4,4,3",x...............,ok,1,12\n',
            'line 2: the move 1 .* is not one of "12"',
        ),
        ('{"engine": "a"}\n\n[1]\n', "line 3 is not one JSON object"),
        ('{"seed": 0}\n{"seed": "x"}\n', 'the column "seed" must hold numbers'),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_another_file_is_refused_with_the_cause(text, cause):
    Path("file.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_export(Path("file.csv"))


@pytest.mark.parametrize("form", FORMATS)
def test_an_export_cut_at_any_byte_never_passes(cli, form):
    store("run", {"a": rules, "b": any_move}, ["x........", ".x......."])
    cli("export", "run", "-o", f"run.{form}")
    data = Path(f"run.{form}").read_bytes()
    ends = {*range(0, len(data) - 2, len(data) // 6), *range(len(data) - 62, len(data) - 2, 12)}
    for end in ends:
        Path("cut").write_bytes(data[:end])
        assert cli("compare", "run", "cut", "--allow-missing").status in (1, 2), end


def test_an_export_is_told_from_other_files(cli, varied, write):
    for form in FORMATS:
        cli("export", varied, "-o", f"run.{form}")
        assert is_export(Path(f"run.{form}"))
    assert is_export(VERSION_1 / "export.csv")
    assert not is_export(write("moves.csv", "engine,board,move\na,x........,4\n"))
    assert not is_export(write("moves.jsonl", '{"board": "x........", "move": 4}\n'))
    assert not is_export(Path("nowhere.csv"))


@pytest.mark.parametrize("name", ["wrong.csv", "wrong.jsonl"])
def test_mistakes_are_positions_for_another_run(cli, name):
    def errs_late(board, seed):
        return answer([1]) if seed and board.cells == "o...x.x.." else rules(board, seed)

    boards = ["o...x.x..", "xx.oo....", "x...o...x", "x........"]
    store("run", {"bot": errs_late, "other": any_move}, boards, seeds=2)
    assert cli("export", "run", "--mistakes", "--engine", "bot", "-o", name).status == 0
    records = read_file(Path(name), None, FileFlags(), with_moves=False).records
    found = [record.board.cells for record in records]
    assert found == ["o...x.x..", "x...o...x"]
    assert cli("compare", "run", name, "--allow-missing").status == 1


def test_mistakes_give_the_worst_answer_and_the_right_ones(cli):
    store("run", {"bot": rules, "other": any_move}, ["x...o...x", "x........"])
    ran = cli("export", "run", "--mistakes", "--format", "jsonl")
    rows = [json.loads(line) for line in ran.out.splitlines()]
    assert [(row["engine"], row["candidates"], row["optimal_moves"]) for row in rows] == [
        ("bot", [2, 6], [1, 3, 5, 7]),
        ("other", [1, 2, 3, 5, 6, 7], [1, 3, 5, 7]),
        ("other", [1, 2, 3, 4, 5, 6, 7, 8], [4]),
    ]


def test_an_engine_with_no_mistakes_is_said_to_have_none(cli):
    store("run", {"bot": rules}, ["xx.oo...."])
    ran = cli("export", "run", "--mistakes")
    assert (ran.status, len(ran.out.splitlines()), ran.err) == (0, 1, "bot made no mistakes.\n")
