"""The plots of a report, sized and lettered for a paper."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from harness.reporting.plots import costs, curves, heat_maps
from harness.reporting.plots.parts import stand_ins
from harness.reporting.plots.plot import Plot, style
from harness.reporting.report import Report
from harness.storage.saving import save

__all__ = ["Plot", "figures", "figures_across", "save_figures", "stand_ins"]

logger = logging.getLogger(__name__)


def figures(report: Report) -> list[Plot]:
    """Every plot that the run has figures for, the most telling first."""
    rows = _figures_by_engine(report)
    if rows.empty or rows["accuracy"].isna().all():
        return []
    answered = rows[rows["accuracy"].notna()]
    for label, name in stand_ins(report.table("accuracy")).items():
        logger.warning(
            'The plots call "%s" %s: their font cannot draw it. --rename gives it another label.',
            label,
            name,
        )
    with style():
        by_cost = costs.trade_off(report, rows, "reach")
        plots = [
            by_cost if report.results.is_ladder else None,
            heat_maps.by_depth(report, answered),
            *(curves.of_sweep(report, rows, sweep) for sweep in report.sweeps),
            costs.trade_off(report, rows, "accuracy"),
            costs.trade_off(report, rows, "deep_accuracy"),
            None if report.results.is_ladder else by_cost,
            heat_maps.by_ply(report, answered),
            costs.distributions(report, rows),
        ]
    return [plot for plot in plots if plot is not None]


def figures_across(reports: Mapping[str, Report], with_each_game: bool = False) -> list[Plot]:
    """Of several games, by their names."""
    with style():
        plots = list(filter(None, [curves.skill_by_depth(reports)]))
    for game, report in reports.items() if with_each_game else ():
        plots += [replace(plot, name=f"{game}-{plot.name}") for plot in figures(report)]
    return plots


def save_figures(plots: Sequence[Plot], folder: Path) -> None:
    taken: set[str] = set()  # in lower case, since some file systems ignore it
    for plot in plots:
        name = stem = re.sub(r"\W+", "-", plot.name).strip("-")
        number = 1
        while name.lower() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.lower())
        save(plot.pdf, folder / f"{name}.pdf")
        save(plot.svg, folder / f"{name}.svg")


def _figures_by_engine(report: Report) -> pd.DataFrame:
    rows: dict[str, dict[str, Any]] = {}
    for table in filter(None, map(report.find, ("accuracy", "depths", "latency", "costs"))):
        for record in table.records:
            rows.setdefault(record["engine"], {}).update(record)
    return pd.DataFrame.from_dict(rows, orient="index")
