"""Benchmark reasoning engines on every position of tic-tac-toe."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module

from harness.model.errors import RunStopped
from scenarios.board import InputError

# Each is a module of `harness.cli`, with `configure(parser)` and `main(args)`.
_COMMANDS = (
    *("run", "report", "export", "compare", "score"),
    *("positions", "engines", "check", "explain", "play", "nal"),
)
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        args = _parser().parse_args(words)
        args.command_line = shlex.join(["noughts", *words])
        status: int = args.main(args)
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except RunStopped as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try to flush it again
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        print(f"noughts: {error}", file=sys.stderr)
        return 1
    return status


class _Version(argparse.Action):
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
