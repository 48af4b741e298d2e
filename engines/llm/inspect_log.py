"""The replies in a log of the Inspect task `noughts/reach`."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engines.base import Decision
from engines.llm.decisions import decision_from
from engines.llm.replies import ModelReply
from scenarios.board import Board
from scenarios.errors import InputError
from scenarios.game import Game

if TYPE_CHECKING:
    from inspect_ai.event import Event
    from inspect_ai.model import ModelOutput


class Log(NamedTuple):
    """What a model answered."""

    game: Game
    model: str
    answers: list[tuple[Board, Decision]]  # one for each sample in each epoch


def read_log(path: Path) -> Log:
    """A log that lacks replies is refused, since those that are left may be the easy ones."""
    if not find_spec("inspect_ai"):
        raise InputError(f'{path} needs Inspect. In the checkout, run: pip install ".[inspect]"')
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(path, resolve_attachments=True)
    except Exception as error:  # a damaged file may fail in the zip, JSON or pydantic reader
        raise InputError(f"{path} cannot be read as a log of Inspect: {error}") from None
    definition = (log.eval.metadata or {}).get("noughts_game")
    if not definition or not log.samples:
        raise InputError(f"{path} holds no samples of the task noughts/reach.")
    if log.status != "success" or any(
        sample.error or (sample.limit and sample.limit.type == "operator") for sample in log.samples
    ):
        raise InputError(
            f"{path} lacks some replies, which is no fault of the model's. "
            f"Ask for them with: inspect eval-retry {path}"
        )
    game, answers = Game(**definition), []
    for sample in log.samples:
        board, reply = Board(str(sample.id), game), reply_from(sample.output, sample.events)
        answers.append((board, decision_from(board, f"[prompt]\n{sample.input}", [reply])))
    return Log(game, log.eval.model, answers)


def reply_from(output: "ModelOutput", events: "Sequence[Event]") -> ModelReply:
    """A sample's reply. Its events tell what the model used, and what it was allowed."""
    calls = [event for event in events if event.event == "model"]
    counts = {}
    if used := calls[-1].output.usage if calls else None:
        cached = (used.input_tokens_cache_read or 0) + (used.input_tokens_cache_write or 0)
        counts = {
            "input_tokens": used.input_tokens + cached,
            "output_tokens": used.output_tokens,
            "reasoning_tokens": used.reasoning_tokens,
            "cost_usd": used.total_cost,
        }
    usage = {name: count for name, count in counts.items() if count is not None}
    if not output.choices:  # the sample hit one of Inspect's own limits
        return ModelReply(is_cut_off=True, usage=usage)
    ending, limit = output.stop_reason, calls[-1].config.max_tokens if calls else None
    if ending == "unknown" and limit and usage.get("output_tokens", 0) >= limit:
        ending = "max_tokens"  # some providers never say why they stopped
    parts = output.message.content_list
    return ModelReply(
        output.completion,
        thinking="\n".join(p.reasoning for p in parts if p.type == "reasoning" and not p.redacted),
        is_refused=ending == "content_filter",
        is_cut_off=ending in ("max_tokens", "model_length"),
        usage=usage,
    )
