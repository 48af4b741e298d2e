import gzip

import pandas as pd
import pytest

from harness.storage.exports import parsing

HEADER = "engine,seed,game,board,status,candidates"
ROW = '{},0,"3,3,3",x........,ok,4'
WRITERS = {
    "csv": lambda rows: rows.to_csv(index=False).encode(),
    "jsonl": lambda rows: rows.to_json(orient="records", lines=True).encode(),
    "parquet": lambda rows: rows.to_parquet(),
}


def chunks_of(data, folder):
    (folder / "export").write_bytes(data)
    return list(parsing.read_chunks(folder / "export"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped"])
@pytest.mark.parametrize("form", WRITERS)
def test_a_chunk_is_bounded_in_bytes(form, pack, tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "_CHUNK_BYTES", 100_000)
    transcripts = [None] * 500 + ["long\n" * 200] * 1000  # alike, so Parquet stores just one
    rows = pd.DataFrame({"engine": "a", "board": "x........", "transcript": transcripts})
    chunks = chunks_of(pack(WRITERS[form](rows)), tmp_path)
    assert max(chunk["transcript"].count() for chunk in chunks) < 250
    assert list(pd.concat(chunks)["transcript"].dropna()) == transcripts[500:]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_the_first_accent_may_come_late(encoding, tmp_path, monkeypatch):
    monkeypatch.setattr("scenarios.text._BLOCK", 100)
    labels = ["a"] * 20 + ["Zoë"] * 20
    text = "\r\n".join([HEADER, *map(ROW.format, labels)])
    assert list(chunks_of(text.encode(encoding), tmp_path)[0]["engine"]) == labels


def test_utf_16_with_no_mark_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(ValueError, match="Save it as UTF-8"):
        chunks_of(HEADER.encode("utf-16-le"), tmp_path)


@pytest.mark.parametrize("form", WRITERS)
def test_counters_that_differ_by_a_space_both_survive(form, tmp_path):
    rows = pd.DataFrame({"engine": ["a"], "board": "x........", "cost_n": 1, "cost_n ": 2})
    [chunk] = chunks_of(WRITERS[form](rows), tmp_path)
    assert (chunk["cost_n"].item(), chunk["cost_n "].item()) == (1, 2)


def test_the_padding_of_a_header_is_no_part_of_a_counters_name(tmp_path):
    [chunk] = chunks_of(b"engine , board , cost_n \na, x........, 1\n", tmp_path)
    assert chunk["cost_n"].item() == 1
