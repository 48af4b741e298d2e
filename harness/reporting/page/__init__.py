"""The report as one web page that needs no network."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from harness.analysis.sweeps import BEFORE_OPTION
from harness.reporting import scope
from harness.reporting.formats.labels import ShortLabels, key_lines, line_pieces
from harness.reporting.page.explorer import Explorer
from harness.reporting.page.tables import matrix, sort_key
from harness.reporting.plots import Plot, figures, save_figures, stand_ins
from harness.reporting.report import Report
from harness.reporting.table import Table, footnote_lines, terms_in
from harness.reporting.tables import provenance
from harness.reporting.tables.summary import across_games, summary
from harness.storage.saving import save
from scenarios.errors import counted

_LONGEST_LABEL = 40  # characters
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def publish(report: Report, folder: Path) -> Path:
    """Write the page and the plots beside a store."""
    plots, page = figures(report), folder / "report.html"
    save(render(report, plots).encode(errors="replace"), page)
    save_figures(plots, folder / "plots")
    return page


def render(report: Report, plots: Sequence[Plot]) -> str:
    """The page of one game."""
    table = summary(report)
    explorer = Explorer(report, ShortLabels(table.labels, _LONGEST_LABEL))
    terms = terms_in([table, *filter(None, [report.find("depths")])])  # those of the first screen
    facts = {"report": report, "explorer": explorer, "terms": terms}
    facts["more_terms"] = [term for term in terms_in(report.tables) if term not in terms]
    return _filled("report.html", "main.js", table, [report], plots=plots, **facts)


def render_games(reports: Mapping[str, Report], plots: Sequence[Plot], notes: Sequence[str]) -> str:
    """The page that sets several games side by side."""
    table = across_games(reports)
    remarks = dict.fromkeys(line for r in reports.values() for line in scope.remarks(r.results))
    facts = {"games": reports, "notes": notes, "remarks": remarks, "terms": terms_in([table])}
    return _filled("games.html", "tables.js", table, reports.values(), plots=plots, **facts)


def _summaries(reports: Iterable[Report]) -> dict[str, list[str]]:
    """For each line that says what an engine is, its label. Several go without their options."""
    labels = defaultdict(list)
    for engine in (engine for report in reports for engine in report.results.run.engines):
        labels[engine.summary].append(engine.label)
    return {
        line: [BEFORE_OPTION.split(label)[0] for label in own] if len(set(own)) > 1 else own
        for line, own in labels.items()
        if line
    }


def _filled(
    template: str, script: str, headline: Table, reports: Iterable[Report], **facts: Any
) -> str:
    """`headline` is the page's first table, which names every engine."""
    environment = Environment(
        loader=PackageLoader("harness.reporting.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "counted": counted,
        "coverage": scope.coverage,
        "key_lines": key_lines,
        "matrix": matrix,
        "sort_key": sort_key,
        "line_pieces": line_pieces,
        "provenance": lambda report: provenance.for_reading(provenance.table(report.results)),
    }
    environment.globals |= {
        "short": ShortLabels(headline.labels, _LONGEST_LABEL),
        "summaries": _summaries(reports),
        "stand_ins": stand_ins(headline),
        "footnotes": footnote_lines(headline.footnotes, headline.labels),
    }
    bundled = Markup(_bundle(script, set()))
    return environment.get_template(template).render(headline=headline, script=bundled, **facts)


def _bundle(name: str, included: set[str]) -> str:
    """A module after all that it imports, as one script. Their names then share one scope."""
    if name in included:
        return ""
    included.add(name)
    source = (files("harness.reporting.page") / "scripts" / name).read_text("utf-8")
    imported = [_bundle(module, included) for module in _IMPORT.findall(source)]
    return "".join([*imported, _IMPORT.sub("", source), "\n"])
