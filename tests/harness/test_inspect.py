"""The task `noughts/reach` and its logs, with the real Inspect and its mock provider."""

import subprocess
import sys
from pathlib import Path

import pytest

import noughts
from engines.llm.inspect_log import read_log
from scenarios.errors import InputError

pytestmark = pytest.mark.slow

GAME = "3,4,3,gravity"
SUITE = "graded:1"
EVALUATE = f"""
import noughts
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model

rows = noughts.positions("{SUITE}", game="{GAME}", prompts=True).set_index("prompt")

def evaluate(name, endings, tokens={{}}, **options):
    def reply(messages, *_):
        row = rows.loc[messages[0].text]
        ending = endings.get(row.depth, "unknown")
        if ending == "error":
            raise OSError("the server is down")
        text = f"Answer: {{row.optimal_moves[0] % 4 + 1}}"
        output = ModelOutput.from_content("mock", text, ending)
        used = tokens.get(row.depth, 5)
        output.usage = ModelUsage(input_tokens=100, output_tokens=used, total_tokens=100 + used)
        return output

    model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
    settings = {{"game": "{GAME}".split(","), "suite": "{SUITE}"}}  # as -T gives them
    eval("noughts/reach", model, task_args=settings, log_dir=name, display="none", **options)

evaluate("perfect", {{1: "stop"}}, epochs=2)
evaluate(
    "stopped",
    {{1: "max_tokens", 2: "content_filter", 3: "stop"}},
    tokens={{3: 5000, 4: 50}},
    token_limit=1000,
    max_tokens=50,
)
evaluate("failed", {{2: "error"}}, fail_on_error=False)
"""


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Inspect takes over the process's logging and event loop, so it runs in one of its own."""
    pytest.importorskip("inspect_ai", reason="needs the extra .[inspect]")
    folder = tmp_path_factory.mktemp("inspect")
    subprocess.run([sys.executable, "-c", EVALUATE], cwd=folder, check=True)
    return {log.parent.name: log for log in folder.glob("*/*.eval")}


def inspects_own_scores(log):
    from inspect_ai.log import read_eval_log

    return {each.id: each.scores["optimal_move"].value for each in read_eval_log(log).samples}


def test_a_perfect_model_scores_in_full_with_no_stop_reason_and_in_every_epoch(logs, tmp_path):
    row = noughts.score(logs["perfect"], out=tmp_path).loc["mockllm/model"]
    boards = len(noughts.positions(SUITE, game=GAME))
    assert (row["game"], row["decisions"], row["accuracy"]) == (GAME, 2 * boards, 1)
    assert (row["cost_input_tokens"], row["cost_output_tokens"]) == (100, 5)
    assert list(inspects_own_scores(logs["perfect"]).values()) == ["C"] * boards


def test_a_reply_that_was_stopped_earns_nothing_here_or_in_inspect(logs):
    depths = noughts.positions(SUITE, game=GAME).set_index("board")["depth"]
    decisions = {depths[board.cells]: each for board, each in read_log(logs["stopped"]).answers}
    assert [decisions[depth].costs["cut_off"] for depth in (1, 2, 3, 4, 5)] == [1, 0, 1, 1, 0]
    assert (decisions[2].costs["refused"], decisions[3].costs["output_tokens"]) == (1, 5000)
    wrong = [board for board, score in inspects_own_scores(logs["stopped"]).items() if score == "I"]
    assert sorted(depths[wrong]) == [1, 2, 3, 4]


def test_a_log_that_lacks_replies_is_refused(logs):
    with pytest.raises(InputError, match="inspect eval-retry"):
        read_log(logs["failed"])


def test_a_damaged_log_is_refused(logs, write):
    Path("cut.eval").write_bytes(logs["perfect"].read_bytes()[:1000])
    with pytest.raises(InputError, match=r"cut\.eval cannot be read as a log of Inspect"):
        read_log(Path("cut.eval"))
