"""The engine alone, against a scripted server."""

import socket
from base64 import b64encode
from contextlib import suppress
from email.utils import formatdate
from itertools import permutations
from time import time

import pytest

from engines.base import Example, TransientError, Unavailable
from engines.llm.decisions import recorded_decision
from engines.llm.engine import LanguageModel
from engines.llm.prompt import standard_prompt
from engines.llm.request import Address
from engines.registry import load
from engines.secrets import redact
from engines.spec import Spec
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import STANDARD
from tests.engines.llm.chat_server import DROP, ChatServer, Response, completion, failure

MIDGAME = Board("o...x.x..")
NO_FAULTS = {"unreadable": 0, "empty": 0, "refused": 0, "cut_off": 0}
KEY = "a-key-for-the-tests"
NO_TOKENS = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
BROKE_THE_FORMAT = "The model produced output that does not match the expected peg-native format"
FLAGGED = {"code": 403, "message": "Flagged", "metadata": {"reasons": ["a"], "flagged_input": "x"}}
OUT_OF_TOKENS = "Could not finish the message because max_tokens or model output limit was reached."
PASSED_ON = {"code": 400, "message": "Provider failed", "metadata": {"raw": "Unknown parameter a"}}


def choices(*given):
    return Response(200, {"choices": given})


def rate_limit(quota):
    """As Gemini gives it."""
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "41s"}]
    message = "You exceeded your current quota, please check your plan and billing details."
    return Response(429, [{"error": {"code": 429, "message": message, "details": details}}])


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
        (completion("", None), "empty"),
        (completion("<|channel|>analysis<|message|>\nAnswer: 2"), "empty"),
        (failure(500, BROKE_THE_FORMAT, 500), "unreadable"),
        (failure(500, "Failed to parse input at pos 0: \nAnswer: 2"), "unreadable"),
        (completion(None, refusal="I do not play games."), "refused"),
        (completion("Answer: 2", "content_filter"), "refused"),
        (failure(400, code="content_filter"), "refused"),
        (Response(403, {"error": FLAGGED}), "refused"),
        (Response(200, {"error": FLAGGED}), "refused"),
        (choices({"finish_reason": "content_filter: PROHIBITED_CONTENT"}), "refused"),
        (completion("Answer: 2", "length"), "cut_off"),
        (completion("Answer: 2", "MAX_TOKENS"), "cut_off"),
        (failure(400, OUT_OF_TOKENS), "cut_off"),
        (failure(200, OUT_OF_TOKENS, 400), "cut_off"),
        (completion("Answer: 2\nno no no", "repetition"), "cut_off"),
        (completion("Answer: 2\nno no no", None, NO_TOKENS), "cut_off"),
        (failure(500, "prediction aborted, token repeat limit reached"), "cut_off"),
    ],
)
def test_a_reply_without_a_move_is_counted_under_its_reason(server, connect, response, reason):
    server.script = [response]
    decision = connect().decide(MIDGAME)
    assert decision.candidates == []
    assert decision.message
    assert {name: decision.costs[name] for name in NO_FAULTS} == NO_FAULTS | {reason: 1}


@pytest.mark.parametrize(
    "texts",
    [("Ans", "wer: 2"), ("Answer: ", "**2**"), ("I block.", "**Answer: 2**", "Good luck.")],
)
def test_content_may_come_in_parts(server, connect, texts):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Answer: 1"}]}
    server.script = [completion([thinking, *({"type": "text", "text": t} for t in texts)])]
    decision = connect().decide(MIDGAME)
    assert decision.candidates == [2]
    assert "[thinking]\nAnswer: 1\n\n[reply]" in decision.transcript


def test_a_server_that_gives_nothing_but_the_text_is_read(server, connect):
    server.script = [choices({"message": {"content": "Answer: 2"}})]
    assert connect().decide(MIDGAME).candidates == [2]


def test_hidden_thinking_and_money_are_counted(server, connect):
    usage = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 3150, "cost": 0.125}
    server.respond = lambda request: completion("Answer: 2", usage=usage)
    costs = connect(samples=2).decide(MIDGAME).costs
    assert costs == {"input_tokens": 200, "output_tokens": 6100, "cost_usd": 0.25} | NO_FAULTS


@pytest.mark.parametrize(
    ("fields", "dollars"),
    [
        ({"cost": 0, "is_byok": True}, 2),
        ({"cost": 0.125, "is_byok": True}, 2.125),
        ({"cost": 0.125}, 2.125),
        ({"cost": 2, "is_byok": False}, 2),
        ({"cost": 2}, 2),
    ],
    ids=str,
)
def test_what_is_paid_beyond_a_gateway_is_counted_once(server, connect, fields, dollars):
    usage = {"cost_details": {"upstream_inference_cost": 2}} | fields
    server.script = [completion("Answer: 2", usage=usage)]
    assert connect().decide(MIDGAME).costs["cost_usd"] == dollars


def test_an_unknown_finish_reason_is_a_normal_end(server, connect):
    server.script = [completion("Answer: 2", "eos_token")]
    assert connect().decide(MIDGAME).candidates == [2]


def test_a_server_that_drops_part_of_the_chat_stops_the_engine(server, connect):
    cached = {"prompt_tokens": 200, "prompt_tokens_details": {"cached_tokens": 19_000}}
    usages = [{"prompt_tokens": 19_200}, cached, {}, {"prompt_tokens": 4090}]
    server.script = [completion("Answer: 2", usage=usage) for usage in usages]
    engine = connect()
    engine.fit([Example(Board("xx.oo...."), (2,), 1)] * 100)
    counts = [engine.decide(MIDGAME).costs.get("input_tokens") for _ in range(3)]
    assert counts == [19_200, 19_200, None]
    with pytest.raises(Unavailable, match=r"only 4,090 tokens .* context length"):
        engine.decide(MIDGAME)


def test_each_share_of_the_samples_has_its_own_reason(server, connect):
    looped = failure(500, "token repeat limit reached")
    server.script = [completion("Hm."), completion("Answer: 0"), looped, looped]
    decision = connect(samples=4).decide(MIDGAME)
    assert decision.weights == {0: 1, None: 3}
    assert (decision.costs["unreadable"], decision.costs["cut_off"]) == (0.25, 0.5)
    assert decision.costs["output_tokens"] == 14
    assert "whole number (1 of 4); the reply was cut off" in decision.message
    assert decision.message.endswith("token repeat limit reached (2 of 4)")
    assert decision.transcript.endswith(
        "cut off]\nThe server sent this in its place: token repeat limit reached"
    )


@pytest.mark.parametrize("text", ["Answer: 2", "", "Hm.", "<think>a</think>Answer: 10"])
def test_raw_replies_give_the_decision_that_the_engine_gives(server, connect, text):
    server.script = [completion(text, usage={})]
    assert recorded_decision(text, MIDGAME, standard_prompt(MIDGAME)) == connect().decide(MIDGAME)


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
    assert "[reply 3 of 4: no move, unreadable]\nHm." in decision.transcript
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
        (completion("Answer: 2", "network_error"), None),
        (completion("Answer: 2", "Aborted"), None),
        (failure(429, "Your API key's output token limit was reached. Wait a minute."), None),
        (DROP, None),
        (choices(), None),
        (choices({"message": None}), None),
        (Response(200, {"choices": None}), None),
        (completion("", None, NO_TOKENS), None),
        (choices({"message": {"content": "Answer: 2"}, "error": {"code": 400}}), None),
        (failure(200, code="server_error"), None),
        (Response(200, "\n\n\n"), None),
        (Response(200, '{"choices": ['), None),
        (rate_limit("GenerateRequestsPerMinutePerProjectPerModel"), 41),
        (failure(402, headers={"Retry-After": "3"}), 3),
    ],
)
def test_a_passing_failure_is_left_to_the_harness_to_retry(server, connect, response, wait):
    server.script = [response]
    with pytest.raises(TransientError) as raised:
        connect().decide(MIDGAME)
    assert (raised.value.retry_after, len(server.requests)) == (wait, 1)
    assert not raised.value.board_rejected


def test_retry_after_may_be_a_date(server, connect):
    server.script = [failure(503, headers={"Retry-After": formatdate(time() + 3600, usegmt=True)})]
    with pytest.raises(TransientError) as raised:
        connect().decide(MIDGAME)
    assert 3000 < raised.value.retry_after <= 3600


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (failure(401, "Incorrect key."), "status 401: Incorrect key. Check OPENAI_API_KEY"),
        (Response(400, [failure(400, "API key not valid.").body]), "not valid. Check OPENAI_API"),
        (failure(400, "Missing Authorization header."), "header. Check OPENAI_API_KEY"),
        (Response(404, {"error": "no model tiny"}), "no model tiny. Check the model's name"),
        (Response(404, {"detail": "Not Found"}), "Not Found. .* ends in /v1"),
        (failure(429, code="insufficient_quota"), "Check the account's credit"),
        (failure(400, "Your credit balance is too low."), "Check the account's credit"),
        (rate_limit("GenerateRequestsPerDayPerProjectPerModel"), "You exceeded .* and quota"),
        (failure(403, "Not allowed."), "OPENAI_API_KEY may use this model"),
        (failure(400, "tiny is not a valid model ID"), "The request set model"),
        (Response(400, {"error": {"message": "Too hot", "param": "temperature"}}), "Too hot"),
        (Response(400, {"error": PASSED_ON}), "Provider failed: Unknown parameter a"),
        (failure(400, "Unsupported value"), "Unsupported value. .* set model, temperature"),
        (Response(200, "<html>\x1b[31mWelcome</html>"), r"no chat completion: <html> \[31mWel"),
    ],
)
def test_a_lasting_failure_stops_the_engine_with_its_cause(server, connect, response, message):
    server.script = [response]
    with pytest.raises(Unavailable, match=message):
        connect(temperature=1).decide(MIDGAME)


@pytest.mark.parametrize("response", [failure(400, "Unsupported value"), Response(200, "<html>")])
def test_once_a_request_has_worked_a_refused_one_costs_only_its_board(server, connect, response):
    server.script = [completion("Answer: 2"), response]
    engine = connect()
    engine.decide(MIDGAME)
    with pytest.raises(TransientError):
        engine.decide(MIDGAME)


@pytest.mark.parametrize("response", [failure(400), failure(429, "Request too large for tiny")])
def test_a_rejected_board_is_left_and_the_others_go_on(server, connect, response):
    server.script = [response] * 6
    engine = connect()
    for _ in range(6):
        with pytest.raises(TransientError, match=f"status {response.status}") as raised:
            engine.decide(MIDGAME)
        assert raised.value.board_rejected
    assert engine.decide(Board.empty()).candidates == [0]


@pytest.mark.parametrize(("replies", "rejections"), [(0, 5), (1, 20)])
def test_a_server_that_rejects_every_board_stops_the_engine(server, connect, replies, rejections):
    server.script = [completion("Answer: 2")] * replies
    server.respond = lambda request: failure(400, "Words that we have never met")
    engine = connect()
    with pytest.raises(Unavailable, match=f"never met. It has rejected {rejections} boards"):
        ask_about_many_boards(engine)
    assert len(server.requests) == replies + rejections


def ask_about_many_boards(engine):
    for x, o in permutations(range(9), 2):
        with suppress(TransientError):
            engine.decide(Board.empty().play(x).play(o))


def test_a_local_server_is_asked_directly_whatever_the_proxy(server, connect, monkeypatch):
    with ChatServer() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        connect().decide(MIDGAME)
        assert (len(server.requests), len(proxy.requests)) == (1, 0)
        monkeypatch.setattr("engines.llm.request._is_this_machine", lambda host: False)
        connect().decide(MIDGAME)
        assert (len(server.requests), len(proxy.requests)) == (1, 1)


@pytest.mark.parametrize("host", ["localhost", "llm.localhost", "127.0.0.2", "[::1]", "0.0.0.0"])
def test_this_machine_is_known_by_all_its_names(host):
    assert Address(f"http://{host}:8080/v1").is_local
    assert not Address("http://localhost.invalid/v1").is_local


def test_a_connection_is_kept_alive_while_the_model_thinks(server, connect, monkeypatch):
    opened, create = [], socket.create_connection

    def record(*arguments, **keywords):
        opened.append(create(*arguments, **keywords))
        return opened[-1]

    monkeypatch.setattr(socket, "create_connection", record)
    connect().decide(MIDGAME)
    [connection] = opened
    idle = getattr(socket, "TCP_KEEPIDLE", None) or socket.TCP_KEEPALIVE
    assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    assert connection.getsockopt(socket.IPPROTO_TCP, idle) < 60


def test_a_limit_that_the_server_ignores_is_pointed_out(connect, caplog):
    connect(max_completion_tokens=7).decide(MIDGAME)
    assert not caplog.messages
    connect(max_completion_tokens=6).decide(MIDGAME)
    [warning] = caplog.messages
    assert "more tokens than max_completion_tokens=6" in warning


def test_a_dead_server_stops_the_engine(connect):
    with socket.socket() as reserved:  # bound, so that the port is ours, but not listening
        reserved.bind(("127.0.0.1", 0))
        engine = connect(url=f"http://127.0.0.1:{reserved.getsockname()[1]}/v1")
        with pytest.raises(Unavailable, match=r"Cannot connect to .*refused.*server running"):
            engine.decide(MIDGAME)


def test_a_server_that_has_answered_may_come_back(server, connect):
    server.script = [Response(200, completion("Answer: 2").body, {"Connection": "close"})]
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
    said = redact(engine.decide(MIDGAME).transcript)  # as the engine's process does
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
