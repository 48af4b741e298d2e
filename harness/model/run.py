"""What a stored run records about itself: its positions, its machines and its commit."""

import json
import os
import platform
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from harness.model.limits import LATENCY_SAMPLE, Limits
from scenarios.drawing import FILE, Drawing

if TYPE_CHECKING:
    from scenarios.suites import Suite


_ROOT = Path(__file__).parents[2]
_PACKAGES = ("engines", "harness", "scenarios")


class RunStopped(Exception):
    """The run cannot go on, for a reason outside it. What it has stored is safe."""


class Header(NamedTuple):
    """The positions and the seed that all the engines of a run share."""

    game: str  # its name
    suite: str  # a suite's name, or a file's
    positions: int
    digest: str  # of the positions and their order
    is_sample: bool  # whether they were drawn at random from a larger suite
    seed: int  # the first seed; it also draws the samples
    latency_sample: int  # how many positions are timed
    drawing: Drawing = FILE
    note: str = ""  # which positions were asked for and are not there

    @classmethod
    def of(cls, suite: "Suite", seed: int = 0, latency_sample: int = LATENCY_SAMPLE) -> "Header":
        return cls(
            game=str(suite.game),
            suite=suite.name.encode(errors="replace").decode(),
            positions=len(suite),
            digest=suite.digest,
            is_sample=suite.is_sample,
            seed=seed,
            latency_sample=min(latency_sample, len(suite)),
            drawing=suite.drawing,
            note=suite.note,
        )


@dataclass(frozen=True, slots=True)
class Identity:
    """Decisions may be added to an engine's stored ones only while this stays the same."""

    spec: str  # without secrets and incidental options
    fingerprint: str | None  # a hash of its source and rule files; None if it could not be loaded
    options: Mapping[str, str] = field(default_factory=dict)  # defaults included
    limits: Limits | None = None  # None for moves that were made elsewhere
    secrets: str | None = None  # a digest of the values that are masked in the spec


@dataclass(frozen=True, slots=True)
class Setup:
    """What an engine's process reports once it is ready to play."""

    seconds: float | None  # to load, set up and warm up; None if the job was suspended meanwhile
    batch_size: int
    runs_on: str
    versions: Mapping[str, str]
    fit_seconds: float | None = None  # to learn from its examples; no part of `seconds`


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
