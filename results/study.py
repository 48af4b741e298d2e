"""Remake `results/study`: python results/study.py FOLDER [PART...]

The runs are stored in FOLDER, and giving it again resumes them. With no PART, all are made. This
uses the public API alone, so it is also an example of a study.
"""

import runpy
import shutil
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import noughts

STUDY = Path(__file__).parent / "study"
GUESSERS = Path(__file__).parents[1] / "tests" / "scenarios" / "guessers.py"

GAMES = ("5,5,4", "connect4", "7,7,5")
LADDER = "ladder:25"

BUDGETS = {  # a search is given more work, and rules and neurons are given more tactics
    "deepening": {"nodes": [10, 100, 1000, 10_000, 100_000]},
    "openspiel-mcts": {"simulations": [10, 100, 1000, 10_000]},
    "prolog-deepening": {"inferences": [100, 1000, 10_000, 100_000, 1_000_000]},
    "nars-tactics": {"plies": [1, 2, 3]},
    "nengo-race": {"plies": [1, 2, 3]},
}
SAME_TACTICS = {  # more work or more neurons for the same rules
    "nars-tactics": {"steps": [100, 1000, 10_000, 100_000]},
    "nengo-race": {"copies": [1, 3, 10]},
}
EXHAUSTIVE = "prolog,pruning=true,tabling=true,inferences=1000000"

LEARNERS = ("nars-learner", "nengo-learner")
LEARNER_SEEDS = 10

NETWORKS = ("nengo-full", "nengo-pe", "nengo-race")
DAMAGE = {"silenced": [0, 0.05, 0.2], "noise": [0.1, 0.3]}
NETWORK_SEEDS = 5


def cost(runs: Path) -> None:
    """Run it on an idle machine, since it is timed."""
    sections = []
    for game in GAMES:
        folder = runs / f"cost-{game}"
        timed = partial(run, folder=folder, game=game, latency_sample=39)
        for engine, sweep in BUDGETS.items():
            timed([engine], sweep=sweep)
        if game != "connect4":  # which the papers' rules and network refuse
            timed({"nars-v2": "nars-v2", "nengo-full": "nengo-full", "exhaustive": EXHAUSTIVE})
        tables = ("summary", "latency", "scaling", "depths")
        sections.append(section(f"Game {game}", [folder], tables, plot="reach-cost"))
    for engine, sweep in SAME_TACTICS.items():
        run([engine], runs / "same-tactics", game=GAMES[0], sweep=sweep)
    columns = "reach,cost_steps,cost_neurons"
    sections.append(section("The same tactics", [runs / "same-tactics"], columns=columns))
    write("cost", "Reach against cost", sections)


def guessing(runs: Path) -> None:
    """`problems:N` is even over depths as a ladder is, but takes its positions as they come."""
    guessers, sections = runpy.run_path(str(GUESSERS)), []
    for title, suite in (("Off a ladder", "problems:200"), ("On a ladder", LADDER)):
        folders = [runs / f"guessing-{suite.partition(':')[0]}-{game}" for game in GAMES]
        for game, folder in zip(GAMES, folders, strict=True):
            rows = noughts.positions(suite, game=game, seed=1).query("depth > 3")
            boards = [noughts.Board(cells, noughts.Game.parse(game)) for cells in rows["board"]]
            solved = dict(zip(boards, rows["optimal_moves"], strict=True))
            engines = {
                "greedy": "greedy",
                "own lines": guessers["own_lines"],
                "not greedy's move": guessers["second_choice"],
                "fitted weights": guessers["fitted"](guessers["line_counts"], solved),
                "search of 4 plies": "lookahead,plies=4",
            }
            run(engines, folder, suite, game=game)
        rename = {f"fitted weights ({folder.name})": "fitted weights" for folder in folders}
        sections.append(section(title, folders, ["games"], rename=rename))
    write("guessing", "Guessing, off and on a ladder", sections)


def learning(runs: Path) -> None:
    sections, sweep = [], {"examples": [10, 100, 1000]}
    columns = "reach,accuracy_depth_1,accuracy_depth_2,accuracy_depth_3,worst_seed_accuracy"
    for game in ("3,3,3", "3,3,3,misere", "cubes"):
        folder = runs / f"learning-{game}"
        run(LEARNERS, folder, game=game, sweep=sweep, seeds=LEARNER_SEEDS)
        sections.append(section(f"Game {game}", [folder], columns=columns))
    taught = [f"{learner},examples=100" for learner in LEARNERS]
    others = ("3,3,3,misere", "cubes", "5,5,4", "7,7,5")
    folders = [runs / f"transfer-{game}" for game in others]
    for game, folder in zip(others, folders, strict=True):
        run(taught, folder, "ladder:10", game=game, train_game="3,3,3", seeds=LEARNER_SEEDS)
    sections.append(section("Taught on 3,3,3 alone", folders, ["games"]))
    write("learning", "Learning from examples", sections)


def networks(runs: Path) -> None:
    folder = runs / "networks"
    for option, values in DAMAGE.items():
        run(NETWORKS, folder, "graded:25", sweep={option: values}, seeds=NETWORK_SEEDS)
    columns = "accuracy,cost_neurons,cost_simulated_ms,estimated_loihi_uj"
    sections = [section("Game 3,3,3", [folder], columns=columns)]
    write("networks", "Networks with silenced neurons, and with noise", sections)


def reasoners(runs: Path) -> None:
    folder, sweep = runs / "reasoners", {"rules": ["printed", "completed"]}
    run(["nars-v1", "nars-v2", "opennars-v1", "opennars-v2"], folder, "graded:25", sweep=sweep)
    sections = [section("Game 3,3,3", [folder], ["depths"])]
    write("reasoners", "The paper's rules, on the built-in reasoner and on OpenNARS", sections)


def run(
    engines: Sequence[str] | Mapping[str, Any], folder: Path, suite: str = LADDER, **settings: Any
) -> None:
    settings.setdefault("latency_sample", 0)
    table = noughts.run(engines, suite=suite, out=folder, **settings)
    if not table["complete"].all():
        sys.exit(f"{folder} is incomplete, so its part of the study was not remade.")


def section(
    title: str,
    folders: Sequence[Path],
    tables: Sequence[str] = (),
    plot: str = "",
    **choices: Any,
) -> str:
    """Some tables of some runs, under one of their plots. That is named after the first run."""
    picture = ""
    with TemporaryDirectory() as scratch:
        text, plots = Path(scratch, "tables.md"), Path(scratch) if plot else None
        noughts.report(folders, tables, format="markdown", output=text, plots=plots, **choices)
        if plot:
            file = f"{folders[0].name}.svg".replace(",", "-")
            shutil.copyfile(Path(scratch, f"{plot}.svg"), STUDY / file)
            picture = f"![{title}: {plot.replace('-', ' against ')}]({file})\n\n"
        return f"## {title}\n\n{picture}" + text.read_text("utf-8").replace("\n## ", "\n### ")


def write(name: str, title: str, sections: Sequence[str]) -> None:
    page = [f"# {title}\n\nMade by `make study`.\n", *sections]
    (STUDY / f"{name}.md").write_text("\n".join(page), "utf-8")


PARTS = {part.__name__: part for part in (cost, guessing, learning, networks, reasoners)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= PARTS.keys():
        sys.exit(f"{__doc__}\nThe parts: {', '.join(PARTS)}.")
    STUDY.mkdir(exist_ok=True)
    for chosen in sys.argv[2:] or PARTS:
        PARTS[chosen](Path(sys.argv[1]))
