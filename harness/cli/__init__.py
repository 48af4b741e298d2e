"""The command `noughts`: it reads the command line, and turns errors into exit statuses."""

import codecs
import gc
import io
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from engines.spec import masked_argument
from harness.cli import engines, explain, nal, play, reading, storing
from harness.cli.parser import make_parser
from harness.console import showing_log
from harness.model.run import RunStopped
from scenarios.errors import InputError

COMMANDS = (
    *(storing.run, reading.report, reading.export, reading.compare),
    *(storing.score, reading.positions),
    *(engines.engines, engines.check, explain.explain, play.play, nal.nal),
)
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE
_PLAIN_SIGNS = dict(
    zip("≤≥→–−×†…µè", ["<=", ">=", "->", "-", "-", "x", "*", "~", "u", "e"], strict=True)
)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    gc.set_threshold(50_000)  # by default, a tenth of a report's time is spent collecting
    _prepare_streams()
    try:
        given = vars(make_parser(COMMANDS).parse_args(words))
        given["command_line"] = shlex.join(["noughts", *map(masked_argument, words)])
        names = {field.name for field in fields(given["options"])} & given.keys()
        options = given["options"](**{name: given[name] for name in names})
        with showing_log():
            status: int = given["command"](options)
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
        try:
            sys.stderr.flush()
        except OSError:
            _discard(2)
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


def _discard(descriptor: int) -> None:
    """Python would try to flush a broken stream again as it exits, and change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
