import pytest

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
    ],
)
def test_ordinary_options_are_left_as_they_are(text):
    assert Spec(text).label == text
