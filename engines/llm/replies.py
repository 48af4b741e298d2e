"""A model's reply, and the one way in which an answer is read from it.

There are two rules. The thinking is dropped, which is any tag or channel that is named for
thinking, reasoning or analysis. Then, with markup set aside, the last "Answer:" or heading
"Final answer" must give one whole number on its line or, if that is empty, on the next.

A model can write a million spaces or brackets, so every pattern here takes linear time: its
quantifiers are possessive, and no scan that fails runs past the place where the next could start.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from scenarios.game import Game

_TAG = re.compile(
    r"""
    <\|?channel\|?> (?P<channel>[a-z]*+)
    | (?: [<◁] | \[(?![A-Z][a-z]) )     # "[Analysis]" is only a heading
      (?P<name>[^\s<>\[\]◁▷]++) (?:[ ]\w++=[^<>\[\]◁▷\n]*+)? [>▷\]]
    """,
    re.VERBOSE,
)
_THINKING = re.compile(r"(?<!no)(?<!no_)(?:think|thought|reason|analysis)")
_CLOSING = re.compile(r"/|(?<![a-z])end")

_MARKUP = re.compile(
    r"""
    < (?![-0-9]++>) [^\s<>]++ (?:[ ]\w++=[^<>\n]*+)? >      # a tag or a control token
    | \[ [/|] [^\s\[\]]++ \]                                # the same, as in [/INST]
    | &[a-z]++; | ```[a-z]++$                               # an entity; a code block's language
    | \\ (?:begin|end|color|textcolor) \{[a-z*]*+\} | \\[a-z]++ | \\[,;:!]      # LaTeX
    | [*_`$\#\\{}"'\u2018-\u201d]
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LABEL = re.compile(
    r"""
    answer [^\S\n]*+ [:\uff1a]                                 # or a full-width colon
    | ^ [^\w\n]*+ (?:[0-9]++[.)][^\w\n]*+)? final[ ]++answer    # a heading, perhaps numbered
      (?= [ -]*+[0-9] | [^\w\n.!:\uff1a]*+$ )
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_ONE_NUMBER = re.compile(
    r"""
    (?: [^\w.~−-] | -\s )*+
    (?: the\s++(?:final\s++)?answer\s++is [\s:(\[]*+ )?
    (?: (?P<noun>cell|column) [\s(\[]*+ )?
    (?P<number>-?[0-9\uff10-\uff19]{1,9})
    [^\w?~]*+
    """,
    re.IGNORECASE | re.VERBOSE,
)


class NoMove(Enum):
    """Why a reply holds no move."""

    UNREADABLE = 'the reply has no last "Answer:" with one whole number'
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


def read_answer(reply: ModelReply, game: Game) -> int | NoMove:
    """The cell that a reply names or, under gravity, its column from 1. It need not be legal."""
    if reply.is_refused:
        return NoMove.REFUSED
    if reply.is_cut_off:  # even after an answer, which may be half a number or a first thought
        return NoMove.CUT_OFF
    if reply.is_malformed:
        return NoMove.UNREADABLE
    text = _MARKUP.sub(" ", _without_thinking(reply.text))
    if not text.strip():
        return NoMove.EMPTY
    _, *after_labels = _LABEL.split(text)
    lines = after_labels[-1].splitlines() if after_labels else []
    answer = _ONE_NUMBER.fullmatch(next((line for line in lines if re.search(r"\w", line)), ""))
    noun = move_noun(game)
    if not answer or (answer["noun"] or noun).lower() != noun:
        return NoMove.UNREADABLE
    return int(answer["number"])


def move_noun(game: Game) -> str:
    """What the number in an answer stands for."""
    return "column" if game.gravity else "cell"


def text_of(content: object) -> str:
    """The text of a string, of a list of strings or typed parts, or of a chat's last reply."""
    parts = _as_list(content)
    if messages := [part for part in parts if isinstance(part, dict) and "role" in part]:
        replies = [message.get("content") for message in messages if message["role"] == "assistant"]
        parts = _as_list(replies[-1]) if replies else []
    texts = [part.get("text") if _is_text_part(part) else part for part in parts]
    # A part may be a paragraph, or go on in mid-sentence. A capital letter tells which.
    return "".join(
        f"\n{text}" if index and re.match(r"[\W_]*+[A-Z]", text) else text
        for index, text in enumerate(text for text in texts if isinstance(text, str))
    )


def _as_list(content: object) -> list[Any]:
    return content if isinstance(content, list) else [content]


def _is_text_part(part: object) -> bool:
    return isinstance(part, dict) and part.get("type", "text") in ("text", "output_text")


def _without_thinking(text: str) -> str:
    """An opening tag may be missing, as it can be part of the prompt. So may a closing one."""
    kept: list[str] = []
    start, open_word = 0, ""  # the word in the tag that opened the thinking, while that lasts
    for tag in _TAG.finditer(text):
        name = (tag["name"] or tag["channel"]).lower()
        word = found[0] if (found := _THINKING.search(name)) else ""
        # A change to any other channel ends the thinking.
        closes = bool(word and _CLOSING.search(name)) if tag["name"] else not word
        if open_word:
            if name == "|end|" or (closes and word in ("", open_word)):
                start, open_word = tag.end(), ""
        elif closes:
            kept, start = [], tag.end()
        elif word:
            kept.append(text[start : tag.start()])
            open_word = word
    return "\n".join(kept if open_word else [*kept, text[start:]])
