import csv
import io

import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from harness.storage.csv_text import to_csv, unguard


@given(st.text("a,\"'=-1 \t\r\né"))
@example("loading 10%\rloading failed")
@example("ends\r\n")
def test_any_text_comes_back_from_a_csv_reader(text):
    written = to_csv(pd.DataFrame({"count": [1], "text": [text]}))
    _, (count, field) = csv.reader(io.StringIO(written, newline=""))
    assert (count, unguard(field)) == ("1", text)


def test_a_formula_is_guarded_but_a_number_is_not():
    frame = pd.DataFrame({"text": ["=1+1", "-1 9", None], "cost": [-1.5, 2, 3]})
    assert to_csv(frame) == "text,cost\n'=1+1,-1.5\n-1 9,2.0\n,3.0\n"
