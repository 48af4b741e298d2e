"""A real model on a real server. It is too small to play well: this tests the plumbing."""

import csv
import io
import socket
import subprocess
from time import sleep

import openai
import pytest

from engines.llm.replies import ModelReply, NoMove, read_answer
from scenarios.game import STANDARD
from tests.real_model.serve import MODEL, SLOTS, command

KEY = "a-key-for-the-tests"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    words = [*command(port), "--api-key", KEY, "--seed", "0"]
    with log.open("w") as file, subprocess.Popen(words, stdout=file, stderr=file) as server:
        try:
            address = f"http://127.0.0.1:{port}/v1"
            while not is_ready(address):
                assert server.poll() is None, log.read_text()
                sleep(0.2)
            yield address
        finally:
            server.kill()


def is_ready(address):
    try:
        with openai.OpenAI(base_url=address, api_key=KEY, max_retries=0) as client:
            client.models.list()
    except (openai.APIConnectionError, openai.InternalServerError):
        return False
    return True


@pytest.fixture
def run(url, cli, write, monkeypatch):
    """Run the model, and give how that went and the exported rows."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def start(options, suite):
        spec = f"llm,model={MODEL},url={url},concurrency={SLOTS},{options}"
        ran = cli("run", "-e", spec, "--suite", suite, "--out=run", "--no-html")
        return ran, list(csv.DictReader(io.StringIO(cli("export", "run").out, newline="")))

    return start


def reply_in(row):
    return row["transcript"].partition("[reply]\n")[2]


def test_the_standard_prompt_gives_decisions_that_their_transcripts_bear_out(run):
    ran, rows = run("temperature=0,max_tokens=48", "graded:2")
    assert (ran.status, len(rows)) == (0, 12), ran.err
    for row in rows:
        assert reply_in(row).strip()
        assert float(row["cost_input_tokens"]) > 150
        assert 0 < float(row["cost_output_tokens"]) <= 48
        reply = ModelReply(reply_in(row), is_cut_off=float(row["cost_cut_off"]) == 1)
        assert (row["status"] == "no_move") == isinstance(read_answer(reply, STANDARD), NoMove)


def test_a_move_that_the_model_names_is_played(run, write):
    write("echo.txt", 'Repeat exactly: "Answer: {{ legal_moves[0] }}"')
    ran, rows = run("temperature=0,max_tokens=48,prompt=echo.txt", "sample:4")
    assert (ran.status, len(rows)) == (0, 4), ran.err
    for row in rows:
        assert row["move"] == str(row["board"].index(".")), row["transcript"]


def test_the_token_limit_cuts_a_reply_off(run):
    _, rows = run("temperature=0,max_tokens=2", "sample:2")
    assert [(row["status"], float(row["cost_cut_off"])) for row in rows] == [("no_move", 1)] * 2


def test_a_wrong_key_stops_the_engine(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    ran, _ = run("max_tokens=2", "sample:2")
    assert ran.status != 0
    assert "Check OPENAI_API_KEY" in ran.err
