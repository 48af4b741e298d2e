"""What a stored run records about the machines and the commit that made it."""

import json
import os
import platform
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("engines", "harness", "scenarios")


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


@cache
def revision() -> str | None:
    """The commit, with `-dirty` if the code differs from it. None where nothing records it."""
    from importlib.metadata import distribution  # slow to import, and no worker needs it

    if (_ROOT / ".git").exists():
        with suppress(OSError, subprocess.SubprocessError):
            commit = _git("rev-parse", "HEAD")
            return f"{commit}-dirty" if _git("status", "--porcelain", *_PACKAGES) else commit
    # pip records the commit of a package that it installs from a repository (PEP 610).
    origin = json.loads(distribution("noughts").read_text("direct_url.json") or "{}")
    recorded: str | None = origin.get("vcs_info", {}).get("commit_id")
    return recorded


def _git(*words: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(_ROOT), *words]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
