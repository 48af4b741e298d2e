"""What every engine owes the harness. Each search returns the smallest failing board it finds."""

from collections.abc import Callable
from functools import cache
from itertools import islice

from harness.checks.search import Finding, openings, search
from harness.execution.session import Session, started
from harness.execution.verdict import hint
from harness.execution.workers.messages import Launch
from harness.model.outcome import Outcome, Status
from scenarios.board import Board

_LARGEST_BATCH = 8  # boards

Property = Callable[[Session, Launch, int | None], Finding]


def find_illegal(engine: Session, launch: Launch, examples: int | None) -> Finding:
    """Search for a board that gets anything but legal moves."""
    answers: dict[Board, Outcome] = {}

    def flaw(board: Board) -> str | None:
        outcome = answers[board] = engine.ask(board.cells)
        is_legal = outcome.status is Status.OK and set(outcome.candidates) <= set(board.legal_moves)
        return None if is_legal else f"Its answer: {outcome.describe()}."

    finding = search(flaw, launch, examples, engine.traits.costly)
    if finding.board and (text := hint(answers)):
        return finding._replace(flaw=f"{finding.flaw} On the boards tried, {text}")
    return finding


def find_unrepeatable(engine: Session, launch: Launch, examples: int | None) -> Finding:
    """Search for a board whose answer differs on a repeat, or after other boards."""
    with started(launch) as twin:
        earlier: list[Board] = []

        def flaw(board: Board) -> str | None:
            outcomes = [engine.ask(board.cells), engine.ask(board.cells)]
            if earlier:
                twin.ask(earlier[len(earlier) // 2].cells)  # so that the two have different pasts
            earlier.append(board)
            first, again, other = (o.describe() for o in [*outcomes, twin.ask(board.cells)])
            if first == again == other:
                return None
            return f"Its answers: {first}; then {again}; and in a second process {other}."

        return search(flaw, launch, examples, engine.traits.costly)


def find_bad_batch(engine: Session, launch: Launch, examples: int | None) -> Finding:
    """Search for a board in whose batch `decide_many` fails, or disagrees with `decide`."""
    size = min(engine.batch_size, _LARGEST_BATCH)
    recent = list(islice(openings(launch.game), size))

    @cache
    def alone(board: Board) -> str:
        return engine.ask(board.cells).describe()

    def flaw(board: Board) -> str | None:
        batch = list(dict.fromkeys([board, *recent]))[:size]
        recent[:] = batch
        expected = list(map(alone, batch))
        answers = engine.ask_many([member.cells for member in batch])
        if failure := next((w for w in engine.warnings if w.startswith("decide_many")), None):
            return f"{failure}."
        for member, outcome, single in zip(batch, answers, expected, strict=True):
            if outcome.describe() != single:
                return (
                    f'In its batch, decide_many answers "{member}" with {outcome.describe()}, '
                    f"but decide answers {single}."
                )
        return None

    return search(flaw, launch, examples, engine.traits.costly)
