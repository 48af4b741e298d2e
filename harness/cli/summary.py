"""How `run` and `score` end: the headline tables, what went wrong, and where the rest is."""

import logging
from collections.abc import Iterator
from pathlib import Path

from harness.analysis.results import Results
from harness.console import end_progress
from harness.model.outcome import FAULTS, Status
from harness.reporting.formats import text
from harness.reporting.report import Report

logger = logging.getLogger(__name__)


def summarise(folder: Path, with_html: bool) -> int:
    """Returns the exit status."""
    results = Results.load(folder)
    report = Report(results)
    end_progress()
    print(text.terminal(report.scope, report.headlines, []), flush=True)
    for warning in (*_failures(results), *_faults_when_timed(results), *report.shortfalls):
        logger.warning(warning)
    logger.info(f"The run is stored in {folder}.")
    if with_html:
        from harness.reporting.page import publish

        logger.info(f"The full report is {publish(report, folder)}.")
    return int(results.has_faults)


def _failures(results: Results) -> Iterator[str]:
    """For each engine and status, the count and one example with its reason."""
    for label in results.labels:
        decisions = results.engine(label).decisions
        if "message" not in decisions:
            continue
        failed = decisions[decisions["status"] != Status.OK]
        for status, rows in failed.groupby("status", observed=True):
            example = rows.dropna(subset="message").head(1)
            if len(example):
                [board] = results.oracle.boards(example["id"].to_numpy())
                message = example["message"].iloc[0]
                yield f'{label}: {len(rows):,} × {status}, such as on "{board}": {message}'


def _faults_when_timed(results: Results) -> Iterator[str]:
    """A fault with a machine was met in the latency pass, and not copied from a decision."""
    for label in results.labels:
        timings = results.engine(label).latencies
        if count := sum(t.status in FAULTS and t.is_alone and bool(t.machine) for t in timings):
            yield f"{label}: crashed or timed out on {count:,} more, when timed."
