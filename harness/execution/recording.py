"""Storing what an engine sends, and the user's files that its decisions rest on."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from glob import glob
from pathlib import Path
from time import time

from harness.execution.loading import Entrant
from harness.execution.workers.messages import WRITTEN, Access, Cause, FileUse, Reply
from harness.execution.workers.watcher import digest_of
from harness.model.outcome import FAULTS, Status
from harness.storage.writer import DecisionRow, Store

logger = logging.getLogger(__name__)

_MOST_WARNINGS = 20
_NAME_ONLY = ""  # stands for the digest of a file that appeared in a named folder, such as a log
_NO_INPUT = re.compile(r"(^|/)(run\.(sqlite.*|lock)|report\.html|(plots|__pycache__)/.*)$")


class Recorder:
    """Makes an enrolled engine's changes to the store, and stops the engine when it must."""

    def __init__(self, entrant: Entrant, store: Store, engine: int) -> None:
        self.entrant, self._store = entrant, store
        self.id = engine  # in the store
        self.files = Files(entrant, store, engine)
        self.is_stopped = False
        self._added: list[tuple[int, range]] = []  # the seeds and turns that this command stored
        self._is_withdrawn = False
        self._faults_in_a_row = 0
        self._warnings: set[str] = set()

    def take_in(self, reply: Reply, is_alone: bool = False) -> bool:
        """Act on all of a reply but its outcomes. Returns whether those may be stored."""
        for warning in reply.warnings:
            self.warn(warning)
        cause, message = reply.refusal[:2] if reply.refusal else (None, "")
        if cause is Cause.OUT_OF_STEP:
            self._withdraw(message)
        elif cause in (Cause.UNAVAILABLE, Cause.BAD_INPUT):
            verb = "was stopped" if reply.setup else "could not start"
            self.stop(f"{verb}{' in the latency pass' if is_alone else ''}: {message}")
        if other := self.files.changed_in(reply.files):
            self.stop(f"was stopped: its files are not those that the run began with ({other[0]})")
        if other or self._is_withdrawn or reply.setup is None:
            return False
        self.files.add(reply.files)
        self._store.add_setup(self.id, reply.machine, reply.setup, is_alone)
        return True

    def add_decisions(self, seed: int, rows: Sequence[DecisionRow]) -> None:
        """Store the decisions of consecutive turns, and stop an engine that keeps failing."""
        self._store.add_decisions(self.id, seed, rows)
        self._added.append((seed, range(rows[0].turn, rows[-1].turn + 1)))
        for row in rows:
            is_expected = self.entrant.traits.may_time_out and row.outcome.status is Status.TIMEOUT
            is_fault = row.outcome.status in FAULTS and not is_expected
            self._faults_in_a_row = self._faults_in_a_row + 1 if is_fault else 0
        most, message = self.entrant.plan.max_failures, rows[-1].outcome.message
        if self._faults_in_a_row == len(self._added) == len(rows) == 1:  # it may be a long wait
            self.warn(f'failed on its first board, "{rows[-1].board}": {message}')
        if 0 < most <= self._faults_in_a_row:
            self.stop(f"was stopped after {most} failures in a row: {message}")
            self.warn("--max-failures sets how many failures in a row stop an engine.")

    def defer_to_next_run(self, turn: int, reason: str, is_rejected: bool) -> None:
        """Leave a board unscored, so that a resumed run asks it again."""
        self._store.postpone(self.id, turn, is_rejected)
        if not self.is_stopped:
            self._store.note(self.id, f"is not scored on boards that {reason}")

    def warn(self, text: str) -> None:
        """Log a warning, unless it was logged before."""
        if text not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(text)
            last = " (No more are shown.)" if len(self._warnings) == _MOST_WARNINGS else ""
            logger.warning("%s: %s%s", self.entrant.label, text, last)

    def stop(self, reason: str) -> None:
        if not self.is_stopped:
            self.is_stopped = True
            self._store.note(self.id, reason)

    def _withdraw(self, message: str) -> None:
        while self._added:
            self._store.withdraw(self.id, *self._added.pop())
        self._is_withdrawn = True
        self.stop(f"was stopped, and its answers were discarded: {message}")


class Files:
    """The stored digest of each file that an engine reads, and None for each that it writes.

    A path with a `*` is a pattern of files that the engine may choose from, and all of them count.
    A method that returns paths leaves out those of --ignore-change, and stores them as they are.
    """

    def __init__(self, entrant: Entrant, store: Store, engine: int) -> None:
        self._store, self._engine = store, engine
        self._ignored = [Path(each).expanduser().resolve() for each in entrant.plan.ignore_change]
        self._digests = store.files(entrant.label)
        self._access: dict[str, Access] = {}  # in this command
        self._began = time()
        self._last_checked = store.last_written if self._digests else self._began

    def changed_on_disk(self) -> list[str]:
        """A file that has gone may have moved with the engine. It counts if its like have not."""
        patterns = [pattern for pattern in self._patterns() if _matches([pattern])]
        return self._unless_ignored(
            path
            for path, digest in self._digests.items()
            if digest and (now := digest_of(Path(path))) != digest
            if now or any(fnmatch(path, pattern) for pattern in patterns)
        )

    def new_on_disk(self) -> list[str]:
        return self._unless_ignored(filter(self._is_unknown, sorted(_matches(self._patterns()))))

    def newly_read(self, uses: Mapping[str, FileUse], sources: Collection[str]) -> list[str]:
        """The files that a process has read, and no earlier one has, under any name."""
        known = {*sources, *self._digests.values()}
        known |= {path for path, digest in self._digests.items() if digest != _NAME_ONLY}
        read = [(path, use.digest) for path, use in uses.items() if use.access is Access.READ]
        return self._unless_ignored(file[0] for file in read if known.isdisjoint(file))

    def changed_in(self, uses: Mapping[str, FileUse]) -> list[str]:
        """The files that a process has read with other contents, or in the place of others."""
        return self._unless_ignored(
            path
            for path, (access, digest) in uses.items()
            if access is Access.READ
            if self._digests.get(path) not in (digest, None) or self._has_arrived(path)
        )

    def add(self, uses: Mapping[str, FileUse]) -> None:
        """Store what is new among the files that a process has reported."""
        for path, use in uses.items():
            self._access[path] = max(use.access, self._access.get(path, Access.PASSED))
            if path not in self._digests or (use.digest is None and self._digests[path]):
                self._set(path, use.digest)
                for match in _matches([path] if "*" in path else []) - self._digests.keys():
                    if _time_of(match) < self._began:
                        self._set(match, digest_of(Path(match)))

    def add_written(self, paths: Iterable[str]) -> None:
        """Once its processes have ended: what they wrote, or may have written unseen."""
        self.add(dict.fromkeys(paths, WRITTEN))
        for path in _matches([pattern for pattern in self._access if pattern.endswith("**")]):
            self._access.setdefault(path, Access.PASSED)
        for path, access in self._access.items():
            if (stored := self._digests.get(path, _NAME_ONLY)) == _NAME_ONLY:
                self._set(path, _NAME_ONLY)
            elif stored and access is not Access.READ:
                self._set(path, stored if digest_of(Path(path)) in (stored, None) else None)

    def _is_unknown(self, path: str) -> bool:
        """A file of a kind that the engine writes, as it would logs, is taken for its own."""
        written = (each for each, digest in self._digests.items() if digest is None)
        own = (each for each in written if "*" not in each and _kind(each) == _kind(path))
        return path not in self._digests and not any(own)

    def _has_arrived(self, path: str) -> bool:
        """Whether it is new since the last command, or since this one began among its choices."""
        if not (self._is_unknown(path) and self._last_checked < _time_of(path)):
            return False
        return _time_of(path) < self._began or any(fnmatch(path, p) for p in self._patterns())

    def _patterns(self) -> list[str]:
        return [path for path in self._digests if "*" in path]

    def _set(self, path: str, digest: str | None) -> None:
        self._digests[path] = digest
        self._store.add_files(self._engine, {path: digest})

    def _unless_ignored(self, paths: Iterable[str]) -> list[str]:
        kept = []
        for path in list(paths):
            if any(map(Path(path).resolve().is_relative_to, self._ignored)):
                self._set(path, digest_of(Path(path)) or _NAME_ONLY)
                self._store.add_ignored_change(self._engine, path)
            else:
                kept.append(path)
        return kept


def _time_of(path: str) -> float:
    """When a file last changed, be it only in its name."""
    with suppress(OSError):
        return Path(path).stat().st_ctime
    return 0.0


def _kind(path: str) -> tuple[Path, str]:
    return Path(path).parent, Path(path).suffix


def _matches(patterns: Iterable[str]) -> set[str]:
    """The files that fit, but for a run's own. Only `*` is special in a pattern."""
    escaped = (re.sub(r"[\[?]", r"[\g<0>]", pattern) for pattern in patterns)
    paths = (path for pattern in escaped for path in glob(pattern, recursive=True))  # noqa: PTH207
    return {p for p in paths if p.isprintable() and Path(p).is_file() and not _NO_INPUT.search(p)}
