import json
from dataclasses import replace

import numpy as np
import pytest

from engines import Decision
from engines.counters import JOULES_PER_NEURON_UPDATE, JOULES_PER_SYNAPTIC_OP, CostCounter
from harness.analysis.estimates import latency_ms
from harness.analysis.results import Results
from harness.analysis.sampling import Sampling
from harness.model.outcome import Status
from harness.reporting.report import Report
from harness.storage.stored import Latency
from scenarios.board import Board
from scenarios.game import STANDARD
from scenarios.suites import Suite

ENERGIES = (
    CostCounter("synaptic_ops", "Synaptic ops", joules=JOULES_PER_SYNAPTIC_OP),
    CostCounter("neuron_updates", "Neuron updates", joules=JOULES_PER_NEURON_UPDATE),
)


def costing(**costs):
    return lambda board: Decision(board.legal_moves, costs)


def test_energy_is_operations_times_the_published_figures(report_on):
    player = costing(synaptic_ops=1e6, neuron_updates=2e6)
    [row] = report_on(player, "sample:9", counters=ENERGIES).records
    assert row["estimated_loihi_uj"] == pytest.approx(23.6 + 2 * 81)
    assert row["estimated_spinnaker_uj"] == pytest.approx(13_300 + 2 * 26_000)
    assert row["estimated_spinnaker2_uj"] == pytest.approx(450 + 2 * 2_190)


def test_titles_shares_and_energies_come_from_the_engine(report_on):
    counters = (
        CostCounter("hits", "Cache hits", is_share=True),
        CostCounter("flops", "FLOPs", joules={"My chip": 2e-6}),
    )
    report = report_on(costing(odd_jobs=1, flops=5, hits=0.5), "deep:9", counters=counters)
    assert [(column.title, column.kind) for column in report.table("costs").columns[1:]] == [
        ("Cache hits", "share"),
        ("FLOPs", "number"),
        ("Odd jobs", "number"),
    ]
    assert report.records[0]["estimated_mychip_uj"] == pytest.approx(10)


@pytest.mark.parametrize("suite", ["deep", "sample:30"])
@pytest.mark.parametrize("other", [1.7e308, -1.7e308])
def test_the_largest_costs_give_a_table_and_valid_json(report_on, suite, other):
    report = report_on(
        [costing(synaptic_ops=1.7e308), costing(synaptic_ops=other)], suite, counters=ENERGIES
    )
    [row] = json.loads(json.dumps(report.records, allow_nan=False))
    assert row["cost_synaptic_ops"] == 0.85e308 + other / 2
    assert all(table.blocks() for table in report.tables)


def test_equal_weights_give_numpys_mean_and_quantiles():
    values = [5.0, 1, 9, 2, 30]
    suite = Suite.of("mine", STANDARD, [Board.empty().play(cell) for cell in range(5)])
    seconds = {board.cells: value / 1000 for board, value in zip(suite, values, strict=True)}
    found = latency_ms(seconds, suite.ids, Sampling(suite.oracle, False))
    p95 = np.quantile(values, 0.95)
    assert found == pytest.approx({"mean": 9.4, "median": 5, "p95": p95, "worst": 30})


def timed(boards, **fields):
    """Slow in the first three plies, which hold 82 of the 4,520 positions."""
    return tuple(Latency(b.cells, Status.OK, 1 if b.ply < 3 else 0.001, **fields) for b in boards)


def test_latency_quantiles_do_not_overweight_the_openings(report_on):
    latencies = timed(Suite.named("sample:200").sample(30, seed=0))
    [row] = report_on(costing(), "sample:200", latencies=latencies).table("latency").records
    assert np.quantile([latency.seconds for latency in latencies], 0.95) == 1
    assert (row["latency_p95_ms"], row["latency_worst_ms"]) == pytest.approx((1, 1000))


def test_latencies_from_an_engines_own_requests_are_marked(report_on):
    latencies = timed(Suite.named("deep:9"), is_alone=False)
    table = report_on(costing(), "deep:9", latencies=latencies).table("latency")
    assert table.rows[0]["latency_median_ms"].text.endswith(" in run")
    assert "own requests" in table.caption
    assert "same 9 positions" not in table.caption


def test_throughput_leaves_out_a_decision_whose_time_is_unknown(report_on):
    report = report_on(costing(), "deep:9", latencies=timed([Board.empty()]))
    report.results.engine("bot").decisions.loc[:3, "seconds"] = 0.5
    assert report.table("latency").records[0]["boards_per_second"] == 2


@pytest.mark.slow
def test_a_join_says_where_latencies_and_suites_differ(report_on):
    runs = [
        report_on({name: costing()}, name, latencies=timed([board], machine=name)).results.run
        for name, board in (("test", Board.empty()), ("train", Board("x........")))
    ]
    engines = tuple(replace(run.engines[0], header=run.header) for run in runs)
    report = Report(Results(replace(runs[0], engines=engines, notes=("Joined.",))))
    table = report.table("latency")
    assert [row["latency_machine"] for row in table.records] == ["test", "train"]
    assert "same" not in table.caption
    assert "902 positions (test) and 3,618 positions (train)" in report.scope
    joined, machines, positions = report.shortfalls
    assert (joined, report.find("pairs")) == ("Joined.", None)
    assert ("different machines" in machines, "different positions" in positions) == (True, True)


def test_attempts_above_one_are_said(report_on):
    report = report_on(costing(), "deep:9")
    report.results.engine("bot").decisions.loc[:1, "attempts"] = np.int32([2, 4])
    assert report.table("failures").records[0]["retried"] == 2
    assert "bot was asked more than once for 2 of its decisions, up to 4" in report.shortfalls[-1]
