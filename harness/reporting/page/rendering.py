"""Filling in the page's templates."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from harness.reporting.formats.labels import ShortLabels, key_lines, line_pieces
from harness.reporting.page.explorer import Explorer
from harness.reporting.page.tables import matrix, sort_key
from harness.reporting.plots import Plot, figures, save_figures
from harness.reporting.report import Report
from harness.reporting.tables import provenance
from harness.reporting.tables.summary import caveats, summary
from harness.storage.saving import save

_LONGEST_LABEL = 40  # characters
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def publish(report: Report, folder: Path) -> Path:
    """Write the page and the plots beside a store."""
    plots, page = figures(report), folder / "report.html"
    save(render(report, plots).encode(errors="replace"), page)
    save_figures(plots, folder / "plots")
    return page


def render(report: Report, plots: Sequence[Plot]) -> str:
    short = ShortLabels(report.results.labels, _LONGEST_LABEL)
    environment = Environment(
        loader=PackageLoader("harness.reporting.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "commas": "{:,}".format,
        "data_url": _data_url,
        "key_lines": key_lines,
        "matrix": matrix,
        "sort_key": sort_key,
        "line_pieces": line_pieces,
    }
    environment.globals["short"] = short
    return environment.get_template("report.html").render(
        report=report,
        summary=summary(report),
        caveats=caveats(report),
        plots=plots,
        explorer=Explorer(report, short),
        provenance=provenance.for_reading(provenance.table(report.results)),
        script=Markup(_bundle("main.js", set())),
    )


def _data_url(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{b64encode(plot.adaptive_svg).decode()}"


def _bundle(name: str, included: set[str]) -> str:
    """A module after all that it imports, as one script. Their names then share one scope."""
    if name in included:
        return ""
    included.add(name)
    source = (files("harness.reporting.page") / "scripts" / name).read_text("utf-8")
    imported = [_bundle(module, included) for module in _IMPORT.findall(source)]
    return "".join([*imported, _IMPORT.sub("", source), "\n"])
