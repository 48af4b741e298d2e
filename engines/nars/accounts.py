"""The built-in reasoner's account of a board, in the words of the rule file."""

from __future__ import annotations

from collections.abc import Sequence

from engines.nars.reasoner.beliefs import MIN_CONFIDENCE, Belief
from engines.nars.reasoner.diagnosis import MAX_CHAINS, Diagnosis, Miss, Obstacle
from engines.nars.reasoner.terms import IMPLICATION
from engines.nars.reasoner.variables import normalised
from engines.nars.ruleset import PlacedRule

CLOSEST_SHOWN = 3  # rules for each cell

_OBSTACLES = {
    Obstacle.NO_BELIEF: "nothing gives {}",
    Obstacle.SHARED_EVIDENCE: "{} is known only from facts that it has already used",
    Obstacle.USELESS: f"its conclusion says nothing, or has a confidence under {MIN_CONFIDENCE}",
    Obstacle.NOT_REACHED: "the reasoning ended before its turn",
}


class Accountant:
    """Puts diagnoses into words. All that one line of a template gives counts as one rule."""

    def __init__(self, rules: Sequence[PlacedRule]) -> None:
        self._names = {
            normalised(rule.sentence.term): _name(rule)
            for rule in rules
            if rule.sentence.term.op == IMPLICATION
        }

    def of_cell(self, diagnosis: Diagnosis) -> str:
        """The rules that fired for one cell, the most confident first, and the closest others."""
        best: dict[tuple[str, str], Belief] = {}
        for belief in sorted(diagnosis.fired, key=lambda belief: -belief.truth.confidence):
            best.setdefault((self._name_of(belief.premises[0]), belief.term), belief)
        lines = [f"fired    {name}: {belief}" for (name, _), belief in best.items()]

        fired = {name for name, _ in best}
        missed = [
            (n, miss) for n, miss in self._closest(diagnosis.misses).items() if n not in fired
        ]
        lines += [f"closest  {name}: {_why_not(miss)}" for name, miss in missed[:CLOSEST_SHOWN]]
        if not diagnosis.is_complete:
            lines.append(f"There may be more: only {MAX_CHAINS:,} partial matches were looked at.")
        return "\n".join(lines) or "No rule concludes what was asked."

    def of_unfired(self, diagnoses: Sequence[Diagnosis]) -> str:
        """The rules that fired for no cell, each with the closest that it came on any."""
        if not all(diagnosis.is_complete for diagnosis in diagnoses):
            return ""
        fired = {self._name_of(b.premises[0]) for diagnosis in diagnoses for b in diagnosis.fired}
        closest = self._closest([miss for diagnosis in diagnoses for miss in diagnosis.misses])
        lines = []
        for name in dict.fromkeys(self._names.values()):
            if name not in fired:
                why = (
                    _why_not(closest[name])
                    if name in closest
                    else "no chain asked for its conclusion"
                )
                lines.append(f"{name}: {why}")
        return "\n".join(lines)

    def _closest(self, misses: Sequence[Miss]) -> dict[str, Miss]:
        """The best attempt of each rule, the closest rule first."""
        closest: dict[str, Miss] = {}
        for miss in sorted(misses, key=lambda miss: miss.distance):
            closest.setdefault(self._name_of(miss.law), miss)
        return closest

    def _name_of(self, law: Belief) -> str:
        return self._names[law.term]


def _name(rule: PlacedRule) -> str:
    place = f"{rule.path.name}, line {rule.line}"
    return f"{rule.title.rstrip('.')} ({place})" if rule.title else place


def _why_not(miss: Miss) -> str:
    obstacle = _OBSTACLES[miss.obstacle].format(miss.condition)
    return f"{miss.met} of {miss.met + miss.unmet} conditions met; {obstacle}"
