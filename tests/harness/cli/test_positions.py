import csv
import io
import json

from scenarios.board import Board
from scenarios.game import STANDARD
from tests.truth import depth


def test_each_position_has_its_depth_and_its_class(cli):
    rows = list(csv.DictReader(io.StringIO(cli("positions", "--suite", "deep").out)))
    assert [int(row["depth"]) for row in rows] == [depth(Board(row["board"])) for row in rows]
    class_of = {row["board"]: row["class"] for row in rows}
    for cells, name in class_of.items():
        images = {Board(cells).transformed(symmetry).cells for symmetry in STANDARD.symmetries}
        assert name in images
        assert {class_of[image] for image in images} == {name}


def test_json_lines_give_them_too(cli):
    last = cli("positions", "--suite", "graded:1", "--format", "jsonl").out.splitlines()[-1]
    row = json.loads(last)
    assert (row["depth"], row["decisive"], len(row["class"])) == (6, True, 9)
