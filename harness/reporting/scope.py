"""The sentences that say what a report's figures cover, and what they leave out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from harness.analysis.results import Results
from harness.analysis.sampling import Sampling
from harness.model.run import Header
from scenarios.suites import LADDER


def scope(results: Results) -> str:
    """What was run, and whether the figures are exact."""
    headers = results.headers
    seeds = max((engine.seeds for engine in results.run.engines), default=1)
    suites = " and ".join(dict.fromkeys(map(_positions, headers)))
    samplings = [Sampling.of(header, results.oracle) for header in headers]
    sentences = [f"Game {results.game}; {suites}; {_seeding(headers, seeds)}."]
    if any(header.kind == "graded" for header in headers):
        sentences.append("A graded suite is even over depths on purpose, and the game is not.")
    if any(header.kind == "ladder" for header in headers):
        sentences.append(
            "Figures on a ladder describe the ladder, and not the game: its deep positions were "
            "chosen to defeat a rule of thumb."
        )
    elif not results.is_ladder and any(1 in results.levels_of(label) for label in results.labels):
        sentences.append(f"Off a ladder, reach can flatter a rule of thumb: try --suite {LADDER}.")
    if any(sampling.strata and sampling.strata.by == "ply" for sampling in samplings):
        sentences.append("Each ply of a sample is weighted by its size, to estimate the whole.")
    doubts = []
    if any(sampling.is_estimate for sampling in samplings):
        by_class = all(sampling.by_class for sampling in samplings if sampling.is_estimate)
        doubts.append("symmetry classes of positions" if by_class else "positions")
    if seeds > 1:
        doubts.append("seeds")
    if not all(engine.is_deterministic for engine in results.run.engines):
        doubts.append("answers that do not repeat")
    if doubts:
        sentences.append(f"Brackets hold 95% intervals over {' and '.join(doubts)}.")
    return " ".join(sentences)


def of_all(scopes: Sequence[str]) -> str:
    """Those of several games as one: what each ran, and then each remark once."""
    by_game = [re.split(r"(?<=\.) (?=[A-Z])", text) for text in scopes]
    remarks = [sentence for sentences in by_game for sentence in sentences[1:]]
    return " ".join([*(sentences[0] for sentences in by_game), *dict.fromkeys(remarks)])


def shortfalls(results: Results) -> list[str]:
    """Where the figures rest on less, or on other, than the scope would suggest."""
    undone = filter(None, map(results.shortfall, results.labels))
    lacking = dict.fromkeys(filter(None, (header.note for header in results.headers)))
    return [*undone, *lacking, *_unsampled(results), *_retries(results), *results.run.notes]


def _positions(header: Header) -> str:
    noun = "position" if header.positions == 1 else "positions"
    return f"{header.positions:,} {noun} ({header.suite})"


def _seeding(headers: list[Header], seeds: int) -> str:
    firsts = " or ".join(dict.fromkeys(str(header.seed) for header in headers))
    return f"{seeds} seeds from {firsts}" if seeds > 1 else f"seed {firsts}"


def _unsampled(results: Results) -> Iterator[str]:
    labels_by_gap: dict[str, list[str]] = {}
    for label in results.labels:
        sampling = results.sampling_of(label)
        if sampling.strata is None or results.engine(label).decisions.empty:
            continue
        if strata := sampling.unsampled(results.ids_of(label)):
            gap = f"{sampling.strata.by} {', '.join(map(str, strata))}"
            labels_by_gap.setdefault(gap, []).append(label)
    for gap, labels in labels_by_gap.items():
        who = "The sample" if labels == results.labels else "; ".join(labels)
        yield (
            f"{who} has no position of {gap}. Means leave those out, and so do not estimate the "
            "whole. Intervals on shares allow for any result there, and costs can have none."
        )


def _retries(results: Results) -> Iterator[str]:
    for engine in results.run.engines:
        attempts = engine.decisions["attempts"]
        if retried := (attempts > 1).sum():
            yield (
                f"{engine.label} was asked more than once for {retried:,} of its decisions, up to "
                f"{attempts.max()} times. Only the last attempt counts."
            )
