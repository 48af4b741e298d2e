"""Compiling with numba, through a cache that can cost time but never fail.

numba's own cache raises an error if a file is damaged or no folder can be written, and it runs
damaged machine code unchecked. It notices changes only to the file that defines a function, so
compiled functions that call each other belong in one file.
"""

# mypy: allow-untyped-calls, allow-subclassing-any

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import int64, njit, uint64
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.cgutils import false_bit
from numba.core.serialize import dumps
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


class _CheckedEntries(CompileResultCacheImpl):
    """Entries are compressed for the sake of zlib's checksum."""

    def reduce(self, result: Any) -> bytes:
        return zlib.compress(dumps(super().reduce(result)))

    def rebuild(self, context: Any, entry: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(entry)))


class _ForgivingCache(FunctionCache):
    """Unpickling a damaged file can raise any exception, so every one counts as a miss."""

    _impl_class = _CheckedEntries

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(signature, context)
        with suppress(OSError):
            self.flush()  # a damaged index would keep the new entry from being saved
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def compiled(function: Function, **options: Any) -> Function:
    """`numba.njit` with these options, cached wherever a folder can be written."""
    dispatcher = njit(function, **options)
    with suppress(RuntimeError, OSError):  # there is no such folder
        dispatcher._cache = _ForgivingCache(function)
    return cast("Function", dispatcher)


def _ones(_: Any, mask: Any) -> Any:
    return int64(uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _trailing_zeros(_: Any, mask: Any) -> Any:
    return int64(uint64), lambda context, builder, signature, args: builder.cttz(args[0], false_bit)


# For compiled code only, where each takes one instruction.
bit_count = cast("Callable[[Any], int]", intrinsic(_ones))
lowest_bit = cast("Callable[[Any], int]", intrinsic(_trailing_zeros))
