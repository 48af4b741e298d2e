"""Joining runs and exports, so that their engines can stand in one table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.analysis.joining.entries import Entry, chosen, entries_of
from harness.analysis.joining.positions import aligned
from harness.analysis.results import Results
from harness.storage.sources import Source, read_source, with_one_oracle
from harness.storage.stored import StoredEngine, StoredRun
from scenarios.errors import InputError


def join(
    paths: Sequence[Path], engines: Sequence[str] = (), renames: Iterable[tuple[str, str]] = ()
) -> Results:
    """The engines of one or more runs or exports, on positions that make them comparable.

    `engines` chooses and orders them, by their old or new labels. The run's notes say what was
    left out.
    """
    distinct = {path.resolve(): path for path in paths}.values()
    sources = [read_source(path) for path in distinct]
    if not sources:
        raise InputError("There is no run to report.")
    return _joined(sources, engines, list(renames))


def _joined(
    sources: list[Source], engines: Sequence[str], renames: list[tuple[str, str]]
) -> Results:
    entries = chosen(entries_of(sources), engines, renames)
    used = list(dict.fromkeys(entry.source for entry in entries)) or sources
    if len({source.run.oracle.game for source in used}) > 1:
        games = "; ".join(f"{source.path} is of {source.run.header.game}" for source in used)
        raise InputError(f"Runs of different games cannot be joined: {games}.")
    notes = [note for source in used for note in (*source.gaps, *source.run.notes)]
    if len(sources) == 1:
        members = tuple(replace(entry.engine, label=entry.label) for entry in entries)
        return Results(replace(sources[0].run, engines=members, notes=tuple(notes)))
    renumbered = dict(zip(used, with_one_oracle(used), strict=True))
    entries, cuts = aligned([entry.moved_to(renumbered[entry.source]) for entry in entries])
    notes += [*_left_out(sources, used), *cuts, *_clashes(entries), *_unlike_latencies(entries)]
    header = entries[0].header if entries else used[0].run.header
    commands = sorted((c for source in used for c in source.run.commands), key=lambda c: c.started)
    oracle, members = renumbered[used[0]].run.oracle, tuple(map(_member, entries))
    return Results(StoredRun(header, oracle, members, tuple(commands), tuple(notes)))


def _member(entry: Entry) -> StoredEngine:
    commands = entry.source.run.commands
    return replace(entry.engine, label=entry.label, header=entry.header, commands=commands)


def _left_out(sources: list[Source], used: list[Source]) -> Iterator[str]:
    for source in sources:
        if source not in used:
            yield f"{source.path} is left out, since none of its engines was chosen."


def _clashes(entries: list[Entry]) -> Iterator[str]:
    clashing = (entry.engine.label for entry in entries if entry.origin and not entry.new_label)
    if labels := dict.fromkeys(clashing):
        yield (
            f"More than one run has {'; '.join(labels)}. They are kept apart, and each label says "
            "which run it is from."
        )


def _unlike_latencies(entries: list[Entry]) -> Iterator[str]:
    timed = [entry.engine.latencies for entry in entries]
    machines = dict.fromkeys(each.machine for own in timed for each in own if each.machine)
    if len(machines) > 1:
        yield (
            f"Latencies were measured on different machines, and do not compare: "
            f"{'; '.join(machines)}."
        )
    samples = {frozenset(each.board for each in own if each.is_alone) for own in timed}
    if len(samples - {frozenset()}) > 1:
        yield "Latencies were measured on different positions: each is of its own run's sample."
