"""A language model as an engine: a prompt for each board, and a move from each reply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from engines.base import Decision, Engine, EngineError, Traits, TransientError, Unavailable
from engines.counters import CostCounter
from engines.llm.address import Address
from engines.llm.prompt import STANDARD_PROMPT, Drawing, Prompt
from engines.llm.replies import ModelReply, NoMove, read_move
from scenarios.board import Board
from scenarios.game import Game

if TYPE_CHECKING:
    from engines.llm.client import ChatClient

SECONDS_PER_REPLY = 1800  # the time limit, unless the user sets one
MAX_CONCURRENCY = 1000  # as many connections as the openai client opens
MAX_SAMPLES = 1000

TOKEN_COUNTERS = (
    CostCounter("output_tokens", "Output tokens", "tokens"),
    CostCounter("input_tokens", "Input tokens", "tokens"),
    CostCounter("reasoning_tokens", "Reasoning tokens", "tokens"),
)
NO_MOVE_COUNTERS = {
    NoMove.UNREADABLE: CostCounter("unreadable", "Unreadable", is_share=True),
    NoMove.EMPTY: CostCounter("empty", "Empty", is_share=True),
    NoMove.REFUSED: CostCounter("refused", "Refused", is_share=True),
    NoMove.CUT_OFF: CostCounter("cut_off", "Cut off", is_share=True),
}

# "none" is a level that is sent, so the level that is not sent needs a name of its own.
Effort = Literal["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"]


@dataclass(kw_only=True)
class LanguageModel(Engine):
    """A language model on an OpenAI-compatible chat server."""

    model: str | None = None
    url: str | None = None  # or else OPENAI_BASE_URL
    concurrency: int = 1  # requests at once, in the whole run
    samples: int = 1  # requests for each board
    prompt: Path | None = None  # a template in place of the standard one
    drawing: Drawing = "grid"
    temperature: float | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None  # the same limit, by the name that some servers want
    reasoning_effort: Effort = "default"

    def __post_init__(self) -> None:
        self._validate()
        self.traits = Traits(
            counters=[*TOKEN_COUNTERS, *NO_MOVE_COUNTERS.values()],
            deterministic=False,
            costly=True,
            requests=self.samples,
            concurrency=self.concurrency,
            timeout=SECONDS_PER_REPLY * self.samples,
            incidental_options=("url", "concurrency"),
        )
        self._prompt_file = Path(self.prompt).expanduser() if self.prompt else STANDARD_PROMPT
        self._read_prompt()  # to refuse a bad one; a template could not be pickled, so is not kept
        self._client: ChatClient | None = None
        self._paid_for: dict[Board, list[ModelReply]] = {}  # by attempts that failed part-way

    def check(self, game: Game) -> None:
        self._read_prompt().render(Board.empty(game))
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
        self._template = self._read_prompt()
        self._address = Address(self.url)
        self._client = ChatClient(self._address, self.model, self._settings())

    def decide(self, board: Board) -> Decision:
        board.require_playable()
        prompt = self._template.render(board)
        replies = self._collect_replies(board, prompt)
        moves = [read_move(reply) for reply in replies]
        votes = Counter(None if isinstance(move, NoMove) else move for move in moves)
        reasons = dict.fromkeys(move.value for move in moves if isinstance(move, NoMove))
        return Decision(
            candidates=sorted(cell for cell in votes if cell is not None),
            costs=_costs(replies, moves),
            weights=votes if self.samples > 1 else None,
            transcript=self._transcript(prompt, replies),
            message="; ".join(reasons) or None,
        )

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def sources(self) -> Iterable[Path]:
        return [self._prompt_file, Path(__file__).parent]

    def runs_on(self) -> str:
        return "Chat server"

    def versions(self) -> Mapping[str, str]:
        from importlib import metadata

        return {"openai": metadata.version("openai")}

    def _validate(self) -> None:
        for name, most in (("concurrency", MAX_CONCURRENCY), ("samples", MAX_SAMPLES)):
            if not 1 <= getattr(self, name) <= most:
                raise ValueError(f"{name} must be from 1 to {most:,}, not {getattr(self, name)}.")
        for name, least in (("temperature", 0), ("max_tokens", 1), ("max_completion_tokens", 1)):
            value = getattr(self, name)
            if value is not None and value < least:
                raise ValueError(f"{name} must be at least {least}, not {value}.")

    def _read_prompt(self) -> Prompt:
        return Prompt(self._prompt_file, self.drawing)

    def _settings(self) -> dict[str, object]:
        """Only those that were set, since servers refuse the ones that they do not know."""
        effort = None if self.reasoning_effort == "default" else self.reasoning_effort
        settings = {
            "temperature": self.temperature,
            "max_tokens": self.max_tokens,
            "max_completion_tokens": self.max_completion_tokens,
            "reasoning_effort": effort,
        }
        return {name: value for name, value in settings.items() if value is not None}

    def _collect_replies(self, board: Board, prompt: str) -> list[ModelReply]:
        """A request for each sample, since many servers ignore the parameter `n`."""
        if not self._client:
            raise EngineError("There is no connection to the server: call setup first.")
        replies = self._paid_for.pop(board, [])  # atomic, so no two threads share a reply
        count_before = len(replies)
        try:
            while len(replies) < self.samples:
                replies.append(self._client.ask(prompt))
        except TransientError as error:
            error.made_progress = len(replies) > count_before
            self._paid_for[board] = replies
            raise
        return replies

    def _transcript(self, prompt: str, replies: Sequence[ModelReply]) -> str:
        sections = [f"[prompt]\n{prompt}"]
        for number, reply in enumerate(replies, 1):
            which = f" {number} of {len(replies)}" if len(replies) > 1 else ""
            if reply.thinking:
                sections.append(f"[thinking{which}]\n{self._address.redact(reply.thinking)}")
            sections.append(f"[reply{which}]\n{self._address.redact(reply.text)}")
        return "\n\n".join(sections)


def _costs(replies: Sequence[ModelReply], moves: Sequence[int | NoMove]) -> dict[str, float]:
    """Tokens over all the replies, and the share of them that each reason left without a move."""
    costs: dict[str, float] = {}
    for counter in TOKEN_COUNTERS:
        if all(counter.name in reply.tokens for reply in replies):  # uncounted is not the same as 0
            costs[counter.name] = sum(reply.tokens[counter.name] for reply in replies)
    for reason, counter in NO_MOVE_COUNTERS.items():
        costs[counter.name] = moves.count(reason) / len(moves)
    return costs
