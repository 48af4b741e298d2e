"""The parser of the command line, made from the options that each command declares."""

import inspect
import re
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any, get_type_hints

from engines.secrets import masked
from engines.spec import masked_argument
from harness.flags import Flag, Options, Range, flags_of

# A function that takes its options and returns the exit status. Its docstring is its help.
Command = Callable[[Any], int]


class _Parser(ArgumentParser):
    """Its errors quote what was typed, which may hold a key."""

    def parse_args(self, words: Sequence[str]) -> Namespace:  # type: ignore[override]
        given, unknown = self.parse_known_args(words)
        if unknown:
            self.error(f"unrecognized arguments: {masked(' '.join(map(masked_argument, unknown)))}")
        return given


def make_parser(commands: Sequence[Command]) -> ArgumentParser:
    """It gives `command`, the type of its `options`, and the value of each flag that is typed."""
    parser = _Parser(
        prog="noughts",
        description="Compare reasoning engines against perfect play.",
        epilog="Exit status: 0 done; 1 a check, a gate or an engine failed; 2 bad usage or input.",
        allow_abbrev=False,  # an abbreviation would stop working when a flag is added
    )
    parser.add_argument("--version", action="version", version=f"noughts {version('noughts')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in commands:
        name, summary = command.__name__, command.__doc__
        own = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        options = get_type_hints(command)["options"]
        _add_flags(own, options)
        own.set_defaults(command=command, options=options)
        # argparse takes `-1,1,0` for a flag, and has no public way to say that it is a value.
        own._negative_number_matcher = re.compile(r"-\.?\d|-,")
    return parser


def _add_flags(parser: ArgumentParser, options: type[Options]) -> None:
    """Flags stand under the docstring of their class. Classes with the same one share a group."""
    waiting = {name: (default, flag) for name, default, flag in flags_of(options)}
    titles = dict.fromkeys(kind.__doc__ for kind in options.__mro__)
    groups = {title: parser.add_argument_group(title) for title in titles}
    for kind in options.__mro__:
        for name in [name for name in inspect.get_annotations(kind) if name in waiting]:
            _add_flag(groups[kind.__doc__].add_argument, name, *waiting.pop(name))


def _add_flag(add: Callable[..., Action], name: str, default: object, flag: Flag) -> None:
    settings: dict[str, Any] = {"help": flag.help, "default": SUPPRESS, "metavar": flag.metavar}
    if isinstance(default, bool):
        settings = {"help": flag.help, "action": "store_true"}
    elif isinstance(default, int | float | str):
        shown = default if isinstance(default, str) else f"{default:,.12g}"
        settings["help"] += f" (default: {shown})"
    if flag.within:
        settings["type"] = partial(_number, flag.within)
    settings |= flag.parsing
    if flag.names == ():
        add(name, **settings)
    else:
        add(*flag.names or [f"--{name.replace('_', '-')}"], dest=name, **settings)


def _number(within: Range, text: str) -> Any:
    try:
        return within.checked("", type(within.most)(text))
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not {within}') from None
