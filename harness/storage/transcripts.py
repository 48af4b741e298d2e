"""Transcripts, which may be far larger than the rest of a run, wait on disk while it is in use."""

from __future__ import annotations

import os
import weakref
from dataclasses import dataclass
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO


class Spool:
    """A temporary file, which lasts as long as any of its transcripts."""

    @cached_property
    def file(self) -> IO[bytes]:
        file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def keep(self, text: object) -> Transcript:
        if not isinstance(text, str):
            raise ValueError("transcript holds something that is not text")
        start = self.file.seek(0, os.SEEK_END)
        return Transcript(self, start, self.file.write(text.encode(errors="replace")))


@dataclass(frozen=True, slots=True)
class Transcript:
    """Stands for a text in a spool. `str` reads it."""

    spool: Spool
    start: int
    size: int  # bytes

    def __str__(self) -> str:
        self.spool.file.seek(self.start)
        return self.spool.file.read(self.size).decode()
