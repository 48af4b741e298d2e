"""What goes into the page, and how much."""

import html
import json
import re
from dataclasses import replace
from functools import reduce

import pytest

from engines.llm.decisions import decision_from
from engines.llm.replies import ModelReply
from harness.analysis.results import Results
from harness.execution.verdict import judge
from harness.reporting.page import explorer, render
from harness.reporting.plots import figures
from harness.reporting.report import Report
from harness.reporting.tables.measures import REACH_TERM
from scenarios.board import Board
from tests import truth


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def text_of(page):
    body = page[page.index("<body>") : page.index("<script")]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def model_giving(*replies):
    def play(board, seed):
        outcome = judge(decision_from(board, "[prompt]\nQ", replies), board, seed)
        row = {name: getattr(outcome, name) for name in ("status", "candidates", "message")}
        row |= {f"cost_{name}": share for name, share in outcome.costs.items()}
        weights = " ".join(map(str, outcome.weights or ()))
        return row | {"weights": weights, "transcript": outcome.transcript}

    return play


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
        is_wrong = truth.depth(board) == 6
        cells = board.legal_moves if is_wrong else truth.optimal_moves(board)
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
        return {"status": "error"} if truth.depth(board) == 7 else board.legal_moves

    monkeypatch.setattr(explorer, "MOST_BOARDS", 200)
    page = render(made_up({"bot": rarely_crashing}, "graded:100", "3,4,3"), [])
    data = data_in(page)
    assert len(data["boards"]) <= 200 + 12
    assert data["depths"].count(7) == 17
    assert set(data["depths"]) == set(range(1, 9))
    assert f"holds {len(data['boards'])} boards of the run's 623" in page


@pytest.mark.parametrize("game", ["3,3,3", "3,3,3,misere", "3,4,3,gravity"])
def test_every_mistake_has_a_proof_that_ends_within_its_depth(made_up, game):
    players = {"first": lambda b, _: b.legal_moves[:1], "last": lambda b, _: b.legal_moves[-1:]}
    report = made_up(players, "graded:10", game)
    data, proved = data_in(render(report, [])), 0
    for engine in data["engines"]:
        for index, at in enumerate(engine["answer_indices"]):
            board = Board(data["boards"][index], report.results.game) if at >= 0 else None
            if board and (move := engine["answers"][at]["cells"][0]) not in (
                optimal := truth.optimal_moves(board)
            ):
                [moves] = [m for m in data["proofs"][str(index)] if m[0] in (move, *optimal)]
                winner = reduce(Board.play, moves, board).winner
                assert winner == (board.opponent if moves[0] == move else board.to_move)
                assert len(moves) <= truth.depth(board)
                proved += 1
    assert proved > 20


def test_each_long_reply_keeps_its_heading_verdict_and_last_line(made_up):
    endings = ["Answer: 4", "I give up.", "Answer: 2"]
    model = model_giving(*(ModelReply(f"{'Let me see. ' * 308}\n{end}") for end in endings))
    [engine] = data_in(render(made_up({"model": model}, "graded:1"), []))["engines"]
    assert len(engine["transcripts"]) == 6
    for transcript in engine["transcripts"].values():
        replies = [part.splitlines() for part in transcript.split("\n\n")[1:]]
        assert len(transcript) <= 6000
        assert [lines[-1] for lines in replies] == endings
        assert replies[0][0] == "[reply 1 of 3: cell 4]"
        assert replies[1][0].startswith("[reply 2 of 3: no move")


def test_the_counts_of_failures_agree_and_have_their_units(made_up):
    silent = [ModelReply("Hm."), ModelReply("I", is_cut_off=True)]

    def model(board, seed):
        last = "Hm." if truth.depth(board) == 1 else f"Answer: {board.legal_moves[0]}"
        return model_giving(*silent, ModelReply(last))(board, seed)

    report = made_up({"model": model}, "graded:2", seeds=2)
    [row], text = report.table("failures").records, text_of(render(report, []))
    assert (row["no_move"], row["no_move_boards"]) == (4, 12)
    assert "No move on 12 boards: 4 failed decisions, and 20 other decisions in part" in text
    assert re.findall(r"(\d+) decisions?: the reply", text) == ["24"]


def test_each_definition_and_footnote_stands_once_and_no_flag_is_advised(made_up):
    made = made_up({"tuned": lambda b, _: b.legal_moves, "plain": lambda b, _: b.legal_moves[:1]})
    tuned, plain = made.results.run.engines
    tuned = replace(tuned, footnote="Its weights were tuned", summary="Plays <any> move.")
    report = Report(Results(replace(made.results.run, engines=(tuned, plain))))
    plots = figures(report)
    text = text_of(render(report, plots))
    for words in ("Its weights were tuned", str(REACH_TERM)):
        assert text.count(words) == 1
    assert "tuned: Plays <any> move." in text.partition("Explore and play Choose")[0]
    assert "Its weights were tuned" in plots[0].figure.get_supxlabel()
    assert " --" not in text


def test_weight_on_a_full_column_is_told_by_the_column(made_up):
    def topmost(board, seed):
        cells = sorted({0, board.legal_moves[-1]})
        return {"candidates": cells, "weights": " ".join([f"{1 / len(cells)}"] * len(cells))}

    data = data_in(render(made_up({"bot": topmost}, "graded:10", "3,4,3,gravity"), []))
    [engine], seen = data["engines"], set()
    for board, at in zip(data["boards"], engine["answer_indices"], strict=True):
        for failure in engine["answers"][at].get("failures", []) if at >= 0 else []:
            seen.add((board[0] == ".", failure["message"]))
    floating = "a mark in column 1 does not land on cell 0"
    assert seen == {(False, "column 1 is full"), (True, floating)}
