"""Scripts in OpenNARS's format: sentences, step counts, comments and expected output."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engines.nars.reasoner.control import MAX_INPUTS, Event, Listener, Reasoner
from engines.nars.reasoner.errors import NarseseError, ReasonerError
from engines.nars.reasoner.narsese import Sentence, parse_sentence
from engines.nars.reasoner.terms import Term
from engines.nars.reasoner.truth import Truth
from engines.nars.reasoner.variables import fits

MAX_FILE_BYTES = 2_000_000

Command = Sentence | int | Literal["reset"]

_EXPECTATION = re.compile(r"\s*''outputMust(?P<negated>Not)?Contain\('(?P<text>.*)'\)\s*")
_IGNORED = re.compile(r"\s*(?:$|'|//|\*\*\*|\*volume=)")
_STEPS = re.compile(r"\s*([0-9]{1,12})\s*(?:$|'|//)")
_FREQUENCY_ONLY = re.compile(r"%[\d.]+;?\s*$")
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass(frozen=True)
class Expectation:
    """Something that a script's output must, or must not, contain."""

    line: int
    text: str
    required: bool
    sentence: Sentence | None  # None stands for any output
    figures: int  # how many of frequency and confidence the text gives

    def __str__(self) -> str:
        fault = "missing" if self.required else "forbidden, but found"
        return f"line {self.line}: {fault}: {self.text or 'any output'}"

    def is_met_by(self, term: Term, truth: Truth | None) -> bool:
        if self.sentence is None:
            return True
        wanted, wanted_truth = self.sentence
        if wanted.size != term.size or (truth is None) != (wanted_truth is None):
            return False
        shown = (str(value).split(";")[: self.figures] for value in (truth, wanted_truth))
        return next(shown) == next(shown) and fits(wanted, term)


class _Settled(Exception):
    """All that a script mentions has been seen, so no further step can change the verdict."""


@dataclass(frozen=True)
class Script:
    """What to give the reasoner and, kept apart from it, what to expect."""

    commands: tuple[Command, ...]
    expectations: tuple[Expectation, ...]

    @classmethod
    def read(cls, path: Path) -> Script:
        return cls.parse(read_text(path), str(path))

    @classmethod
    def parse(cls, text: str, source: str = "script") -> Script:
        commands: list[Command] = []
        expectations = []
        sentences = 0
        for number, line in enumerate(text.split("\n"), 1):
            try:
                if line.lstrip().startswith("''outputMust"):
                    expectations.append(_expectation(line, number))
                elif not is_comment(line):
                    commands.append(parse_command(line))
                    sentences += isinstance(commands[-1], Sentence)
                if sentences > MAX_INPUTS:
                    raise NarseseError(f"the limit is {MAX_INPUTS:,} sentences.", 1)
            except NarseseError as error:
                raise error.at(source, number) from None
        return cls(tuple(commands), tuple(expectations))

    def run(self, listener: Listener, extra_steps: int) -> None:
        """Carry out the commands, and then take `extra_steps` more."""
        reasoner = Reasoner(listener)
        for command in (*self.commands, extra_steps):
            if isinstance(command, int):
                reasoner.run(command)
            elif isinstance(command, str):
                reasoner = Reasoner(listener)
            elif command.truth:
                reasoner.tell(command.term, command.truth)
            else:
                reasoner.ask(command.term)

    def check(self, extra_steps: int) -> list[Expectation]:
        """Run, and return the expectations that failed."""
        unseen = list(self.expectations)

        def watch(_: Event, sentence: Sentence) -> None:
            unseen[:] = [e for e in unseen if not e.is_met_by(*sentence)]
            if not unseen:
                raise _Settled

        with suppress(_Settled):
            self.run(watch, extra_steps)
        return [e for e in self.expectations if (e in unseen) == e.required]


def parse_command(line: str) -> Command:
    if steps := _STEPS.match(line):
        return int(steps[1])
    return "reset" if line.strip() in ("*reset", "**") else parse_sentence(line)


def _expectation(line: str, number: int) -> Expectation:
    found = _EXPECTATION.fullmatch(line)
    if not found:
        cause = "expected ''outputMustContain('...') or ''outputMustNotContain('...')."
        raise NarseseError(cause, line.index("'") + 1)
    text = whole = found["text"]
    figures = 0 if "%" not in text else 2 if ";" in text.partition("%")[2] else 1
    if _FREQUENCY_ONLY.search(text):
        whole, figures = text.rstrip("; ") + "%", 1
    try:
        sentence = parse_sentence(whole) if text else None
    except NarseseError as error:
        raise NarseseError(error.cause, error.column + found.start("text")) from None
    return Expectation(number, text, not found["negated"], sentence, figures)


def is_comment(line: str) -> bool:
    """Whether the line is blank, a comment, a heading, or a setting that only OpenNARS has."""
    return bool(_IGNORED.match(line))


def read_text(path: Path) -> str:
    """A file in UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ReasonerError(f"{path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise ReasonerError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    encodings = [name for bom, name in _BOMS.items() if data.startswith(bom)]
    if not encodings and b"\0" in data[:2]:
        encodings = ["utf-16-le" if data[0] else "utf-16-be"]
    for encoding in encodings or ["utf-8-sig", "cp1252"]:
        try:
            return re.sub(r"\r\n?", "\n", data.decode(encoding))
        except UnicodeDecodeError:
            continue
    raise ReasonerError(f"{path}: not a text file. Save it as UTF-8.")
