"""Joining runs and exports, so that their engines can stand in one table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.analysis.joining.entries import Entry, chosen, entries_of
from harness.analysis.joining.positions import aligned
from harness.analysis.results import Results
from harness.storage.sources import Source, read_sources, with_one_oracle
from harness.storage.stored import StoredEngine, StoredRun
from scenarios.errors import InputError
from scenarios.game import Game


def join(
    paths: Sequence[Path], engines: Sequence[str] = (), renames: Iterable[tuple[str, str]] = ()
) -> list[Results]:
    """For each game, the engines of its runs or exports, on positions that make them comparable.

    `engines` chooses and orders them, by their old or new labels. The notes say what was left out.
    """
    sources = read_sources(paths)
    if not sources:
        raise InputError("There is no run to report.")
    by_game: dict[Game, list[Source]] = {}
    for source in sources:
        by_game.setdefault(source.run.oracle.game, []).append(source)
    entries = chosen([e for own in by_game.values() for e in entries_of(own)], engines, renames)
    used = list(dict.fromkeys(entry.source for entry in entries)) or sources[:1]
    games = [game for game, own in by_game.items() if any(source in used for source in own)]
    left_out = list(_left_out(sources, used))
    return [
        _joined(
            [e for e in entries if e.game == game],
            [s for s in used if s in by_game[game]],
            left_out,
        )
        for game in games
    ]


def _joined(entries: list[Entry], used: list[Source], left_out: list[str]) -> Results:
    notes = [note for source in used for note in (*source.gaps, *source.run.notes)] + left_out
    if len(used) == 1 and not any(entry.split for entry in entries):
        members = tuple(replace(entry.engine, label=entry.label) for entry in entries)
        return Results(replace(used[0].run, engines=members, notes=tuple(notes)))
    renumbered = dict(zip(used, with_one_oracle(used), strict=True))
    entries, cuts = aligned([entry.moved_to(renumbered[entry.source]) for entry in entries])
    notes += [*cuts, *_clashes(entries), *_unlike_latencies(entries)]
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
            yield f"{source.name} is left out, since none of its engines was chosen."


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
