"""Carrying out a plan: first every decision, on all workers; then the latencies, on one."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from harness.execution.plan import Entrant, Plan, entrants
from harness.execution.schedule import Job, Order, Player
from harness.execution.workers.cluster import ClusterPool
from harness.execution.workers.messages import CannotStart
from harness.execution.workers.pool import LocalPool, Pool, Reply, Task
from harness.model.identity import Identity
from harness.model.machine import usable_cores
from harness.model.outcome import FAULTS
from harness.storage import database
from harness.storage.writer import DecisionRow, Store

_BAR = "{desc:8} {percentage:3.0f}% |{bar:20}| {n:,}/{total:,}, {remaining} left{postfix}"
_LARGE_RUN = 1_000_000  # decisions
_BYTES_A_DECISION = 100  # in the store, roughly


def execute(
    plan: Plan, folder: Path, command: str, jobs: int | None = None, scheduler: str | None = None
) -> None:
    """Do whatever part of the plan the folder's store lacks."""
    with ClusterPool(scheduler) if scheduler else LocalPool(jobs or usable_cores()) as pool:
        field = entrants(plan, pool)
        with database.writing(folder) as connection:
            store = Store(connection, folder)
            runner = Runner(plan, pool, store)
            players = runner.enrol(field, command)
            try:
                runner.decide(players)
                runner.time(players)
            except KeyboardInterrupt:
                store.commit()
                raise
            store.commit()


class Runner:
    def __init__(self, plan: Plan, pool: Pool, store: Store) -> None:
        self._plan, self._pool, self._store = plan, pool, store
        self._order = Order(plan.suite)

    def enrol(self, field: list[Entrant], command: str) -> list[Player]:
        """Enter the engines in the store: all of them, or none if one conflicts with it."""
        plan, store = self._plan, self._store
        store.begin(plan.header, command)
        players = []
        for entrant in field:
            about = entrant.description
            fingerprint, options = (about.fingerprint, about.options) if about else (None, {})
            engine = store.enrol(
                entrant.spec.label,
                Identity(entrant.spec.label, fingerprint, options, plan.limits),
                plan.seeds,
            )
            launch = replace(plan.launch(entrant.spec), fingerprint=fingerprint)
            players.append(Player(engine, launch))
        for entrant, player in zip(field, players, strict=True):
            if entrant.problem:
                self._stop(player, f"could not start: {entrant.problem}")
        store.commit()
        return players

    def decide(self, players: list[Player]) -> None:
        plan, size = self._plan, len(self._plan.suite)
        jobs = [
            Job(player, seed, deque(self._store.missing_turns(player.id, seed, size)))
            for player in players
            if not player.is_stopped
            for seed in range(plan.seed, plan.seed + plan.seeds)
        ]
        missing = sum(map(len, jobs))
        _announce(missing, stored=len(jobs) * size - missing)
        running: dict[Future[Reply], tuple[Job, range]] = {}
        with _progress(missing) as progress:
            while True:
                while len(running) < self._pool.slots and (job := _next(jobs)):
                    turns = job.claim()
                    launch = replace(job.player.launch, seed=job.seed)
                    running[self._pool.submit(Task(launch, self._order.boards(turns)))] = job, turns
                    progress.set_postfix_str(launch.spec.label, refresh=False)
                if not running:
                    break
                for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    progress.update(self._record(future, *running.pop(future)))
                self._store.commit(only_if_due=True)
        self._store.commit()
        self._pool.rest()

    def time(self, players: list[Player]) -> None:
        """Time each engine on the same sample, in a fresh process, with nothing else running."""
        sample = self._plan.suite.sample(self._plan.latency_sample, self._plan.seed)
        turns = {board.cells: self._order.turn(board.cells) for board in sample}
        queues = [(p, self._untimed(p, turns)) for p in players if not p.is_stopped]
        with _progress(sum(len(boards) for _, boards in queues), "Timing") as progress:
            for player, boards in queues:
                progress.set_postfix_str(player.launch.spec.label, refresh=False)
                try:
                    for count in self._time(player, boards):
                        progress.update(count)
                except CannotStart as error:
                    self._stop(player, f"could not start to be timed: {error}")
                self._pool.rest()

    def _record(self, future: Future[Reply], job: Job, turns: range) -> int:
        player = job.player
        try:
            reply = future.result()
        except CannotStart as error:
            self._stop(player, f"could not start: {error}")
            return 0
        taken = turns[: len(reply.outcomes)]
        job.put_back(turns[len(taken) :])
        rows = (taken, self._order.positions(taken), self._order.boards(taken), reply.outcomes)
        self._store.add_setup(player.id, reply.machine, reply.setup, is_alone=False)
        self._store.add_decisions(player.id, job.seed, map(DecisionRow, *rows))
        player.observe(reply.outcomes, reply.setup.batch_size)
        if 0 < self._plan.max_failures <= player.faults_in_a_row:
            reason = f"was stopped after {self._plan.max_failures} failures in a row"
            self._stop(player, f"{reason} (see --max-failures): {reply.outcomes[-1].message}")
        return len(taken)

    def _untimed(self, player: Player, turns: dict[str, int]) -> list[str]:
        """The boards to time. One that has had a fault keeps it, and is not tried again."""
        boards, timed = [], self._store.timed_boards(player.id)
        for board, turn in turns.items():
            if board in timed:
                continue
            outcome = self._store.outcome(player.id, self._plan.seed, turn)
            if outcome and outcome.status in FAULTS:
                self._store.add_latency(player.id, board, outcome, None)
            else:
                boards.append(board)
        return boards

    def _time(self, player: Player, boards: list[str]) -> Iterator[int]:
        # The sample runs from early to late, so the warm-up board is cheap and is timed last.
        launch = replace(player.launch, warm_up=boards[-1] if boards else None)
        while boards:
            reply = self._pool.submit(Task(launch, boards, alone=True)).result()
            self._store.add_setup(player.id, reply.machine, reply.setup, is_alone=True)
            for board, outcome in zip(boards, reply.outcomes, strict=False):
                self._store.add_latency(player.id, board, outcome, reply.machine)
            self._store.commit()
            boards = boards[len(reply.outcomes) :]
            yield len(reply.outcomes)

    def _stop(self, player: Player, reason: str) -> None:
        if not player.is_stopped:
            player.is_stopped = True
            self._store.note(player.id, reason)


def _next(jobs: list[Job]) -> Job | None:
    return next((job for job in jobs if job.turns and not job.player.is_stopped), None)


def _announce(missing: int, stored: int) -> None:
    if stored:
        print(f"{stored:,} decisions are stored already; {missing:,} to go.", file=sys.stderr)
    if missing >= _LARGE_RUN:
        print(
            f"This is a large run: {missing:,} decisions, and about "
            f"{missing * _BYTES_A_DECISION / 1e9:.1f} GB on disk. Ctrl-C stops it and loses "
            "nothing; --suite sample:N is smaller.",
            file=sys.stderr,
        )


def _progress(total: int, title: str = "Deciding") -> tqdm[NoReturn]:
    is_watched = sys.stderr.isatty()
    return tqdm(
        desc=title,
        total=total,
        disable=not total,
        bar_format=_BAR,
        mininterval=0.2 if is_watched else 15,  # keep a log short
        maxinterval=30,
        miniters=1,
        smoothing=0.05 if is_watched else 0.9,  # the weight of the last interval in the time left
    )
