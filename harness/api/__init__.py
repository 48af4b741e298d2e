"""The Python API: the commands as functions, which give data frames."""

from harness.api.reading import export, report
from harness.api.recorded import positions, score
from harness.api.running import run

__all__ = ["export", "positions", "report", "run", "score"]
