"""The second pass of a run: each engine's latency, in a fresh process that runs alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from harness.execution.entrant import Entrant
from harness.execution.plan import Plan
from harness.execution.progress import Progress
from harness.execution.schedule import Order
from harness.execution.workers.messages import Request
from harness.execution.workers.pool import Pool
from harness.model.outcome import FAULTS
from harness.storage.writer import Store

_MOST_TRIES = 3  # at a board whose time was spoiled, by a suspension or a passing failure


class Timing:
    """Times every engine on the same sample of the suite."""

    def __init__(self, plan: Plan, pool: Pool, store: Store) -> None:
        sample, order = plan.suite.sample(plan.latency_sample, plan.seed), Order(plan.suite)
        self._turns = {board.cells: order.turn(board.cells) for board in sample}
        self._seed, self._pool, self._store = plan.seed, pool, store

    def untimed(self, entrant: Entrant) -> list[str]:
        if entrant.is_stopped or entrant.traits.costly:
            return []
        timed = self._store.timed_boards(entrant.id)
        return [board for board in self._turns if board not in timed]

    def run(self, entrants: Sequence[Entrant], progress: Progress) -> None:
        queues = {entrant: self._worth_timing(entrant) for entrant in entrants}
        progress.begin("Timing", sum(map(len, queues.values())))
        for entrant, boards in queues.items():
            self._time(entrant, boards, progress)
            self._pool.close_idle()

    def _worth_timing(self, entrant: Entrant) -> list[str]:
        """A board that has had a fault keeps it, and one that is unscored is left."""
        boards = []
        for board in self.untimed(entrant):
            outcome = self._store.outcome(entrant.id, self._seed, self._turns[board])
            if outcome and outcome.status in FAULTS:
                self._store.add_latency(entrant.id, board, outcome, None)
            elif outcome:
                boards.append(board)
        return boards

    def _time(self, entrant: Entrant, boards: list[str], progress: Progress) -> None:
        # The sample runs from early to late, so the warm-up board is cheap and is timed last.
        warm_up = boards[-1] if boards else None
        launch = replace(entrant.launch(self._seed), warm_up=warm_up, watches_files=False)
        tries: Counter[str] = Counter()
        while boards and not entrant.is_stopped:
            reply = self._pool.submit(Request(launch, boards, one_by_one=True)).result()
            if not entrant.accepts(reply, is_alone=True):
                return
            timed = set()
            for board, outcome in zip(boards, reply.outcomes, strict=False):
                if outcome.seconds is not None or outcome.status in FAULTS:
                    self._store.add_latency(entrant.id, board, outcome, reply.machine)
                    timed.add(board)
            self._store.commit()
            tries.update(boards[: len(reply.outcomes) + bool(reply.refusal)])
            left = [board for board in boards if board not in timed and tries[board] < _MOST_TRIES]
            progress.boards_to_time[entrant] = len(left)
            progress.advance(len(boards) - len(left), entrant.label, slots=1)
            boards = left
        if spoiled := not entrant.is_stopped and len(self.untimed(entrant)):
            entrant.warn(f"its latency leaves out {spoiled:,} boards that could not be timed.")
