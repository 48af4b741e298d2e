import pandas as pd
import pytest

from harness.storage.exports.spreadsheets import Numbers, cells


def read(score, cost):
    texts = pd.DataFrame({"score": [score], "cost": [cost]}, dtype=object)
    return Numbers(is_point_likely=False).read(texts)["cost"][0]


@pytest.mark.parametrize(
    ("score", "cost", "value"),
    [
        ("0.5", "1.234", 1.234),
        ("0,5", "1.234", 1234),
        ("0.5", "1,234", 1234),
        ("0,5", "1,234", 1.234),
        ("1", "0,125", 0.125),
        ("1", "1.234,5", 1234.5),
        ("1", "1\u202f234,5", 1234.5),
        ("1", "1'234.5", 1234.5),
        ("0,5", "2.5e-07", 2.5e-7),
        ("1", "1,56E-04", 1.56e-4),
        ("50,00%", "−12,5%", -0.125),
    ],
)
def test_a_number_is_read_by_the_decimal_mark_of_its_file(score, cost, value):
    assert read(score, cost) == value


@pytest.mark.parametrize(
    ("score", "cost", "cause"),
    [
        ("1", "1,234", "decimal mark or a thousands separator"),
        ("1.0", "3.333.333.333.333.330", "mixes decimal marks"),  # once 0.3333333333333333
        ("1", "01. Mai", "not a number"),
        ("1", "-", "not a number"),
    ],
)
def test_a_number_in_doubt_is_refused(score, cost, cause):
    with pytest.raises(ValueError, match=cause):
        read(score, cost)


def test_lists_of_cells_are_restored_only_where_that_is_certain():
    saved = ["4.0", "4,00", "2\u00a06", "[2, 6]", "[2 6]", "[]"]
    assert list(map(cells, saved)) == ["4", "4", "2 6", "2 6", "2 6", ""]
    for text in ("2,6", "2.6", "1.000", "01.02.2003"):
        with pytest.raises(ValueError, match="no list of cells"):
            cells(text)
