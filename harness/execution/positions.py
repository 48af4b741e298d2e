"""The positions of a run: a named suite, or the user's file."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from harness.model.limits import MAX_BUDGET, require_whole
from scenarios.errors import InputError
from scenarios.files.flags import FileFlags
from scenarios.game import STANDARD, Game
from scenarios.oracle import is_solvable
from scenarios.search import BUDGET
from scenarios.suites import LADDER, Suite

logger = logging.getLogger(__name__)


def choose_suite(
    name: str | None,
    file: Path | None,
    game: Game | None,
    seed: int,
    layout: FileFlags | Mapping[str, Any],
    budget: int = BUDGET,
) -> Suite:
    """`layout` holds what the user has said of the file's columns and marks."""
    require_whole("search_budget", budget, 1, MAX_BUDGET)
    game = game or STANDARD
    if isinstance(layout, FileFlags):
        layout = {name: value for name, value in asdict(layout).items() if value}
    if file is None:
        if given := [setting for setting, value in layout.items() if value is not None]:
            flag = "--" + given[0].replace("_", "-")
            raise InputError(f"{flag} describes a file of positions, so it needs --positions.")
        if name is None:
            name = "all" if is_solvable(game) else LADDER
        return Suite.named(name, game, seed)
    if name is not None:
        raise InputError("Give a suite or a file of positions, not both.")
    return _suite_of(file, game, layout, budget)


def _suite_of(file: Path, game: Game, layout: Mapping[str, Any], budget: int) -> Suite:
    # Imported here, as they bring pandas with them.
    from harness.execution.recorded import decided_suite
    from harness.storage.exports.reader import is_export, read_export
    from scenarios.files import read_positions

    if any(value is not None for value in layout.values()) or not is_export(file):
        contents = read_positions(file, game, **layout)
        for note in contents.notes:
            logger.warning("%s", note)
        return Suite.of(file.name, game, (record.board for record in contents.records), budget)
    suite = decided_suite(read_export(file).run)
    if suite.game != game:
        raise InputError(f"{file} is an export of game {suite.game}. Give --game {suite.game}.")
    logger.warning(f"{file} is an export, with decisions on {len(suite):,} positions.")
    return replace(suite, name=file.name, is_file=True)
