"""A run by its path, be that a folder, a store or an export."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from harness.storage.exports.reader import read_export
from harness.storage.reader import read_run
from harness.storage.stored import Source
from scenarios.errors import InputError
from scenarios.oracle import ListOracle, is_solvable


def read_source(path: Path) -> Source:
    if not path.exists():
        raise InputError(f"{path} holds no run or export: there is no such file or folder.")
    if path.is_dir() or path.suffix == ".sqlite":
        return Source(path, path.resolve().name, read_run(path))
    return read_export(path)


def read_sources(paths: Sequence[Path]) -> list[Source]:
    """Each once, and named by as much of its path as tells it from the others."""
    distinct = {path.resolve(): path for path in paths}
    length = next(
        length
        for length in count(1)
        if len({whole.parts[-length:] for whole in distinct}) == len(distinct)
    )
    return [
        replace(read_source(path), name=str(Path(*whole.parts[-length:])))
        for whole, path in distinct.items()
    ]


def with_one_oracle(sources: Sequence[Source]) -> list[Source]:
    """Runs of one game, with ids that are equal where their boards are."""
    game = sources[0].run.oracle.game
    if is_solvable(game):
        return list(sources)
    shared, renumbered = ListOracle(game), []
    for source in sources:
        own = source.run.oracle
        labels = own.labels(np.arange(own.count, dtype=np.int32))
        try:
            shared.add(labels)
        except InputError as error:
            raise InputError(f"{source.path} cannot stand beside the other runs: {error}") from None
        ids = shared.ids(list(labels))
        engines = tuple(
            replace(engine, decisions=engine.decisions.assign(id=ids[engine.decisions["id"]]))
            for engine in source.run.engines
        )
        renumbered.append(replace(source, run=replace(source.run, oracle=shared, engines=engines)))
    return renumbered
