"""Prompts out, replies in."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from engines.llm.prompt import standard_prompt
from scenarios.board import Board
from scenarios.game import Game

EXAMPLES = Path(__file__).parents[2] / "examples"

pytestmark = pytest.mark.usefixtures("write")


@pytest.mark.parametrize("game", ["3,3,3", "cubes,misere", "5,5,4"])
def test_the_command_and_the_function_give_the_same_prompts(cli, game):
    rows = harness.positions("ladder:1", game=game, prompts=True)
    out = cli("positions", "--suite", "ladder:1", "--game", game, "--prompts").out
    listed = list(csv.DictReader(io.StringIO(out)))
    assert list(listed[0]) == list(rows.columns)
    assert [row["prompt"] for row in listed] == list(rows["prompt"])
    assert rows["prompt"][0] == standard_prompt(Board(rows["board"][0], Game.parse(game)))
    assert listed[0]["optimal_moves"].split() == list(map(str, rows["optimal_moves"][0]))


@pytest.mark.parametrize("form", ["frame", "csv", "jsonl"])
def test_replies_are_read_as_llm_reads_them_and_kept(form):
    rows = harness.positions("ladder:2", prompts=True)
    right = [f'Let me "see",\n...\nAnswer: {cells[0]}' for cells in rows["optimal_moves"]]
    rows["reply"] = [*right[:6], "", "No idea.", "No idea.", "Answer: 99"]
    rows.to_csv("replies.csv", index=False)
    rows.to_json("replies.jsonl", orient="records", lines=True)
    source = rows if form == "frame" else f"replies.{form}"
    row = harness.score(source, reply_column="reply", label="model", out="out").loc["model"]
    shares = row[["accuracy", "cost_empty", "cost_unreadable"]].tolist()
    assert (shares, row["illegal"]) == (pytest.approx([0.6, 0.1, 0.2]), 1)
    transcript = harness.export("out")["transcript"][0]
    assert transcript == f"[prompt]\n{rows['prompt'][0]}\n\n[reply]\n{right[0]}"


def test_recorded_replies_are_in_doubt_on_the_whole_game():
    rows = harness.positions()
    moves = [cells[0] for cells in rows["optimal_moves"]]
    replies = rows[["board"]].assign(reply=[f"Answer: {cell}" for cell in moves])
    assert harness.score(replies, reply_column="reply").iloc[0]["accuracy_low"] < 1
    assert "accuracy_low" not in harness.score(rows[["board"]].assign(move=moves), move_base=0)


def test_a_file_made_from_a_ladder_is_not_said_to_flatter(cli):
    for suite, is_said in (("ladder:9", False), ("graded:9", True)):
        rows = harness.positions(suite)[["board"]].assign(reply="Answer: 4")
        harness.score(rows, reply_column="reply", out=suite[:6])
        assert ("flatter" in cli("report", suite[:6]).out) == is_said


def test_an_inspect_log_is_scored_into_our_tables(write):
    pytest.importorskip("inspect_ai", reason="needs inspect-ai")
    Path("inspect_task.py").symlink_to(EXAMPLES / "inspect_task.py")
    write(
        "evaluate.py",
        """
        import harness
        from inspect_ai import eval
        from inspect_ai.model import ModelOutput, ModelUsage, get_model

        rows = harness.positions("ladder:1", game="3,4,3", prompts=True).set_index("prompt")

        def reply(messages, *_):
            row = rows.loc[messages[0].text]
            stop = "max_tokens" if row.depth == 3 else "stop"
            output = ModelOutput.from_content("mock", f"Answer: {row.optimal_moves[0]}", stop)
            output.usage = ModelUsage()  # or the mock would download a tokenizer
            return output

        model = get_model("mockllm/model", custom_outputs=reply)
        settings = {"game": ["3", "4", "3"], "suite": "ladder:1"}  # as from -T game=3,4,3
        eval("inspect_task.py", model, task_args=settings, epochs=2, display="none")
        """,
    )
    subprocess.run([sys.executable, "evaluate.py"], check=True)
    [log] = Path("logs").glob("*.eval")
    subprocess.run([sys.executable, "inspect_task.py", log, "out"], check=True)
    row = harness.report("out").loc["mockllm/model"]
    boards = len(harness.positions("ladder:1", game="3,4,3"))
    assert (row["game"], row["decisions"], row["no_move"]) == ("3,4,3", 2 * boards, 2)
    assert (row["reach"], row["accuracy_depth_4"]) == (2, 1)
