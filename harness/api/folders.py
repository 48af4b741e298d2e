"""Where a run that is made from Python is stored, and what comes back from it."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from harness.analysis.results import Results
from harness.reporting.report import Report
from scenarios.errors import InputError

logger = logging.getLogger(__name__)

Location = str | PathLike[str]


@contextmanager
def run_folder(out: Location | None, no_html: bool) -> Iterator[Path]:
    """The user's, or a temporary one."""
    if out is None and not no_html:
        raise InputError("The page is written beside the store, so no_html=False needs `out`.")
    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        yield Path(folder)


def figures_in(folder: Path, no_html: bool) -> pd.DataFrame:
    report = Report(Results.load(folder))
    for note in report.shortfalls:
        logger.warning(note)
    if not no_html:
        from harness.reporting.page import publish

        publish(report, folder)
    return report.frame.set_index("engine")
