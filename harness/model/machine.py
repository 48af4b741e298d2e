"""What a stored run records about each machine that worked on it."""

from __future__ import annotations

import os
import platform
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Machine(NamedTuple):
    """A computer that engines ran on."""

    host: str
    cpu: str
    cores: int
    system: str
    python: str


@cache
def this_machine() -> Machine:
    system = f"{platform.system()} {platform.machine()}"
    return Machine(platform.node(), _cpu(), usable_cores(), system, platform.python_version())


def usable_cores() -> int:
    """The cores that this process may use, which under a job scheduler is not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cpu() -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        if platform.system() == "Darwin":
            command = ["sysctl", "-n", "machdep.cpu.brand_string"]
            return subprocess.check_output(command, text=True).strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()
