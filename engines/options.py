"""An engine's options, read off its signature."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from scenarios.board import InputError

REQUIRED: Any = inspect.Parameter.empty
_WORDS = {"true": True, "false": False, "none": None}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", NoneType: "none"}


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    kind: Any  # the parameter's annotation, or else the type of its default
    default: Any = REQUIRED

    def __str__(self) -> str:
        if get_origin(self.kind) is Literal:
            choices = sorted(get_args(self.kind), key=lambda choice: choice != self.default)
            return f"{self.name}={'|'.join(map(spell, choices))}"
        return f"{self.name}={'…' if self.default is REQUIRED else spell(self.default)}"

    def read(self, text: str) -> Any:
        is_union = get_origin(self.kind) in (Union, UnionType)
        kinds = get_args(self.kind) if is_union else (self.kind,)
        for kind in sorted(kinds, key=lambda kind: kind is not NoneType):
            with suppress(ValueError):
                return _read(kind, text)
        raise InputError(f'{self.name} must be {" or ".join(map(_name, kinds))}, not "{text}".')


def options_of(factory: Callable[..., Any], skip: int = 0) -> dict[str, Option]:
    """The keyword parameters of a class or function, after its first `skip`."""
    hints: dict[str, Any] = {}
    # A dataclass's fields are resolved class by class, as they may come from several modules.
    is_plain_class = isinstance(factory, type) and not is_dataclass(factory)
    with suppress(NameError, TypeError):  # an annotation may exist for type checkers only
        hints = get_type_hints(
            inspect.getattr_static(factory, "__init__") if is_plain_class else factory
        )
    return {
        name: Option(name, hints.get(name) or _kind(parameter.default), parameter.default)
        for name, parameter in list(inspect.signature(factory).parameters.items())[skip:]
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def read_options(options: Mapping[str, Option], given: Mapping[str, str]) -> dict[str, Any]:
    """The given options as typed values."""
    for name in given:
        if name not in options:
            known = f"It has {', '.join(options)}." if options else "It has none."
            raise InputError(f'there is no option "{name}".{suggestion(name, options)} {known}')
    for name, option in options.items():
        if option.default is REQUIRED and name not in given:
            raise InputError(f'the option "{name}" has no default. Add ,{name}=VALUE to the spec.')
    return {name: options[name].read(text) for name, text in given.items()}


def suggestion(word: str, known: Iterable[str]) -> str:
    matches = get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{matches[0]}"?' if matches else ""


def spell(value: object) -> str:
    """A value as a spec would give it."""
    return str(value).lower() if isinstance(value, bool | NoneType) else str(value)


def _kind(default: object) -> Any:
    return Any if default is REQUIRED or default is None else type(default)


def _read(kind: Any, text: str) -> Any:
    if get_origin(kind) is Literal:
        spellings = [spell(choice) for choice in get_args(kind)]
        return get_args(kind)[spellings.index(text)]
    if kind in (bool, NoneType):
        if not isinstance(word := _WORDS.get(text.lower(), text), kind):
            raise ValueError(text)
        return word
    if kind is float and not math.isfinite(float(text)):
        raise ValueError(text)
    if kind in (int, float, Path):
        return kind(text)
    if kind is Any:
        return Option("", int | float | bool | str | None).read(text)
    return text


def _name(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(map(spell, get_args(kind)))
    return _KINDS.get(kind, "text")
