"""Whole runs, through the `noughts` command, against a scripted server."""

import csv
import io
import signal
import subprocess
from collections import Counter
from itertools import cycle
from pathlib import Path
from threading import Barrier, Event

import pytest

import noughts
from engines.llm.engine import LanguageModel
from tests.engines.llm.chat_server import DROP, ChatServer, completion, failure, first_empty_cell
from tests.harness.conftest import hear_interrupts

BOARDS = ["x........", "xo.......", "xox......", "xoxo.....", "xoxox....", "o...x.x.."]
KEY = "a-key-for-the-tests"
PASSWORD = "a-password-for-the-tests"


@pytest.fixture
def run(cli, write):
    """Run the engine on BOARDS, into the folder `run`."""
    write("boards.txt", "\n".join(BOARDS))

    def start(url, options="", *flags):
        spec = f"llm,model=tiny,url={url}{options}"
        return cli("run", "-e", spec, "--positions=boards.txt", "--out=run", "--no-html", *flags)

    return start


@pytest.fixture
def exported(cli):
    return lambda: list(csv.DictReader(io.StringIO(cli("export", "run").out, newline="")))


def is_about(request, board):
    rows = [" | ".join(board[start : start + 3]) for start in (0, 3, 6)]
    return "\n".join(rows) in request.prompt


@pytest.mark.slow
def test_concurrency_is_the_limit_for_the_whole_run_and_nothing_is_asked_twice(
    server, run, exported
):
    three_at_once = Barrier(3, timeout=30)

    def respond(request):
        three_at_once.wait()
        Event().wait(0.05)  # time for a fourth request to show itself
        return first_empty_cell(request)

    server.respond = respond
    ran = run(server.url, ",concurrency=3", "--jobs=2", "--seeds=2")
    assert ran.status == 0, ran.err
    assert "12 requests" in ran.err
    assert server.most_at_once == 3
    assert list(Counter(request.prompt for request in server.requests).values()) == [2] * 6
    moves = [(row["board"], int(row["move"])) for row in exported()]
    assert sorted(moves) == sorted((board, board.index(".")) for board in BOARDS * 2)


@pytest.mark.slow
def test_passing_failures_cost_no_board_and_retry_after_is_obeyed(server, run, exported):
    server.script = [failure(429, headers={"Retry-After": "1.5"}), failure(503), DROP]
    ran = run(server.url)
    assert ran.status == 0, ran.err
    assert server.requests[1].time - server.requests[0].time >= 1.5
    rows = exported()
    assert [row["status"] for row in rows] == ["ok"] * 6
    assert len(server.requests) == 9


@pytest.mark.slow
def test_a_resume_on_a_new_port_pays_for_nothing_twice(server, run, exported):
    server.script = [completion("Answer: 8"), completion("No idea."), failure(402, "No credit.")]
    stopped = run(server.url)
    assert stopped.status != 0
    assert "No credit" in stopped.err
    assert (len(server.requests), len(exported())) == (3, 2)
    with ChatServer() as moved:
        resumed = run(moved.url, ",concurrency=2")
        assert resumed.status == 0, resumed.err
        assert "4 requests" in resumed.err
        assert run(moved.url).status == 0
    asked = [request.prompt for request in server.requests[:2] + moved.requests]
    assert len(asked) == len(set(asked)) == 6
    assert {row["engine"] for row in exported()} == {"llm,model=tiny"}


@pytest.mark.slow
def test_a_bad_key_stops_the_engine_at_the_first_request(server, run):
    server.respond = lambda request: failure(401, "Incorrect API key.")
    ran = run(server.url)
    assert (ran.status != 0, len(server.requests)) == (True, 1)
    assert "Check OPENAI_API_KEY" in ran.err


@pytest.mark.slow
def test_a_board_that_takes_too_long_costs_no_other(server, run, exported):
    run_is_over = Event()

    def respond(request):
        if is_about(request, BOARDS[1]):
            run_is_over.wait(60)
        return first_empty_cell(request)

    server.respond = respond
    run(server.url, ",concurrency=2", "--timeout=3")
    run_is_over.set()
    statuses = {row["board"]: row["status"] for row in exported()}
    assert statuses == dict.fromkeys(BOARDS, "ok") | {BOARDS[1]: "timeout"}
    assert len(server.requests) == 6


def test_samples_without_a_legal_move_count_against_the_model(server, run, cli, write):
    write("boards.txt", "o...x.x..")  # only cell 2 holds the draw, and cell 4 is taken
    texts = cycle(["Answer: 2", "Answer: 2", "Answer: 1", "Answer: 4", "I pass."])
    server.respond = lambda request: completion(next(texts))
    assert "5 requests" in run(server.url, ",samples=5").err
    [row] = cli("report", "run", "--format=json").by_engine.values()
    assert row["accuracy"] == pytest.approx(2 / 5)


@pytest.mark.slow
def test_an_instance_runs_from_python(server, write):
    write("prompt.txt", "Play on {{ cells }}.")
    server.respond = lambda request: completion("Answer: 2")
    write("boards.txt", "o...x.x..")
    engine = LanguageModel(model="tiny", url=server.url, prompt="prompt.txt")
    table = noughts.run([engine], positions="boards.txt", out="run")
    assert list(table["accuracy"]) == [1]
    assert [request.prompt for request in server.requests] == ["Play on o...x.x..."]


@pytest.mark.slow
def test_explain_shows_the_transcript_and_the_reason(server, cli):
    server.script = [completion("The centre is", "length")]
    ran = cli("explain", "-e", f"llm,model=tiny,url={server.url}", "o...x.x..")
    assert len(server.requests) == 1
    for text in ("You are o,", "The centre is", "cut off at the token limit"):
        assert text in ran.out


@pytest.mark.slow
def test_no_secret_reaches_the_store_the_log_or_the_page(server, program, write, monkeypatch):
    write("boards.txt", "\n".join(BOARDS))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    echo = f"I was sent {KEY} and {PASSWORD}."
    server.script = [failure(500, echo)]
    server.respond = lambda request: completion(
        f"{echo} {request.headers['Authorization']} <script>hello</script>\nAnswer: 8"
    )
    spec = f"llm,model=tiny,max_tokens=64,url={server.url.replace('//', f'//ann:{PASSWORD}@')}"
    written = b""
    for words in (["run", "-e", spec, "--positions=boards.txt", "--out=run"], ["export", "run"]):
        done = subprocess.run([program, *words], capture_output=True, check=True)
        written += done.stdout + done.stderr
    assert b"llm,model=tiny,max_tokens=64" in written
    assert b"I was sent *** and ***. Basic *** <script>" in written
    assert "<script>hello" not in Path("run/report.html").read_text()
    written += b"".join(path.read_bytes() for path in Path("run").rglob("*") if path.is_file())
    for secret in (KEY, PASSWORD, server.requests[0].headers["Authorization"]):
        assert secret.encode() not in written


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL, "stop", "timeout"])
def test_no_sample_is_paid_for_twice(server, run, program, exported, ending):
    is_stalled, is_over = Event(), Event()

    def respond(request):
        if len(server.requests) == 8:
            is_stalled.set()
            if ending == "stop":
                return failure(402, "No credit.")
            is_over.wait(60)
        return first_empty_cell(request)

    server.respond = respond
    limit = f"--timeout={3 if ending == 'timeout' else 60}"
    if isinstance(ending, str):
        assert run(server.url, ",samples=5", limit).status == 1
    else:
        spec = f"llm,model=tiny,url={server.url},samples=5"
        words = [program, "run", "-e", spec, "--positions=boards.txt", "--out=run", limit]
        with subprocess.Popen(words, preexec_fn=hear_interrupts) as process:
            assert is_stalled.wait(60)
            Event().wait(0.5)  # for the seventh reply to reach the disk
            process.send_signal(ending)
    is_over.set()
    left = 31 - len(server.requests)
    flags = (server.url, ",samples=5", limit, "--retry-faults")
    assert f"would make {left} requests" in run(*flags, "--dry-run").out
    resumed = run(*flags)
    assert (resumed.status, len(server.requests)) == (0, 31)
    assert "6 stored decisions. Output tokens: 210. Input tokens: 3,000.\n" in resumed.err
    assert all("[reply 5 of 5: cell" in row["transcript"] for row in exported())


@pytest.mark.slow
def test_rejected_boards_never_keep_the_others_from_being_asked(server, run, exported):
    # In the order of asking, the one board that the server takes comes last.
    server.respond = lambda r: first_empty_cell(r) if is_about(r, BOARDS[1]) else failure(400)
    assert run(server.url).status == 1
    assert (len(server.requests), exported()) == (5, [])
    ran = run(server.url)
    assert [row["board"] for row in exported()] == [BOARDS[1]]
    assert (ran.status, "not scored on boards that were rejected" in ran.err) == (1, True)
    assert len(server.requests) == 11


@pytest.mark.slow
def test_a_dry_run_sends_and_writes_nothing(server, run, cli):
    before = sorted(Path().rglob("*"))
    ran = run(server.url, ",samples=2,examples=3", "--dry-run", "--seeds=2", "-e", "rules")
    assert "would make 24 requests, for 12 decisions" in ran.out
    assert "rules would make 12 decisions." in ran.out
    assert (ran.out.count("[user]"), ran.out.count("[assistant]")) == (4, 3)
    assert (ran.status, server.requests, sorted(Path().rglob("*"))) == (0, [], before)


@pytest.mark.slow
def test_a_run_ends_with_its_cost_in_money(server, run):
    usage = {"prompt_tokens": 1000, "completion_tokens": 1, "cost": 0.0001}
    server.script = [completion("Answer: 8", usage=usage)] * 5
    assert "Input tokens: 5,100. US dollars: 0.0005 (reported for 5)." in run(server.url).err
