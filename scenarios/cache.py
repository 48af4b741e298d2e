"""Arrays that are slow to work out, kept in the user's cache."""

import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import ZipFile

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
        """None if the entry is missing, damaged, or not the one that was saved under this name."""
        # Reading checks the archive's checksums. Damage can raise almost any exception.
        with suppress(Exception), self._path.open("rb") as file, np.load(file) as archive:
            arrays = dict(archive)
            if archive.zip.comment == self._seal(arrays):
                return arrays
        return None

    def save(self, arrays: Arrays) -> None:
        """A read-only or full cache costs time, and nothing more."""
        partial = self._path.with_suffix(f".{os.getpid()}.partial")
        with suppress(OSError):
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with partial.open("wb") as file:
                    np.savez(file, allow_pickle=False, **arrays)
                with ZipFile(partial, "a") as archive:
                    archive.comment = self._seal(arrays)
                partial.replace(self._path)
            finally:
                partial.unlink(missing_ok=True)

    def _seal(self, arrays: Arrays) -> bytes:
        """What the checksums do not cover: whose arrays these are, and that each is whole."""
        shapes = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
        return sha256(repr((self._path.name, shapes)).encode()).hexdigest().encode()
