"""Rule files as templates: Jinja, with delimiters that Narsese does not use.

Jinja's sandbox keeps a template from the system, but not from `9 ** 9 ** 9`. So a user's template
is expanded in a process of its own, which runs this module under limits on time and memory.
"""

import os
import pickle
import re
import resource
import signal
import subprocess
import sys
import traceback
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NoReturn, cast

from engines.base import UnsupportedGame
from engines.nars.reasoner.scripts.commands import is_comment
from engines.nars.rulefile import DIRECTIVE, RuleFile, SourceLine
from scenarios.errors import InputError
from scenarios.text import MAX_BYTES

if TYPE_CHECKING:
    from jinja2 import Template, nodes

MAX_SECONDS = 3  # of processor time, so that a busy machine refuses nothing
MAX_MEGABYTES = 500
MAX_RANGE = 100_000

Expansion = list[tuple[SourceLine, str]]
"""Lines of Narsese, each after the line of the template that gave it."""

_TOO_SLOW = "it takes longer than the limit of {} seconds to expand"
_TOO_LONG = f"it expands past the limit of {MAX_BYTES:,} characters"
_PAST_A_LIMIT: dict[type[BaseException], str] = {
    MemoryError: f"it needs more than the limit of {MAX_MEGABYTES} MB to expand",
    RecursionError: "it nests or calls itself deeper than Python's limit of 1,000 calls",
    SyntaxError: "its loops are nested deeper than Python's limit of 20",
    IndentationError: "its directives are nested deeper than Python's limit of 100",
}
# Line numbers travel through the expansion between two characters that no text uses.
_LINE_MARK = "\ufdd0{}\ufdd1"
_LINE_MARKS = re.compile(_LINE_MARK.format(r"(\d+)"))


class _OutOfTime(BaseException):
    """Not an `Exception`, which Jinja would swallow while it works out constants."""


def expand(file: RuleFile, names: Mapping[str, object]) -> Expansion:
    """The Narsese that a file stands for, given the values of the names that it may use."""
    if not any(line.is_template for line in file.lines):
        return [(line, line.text) for line in file.lines]
    if all(line.origin.is_built_in for line in file.lines):
        return _render(file, names)
    return _render_in_child(file, names)


def _render_in_child(file: RuleFile, names: Mapping[str, object]) -> Expansion:
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((file, names, MAX_SECONDS)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        check=False,
    )
    if child.returncode in (-signal.SIGKILL, -signal.SIGXCPU):
        raise InputError(f"{file.paths[0]}: bad template: {_TOO_SLOW.format(MAX_SECONDS)}.")
    if child.returncode:
        last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_words or f"status {child.returncode}"
        raise InputError(f"{file.paths[0]}: the process that expands it failed: {cause}")
    result: Expansion | Exception = pickle.loads(child.stdout)
    if isinstance(result, Exception):
        raise result
    return result


def _serve_parent() -> None:
    """Read a file, its names and a time limit, and write back the expansion or the error."""
    file, names, seconds = pickle.load(sys.stdin.buffer)
    _limit_this_process(seconds)
    result: Expansion | Exception
    try:
        result = _render(file, names)
    except (InputError, UnsupportedGame) as error:
        result = error
    signal.setitimer(signal.ITIMER_PROF, 0)
    pickle.dump(result, sys.stdout.buffer)


def _limit_this_process(seconds: float) -> None:
    def stop(*_: object) -> NoReturn:
        raise _OutOfTime(_TOO_SLOW.format(seconds))

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    limits = {
        resource.RLIMIT_AS: MAX_MEGABYTES * 10**6,
        resource.RLIMIT_CPU: int(seconds) + 2,  # for a long call into C, where no handler runs
    }
    for kind, limit in limits.items():
        with suppress(ValueError):  # a lower limit is already set, or this system has none
            resource.setrlimit(kind, (limit, limit))


def _render(file: RuleFile, names: Mapping[str, object]) -> Expansion:
    pieces, length = [], 0
    try:
        output = cast("Generator[str, None, None]", _compile(file).generate(names))
        for piece in output:
            length += len(_LINE_MARKS.sub("", piece))
            pieces.append(piece)
            if length > MAX_BYTES:
                output.throw(OverflowError(_TOO_LONG))  # so that the error has the template's line
        return _trace_lines("".join(pieces), file)
    except UnsupportedGame:
        raise
    except (Exception, _OutOfTime) as error:  # an expression in a template can raise anything
        raise InputError(f"{_place(error, file)}: bad template: {_cause(error)}.") from None


def _trace_lines(text: str, file: RuleFile) -> Expansion:
    """Give each line to its last mark. A line that an expression made has that of the one above."""
    expansion = []
    source = file.lines[0]
    for marked in text.split("\n"):
        if numbers := _LINE_MARKS.findall(marked):
            source = _line_at(int(numbers[-1]), file)
        if not is_comment(line := _LINE_MARKS.sub("", marked)):
            expansion.append((source, line))
    return expansion


def _place(error: BaseException, file: RuleFile) -> str:
    from jinja2 import TemplateSyntaxError

    if isinstance(error, TemplateSyntaxError):
        return str(_line_at(error.lineno, file).origin)
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if template := frame.f_globals.get("__jinja_template__"):  # as compiled to Python
            return str(_line_at(template.get_corresponding_lineno(number), file).origin)
        if "__jinja_exception__" in frame.f_globals:  # as Jinja rewrites it, for an `Exception`
            return str(_line_at(number, file).origin)
    return str(file.paths[0])


def _cause(error: BaseException) -> str:
    message = getattr(error, "message", None) or str(error) or type(error).__name__
    return _PAST_A_LIMIT.get(type(error), message[:300].rstrip("."))


def _line_at(number: int, file: RuleFile) -> SourceLine:
    return file.lines[min(number, len(file.lines)) - 1]


@lru_cache(maxsize=8)
def _compile(file: RuleFile) -> "Template":
    from jinja2 import StrictUndefined, TemplateSyntaxError, nodes
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        variable_start_string="`",
        variable_end_string="`",
        block_start_string="@{",
        block_end_string="}@",
        comment_start_string="@#",
        comment_end_string="#@",
        line_statement_prefix=DIRECTIVE,
        undefined=StrictUndefined,
        finalize=_without_last_line_end,
        optimized=False,
    )
    # Jinja would work out `9 ** 9 ** 9` as it compiles, where a failure has no line.
    environment.intercepted_binops = frozenset({"*", "**"})
    environment.filters["each"] = _each
    environment.globals["range"] = _range
    del environment.filters["random"], environment.globals["lipsum"]  # the rules must repeat
    lines = (
        line.text if line.is_template else f"@{{ raw }}@{line.text}@{{ endraw }}@"
        for line in file.lines
    )
    tree = environment.parse("\n".join(lines))
    for kind in (nodes.Extends, nodes.Import, nodes.FromImport, nodes.Include):
        if statement := tree.find(kind):
            cause = 'to use another file, give it a line of its own: @ include "NAME"'
            raise TemplateSyntaxError(cause, statement.lineno)
    _mark_lines(tree)
    return environment.from_string(tree)


def _mark_lines(node: "nodes.Node") -> None:
    """Make the template write its line numbers, except in text that it goes on to use itself."""
    from jinja2 import nodes

    if isinstance(node, nodes.Macro | nodes.AssignBlock | nodes.CallBlock | nodes.FilterBlock):
        return
    if not isinstance(node, nodes.Output):
        for child in node.iter_child_nodes():
            _mark_lines(child)
        return
    marked: list[nodes.Expr] = []
    for part in node.nodes:
        if isinstance(part, nodes.TemplateData):
            lines = enumerate(part.data.split("\n"), part.lineno)
            part.data = "\n".join(_LINE_MARK.format(n) + text if text else "" for n, text in lines)
        else:
            marked.append(nodes.TemplateData(_LINE_MARK.format(part.lineno), lineno=part.lineno))
        marked.append(part)
    node.nodes = marked


def _without_last_line_end(value: object) -> object:
    """Lets a macro give part of a line."""
    return value.removesuffix("\n") if isinstance(value, str) else value


def _range(*bounds: int) -> range:
    numbers = range(*bounds)
    if numbers[MAX_RANGE:]:
        raise OverflowError(f"a range is longer than the limit of {MAX_RANGE:,} numbers")
    return numbers


def _each(items: Iterable[object], pattern: str) -> str:
    """The pattern once for each item, which takes the place of `_`, with commas between."""
    return ",".join(pattern.replace("_", str(item)) for item in items)


if __name__ == "__main__":
    _serve_parent()
