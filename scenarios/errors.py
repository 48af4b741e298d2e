"""The error for bad input, which every layer raises, and words for messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave is wrong. The message says what, and needs no traceback."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, with a space before it; or nothing."""
    matches = get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{matches[0]}"?' if matches else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, limit: int = 70) -> str:
    """As much of a user's text as a message can show."""
    return text if len(text) <= limit else text[:limit] + "…"
