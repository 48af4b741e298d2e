"""The gate's findings as terminal text, Markdown or JSON."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tabulate import tabulate

from harness.analysis.changes import Change, PositionChange, Shift
from harness.analysis.gate import Comparison, floored
from harness.reporting.formats import escaping
from harness.reporting.table import MISSING, number, percentage, write_figure
from scenarios.errors import counted


def render(comparison: Comparison, form: str, show: int) -> str:
    """`show` is the most positions in a list, or 0 for all. Only text leaves out the warnings."""
    return {"text": _text, "markdown": _markdown, "json": _json}[form](comparison, show) + "\n"


def _text(comparison: Comparison, show: int) -> str:
    lines = []
    for change in comparison.changes:
        lines += [change.name, *(f"  {line}" for line in _details(change, comparison.is_tested))]
        for title, rows, rest in _listings(change, show):
            lines.append(f"  {title}:")
            lines += [f"    {board}  {before} → {after}" for board, before, after in rows]
            lines += [f"    {line}" for line in rest]
        lines.append("")
    lines += [*comparison.notes, " ".join(_verdict(comparison))]
    return "\n".join([*lines, *(f"  {breach}" for breach in comparison.breaches)])


def _markdown(comparison: Comparison, show: int) -> str:
    """The verdict comes first, and the lists are folded, as suits a comment on a pull request."""
    parts = ["**{}** {}".format(*_verdict(comparison)), _bullets(comparison.breaches)]
    parts.append(_table([_summary(change) for change in comparison.changes if change.shared]))
    for change in comparison.changes:
        parts.append(f"### {escaping.markdown(change.name)}")
        parts.append(_bullets(_details(change, comparison.is_tested)))
        for title, rows, rest in _listings(change, show):
            parts.append(f"<details><summary>{title.capitalize()}</summary>")
            cells = [(f"`{board}`", *map(escaping.markdown, shift)) for board, *shift in rows]
            parts += [tabulate(cells, ["Board", "Before", "After"], "pipe"), *rest, "</details>"]
    parts += [f"Note: {escaping.markdown(note)}" for note in comparison.notes]
    parts += [f"Warning: {escaping.markdown(warning)}" for warning in comparison.warnings]
    return "\n\n".join(filter(None, parts))


def _json(comparison: Comparison, show: int) -> str:
    record = {
        "passed": comparison.passes,
        "coverage": comparison.coverage,
        "compared_decisions": comparison.compared,
        "baseline_decisions": comparison.base_decisions,
        "breaches": comparison.breaches,
        "notes": comparison.notes,
        "warnings": comparison.warnings,
        "engines": [_record(change, show, comparison.is_tested) for change in comparison.changes],
    }
    return json.dumps(record, indent=2, allow_nan=False)


def _verdict(comparison: Comparison) -> tuple[str, str]:
    return (
        "The gate passes." if comparison.passes else "The gate fails.",
        f"It compared {floored(comparison.coverage)} of the baseline "
        f"({comparison.compared:,} of {comparison.base_decisions:,} decisions).",
    )


def _details(change: Change, is_tested: bool) -> Iterator[str]:
    if change.sizes != (change.shared, change.shared):
        yield (
            f"compared on the {counted(change.shared, 'position')} that the runs share "
            f"(the base has {change.sizes[0]:,}, the new run {change.sizes[1]:,})"
        )
    if change.coverage < 1:
        yield f"{change.compared:,} of its {change.base_decisions:,} decisions in the base compared"
    if failures := change.unmatched_failures:
        yield f"not gated: {failures:,} failures under seeds or on positions that the base lacks"
    if change.shared:
        yield from _figures(change, is_tested)


def _figures(change: Change, is_tested: bool) -> Iterator[str]:
    if not change.shares_seeds:
        yield "the runs share no seed, so chance may explain a difference"
    for name, shift in {"accuracy": change.accuracy, "deep accuracy": change.deep_accuracy}.items():
        if not math.isnan(shift.before):
            yield f"{name} {_arrow(map(percentage, shift))} ({_points(shift)} points)"
    if is_tested:
        rise, p_value = change.paired_test("score")
        yield f"paired test of accuracy: {write_figure(rise, 'points')} points, p = {p_value:.2g}"
    if any(change.reaches):
        yield from (f"horizon {_arrow(change.horizons)}", f"reach {_arrow(change.reaches)}")
    else:
        yield "no reach or horizon, as the runs share no position of depth 1"
    for cost in change.costs:
        text = f"{cost.name} {_shift(cost.mean) if cost.mean else 'is no longer counted'}"
        if cost.mean and cost.is_partial:
            text += f", over the {cost.counted:,} decisions that have it in both"
        yield f"{text}; more is better" if cost.higher_is_better else text
    if latency := change.latency:
        yield f"median latency in ms ({latency.timed:,} timed in both) {_shift(latency.median_ms)}"


def _listings(change: Change, show: int) -> Iterator[tuple[str, list[tuple[str, ...]], list[str]]]:
    """For each way in which positions changed: a title, the rows, and a line on any others."""
    for key, ids in change.listed.items():
        rows = list(map(_row, change.describe(ids[: show or None])))
        rest = [f"and {len(ids) - len(rows):,} more (--show 0 lists all)"]
        if rows:
            yield f"{key.replace('_', ' ')} on {len(ids):,}", rows, rest[: len(ids) - len(rows)]


def _row(position: PositionChange) -> tuple[str, ...]:
    board, old, old_score, new, new_score = position
    return board, f"{old} ({percentage(old_score, 0)})", f"{new} ({percentage(new_score, 0)})"


def _summary(change: Change) -> dict[str, str]:
    return {
        "Engine": escaping.markdown(change.name),
        "Before": escaping.markdown(percentage(change.accuracy.before)),
        "After": escaping.markdown(percentage(change.accuracy.after)),
        "Points": _points(change.accuracy),
        "Deep": _points(change.deep_accuracy),
        "Horizon": _arrow(change.horizons),
        "Reach": _arrow(change.reaches),
        **{
            key.replace("_", " ").capitalize(): f"{len(ids):,}"
            for key, ids in change.listed.items()
        },
        "Compared": floored(change.coverage),
    }


def _table(rows: list[dict[str, str]]) -> str:
    """The keys of the rows are the titles. With no rows there is no table."""
    alignment = ["left", *["right"] * (len(rows[0]) - 1)] if rows else None
    return tabulate(rows, "keys", "pipe", colalign=alignment, disable_numparse=True)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escaping.markdown(line)}" for line in lines)


def _arrow(pair: Iterable[object]) -> str:
    return " → ".join(MISSING if found is None else str(found) for found in pair)


def _shift(shift: Shift) -> str:
    is_shown = shift.relative is not None and abs(shift.relative) < 1e6
    return _arrow(map(number, shift)) + (f" ({shift.relative:+z.1%})" if is_shown else "")


def _points(share: Shift) -> str:
    return MISSING if math.isnan(share.before) else f"{100 * (share.after - share.before):+z.2f}"


def _record(change: Change, show: int, is_tested: bool) -> dict[str, Any]:
    latency = change.latency
    record: dict[str, Any] = {
        "engine": change.label,
        "baseline_engine": change.base_label,
        "coverage": change.coverage,
        "shared_positions": change.shared,
        "shares_seeds": change.shares_seeds,
        "accuracy": _pair(change.accuracy),
        "deep_accuracy": _pair(change.deep_accuracy),
        "horizon": _pair([each and each.depth for each in change.horizons]),
        "horizon_qualifier": _pair([each and each.standing for each in change.horizons]),
        "reach": _pair([each and each.estimate.mean for each in change.reaches]),
        "reach_qualifier": _pair([each and each.qualifier for each in change.reaches]),
        "p_value": change.paired_test("score").p_value if is_tested and change.shared else None,
        "costs": [
            {"name": cost.name, **_pair(cost.mean or [None, None]), "decisions": cost.counted}
            | {"higher_is_better": cost.higher_is_better}
            for cost in change.costs
        ],
        "latency_median_ms": latency and _pair(latency.median_ms) | {"timed": latency.timed},
    }
    for key, ids in change.listed.items():
        positions = [row._asdict() for row in change.describe(ids[: show or None])]
        record[key] = {"count": len(ids), "positions": positions}
    return record


def _pair(figures: Sequence[object]) -> dict[str, object]:
    """A figure before and after, with null for one that is not a number."""
    known = (None if isinstance(f, float) and not math.isfinite(f) else f for f in figures)
    return dict(zip(Shift._fields, known, strict=True))
