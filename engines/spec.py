"""Specs: the text that names an engine and its options."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import scrypt
from typing import Self

from engines.secrets import MASK, is_secret, masked, masked_value, secrets_in
from scenarios.errors import InputError

COMMAND = "cmd:"
SCRIPT = re.compile(r".*\.(py|pl|nal|[cm]?js|ts|rb|sh|java|lua|r|jl|php|lisp|scm|hs|jar)", re.I)

# Any argument of a command may be a secret, so only those of these plain forms are shown.
_PLAIN_ARGUMENT = re.compile(
    r"""(?x) --[a-z-]* | -[A-Za-z]{,3}                    # a flag
    | [A-Za-z]{1,7} | -?[0-9.]{1,7}                       # too short for a password
    | [\w./~+-]*\.[A-Za-z][a-z0-9]{,10} | [a-z0-9_.~-]*/[a-z0-9_./-]*  # a file or a folder
    """
)
_ARGUMENT = re.compile(r"""(--[a-z-]+=|[A-Z_]+=|)((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+)""")


@dataclass(frozen=True, slots=True)
class Spec:
    """`nars-v2,steps=500`, `bot.py:choose`, `my.bot:choose`, `bot.pl` or `cmd:python bot.py`."""

    text: str = field(repr=False)  # as given, so it may hold secrets: show `str(spec)` instead
    pickled: bytes | None = None  # an engine given as a Python object; the text only names it
    given_label: str | None = None

    def __post_init__(self) -> None:
        if not (self.text + (self.given_label or "")).isprintable():
            raise InputError(f"The engine {self.label!r} has a character that cannot be printed.")
        if self.given_label is not None and not self.given_label.strip():
            raise InputError(f"The label of {self} is empty.")

    def __str__(self) -> str:
        """The text, with secrets masked."""
        if self.is_command:
            return _masked_command(self.text)
        parts = [masked(self.target), *(f"{n}={masked_value(n, v)}" for n, v in self._settings)]
        return self.text if parts == self._parts else ",".join(parts)

    @property
    def label(self) -> str:
        """Its name in results. A hash tells apart commands whose hidden arguments may matter."""
        if self.given_label or not self.is_command or str(self) == masked(self.text):
            return self.given_label or str(self)
        return f"{self} #{_slow_hash(masked(self.text), str(self))[:6]}"

    @property
    def is_command(self) -> bool:
        return self.pickled is None and self.text.startswith(COMMAND)

    @property
    def is_module(self) -> bool:
        """Whether it is `package.module:name`."""
        is_named_so = re.fullmatch(r"\w+(\.\w+)*(?<!\.py):\w+", self.target)
        return bool(is_named_so) and self.pickled is None and not self.is_command

    @property
    def target(self) -> str:
        """The spec without its options."""
        return self._parts[0]

    @property
    def options(self) -> dict[str, str]:
        names = [name for name, _ in self._settings]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f'{self}: the option "{twice}" is given twice.')
        return dict(self._settings)

    @property
    def secrets(self) -> set[str]:
        """All that is masked. Of a hidden argument, its last part counts too, as in `me:secret`."""
        arguments = _ARGUMENT.findall(self.text)[1:] if self.is_command else []
        hidden = [word.strip("'\"") for _, word in arguments if not _is_plain(word)]
        hidden += [re.split(r"[:=\s]", word)[-1] for word in hidden]
        return {*secrets_in(self.text), *hidden, *(v for n, v in self._settings if is_secret(n, v))}

    def secrets_digest(self, label: str, shown: str | None = None) -> str | None:
        """Tells apart specs that are stored alike, as `shown`. None if that hides nothing."""
        shown = shown or str(self)
        return None if shown == self.text else _slow_hash(",".join(self._parts), shown, label)

    def with_option(self, name: str, value: str) -> Self:
        """One point of a sweep. A given label gets the option too, to tell the points apart."""
        label = self.given_label and f"{self.given_label},{name}={masked_value(name, value)}"
        return replace(self._with_options(self.options | {name: value}), given_label=label)

    def without_options(self, names: Collection[str]) -> Self:
        kept = {name: value for name, value in self.options.items() if name not in names}
        return self if kept == self.options else self._with_options(kept)

    def _with_options(self, options: Mapping[str, str]) -> Self:
        return replace(self, text=",".join([self.target, *map("=".join, options.items())]))

    @property
    def _parts(self) -> list[str]:
        # A command has no options, and a comma that starts none may be part of a path.
        return [self.text] if self.is_command else re.split(r",\s*(?=[\w-]+=)", self.text)

    @property
    def _settings(self) -> list[tuple[str, str]]:
        return [part.partition("=")[::2] for part in self._parts[1:]]


def masked_argument(word: str) -> str:
    """One word of our own command line, as it may be stored and shown."""
    flag, value = re.findall(r"(?s)^(--[\w-]+=|-e|)(.*)", word)[0]
    return f"{flag}{Spec(value) if value.isprintable() else masked(value)}"


def _masked_command(text: str) -> str:
    def shown(match: re.Match[str]) -> str:
        is_program = not match.string[: match.start()].strip() and not re.search("[=:]", match[0])
        return match[0] if is_program or _is_plain(match[2]) else match[1] + MASK

    return COMMAND + masked(_ARGUMENT.sub(shown, text.removeprefix(COMMAND)))


def _is_plain(argument: str) -> bool:
    return bool(_PLAIN_ARGUMENT.fullmatch(argument))


@cache
def _slow_hash(secret: str, *salts: str) -> str:
    """A hash that may be stored, since it is too slow to try many passwords against."""
    whole, salt = (text.encode(errors="replace") for text in (secret, "\n".join(salts)))
    return scrypt(whole, salt=salt, n=2**14, r=8, p=2, dklen=16).hex()
