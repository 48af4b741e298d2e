"""Power and false alarms of the gate and of `pairs`, by simulation with one, two and five seeds."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.analysis.gate import Comparison
from harness.analysis.pairs import Scores, difference
from harness.analysis.sampling import Sampling
from harness.model.run import Header
from harness.options import Tolerances
from harness.storage.decisions import compact, concatenate
from harness.storage.stored import Source, StoredEngine, StoredRun
from scenarios.suites import Suite
from tests.truth import optimal_moves

SUITE = Suite.named("graded:25")
DEPTHS = SUITE.oracle.depths(SUITE.ids)
SEEDS = [1, 2, 5]


@cache
def answers():
    """A right decision for each board, and then a wrong one for each."""
    right = [optimal_moves(board)[0] for board in SUITE]
    wrong = [min(set(board.legal_moves) - set(optimal_moves(board))) for board in SUITE]
    rows = {"seed": 0, "board": [board.cells for board in SUITE] * 2, "status": "ok"}
    return compact(pd.DataFrame(rows | {"candidates": list(map(str, right + wrong))}), SUITE.oracle)


def run_of(accuracy, seeds, generator):
    """A noisy engine that has this accuracy, which may differ from board to board."""
    parts = []
    for seed in range(seeds):
        is_wrong = generator.random(len(SUITE)) >= accuracy
        rows = answers().take(np.arange(len(SUITE)) + len(SUITE) * is_wrong)
        parts.append(rows.assign(seed=np.uint32(seed)))
    engine = StoredEngine("bot", concatenate(parts), seeds=seeds, is_deterministic=False)
    return Source(Path(), "run", StoredRun(Header.of(SUITE, 0, 0), SUITE.oracle, (engine,)))


def failure_rate(before, after, seeds, draws, **tolerances):
    generator, gate = np.random.default_rng(0), Tolerances(significance=0.05, **tolerances)
    pairs = ([run_of(each, seeds, generator) for each in (before, after)] for _ in range(draws))
    return np.mean([not Comparison(*pair, gate).passes for pair in pairs])


def pairs_of(first, second, seeds, draws, spread=0.0):
    """The interval and p of each draw. `spread` is how much an engine's accuracy varies by seed."""
    generator, found = np.random.default_rng(0), []
    sampling = Sampling(SUITE.oracle, is_estimate=True)
    rows = pd.DataFrame({"id": np.tile(SUITE.ids, seeds), "seed": np.arange(seeds).repeat(150)})
    for _ in range(draws):
        chances = generator.normal([[first], [second]], spread, (2, seeds))[:, rows["seed"]]
        scores = 1.0 * (generator.random(chances.shape) < chances)
        gain, p_value = difference(*(Scores(rows.assign(score=s), sampling) for s in scores))
        found.append((gain.low, gain.high, p_value))
    return np.array(found).T


FADING = np.interp(DEPTHS, [2, 6], [0.95, 0.5])  # its reach is as unsteady as any


@pytest.mark.slow
@pytest.mark.parametrize("seeds", SEEDS)
def test_the_gate_seldom_fails_an_engine_against_itself(seeds):
    assert failure_rate(FADING, FADING, seeds, draws=80) <= 0.1  # 5%, and twice its error


@pytest.mark.slow
@pytest.mark.parametrize("seeds", SEEDS)
def test_no_number_of_seeds_hides_a_fall_in_accuracy(seeds):
    assert failure_rate(0.96, 0.56, seeds, draws=20, max_reach_drop=9) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seeds", SEEDS)
def test_a_fall_in_reach_is_found_though_accuracy_holds(seeds):
    before, after = np.where(DEPTHS <= 4, 0.95, 0.2), np.where(np.isin(DEPTHS, (2, 3)), 0.2, 0.95)
    assert failure_rate(before, after, seeds, draws=20, max_accuracy_drop=1) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("seeds", SEEDS)
def test_pairs_finds_a_difference_and_seldom_invents_one(seeds):
    low, high, p_values = pairs_of(0.8, 0.8, seeds, draws=300)
    assert np.mean(p_values < 0.05) <= 0.075
    assert ((p_values < 0.05) == ((low > 0) | (high < 0))).all()
    assert np.mean(pairs_of(0.96, 0.56, seeds, draws=200)[2] < 0.05) >= 0.98


@pytest.mark.slow
def test_pairs_allows_for_engines_whose_quality_varies_by_seed():
    assert np.mean(pairs_of(0.7, 0.7, 5, draws=200, spread=0.1)[2] < 0.05) <= 0.11
