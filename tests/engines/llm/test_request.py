"""What is sent: a system message, more fields, and examples."""

import json
import subprocess
import sys

import pytest

from engines import Example
from engines.llm.prompt import standard_prompt
from engines.registry import load
from engines.spec import Spec
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game

MIDGAME = Board("o...x.x..")
EXAMPLES = [
    Example(Board("xx.oo...."), (2,), 1),
    Example(Board.empty(Game.parse("cubes,misere")), (10,), 0),
]


def test_a_system_message_and_more_fields_are_sent(server, connect, write):
    fields = {"top_p": 0.9, "max_tokens": 50, "chat_template_kwargs": {"enable_thinking": False}}
    write("system.txt", "Be brief. {{ not a template }}\n")
    write("body.json", json.dumps(fields))
    decision = connect(system="system.txt", request="body.json", temperature=0).decide(MIDGAME)
    messages = [
        {"role": "system", "content": "Be brief. {{ not a template }}"},
        {"role": "user", "content": standard_prompt(MIDGAME)},
    ]
    [request] = server.requests
    assert request.body == {"model": "tiny", "messages": messages, "temperature": 0} | fields
    assert decision.transcript.startswith("[system]\nBe brief.")


@pytest.mark.parametrize("option", ["system", "request"])
def test_the_files_are_part_of_the_engines_hash(write, option):
    hashes = set()
    for text in ('{"top_p": 0.9}', '{"top_p": 0.8}'):
        write("file", text)
        hashes.add(load(Spec(f"llm,model=tiny,{option}=file")).fingerprint)
    assert len(hashes) == 2


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("request", '{"stream": true}', '"stream": a reply is read whole'),
        ("request", '{"n": 3}', "the option samples"),
        ("request", '{"messages": []}', "prompt and system"),
        ("request", '{"model": "huge"}', "the option model"),
        ("request", '{"tools": []}', "holds no move"),
        ("request", '{"response_format": {"type": "json_object"}}', "must be text"),
        ("request", '{"extra_body": {"top_k": 5}}', "move its fields to the top"),
        ("request", '{"temperature": 1}', '"temperature", and so does the spec'),
        ("request", '{"top_p": NaN}', "is not JSON"),
        ("request", '{\n"top_p" 1}', "is not JSON: .* line 2"),
        ("request", "[]", "must hold one object"),
        ("system", "\n", "is empty"),
        pytest.param("system", "a" * 50_001, "limit of 50,000", id="long"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(write, option, text, message):
    write("file", text)
    with pytest.raises(InputError, match=message):
        load(Spec(f"llm,model=tiny,temperature=0,{option}=file"))


def test_samples_under_one_seed_are_pointed_out(connect, write, caplog):
    write("body.json", '{"seed": 1}')
    connect(request="body.json")
    assert not caplog.messages
    connect(request="body.json", samples=2)
    assert "may all be one reply" in caplog.text


def test_examples_are_earlier_turns_each_in_its_own_game(server, connect):
    engine = connect()
    plain = engine.decide(MIDGAME).transcript
    engine.fit(EXAMPLES)
    transcript = engine.decide(MIDGAME).transcript
    assert [(turn["role"], turn["content"]) for turn in server.requests[1].body["messages"]] == [
        ("user", standard_prompt(EXAMPLES[0].board)),
        ("assistant", "Answer: 2"),
        ("user", standard_prompt(EXAMPLES[1].board)),
        ("assistant", "Answer: 10"),
        ("user", standard_prompt(MIDGAME)),
    ]
    assert transcript == f"[examples]\n2, as earlier turns of the chat\n\n{plain}"


def test_under_gravity_an_example_answers_with_a_column():
    board = Board.parse("121212", Game.parse("connect4"))
    engine = load(Spec("llm,model=tiny")).engine
    engine.fit([Example(board, (14,), 1)])
    assert "[assistant]\nAnswer: 1\n" in engine.request_text(board)


def test_the_request_can_be_shown_with_no_server(write):
    write("system.txt", "Be brief.")
    write("body.json", '{"top_p": 0.9, "api_key": "hidden"}')
    engine = load(Spec("llm,model=tiny,system=system.txt,request=body.json")).engine
    engine.fit(EXAMPLES[:1])
    assert engine.request_text(MIDGAME).split("\n\n[") == [
        'model: "tiny"\ntop_p: 0.9\napi_key: ***',
        "system]\nBe brief.",
        f"user]\n{standard_prompt(EXAMPLES[0].board)}",
        "assistant]\nAnswer: 2",
        f"user]\n{standard_prompt(MIDGAME)}",
    ]


def test_prompts_and_replies_need_no_client():
    code = (
        "import sys; sys.modules['openai'] = None\n"
        "from engines import Board\n"
        "from engines.llm.decisions import recorded_decision\n"
        "from engines.llm.engine import LanguageModel\n"
        "assert recorded_decision('Answer: 4', Board.empty()).candidates == [4]\n"
        "assert 'You are x' in LanguageModel().request_text(Board.empty())"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
