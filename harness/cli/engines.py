"""List the engines, their options, and whether they can run here."""

import textwrap
from argparse import ArgumentParser, Namespace

from engines.spec import Spec
from harness.cli import arguments
from scenarios.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("specs", nargs="*", metavar="SPEC", help="default: every named engine")
    arguments.add_game(parser)


def main(args: Namespace) -> int:
    from engines.registry import DEFAULT, installed
    from harness.execution.workers.messages import CannotStart, Launch
    from harness.execution.workers.pool import LocalPool

    with LocalPool() as pool:
        specs = [Spec(text) for text in args.specs or installed()]
        futures = [(spec.label, pool.describe(Launch(spec, args.game))) for spec in specs]
        for label, future in futures:
            try:
                about = future.result()
            except (CannotStart, InputError) as error:
                if args.specs and isinstance(error, InputError):
                    raise
                _show(label, [f"cannot run: {error}"])
                continue
            problem = about.unsupported or about.unavailable
            ready = "ready, in the default run" if label in DEFAULT else "ready"
            options = f"options: {'  '.join(about.usage.values())}" if about.usage else ""
            _show(label, [about.summary, options, f"cannot run: {problem}" if problem else ready])
    return 0


def _show(label: str, lines: list[str]) -> None:
    print(label)
    for line in filter(None, lines):
        wrapped = textwrap.wrap(line, 94, break_long_words=False, break_on_hyphens=False)
        print("    " + "\n      ".join(wrapped))
