"""Specs: the text that names an engine and its options, and labels it in results."""

from __future__ import annotations

import re
from dataclasses import dataclass

from scenarios.board import InputError

COMMAND = "cmd:"


@dataclass(frozen=True, slots=True)
class Spec:
    """`nars-v2,steps=500`, `bot.py:choose`, `bot.pl`, `rules.nal` or `cmd:python bot.py`."""

    label: str
    pickled: bytes | None = None  # an engine given as a Python object; the label only names it

    def __post_init__(self) -> None:
        if not self.label.isprintable():
            raise InputError(f"The engine {self.label!r} has a character that cannot be printed.")

    @property
    def is_command(self) -> bool:
        return self.label.startswith(COMMAND)

    @property
    def target(self) -> str:
        """The spec without its options."""
        return self._parts[0]

    @property
    def options(self) -> dict[str, str]:
        options: dict[str, str] = {}
        for part in self._parts[1:]:
            name, _, text = part.partition("=")
            if name in options:
                raise InputError(f'{self.label}: the option "{name}" is given twice.')
            options[name] = text
        return options

    def with_option(self, name: str, text: str) -> Spec:
        options = self.options | {name: text}
        return Spec(",".join([self.target, *map("=".join, options.items())]), self.pickled)

    @property
    def _parts(self) -> list[str]:
        # A command has no options, and a comma that starts none may be part of a path.
        return [self.label] if self.is_command else re.split(r",\s*(?=[\w-]+=)", self.label)
