"""Remake `results/study`: python results/study.py FOLDER

The runs are stored in FOLDER, and giving it again resumes them.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import harness
from engines import Game, Unavailable
from engines.registry import load
from engines.spec import Spec
from harness.analysis.demands import DEMANDS, demands
from harness.analysis.results import Results
from harness.execution.plan import Plan
from harness.execution.runner import execute
from harness.model.limits import Limits
from harness.reporting import formats, plots
from harness.reporting.report import Report
from scenarios.solution import plies_of
from scenarios.suites import Suite

STUDY = Path(__file__).parent / "study"

GAMES = ("3,3,3", "3,4,3", "4,4,3", "4,4,4")
SAMPLE = "decisive:300"
FOR_EACH_PLY = 20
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
    with plots.style():
        _write("games", title, sections, [plots.Plot("games", title, _by_game(reports))])


def plies(runs: Path) -> None:
    """Nearly all positions are late ones, where search is easy. Here every ply weighs the same."""
    reports = {}
    for game in GAMES[2:]:
        suite, folder = _even_suite(Game.parse(game)), runs / f"plies-{game}"
        specs = [Spec(engine) for engine in ENGINES if engine not in ("rules", "nengo-pe")]
        limits = Limits(TIME_LIMIT)
        plan = Plan(specs, suite, limits=limits, max_failures=0, latency_sample=len(suite))
        execute(plan, folder, "make study")
        reports[game] = Report(Results.load(folder))
    title = f"From the opening to the end, with {TIME_LIMIT:g} s for a board"
    sections = [_section(f"Game {g}", report, "plies", "latency") for g, report in reports.items()]
    with plots.style():
        _write("plies", title, sections, [plots.Plot("plies", title, _by_ply(reports))])


def budgets(runs: Path) -> None:
    sections, figures = [], []
    for option, (engines, values, seeds) in BUDGETS.items():
        folder, sweep = runs / option, {option: values}
        harness.run(
            engines, suite="canonical", sweep=sweep, seeds=seeds, latency_sample=0, out=folder
        )
        report = Report(Results.load(folder))
        sections.append(_section(f"Option `{option}`", report, "costs"))
        figures += [plot for plot in plots.figures(report) if plot.name == f"sweep-{option}"]
    _write("budgets", "Accuracy against budget", sections, figures)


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
    _write("reasoners", "The built-in reasoner and OpenNARS", [section], [])


def _even_suite(game: Game) -> Suite:
    decisive = Suite.named("decisive", game)
    ply_of = plies_of(decisive.codes, game)
    layers = (replace(decisive, codes=decisive.codes[ply_of == ply]) for ply in np.unique(ply_of))
    codes = np.concatenate([layer.sample(FOR_EACH_PLY, seed=0).codes for layer in layers])
    return Suite(f"decisive, up to {FOR_EACH_PLY} of each ply", game, codes, is_sample=True)


def _section(title: str, report: Report, *names: str) -> str:
    has_failures = report.frame["failed"].any()
    tables = map(report.table, ("accuracy", *["failures"] * int(has_failures), *names))
    scope = f"{report.scope} {report.hardware}"
    if report.results.header.is_sample:
        codes = report.results.positions_of("random")["code"].to_numpy()
        wins, blocks = (sum(demands(codes, report.results.game) == d) for d in list(DEMANDS)[:2])
        scope += f" Of the positions, {wins} demand an immediate win and {blocks} a block."
    text = formats.markdown(scope, list(tables), report.shortfalls)
    return f"## {title}\n\n" + text.replace("\n## ", "\n### ")


def _write(name: str, title: str, sections: Sequence[str], figures: Sequence[plots.Plot]) -> None:
    STUDY.mkdir(exist_ok=True)
    plots.save_figures(figures, STUDY)
    pictures = [f"![{plot.title}]({plot.name}.svg)\n" for plot in figures]
    page = [f"# {title}\n\nMade by `make study`.\n", *pictures, *sections]
    (STUDY / f"{name}.md").write_text("\n".join(page))


def _by_game(reports: dict[str, Report]) -> Figure:
    rows = pd.concat({g: report.frame.set_index("engine") for g, report in reports.items()})
    figure = Figure((6.5, 4.4))
    accuracy, latency = figure.subplots(2, sharex=True)
    lines = {}
    for index, engine in list(enumerate(ENGINES))[1:]:  # random play would flatten the others
        own = rows.reindex([(game, engine) for game in GAMES])
        places = np.arange(len(GAMES)) + 0.09 * (index - len(ENGINES) / 2)
        look = plots.look(index) | {"linestyle": "none"}
        lines[_short(engine)] = plots.draw(accuracy, places, own, "accuracy", **look)
        plots.draw(latency, places, own, "latency_p95_ms", **look)
    latency.set_xticks(range(len(GAMES)), GAMES)
    latency.set_xlabel("Game")
    for axes in (accuracy, latency):
        axes.grid(axis="x", visible=False)
    plots.accuracy_axis(accuracy, "Accuracy, decisive positions")
    plots.log_axis(latency, "y", "Latency, 95th percentile (ms)")
    plots.add_legend(figure, lines)
    return figure


def _by_ply(reports: dict[str, Report]) -> Figure:
    figure = Figure((6.5, 4.4))
    panels = figure.subplots(2, len(reports), sharex="col", sharey="row")
    lines = {}
    for (game, report), (accuracy, latency) in zip(reports.items(), panels.T, strict=True):
        results, timed = report.results, report.results.latencies
        plies = results.game.size - timed["board"].str.count(r"\.")
        ms = 1000 * timed.groupby(["engine", plies])["seconds"].median()
        for engine in results.labels:
            look = plots.look(ENGINES.index(engine), size=4)
            accuracy.plot(results.positions_of(engine).groupby("ply")["score"].mean(), **look)
            [lines[_short(engine)]] = latency.plot(ms[engine], **look)
        limit = latency.axhline(1000 * TIME_LIMIT, color="black", linestyle=":", linewidth=1)
        accuracy.set_title(f"Game {game}")
        latency.set(xlabel="Marks on the board (ply)", xticks=sorted(set(plies))[::2])
    plots.accuracy_axis(panels[0, 0], "Accuracy, decisive positions")
    plots.log_axis(panels[1, 0], "y", "Median latency (ms)")
    plots.add_legend(figure, lines | {"time limit": limit})
    return figure


def _short(engine: str) -> str:
    return Spec(engine).target if engine in NARS else engine


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for part in (games, plies, budgets, reasoners):
        part(Path(sys.argv[1]))
