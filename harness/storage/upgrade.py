"""What the stores and exports of earlier releases leave unsaid, worked out in this one place."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

import msgspec
import numpy as np

from engines.counters import JOULES_PER_NEURON_UPDATE, JOULES_PER_SYNAPTIC_OP, CostCounter
from harness.storage.encoding import Fields, decode_counters, encode_fields, encode_json
from scenarios.drawing import FILE, Drawing
from scenarios.errors import InputError
from scenarios.oracle import Ids, Oracle, is_solvable
from scenarios.suites import Suite

HIDDEN_RETURN = "\udc0d"  # a lone surrogate, which decoded text cannot hold

_OLD_METHOD = 1
_STANDARD_COUNTERS = (
    CostCounter("inferences", "Inferences", "inferences"),
    CostCounter("steps", "Steps", "steps"),
    CostCounter("cycles", "Cycles", "cycles"),
    CostCounter("derivations", "Derivations", "derivations"),
    CostCounter("answered", "Answered", higher_is_better=True),
    CostCounter("no_answer", "No answer", is_share=True),
    CostCounter("spikes", "Spikes", "spikes"),
    CostCounter("neurons", "Neurons", "neurons"),
    CostCounter("simulated_ms", "Simulated ms", "ms"),
    CostCounter("synaptic_ops", "Synaptic ops", "operations", joules=JOULES_PER_SYNAPTIC_OP),
    CostCounter("neuron_updates", "Neuron updates", "updates", joules=JOULES_PER_NEURON_UPDATE),
    CostCounter("activation_sparsity", "Sparsity", is_share=True, higher_is_better=True),
    CostCounter("footprint_bytes", "Bytes", "bytes"),
)


def old_drawing(suite: str, is_file: bool) -> Fields:
    """Before 0.4.0, a suite's name alone said how it was drawn."""
    try:
        drawing = FILE if is_file else Drawing.parse(suite)
    except InputError:  # it was made in Python
        drawing = Drawing(suite)
    return encode_fields(drawing._replace(method=_OLD_METHOD))


def old_counters(declared: str = "[]") -> tuple[CostCounter, ...]:
    """Before 0.4.0, the standard counters had their meaning even where nothing declared them."""
    own = decode_counters(declared)
    names = {counter.name for counter in own}
    return (*own, *(each for each in _STANDARD_COUNTERS if each.name not in names))


def add_sql_functions(connection: sqlite3.Connection) -> None:
    """Offer the two functions above to the scripts in `migrations`."""
    connection.create_function("old_drawing", 2, lambda *row: encode_json(old_drawing(*row)))
    connection.create_function("old_counters", 1, lambda text: encode_json(old_counters(text)))


def upgrade_record(record: Fields) -> None:
    """Bring a cell of an export's column `run` from format 1 or 2 to today's."""
    engine = record["engine"]
    for header in filter(None, (record["header"], engine.get("header"))):
        header["drawing"] = old_drawing(header["suite"], header.pop("is_file", False))
    engine["counters"] = msgspec.to_builtins(old_counters(encode_json(engine.get("counters", []))))
    # Format 1 kept no traits, but a language model shows by what it ran on.
    is_model = any(setup["runs_on"] == "Chat server" for setup in engine.get("setups", ()))
    engine.setdefault("deterministic", not is_model)


def with_returns_hidden(header: str, lines: Iterator[str]) -> Iterator[str]:
    """The oldest CSV exports do not quote a carriage return, so `csv` must not see one."""
    for line in chain([header], lines):
        while line.endswith("\r") and header.endswith("\n") and (rest := next(lines, "")):
            line = line[:-1] + HIDDEN_RETURN + rest
        yield line


def is_from_first_release(columns: Iterable[str]) -> bool:
    """Its exports said nothing about their run."""
    return {"run", "attempts"}.isdisjoint(columns)


def first_release_suite(ids: Ids, oracle: Oracle, seed: int) -> Suite | None:
    """The first release's suite of just these sorted positions, since a sample needs weights."""
    if not is_solvable(oracle.game):
        return None
    for name in ("all", "decisive", "canonical", f"sample:{len(ids)}", f"decisive:{len(ids)}"):
        with suppress(InputError):  # there are not so many to draw
            suite = Suite.named(name, oracle.game, seed)
            if len(suite) == len(ids) and np.array_equal(np.sort(suite.ids), ids):
                return suite
    return None
