import csv
import gzip
import io
import json
import pickle
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.files.sheets import MAX_BYTES
from scenarios.game import STANDARD, Game
from scenarios.suites import Suite
from tests.scenarios.files.reading import read_moves, read_positions

SAMPLES = Path(__file__).with_name("samples")
PLAYED = [
    (row["board"], int(row["move"]))
    for row in csv.DictReader((SAMPLES / "expected.csv").read_text().splitlines())
]
EXPECTED = [(board, (move,)) for board, move in PLAYED]
COMPASS = [
    f"{r}-{c}-square" for r in ("top", "middle", "bottom") for c in ("left", "middle", "right")
]


def moves_in(path, base=None, game=STANDARD):
    return [(str(record.board), record.moves) for record in read_moves(path, game, base).records]


def boards_in(path, game=STANDARD):
    return [str(record.board) for record in read_positions(path, game).records]


def notes_on(path, base=None):
    return "\n".join(read_moves(path, STANDARD, base).notes)


def table(header, row, separator=","):
    """The expected positions, with `row(board, move)` giving the fields of each."""
    text = io.StringIO()
    rows = [row(board, move) for board, move in PLAYED]
    csv.writer(text, delimiter=separator).writerows([header, *rows] if header else rows)
    return text.getvalue()


def lines(line, header=""):
    return header + "".join(f"{line(board, move)}\n" for board, move in PLAYED)


def spelled(board, signs=(1, -1, 0)):
    return [signs["xo.".index(mark)] for mark in board]


def nested(cells, width=3):
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def mask(move):
    return [int(cell == move) for cell in range(9)]


def swapped(board):
    return board.translate(str.maketrans("xo", "ox"))


def numbered(stem, start=1):
    return [f"{stem}{number}" for number in range(start, start + 9)]


def frame():
    return pd.DataFrame(PLAYED, columns=["board", "move"])


RESAVINGS = {
    "as it is": lambda text: text.encode(),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252") + b"\x1a",
    "old mac": lambda text: text.replace("\n", "\r").encode("mac-roman"),
    "doubled returns": lambda text: text.replace("\n", "\r\r\n").encode(),
    "gzipped": lambda text: gzip.compress(text.encode()),
    "double spaced": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
}


@pytest.mark.parametrize("resave", RESAVINGS.values(), ids=RESAVINGS)
@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_every_sample_reads_as_expected_however_it_is_saved(sample, resave, save):
    path = save(resave(sample.read_text("utf-8-sig")), sample.name)
    assert moves_in(path) == EXPECTED
    assert boards_in(path) == [board for board, _ in PLAYED]


BOARD_SPELLINGS = {
    "upper case": str.upper,
    **{f"empty as {sign!r}": lambda b, s=sign: b.replace(".", s) for sign in "_-bE0 *"},
    "numbered from 0": lambda b: "".join(str(i) if m == "." else m for i, m in enumerate(b)),
    "digits": lambda b: "".join(spelled(b, "120")),
    "ellipsis": lambda b: b.replace("...", "…"),
    "padded": lambda b: f" {b}\u00a0",
    "spreadsheet text": lambda b: "'" + b.replace(".", "-"),
    "spreadsheet formula": lambda b: f'="{b}"',
    "emoji": lambda b: "".join(spelled(b, "❌⭕·")),
    **{f"rows by {s!r}": lambda b, s=s: s.join(nested(b)) for s in ["/", "|", " ", "\n", " / "]},
    **{f"cells by {s!r}": lambda b, s=s: s.join(b) for s in [",", ", ", " ", "|", ";"]},
    "rows of spaces": lambda b: "/".join(nested(b.replace(".", " "))),
    "drawn": lambda b: "\n-+-+-\n".join("|".join(row) for row in nested(b.replace(".", " "))),
    "bytes": lambda b: str(b.encode()),
    "rows of spaces by bars": lambda b: "|".join(nested(b.replace(".", " "))),
    "list": lambda b: str(spelled(b, ["X", "O", " "])),
    "list with nulls": lambda b: json.dumps(spelled(b, ["X", "O", None])),
    "list of rows": lambda b: json.dumps(nested(b.replace(".", " "))),
    "nested list": lambda b: str(nested(spelled(b, ["X", "O", ""]))),
    "nested spaces": lambda b: str(nested(spelled(b, ["X", "O", " "]))),
    "tuple": lambda b: str(tuple(spelled(b))),
    "numpy": lambda b: str(np.array(spelled(b), float)),
    "numpy grid": lambda b: str(np.array(spelled(b)).reshape(3, 3)),
    "numpy letters": lambda b: str(np.array(spelled(b, "XO "))),
}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("header", [None, ["board", "move"], ["Stellung", "Zug"]], ids=str)
@pytest.mark.parametrize("spell", BOARD_SPELLINGS.values(), ids=BOARD_SPELLINGS)
def test_a_board_may_be_spelled_in_many_ways(spell, header, separator, save):
    assert moves_in(save(table(header, lambda b, m: [spell(b), m], separator))) == EXPECTED


LAYOUTS = {
    "move first": lambda: table(None, lambda b, m: [m, *spelled(b)]),
    "player first": lambda: table(None, lambda b, m: [Board(b).to_move, *b, m]),
    "row numbers": lambda: frame().to_csv(header=False),
    "pandas": lambda: frame().to_csv(),
    "pandas, unnamed": lambda: pd.DataFrame([[*spelled(b), m] for b, m in PLAYED]).to_csv(),
    "pandas, printed": lambda: frame().to_string(),
    "r": lambda: frame().to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "markdown": lambda: frame().to_markdown(index=False),
    "savetxt": lambda: lines(
        lambda b, m: " ".join(f"{n:.18e}" for n in [*spelled(b), m]),
        "# " + " ".join([*numbered("c"), "move\n"]),
    ),
    "numbers as names": lambda: table([*numbered(""), "move"], lambda b, m: [*b, m]),
    "letters as names": lambda: table([*"abcdefghij"], lambda b, m: [*spelled(b, "xob"), m]),
    "reversed columns": lambda: table(["move", *numbered("c")[::-1]], lambda b, m: [m, *b[::-1]]),
    "column by column": lambda: table(
        [*(f"r{r}c{c}" for c in range(3) for r in range(3)), "move"],
        lambda b, m: [*b[0::3], *b[1::3], *b[2::3], m],
    ),
    "sorted keys": lambda: lines(
        lambda b, m: json.dumps(dict(zip(COMPASS, b, strict=True), move=m), sort_keys=True)
    ),
    "a column for each row": lambda: lines(lambda b, m: " ".join([*nested(b), str(m)])),
    "unquoted list": lambda: lines(lambda b, m: f"{spelled(b)},{m}"),
    "unquoted nested list": lambda: lines(lambda b, m: f"{nested(list(b))}, {m}", "board, move\n"),
    "colons": lambda: lines(lambda b, m: f"{b}: {m}"),
    "comments": lambda: lines(lambda b, m: f"# from a game, maybe\n{b}\t{m}"),
    "excel's hint": lambda: "sep=;\n" + table(["board", "move"], lambda b, m: [b, m], ";"),
    "title, no header": lambda: lines(lambda b, m: f"{b},{m}", "Games of 2024-01-01\n\n"),
    "decimal commas": lambda: table(["board", "move"], lambda b, m: [b, f"{m},0"], ";"),
    "exponents": lambda: table(["board", "move"], lambda b, m: [b, f"{m}E+00"]),
    "blanks between tabs": lambda: table(None, lambda b, m: [*spelled(b, [*"XO", ""]), m], "\t"),
    "numbered spare row": lambda: (
        table(["id", *numbered("c"), "move"], lambda b, m: [1, *spelled(b, [*"XO", ""]), m])
        + "13,,,,,,,,,,\n"
    ),
    "fenced": lambda: f"```json\n// remark\n{frame().to_json(orient='records')}\n```\n",
    "floats": lambda: table(["board", "move"], lambda b, m: [b, float(m)]),
    "extra columns": lambda: table(
        ["id", "next_board", "board", "legal_moves", "last_move", "Model move", "remark"],
        lambda b, m: [7, Board(b).play(m), b, Board(b).legal_moves, 4, m, 'a, "b"\nc'],
    ),
    "spare blank columns": lambda: table(None, lambda b, m: ["", b, m, *[""] * 12]),
    "mask": lambda: table(numbered("c") + numbered("m"), lambda b, m: spelled(b) + mask(m)),
    "mask first": lambda: table(numbered("y") + numbered("x"), lambda b, m: mask(m) + spelled(b)),
    "mask, no header": lambda: table(None, lambda b, m: spelled(b) + mask(m)),
    "mask as a list": lambda: table(["board", "move"], lambda b, m: [b, mask(m)]),
    "mask as digits": lambda: table(None, lambda b, m: [b, "".join(map(str, mask(m)))]),
    "row and column, no header": lambda: table(None, lambda b, m: [b, *divmod(m, 3)]),
    "legal moves, no header": lambda: table(None, lambda b, m: [b, Board(b).legal_moves, m]),
    "row and column": lambda: table(
        ["board", "row", "col"], lambda b, m: [b, m // 3 + 1, m % 3 + 1]
    ),
    **{
        f"json, {orient}": lambda orient=orient: frame().to_json(orient=orient, indent=1)
        for orient in ["records", "columns", "index", "split", "values", "table"]
    },
    "json, lists by name": lambda: json.dumps(frame().to_dict("list")),
    "json, by board": lambda: json.dumps(dict(PLAYED)),
    "json, wrapped": lambda: json.dumps({"tags": ["a"], "data": frame().to_dict("records")}),
    "json, by name": lambda: json.dumps({f"p{n}": pair for n, pair in enumerate(PLAYED)}),
    "json, by name, wrapped": lambda: json.dumps(
        {"meta": {"v": 1}, "all": {f"p{b}": {"state": b, "move": m} for b, m in PLAYED}}
    ),
    "json, by board, wrapped": lambda: json.dumps({"version": 2, "policy": dict(PLAYED)}),
    "parquet": lambda: frame().to_parquet(),
    "legal moves beside": lambda: table(
        ["board", "action_mask", "played"], lambda b, m: [b, [int(c == ".") for c in b], m]
    ),
    "next board beside": lambda: table(
        ["state", "next", "played"], lambda b, m: [spelled(b), spelled(Board(b).play(m)), m]
    ),
    "json lines of lists": lambda: lines(lambda b, m: json.dumps([*spelled(b), m])),
    "json lines, nested": lambda: lines(
        lambda b, m: json.dumps({"in": {"board": nested(list(b))}, "out": {"move": m}})
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_file_may_be_laid_out_in_many_ways(layout, save):
    assert moves_in(save(layout())) == EXPECTED


@pytest.mark.parametrize("name", ["plain.csv", "spreadsheet.csv", "numbered-cells.jsonl"])
def test_joined_files_keep_their_repeats(name, save):
    assert moves_in(save((SAMPLES / name).read_bytes() * 2)) == EXPECTED * 2


@pytest.mark.parametrize(
    ("text", "boards"),
    [
        ("x........", ["x........"]),
        ("_,_,_,_,X,_,_,_,_,O,0", ["....x...."]),
        ("         \n    X    \n", [".........", "....x...."]),
        ("board\n         \n    X    \n", [".........", "....x...."]),
        ("x........\n         \n", ["x........"]),
        ("123456789\n1234X6789\n", [".........", "....x...."]),
        ("1,2,3,4,5,6,7,8,9\n1,2,3,4,X,6,7,8,9\n", [".........", "....x...."]),
        ("1,2,3,4,5,6,7,8,9\n0,0,0,0,1,0,0,0,0\n", ["....x...."]),
        ("---------\n----x----\n", [".........", "....x...."]),
        ("[0, 0, 0, 0, 1, 0, 0, 0, 0]", ["....x...."]),
        ("[[1, 0, 0], [0, 0, 0], [0, 0, 0]]", ["x........"]),
        ('["x........", ".x......."]', ["x........", ".x......."]),
        ('{"1": "x........", "2": ".x......."}', ["x........", ".x......."]),
        ('{"easy": {"a": "x........", "b": ".x......."}}', ["x........", ".x......."]),
        ('{"board": "x........", "move": "banana"}', ["x........"]),
        ("x,x,x,x,o,o,x,o,o,positive\nx,o,b,b,b,b,b,b,b,negative\n", ["xo......."]),
    ],
)
def test_positions_need_no_moves(text, boards, save):
    assert boards_in(save(text)) == boards


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.glob("*.csv")))
def test_every_table_reads_without_its_last_column(name, save):
    text = re.sub(r"(?m)[,;][^,;\n]*$", "", (SAMPLES / name).read_text("utf-8-sig"))
    assert boards_in(save(text)) == [board for board, _ in PLAYED]


@pytest.mark.parametrize("separator", ",;| \t")
@pytest.mark.parametrize("header", [[], numbered("c"), ["board"]], ids=len)
def test_cells_alone_read_with_any_separator(separator, header, save):
    text = lines(lambda b, _: separator.join(b), separator.join(header) + "\n")
    if header == ["board"] and separator == ",":
        with pytest.raises(InputError, match="put quotes around"):
            boards_in(save(text))
    else:
        assert boards_in(save(text)) == [board for board, _ in PLAYED]


def test_notes_say_how_the_file_was_read():
    notes = notes_on(SAMPLES / "spreadsheet.csv")
    for part in ["semicolons", '"Cell 1" to "Cell 9"', '"Best Move"', "from 1", "1 title line"]:
        assert part in notes
    assert "swapped the colours of 12 boards" in notes_on(SAMPLES / "o-started.csv")


def test_where_only_o_ever_leads_it_is_taken_to_start_every_game_and_the_notes_say_so(save):
    path = save(table(None, lambda b, m: [swapped(b), m]))
    assert moves_in(path) == EXPECTED
    assert "o moves where x and o have as many marks" in notes_on(path)


def test_the_side_to_move_sorts_out_games_that_either_side_started(save):
    path = save("board,turn\nxo.......,x\nxo.......,o\no........,x\n")
    assert boards_in(path) == ["xo.......", "ox.......", "x........"]


def test_finished_boards_are_skipped_and_counted(save):
    path = save("board,move\nxxxoo....,\nxx.oo....,2\nxoxxoooxx,none\n")
    assert moves_in(path, 0) == [("xx.oo....", (2,))]
    assert "skipped 2 finished boards" in notes_on(path, 0)


def test_models_that_share_a_file_are_said_to_be_pooled(save):
    path = save("model,board,move\na,x........,4\nb,.x.......,0\n")
    assert re.search("give --player-column model", notes_on(path))


def test_merged_boards_are_counted(save):
    path = save("board,move\n" + "x........,4\n" * 4999 + ".x.......,0\n")
    assert "merged 4,998 repeats" in notes_on(path)
    assert "merged 4,998 repeats" in read_positions(path, STANDARD).notes[-1]
    assert "merged" not in notes_on(SAMPLES / "plain.csv")


def test_blank_cells_with_a_move_are_the_empty_board(save):
    path = save(";;;;;;;;;5\n;;;;X;;;;;1\n;;;;;;;;;\n")
    assert moves_in(path, 1) == [(".........", (4,)), ("....x....", (0,))]
    assert "1 row with no mark and no move, from line 3" in notes_on(path, 1)


def test_illegal_and_missing_moves_are_records(save):
    moves = ["1", "99", "0", "", "NaN", "banana", "4.5", "2 3", '"[5, 6, 5]"']
    path = save("board,move\n" + "".join(f"x........,{move}\n" for move in moves))
    assert [(r.moves, r.unreadable) for r in read_moves(path, STANDARD, 1).records] == [
        ((0,), None),
        ((98,), None),
        ((-1,), None),
        ((), None),
        ((), None),
        ((), "banana"),
        ((), "4.5"),
        ((1, 2), None),
        ((4, 5), None),
    ]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("....x....,0\nx........,4\n", [0, 4]),
        ("....x....,9\nx........,5\n", [8, 4]),
        ("x23456789,5\n", [4]),
        (lines(lambda b, m: f"{b},{m}") + "x........,9\n", [move for _, move in PLAYED] + [9]),
    ],
)
def test_the_base_is_inferred_where_the_file_settles_it(text, cells, save):
    assert [moves[0] for _, moves in moves_in(save(text))] == cells


@pytest.mark.parametrize(
    "text",
    [
        "....x....,4\n",
        "....x....,0\n....x....,9\n",
        ".x.......,1\n..x......,2\n...x.....,3\n....x....,4\n.....x...,5\nxo..x....,4\n"
        "......x..,6\n.......x.,0\n",  # legal only from 1, but for a move that is 0
    ],
    ids=repr,
)
def test_otherwise_it_is_asked_for(text, save):
    path = save(text)
    with pytest.raises(InputError, match="--move-base"):
        moves_in(path)
    assert moves_in(path, 0)[0][1][0] == moves_in(path, 1)[0][1][0] + 1
    assert boards_in(path)


def test_a_base_that_the_file_belies_is_obeyed_with_a_warning():
    assert "found 8 moves illegal" in notes_on(SAMPLES / "plain.csv", 1)


def test_an_export_of_one_engine_reads_as_any_other_file(save):
    text = (
        "engine,seed,game,board,status,move,candidates,message,inferences\n"
        'a,0,"3,3,3",x........,ok,2.0,1 2,,7\na,1,"3,3,3",x........,timeout,,,too slow,\n'
    )
    with pytest.raises(InputError, match="several engines"):
        moves_in(save(text.replace("a,1", "b,0")))
    export = save(text)
    assert moves_in(export) == [("x........", (1, 2)), ("x........", ())]
    with pytest.raises(InputError, match="the boards are of game 3,3,3, not 3,3,2"):
        read_positions(export, Game(3, 3, 2))


@pytest.mark.parametrize("game", [Game(3, 4, 3), Game(2, 3, 2), Game(1, 5, 3)], ids=str)
@pytest.mark.parametrize("form", ["text", "rows", "columns", "nested", "numbered"])
def test_other_games_read_alike(game, form, save):
    boards = list(Suite.named("sample:20", game))
    spell = {
        "text": lambda b: [b],
        "rows": lambda b: ["/".join(nested(b, game.columns))],
        "columns": spelled,
        "nested": lambda b: [nested(spelled(b), game.columns)],
        "numbered": lambda b: [[m if m != "." else i for i, m in enumerate(b, 1)]],
    }[form]
    text = io.StringIO()
    csv.writer(text).writerows([*spell(str(b)), b.legal_moves[-1] + 1] for b in boards)
    expected = [(str(board), board.legal_moves[-1:]) for board in boards]
    assert moves_in(save(text.getvalue()), 1, game) == expected


def test_a_grid_of_the_wrong_shape_is_refused(save):
    with pytest.raises(InputError, match="not a board of game 3,4,3"):
        boards_in(save(json.dumps({"board": nested([0] * 12, 3)})), Game(3, 4, 3))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("board,move\n", "no rows"),
        ("Dear diary,\nnothing today.\n", "line 1: found no board of game 3,3,3"),
        ("xxxoo....,5\n", "every board is finished"),
        ("x........,0\nxxx.oo.o.,3\n", "line 2: .* o moved after x had won"),
        ("xxxx.....,0\nx........,0\n", "line 1: .* x has 4 marks and o has 0"),
        ("xo......,4\nx........,0\n", 'line 1: "xo......" is not a board'),
        ("xo..?....,4\nx........,0\n", "line 1: .* is not a board"),
        ("x,o,?,.,.,.,.,.,.,4\nx,.,.,.,.,.,.,.,.,4\n", "line 1: .* is not a board"),
        ("board,move\n,4\nx........,4\n", 'line 2: "" is not a board'),
        ("board,move\nx...............,1\n", "line 2: .* needs 9 cells"),
        ("board,move\n10000,1\n", "line 2: .*leading zeros"),
        ("board,move\nXO  X,3\n", "line 2: .*trimmed"),
        ("x . . . . . . . . 4\nx o\n", "line 2: a cell is blank"),
        ("x,.,.,.,.,.,.,.,.,4\n,,,,,,,,,4\n", "line 2: the board is missing"),
        ("#REF!,o,.,.,.,.,.,.,.,4\nx,.,.,.,.,.,.,.,.,4\n", "line 1: .* is not a board"),
        ("(1),1,(1),1,0,0,0,0,0,4\n1,0,0,0,0,0,0,0,0,4\n", "line 1: .* is not a board"),
        ("x0.......,4\n", "line 1: the board mixes notations"),
        ("board,move\nx........,1,2\n", "line 2: the row has 3 fields"),
        ('board,move,note\nx........,1,"so\n.x.......,0,\n', "line 2: a quotation mark"),
        ("board,player,move\nx........,x,4\n", "line 2: x is said to be the side to move"),
        ("before,after,move\nx........,x...o....,4\n", 'could be in column "before" or'),
        ("board,action,answer\nx........,4,5\n", 'could be in column "action" or'),
        ("x........,4,5\n", "could be in column 2 or in column 3"),
        ("board\nx........\n", "no column of moves"),
        (table(["board", "value"], lambda b, m: [b, m % 3 - 1]), "no column of moves"),
        (table(None, lambda b, m: [b, m % 2]), "no column of moves"),
        ("board,move\nx........,b2\n", 'line 2: "b2" is not a cell number'),
        (table(["board", "move"], lambda b, m: [b, divmod(m, 3)]), "a row and a column"),
        ('{"board": "x........"}\n{"board": }\n', "line 2: not valid JSON"),
        ('[\n{"board": "x........"},\n{"board": "xx......."}]', "line 3: .* cannot arise"),
        ('[{"board": "x........"}, {"board": "xx......."}]', "line 1, item 2: .* cannot arise"),
        ('{"x........": 1, "x........": 2}', "has two values"),
        ('{"a": ' * 100_000, "nested too deeply"),
        ("\n" * 500_001, "500,000 lines"),
        ("x," * 1001, "line 1: .* 1,000 columns"),
        ("0,0,0,0,1,0,0,0,0,0\n", "could be in columns 1 to 9 or in columns 2 to 10"),
        *((pickle.dumps({"a": 1}, protocol), "a pickle") for protocol in range(6)),
        ("board,move\nx........," + "1 " * 4_000_000, "line 2: .* has 8,000,000 characters"),
        ("x........," + "4" * 8_000_000, "line 1: .* has 8,000,000 characters"),
        (json.dumps({"x........": dict.fromkeys(range(20_000), 1)}), "limit is 100,000"),
        (b"PK\x03\x04...", "workbook"),
        (b"x........,4\n\0\0\1", "not text"),
        ("x........,4\n".encode("utf-16-be"), "UTF-16 with no mark. Save it as UTF-8"),
        (gzip.compress(b"x........,4\n", mtime=0)[:-9], "gzip, but is damaged"),
        (b"PAR1...", "Parquet, but is damaged"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_doubtful_file_is_refused_with_its_name_and_the_cause(content, message, save):
    with pytest.raises(InputError, match=rf"moves\.csv.*{message}"):
        moves_in(save(content), 0)


def test_a_file_that_unpacks_past_the_limit_is_refused(save):
    with pytest.raises(InputError, match="20 MB"):
        boards_in(save(gzip.compress(b" " * (MAX_BYTES + 1), 1)))


def test_a_missing_file_a_folder_and_an_oversized_file_are_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, message in [("gone", "No such file"), ("", "directory"), ("huge.csv", "20 MB")]:
        with pytest.raises(InputError, match=message):
            boards_in(tmp_path / name)


PIECES = [*'xo.,;\t\n "[]{}:01-', "x........", "board", "move", '"board":', "null", "²", "٣"]
PIECES += ["4", "8", "0.5", "q", "game", "(", ")", "0," * 9, '"x........":', "moves"]


@given(
    st.binary() | st.lists(st.sampled_from(PIECES)).map("".join),
    st.sampled_from([None, Game.parse("3,3,3,gravity")]),
    st.sampled_from([None, 0]),
)
def test_any_file_gives_playable_boards_or_a_message(save, content, game, base):
    with suppress(InputError):
        records = read_moves(save(content), game, base).records
        assert records
        assert not any(record.board.is_finished for record in records)
