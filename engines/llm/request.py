"""A request: the server's address, the turns of the chat, and the other fields of the body."""

import json
import os
from collections.abc import Iterable, Mapping
from ipaddress import ip_address
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from engines.base import Example, Unavailable
from engines.llm.prompt import LONGEST_PROMPT, Prompt
from engines.secrets import basic_credentials, redact, secrets_in
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.text import read_text

_EXAMPLE_URL = "http://127.0.0.1:8080/v1"
_REFUSED_FIELDS = {
    "the option model names the model": ("model", "models"),
    "the options prompt and system give the messages": ("messages", "prompt"),
    "only the first choice is read; the option samples asks for more": ("n",),
    "a reply is read whole": ("stream", "stream_options"),
    "a call of a tool holds no move": ("tools", "tool_choice", "functions", "function_call"),
    'a reply must be text with an "Answer:" line': (
        "response_format",
        "json_schema",
        "guided_json",
        "modalities",
        "audio",
    ),
    "the prompt would be read as part of the reply": ("echo",),
    "a server would ignore it; move its fields to the top": ("extra_body",),
}


class Address:
    """A server's URL, from an option or the environment, with its credentials set apart."""

    def __init__(self, url: str | None) -> None:
        source = "url" if url else "OPENAI_BASE_URL"
        url = (url or os.environ.get("OPENAI_BASE_URL", "")).strip()
        if not url:
            raise Unavailable(f"Name the server: add ,url={_EXAMPLE_URL} or set OPENAI_BASE_URL.")
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:  # it is not shown: a password in it could not be told from the rest
            raise Unavailable(f"{source} must be an address such as {_EXAMPLE_URL}.")
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Unavailable("OPENAI_API_KEY holds a character that no key has. Copy it again.")

        self.origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"  # safe to show
        self.base_url = self.origin + parts.path.rstrip("/").removesuffix("/chat/completions")
        self.query = dict(parse_qsl(parts.query))
        self.is_local = _is_this_machine(parts.hostname or "")
        self.authorization = f"Bearer {key}" if key else None
        if parts.username or parts.password:
            login = basic_credentials(parts.username or "", parts.password or "")
            self.authorization = f"Basic {login}"
        redact.add([key, *secrets_in(url), *self.query.values()])  # a server may echo them


class Chat:
    """The turns for a board: any system message, any examples, and the board's own prompt."""

    def __init__(self, prompt: Prompt, system: Path | None, examples: Iterable[Example]) -> None:
        self._prompt = prompt
        self._system = [_turn("system", _read_system(system))] if system else []
        self._examples = [(prompt.render(each.board), _answer(each)) for each in examples]

    def messages(self, board: Board) -> list[dict[str, str]]:
        turns = list(self._system)
        for prompt, answer in self._examples:
            turns += [_turn("user", prompt), _turn("assistant", answer)]
        return [*turns, _turn("user", self._prompt.render(board))]

    def summary(self, board: Board) -> str:
        """For a transcript. It only counts the examples, which are the same for every board."""
        sections = [f"[system]\n{turn['content']}" for turn in self._system]
        if self._examples:
            sections.append(f"[examples]\n{len(self._examples):,}, as earlier turns of the chat")
        return "\n\n".join([*sections, f"[prompt]\n{self._prompt.render(board)}"])


def read_fields(path: Path, options: Mapping[str, object]) -> dict[str, Any]:
    """The fields of `request=FILE.json`. None may take the place of one of `options`."""
    text = read_text(path)
    try:
        fields = json.loads(text)
        json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()  # as it will be sent
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise InputError(f'{path} must hold one object, such as {{"top_p": 0.9}}.')
    for name in fields:
        if name in options:
            raise InputError(f'{path} sets "{name}", and so does the spec. Keep one of them.')
        for reason, names in _REFUSED_FIELDS.items():
            if name in names:
                raise InputError(f'{path} may not set "{name}": {reason}.')
    return fields


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address


def _read_system(path: Path) -> str:
    text = read_text(path).strip()
    if not text:
        raise InputError(f"{path} is empty. Write the system message in it.")
    if len(text) > LONGEST_PROMPT:
        raise InputError(f"{path} is over the limit of {LONGEST_PROMPT:,} characters.")
    return text


def _answer(example: Example) -> str:
    """One of the optimal moves. Always to show the first would teach a taste for low cells."""
    cell = Random(example.board.cells).choice(example.optimal_moves)
    return f"Answer: {example.board.game.move_name(cell)}"


def _turn(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}
