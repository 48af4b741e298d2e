"""Specs: the text that names an engine and its options."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from hashlib import scrypt

from engines.secrets import is_secret, masked, masked_value, secrets_in
from scenarios.errors import InputError

COMMAND = "cmd:"


@dataclass(frozen=True, slots=True)
class Spec:
    """`nars-v2,steps=500`, `bot.py:choose`, `my.bot:choose`, `bot.pl` or `cmd:python bot.py`."""

    text: str = field(repr=False)  # as given, so it may hold secrets: show `str(spec)` instead
    pickled: bytes | None = None  # an engine given as a Python object; the text only names it
    given_label: str | None = None

    def __post_init__(self) -> None:
        for text in (self.text, self.given_label or ""):
            if not text.isprintable():
                raise InputError(
                    f"The engine {masked(text)!r} has a character that cannot be printed."
                )
        if self.given_label is not None and not self.given_label.strip():
            raise InputError(f"The label of {self} is empty.")

    def __str__(self) -> str:
        """The text, with secrets masked."""
        target, *settings = self._parts
        shown = [f"{name}={masked_value(name, value)}" for name, value in map(_split, settings)]
        unmasked = [target, *settings]
        parts = [masked(target), *shown]
        return self.text if parts == unmasked else ",".join(parts)

    @property
    def label(self) -> str:
        """Its name in results."""
        return self.given_label or str(self)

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
        options: dict[str, str] = {}
        for name, value in map(_split, self._parts[1:]):
            if name in options:
                raise InputError(f'{self}: the option "{name}" is given twice.')
            options[name] = value
        return options

    @property
    def secrets(self) -> set[str]:
        settings = map(_split, self._parts[1:])
        return secrets_in(self.text) | {v for name, v in settings if is_secret(name, v)}

    def secrets_digest(self, salt: str = "") -> str | None:
        """Tells apart specs that read the same once masked. None if nothing is masked.

        It may be stored: it is slow to work out, and is salted with the masked spec and `salt`.
        """
        if str(self) == self.text:
            return None
        whole, shown = ",".join(self._parts).encode(), f"{self}\n{salt}".encode()
        return scrypt(whole, salt=shown, n=2**14, r=8, p=2, dklen=16).hex()

    def with_option(self, name: str, value: str) -> Spec:
        """One point of a sweep. A given label gets the option too, to tell the points apart."""
        spec = self._with_options(self.options | {name: value})
        if self.given_label is None:
            return spec
        return replace(spec, given_label=f"{self.given_label},{name}={masked_value(name, value)}")

    def without_options(self, names: Collection[str]) -> Spec:
        kept = {name: value for name, value in self.options.items() if name not in names}
        return self if kept == self.options else self._with_options(kept)

    def _with_options(self, options: Mapping[str, str]) -> Spec:
        return replace(self, text=",".join([self.target, *map("=".join, options.items())]))

    @property
    def _parts(self) -> list[str]:
        # A command has no options, and a comma that starts none may be part of a path.
        return [self.text] if self.is_command else re.split(r",\s*(?=[\w-]+=)", self.text)


def masked_argument(word: str) -> str:
    """One word of our own command line, as it may be stored and shown."""
    flag, value = re.findall(r"(?s)^(--[\w-]+=|-e|)(.*)", word)[0]
    return flag + str(Spec(value)) if word.isprintable() else masked(word)


def _split(setting: str) -> tuple[str, str]:
    name, _, value = setting.partition("=")
    return name, value
