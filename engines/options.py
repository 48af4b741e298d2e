"""An engine's options, read off its signature."""

import inspect
import math
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from engines.secrets import masked_value
from scenarios.errors import InputError, suggestion

REQUIRED: Any = inspect.Parameter.empty
_WORDS = {"true": True, "false": False, "none": None}
_UNTYPED = int | float | bool | str | None
_DESCRIPTIONS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    NoneType: "none",
    str: "text",
    Path: "a path",
}


@dataclass(frozen=True, slots=True)
class Option:
    """A parameter that a spec can set."""

    name: str
    kind: Any  # the parameter's annotation, or else the type of its default
    default: Any = REQUIRED

    def __str__(self) -> str:
        if get_origin(self.kind) is Literal:
            choices = sorted(get_args(self.kind), key=lambda choice: choice != self.default)
            return f"{self.name}={'|'.join(map(spell, choices))}"
        default = "…" if self.default is REQUIRED else masked_value(self.name, spell(self.default))
        return f"{self.name}={default}"

    def read(self, text: str) -> Any:
        """The value that a spec's text stands for."""
        kinds = [_plain(kind) for kind in _alternatives(self.kind)]
        readable = [kind for kind in kinds if _is_readable(kind)]
        for kind in sorted(readable, key=lambda kind: kind is not NoneType):
            with suppress(ValueError):
                return _read(kind, text)
        if len(readable) < len(kinds) and set(readable) <= {NoneType}:
            raise InputError(
                f"{self.name} has the type {inspect.formatannotation(self.kind)}, which a spec "
                "cannot give. Make it an int, float, bool, str, Path or Literal, and convert it "
                "in the engine."
            )
        wanted = " or ".join(map(_describe, readable))
        raise InputError(f'{self.name} must be {wanted}, not "{masked_value(self.name, text)}".')


def options_of(factory: Callable[..., Any], skip: int = 0) -> dict[str, Option]:
    """The keyword parameters of a class or function, after its first `skip`."""
    return {
        name: Option(name, _kind(parameter, factory), parameter.default)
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


def spell(value: object) -> str:
    """A value as a spec would give it."""
    return str(value).lower() if isinstance(value, bool | NoneType) else str(value)


def _kind(parameter: inspect.Parameter, factory: Callable[..., Any]) -> Any:
    if parameter.annotation is not parameter.empty:
        # Each annotation is resolved alone, because another may exist for type checkers only.
        alone = SimpleNamespace(__annotations__={"kind": parameter.annotation})
        for namespace in _namespaces(factory):
            with suppress(NameError, TypeError, AttributeError, SyntaxError):
                return get_type_hints(alone, namespace)["kind"]
    has_no_type = parameter.default is REQUIRED or parameter.default is None
    return Any if has_no_type else type(parameter.default)


def _namespaces(factory: Callable[..., Any]) -> list[dict[str, Any]]:
    """Where an annotation's names may be defined. A dataclass has fields from all its bases."""
    is_class = isinstance(factory, type)
    function = inspect.unwrap(inspect.getattr_static(factory, "__init__") if is_class else factory)
    modules = [sys.modules.get(base.__module__) for base in getattr(factory, "__mro__", ())]
    return [getattr(function, "__globals__", {}), *(vars(module) for module in modules if module)]


def _alternatives(kind: Any) -> tuple[Any, ...]:
    kind = _UNTYPED if kind is Any else kind
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _plain(kind: Any) -> Any:
    """The type that will do for a NewType of it, for `object`, or for the class of a path."""
    kind = getattr(kind, "__supertype__", kind)
    if kind in (object, Any):
        return str
    return Path if isinstance(kind, type) and issubclass(kind, PurePath) else kind


def _is_readable(kind: Any) -> bool:
    return get_origin(kind) is Literal or kind in _DESCRIPTIONS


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
    return kind(text)


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(map(spell, get_args(kind)))
    return _DESCRIPTIONS[kind]
