"""Keeping keys and passwords out of labels, stores, logs and pages."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import unquote

MASK = "***"

# A name keeps the ? or & that marks it as a field of a URL's query.
_SECRET_NAME = re.compile(
    r"((api|access|auth|secret|private|bearer|master|license|subscription)_?(key|token)"
    r"|secret|password|passwd|passphrase|^[?&](code|key|token|hmac|jwt|(.*_)?sig(nature)?))$"
)
# `token=x` may be a player's mark, so under these names only a long value is a secret.
_DOUBTFUL_NAME = re.compile(
    r"(\b|_)(?<!stop_)(?<![be]os_)(?<!pad_)(token|auth|authorization|bearer|credentials?|pass|pwd)$"
)
# What tells `groq_key=4f9a0c27be13` from `model_key=llama-3-8b`: a long run that is no word.
_RANDOM = re.compile(r"[A-Za-z0-9]{20}|(?=[A-Za-z]{0,11}[0-9])[A-Za-z0-9]{12}")
_NO_WORD = r"(?![A-Za-z]{1,19}\.?(?![\w.~+/=-]))"  # as in "Basic strategy" or "First pass: rows"
_URL_LOGIN = r"(?<=://)[^/\s]+(?=@)"
_SECRET_BY_FORM = re.compile(
    r"\b((hf|ghp|gsk)_[A-Za-z0-9]{20}|sk-[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]*"
    rf"|((?<=Bearer )|(?<=Basic ){_NO_WORD})[\w.~+/=-]{{8,}}|{_URL_LOGIN}"
)
# NAME=VALUE, NAME: VALUE or --NAME VALUE. The value is not consumed, as it may hold more settings.
_SETTING = re.compile(
    rf"""(?:((?:[?&]|(?<![\w-]))[\w-]+)(?:=|['"]?: *+{_NO_WORD})|(?<![\w-])(-[\w-]+) +)"""
    r"""(?=('[^']*'|"[^"]*"|(?:[^\s&'",]{1,500}+|,(?![\w-]+=)){1,9}+))"""
)
# What people set where a server needs no key. To mask it in free text would only garble the text.
_PLACEHOLDER = re.compile(
    r"(?i).{,3}|[a-z]{,5}|[0-9]{,5}|ollama|lm-?studio|localhost|placeholder|unused|ignored|default"
    r"|(any|no|some)thing|whatever|not?[ _-]?(key|needed|required|used)"
)


def is_secret(name: str, value: str) -> bool:
    """Whether an option, a flag, a header or an environment variable looks like a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower().lstrip("_")
    if _SECRET_NAME.search(words):
        return value.lower() not in ("", "none", "true", "false")
    # PWD, or where credentials are kept. `Path.exists` would raise for a value that is too long.
    if len(value) < 8 or (value[0] == "/" and os.path.exists(value)):  # noqa: PTH110
        return False
    if re.search(r"(^|_)key$|^[?&]", words) and _RANDOM.search(value):
        return True
    return bool(re.search(r"\d.*\d", value) if words == "key" else _DOUBTFUL_NAME.search(words))


def secrets_in(text: str) -> set[str]:
    """What `masked` hides, in each form in which a server may echo it."""
    found = {text[start:end].strip("'\"") for start, end in _spans(text)}
    for login in re.findall(_URL_LOGIN, text):
        user, _, password = login.partition(":")
        found |= {password or user, basic_credentials(user, password)}  # a token may stand alone
    return found | {unquote(secret) for secret in found}


def basic_credentials(user: str, password: str) -> str:
    """The login of a URL, as HTTP's basic authentication sends it."""
    return b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()


def masked(text: str) -> str:
    """A text with a mask in the place of whatever its name or form shows to be a secret."""
    kept, position = [], 0
    for start, end in _spans(text):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def masked_value(name: str, value: str) -> str:
    return MASK if is_secret(name, value) else masked(value)


class Redactor:
    """Masks secrets in what an engine says: given ones, the environment's, and the like of them."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets: list[str] = []
        self.add([*secrets, *(v for name, v in os.environ.items() if is_secret(name, v))])

    def add(self, secrets: Iterable[str]) -> None:
        lines = {line.strip() for secret in secrets for line in secret.splitlines()}
        new = {line for line in lines if not _PLACEHOLDER.fullmatch(line)}
        self._secrets = sorted({*self._secrets, *new}, key=len, reverse=True)

    def without_known(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def __call__(self, text: str) -> str:
        return re.sub(r"[\w-]{16,}", _masked_if_random, masked(self.without_known(text)))


def _masked_if_random(word: re.Match[str]) -> str:
    """A key mixes letters and digits as no name does. This finds one that was read from a file."""
    return MASK if re.search(r"[A-Za-z](\d+[A-Za-z]+){2}\d", word[0][:200]) else word[0]


def _spans(text: str) -> list[tuple[int, int]]:
    settings = (m.span(3) for m in _SETTING.finditer(text) if is_secret(m[1] or m[2], m[3]))
    return sorted([*settings, *(match.span() for match in _SECRET_BY_FORM.finditer(text))])


redact = Redactor()  # an engine's process adds its spec's secrets, and those that it loads
