"""The engine alone, against a scripted server."""

import socket
from base64 import b64encode
from contextlib import ExitStack, closing
from email.utils import formatdate
from time import time

import pytest

from engines.base import TransientError, Unavailable
from engines.llm.engine import LanguageModel
from engines.registry import load
from engines.spec import Spec
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD
from tests.engines.llm.chat_server import DROP, Response, completion, failure

MIDGAME = Board("o...x.x..")
NO_FAULTS = {"unreadable": 0, "empty": 0, "refused": 0, "cut_off": 0}
KEY = "a-key-for-the-tests"


@pytest.fixture
def connect(server):
    """Set up an engine with these options, on the test's server unless `url` is among them."""
    with ExitStack() as stack:

        def set_up(**options):
            settings = {"model": "tiny", "url": server.url} | options
            spec = ",".join(["llm", *(f"{name}={value}" for name, value in settings.items())])
            engine = stack.enter_context(closing(load(Spec(spec)).engine))
            engine.setup(STANDARD, 0)
            return engine

        yield set_up


def test_a_decision_holds_the_move_the_tokens_and_the_transcript(server, connect):
    usage = {
        "prompt_tokens": 150,
        "completion_tokens": 40,
        "completion_tokens_details": {"reasoning_tokens": 30},
    }
    server.script = [completion("Answer: 2", usage=usage, reasoning_content="x has 4 and 6.")]
    decision = connect().decide(MIDGAME)
    [request] = server.requests
    assert (decision.candidates, decision.weights, decision.message) == ([2], None, None)
    tokens = {"input_tokens": 150, "output_tokens": 40, "reasoning_tokens": 30}
    assert decision.costs == tokens | NO_FAULTS
    assert decision.transcript == (
        f"[prompt]\n{request.prompt}\n\n[thinking]\nx has 4 and 6.\n\n[reply]\nAnswer: 2"
    )


def test_tokens_that_the_server_does_not_count_are_not_given_as_zero(server, connect):
    server.script = [completion("Answer: 2", usage={})]
    assert connect().decide(MIDGAME).costs == NO_FAULTS


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"temperature": 0.0, "max_tokens": 50},
        {"max_completion_tokens": 50, "reasoning_effort": "none"},
    ],
    ids=str,
)
def test_only_the_options_that_were_set_are_sent(server, connect, options):
    connect(**options).decide(MIDGAME)
    [request] = server.requests
    del request.body["messages"]
    assert (request.path, request.body) == ("/v1/chat/completions", {"model": "tiny"} | options)
    assert "Authorization" not in request.headers


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (completion("The centre."), "unreadable"),
        (completion(None), "empty"),
        (completion("", reasoning="Answer: 2"), "empty"),
        (completion([{"type": "thinking", "text": "Answer: 2"}]), "empty"),
        (Response(200, {"choices": []}), "empty"),
        (Response(200, {"choices": [{"message": None}], "usage": None}), "empty"),
        (completion(None, refusal="I do not play games."), "refused"),
        (completion("Answer: 2", "content_filter"), "refused"),
        (failure(400, code="content_filter"), "refused"),
        (completion("Answer: 2", "length"), "cut_off"),
    ],
)
def test_a_reply_without_a_move_is_counted_under_its_reason(server, connect, response, reason):
    server.script = [response]
    decision = connect().decide(MIDGAME)
    assert decision.candidates == []
    assert decision.message
    assert {name: decision.costs[name] for name in NO_FAULTS} == NO_FAULTS | {reason: 1}


def test_content_may_come_in_parts(server, connect):
    server.script = [completion([{"type": "text", "text": t} for t in ("Ans", "wer: 2")])]
    assert connect().decide(MIDGAME).candidates == [2]


def test_samples_become_weights_and_none_is_paid_for_twice(server, connect):
    replies = [completion(text) for text in ("Answer: 2", "Answer: 0", "Hm.", "Answer: 2")]
    server.script = [*replies[:2], failure(503), *replies[2:]]
    engine = connect(samples=4)
    with pytest.raises(TransientError):
        engine.decide(MIDGAME)
    decision = engine.decide(MIDGAME)
    assert len(server.requests) == 5
    assert decision.weights == {2: 2, 0: 1, None: 1}
    assert (decision.costs["unreadable"], decision.costs["output_tokens"]) == (0.25, 28)
    assert "[reply 3 of 4]\nHm." in decision.transcript
    assert engine.decide(MIDGAME).weights == {1: 4}


@pytest.mark.parametrize(
    ("response", "wait"),
    [
        (failure(429, headers={"Retry-After": "7"}), 7),
        (failure(429, headers={"Retry-After": "1", "Retry-After-Ms": "250"}), 0.25),
        (failure(429, headers={"Retry-After": formatdate(0, usegmt=True)}), 0),
        (failure(429, headers={"Retry-After": "soon"}), None),
        (failure(429, headers={"Retry-After": "nan"}), None),
        (failure(408), None),
        (failure(500), None),
        (Response(502, "<html>Bad gateway</html>"), None),
        (failure(200, code=502), None),
        (completion("Answer: 2", "error"), None),
        (DROP, None),
    ],
)
def test_a_passing_failure_is_left_to_the_harness_to_retry(server, connect, response, wait):
    server.script = [response]
    with pytest.raises(TransientError) as raised:
        connect().decide(MIDGAME)
    assert (raised.value.retry_after, len(server.requests)) == (wait, 1)


def test_retry_after_may_be_a_date(server, connect):
    server.script = [failure(503, headers={"Retry-After": formatdate(time() + 3600, usegmt=True)})]
    with pytest.raises(TransientError) as raised:
        connect().decide(MIDGAME)
    assert 3000 < raised.value.retry_after <= 3600


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (failure(401, "Incorrect key."), "status 401: Incorrect key. Check OPENAI_API_KEY"),
        (Response(404, {"error": "no model tiny"}), "no model tiny. Check the model's name"),
        (Response(404, {"detail": "Not Found"}), "Not Found. .* ends in /v1"),
        (failure(429, code="insufficient_quota"), "Check the account's credit"),
        (failure(400, "Unsupported value"), "Unsupported value. .* set model, temperature"),
        (Response(200, "<html>\x1b[31mWelcome</html>"), r"no chat completion: <html> \[31mWel"),
    ],
)
def test_a_lasting_failure_stops_the_engine_with_its_cause(server, connect, response, message):
    server.script = [response]
    with pytest.raises(Unavailable, match=message):
        connect(temperature=1).decide(MIDGAME)


@pytest.mark.parametrize("response", [failure(400), Response(200, '{"choices": [')])
def test_once_a_request_has_worked_a_refused_one_costs_only_its_board(server, connect, response):
    server.script = [completion("Answer: 2"), response]
    engine = connect()
    engine.decide(MIDGAME)
    with pytest.raises(TransientError):
        engine.decide(MIDGAME)


def test_a_dead_server_stops_the_engine(connect):
    with socket.socket() as reserved:  # bound, so that the port is ours, but not listening
        reserved.bind(("127.0.0.1", 0))
        engine = connect(url=f"http://127.0.0.1:{reserved.getsockname()[1]}/v1")
        with pytest.raises(Unavailable, match=r"Cannot connect to .*refused.*server running"):
            engine.decide(MIDGAME)


def test_a_server_that_has_answered_may_come_back(server, connect):
    server.script = [Response(200, {"choices": []}, {"Connection": "close"})]
    engine = connect()
    engine.decide(MIDGAME)
    server.shutdown()
    server.socket.shutdown(socket.SHUT_RDWR)
    with pytest.raises(TransientError, match="refused"):
        engine.decide(MIDGAME)


def test_a_reply_from_another_model_is_pointed_out(server, connect, caplog):
    server.script = [completion("", model="Tiny-2026-01"), completion("", model="huge")]
    connect().decide(MIDGAME)
    assert not caplog.messages
    connect().decide(MIDGAME)
    assert 'the model "huge" replied, though "tiny" was asked for' in caplog.text


def test_the_address_and_the_key_may_come_from_the_environment(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/chat/completions/?api-version=1")
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    connect(url="none").decide(MIDGAME)
    [request] = server.requests
    assert request.path == "/v1/chat/completions?api-version=1"
    assert request.headers["Authorization"] == f"Bearer {KEY}"


def test_secrets_that_the_server_echoes_are_masked(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    login = b64encode(b"ann:p@ssword").decode()
    echo = f"{KEY} {login} p@ssword p%40ssword signature"
    server.script = [completion(echo, reasoning=echo), failure(500, echo), failure(401, echo)]
    engine = connect(url=server.url.replace("//", "//ann:p%40ssword@") + "?s=signature")
    said = engine.decide(MIDGAME).transcript
    for kind in (TransientError, Unavailable):
        with pytest.raises(kind) as raised:
            engine.decide(MIDGAME)
        said += str(raised.value)
    assert server.requests[0].headers["Authorization"] == f"Basic {login}"
    assert said.count("*** *** *** *** ***") == 4
    assert "ann" not in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "none"}, "Name a model"),
        ({"url": "none"}, "Name the server"),
        ({"url": "ann:secret@127.0.0.1/v1"}, "^url must be an address such as [^@]*$"),
        ({"url": "http://127.0.0.1:port/v1"}, "url must be an address"),
    ],
)
def test_there_is_no_default_model_or_server(connect, options, message):
    with pytest.raises(Unavailable, match=message):
        connect(**options)


def test_a_garbled_key_is_refused_and_not_shown(connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“quoted”")
    with pytest.raises(Unavailable, match=r"^OPENAI_API_KEY holds [^“]*$"):
        connect()


def test_a_finished_board_costs_no_request(server, connect):
    with pytest.raises(InputError, match="is finished"):
        connect().decide(Board("xxxoo...."))
    assert not server.requests


@pytest.mark.parametrize(
    "option", ["samples=0", "concurrency=1001", "temperature=-1", "max_tokens=0"]
)
def test_an_option_out_of_range_is_refused(option):
    with pytest.raises(InputError, match=f"{option.partition('=')[0]} must be"):
        load(Spec(f"llm,model=tiny,{option}"))


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("engines.llm.engine.find_spec", lambda name: None)
    with pytest.raises(Unavailable, match=r"\.\[llm\]"):
        LanguageModel(model="tiny").check(STANDARD)
