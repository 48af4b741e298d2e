"""A report as the user asked for it: which tables, in which format, and where."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from harness.reporting.formats import latex, text
from harness.reporting.report import Report
from harness.reporting.tables import measures, provenance
from harness.reporting.tables.columns import with_columns
from harness.reporting.tables.summary import summary
from harness.reporting.tables.table import Table
from harness.storage.csv_text import to_csv
from harness.storage.saving import save
from scenarios.errors import InputError, suggestion

if TYPE_CHECKING:
    from harness.reporting.plots import Plot

FORMATS = ("markdown", "latex", "csv", "json", "html")
_FOR_PROGRAMS = ("csv", "json")  # these hold one table, and have no place for notes


@dataclass(frozen=True)
class Choices:
    """The flags of `noughts report`."""

    format: str | None = None  # one of FORMATS, or None for a terminal's text
    tables: Sequence[str] = ()  # by name; none means all, or the headlines in a terminal
    versus: Sequence[str] | None = None  # two labels
    columns: Sequence[str] = ()  # by key; they make one table
    bare: bool = False  # LaTeX tabulars without floats
    plots: Path | None = None  # a folder for them
    output: Path | None = None
    runs: Sequence[Path] = ()  # their names keep this report's LaTeX labels apart from another's

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(f'There is no format "{self.format}". Use {", ".join(FORMATS)}.')
        if self.format == "html" and (self.tables or self.versus or self.columns):
            raise InputError(
                "The HTML page is made whole: leave out --table, --columns and --versus."
            )
        if self.format in _FOR_PROGRAMS and len(self.tables) > 1 and not self.columns:
            raise InputError(
                f"{self.format.upper()} holds one table: give --table once or not at all."
            )
        if self.versus is not None and (isinstance(self.versus, str) or len(self.versus) != 2):
            raise InputError("--versus takes two engines.")
        if self.versus and (self.tables or self.columns):
            raise InputError("--versus makes a table of its own: leave out --table and --columns.")
        if self.bare and self.format != "latex":
            raise InputError("--bare goes with --format latex.")


class Document:
    """The chosen part of a report. Each form of it is made when it is first asked for."""

    def __init__(self, report: Report, choices: Choices) -> None:
        self._report, self._choices = report, choices
        self._chosen = self._choose()  # none, if the report is wanted whole

    @property
    def frame(self) -> pd.DataFrame:
        """The figures. Several tables are set side by side if they have the same kind of row."""
        if not self._chosen:
            return self._report.frame
        if len(self._chosen) == 1:
            return self._chosen[0].frame
        tables = [table for table in self._chosen if table.keys == self._chosen[0].keys]
        keys = [column.key for table in tables for column in table.columns]
        return with_columns(tables, keys).frame

    @cached_property
    def text(self) -> str:
        form, report = self._choices.format, self._report
        if form == "html":
            from harness.reporting.page import render

            return render(report, self.plots)
        if form == "csv":
            return to_csv(self.frame)
        if form == "json":
            return json.dumps(self._records(), indent=2, allow_nan=False) + "\n"
        if form is None:
            tables = self._for_reading(self._chosen or report.headlines)
            return text.terminal(report.scope, tables, self._notes)
        whole = self._chosen or [*report.tables, provenance.table(report.results)]
        tables, scope = self._for_reading(whole), f"{report.scope} {report.hardware}".strip()
        if form == "markdown":
            return text.markdown(scope, tables, self._notes)
        if self._choices.bare:
            return latex.bare_tabulars(scope, tables, self._notes)
        run_name = "-".join(path.resolve().name for path in self._choices.runs)
        return latex.floats(scope, tables, self._notes, run_name)

    @property
    def unshown_notes(self) -> list[str]:
        """What a reader of `text` would not see, and so must be told in some other way."""
        return self._notes if self._choices.format in _FOR_PROGRAMS or self._choices.bare else []

    @cached_property
    def plots(self) -> list[Plot]:
        from harness.reporting.plots import figures  # Matplotlib is slow to import

        return figures(self._report)

    @property
    def _notes(self) -> list[str]:
        return self._report.shortfalls if self._chosen else self._report.notes

    def _choose(self) -> list[Table]:
        report, choices = self._report, self._choices
        if choices.versus:
            return [measures.versus(report.results, *choices.versus)]
        tables = [self._table(name) for name in dict.fromkeys(choices.tables)]
        if not choices.columns:
            return tables
        if not tables:
            tables = [summary(report), *(table for table in report.tables if len(table.keys) == 1)]
        return [with_columns(tables, choices.columns)]

    def _table(self, name: str) -> Table:
        if name == "summary":
            return summary(self._report)
        if name == provenance.NAME:
            return provenance.table(self._report.results)
        try:
            return self._report.table(name)
        except InputError as error:
            hint = suggestion(name, ["summary", provenance.NAME])
            raise InputError(f"{error} Any run also has summary and provenance.{hint}") from None

    def _records(self) -> list[dict[str, Any]]:
        if self._chosen:
            return self._chosen[0].records
        origins = {row.pop("engine"): row for row in provenance.table(self._report.results).records}
        return [row | {provenance.NAME: origins[row["engine"]]} for row in self._report.records]

    @staticmethod
    def _for_reading(tables: Sequence[Table]) -> list[Table]:
        return [
            provenance.for_reading(table) if table.name == provenance.NAME else table
            for table in tables
        ]


def write_report(report: Report, choices: Choices) -> Document:
    """Save the plots and the text where the choices name a place for them. Nothing is printed."""
    document = Document(report, choices)
    if choices.plots:
        from harness.reporting.plots import save_figures

        save_figures(document.plots, choices.plots)
    if choices.output:
        save(document.text.encode(errors="replace"), choices.output)
    return document
