"""Keeping keys and passwords out of labels, stores, logs and pages."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import unquote

MASK = "***"

_SURELY_SECRET = re.compile(
    r"((api|access|auth|secret|private|bearer|master|license|subscription)_?(key|token)"
    r"|secret|password|passwd|passphrase)$"
)
# `token=x` may be a player's mark, and `key=centre` a setting, so these need a long value.
_PERHAPS_SECRET = re.compile(
    r"^key$|(^|_)(?<!stop_)(?<!bos_)(?<!eos_)(?<!pad_)"
    r"(token|auth|authorization|bearer|credentials?|pass|pwd)$"
)
_SHORTEST_SECRET = 8  # characters
# What tells `groq_key=4f9a0c27be13` from `model_key=llama-3-8b`: a long run that is no word.
_RANDOM = re.compile(r"[A-Za-z0-9]{20}|(?=[A-Za-z]{0,11}[0-9])[A-Za-z0-9]{12}")
_SECRET_IN_QUERY = re.compile(r"code|key|token|hmac|jwt|(.*[_-])?sig(nature)?", re.IGNORECASE)

# Each of these matches a secret and nothing more.
_KNOWN_KEY = re.compile(r"\b((hf|ghp|gsk)_[A-Za-z0-9]{20}|sk-[\w-]*?[A-Za-z0-9]{16})[\w-]*")
_BEARER = re.compile(r"(?<=Bearer )[\w.~+/=-]{8,}")
_URL_LOGIN = re.compile(r"(?<=://)[^/\s]+(?=@)")

_QUERY_FIELD = re.compile(r"[?&]([\w.-]+)=((?:(?!,[\w-]+=)[^\s&'\"])+)")
# NAME=VALUE, or --NAME VALUE. Only the name is consumed, since a value may hold more settings.
_SETTING = re.compile(
    r"(?<![\w-])(?:([\w-]+)=|(-[\w-]+) +)(?=('[^']*'|\"[^\"]*\"|(?:(?!,[\w-]+=)[^\s&])+))"
)

# A value that is a short word or number, or what people set where a server needs no key. To mask
# one in free text would garble the text, and hide nothing.
_PLACEHOLDER = re.compile(
    r".{,3}|[a-z]{,5}|[0-9]{,5}|ollama|lm-?studio|localhost|placeholder|unused|ignored|default"
    r"|(any|no|some)thing|whatever|not?[ _-]?(key|needed|required|used)",
    re.IGNORECASE,
)


def is_secret(name: str, value: str) -> bool:
    """Whether an option, a flag or an environment variable looks like a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower().lstrip("_")
    if value.lower() in ("", "none", "true", "false"):
        return False
    if _SURELY_SECRET.search(words):
        return True
    # PWD, or where credentials are kept. `Path.exists` would raise for a value that is too long.
    if value.startswith("/") and os.path.exists(value):  # noqa: PTH110
        return False
    if words.endswith("_key"):
        return bool(_RANDOM.search(value))
    return len(value) >= _SHORTEST_SECRET and bool(_PERHAPS_SECRET.search(words))


def secrets_in(text: str) -> set[str]:
    """What `masked` hides, in each form in which a server may echo it."""
    found = {text[start:end].strip("'\"") for start, end in _spans(text)}
    for login in _URL_LOGIN.findall(text):
        user, _, password = login.partition(":")
        found |= {password or user, basic_credentials(user, password)}  # a token may stand alone
    return found | {unquote(secret) for secret in found}


def basic_credentials(user: str, password: str) -> str:
    """The login of a URL, as HTTP's basic authentication sends it."""
    return b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()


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
    """Masks known secrets, and those of the environment, in whatever an engine or a server says."""

    def __init__(self, secrets: Iterable[str]) -> None:
        inherited = [value.strip() for name, value in os.environ.items() if is_secret(name, value)]
        known = {secret for secret in [*secrets, *inherited] if not _PLACEHOLDER.fullmatch(secret)}
        self._secrets = sorted(known, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text


def _spans(text: str) -> list[tuple[int, int]]:
    spans = [
        match.span() for form in (_KNOWN_KEY, _BEARER, _URL_LOGIN) for match in form.finditer(text)
    ]
    for match in _SETTING.finditer(text):
        if is_secret(match[1] or match[2], match[3]):
            spans.append(match.span(3))
    for match in _QUERY_FIELD.finditer(text):
        if _SECRET_IN_QUERY.fullmatch(match[1]) or _RANDOM.search(match[2]):
            spans.append(match.span(2))
    return spans
