"""What goes into the page, and how much."""

import json
import re

import pytest

from harness.reporting.page import explorer, render
from scenarios import oracle


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_the_pages_answers_add_up_to_the_reports_accuracy(made_up):
    def wavering(board, seed):
        cells = board.legal_moves
        if seed == 0 or len(cells) == 1:
            return cells
        return {"candidates": [cells[0], cells[-1], 11], "weights": "0.5 0.25 0.125"}

    report = made_up({"bot": wavering}, "canonical", seeds=2)
    data = data_in(render(report, []))
    [engine] = data["engines"]
    scores = []
    for index, values in zip(engine["answer_indices"], data["values"], strict=True):
        if index >= 0:
            cells = engine["answers"][index]["cells"]
            chances = engine["answers"][index].get("chances") or [1 / len(cells)] * len(cells)
            played = zip(cells, chances, strict=True)
            scores.append(sum(chance for cell, chance in played if values[cell] == max(values)))
    assert sum(scores) / 627 == pytest.approx(report.records[0]["accuracy"], abs=1e-3)


def test_transcripts_are_bounded_and_wrong_answers_come_first(made_up):
    def wordy(board, seed):
        is_wrong = oracle.depth(board) == 6
        cells = board.legal_moves if is_wrong else oracle.optimal_moves(board)
        return {"candidates": cells, "transcript": f"{board.cells} {'<中>' * 5000} Answer: 4"}

    page = render(made_up({"bot": wordy}, "canonical"), [])
    data = data_in(page)
    [engine] = data["engines"]
    assert len(page.encode()) < 2_400_000
    deepest = [i for i, depth in enumerate(data["depths"]) if depth == 6]
    asked = [index for index in deepest if engine["answer_indices"][index] >= 0]
    assert asked
    for index in asked:
        pattern = rf"{re.escape(data['boards'][index])} .*characters are left out.* Answer: 4"
        assert re.fullmatch(pattern, engine["transcripts"][str(index)], re.S)


def test_a_large_run_keeps_its_rare_failures_and_every_depth(made_up, monkeypatch):
    def rarely_crashing(board, seed):
        return {"status": "error"} if oracle.depth(board) == 7 else board.legal_moves

    monkeypatch.setattr(explorer, "MOST_BOARDS", 200)
    page = render(made_up({"bot": rarely_crashing}, "graded:100", "3,4,3"), [])
    data = data_in(page)
    assert len(data["boards"]) <= 200 + 12
    assert data["depths"].count(7) == 17
    assert set(data["depths"]) == set(range(1, 9))
    assert f"holds {len(data['boards'])} of the run's 623" in page
