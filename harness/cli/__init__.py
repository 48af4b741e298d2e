"""Benchmark reasoning engines on every position of tic-tac-toe."""

from __future__ import annotations

import argparse
import codecs
import io
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from engines.secrets import masked
from engines.spec import Spec
from harness.console import showing_log
from harness.model.run import RunStopped
from scenarios.errors import InputError

# Each is a module of `harness.cli`, with `configure(parser)` and `main(args)`.
_COMMANDS = (
    "run",
    "report",
    "export",
    "compare",
    "score",
    "positions",
    "engines",
    "check",
    "explain",
    "play",
    "nal",
)
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE
_PLAIN_SIGNS = dict(
    zip("≤≥→–−×†…µè", ["<=", ">=", "->", "-", "-", "x", "*", "~", "u", "e"], strict=True)
)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    _prepare_streams()
    try:
        args = _parser().parse_args(words)
        args.command_line = shlex.join(["noughts", *map(_without_secrets, words)])
        with showing_log():
            status: int = args.main(args)
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error), 2)
    except RunStopped as error:
        return _fail(str(error), 1)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        _discard(1)
        return _PIPE_CLOSED if isinstance(error, BrokenPipeError) else _fail(f"noughts: {error}", 1)
    finally:
        _flush_log()
    return status


def _prepare_streams() -> None:
    """Give a closed stream the null device, or the next file that we open would take its number."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("plain", _in_plain_signs)
        sys.stdout.reconfigure(errors="plain")


def _in_plain_signs(error: UnicodeError) -> tuple[str, int]:
    """What a terminal without Unicode is shown."""
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(_PLAIN_SIGNS.get(sign, "?") for sign in signs), error.end


def _fail(message: str, status: int) -> int:
    with suppress(OSError):
        print(message, file=sys.stderr)
    return status


def _flush_log() -> None:
    try:
        sys.stderr.flush()
    except OSError:
        _discard(2)


def _discard(descriptor: int) -> None:
    """Python would try to flush a broken stream again as it exits, and change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _without_secrets(word: str) -> str:
    return str(Spec(word)) if word.isprintable() else masked(word)


class _Version(argparse.Action):
    """Looks the version up only when asked, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"noughts {version('noughts')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="noughts",
        description=__doc__,
        epilog="Exit status: 0 done; 1 a check, a gate or an engine failed; 2 bad usage or input.",
        allow_abbrev=False,  # an abbreviation would stop working when a flag is added
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = import_module(f"harness.cli.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        module.configure(command)
        command.set_defaults(main=module.main)
    return parser
