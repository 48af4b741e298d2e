"""Joining runs and exports, so that their engines can stand in one table.

Each engine first gets a label of its own, and then all those of a game get the same positions.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from pathlib import Path
from unicodedata import normalize

import numpy as np

from harness.analysis.results import Results, no_such_engine, with_composed_labels
from harness.analysis.sampling import Sampling, outdated
from harness.analysis.sweeps import BEFORE_OPTION, have_same_code, options_of
from harness.model.run import Header
from harness.storage.exports.reader import UNKNOWN_DIGEST
from harness.storage.sources import read_sources, with_one_oracle
from harness.storage.stored import Source, StoredEngine, StoredRun
from scenarios.drawing import FILE, Drawing
from scenarios.errors import InputError
from scenarios.game import Game
from scenarios.oracle import Ids, Oracle
from scenarios.suites import Suite

_SPLITS = ("train", "test")

Suites = dict[tuple[Source, Header], Ids]  # sorted positions, by where they come from


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of a joined table."""

    source: Source
    engine: StoredEngine
    header: Header  # the positions that the row stands for, and the engine's seed
    stem: str  # the engine's label, or what that has been renamed to
    split: str | None = None  # train or test, where those stand side by side
    origin: str | None = None  # the name of its run, where another run has an engine like it
    is_edited: bool = False  # whether another run has its name on other code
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

    def _qualified(self, stem: str) -> str:
        qualifiers = ", ".join(filter(None, (self.origin, self.split)))
        return f"{stem} ({qualifiers})" if qualifiers else stem


def join(
    paths: Sequence[Path], engines: Sequence[str] = (), renames: Iterable[tuple[str, str]] = ()
) -> list[Results]:
    """For each game, the engines of its runs or exports, on positions that make them comparable.

    `engines` chooses and orders them, by their old or new labels. The notes say what was left out.
    """
    by_game: dict[Game, list[Source]] = {}
    for source in read_sources(paths):
        composed = replace(source, run=with_composed_labels(source.run))
        by_game.setdefault(source.run.oracle.game, []).append(composed)
    if not by_game:
        raise InputError("There is no run to report.")
    games = [with_one_oracle(own) if len(own) > 1 else own for own in by_game.values()]
    sources = [source for own in games for source in own]
    entries = _kept_apart([entry for own in games for entry in _entries(own)], sources)
    entries = _chosen(entries, engines, renames)
    used = [entry.source for entry in entries] or sources[:1]
    unused = (source.name for source in sources if source not in used)
    notes = [f"{name} is left out, since none of its engines was chosen." for name in unused]
    notes += _why_apart(entries)
    return [_joined(entries, own, notes) for own in games if set(own) & set(used)]


def _joined(entries: list[Entry], sources: list[Source], notes: list[str]) -> Results:
    """The entries that come from these runs, which are all those of one game."""
    entries = [entry for entry in entries if entry.source in sources]
    used = list(dict.fromkeys(entry.source for entry in entries)) or sources[:1]
    notes = [note for source in used for note in (*source.gaps, *source.run.notes)] + notes
    if len(used) == 1 and not any(entry.split for entry in entries):
        members = tuple(replace(entry.engine, label=entry.label) for entry in entries)
        return Results(replace(used[0].run, engines=members, notes=tuple(notes)))
    oracle = used[0].run.oracle
    notes += outdated([entry.header for entry in entries], oracle)  # which a cut would hide
    entries, cuts = _side_by_side(entries, sources) if entries[0].split else _aligned(entries)
    commands = sorted((c for source in used for c in source.run.commands), key=lambda c: c.started)
    members = tuple(
        replace(
            each.engine, label=each.label, header=each.header, commands=each.source.run.commands
        )
        for each in entries
    )
    return Results(StoredRun(entries[0].header, oracle, members, tuple(commands), (*notes, *cuts)))


def _why_apart(entries: list[Entry]) -> Iterator[str]:
    named = [entry for entry in entries if entry.origin and not entry.new_label]
    apart = "They are kept apart, and each label says which run it is from."
    if edited := dict.fromkeys(_name(entry.engine) for entry in named if entry.is_edited):
        yield f"The code or settings of {'; '.join(edited)} differ between runs. {apart}"
    if clashing := dict.fromkeys(entry.engine.label for entry in named if not entry.is_edited):
        yield f"More than one run has {'; '.join(clashing)}. {apart}"


def _entries(sources: Sequence[Source]) -> Iterator[Entry]:
    """The engines of runs of one game. Beside train and test, any other run has a row for each."""
    has_both_splits = set(_SPLITS) <= {_split_of(source.run.header) for source in sources}
    for source in sources:
        own = _split_of(source.run.header)
        splits = [own] if own else _SPLITS
        for engine in source.run.engines:
            for split in splits if has_both_splits else [None]:
                yield Entry(source, engine, engine.header or source.run.header, engine.label, split)


def _kept_apart(entries: list[Entry], sources: list[Source]) -> list[Entry]:
    """Name an entry's run if its label is taken, or if it would pass for an engine that it is not.

    An edited engine is named by all the runs that have its code, and so has one row across games.
    """
    counts = Counter((entry.label, entry.game) for entry in entries)
    marked = []
    for entry in entries:
        name = _name(entry.engine)
        runs = {s: own for s in sources if (own := [e for e in s.run.engines if _name(e) == name])}
        alike = [s.name for s in runs if s is entry.source or _agree(runs[entry.source], runs[s])]
        is_edited = len(alike) < len(runs)
        origin = " + ".join(alike) if is_edited else None
        if counts[entry.label, entry.game] > 1:
            origin = entry.source.name
        marked.append(replace(entry, origin=origin, is_edited=is_edited))
    return marked


def _name(engine: StoredEngine) -> str:
    """Its label, without the options."""
    return BEFORE_OPTION.split(engine.label)[0]


def _agree(first: list[StoredEngine], second: list[StoredEngine]) -> bool:
    """Whether two runs mean the same engine by a name. Recorded moves have no code to differ in."""
    known = ([each for each in own if each.limits and each.fingerprint] for own in (first, second))
    pairs = list(product(*known))
    if namesakes := [(a, b) for a, b in pairs if a.label == b.label]:
        return all(have_same_code(a, b) and options_of(a) == options_of(b) for a, b in namesakes)
    return not pairs or any(have_same_code(a, b) for a, b in pairs)


def _split_of(header: Header) -> str | None:
    return header.drawing.kind if header.drawing.kind in _SPLITS else None


def _chosen(
    entries: list[Entry], labels: Sequence[str], renames: Iterable[tuple[str, str]]
) -> list[Entry]:
    """The entries renamed, and then those with the given labels, in that order."""
    new_names: dict[str, str] = {}
    for old, new in ([normalize("NFC", name) for name in pair] for pair in renames):
        _called(old, entries)
        if not new.strip():
            raise InputError(f'The new name of "{old}" cannot be blank.')
        if new_names.setdefault(old, new) != new:
            raise InputError(f'"{old}" is given two new names: "{new_names[old]}" and "{new}".')
    entries = [
        replace(each, stem=new_names.get(each.stem, each.stem), new_label=new_names.get(each.label))
        for each in entries
    ]
    if labels:
        entries = list(dict.fromkeys(e for label in labels for e in _called(label, entries)))
    for (label, _), count in Counter((entry.label, entry.game) for entry in entries).items():
        if count > 1:
            raise InputError(f'Two engines would both be called "{label}". Rename one of them.')
    return entries


def _called(name: str, entries: list[Entry]) -> list[Entry]:
    """The entry with that label, or else all that have or had the name."""
    forms = {name, normalize("NFC", name)}
    found = [e for e in entries if e.label in forms] or [e for e in entries if forms & e.names]
    if not found:
        raise no_such_engine(name, [entry.label for entry in entries], "The report")
    return found


def _aligned(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """The entries, with headers that are true of what they are left with; and what was cut."""
    if _have_one_suite(entries):
        return entries, []
    suites = _suites(entries)
    shared = reduce(np.intersect1d, suites.values())
    if not len(shared):
        held = "; ".join(f"{s.name} has {h.positions:,} ({h.suite})" for s, h in suites)
        raise InputError(
            f"The runs share no position: {held}. Run the engines on one suite, or report the runs "
            "one by one."
        )
    header = _header_of(shared, suites, entries[0].source.run.oracle)
    cut = [_cut(entry, shared, header) for entry in entries]
    return cut, list(_what_was_cut(suites, len(shared)))


def _what_was_cut(suites: Suites, shared: int) -> Iterator[str]:
    cuts = [
        f"{own.positions - shared:,} of the {own.positions:,} positions of {source.name}"
        for source, own in suites
        if own.positions > shared
    ]
    if cuts:
        yield (
            f"The runs are compared on the positions that they share, {shared:,} in all. "
            f"That leaves out {' and '.join(cuts)}."
        )
    for (source, own), ids in suites.items():
        if len(ids) < own.positions:
            yield (
                f"{source.name} is unfinished, and only the {len(ids):,} of its positions that "
                "have a decision are known."
            )


def _have_one_suite(entries: list[Entry]) -> bool:
    """The same positions, weighted in the same way."""
    headers = [source.run.header for source in dict.fromkeys(entry.source for entry in entries)]
    kinds = {(header.digest, header.drawing[:2]) for header in headers}
    is_known = all(header.digest != UNKNOWN_DIGEST for header in headers)
    return len(headers) <= 1 or (is_known and len(kinds) == 1)


def _side_by_side(entries: list[Entry], sources: list[Source]) -> tuple[list[Entry], list[str]]:
    """Train and test stay as they are. A run that holds both is split as they were."""
    others = [entry for entry in entries if not _split_of(entry.header)]
    suites, parts = _suites(others), {}
    splits = {_split_of(source.run.header): source for source in sources}
    for entry in others:
        header = splits[entry.split].run.header
        ids = _positions(splits[entry.split], header)
        if not np.isin(ids, suites[entry.source, entry.header]).all():
            raise InputError(
                f"{entry.source.name} ({entry.header.suite}) cannot stand beside train and test, "
                f"as it lacks positions of {entry.split}. Run it on train, test or all."
            )
        parts[entry] = _cut(entry, ids, header)
    notes = [f"The positions of {run.name} are split into train and test." for run, _ in suites]
    return [parts.get(entry, entry) for entry in entries], notes


def _suites(entries: list[Entry]) -> Suites:
    origins = dict.fromkeys((entry.source, entry.header) for entry in entries)
    return {(source, header): _positions(source, header) for source, header in origins}


def _positions(source: Source, header: Header) -> Ids:
    """Those that the run was meant to hold, as far as they can be known."""
    run = source.run
    answered = [e.decisions["id"] for e in run.engines if (e.header or run.header) == header]
    ids = np.unique(np.concatenate(answered))
    if len(ids) < header.positions and header.drawing.kind != "file" and run.oracle.whole:
        with suppress(InputError):  # a suite that was made in Python has no known name
            suite = Suite.named(header.suite, run.oracle.game, header.seed)
            if header.digest in (suite.digest, UNKNOWN_DIGEST):  # an old release drew otherwise
                return np.sort(suite.ids)
    return ids


def _header_of(shared: Ids, suites: Suites, oracle: Oracle) -> Header:
    """A run's own if these are its positions, so that a sample keeps its weights and intervals."""
    headers = [header for _, header in suites]
    if whole := [header for header in headers if header.positions == len(shared)]:
        return min(whole, key=lambda header: header.drawing.kind == "file")
    is_estimate = any(Sampling.of(header, oracle).is_estimate for header in headers)
    return headers[0]._replace(
        suite="shared",
        positions=len(shared),
        digest=oracle.digest(shared),
        is_sample=False,
        drawing=FILE if is_estimate else Drawing("shared"),
    )


def _cut(entry: Entry, ids: Ids, header: Header) -> Entry:
    decisions = entry.engine.decisions
    kept = decisions[np.isin(decisions["id"], ids)].reset_index(drop=True)
    own = header._replace(seed=entry.header.seed, latency_sample=entry.header.latency_sample)
    return replace(entry, engine=replace(entry.engine, decisions=kept), header=own)
