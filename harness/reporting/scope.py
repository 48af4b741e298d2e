"""The sentences that say what a report's figures cover, and what they leave out."""

from collections.abc import Iterator, Sequence

from harness.analysis.results import Results
from harness.analysis.sampling import outdated
from harness.analysis.sweeps import Sweep
from scenarios.drawing import DEEP
from scenarios.errors import counted

_LARGER = "5,5,4 or connect4"


def coverage(results: Results) -> str:
    """What was run."""
    suites = [f"{counted(each.positions, 'position')} ({each.suite})" for each in results.headers]
    labels_by_seeds: dict[str, list[str]] = {}
    for engine in results.run.engines:
        first = results.header_of(engine.label).seed
        seeds = f"{engine.seeds} seeds from {first}" if engine.seeds > 1 else f"seed {first}"
        labels_by_seeds.setdefault(seeds, []).append(engine.label)
    seeding = [
        f"{seeds} ({'; '.join(labels)})" if len(labels_by_seeds) > 1 else seeds
        for seeds, labels in labels_by_seeds.items()
    ]
    seeds = " and ".join(seeding) or f"seed {results.header.seed}"
    return f"Game {results.game}; {' and '.join(dict.fromkeys(suites))}; {seeds}."


def remarks(results: Results) -> Iterator[str]:
    """What the positions stand for, and whether the figures are exact."""
    kinds = {header.drawing.kind for header in results.headers}
    samplings = list(map(results.sampling_of, results.labels))
    if "graded" in kinds:
        yield "The positions are even over depths on purpose, and the game's are not."
    if "ladder" in kinds:
        yield (
            "A ladder has positions of each depth, with the deep ones chosen to defeat rules of "
            "thumb. So its figures do not describe the whole game."
        )
    elif _has_reach(results):
        yield "Unless positions are chosen to defeat it, a rule of thumb can earn a high reach."
    if any(sampling.strata and sampling.strata.by == "ply" for sampling in samplings):
        yield "Each ply of a sample is weighted by its size, to estimate the whole."
    by_class = [sampling.by_class for sampling in samplings if sampling.is_estimate]
    doubts = {
        "symmetry classes of positions" if all(by_class) else "positions": by_class,
        "seeds": any(engine.seeds > 1 for engine in results.run.engines),
        "answers that may not repeat": any(sampling.is_noisy for sampling in samplings),
    }
    if any(doubts.values()):
        yield f"Brackets hold 95% intervals over {' and '.join(filter(doubts.get, doubts))}."


def advice(results: Results) -> list[str]:
    """What to type next. Only a terminal shows it."""
    if results.is_ladder or not _has_reach(results):
        return []
    return [f"To tell search from guessing, use --suite ladder:25 on a game such as {_LARGER}."]


def shortfalls(results: Results, sweeps: Sequence[Sweep]) -> list[str]:
    """Where the figures rest on less, or on other, than the scope would suggest."""
    found = [*map(results.shortfall, results.labels), *(each.note for each in results.headers)]
    found += [*outdated(results.headers, results.oracle), *_on_reach(results)]
    found += [*_unsampled(results), *_retries(results), *results.run.notes]
    if len(machines := results.latencies["machine"].dropna().unique()) > 1:
        found.append(f"Latencies from different machines do not compare: {'; '.join(machines)}.")
    if len(results.latency_samples) > 1:
        found.append("Latencies were measured on different positions for different engines.")
    if edited := "; ".join(name for sweep in sweeps for name in sweep.edited):
        found.append(f"The code differs within a sweep, so it has several curves: {edited}.")
    return list(dict.fromkeys(filter(None, found)))


def _has_reach(results: Results) -> bool:
    return any(1 in results.levels_of(label) for label in results.labels)


def _on_reach(results: Results) -> Iterator[str]:
    levels = {label: results.levels_of(label) for label in results.labels}
    if lacking := [label for label, own in levels.items() if own and 1 not in own]:
        whom = f" for {'; '.join(lacking)}" if _has_reach(results) else ""
        yield (
            f"There is no reach{whom}, because no position of depth 1 was answered, and reach is "
            "counted up from there."
        )
    is_new_ladder = results.is_ladder and all(each.drawing.method > 1 for each in results.headers)
    is_finished = bool(levels.keys() - results.incomplete)
    deepest = max((depth for own in levels.values() for depth in own), default=0)
    if is_new_ladder and results.oracle.whole and is_finished and deepest <= DEEP:
        yield (
            f"Game {results.game} is too small to tell deeper search from guessing, so its ladder "
            f"ends at depth {deepest}. Use a larger one, such as {_LARGER}."
        )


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
