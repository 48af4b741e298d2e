"""`positions` and `score`: boards out and answers in, for those who have a runner of their own."""

from __future__ import annotations

import logging
from pathlib import Path

import pandas as pd

from harness.api.folders import Location, figures_in, run_folder
from harness.console import showing_log_by_default
from harness.execution.objects import as_game
from harness.execution.positions import choose_suite
from harness.execution.recorded import store_recorded
from harness.model.limits import MAX_SEED, require_whole
from harness.reporting.positions import position_columns, position_rows
from scenarios.game import STANDARD, Game
from scenarios.search import BUDGET

logger = logging.getLogger(__name__)


def positions(
    suite: str | None = None,
    *,
    positions: Location | None = None,
    game: Game | str = STANDARD,
    seed: int = 0,
    prompts: bool = False,
    search_budget: int = BUDGET,
    board_column: str | None = None,
    move_column: str | None = None,
    marks: str | None = None,
    mover: str | None = None,
    skip_impossible: bool = False,
) -> pd.DataFrame:
    """A row for each position, with its value, optimal moves and depth.

    The keywords are the flags of `noughts positions`.
    """
    require_whole("seed", seed, 0, MAX_SEED)
    file = None if positions is None else Path(positions)
    layout = {
        "board_column": board_column,
        "move_column": move_column,
        "marks": marks,
        "mover": mover,
        "skip_impossible": skip_impossible or None,
    }
    with showing_log_by_default():
        chosen = choose_suite(suite, file, as_game(game), int(seed), layout, search_budget)
        if chosen.note:
            logger.warning(chosen.note)
    return pd.DataFrame(position_rows(chosen, prompts), columns=position_columns(prompts))


def score(
    file: Location | pd.DataFrame,
    *,
    game: Game | str = STANDARD,
    label: str | None = None,
    out: Location | None = None,
    no_html: bool = True,
    search_budget: int = BUDGET,
    move_base: int | None = None,
    board_column: str | None = None,
    move_column: str | None = None,
    player_column: str | None = None,
    reply_column: str | None = None,
    marks: str | None = None,
    mover: str | None = None,
    skip_impossible: bool = False,
) -> pd.DataFrame:
    """Score moves or replies that were made elsewhere, and return what `report` would.

    The keywords are the flags of `noughts score`. The run is kept only if `out` names a folder.
    """
    layout = {
        "move_base": move_base,
        "board_column": board_column,
        "move_column": move_column,
        "player_column": player_column,
        "reply_column": reply_column,
        "marks": marks,
        "mover": mover,
        "skip_impossible": skip_impossible,
    }
    source = file if isinstance(file, pd.DataFrame) else Path(file)
    with showing_log_by_default(), run_folder(out, no_html) as folder:
        store_recorded(source, as_game(game), label, layout, search_budget, folder, "harness.score")
        return figures_in(folder, no_html)
