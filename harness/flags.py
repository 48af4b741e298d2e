"""How an option is declared once, for both a command and the function of the same name.

An option is a field of a dataclass, annotated with a `Flag`. The field `max_failures` is the
keyword `max_failures` and the flag `--max-failures`, and has one default and one range for both.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, NamedTuple, get_type_hints

from scenarios.errors import InputError


class Range(NamedTuple):
    """The numbers that an option may take. They are whole if `most` is an `int`."""

    least: float
    most: float = 10**9

    @property
    def is_whole(self) -> bool:
        return isinstance(self.most, int)

    def __str__(self) -> str:
        return f"a {'whole ' * self.is_whole}number from {self.least:g} to {self.most:,.0f}"

    def checked(self, name: str, value: Any) -> Any:
        """The value as a number of Python's own, even if it was one of NumPy's."""
        is_number = isinstance(value, Integral if self.is_whole else Real)
        if not (is_number and self.least <= value <= self.most):
            raise InputError(f"{name} must be {self}, not {value!r}.")
        return type(self.most)(value)


class Flag:
    """What the command line needs to know of an option. `parsing` is passed on to argparse."""

    def __init__(
        self,
        metavar: str | tuple[str, ...] | None,
        help: str,
        within: Range | None = None,
        *,
        names: tuple[str, ...] | None = None,  # None for `--FIELD`, and () for an argument
        **parsing: Any,
    ) -> None:
        self.metavar, self.help, self.within = metavar, help, within
        self.names, self.parsing = names, parsing

    def __repr__(self) -> str:
        return repr(self.help)


@dataclass
class Options:
    """Options that check their own values. `--help` groups them by the class that declares them."""

    def __post_init__(self) -> None:
        for name, default, flag in flags_of(type(self)):
            value, choices = getattr(self, name), flag.parsing.get("choices")
            if value is default:
                continue
            if flag.within:
                setattr(self, name, flag.within.checked(name, value))
            elif choices and str(value) not in map(str, choices):
                allowed = " or ".join(map(repr, choices))
                raise InputError(f"{name} must be {allowed}, not {value!r}.")


def flags_of(options: type[Options]) -> Iterator[tuple[str, Any, Flag]]:
    """The name, the default and the flag of each field that has one."""
    hints = get_type_hints(options, include_extras=True)
    for field in fields(options):
        for flag in getattr(hints[field.name], "__metadata__", ()):
            yield field.name, field.default, flag
