"""A rule file as it is written, with the files that it includes spliced in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from engines.nars.reasoner.scripts.commands import is_comment, split_lines
from scenarios.errors import InputError, suggestion
from scenarios.text import MAX_BYTES, read_text

RULES = Path(__file__).parent / "rules"
DIRECTIVE = "@"
MAX_FILES = 100  # a rule file and all that it includes

_INCLUDE = re.compile(r"\s*@\s*include\b(?P<rest>.*)")
_NOTE = re.compile(r"""\s*@\s*note\s+(["'])(?P<text>.+)\1\s*""")
_QUOTED_NAME = re.compile(r"""\s*(["'])(?P<name>[^"'\0]+)\1\s*(?://.*)?""")
_ENGINES = ("v1", "v2", "tactics")  # each is included whole as nars-NAME


class Origin(NamedTuple):
    """Where a line is written."""

    path: Path
    line: int  # from 1

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"

    @property
    def is_built_in(self) -> bool:
        return self.path.parent == RULES


class SourceLine(NamedTuple):
    """A line of Narsese or a directive."""

    text: str
    origin: Origin
    is_template: bool  # whether its own file is one: if not, a backtick is only a backtick
    comment: str  # the first line of the comment above it, unless a blank line comes between

    def __str__(self) -> str:
        place = f"{self.origin.path.name}, line {self.origin.line}"
        return f"{self.comment.rstrip('.')} ({place})" if self.comment else place


@dataclass(frozen=True)
class RuleFile:
    """The lines of a file and of those that it includes, in order, without comments."""

    paths: tuple[Path, ...]  # its own comes first
    lines: tuple[SourceLine, ...]
    notes: tuple[str, ...]  # for the tables, from each `@ note`

    @classmethod
    def read(cls, path: Path) -> Self:
        reader = _IncludeReader()
        lines = tuple(reader.lines_of(path))
        return cls(tuple(reader.paths), lines, tuple(reader.notes))


def is_directive(line: str) -> bool:
    return line.lstrip().startswith(DIRECTIVE)


def built_in_files(name: str) -> list[Path]:
    """A built-in rule file, such as v2, and its completions if it has any."""
    files = [RULES / f"{name}.nal", RULES / f"{name}-completions.nal"]
    return [path for path in files if path.is_file()]


class _IncludeReader:
    """Follows `@ include` lines. No file is read twice, since its rules would be told twice."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self.notes: list[str] = []
        self._length = 0

    def lines_of(self, path: Path) -> Iterator[SourceLine]:
        self.paths.append(path)
        text = read_text(path)
        self._length += len(text)
        if self._length > MAX_BYTES:
            raise InputError(
                f"{self.paths[0]}: with the files that it includes, "
                f"it is longer than the limit of {MAX_BYTES:,} characters."
            )
        for line in _source_lines(text, path):
            if include := _INCLUDE.fullmatch(line.text):
                try:
                    files = _included_files(include["rest"], line.origin)
                except OSError as error:
                    cause = f"cannot look for {error.filename}: {error.strerror}."
                    raise InputError(f"{line.origin}: {cause}") from None
                for included in files:
                    self._admit(included, line.origin)
                    yield from self.lines_of(included)
            elif note := _NOTE.fullmatch(line.text):
                self.notes.append(note["text"])
            else:
                yield line

    def _admit(self, path: Path, origin: Origin) -> None:
        if any(path.samefile(earlier) for earlier in self.paths):
            raise InputError(
                f"{origin}: {path} is already part of this rule set, and its rules would count "
                "as evidence twice. Include it once."
            )
        if len(self.paths) == MAX_FILES:
            raise InputError(f"{origin}: the limit is {MAX_FILES} files in one rule set.")


def _source_lines(text: str, path: Path) -> Iterator[SourceLine]:
    lines = split_lines(text)
    is_template = any(map(is_directive, lines))
    comment, is_in_comment = "", False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            comment, is_in_comment = "", False
        elif not is_comment(line):
            is_in_comment = False
            yield SourceLine(line, Origin(path, number), is_template, comment)
        elif not is_in_comment:
            comment, is_in_comment = line.strip().lstrip("/'*").strip(), True


def _included_files(argument: str, origin: Origin) -> list[Path]:
    """What an include names: a file beside the including one, a built-in file, or an engine."""
    quoted = _QUOTED_NAME.fullmatch(argument)
    if not quoted:
        raise InputError(f'{origin}: expected one name in quotes, as in @ include "nars-v2".')
    name = quoted["name"]
    built_in = _built_in_names()
    beside = origin.path.parent / name
    if beside.is_file() and not beside.samefile(origin.path):
        return [beside]
    if files := built_in.get(name.removesuffix(".nal")):
        return files
    for path in (beside, Path(f"{beside}.nal")):
        if path.is_file():
            return [path]
    raise InputError(
        f'{origin}: there is no file {beside}, and no built-in rule file "{name}".'
        f"{suggestion(name, built_in)} The built-in ones are {', '.join(built_in)}."
    )


def _built_in_names() -> dict[str, list[Path]]:
    files = [path for path in sorted(RULES.glob("*.nal")) if not path.stem.endswith("-board")]
    engines = {f"nars-{name}": built_in_files(name) for name in _ENGINES}
    return engines | {path.stem: [path] for path in files}
