"""The Python API: the commands as functions, which give data frames."""

from harness.api.reading import export, report
from harness.api.running import run

__all__ = ["export", "report", "run"]
