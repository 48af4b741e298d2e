"""A model's reply, and the one way in which a move is read from it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

_THINKING_TAG = re.compile(r"</?(think|thinking|thought|reasoning)>|\[/?think\]", re.IGNORECASE)

# Harmony, the markup of gpt-oss. Only its final channel is the reply.
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final\s*+<\|message\|>(.*?)(?=<\|\w++\|>|\Z)", re.DOTALL)

# The quantifiers are possessive, since a model can write a hundred thousand spaces in one line.
_ANSWER_LINE = re.compile(
    r"""
    [\W_]*+ (?:[0-9]++[.)][\W_]*+)?     # a heading, a quotation, a list item, emphasis
    (?:final\s++)? answer [\s*_`]*+ :
    (?P<rest>.*)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ONE_CELL = re.compile(
    r"""
    (?:[\s*_`$"'<\[({] | \\boxed | \\[(\[])*+
    (?:cell[\s*_`]++)?
    (?P<cell>-?[0-9]{1,9})
    [\s*_`$"'>\])}\\.!|\#]*+
    """,
    re.IGNORECASE | re.VERBOSE,
)


class NoMove(Enum):
    """Why a reply holds no move."""

    UNREADABLE = 'the reply has no last "Answer:" line with one cell number'
    EMPTY = "the reply is empty"
    REFUSED = "the model or its server refused to reply"
    CUT_OFF = "the reply was cut off at the token limit, or in a loop"


@dataclass(frozen=True, slots=True)
class ModelReply:
    """What one request brought back."""

    text: str = ""
    thinking: str = ""  # where the server gives it apart from the text
    is_refused: bool = False
    is_cut_off: bool = False
    is_malformed: bool = False  # the server could not parse it, and so sent no text
    error: str = ""  # what the server said in the place of the text
    usage: Mapping[str, float] = field(default_factory=dict)  # by counter, where the server counts
    model: str = ""  # as the server names it


def read_move(reply: ModelReply) -> int | NoMove:
    """The cell on the last `Answer:` line outside the model's thinking. It need not be legal."""
    if reply.is_refused:
        return NoMove.REFUSED
    if reply.is_cut_off:  # even after an answer, which may be half a number or a first thought
        return NoMove.CUT_OFF
    if reply.is_malformed:
        return NoMove.UNREADABLE
    text = _without_thinking(reply.text)
    if not text.strip():
        return NoMove.EMPTY
    for line in reversed(text.splitlines()):
        if answer := _ANSWER_LINE.fullmatch(line):
            cell = _ONE_CELL.fullmatch(answer["rest"])
            return int(cell["cell"]) if cell else NoMove.UNREADABLE
    return NoMove.UNREADABLE


def _without_thinking(text: str) -> str:
    """An opening tag may be missing, as it can be part of the prompt. So may a closing one."""
    if "<|channel|>" in text:
        text = "\n".join(_FINAL_CHANNEL.findall(text))
    kept: list[str] = []
    start, is_thinking = 0, False
    for tag in _THINKING_TAG.finditer(text):
        is_closing = "/" in tag[0]
        if not is_thinking:
            kept = [] if is_closing else [*kept, text[start : tag.start()]]
        start, is_thinking = tag.end(), not is_closing
    if not is_thinking:
        kept.append(text[start:])
    return "\n".join(kept)
