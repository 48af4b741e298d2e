"""Putting the engines of a join on the same positions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import numpy as np

from harness.analysis.joining.entries import SPLITS, Entry, split_of
from harness.analysis.sampling import Sampling
from harness.model.run import Header
from harness.storage.exports.reader import UNKNOWN_DIGEST
from harness.storage.sources import Source
from scenarios.errors import InputError
from scenarios.oracle import Ids, Oracle
from scenarios.suites import Suite

Suites = dict[tuple[Source, Header], Ids]  # sorted positions, by where they come from


def aligned(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """The entries, with headers that are true of what they are left with; and what was cut."""
    if any(entry.split for entry in entries):
        return _side_by_side(entries)
    if _have_one_suite(entries):
        return entries, []
    suites = _suites(entries)
    shared = reduce(_intersection, suites.values())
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
    kinds = {(header.digest, None if header.is_file else header.suite) for header in headers}
    is_known = all(header.digest != UNKNOWN_DIGEST for header in headers)
    return len(headers) <= 1 or (is_known and len(kinds) == 1)


def _side_by_side(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """Train and test stay as they are. A run that holds both is split between them."""
    others = [entry for entry in entries if not split_of(entry.header)]
    game = entries[0].source.run.oracle.game
    suites, splits = _suites(others), {name: Suite.named(name, game) for name in SPLITS}
    parts = {}
    for entry in others:
        split = splits[str(entry.split)]
        if not np.isin(split.ids, suites[entry.source, entry.header]).all():
            raise InputError(
                f"{entry.source.name} ({entry.header.suite}) cannot stand beside train and test, "
                f"as it lacks positions of {split.name}. Run it on train, test or all."
            )
        header = entry.header._replace(
            suite=split.name,
            positions=len(split),
            digest=split.digest,
            is_sample=split.is_sample,
            is_file=False,
        )
        parts[entry] = _cut(entry, split.ids, header)
    notes = [
        f"The positions of {source.name} are split into train and test." for source, _ in suites
    ]
    return [parts.get(entry, entry) for entry in entries], notes


def _suites(entries: list[Entry]) -> Suites:
    origins = dict.fromkeys((entry.source, entry.header) for entry in entries)
    return {(source, header): _positions(source, header) for source, header in origins}


def _positions(source: Source, header: Header) -> Ids:
    """Those that the run was meant to hold, as far as they can be known."""
    run = source.run
    answered = [e.decisions["id"] for e in run.engines if (e.header or run.header) == header]
    ids = np.unique(np.concatenate(answered))
    if len(ids) < header.positions and not header.is_file and run.oracle.whole:
        with suppress(InputError):  # a suite that was made in Python has no known name
            return np.sort(Suite.named(header.suite, run.oracle.game, header.seed).ids)
    return ids


def _intersection(first: Ids, second: Ids) -> Ids:
    return np.intersect1d(first, second, assume_unique=True)


def _header_of(shared: Ids, suites: Suites, oracle: Oracle) -> Header:
    """A run's own if these are its positions, so that a sample keeps its weights and intervals."""
    headers = [header for _, header in suites]
    if whole := [header for header in headers if header.positions == len(shared)]:
        return min(whole, key=lambda header: header.is_file)
    return headers[0]._replace(
        suite="shared",
        positions=len(shared),
        digest=oracle.digest(shared),
        is_sample=False,
        is_file=any(Sampling.of(header, oracle).is_estimate for header in headers),
    )


def _cut(entry: Entry, ids: Ids, header: Header) -> Entry:
    decisions = entry.engine.decisions
    kept = decisions[np.isin(decisions["id"], ids)].reset_index(drop=True)
    own = header._replace(seed=entry.header.seed, latency_sample=entry.header.latency_sample)
    return replace(entry, engine=replace(entry.engine, decisions=kept), header=own)
