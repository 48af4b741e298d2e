"""Data frames and arrays of millions of rows, handled without holding them twice."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def collect(chunks: Iterable[pd.DataFrame], size: int) -> pd.DataFrame:
    """The chunks, of `size` rows in all, in one frame. There must be at least one.

    A chunk may lack a column of floats or of objects, which is then missing in its rows.
    """
    columns: dict[str, Any] = {}
    start = 0
    for chunk in chunks:
        for name in chunk.columns:
            if name not in columns:
                columns[name] = _blank(chunk[name], size)
            columns[name][start : start + len(chunk)] = chunk[name].values
        start += len(chunk)
    return _frame(columns)


def reordered(frame: pd.DataFrame, order: NDArray[np.intp]) -> pd.DataFrame:
    """As `take`, but the frame gives up its columns one by one, and is left empty."""
    return _frame({name: frame.pop(name).values[order] for name in list(frame.columns)})


def distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    """As `np.unique`, whose hash table takes many times the memory."""
    ordered = np.sort(numbers)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return np.asarray(ordered[is_first])


def _blank(like: "pd.Series[Any]", size: int) -> Any:
    if not isinstance(like.dtype, np.dtype):
        return pd.Series(index=range(size), dtype=like.dtype).array
    missing = {"f": np.nan, "O": None}.get(like.dtype.kind, 0)
    return np.full(size, missing, like.dtype)


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    # Naming the type keeps pandas from copying shared strings into an array of its own.
    series = {name: pd.Series(a, dtype=a.dtype, copy=False) for name, a in columns.items()}
    return pd.DataFrame(series, copy=False)
