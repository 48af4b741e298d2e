"""Rule files as templates: Jinja, with delimiters that Narsese does not use."""

from __future__ import annotations

import traceback
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from engines.nars.reasoner.errors import ReasonerError
from engines.nars.reasoner.script import MAX_FILE_BYTES, is_comment, read_text
from scenarios.board import InputError

if TYPE_CHECKING:
    from jinja2 import Template

DIRECTIVE = "@"


class RuleFile:
    """A file of Narsese. It is a template if some line is a directive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            lines = read_text(path).split("\n")
        except ReasonerError as error:
            raise InputError(str(error)) from None
        self.lines = {n: line for n, line in enumerate(lines, 1) if not is_comment(line)}

    def expand(self, names: Mapping[str, object]) -> Iterator[tuple[int, str]]:
        """Each line of Narsese, with the number of the line that it comes from."""
        if not any(map(_is_directive, self.lines.values())):
            yield from self.lines.items()
            return
        for line in self._render(names).split("\n"):
            number, _, text = line.partition(" ")
            if number.isdecimal() and not is_comment(text):
                yield int(number), text

    def _render(self, names: Mapping[str, object]) -> str:
        pieces, length = [], 0
        try:
            for piece in self._template.generate(names):
                pieces.append(piece)
                length += len(piece)
                if length > MAX_FILE_BYTES:
                    raise ValueError(f"it expands past the limit of {MAX_FILE_BYTES:,} characters")
        except Exception as error:  # an expression in a template can raise anything
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
            line = getattr(error, "lineno", None) or (lines[-1] if lines else None)
            place = f"{self.path}, line {line}" if line else self.path
            raise InputError(f"{place}: bad template: {str(error).rstrip('.')}.") from None
        return "".join(pieces)

    @cached_property
    def _template(self) -> Template:
        from jinja2 import StrictUndefined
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
        )
        environment.filters["each"] = _each
        # Lines of Narsese carry their numbers through the expansion, for the sake of errors.
        lines = ((n, self.lines.get(n, "")) for n in range(1, max(self.lines) + 1))
        numbered = (line if _is_directive(line) else f"{n} {line}" for n, line in lines)
        return environment.from_string("\n".join(numbered))


def _is_directive(line: str) -> bool:
    return line.lstrip().startswith(DIRECTIVE)


def _each(items: Iterable[str], pattern: str) -> str:
    """The pattern once for each item, which takes the place of `_`, with commas between."""
    return ",".join(pattern.replace("_", item) for item in items)
