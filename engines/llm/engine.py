"""A language model as an engine: a prompt for each board, and a move from each reply."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from engines.base import (
    Decision,
    EngineError,
    Example,
    RequestingEngine,
    Traits,
    TransientError,
    Unavailable,
)
from engines.llm.decisions import COUNTERS, decision_from
from engines.llm.prompt import STANDARD_PROMPT, Drawing, Prompt
from engines.llm.replies import ModelReply
from engines.llm.request import Address, Chat, read_fields
from engines.secrets import masked_value, redact
from scenarios.board import Board
from scenarios.game import Game

if TYPE_CHECKING:
    from engines.llm.client import ChatClient

logger = logging.getLogger(__name__)

SECONDS_PER_REPLY = 1800  # the time limit, unless the user sets one
MAX_CONCURRENCY = 1000  # as many connections as the openai client opens
MAX_SAMPLES = 1000
_SENT_OPTIONS = ("temperature", "max_tokens", "max_completion_tokens", "reasoning_effort")

# "none" is a level that is sent, so the level that is not sent needs a name of its own.
Effort = Literal["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"]


@dataclass(kw_only=True)
class LanguageModel(RequestingEngine):
    """A language model on an OpenAI-compatible chat server."""

    model: str | None = None
    url: str | None = None  # or else OPENAI_BASE_URL
    concurrency: int = 1  # requests at once, in the whole run
    samples: int = 1  # requests for each board
    prompt: Path | None = None  # a template in place of the standard one
    system: Path | None = None  # a system message
    request: Path | None = None  # more fields for the body, as JSON
    drawing: Drawing = "grid"
    temperature: float | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None  # the same limit, by the name that some servers want
    reasoning_effort: Effort = "default"

    def __post_init__(self) -> None:
        for name, most in (("concurrency", MAX_CONCURRENCY), ("samples", MAX_SAMPLES)):
            if not 1 <= getattr(self, name) <= most:
                raise ValueError(f"{name} must be from 1 to {most:,}, not {getattr(self, name)}.")
        for name, least in (("temperature", 0), ("max_tokens", 1), ("max_completion_tokens", 1)):
            value = getattr(self, name)
            if value is not None and value < least:
                raise ValueError(f"{name} must be at least {least}, not {value}.")
        self.traits = Traits(
            counters=COUNTERS,
            deterministic=False,
            costly=True,
            requests=self.samples,
            concurrency=self.concurrency,
            timeout=SECONDS_PER_REPLY * self.samples,
            incidental_options=("url", "concurrency"),
        )
        self._examples: list[Example] = []
        # To refuse a bad file. Nothing is kept until `setup`, as a template cannot be pickled.
        self._read_chat()
        self._read_fields()
        self._client: ChatClient | None = None
        self._paid_for: dict[Board, list[str]] = {}  # by calls of `decide` that failed

    def check(self, game: Game) -> None:
        self._read_chat().messages(Board.empty(game))
        if not find_spec("openai"):
            raise Unavailable(
                'The openai client is not installed. In the checkout, run: pip install ".[llm]"'
            )
        if not self.model:
            raise Unavailable("Name a model and its server: llm,model=NAME,url=BASE.")
        Address(self.url)

    def setup(self, game: Game, seed: int) -> None:
        self.check(game)
        self.close()
        from engines.llm.client import ChatClient

        assert self.model
        self._chat, fields = self._read_chat(), self._read_fields()
        self._client = ChatClient(Address(self.url), self.model, fields)
        if "seed" in fields and self.samples > 1:
            logger.warning("the request sets a seed, so a board's samples may all be one reply.")

    def fit(self, examples: Iterable[Example]) -> None:
        """Give these as earlier turns of every chat."""
        self._examples = list(examples)
        self._chat = self._read_chat()

    def decide(self, board: Board) -> Decision:
        parts = self._paid_for.pop(board, [])  # atomic, so no two threads share a reply
        try:
            return self.complete(board, tuple(parts), parts.append)
        except TransientError:
            self._paid_for[board] = parts
            raise

    def complete(self, board: Board, parts: Sequence[str], keep: Callable[[str], None]) -> Decision:
        """A request for each sample, since many servers ignore the parameter `n`."""
        board.require_playable()
        if not self._client:
            raise EngineError("There is no connection to the server: call setup first.")
        messages = self._chat.messages(board)
        replies = [ModelReply(**json.loads(part)) for part in parts[: self.samples]]
        try:
            while len(replies) < self.samples:
                replies.append(self._client.ask(messages))
                keep(_as_part(replies[-1]))
        except TransientError as error:
            error.made_progress = len(replies) > len(parts)
            raise
        return decision_from(board, self._chat.summary(board), replies)

    def request_text(self, board: Board) -> str:
        fields = {"model": self.model, **self._read_fields()}
        lines = [
            f"{name}: {masked_value(name, json.dumps(value, ensure_ascii=False))}"
            for name, value in fields.items()
        ]
        turns = [f"[{m['role']}]\n{m['content']}" for m in self._read_chat().messages(board)]
        return "\n\n".join(["\n".join(lines), *turns])

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def sources(self) -> Iterable[Path]:
        files = map(_expanded, (self.prompt, self.system, self.request))
        return [Path(__file__).parent, *filter(None, files)]

    def runs_on(self) -> str:
        return "Chat server"

    def versions(self) -> Mapping[str, str]:
        return {"openai": metadata.version("openai")}

    def _read_chat(self) -> Chat:
        prompt = Prompt(_expanded(self.prompt) or STANDARD_PROMPT, self.drawing)
        return Chat(prompt, _expanded(self.system), self._examples)

    def _read_fields(self) -> dict[str, object]:
        """Only those that were set, since servers refuse the ones that they do not know."""
        values = {name: getattr(self, name) for name in _SENT_OPTIONS}
        fields = {name: value for name, value in values.items() if value not in (None, "default")}
        file = _expanded(self.request)
        return fields | read_fields(file, fields) if file else fields


def _as_part(reply: ModelReply) -> str:
    """As JSON, with no secret: it will be stored."""
    fields = asdict(reply).items()
    return json.dumps({name: redact(v) if isinstance(v, str) else v for name, v in fields})


def _expanded(file: Path | None) -> Path | None:
    return Path(file).expanduser() if file else None  # from Python, it may be given as text
