"""`nal`: Narsese scripts, run on the built-in reasoner."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from harness.flags import Flag, Options, Range
from scenarios.errors import InputError
from scenarios.text import read_text

if TYPE_CHECKING:
    from engines.nars.reasoner.scripts.script import Script

_PREFIXES = {"input": "Input: ", "derived": "", "answer": "Answer: "}


@dataclass
class Nal(Options):
    """the scripts"""

    files: Annotated[
        list[Path], Flag("FILE", "in the format of OpenNARS or ONA", names=(), nargs="+", type=Path)
    ]
    check: Annotated[
        bool, Flag(None, "test the answerMustBe, outputMustContain and outputMustNotContain lines")
    ] = False
    answers: Annotated[bool, Flag(None, "print input and answers only")] = False
    extra_steps: Annotated[
        int, Flag("N", "steps to take after each script, and before each reset", Range(0))
    ] = 10_000


def nal(options: Nal) -> int:
    """Run Narsese scripts on the built-in reasoner."""
    if options.check and options.answers:
        raise InputError("Give --check or --answers, not both.")
    scripts = [(path, _read(path)) for path in options.files]
    if options.check:
        passed = sum(_check(path, script, options.extra_steps) for path, script in scripts)
        print(f"{passed} of {len(scripts)} passed")
        return 0 if passed == len(scripts) else 1
    for path, script in scripts:
        if len(scripts) > 1:
            print(f"// {path}")
        _show(script, options.extra_steps, derivations=not options.answers)
    return 0


def _read(path: Path) -> "Script":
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


def _check(path: Path, script: "Script", extra_steps: int) -> bool:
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


def _show(script: "Script", extra_steps: int, *, derivations: bool) -> None:
    shown: set[str] = set()

    def show(event: str, sentence: object) -> None:
        line = f"{_PREFIXES[event]}{sentence}"
        if event != "derived":
            print(line)
        elif derivations and line not in shown:
            shown.add(line)
            print(line)

    script.run(show, extra_steps)
