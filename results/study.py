"""Remake `results/study`: python results/study.py FOLDER

The runs are stored in FOLDER, and giving it again resumes them.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import harness
from engines import Game, Unavailable
from engines.registry import load
from engines.spec import Spec
from harness.reporting import formats, plots
from harness.reporting.report import Report
from harness.results import Results

STUDY = Path(__file__).parent / "study"

GAMES = ("3,3,3", "3,4,3", "4,4,3", "4,4,4")
SAMPLE = "decisive:300"
TIME_LIMIT = 2.0  # seconds for a board, for every engine and game
NARS = ("nars-v1,steps=1200", "nars-v2,steps=1200")  # enough to settle in all four games
ENGINES = ("random", "rules", "prolog", "prolog,tabling=true", *NARS, "nengo-full", "nengo-pe")

NETWORKS = ("nengo-full", "nengo-pe")
BUDGETS = {  # option: engines, values, seeds
    "steps": (("nars-v1", "nars-v2"), (12, 25, 50, 75, 100, 125, 150, 200, 400, 800), 1),
    "inferences": (("prolog", "prolog,tabling=true"), [10**n for n in range(2, 8)], 1),
    "scale": (NETWORKS, (0.04, 0.065, 0.125, 0.25, 0.5, 1), 5),
    "silenced": (NETWORKS, (0, 0.02, 0.05, 0.1, 0.2, 0.4), 5),
}


def games(runs: Path) -> None:
    reports = {}
    for game in GAMES:
        able = [e for e in (*ENGINES, "prolog-safe") if (e, game) != ("nengo-pe", "4,4,4")]
        harness.run(able, suite=SAMPLE, game=game, timeout=TIME_LIMIT, out=runs / game)
        reports[game] = Report(Results.load(runs / game))
    title = f"Larger games, with {TIME_LIMIT:g} s for a board"
    sections = [_section(f"Game {g}", report, "latency", "costs") for g, report in reports.items()]
    _write("games.md", title, sections)
    with plots.style():
        figures = {"games": _by_game(reports), "search": _by_free_cells(reports[GAMES[-1]])}
    plots.save_figures([plots.Plot(name, name, f) for name, f in figures.items()], STUDY)


def budgets(runs: Path) -> None:
    sections = []
    for option, (engines, values, seeds) in BUDGETS.items():
        folder, sweep = runs / option, {option: values}
        harness.run(
            engines, suite="canonical", sweep=sweep, seeds=seeds, latency_sample=0, out=folder
        )
        report = Report(Results.load(folder))
        sections.append(_section(f"Option `{option}`", report, "costs"))
        plots.save_figures([p for p in plots.figures(report) if p.name == f"sweep-{option}"], STUDY)
    _write("budgets.md", "Accuracy against budget", sections)


def reasoners(runs: Path) -> None:
    try:
        load(Spec("opennars-v1")).engine.check(Game())
    except Unavailable as error:
        sys.exit(f"reasoners.md was not remade. {error}")
    engines = [f"{reasoner}-{rules}" for reasoner in ("nars", "opennars") for rules in ("v1", "v2")]
    sweep = {"rules": ("printed", "completed")}
    harness.run(engines, suite="canonical", sweep=sweep, latency_sample=20, out=runs / "reasoners")
    report = Report(Results.load(runs / "reasoners"))
    section = _section("Both rule sets, in both readings", report, "demands", "latency", "costs")
    _write("reasoners.md", "The built-in reasoner and OpenNARS", [section])


def _section(title: str, report: Report, *names: str) -> str:
    has_failures = report.frame["failed"].any()
    tables = map(report.table, ("accuracy", *["failures"] * int(has_failures), *names))
    text = formats.markdown(f"{report.scope} {report.hardware}", list(tables), report.shortfalls)
    return f"## {title}\n\n" + text.replace("\n## ", "\n### ")


def _write(name: str, title: str, sections: Sequence[str]) -> None:
    STUDY.mkdir(exist_ok=True)
    (STUDY / name).write_text("\n".join([f"# {title}\n\nMade by `make study`.\n", *sections]))


def _by_game(reports: dict[str, Report]) -> Figure:
    rows = pd.concat({g: report.frame.set_index("engine") for g, report in reports.items()})
    figure = Figure((6.5, 3.0))
    accuracy, latency = figure.subplots(1, 2)
    lines = {}
    for index, engine in enumerate(ENGINES):
        own = rows.reindex([(game, engine) for game in GAMES])
        places = [n + 0.04 * (index - len(ENGINES) / 2) for n in range(len(GAMES))]
        lines[_short(engine)] = plots.draw(accuracy, places, own, "accuracy", **plots.look(index))
        plots.draw(latency, places, own, "latency_p95_ms", **plots.look(index))
    for axes in (accuracy, latency):
        axes.set_xticks(range(len(GAMES)), GAMES)
        axes.set_xlabel("Game")
    plots.accuracy_axis(accuracy, "Accuracy on decisive positions")
    plots.log_axis(latency, "y", "95th percentile of latency (ms)")
    plots.add_legend(figure, lines)
    return figure


def _by_free_cells(report: Report) -> Figure:
    timed = report.results.latencies
    ms = 1000 * timed.groupby(["engine", timed["board"].str.count(r"\.")])["seconds"].median()
    figure = Figure((5.0, 3.0))
    axes = figure.subplots()
    lines = {
        _short(engine): axes.plot(ms[engine], **plots.look(index))[0]
        for index, engine in enumerate(ENGINES)
        if engine in ms and engine not in ("random", "rules")
    }
    limit = axes.axhline(1000 * TIME_LIMIT, color="black", linestyle=":", linewidth=1)
    axes.set_xlabel(f"Free cells, in game {report.results.game}")
    plots.log_axis(axes, "y", "Median latency (ms)")
    plots.add_legend(figure, lines | {"time limit": limit})
    return figure


def _short(engine: str) -> str:
    return Spec(engine).target if engine in NARS else engine


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for part in (games, budgets, reasoners):
        part(Path(sys.argv[1]))
