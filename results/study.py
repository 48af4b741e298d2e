"""Remake `results/study`: python results/study.py FOLDER [PART...]

The runs are stored in FOLDER, and giving it again resumes them. With no PART, all are made. This
uses the public API alone, so it is also an example of a study.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

import harness
from engines import Board, Game

STUDY = Path(__file__).parent / "study"

GAMES = ("3,3,3", "3,4,3", "4,4,3", "4,4,4")
SUITE = "graded:25"
TIME_LIMIT = 2.0  # seconds for a board, for every engine and game
SEARCHES = ("prolog", "prolog,pruning=true", "prolog,pruning=true,tabling=true")
RULE_SETS = ("nars-v1", "nars-v2", "nars-tactics")
NETWORKS = ("nengo-full", "nengo-pe", "nengo-race")
ENGINES = (
    "random",
    "rules",
    "lookahead,plies=2",
    "lookahead,plies=4",
    "prolog-safe",
    *SEARCHES,
    *RULE_SETS,
    *NETWORKS,
)
CANNOT_PLAY = {("nengo-pe", "4,4,4")}
OPENINGS, LAST_OPENING_PLY = 4, 8  # random games, and how far each is followed

LADDERS = {  # for each medium: an engine, the plies that it can be set to, and its cost
    "Search": ("lookahead", (1, 2, 3, 4, 5), "nodes"),
    "NARS": ("nars-tactics", (1, 2, 3), "steps"),
    "Spikes": ("nengo-race,copies=1", (1, 2, 3), "neurons"),
}

BUDGET_SWEEPS = {  # option: engines, values
    "steps": (RULE_SETS, (12, 25, 50, 100, 200, 400, 800)),
    "inferences": (SEARCHES, [10**power for power in range(2, 8)]),
}
NETWORK_SWEEPS = {
    "scale": (("nengo-full", "nengo-pe"), (0.065, 0.125, 0.25, 0.5, 1)),
    "copies": (("nengo-race",), (1, 2, 3)),
    "silenced": (NETWORKS, (0, 0.05, 0.1, 0.2, 0.4)),
    "noise": (NETWORKS, (0, 0.03, 0.1, 0.3)),
}
NETWORK_SEEDS = 5

MODEL = "llm,model=SmolLM2-135M-Instruct,temperature=0,max_tokens=200,concurrency=4"


def games(runs: Path) -> None:
    horizons, sections = {}, []
    for game in GAMES:
        folder = runs / f"games-{game}"
        engines = [engine for engine in ENGINES if (engine, game) not in CANNOT_PLAY]
        table = run(
            engines, folder, game=game, timeout=TIME_LIMIT, max_failures=0, latency_sample=40
        )
        horizons[game] = table.apply(horizon, axis="columns")
        tables = ("accuracy", "depths", "failures", "latency", "costs")
        sections.append(section(f"Game {game}", folder, tables, "accuracy-by-depth"))
    overview = pd.DataFrame(horizons).reindex(ENGINES).fillna("cannot play").rename_axis("Engine")
    title = f"Four games, with {TIME_LIMIT:g} s for a board"
    write("games", title, [f"## Horizons\n\n{overview.to_markdown()}\n", *sections])


def openings(runs: Path) -> None:
    """A graded suite is mostly middle game. Search meets its limit where the board is empty."""
    random, boards = Random(0), []
    for _ in range(OPENINGS):
        board = Board.empty(Game(4, 4, 4))
        while board.ply <= LAST_OPENING_PLY and not board.is_finished:
            boards.append(f"{board}\n")
            board = board.play(random.choice(board.legal_moves))
    folder, file = runs / "openings", runs / "openings.txt"
    runs.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(boards))
    engines = [*SEARCHES, *RULE_SETS, "nengo-race"]
    run(
        engines,
        folder,
        suite=None,
        positions=file,
        game="4,4,4",
        timeout=TIME_LIMIT,
        max_failures=0,
    )
    tables = ("accuracy", "failures", "latency")
    sections = [section("Game 4,4,4", folder, tables, "accuracy-by-ply")]
    write("openings", f"Random openings, with {TIME_LIMIT:g} s for a board", sections)


def plies(runs: Path) -> None:
    costs, sections = {}, []
    rungs = {
        f"{engine},plies={count}": (medium, count, cost)
        for medium, (engine, counts, cost) in LADDERS.items()
        for count in counts
    }
    for game in GAMES:
        folder = runs / f"plies-{game}"
        table = run(list(rungs), folder, game=game, timeout=300, latency_sample=0)
        costs[game] = {
            (medium, count): table.loc[label, f"cost_{cost}"]
            for label, (medium, count, cost) in rungs.items()
        }
        sections.append(section(f"Game {game}", folder, ("accuracy", "costs")))
    with rc_context({"font.size": 9, "svg.hashsalt": "noughts"}):
        ladders(pd.DataFrame(costs)).savefig(STUDY / "plies.svg", metadata={"Date": None})
    write("plies", "What a further ply costs", ["![Cost against plies](plies.svg)\n", *sections])


def budgets(runs: Path) -> None:
    write("budgets", "Accuracy against budget", sweeps(runs, BUDGET_SWEEPS, 1, ("accuracy",)))


def networks(runs: Path) -> None:
    sections = sweeps(runs, NETWORK_SWEEPS, NETWORK_SEEDS, ("accuracy", "costs", "energy"))
    write("networks", "Networks: size, silencing, noise and energy", sections)


def backends(runs: Path) -> None:
    """On a plain sample, so that the latencies compare with those of the main job."""
    folder, sweep = runs / "backends", {"backend": ("batch", "reference")}
    run([*NETWORKS, "nars-v2"], folder, suite="sample:100", sweep=sweep)
    sections = [section("Game 3,3,3", folder, ("accuracy", "latency"))]
    write("backends", "The batch executor and nengo.Simulator", sections)


def reasoners(runs: Path) -> None:
    folder, sweep = runs / "reasoners", {"rules": ("printed", "completed")}
    engines = ("nars-v1", "nars-v2", "opennars-v1", "opennars-v2", "random")
    run(engines, folder, sweep=sweep, latency_sample=0)
    tables = ("accuracy", "depths", "costs")
    sections = [section("Both rule sets, in both readings", folder, tables)]
    write("reasoners", "The built-in reasoner and OpenNARS", sections)


def model(runs: Path) -> None:
    if "OPENAI_BASE_URL" not in os.environ:
        sys.exit("The part `model` needs a server in OPENAI_BASE_URL: see results/README.md.")
    run([MODEL, "random"], runs / "model")
    tables = ("accuracy", "depths", "failures", "costs")
    write("model", "A small language model", [section("Game 3,3,3", runs / "model", tables)])


def run(
    engines: Sequence[str], folder: Path, suite: str | None = SUITE, **settings: Any
) -> pd.DataFrame:
    table = harness.run(engines, suite=suite, out=folder, **settings)
    if not table["complete"].all():
        sys.exit(f"{folder} is incomplete, so its part of the study was not remade.")
    return table


def sweeps(runs: Path, settings: Mapping[str, Any], seeds: int, tables: Sequence[str]) -> list[str]:
    sections = []
    for option, (engines, values) in settings.items():
        folder = runs / option
        run(engines, folder, sweep={option: values}, seeds=seeds, latency_sample=0)
        sections.append(section(f"Option `{option}`", folder, tables, f"sweep-{option}"))
    return sections


def horizon(row: pd.Series[Any]) -> str:
    """As the tables write it: a sample can refute a horizon, but cannot prove one."""
    if pd.isna(row["horizon"]):
        return "none"
    words = {"exact": "", "at_most": "≤ ", "unrefuted": "no miss to "}
    return f"{words[row['horizon_qualifier']]}{row['horizon']:.0f}"


def ladders(costs: pd.DataFrame) -> Figure:
    figure = Figure((6.5, 2.5), layout="constrained")
    panels = figure.subplots(ncols=len(LADDERS), sharey=True)  # so that the slopes compare
    for axes, (medium, (_, counts, cost)) in zip(panels, LADDERS.items(), strict=True):
        for game, marker in zip(GAMES, "osD^", strict=True):
            axes.plot(counts, costs.loc[medium][game], marker=marker, markersize=4, label=game)
        axes.set(title=medium, xlabel="Plies", ylabel=cost.capitalize(), xticks=counts)
        axes.set_yscale("log")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].legend(title="Game", frameon=False, fontsize=7)
    return figure


def section(title: str, folder: Path, tables: Sequence[str], plot: str | None = None) -> str:
    text, picture = folder / "tables.md", ""
    plots = folder / "plots" if plot else None
    harness.report(folder, tables, format="markdown", output=text, plots=plots)
    if plot:
        name = folder.name.replace(",", "-") + ".svg"
        shutil.copyfile(folder / "plots" / f"{plot}.svg", STUDY / name)
        picture = f"![{title}: {plot.replace('-', ' ')}]({name})\n\n"
    return f"## {title}\n\n{picture}" + text.read_text("utf-8").replace("\n## ", "\n### ")


def write(name: str, title: str, sections: Sequence[str]) -> None:
    page = [f"# {title}\n\nMade by `make study`.\n", *sections]
    (STUDY / f"{name}.md").write_text("\n".join(page), "utf-8")


PARTS = {
    part.__name__: part
    for part in (games, openings, plies, budgets, networks, backends, reasoners, model)
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= PARTS.keys():
        sys.exit(f"{__doc__}\nThe parts: {', '.join(PARTS)}.")
    STUDY.mkdir(exist_ok=True)
    for chosen in sys.argv[2:] or PARTS:
        PARTS[chosen](Path(sys.argv[1]))
