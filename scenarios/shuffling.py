"""Orders that look random, and that rest on no library's generator, so that they never change."""

import numpy as np
from numpy.typing import NDArray


def mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's mixing function, which is one to one."""
    bits = numbers + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


def shuffled(ids: NDArray[np.int32], seed: int | None = None) -> NDArray[np.int32]:
    """Each seed gives another order."""
    salt = 0 if seed is None else (seed + 1) << 31
    return ids[np.argsort(mixed(ids.astype(np.uint64) + np.uint64(salt)))]
