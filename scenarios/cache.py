"""Arrays that are slow to work out, kept in the user's cache."""

import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Arrays = Mapping[str, NDArray[Any]]


class Cached:
    """One entry. It is named after the code that fills it, so mended code starts afresh."""

    def __init__(self, kind: str, key: object, *sources: Path) -> None:
        digest = sha256(b"".join([repr(key).encode(), *map(Path.read_bytes, sources)]))
        self._path = user_cache_path("noughts") / f"{kind}-{digest.hexdigest()[:32]}.npz"

    def load(self) -> Arrays | None:
        """Reading checks the archive's checksums, so a damaged entry counts as none."""
        with suppress(OSError, EOFError, ValueError, BadZipFile), self._path.open("rb") as file:
            return dict(np.load(file))
        return None

    def save(self, arrays: Arrays) -> None:
        """A read-only or full cache costs time, and nothing more."""
        partial = self._path.with_suffix(f".{os.getpid()}.partial")
        with suppress(OSError):
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with partial.open("wb") as file:
                    np.savez(file, allow_pickle=False, **arrays)
                partial.replace(self._path)
            finally:
                partial.unlink(missing_ok=True)
