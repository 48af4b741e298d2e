"""A report as the user asked for it: which tables, in which format, and where."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from harness.analysis.joining import join
from harness.options import FOR_PROGRAMS, ReportOptions, as_list
from harness.reporting import scope
from harness.reporting.formats import latex, text
from harness.reporting.report import Report
from harness.reporting.table import Table
from harness.reporting.tables import pairs, provenance
from harness.reporting.tables.summary import GAMES, across_games, of_one_game, summary, with_columns
from harness.storage.csv_text import to_csv
from harness.storage.saving import save
from scenarios.errors import InputError, suggestion

if TYPE_CHECKING:
    from harness.reporting.plots import Plot


class Document:
    """The chosen part of the reports on one or more games. Each form is made on first use."""

    def __init__(self, reports: Sequence[Report], choices: ReportOptions) -> None:
        self._reports, self._choices = _by_game(reports), choices
        self._is_one_game = len(reports) == 1
        is_whole = not (choices.tables or choices.columns or choices.versus)
        self._has_overview = GAMES in choices.tables or (is_whole and not self._is_one_game)
        self._chosen = {game: _choose(report, choices) for game, report in self._reports.items()}

    @property
    def frame(self) -> pd.DataFrame:
        """The figures. With several games, each row has its `game`."""
        frames = [
            _frame(report, self._chosen[game]).assign(**self._tag(game))
            for game, report in self._reports.items()
        ]
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def text(self) -> str:
        form, reports = self._choices.format, self._reports
        if form == "html":
            from harness.reporting.page import render, render_games

            if self._is_one_game:
                return render(next(iter(reports.values())), self.plots)
            across = [plot for plot in self.plots if plot.name == "skill-by-depth"]
            return render_games(reports, across, self._notes)
        if form == "csv":
            return to_csv(self.frame)
        if form == "json":
            rows = [
                r | self._tag(g) for g in reports for r in _records(reports[g], self._chosen[g])
            ]
            return json.dumps(rows, indent=2, allow_nan=False) + "\n"
        tables = self._tables_for_reading()
        games = [report.results for report in reports.values()]
        remarks = " ".join(dict.fromkeys(line for each in games for line in scope.remarks(each)))
        covered = " ".join(map(scope.coverage, games))
        if form is None:
            advice = dict.fromkeys(line for each in games for line in scope.advice(each))
            return text.terminal(f"{covered} {remarks}", tables, [*self._notes, *advice])
        if machines := provenance.hardware(engine for each in games for engine in each.run.engines):
            covered += f" Run on {'; '.join(machines)}."
        if form == "markdown":
            return text.markdown(f"{covered} {remarks}".strip(), tables, self._notes)
        if self._choices.bare:
            return latex.bare_tabulars(f"{covered} {remarks}", tables, self._notes)
        run_name = "-".join(path.resolve().name for path in self._choices.runs)
        return latex.floats(covered, remarks, tables, self._notes, run_name)

    @property
    def shortfalls(self) -> list[str]:
        return self._of_each_game(lambda report: report.shortfalls)

    @property
    def unshown_notes(self) -> list[str]:
        """What a reader of `text` would not see, and so must be told in some other way."""
        return self._notes if self._choices.format in FOR_PROGRAMS or self._choices.bare else []

    @cached_property
    def plots(self) -> "list[Plot]":
        from harness.reporting.plots import figures, figures_across  # Matplotlib is slow to import

        if self._is_one_game:
            return figures(*self._reports.values())
        return figures_across(self._reports, with_each_game=self._choices.plots is not None)

    @property
    def _notes(self) -> list[str]:
        if self._has_overview or any(self._chosen.values()):
            return self.shortfalls
        return self._of_each_game(lambda report: report.notes)

    def _of_each_game(self, notes_of: Callable[[Report], list[str]]) -> list[str]:
        """A note that holds for every game is given once."""
        by_game = {game: notes_of(report) for game, report in self._reports.items()}
        shared = set.intersection(*map(set, by_game.values()))
        notes = (
            note if note in shared or note.startswith(f"Game {game} ") else f"In {game}: {note}"
            for game, own in by_game.items()
            for note in own
        )
        return list(dict.fromkeys(notes))

    def _tag(self, game: str) -> dict[str, str]:
        return {} if self._is_one_game else {"game": game}

    def _tables_for_reading(self) -> list[Table]:
        shown = [across_games(self._reports)] if self._has_overview else []
        for game, report in self._reports.items():
            tables = [table for table in self._chosen[game] if table.name != GAMES]
            if not (tables or self._choices.tables) and self._choices.format:
                tables = report.tables if self._is_one_game else []
                tables.append(provenance.table(report.results))
            elif not (tables or self._choices.tables) and self._is_one_game:
                tables = report.headlines
            for table in tables:
                if table.name == provenance.NAME:
                    table = provenance.for_reading(table)
                if not self._is_one_game:
                    name, title = f"{game}-{table.name}", f"{game}: {table.title}"
                    table = replace(table, name=name, title=title)
                shown.append(table)
        return shown


def headlines(report: Report) -> str:
    """The terminal's text at the end of a run, without the notes, which go to standard error."""
    return text.terminal(report.scope, report.headlines, scope.advice(report.results))


def write_report(choices: ReportOptions) -> Document:
    """Save the plots and the text where the choices name a place for them. Nothing is printed."""
    renames = choices.rename.items() if isinstance(choices.rename, Mapping) else choices.rename
    by_game = join(choices.runs, as_list(choices.engine), renames or ())
    document = Document(list(map(Report, by_game)), choices)
    if choices.plots:
        from harness.reporting.plots import save_figures

        save_figures(document.plots, Path(choices.plots))
    if choices.output:
        save(document.text.encode(errors="replace"), Path(choices.output))
    return document


def _by_game(reports: Sequence[Report]) -> dict[str, Report]:
    """Two games may come from files of one name."""
    names = [str(report.results.game) for report in reports]
    return {
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name: report
        for at, (name, report) in enumerate(zip(names, reports, strict=True))
    }


def _choose(report: Report, choices: ReportOptions) -> list[Table]:
    """No table, if the report is wanted whole."""
    if choices.versus:
        return [pairs.versus(report.results, *choices.versus)]
    tables = [_table(report, name) for name in dict.fromkeys(choices.tables)]
    keys = [key.strip() for text in as_list(choices.columns) for key in text.split(",")]
    if not keys:
        return tables
    if not tables:
        tables = [summary(report), *(table for table in report.tables if len(table.keys) == 1)]
    return [with_columns(tables, keys)]


def _table(report: Report, name: str) -> Table:
    if name == provenance.NAME:
        return provenance.table(report.results)
    if name in ("summary", GAMES):
        return summary(report) if name == "summary" else of_one_game(report)
    try:
        return report.table(name)
    except InputError as error:
        hint = suggestion(name, ["summary", provenance.NAME, GAMES])
        raise InputError(f"{error} Any run also has summary and provenance.{hint}") from None


def _frame(report: Report, chosen: list[Table]) -> pd.DataFrame:
    """Several tables are set side by side if they have the same kind of row."""
    if not chosen:
        return report.frame
    if len(chosen) == 1:
        return chosen[0].frame
    tables = [table for table in chosen if table.keys == chosen[0].keys]
    return with_columns(tables, [column.key for table in tables for column in table.columns]).frame


def _records(report: Report, chosen: list[Table]) -> list[dict[str, Any]]:
    if chosen:
        return chosen[0].records
    origins = {row.pop("engine"): row for row in provenance.table(report.results).records}
    return [row | {provenance.NAME: origins[row["engine"]]} for row in report.records]
