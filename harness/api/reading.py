"""`report` and `export`: stored runs as data frames."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from harness.analysis.joining import join
from harness.api.folders import Location
from harness.console import showing_log_by_default
from harness.reporting.document import Choices, write_report
from harness.reporting.export import export_frame
from scenarios.errors import InputError

logger = logging.getLogger(__name__)


def report(
    folder: Location | Iterable[Location],
    table: str | Iterable[str] | None = None,
    *,
    engine: str | Iterable[str] = (),
    rename: Mapping[str, str] | None = None,
    versus: Sequence[str] | None = None,
    columns: str | Iterable[str] = (),
    format: str | None = None,
    bare: bool = False,
    output: Location | None = None,
    plots: Location | None = None,
) -> pd.DataFrame:
    """The figures of a run or an export, or of several joined, indexed by engine.

    The keywords are the flags of `noughts report`. Text in a `format` is written to `output`. Runs
    of several games give a row for each engine and `game`.
    """
    if format is not None and output is None:
        raise InputError("`format` is that of the file `output`, so give that too.")
    paths = _paths(folder)
    choices = Choices(
        format=format,
        tables=_names(table or ()),
        versus=versus,
        columns=columns.split(",") if isinstance(columns, str) else list(columns),
        bare=bare,
        plots=None if plots is None else Path(plots),
        output=None if output is None else Path(output),
        runs=paths,
    )
    with showing_log_by_default():
        document = write_report(join(paths, _names(engine), dict(rename or {}).items()), choices)
        frame = document.frame
        for note in document.shortfalls:
            logger.warning(note)
    return frame.set_index("engine") if "engine" in frame else frame


def export(
    folder: Location, *, engine: str | Iterable[str] = (), mistakes: bool = False
) -> pd.DataFrame:
    """One row for each decision of a stored run, or for each position that an engine got wrong."""
    return export_frame(join([Path(folder)], _names(engine))[0], mistakes)


def _paths(locations: Location | Iterable[Location]) -> list[Path]:
    paths = [locations] if isinstance(locations, str | PathLike) else list(locations)
    if not paths:
        raise InputError("There is no run to report.")
    return list(map(Path, paths))


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
