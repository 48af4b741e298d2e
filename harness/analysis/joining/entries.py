"""The engines of a join, and their labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from harness.model.run import Header
from harness.storage.sources import Source
from harness.storage.stored import StoredEngine
from scenarios.errors import InputError, suggestion
from scenarios.game import Game

SPLITS = ("train", "test")


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of a joined table."""

    source: Source
    engine: StoredEngine
    header: Header  # the positions that the row stands for, and the engine's seed
    stem: str  # the engine's label, or what that has been renamed to
    split: str | None = None  # train or test, where those stand side by side
    origin: str | None = None  # the name of its run, where another run has the same label
    new_label: str | None = None  # given by the user in place of the whole label

    @property
    def label(self) -> str:
        return self.new_label or self._qualified(self.stem)

    @property
    def game(self) -> Game:
        return self.source.run.oracle.game

    @property
    def names(self) -> set[str]:
        """All that the user may call it."""
        own = self.engine.label
        return {self.label, self.stem, own, self._qualified(own), f"{own} ({self.source.name})"}

    def moved_to(self, source: Source) -> Entry:
        """The same entry, in a copy of its run."""
        engine = source.run.engines[self.source.run.engines.index(self.engine)]
        return replace(self, source=source, engine=engine)

    def _qualified(self, stem: str) -> str:
        qualifiers = ", ".join(filter(None, (self.origin, self.split)))
        return f"{stem} ({qualifiers})" if qualifiers else stem


def entries_of(sources: Sequence[Source]) -> list[Entry]:
    """The engines of runs of one game. Beside train and test, any other run has a row for each."""
    has_both_splits = set(SPLITS) <= {split_of(source.run.header) for source in sources}
    entries = []
    for source in sources:
        splits: Sequence[str | None] = [None]
        if has_both_splits:
            own = split_of(source.run.header)
            splits = [own] if own else SPLITS
        entries += [
            Entry(source, engine, engine.header or source.run.header, engine.label, split)
            for engine in source.run.engines
            for split in splits
        ]
    counts = Counter(entry.label for entry in entries)
    return [
        replace(entry, origin=entry.source.name) if counts[entry.label] > 1 else entry
        for entry in entries
    ]


def split_of(header: Header) -> str | None:
    return header.suite if header.suite in SPLITS and not header.is_file else None


def chosen(
    entries: list[Entry], labels: Sequence[str], renames: Iterable[tuple[str, str]]
) -> list[Entry]:
    """The entries renamed, and then those with the given labels, in that order."""
    new_names = _new_names(entries, renames)
    entries = [_renamed(entry, new_names) for entry in entries]
    if labels:
        entries = list(dict.fromkeys(e for label in labels for e in _called(label, entries)))
    for (label, _), count in Counter((entry.label, entry.game) for entry in entries).items():
        if count > 1:
            raise InputError(f'Two engines would both be called "{label}". Rename one of them.')
    return entries


def _new_names(entries: list[Entry], renames: Iterable[tuple[str, str]]) -> dict[str, str]:
    new_names: dict[str, str] = {}
    for old, new in renames:
        _called(old, entries)
        if not new.strip():
            raise InputError(f'The new name of "{old}" cannot be blank.')
        if new_names.setdefault(old, new) != new:
            raise InputError(f'"{old}" is given two new names: "{new_names[old]}" and "{new}".')
    return new_names


def _renamed(entry: Entry, new_names: dict[str, str]) -> Entry:
    if entry.label in new_names:
        return replace(entry, new_label=new_names[entry.label])
    return replace(entry, stem=new_names.get(entry.stem, entry.stem))


def _called(name: str, entries: list[Entry]) -> list[Entry]:
    """The entry with that label, or else all that have or had the name."""
    found = [e for e in entries if name == e.label] or [e for e in entries if name in e.names]
    if not found:
        labels = [entry.label for entry in entries]
        raise InputError(
            f'There is no engine "{name}".{suggestion(name, labels)} '
            f"The engines are {'; '.join(labels)}."
        )
    return found
