"""How `run` and `score` end: the headline tables, what went wrong, and where the rest is."""

import sys
from pathlib import Path

from harness.model.outcome import FAULTS


def summarise(folder: Path, with_html: bool) -> int:
    from harness.analysis.results import Results
    from harness.reporting import formats
    from harness.reporting.report import Report
    from harness.storage import exports

    results = Results.load(folder)
    report = Report(results)
    print(formats.terminal(report.scope, report.headlines, []), flush=True)
    failed = exports.frame(results).dropna(subset="message")
    for _, rows in failed.groupby(["engine", "status"], sort=False):
        first = rows.iloc[0]
        print(
            f"{first['engine']}: {len(rows):,} × {first['status']}, "
            f'such as on "{first["board"]}": {first["message"]}',
            file=sys.stderr,
        )
    timed = results.latencies.dropna(subset="machine")
    for label, count in timed["engine"][timed["status"].isin(FAULTS)].value_counts().items():
        print(f"{label}: crashed or timed out on {count:,} more, when timed.", file=sys.stderr)
    for shortfall in report.shortfalls:
        print(shortfall, file=sys.stderr)
    print(f"The run is stored in {folder}.", file=sys.stderr)
    if with_html:
        from harness.reporting.page import publish

        print(f"The full report is {publish(report, folder)}.", file=sys.stderr)
    return int(results.has_faults)
