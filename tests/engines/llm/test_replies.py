import json
import re
from pathlib import Path

import pytest

from engines.llm.decisions import decision_from, recorded_decision
from engines.llm.replies import ModelReply, NoMove, read_answer, text_of
from harness.execution.verdict import judge
from harness.model.outcome import shortened
from scenarios.board import Board
from scenarios.game import STANDARD, Game

ENDINGS = Path(__file__).with_name("endings.jsonl").read_text("utf-8").splitlines()


def read(text):
    return read_answer(ModelReply(text), STANDARD)


@pytest.mark.parametrize("row", list(map(json.loads, ENDINGS)), ids=lambda row: row["player"])
def test_real_endings(row):
    decision = recorded_decision(row["reply"], Board(row["board"]))
    assert decision.candidates == ([] if row["right"] is None else [row["right"]])


@pytest.mark.parametrize(
    "text",
    [
        "Answer: 4",
        "answer:4",
        "ANSWER : 4.",
        "**Answer: 4**",
        "**Answer:** 4",
        "__Answer__: `4`",
        "### Final Answer: **4**",
        "> - Answer: cell 4",
        "3. Answer: [4]",
        '✅ "Answer: 4"',
        "```\nAnswer: 4\n```",
        r"Answer: $\boxed{4}$",
        r"Answer: \(4\)",
        "Cells 0 and 8 are taken.\r\nAnswer: 4\r\n\r\n",
        "Answer: 2\nNo, that loses.\nAnswer: 4\nGood luck in game 2!",
        "<think>\nAnswer: 2\n</think>Answer: 4",
        "Answer: 2\n</think>\nAnswer: 4",
        "Answer: 4\n<THINKING>\nAnswer: 2\n</THINKING>",
        "Answer: 4\n[THINK]\nAnswer: 2",
        "<|channel|>analysis<|message|>\nAnswer: 2\n<|end|>"
        "<|start|>assistant<|channel|>final<|message|>Answer: 4<|return|>",
        "<|channel|>analysis<|message|>Answer: 2<|end|>Answer: 4",
        "<seed:think>Answer: 2</seed:think>Answer: 4<seed:eos>",
        "Answer: 4\n<|begin_of_thought|>Answer: 2<|end_of_thought|>",
        "<|START_THINKING|>Answer: 2<|END_THINKING|><|START_RESPONSE|>Answer: 4<|END_RESPONSE|>",
        "Answer: 4\n◁think▷Answer: 2◁/think▷",
        'Answer: 4\n<reasoning effort="high">Answer: 2',
        "<think>I may write <analysis> or <think>. Answer: 2</think>Answer: 4",
        "[Analysis]\nI [think] hard [/think].\n[Analysis]\nAnswer: 4",
        "<no_think>Answer: 4",
        "Answer: 4<\uff5cend▁of▁sentence\uff5c>",
        "Answer: 4</s>",
        "Answer: 4[|endofturn|]",
        "Answer: 4<end_of_turn>\n",
        "<b>Answer:</b>&nbsp;<4>",
        "Answer:\n\n- 4",
        "Answer:\n```text\n4\n```",
        "Answer: \uff14。",
        "Answer: 4 ✅",
        '{"answer": 4}',
        "| **Answer:** | 4 |",
        "### ✅ Final Answer\n\n\\[\n\\boxed{4}\n\\]",
        "**5. Final answer** 4",
        "Answer: 4\nFinal answer.",
        "Answer: 4\nFinal answer given above.",
        r"Final Answer: The final answer is $\boxed{4}$.",
        r"\textbf{Answer:}\; \color{red}{4}",
    ],
)
def test_the_last_answer_line_outside_the_thinking_counts(text):
    assert read(text) == 4


@pytest.mark.parametrize(
    "text",
    [
        "4",
        "The best move is 4.",
        "<answer>4</answer>",
        "<analysis>Answer: 4</analysis>The centre.",
        "<think><analysis>a</analysis>Answer: 4</think>The centre.",
        "Answer: 4<channel|>The centre.",
        "Answer: 4<|end|><|start|>assistant<|channel|>final<|message|>The centre.",
        "Answer: 4\n## Final answer\nI cannot decide",
        "Answer: <b>4</b> or 5",
        "Answer: .4",
        "Answer: −4",
        "Answer: 4²",
        "Answer: column 4",
        r"Answer: \frac{1}{4}",
        "Answer:",
        "Answer: N",
        "Answer:\nI take 4 or 5",
        "Answer: four",
        "Answer: 4 or 5",
        "Answer: 4 loses",
        "Answer: (1, 1)",
        "Answer: 1*2",
        "Answer: 4.5",
        "Answer: 4-5",
        "Answer: 4?",
        "Answer: ~~4~~",
        "Answer: ٤",
        "Answer: 4\nAnswer: I cannot decide",
        "<think>\nAnswer: 4\n</think>\nThe centre.",
        "Answer: 4\n</think>\nThe centre.",
        pytest.param("Answer: " + "4" * 5000, id="thousands of digits"),
        pytest.param(" " * 10**6 + "Answer:" + " *" * 10**6 + "?", id="millions of spaces"),
    ],
)
def test_nothing_is_guessed(text):
    assert read(text) is NoMove.UNREADABLE


@pytest.mark.parametrize("cell", [-1, 0, 9, 15, 63, 99])
def test_a_cell_is_passed_on_whether_or_not_it_is_legal(cell):
    assert read(f"Answer: {cell}") == cell


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (ModelReply(" \n"), NoMove.EMPTY),
        (ModelReply(thinking="Answer: 4"), NoMove.EMPTY),
        (ModelReply("<think>\nAnswer: 4"), NoMove.EMPTY),
        (ModelReply("<think><analysis>a</analysis>Answer: 4"), NoMove.EMPTY),
        (ModelReply("<|channel>thought\nAnswer: 4"), NoMove.EMPTY),
        (ModelReply("<think>Answer: 4</think><|im_end|>"), NoMove.EMPTY),
        (ModelReply("Answer: 1", is_cut_off=True), NoMove.CUT_OFF),
        (ModelReply(is_cut_off=True), NoMove.CUT_OFF),
        (ModelReply("Answer: 4", is_refused=True), NoMove.REFUSED),
    ],
)
def test_each_kind_of_reply_without_a_move_has_its_reason(reply, reason):
    assert read_answer(reply, STANDARD) is reason


@pytest.mark.parametrize(
    "piece", [" ", "<", "<a b=", "[a b=", "[/", "&a", "\\end{", "```a", "- ", "answer ", "\n", "1"]
)
def test_no_text_takes_long_to_read(piece):
    flood = piece * 100_000  # a quadratic pattern would hang on this
    text = f"{flood}\nFinal answer{flood}x\nAnswer:{flood}x"
    assert read(text) is NoMove.UNREADABLE


@pytest.mark.parametrize(
    ("answer", "status", "move"),
    [
        ("4", "ok", 38),
        ("Column 7", "ok", 41),
        ("cell 38", "no_move", None),
        *((column, "illegal", None) for column in ("1", "0", "8", "38")),
    ],
)
def test_under_gravity_the_number_is_a_column_from_1(answer, status, move):
    board = Board.parse("111111", Game.parse("connect4"))
    outcome = judge(recorded_decision(f"Answer: {answer}", board), board, 0)
    assert (outcome.status, outcome.move) == (status, move)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (["a", {"type": "reasoning", "text": "b"}, {"type": "output_text", "text": "c"}], "ac"),
        ({"role": "assistant", "content": [{"type": "text", "text": "a"}]}, "a"),
        ([{"role": "assistant", "content": "a"}, {"role": "tool", "content": "b"}], "a"),
        ([{"role": "assistant", "content": "a"}, {"role": "assistant"}], ""),
        ([{"role": "user", "content": "Answer: 4"}], ""),
        ([None, 4, {"text": 4}], ""),
    ],
)
def test_only_what_the_model_said_is_its_text(content, text):
    assert text_of(content) == text


@pytest.mark.parametrize("samples", [3, 40])
def test_a_shortened_transcript_keeps_each_replys_heading_verdict_and_last_line(samples):
    endings = ["Answer: 2", "I give up.", *["Answer: 5"] * (samples - 2)]
    replies = [ModelReply("Let me see.\n" * 300 + end, "Hm. " * 900) for end in endings]
    whole = decision_from(Board.empty(), "[prompt]\nPlay.", replies).transcript
    short = shortened(whole, 6000)
    assert len(short) <= max(6000, 202 * (2 * samples + 1))
    sections = re.split(r"\n\n\[(?=reply|thinking)", short)
    kept = [each.splitlines() for each in sections if each.startswith("reply")]
    assert [lines[-1] for lines in kept] == endings
    assert [lines[0] for lines in kept[:3]] == [
        f"reply 1 of {samples}: cell 2]",
        f"reply 2 of {samples}: no move, unreadable]",
        f"reply 3 of {samples}: cell 5]",
    ]
    assert short.startswith("[prompt]\nPlay.\n\n[thinking 1 of")
    assert shortened(whole, len(whole)) == whole
