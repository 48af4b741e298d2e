"""A reasoner's answers about one board, and how `noughts explain` shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent

from engines.base import Decision
from engines.nars.names import cell_name
from engines.nars.reasoner.backward.diagnosis import MAX_CHAINS, Diagnosis, Miss
from engines.nars.reasoner.beliefs import Belief
from engines.nars.reasoner.language.terms import IMPLICATION, Term
from engines.nars.reasoner.language.variables import canonical
from engines.nars.reasoner.truth import Truth
from engines.nars.rulefile import SourceLine
from engines.nars.ruleset import PlacedRule
from scenarios.board import EMPTY, Board
from scenarios.game import cells_of

BUILT_IN_MISSES_SHOWN = 3  # for each cell; those of the user's own rules are all shown


@dataclass(frozen=True, slots=True)
class Answers:
    """What a reasoner made of the questions about one board, one for each empty cell."""

    truths: Sequence[Truth | None]  # for each question; None if it was not answered
    costs: Mapping[str, float]  # the reasoner's own counters
    derivations: Sequence[str] = ()  # on request, for each question: how its answer was reached
    reports: Sequence[str] = ()  # on request, for each question: which rules fired, and why not
    unfired: str = ""  # on request: the rules that fired for no question
    learned: str = ""  # on request: what the engine has come to believe
    ending: str = ""  # a sentence on why the reasoning stopped


def asked_cells(board: Board) -> list[int]:
    """The empty cells. Under gravity it is for the rules to tell which of them can be played."""
    return cells_of(board.mask(EMPTY))


def evidence(board: Board, answers: Answers, decision: Decision, claim: str) -> str:
    """The grid of truth values, the candidates' derivations, and what became of each rule."""
    cells = asked_cells(board)
    parts = [
        f"Truth (frequency;confidence) of “{claim}”:",
        _grid(board, dict(zip(cells, answers.truths, strict=True))),
        decision.message or answers.ending,
        answers.learned,
    ]
    for cell, derivation in zip(cells, answers.derivations, strict=False):
        if derivation and cell in decision.candidates:
            parts += [f"Derivation for cell {cell}:", derivation]
    for cell, report in zip(cells, answers.reports, strict=False):
        parts.append(f"Cell {cell} ({cell_name(cell, board.game)}):\n{indent(report, '  ')}")
    if answers.unfired:
        parts.append(f"Rules that fired for no cell:\n{indent(answers.unfired, '  ')}")
    return "\n\n".join(part for part in parts if part)


def script(
    board: Board, rules: Sequence[PlacedRule], sentences: Sequence[str], steps: float | None
) -> str:
    """The rules and a board's sentences, for `noughts nal`. `steps` is how many the engine took."""
    lines = [f"// The board {board} of game {board.game}, with {board.to_move} to move."]
    if steps is not None:
        lines.append("// To repeat the engine's run: noughts nal --answers --extra-steps 0 FILE")
    heading = None
    for rule in rules:
        if rule.source != heading:
            heading = rule.source
            lines += ["", f"// {heading}"]
        lines.append(rule.text)
    lines += ["", "// The cells, and a question for each empty one", *sentences]
    if steps is not None:
        lines.append(f"{steps:.0f}")
    return "\n".join(lines) + "\n"


def _grid(board: Board, truths: Mapping[int, Truth | None]) -> str:
    def entry(cell: int) -> str:
        if cell not in truths:
            return board[cell]
        truth = truths[cell]
        return f"{truth.frequency:.2f};{truth.confidence:.2f}" if truth else "no answer"

    columns = board.game.columns
    rows = (range(start, start + columns) for start in range(0, len(board), columns))
    return "\n".join("  ".join(f"{entry(cell):^9}" for cell in row).rstrip() for row in rows)


class RuleReporter:
    """Says, in the words of the rule file, which rules fired and what stopped the others."""

    def __init__(self, rules: Sequence[PlacedRule]) -> None:
        self._written = {
            canonical(rule.sentence.term): rule.source
            for rule in rules
            if rule.sentence.term.op == IMPLICATION
        }

    def of_cell(self, diagnosis: Diagnosis) -> str:
        """The rules that fired for one cell, the most confident first, and then the others."""
        best: dict[tuple[SourceLine, Term], Belief] = {}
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

    def _closest(self, misses: Sequence[Miss]) -> dict[SourceLine, Miss]:
        """The best attempt of each rule, the closest rule first."""
        closest: dict[SourceLine, Miss] = {}
        for miss in sorted(misses, key=lambda miss: miss.distance):
            closest.setdefault(self._written[miss.law.term], miss)
        return closest

    def _rule_behind(self, conclusion: Belief) -> SourceLine:
        return self._written[conclusion.premises[0].term]


def _why_not(miss: Miss | None) -> str:
    if miss is None:
        return "no chain asked for its conclusion"
    obstacle = miss.obstacle.value.format(condition=miss.condition)
    return f"stopped after {miss.met} of {miss.met + miss.unmet} conditions; {obstacle}"
