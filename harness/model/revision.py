"""Which commit of noughts is running."""

from __future__ import annotations

import json
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("engines", "harness", "scenarios")


@cache
def revision() -> str | None:
    """The commit, with `-dirty` if the code differs from it. None where nothing records it."""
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
