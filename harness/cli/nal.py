"""Run Narsese scripts on the built-in reasoner."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli import arguments
from scenarios.board import InputError

if TYPE_CHECKING:
    from engines.nars.reasoner.script import Script

EXTRA_STEPS = 10_000
_PREFIXES = {"input": "Input: ", "derived": "", "answer": "Answer: "}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="in OpenNARS's format")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check",
        action="store_true",
        help="test the outputMustContain and outputMustNotContain lines",
    )
    mode.add_argument("--answers", action="store_true", help="print input and answers only")
    parser.add_argument(
        "--extra-steps",
        type=arguments.whole(0),
        default=EXTRA_STEPS,
        metavar="N",
        help="steps to take after each script (default: %(default)s)",
    )


def main(args: Namespace) -> int:
    from engines.nars.reasoner.errors import ReasonerError
    from engines.nars.reasoner.script import Script

    try:
        scripts = [(path, Script.read(path)) for path in args.files]
    except ReasonerError as error:
        raise InputError(str(error)) from None
    if args.check:
        passed = sum(_check(path, script, args.extra_steps) for path, script in scripts)
        print(f"{passed} of {len(scripts)} passed")
        return 0 if passed == len(scripts) else 1
    for path, script in scripts:
        if len(scripts) > 1:
            print(f"// {path}")
        _show(script, args.extra_steps, derivations=not args.answers)
    return 0


def _check(path: Path, script: Script, extra_steps: int) -> bool:
    if not script.expectations:
        print(f"ok      {path} (it expects nothing, so only its syntax was checked)")
        return True
    failures = script.check(extra_steps)
    print(f"{'FAILED' if failures else 'ok':6}  {path}", flush=True)
    for failure in failures:
        print(f"        {failure}")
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
