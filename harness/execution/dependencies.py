"""The user's files that an engine's stored decisions rest on."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from harness.execution.workers.messages import Access, FileUse
from harness.execution.workers.watcher import digest_of


class Dependencies:
    """A digest for each file that an engine reads, and None for each that it writes."""

    def __init__(self, digests: Mapping[str, str | None]) -> None:
        self._digests = dict(digests)
        self._passed: set[str] = set()  # to code that may use them either way

    def changed_on_disk(self) -> list[str]:
        """A file that has gone does not count: it may have moved, with the engine."""
        return [
            path
            for path, digest in self._digests.items()
            if digest and digest_of(Path(path)) not in (digest, None)
        ]

    def changed(self, uses: Mapping[str, FileUse]) -> list[str]:
        """The files that a process has read with other contents than earlier ones did."""
        return [
            path
            for path, use in uses.items()
            if use.access in (Access.SET_UP, Access.READ)
            and self._digests.get(path) not in (use.digest, None)
        ]

    def added(self, uses: Mapping[str, FileUse]) -> list[str]:
        """The files that set-up reads now and did not before, such as a later checkpoint."""
        known = {*self._digests, *self._digests.values()}
        return [
            path
            for path, use in uses.items()
            if known and use.access is Access.SET_UP and known.isdisjoint((path, use.digest))
        ]

    def update(self, uses: Mapping[str, FileUse]) -> dict[str, str | None]:
        """Take in what a process has reported, and return what is new."""
        self._passed |= {path for path, use in uses.items() if use.may_be_written}
        news = {
            path: use.digest
            for path, use in uses.items()
            if path not in self._digests or (use.digest is None and self._digests[path])
        }
        self._digests |= news
        return news

    def refresh(self, path: str) -> dict[str, str | None]:
        """Take a file as it is now, and return what is new."""
        self._digests[path] = digest_of(Path(path))
        return {path: self._digests[path]}

    def written_by_programs(self) -> set[str]:
        """The passed files that have changed since. A killed process cannot report them."""
        return self._passed.intersection(self.changed_on_disk()) if self._passed else set()
