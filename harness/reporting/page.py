"""The report as one web page that needs no network."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.reporting.explorer import Explorer
from harness.reporting.output import save
from harness.reporting.plots import Plot, figures, save_figures
from harness.reporting.report import Report


def publish(report: Report, folder: Path) -> Path:
    """Write the page and the plots beside a store."""
    plots, page = figures(report), folder / "report.html"
    save(render(report, plots).encode(), page)
    save_figures(plots, folder / "plots")
    return page


def render(report: Report, plots: Sequence[Plot]) -> str:
    templates = Environment(
        loader=PackageLoader("harness.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    results = report.results
    machines = results.setups[["host", "cpu", "cores", "system"]].drop_duplicates()
    return templates.get_template("report.html").render(
        report=report,
        game=results.game,
        pictures={plot.title: b64encode(plot.svg).decode() for plot in plots},
        explorer=Explorer(results),
        commands=results.run.commands,
        machines=machines.to_dict("records"),
    )
