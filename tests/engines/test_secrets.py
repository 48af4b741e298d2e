import os
from base64 import b64encode

import pytest

from engines.secrets import Redactor
from engines.spec import Spec, masked_argument


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("bot.py:f,api_key=k,depth=3", "bot.py:f,api_key=***,depth=3"),
        ("bot.py:f,openaiApiKey=k", "bot.py:f,openaiApiKey=***"),
        ("bot.py:f,password=two words", "bot.py:f,password=***"),
        ("bot.py:f,hf_token=abcd1234efgh", "bot.py:f,hf_token=***"),
        ("bot.py:f,x=sk-abcdefghijklmnopqrstuvwx", "bot.py:f,x=***"),
        ("llm,url=http://me:p@ss@127.0.0.1/v1", "llm,url=http://***@127.0.0.1/v1"),
        ("llm,url=http://127.0.0.1/?key=abcd1234&v=2", "llm,url=http://127.0.0.1/?key=***&v=2"),
        ("cmd:bot --api-key k --fast", "cmd:bot --api-key *** --fast"),
        ("cmd:env MY_SECRET='a b' bot --token=abcd1234", "cmd:env MY_SECRET=*** bot --token=***"),
        ("bot.py:f,groq_key=4f9a0c27be13,pwd=hunter22", "bot.py:f,groq_key=***,pwd=***"),
        ("bot.py:f,x=hf_" + "aB" * 17, "bot.py:f,x=***"),
        (
            "llm,url=http://[::1]/?code=a%3D&sig=b,model=m",
            "llm,url=http://[::1]/?code=***&sig=***,model=m",
        ),
        ("cmd:bot --key hunter22", "cmd:bot --key ***"),
    ],
)
def test_secrets_are_masked(text, shown):
    spec = Spec(text)
    assert spec.label == shown
    assert text not in repr(spec)


@pytest.mark.parametrize(
    "text",
    [
        "llm,max_tokens=100000000",
        "bot.py:f, token=x,key=centre",
        "bot.py:f,sort_key=most_lines,monkey=capuchin1",
        "bot.py:f,api_key=none",
        "bot.py:f,key=distance",
        "bot.py:f,key=most_open_lines",
        "cmd:bot --depth 3",
        "cmd:python3.11 -u ../bots/Bot.py --mode=fast --weights w/2 -t 0.5",
        "llm,model=hf_llama-3-8b-instruct",
        "bot.py:f,model=sk-learn-random-forest",
        "bot.py:f,model_key=baseline-small,cacheKey=Qwen2.5-7B-Instruct,code=tactics",
        "llm,url=http://127.0.0.1/v1?api-version=2024-10-21",
    ],
)
def test_ordinary_options_are_left_as_they_are(text):
    assert Spec(text).label == text


@pytest.mark.parametrize(
    "arguments",
    [
        "-H 'x-api-key: swordfish'",
        "-H 'Authorization: Basic swordfish'",
        "-u me:swordfish",
        """-d '{"api_key": "swordfish"}'""",
        "-pswordfish",
        "swordfish",
        "--login=me:swordfish",
        "http://127.0.0.1/hooks/swordfish",
        "-c 'curl -u me:swordfish",
    ],
)
def test_no_argument_that_could_be_a_secret_is_shown(arguments):
    spec = Spec(f"cmd:bot {arguments} --depth 3")
    assert spec.label.startswith("cmd:bot ")
    assert "--depth 3" in spec.label
    flagged = [masked_argument(flag + spec.text) for flag in ("", "-e", "--engine=")]
    assert not any("swordfish" in text for text in [spec.label, str(spec), *flagged])
    assert str(Spec(str(spec))) == str(spec)


def test_a_label_changes_with_a_hidden_argument_but_not_with_a_key():
    def label(mode, key):
        return Spec(f"cmd:bot --mode {mode} -H 'x-api-key: {key}'").label

    assert label("alphabeta", "a1") == label("alphabeta", "b2") != label("montecarlo", "a1")


@pytest.mark.parametrize(
    "text",
    [
        "GET /v1?key=open-sesame failed",
        "Authorization: Basic open-sesame=",
        "{'x-api-key': 'open-sesame'}",
        "no such key as sesame-7Hq2Lm9Xv4",
    ],
)
def test_an_unknown_key_is_masked_by_its_form(text):
    assert "sesame" not in Redactor()(text)


def test_ordinary_prose_is_left_as_it_is():
    text = (
        "Basic strategy. First pass: checking xo.x..o.. with MobileNetV3Large. The key: blocking."
    )
    assert Redactor()(text) == text


def test_a_path_in_the_environment_is_no_secret(monkeypatch, tmp_path):
    monkeypatch.setenv("PWD", str(tmp_path))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", os.__file__)
    monkeypatch.setenv("MYSQL_PWD", "/hunter22")
    paths = f"{tmp_path}/weights/missing.txt {os.__file__}"
    assert Redactor([])(f"{paths} /hunter22") == f"{paths} ***"


@pytest.mark.parametrize("key", ["none", "EMPTY", "x", "1234", "ollama", "not-needed", "anything"])
def test_a_placeholder_key_garbles_no_text(monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    assert Redactor([key])(f"I see {key} here.") == f"I see {key} here."


def test_each_form_of_a_login_is_masked_in_free_text():
    redact = Redactor(Spec("bot.py:f,url=http://ann:p%40ss@127.0.0.1/?sig=a%2Bb%3D").secrets)
    forms = ["ann:p%40ss", "ann:p@ss", "p%40ss", "p@ss", "a%2Bb%3D", "a+b="]
    assert {redact(form) for form in [*forms, b64encode(b"ann:p@ss").decode()]} == {"***"}


def test_the_digest_tells_apart_specs_that_are_shown_alike():
    values = [("a", "b"), ("b", "a"), ("a", "b")]
    specs = [Spec(f"bot.py:f,api_key={key},password={word}") for key, word in values]
    first, swapped, again = (spec.secrets_digest("label") for spec in specs)
    assert len(set(map(str, specs))) == 1
    assert first == again != swapped
    assert specs[0].secrets_digest("another salt") != first
    assert Spec("bot.py:f,depth=3").secrets_digest("label") is None
