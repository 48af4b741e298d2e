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
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

import harness
from engines import Board

STUDY = Path(__file__).parent / "study"

GAMES = ("3,3,3", "cubes", "double", "4,4,4", "5,5,4", "squares", "7,7,5")
MISERE = ("3,3,3,misere", "cubes,misere")
DISGUISE = str(Path(__file__).parents[1] / "examples" / "disguise.toml")
LADDER = "ladder:25"
TIME_LIMIT = 1.0  # seconds for a board, for every engine and game

YARDSTICKS = ("random", "greedy", "lookahead,plies=2", "lookahead,plies=4")
SEARCHES = ("prolog", "prolog,pruning=true,tabling=true")
RULE_SETS = ("nars-v1", "nars-v2", "nars-tactics")
NETWORKS = ("nengo-full", "nengo-pe", "nengo-race")
FIXED_TACTICS = ("nars-v2", "nars-tactics", "nengo-full", "nengo-race")  # which refuse misère
LEARNERS = ("nars-learner", "nengo-learner")
EXAMPLES = (0, 10, 100, 1000)
LEARNER_SEEDS = 3

MEDIA = {  # for each: an engine, the plies that it can be set to, and its cost
    "Search": ("lookahead", (1, 2, 3, 4), "nodes"),
    "NARS": ("nars-tactics", (1, 2, 3), "steps"),
    "Spikes": ("nengo-race,copies=1", (1, 2, 3), "neurons"),
}
PLY_GAMES = ("3,3,3", "4,4,4", "5,5,4", "7,7,5")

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

MODEL = "llm,model=SmolLM2-360M-Instruct,temperature=0,max_tokens=200,concurrency=4"


def games(runs: Path) -> None:
    folders, sections = [], []
    for game in (*GAMES, *MISERE):
        engines = [*YARDSTICKS, *SEARCHES, *(() if game in MISERE else FIXED_TACTICS)]
        folders.append(runs / f"games-{game}")
        run(engines, folders[-1], game=game, timeout=TIME_LIMIT, max_failures=0, latency_sample=27)
        tables = ("accuracy", "depths", "failures", "latency", "costs")
        sections.append(section(f"Game {game}", folders[-1:], tables))
    overview = section("All games", folders, ["games"], plot="skill-by-depth", name="games")
    write("games", f"Ladders, with {TIME_LIMIT:g} s for a board", [overview, *sections])


def any_threat(board: Board) -> Sequence[int]:
    """A second rule of thumb: win, else block, else leave any line one short."""

    def gaps(mark: str, length: int) -> list[int]:
        lacking = ([cell for cell in line if board[cell] != mark] for line in board.game.lines)
        free = (gap for gap in lacking if all(board[cell] == "." for cell in gap))
        return sorted({cell for gap in free if len(gap) == length for cell in gap})

    mover = board.to_move
    return gaps(mover, 1) or gaps(board.opponent, 1) or gaps(mover, 2) or board.legal_moves


def guessing(runs: Path) -> None:
    engines = {"greedy": "greedy", "any threat": any_threat, "4 plies": "lookahead,plies=4"}
    solved, sections = ("3,3,3", "cubes", "double", "4,4,4"), []
    for suite, names in (("graded:100", solved), (LADDER, (*GAMES, "qubic"))):
        folders = [runs / f"guessing-{suite.partition(':')[0]}-{game}" for game in names]
        for game, folder in zip(names, folders, strict=True):
            chosen = list(engines.items())[: 3 if game in solved else 2]  # `games` has the search
            run(dict(chosen), folder, suite, game=game, latency_sample=0)
        sections.append(section(f"On {suite}", folders, ["games"]))
    write("guessing", "Rules of thumb, off and on the ladder", sections)


def plies(runs: Path) -> None:
    costs, sections = {}, []
    rungs = {
        f"{engine},plies={count}": (medium, count, cost)
        for medium, (engine, counts, cost) in MEDIA.items()
        for count in counts
    }
    for game in PLY_GAMES:
        folder = runs / f"plies-{game}"
        table = run(list(rungs), folder, "ladder:10", game=game, latency_sample=0)
        costs[game] = {
            (medium, count): table.loc[label, f"cost_{cost}"]
            for label, (medium, count, cost) in rungs.items()
        }
        sections.append(section(f"Game {game}", [folder], ("accuracy", "costs")))
    with rc_context({"font.size": 9, "svg.hashsalt": "noughts"}):
        cost_plot(pd.DataFrame(costs)).savefig(STUDY / "plies.svg", metadata={"Date": None})
    write("plies", "What a further ply costs", ["![Cost against plies](plies.svg)\n", *sections])


def learning(runs: Path) -> None:
    settings: dict[str, Any] = {"seeds": LEARNER_SEEDS, "latency_sample": 0}
    sections = []
    for game in ("3,3,3", "3,3,3,misere", "cubes"):
        folder = runs / f"learning-{game}"
        run(LEARNERS, folder, game=game, sweep={"examples": EXAMPLES}, **settings)
        sections.append(section(f"Game {game}", [folder], ["learning"], plot="sweep-examples"))
    taught = [f"{learner},examples={EXAMPLES[-1]}" for learner in LEARNERS]
    others = ("cubes", "4,4,4", "5,5,4", "7,7,5", "3,3,3,misere")
    folders = [runs / f"transfer-{game}" for game in others]
    for game, folder in zip(others, folders, strict=True):
        run(taught, folder, "ladder:10", game=game, train_game="3,3,3", **settings)
    sections.append(section("Taught on 3,3,3 alone", folders, ["games"]))
    write("learning", "Learning from examples", sections)


def budgets(runs: Path) -> None:
    write("budgets", "Accuracy against budget", sweeps(runs, BUDGET_SWEEPS, 1, ("accuracy",)))


def networks(runs: Path) -> None:
    sections = sweeps(runs, NETWORK_SWEEPS, NETWORK_SEEDS, ("accuracy", "costs", "energy"))
    write("networks", "Networks: size, silencing, noise and energy", sections)


def backends(runs: Path) -> None:
    """On a plain sample, so that the latencies compare with those of the main job."""
    folder, sweep = runs / "backends", {"backend": ("batch", "reference")}
    run([*NETWORKS, "nars-v2"], folder, suite="sample:100", sweep=sweep)
    sections = [section("Game 3,3,3", [folder], ("accuracy", "latency"))]
    write("backends", "The batch executor and nengo.Simulator", sections)


def reasoners(runs: Path) -> None:
    folder, sweep = runs / "reasoners", {"rules": ("printed", "completed")}
    engines = ("nars-v1", "nars-v2", "opennars-v1", "opennars-v2", "random")
    run(engines, folder, "graded:25", sweep=sweep, latency_sample=0)
    tables = ("accuracy", "depths", "costs")
    sections = [section("Both rule sets, in both readings", [folder], tables)]
    write("reasoners", "The built-in reasoner and OpenNARS", sections)


def model(runs: Path) -> None:
    if "OPENAI_BASE_URL" not in os.environ:
        sys.exit("The part `model` needs a server in OPENAI_BASE_URL: see results/README.md.")
    names = {"model-3,3,3": "3,3,3", "model-disguise": DISGUISE, "model-4,4,4": "4,4,4"}
    folders = [runs / name for name in names]
    for folder, game in zip(folders, names.values(), strict=True):
        run({"SmolLM2-360M": MODEL, "random": "random"}, folder, "ladder:10", game=game)
    tables = ("games", "depths", "failures", "costs")
    write("model", "A small language model", [section("Three games", folders, tables)])


def run(
    engines: Sequence[str] | Mapping[str, Any], folder: Path, suite: str = LADDER, **settings: Any
) -> pd.DataFrame:
    table = harness.run(engines, suite=suite, out=folder, **settings)
    if not table["complete"].all():
        sys.exit(f"{folder} is incomplete, so its part of the study was not remade.")
    return table


def sweeps(runs: Path, settings: Mapping[str, Any], seeds: int, tables: Sequence[str]) -> list[str]:
    sections = []
    for option, (engines, values) in settings.items():
        folder = runs / option
        run(engines, folder, "graded:25", sweep={option: values}, seeds=seeds, latency_sample=0)
        sections.append(section(f"Option `{option}`", [folder], tables, plot=f"sweep-{option}"))
    return sections


def cost_plot(costs: pd.DataFrame) -> Figure:
    figure = Figure((6.5, 2.5), layout="constrained")
    panels = figure.subplots(ncols=len(MEDIA), sharey=True)  # so that the slopes compare
    for axes, (medium, (_, counts, cost)) in zip(panels, MEDIA.items(), strict=True):
        for game, marker in zip(PLY_GAMES, "osD^", strict=True):
            axes.plot(counts, costs.loc[medium][game], marker=marker, markersize=4, label=game)
        axes.set(title=medium, xlabel="Plies", ylabel=cost.capitalize(), xticks=counts)
        axes.set_yscale("log")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].legend(title="Game", frameon=False, fontsize=7)
    return figure


def section(
    title: str, folders: Sequence[Path], tables: Sequence[str], plot: str = "", name: str = ""
) -> str:
    """Some tables of some runs, under one of their plots. That is named after the first run."""
    picture = ""
    with TemporaryDirectory() as scratch:
        text, plots = Path(scratch, "tables.md"), Path(scratch) if plot else None
        harness.report(folders, tables, format="markdown", output=text, plots=plots)
        if plot:
            file = f"{name or folders[0].name}.svg".replace(",", "-")
            shutil.copyfile(Path(scratch, f"{plot}.svg"), STUDY / file)
            picture = f"![{title}: {plot.replace('-', ' ')}]({file})\n\n"
        return f"## {title}\n\n{picture}" + text.read_text("utf-8").replace("\n## ", "\n### ")


def write(name: str, title: str, sections: Sequence[str]) -> None:
    page = [f"# {title}\n\nMade by `make study`.\n", *sections]
    (STUDY / f"{name}.md").write_text("\n".join(page), "utf-8")


PARTS = {
    part.__name__: part
    for part in (games, guessing, plies, learning, budgets, networks, backends, reasoners, model)
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= PARTS.keys():
        sys.exit(f"{__doc__}\nThe parts: {', '.join(PARTS)}.")
    STUDY.mkdir(exist_ok=True)
    for chosen in sys.argv[2:] or PARTS:
        PARTS[chosen](Path(sys.argv[1]))
