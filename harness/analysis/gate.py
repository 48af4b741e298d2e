"""The regression gate: whether a new run may differ from a baseline as it does."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from harness.analysis.changes import Change, Shift
from harness.analysis.results import Results, with_composed_labels
from harness.analysis.sampling import outdated
from harness.analysis.scoring import ROUNDING
from harness.options import Tolerances
from harness.storage.sources import with_one_oracle
from harness.storage.stored import Source
from scenarios.errors import InputError

Pair = tuple[str, str]  # a label in the baseline, and one in the new run


class Comparison:
    """A new run beside a baseline. Engines are compared by label, unless `pairs` says otherwise."""

    def __init__(
        self, base: Source, new: Source, tolerances: Tolerances, pairs: Sequence[Pair] = ()
    ) -> None:
        self._tolerances = tolerances
        before, after = base.run.oracle.game, new.run.oracle.game
        if before != after:
            raise InputError(f"The runs are of different games: {before} and {after}.")
        runs = [with_composed_labels(source.run) for source in with_one_oracle([base, new])]
        self._base = Results(runs[0])
        self._new = self._base if new is base else Results(runs[1])
        if not len(self._base.ids):
            raise InputError("The base has no decisions to compare with.")
        if len(self._new.ids) and not np.isin(self._base.ids, self._new.ids).any():
            raise InputError("The runs have no position in common.")
        self._pairs = self._all_pairs(pairs, base, new)
        paired = list(dict.fromkeys(label for _, label in self._pairs))
        self._missing = [label for label in paired if label not in self._new.labels]
        self._gated = paired if pairs and new is base else self._new.labels  # of the new run
        self.changes = [
            Change(self._base, old, self._new, label)
            for old, label in self._pairs
            if label in self._new.labels and len(self._new.engine(label).decisions)
        ]
        # The baseline's decisions include those of engines that the new run lacks.
        self.base_decisions = sum(len(self._base.positions_of(old)) for old, _ in self._pairs)
        self.compared = sum(change.compared for change in self.changes)
        self.coverage = self.compared / self.base_decisions
        self.is_tested = tolerances.significance is not None
        self.breaches = [*new.gaps, *self._breaches(), *self._too_little_covered()]
        self.passes = not self.breaches
        latencies = filter(None, (change.latency for change in self.changes))
        self.warnings = list(dict.fromkeys(text for each in latencies for text in each.warnings))

    @property
    def notes(self) -> list[str]:
        """What was not compared, or not checked."""
        base, new = self._base, self._new
        notes = [f"In the baseline, {text}" for text in map(base.shortfall, base.labels) if text]
        if self._tolerances.allow_missing:
            notes += [f"{label} is missing from the new run." for label in self._missing]
        for label in self._gated:
            if all(label != paired for _, paired in self._pairs):
                notes.append(f"{label} of the new run has nothing to be compared with.")
        has_costs = any(not c.higher_is_better for change in self.changes for c in change.costs)
        if self._tolerances.max_cost_increase is not None and not has_costs:
            notes.append("No cost was gated, as the baseline has none for these engines.")
        if not self.is_tested and (noisy := [each for each in self.changes if each.is_noisy]):
            notes.append(
                f"The answers of {'; '.join(change.name for change in noisy)} may not repeat, so "
                "chance may explain a difference. --significance P allows for that."
            )
        return [*notes, *outdated([*base.headers, *new.headers], base.oracle), *new.run.notes]

    def _all_pairs(self, given: Sequence[Pair], base: Source, new: Source) -> list[Pair]:
        """Each engine of the baseline that has a decision, and the label to compare it with."""
        pairs = [
            (self._base.label_for(old, base.path), self._new.label_for(label, new.path))
            for old, label in dict.fromkeys(given)
        ]
        for old, _ in pairs:
            if self._base.engine(old).decisions.empty:
                raise InputError(f"The baseline has no decision of {old} to compare with.")
        if pairs and new is base:  # every other engine would only be compared with itself
            return pairs
        answered = (engine.label for engine in self._base.run.engines if len(engine.decisions))
        return pairs + [(label, label) for label in answered if label not in dict(pairs)]

    def _breaches(self) -> Iterator[str]:
        # No tolerance excuses a shortfall, since the lacking decisions may be the bad ones.
        for label in self._gated:
            if shortfall := self._new.shortfall(label):
                yield f"{label}: in the new run it {shortfall.removeprefix(label).lstrip()}"
        for change in self.changes:
            yield from (f"{change.name}: {why}" for why in _regressions(change, self._tolerances))
        if not self._tolerances.allow_missing:
            yield from (f"{label}: it is missing from the new run" for label in self._missing)
        elif len(self._missing) == len(self._pairs):
            yield "the runs share no engine"

    def _too_little_covered(self) -> Iterator[str]:
        least = self._tolerances.min_coverage
        wanted = f"and --min-coverage asks for {100 * least:g}%"
        if self.coverage < least:
            yield f"only {floored(self.coverage)} of the baseline was compared, {wanted}"
            return
        for change in self.changes:
            if change.coverage < least:
                yield f"{change.name}: only {floored(change.coverage)} of it was compared, {wanted}"


def floored(share: float) -> str:
    """A percentage that is never rounded up, so that only all is 100%."""
    hundredths = math.floor(round(share * 10_000, 7))
    return "under 0.01%" if share and not hundredths else f"{hundredths / 100:g}%"


def _regressions(change: Change, tolerances: Tolerances) -> Iterator[str]:
    if not change.shared:
        yield "the runs share no position for it"
        return
    drop = change.accuracy.before - change.accuracy.after
    if not drop <= tolerances.max_accuracy_drop + ROUNDING:
        test = partial(_p_of_harm, change, "score", -1)
        yield from _if_significant(f"accuracy fell by {100 * drop:.3g} points", test, tolerances)
    if (count := len(change.listed["newly_failed"])) > tolerances.max_new_failures:
        breach = f"it newly fails on {count:,} of the positions"
        yield from _if_significant(breach, partial(_p_of_harm, change, "failed", 1), tolerances)
    yield from _shallower(change, tolerances)
    worse = len(change.listed["worse"])
    if tolerances.max_worse is not None and worse > tolerances.max_worse:
        yield f"it is worse on {worse:,} of the positions"
    if tolerances.max_cost_increase is not None:
        yield from _dearer(change, tolerances.max_cost_increase)
    if tolerances.max_latency_increase is not None:
        yield from _slower(change, tolerances.max_latency_increase)


def _shallower(change: Change, tolerances: Tolerances) -> Iterator[str]:
    old, new = change.reaches
    if old and new and old.estimate.mean - new.estimate.mean > tolerances.max_reach_drop + ROUNDING:
        breach = f"reach fell from {old} to {new}"
        yield from _if_significant(breach, change.reach_p_value, tolerances)
    # One unlucky answer lowers a horizon, so it gates only where luck is ruled out or not excused.
    may_be_luck = change.is_noisy or not (change.shares_seeds or tolerances.significance is None)
    depths = [-1 if each is None or each.depth is None else each.depth for each in change.horizons]
    if depths[1] < depths[0] and not (may_be_luck or tolerances.allow_lower_horizon):
        yield "its horizon fell from {} to {}".format(*change.horizons)


def _if_significant(breach: str, test: Callable[[], float], allowed: Tolerances) -> Iterator[str]:
    if allowed.significance is None:
        yield breach
    elif (p_value := test()) < allowed.significance:
        yield f"{breach} (p = {p_value:.2g})" if p_value else f"{breach} (p < 0.001)"


def _p_of_harm(change: Change, figure: str, bad_sign: int) -> float:
    """The paired test's p, or 1 if the figure moved the better way."""
    rise, p_value = change.paired_test(figure)
    return p_value if rise.mean * bad_sign > 0 and p_value is not None else 1.0


def _dearer(change: Change, increase: float) -> Iterator[str]:
    for cost in change.costs:
        if cost.higher_is_better:
            continue
        if cost.mean is None:
            yield f"{cost.name} is no longer counted, so it cannot be gated"
        elif cost.lost:
            yield f"{cost.name} is no longer counted for {cost.lost:,} of its answers"
        if cost.mean and cost.mean.exceeds(increase):
            yield f"a cost rose{_by(cost.mean)}: {cost.name}"


def _slower(change: Change, increase: float) -> Iterator[str]:
    if change.latency is None:
        yield "latency cannot be gated, as no position was timed in both runs"
        return
    if change.lost_timings:
        yield f"latency cannot be gated, as {change.lost_timings:,} timings failed or are lacking"
    if change.latency.median_ms.exceeds(increase):
        yield f"latency rose{_by(change.latency.median_ms)}"


def _by(shift: Shift) -> str:
    if shift.relative is None:
        return ""
    percent = 100 * shift.relative
    return f" by {percent:,.0f}%" if 100 <= percent < 1e9 else f" by {percent:.3g}%"
