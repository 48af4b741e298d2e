"""The positions of a run: a named suite, or the user's file."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path

from scenarios.board import Game, InputError
from scenarios.suites import Suite

logger = logging.getLogger(__name__)


def choose_suite(
    name: str | None, file: Path | None, game: Game, seed: int, layout: Mapping[str, str | None]
) -> Suite:
    """`layout` holds what the user has said of the file's columns and marks."""
    if file is None:
        if given := [setting for setting, value in layout.items() if value is not None]:
            flag = "--" + given[0].replace("_", "-")
            raise InputError(f"{flag} describes a file of positions, so it needs --positions.")
        return Suite.named("all" if name is None else name, game, seed)
    if name is not None:
        raise InputError("Give a suite or a file of positions, not both.")
    # Imported here, as they bring pandas with them.
    from harness.storage.exports.reader import is_export, read_export
    from scenarios.files import read_positions

    if all(value is None for value in layout.values()) and is_export(file):
        return _positions_of_export(read_export(file).run, file, game)
    contents = read_positions(file, game, **layout)
    for note in contents.notes:
        logger.warning("%s", note)
    return Suite.of(file.name, game, (record.board for record in contents.records))
