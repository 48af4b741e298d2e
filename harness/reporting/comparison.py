"""The gate's findings as terminal text, Markdown or JSON."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tabulate import tabulate

from harness.analysis.changes import Change, CostShift, PositionChange, Shift
from harness.analysis.depths import Horizon, Reach
from harness.analysis.gate import Comparison, floored
from harness.reporting.formats import escaping
from harness.reporting.tables.table import MISSING, number, percentage, write_figure


class _Listing(NamedTuple):
    """The positions that changed in one way."""

    key: str
    total: int
    shown: list[PositionChange]

    @property
    def title(self) -> str:
        return f"{self.key.replace('_', ' ')} on {self.total:,}"

    @property
    def rest(self) -> list[str]:
        hidden = self.total - len(self.shown)
        return [f"and {hidden:,} more (--show 0 lists all)"] if hidden else []


def render(comparison: Comparison, form: str, show: int) -> str:
    """`show` is the most positions in a list, or 0 for all. Only text leaves out the warnings."""
    return {"text": _text, "markdown": _markdown, "json": _json}[form](comparison, show) + "\n"


def _text(comparison: Comparison, show: int) -> str:
    lines = []
    for change in comparison.changes:
        details = [*_caveats(change), *_figures(change, comparison.is_tested)]
        for listing in filter(lambda listing: listing.total, _listings(change, show)):
            rows = [f"{row.board}  {_before(row)} → {_after(row)}" for row in listing.shown]
            details += [f"{listing.title}:", *_indented([*rows, *listing.rest])]
        lines += [change.name, *_indented(details), ""]
    verdict = f"{_verdict(comparison)} {_coverage(comparison)}"
    return "\n".join([*lines, *comparison.notes, verdict, *_indented(comparison.breaches)])


def _markdown(comparison: Comparison, show: int) -> str:
    """The verdict comes first, and the lists are folded, as suits a comment on a pull request."""
    parts = [
        f"**{_verdict(comparison)}** {_coverage(comparison)}",
        _bullets(comparison.breaches),
        _summary([change for change in comparison.changes if change.shared]),
    ]
    for change in comparison.changes:
        parts += [f"### {escaping.markdown(change.name)}"]
        parts += [_bullets([*_caveats(change), *_figures(change, comparison.is_tested)])]
        parts += [_folded(listing) for listing in _listings(change, show) if listing.total]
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
        "engines": [
            _engine_record(change, show, comparison.is_tested) for change in comparison.changes
        ],
    }
    return json.dumps(record, indent=2, allow_nan=False)


def _verdict(comparison: Comparison) -> str:
    return "The gate passes." if comparison.passes else "The gate fails."


def _coverage(comparison: Comparison) -> str:
    return (
        f"It compared {floored(comparison.coverage)} of the baseline "
        f"({comparison.compared:,} of {comparison.base_decisions:,} decisions)."
    )


def _caveats(change: Change) -> Iterator[str]:
    if change.sizes != (change.shared, change.shared):
        noun = "position" if change.shared == 1 else "positions"
        yield (
            f"compared on the {change.shared:,} {noun} that the runs share "
            f"(the base has {change.sizes[0]:,}, the new run {change.sizes[1]:,})"
        )
    if change.shared and not change.shares_seeds:
        yield "the runs share no seed, so chance may explain a difference"
    if change.coverage < 1:
        yield f"{change.compared:,} of its {change.base_decisions:,} decisions in the base compared"
    if failures := change.unmatched_failures:
        yield f"not gated: {failures:,} failures under seeds or on positions that the base lacks"


def _figures(change: Change, is_tested: bool) -> Iterator[str]:
    if not change.shared:
        return
    yield f"accuracy {_shares(change.accuracy)}"
    if is_tested:
        rise, p_value = change.paired_test("score")
        yield f"paired test: {write_figure(rise, 'points')} points, p = {p_value:.2g}"
    if not math.isnan(change.deep_accuracy.before):
        yield f"deep accuracy {_shares(change.deep_accuracy)}"
    for name, pair in (("horizon", change.horizons), ("reach", change.reaches)):
        if any(pair):
            yield f"{name} {_depths(pair)}"
    for cost in change.costs:
        yield _cost(cost)
    if latency := change.latency:
        yield f"median latency in ms ({latency.timed:,} timed in both) {_shift(latency.median_ms)}"


def _shares(shift: Shift) -> str:
    return f"{percentage(shift.before)} → {percentage(shift.after)} ({_points(shift)} points)"


def _depths(pair: Sequence[Horizon | Reach | None]) -> str:
    return " → ".join(MISSING if found is None else str(found) for found in pair)


def _cost(cost: CostShift) -> str:
    if cost.mean is None:
        return f"{cost.name} is no longer counted"
    text = f"{cost.name} {_shift(cost.mean)}"
    if cost.is_partial:
        text += f", over the {cost.counted:,} decisions that have it in both"
    return f"{text}; more is better" if cost.higher_is_better else text


def _shift(shift: Shift) -> str:
    text = f"{number(shift.before)} → {number(shift.after)}"
    is_shown = shift.relative is not None and abs(shift.relative) < 1e6
    return f"{text} ({shift.relative:+z.1%})" if is_shown else text


def _points(accuracy: Shift) -> str:
    return f"{100 * (accuracy.after - accuracy.before):+z.2f}"


def _listings(change: Change, show: int) -> list[_Listing]:
    lists = {"worse": change.worse, "better": change.better, "newly_failed": change.newly_failed}
    return [
        _Listing(key, len(ids), change.describe(ids[: show or None])) for key, ids in lists.items()
    ]


def _before(row: PositionChange) -> str:
    return f"{row.answer_before} ({percentage(row.score_before, 0)})"


def _after(row: PositionChange) -> str:
    return f"{row.answer_after} ({percentage(row.score_after, 0)})"


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {escaping.markdown(line)}" for line in lines)


def _summary(changes: Sequence[Change]) -> str:
    headers = ["Engine", "Before", "After", "Points", "Deep", "Horizon", "Reach"]
    headers += ["Worse", "Better", "Newly failed", "Compared"]
    rows = [
        [
            change.name,
            *map(percentage, change.accuracy),
            _points(change.accuracy),
            MISSING if math.isnan(change.deep_accuracy.before) else _points(change.deep_accuracy),
            _depths(change.horizons),
            _depths(change.reaches),
            *(f"{len(ids):,}" for ids in (change.worse, change.better, change.newly_failed)),
            floored(change.coverage),
        ]
        for change in changes
    ]
    cells = [list(map(escaping.markdown, row)) for row in rows]
    alignment = ["left"] + ["right"] * (len(headers) - 1)
    return (
        tabulate(cells, headers, "pipe", colalign=alignment, disable_numparse=True) if rows else ""
    )


def _folded(listing: _Listing) -> str:
    rows = [
        [f"`{row.board}`", escaping.markdown(_before(row)), escaping.markdown(_after(row))]
        for row in listing.shown
    ]
    table = tabulate(rows, ["Board", "Before", "After"], "pipe", disable_numparse=True)
    opening = f"<details><summary>{listing.title.capitalize()}</summary>"
    return "\n\n".join([opening, table, *listing.rest, "</details>"])


def _engine_record(change: Change, show: int, is_tested: bool) -> dict[str, Any]:
    record: dict[str, Any] = {
        "engine": change.label,
        "baseline_engine": change.base_label,
        "coverage": change.coverage,
        "shared_positions": change.shared,
        "shares_seeds": change.shares_seeds,
        "accuracy": _shift_record(change.accuracy),
        "deep_accuracy": _shift_record(change.deep_accuracy),
        "horizon": _pair([each and each.depth for each in change.horizons]),
        "horizon_qualifier": _pair([each and each.standing for each in change.horizons]),
        "reach": _pair([each and each.estimate.mean for each in change.reaches]),
        "reach_qualifier": _pair([each and each.qualifier for each in change.reaches]),
        "p_value": change.paired_test("score").p_value if is_tested and change.shared else None,
        "costs": [
            {
                "name": cost.name,
                **_shift_record(cost.mean),
                "decisions": cost.counted,
                "higher_is_better": cost.higher_is_better,
            }
            for cost in change.costs
        ],
        "latency_median_ms": None,
    }
    if latency := change.latency:
        record["latency_median_ms"] = _shift_record(latency.median_ms) | {"timed": latency.timed}
    for listing in _listings(change, show):
        positions = [row._asdict() for row in listing.shown]
        record[listing.key] = {"count": listing.total, "positions": positions}
    return record


def _pair(figures: Sequence[object]) -> dict[str, object]:
    return dict(zip(Shift._fields, figures, strict=True))


def _shift_record(shift: Shift | None) -> dict[str, float | None]:
    figures = (shift or Shift(math.nan, math.nan))._asdict()
    return {when: figure if math.isfinite(figure) else None for when, figure in figures.items()}
