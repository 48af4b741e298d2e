"""Keeping keys and passwords out of labels, stores, logs and pages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

MASK = "***"

_SURELY_SECRET = re.compile(
    r"((api|access|auth|secret|private|bearer)_?(key|token)|secret|password|passwd|passphrase)$"
)
# `token=x` may be a player's mark, and `sort_key=row` a setting, so these need a long value.
_PERHAPS_SECRET = re.compile(
    r"(^|_)(?<!sort_)(?<!stop_)(?<!eos_)(?<!pad_)"
    r"(key|token|auth|authorization|bearer|credentials?|pass|pwd)$"
)
_SHORTEST_SECRET = 8  # characters
_KNOWN_KEY = re.compile(r"\b(sk-|hf_|ghp_|gsk_)[\w-]{16,}")
_URL_USER = re.compile(r"(?<=://)[^/\s]+(?=@)")
# NAME=VALUE, or --NAME VALUE. Only the name is consumed, since a value may hold more settings.
_SETTING = re.compile(
    r"(?<![\w-])(?:([\w-]+)=|(-[\w-]+) +)(?=('[^']*'|\"[^\"]*\"|(?:(?!,[\w-]+=)[^\s&])+))"
)


def is_secret(name: str, value: str) -> bool:
    """Whether an option, a flag or an environment variable looks like a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
    if value.lower() in ("", "none", "true", "false"):
        return False
    is_long = len(value) >= _SHORTEST_SECRET
    return bool(_SURELY_SECRET.search(words) or (is_long and _PERHAPS_SECRET.search(words)))


def secrets_in(text: str) -> set[str]:
    """What `masked` hides."""
    return {text[start:end].strip("'\"") for start, end in _spans(text)}


def masked(text: str) -> str:
    """A spec, a command or a URL, with a mask in the place of each secret."""
    kept, position = [], 0
    for start, end in sorted(_spans(text)):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def masked_value(name: str, value: str) -> str:
    return MASK if is_secret(name, value) else masked(value)


class Redactor:
    """Masks known secrets, and those of the environment, in whatever an engine says."""

    def __init__(self, secrets: Iterable[str]) -> None:
        inherited = [value for name, value in os.environ.items() if is_secret(name, value)]
        # A short one could be any word or number of the text.
        known = {secret for secret in [*secrets, *inherited] if len(secret) >= 6}
        self._secrets = sorted(known, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text


def _spans(text: str) -> list[tuple[int, int]]:
    spans = [match.span() for match in (*_KNOWN_KEY.finditer(text), *_URL_USER.finditer(text))]
    for match in _SETTING.finditer(text):
        if is_secret(match[1] or match[2], match[3]):
            spans.append(match.span(3))
    return spans
