"""The built-in reasoner's account of a board, in the words of the rule file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from engines.nars.reasoner.backward.diagnosis import MAX_CHAINS, Diagnosis, Miss, Obstacle
from engines.nars.reasoner.beliefs import MIN_CONFIDENCE, Belief
from engines.nars.reasoner.language.terms import IMPLICATION, Term
from engines.nars.reasoner.language.variables import canonical
from engines.nars.rulefile import Origin
from engines.nars.ruleset import PlacedRule

BUILT_IN_MISSES_SHOWN = 3  # for each cell; those of the user's own rules are all shown

_OBSTACLES = {
    Obstacle.NO_BELIEF: "nothing gives {}",
    Obstacle.SHARED_EVIDENCE: "{} is known only from facts that it has already used",
    Obstacle.USELESS: f"its conclusion says nothing, or has a confidence under {MIN_CONFIDENCE}",
    Obstacle.NOT_REACHED: "the reasoning ended before its turn",
}


class _WrittenRule(NamedTuple):
    """One line of a rule file. In a template it may give many laws."""

    origin: Origin
    title: str

    def __str__(self) -> str:
        place = f"{self.origin.path.name}, line {self.origin.line}"
        return f"{self.title.rstrip('.')} ({place})" if self.title else place


class Accountant:
    """Puts diagnoses into words."""

    def __init__(self, rules: Sequence[PlacedRule]) -> None:
        self._written = {
            canonical(rule.sentence.term): _WrittenRule(Origin(rule.path, rule.line), rule.title)
            for rule in rules
            if rule.sentence.term.op == IMPLICATION
        }

    def of_cell(self, diagnosis: Diagnosis) -> str:
        """The rules that fired for one cell, the most confident first, and then the others."""
        best: dict[tuple[_WrittenRule, Term], Belief] = {}
        for belief in sorted(diagnosis.fired, key=lambda belief: -belief.truth.confidence):
            best.setdefault((self._rule_behind(belief), belief.term), belief)
        lines = [f"fired    {rule}: {belief}" for (rule, _), belief in best.items()]

        fired = {rule for rule, _ in best}
        closest = self._closest(diagnosis.misses)
        for rank, rule in enumerate(rule for rule in closest if rule not in fired):
            if rank < BUILT_IN_MISSES_SHOWN or not rule.origin.is_built_in:
                label = "closest" if rank == 0 else "missed"
                lines.append(f"{label:7}  {rule}: {_why_not(closest[rule])}")
        if not diagnosis.is_complete:
            lines.append(f"There may be more: only {MAX_CHAINS:,} partial matches were looked at.")
        return "\n".join(lines) or "No rule concludes what was asked."

    def of_unfired(self, diagnoses: Sequence[Diagnosis]) -> str:
        """The rules that fired for no cell, each with the closest that it came on any."""
        if not all(diagnosis.is_complete for diagnosis in diagnoses):
            return ""
        fired = {self._rule_behind(b) for diagnosis in diagnoses for b in diagnosis.fired}
        closest = self._closest([miss for diagnosis in diagnoses for miss in diagnosis.misses])
        unfired = [rule for rule in dict.fromkeys(self._written.values()) if rule not in fired]
        return "\n".join(f"{rule}: {_why_not(closest.get(rule))}" for rule in unfired)

    def _closest(self, misses: Sequence[Miss]) -> dict[_WrittenRule, Miss]:
        """The best attempt of each rule, the closest rule first."""
        closest: dict[_WrittenRule, Miss] = {}
        for miss in sorted(misses, key=lambda miss: miss.distance):
            closest.setdefault(self._written[miss.law.term], miss)
        return closest

    def _rule_behind(self, conclusion: Belief) -> _WrittenRule:
        return self._written[conclusion.premises[0].term]


def _why_not(miss: Miss | None) -> str:
    if miss is None:
        return "no chain asked for its conclusion"
    obstacle = _OBSTACLES[miss.obstacle].format(miss.condition)
    return f"stopped after {miss.met} of {miss.met + miss.unmet} conditions; {obstacle}"
