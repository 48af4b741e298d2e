"""The plots of a report, sized and lettered for a paper."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from harness.reporting.plots import heat_maps, latencies, sweeps, trade_offs
from harness.reporting.plots.plot import Plot, style
from harness.reporting.report import Report
from harness.storage.saving import save

__all__ = ["Plot", "figures", "save_figures"]


def figures(report: Report) -> list[Plot]:
    """Every plot that the run has figures for, the most telling first."""
    rows = report.frame.dropna(subset="accuracy").set_index("engine")
    if rows.empty:
        return []
    with style():
        plots = [
            heat_maps.by_depth(report, rows),
            trade_offs.against_latency(report, rows, "accuracy", "Accuracy"),
            trade_offs.against_latency(report, rows, "deep_accuracy", "Deep accuracy"),
            heat_maps.by_ply(report, rows),
            latencies.distributions(report, rows),
            *(sweeps.curves(report, rows, sweep) for sweep in report.sweeps),
        ]
    return [plot for plot in plots if plot is not None]


def save_figures(plots: Sequence[Plot], folder: Path) -> None:
    for plot in plots:
        save(plot.pdf, folder / f"{plot.name}.pdf")
        save(plot.svg, folder / f"{plot.name}.svg")
