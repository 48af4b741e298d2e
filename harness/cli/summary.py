"""How `run` and `score` end: the headline tables, what went wrong, and where the rest is."""

import logging
from pathlib import Path

from harness.model.outcome import FAULTS
from harness.reporting.console import end_progress

logger = logging.getLogger(__name__)


def summarise(folder: Path, with_html: bool) -> int:
    from harness.analysis.results import Results
    from harness.reporting import formats
    from harness.reporting.report import Report
    from harness.storage import exports

    results = Results.load(folder)
    report = Report(results)
    end_progress()
    print(formats.terminal(report.scope, report.headlines, []), flush=True)
    failed = exports.frame(results).dropna(subset="message")
    for _, rows in failed.groupby(["engine", "status"], sort=False):
        first = rows.iloc[0]
        logger.warning(
            f"{first['engine']}: {len(rows):,} × {first['status']}, "
            f'such as on "{first["board"]}": {first["message"]}',
        )
    timed = results.latencies.dropna(subset="machine")
    for label, count in timed["engine"][timed["status"].isin(FAULTS)].value_counts().items():
        logger.warning(f"{label}: crashed or timed out on {count:,} more, when timed.")
    for shortfall in report.shortfalls:
        logger.warning(shortfall)
    logger.info(f"The run is stored in {folder}.")
    if with_html:
        from harness.reporting.page import publish

        logger.info(f"The full report is {publish(report, folder)}.")
    return int(results.has_faults)
