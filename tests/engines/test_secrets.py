import os
from base64 import b64encode

import pytest

from engines.secrets import Redactor
from engines.spec import Spec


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
        (
            "cmd:bot 'http://[::1]/?X-Amz-Signature=ab'",
            "cmd:bot 'http://[::1]/?X-Amz-Signature=***'",
        ),
        ("cmd:bot http://[::1]/?t=4f9a0c27be13&v=2", "cmd:bot http://[::1]/?t=***&v=2"),
        ("cmd:bot -H 'Authorization: Bearer abcd1234'", "cmd:bot -H 'Authorization: Bearer ***'"),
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
        "cmd:bot --depth 3",
        "llm,model=hf_llama-3-8b-instruct",
        "bot.py:f,model=sk-learn-random-forest",
        "bot.py:f,model_key=baseline-small,cacheKey=Qwen2.5-7B-Instruct,code=tactics",
        "cmd:bot --policy-key improved-large",
        "llm,url=http://127.0.0.1/v1?api-version=2024-10-21",
    ],
)
def test_ordinary_options_are_left_as_they_are(text):
    assert Spec(text).label == text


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
    first, swapped, again = (spec.secrets_digest() for spec in specs)
    assert len(set(map(str, specs))) == 1
    assert first == again != swapped
    assert specs[0].secrets_digest("another salt") != first
    assert Spec("bot.py:f,depth=3").secrets_digest() is None
