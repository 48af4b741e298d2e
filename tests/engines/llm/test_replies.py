import pytest

from engines.llm.replies import ModelReply, NoMove, read_move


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
    ],
)
def test_the_last_answer_line_outside_the_thinking_counts(text):
    assert read_move(ModelReply(text)) == 4


@pytest.mark.parametrize(
    "text",
    [
        "4",
        "The best move is 4.",
        "I would never say Answer: 4",
        "Answer: N",
        "Answer:\n4",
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
    assert read_move(ModelReply(text)) is NoMove.UNREADABLE


@pytest.mark.parametrize("cell", [-1, 0, 9, 15, 63, 99])
def test_a_cell_is_passed_on_whether_or_not_it_is_legal(cell):
    assert read_move(ModelReply(f"Answer: {cell}")) == cell


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (ModelReply(" \n"), NoMove.EMPTY),
        (ModelReply(thinking="Answer: 4"), NoMove.EMPTY),
        (ModelReply("<think>\nAnswer: 4"), NoMove.EMPTY),
        (ModelReply("Answer: 1", is_cut_off=True), NoMove.CUT_OFF),
        (ModelReply(is_cut_off=True), NoMove.CUT_OFF),
        (ModelReply("Answer: 4", is_refused=True), NoMove.REFUSED),
    ],
)
def test_each_kind_of_reply_without_a_move_has_its_reason(reply, reason):
    assert read_move(reply) is reason
