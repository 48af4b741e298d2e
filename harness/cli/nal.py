"""Run Narsese scripts on the built-in reasoner."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli import arguments
from scenarios.errors import InputError
from scenarios.text import read_text

if TYPE_CHECKING:
    from engines.nars.reasoner.scripts.script import Script

EXTRA_STEPS = 10_000
_PREFIXES = {"input": "Input: ", "derived": "", "answer": "Answer: "}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a script in the format of OpenNARS or ONA",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check",
        action="store_true",
        help="test the answerMustBe, outputMustContain and outputMustNotContain lines",
    )
    mode.add_argument("--answers", action="store_true", help="print input and answers only")
    parser.add_argument(
        "--extra-steps",
        type=arguments.whole(0),
        default=EXTRA_STEPS,
        metavar="N",
        help="steps to take after each script, and before each reset (default: %(default)s)",
    )


def main(args: Namespace) -> int:
    scripts = [(path, _read(path)) for path in args.files]
    if args.check:
        passed = sum(_check(path, script, args.extra_steps) for path, script in scripts)
        print(f"{passed} of {len(scripts)} passed")
        return 0 if passed == len(scripts) else 1
    for path, script in scripts:
        if len(scripts) > 1:
            print(f"// {path}")
        _show(script, args.extra_steps, derivations=not args.answers)
    return 0


def _read(path: Path) -> Script:
    from engines.nars.reasoner.language.tokens import NarseseError
    from engines.nars.reasoner.scripts.commands import split_lines
    from engines.nars.reasoner.scripts.script import Script
    from engines.nars.rulefile import is_directive

    text = read_text(path)
    for number, line in enumerate(split_lines(text), 1):
        if is_directive(line):
            raise InputError(_template_message(path, number))
    try:
        return Script.parse(text, str(path))
    except NarseseError as error:
        raise InputError(str(error)) from None


def _template_message(path: Path, line: int) -> str:
    quoted = shlex.quote(str(path))
    return (
        f'{path}, line {line}: a line that starts with "@" makes this a rule template, which needs '
        f"a game and a board, and is no script. Play it with `noughts run -e {quoted}`, or write "
        f"it out for one board with `noughts explain -e {quoted} BOARD --script FILE`."
    )


def _check(path: Path, script: Script, extra_steps: int) -> bool:
    if script.expectations:
        failures = script.check(extra_steps)
        print(f"{'FAILED' if failures else 'ok':6}  {path}", flush=True)
    else:
        failures = []
        print(f"ok      {path} (it expects nothing, so only its syntax was checked)")
    for failure in failures:
        print(f"        {failure}")
    if script.ona_expectations:
        print("        Its //expected: comments hold ONA's own results, and are not checked.")
    return not failures


def _show(script: Script, extra_steps: int, *, derivations: bool) -> None:
    shown: set[str] = set()

    def show(event: str, sentence: object) -> None:
        line = f"{_PREFIXES[event]}{sentence}"
        if event != "derived":
            print(line)
        elif derivations and line not in shown:
            shown.add(line)
            print(line)

    script.run(show, extra_steps)
