"""The positions of a run: a named suite, or the user's file."""

import logging
from dataclasses import replace
from pathlib import Path

from harness.options import Positions, as_game
from scenarios.errors import InputError
from scenarios.game import STANDARD
from scenarios.oracle import is_solvable
from scenarios.suites import LADDER, Suite

logger = logging.getLogger(__name__)


def choose_suite(options: Positions) -> Suite:
    """With no game given, it is the one that the file names, or else the standard game."""
    name, game, flags = options.suite, as_game(options.game), options.file_flags()
    if options.positions is None:
        if flags.given:
            raise InputError(f"{flags.given[0]} describes a file, so it needs --positions.")
        game = game or STANDARD
        if name is None:
            name = "all" if is_solvable(game) else LADDER
        return Suite.named(name, game, options.seed)
    if name is not None:
        raise InputError("Give a suite or a file of positions, not both.")
    # Imported here, as they bring pandas with them.
    from harness.execution.recorded import decided_suite, export_in
    from scenarios.files.reader import read_file

    file, budget = Path(options.positions), options.search_budget
    if export := export_in(file, game, flags):
        suite = decided_suite(export.run)
        logger.warning(f"{file} is an export, with decisions on {len(suite):,} positions.")
        return replace(suite, name=file.name)
    game, records, notes = read_file(file, game, flags, budget, with_moves=False)
    for note in notes:
        logger.warning(note)
    return Suite.of(file.name, game, (record.board for record in records), budget)
