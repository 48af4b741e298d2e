"""A suite's positions, with the truth about each, for other tools to use."""

import logging
from collections.abc import Iterator
from typing import Any

from harness.execution.plan import choose_suite
from harness.options import PositionsOptions, as_game
from scenarios.board import Board
from scenarios.drawing import Drawing
from scenarios.errors import InputError
from scenarios.game import STANDARD, cells_of
from scenarios.suites import Suite

logger = logging.getLogger(__name__)


def position_columns(options: PositionsOptions) -> list[str]:
    columns = ["board", "to_move", "ply", "value", "decisive", "optimal_moves", "depth", "class"]
    return [*columns, "game", "prompt"] if options.prompts or options.chat else [*columns, "game"]


def position_rows(options: PositionsOptions) -> Iterator[dict[str, Any]]:
    """The suite is drawn at once, so that bad options are refused before a row is written."""
    kind, count, _ = Drawing.parse(options.suite or "all")
    if options.depths is None:
        suite = choose_suite(options)
    elif kind == "problems" and not options.positions:
        game = as_game(options.game) or STANDARD
        suite = Suite.problems(game, count, list(options.depths), options.seed)
    else:
        raise InputError("--depths goes with --suite problems:N.")
    if suite.note:
        logger.warning(suite.note)
    return _rows(suite, position_columns(options), options.chat)


def _rows(suite: Suite, names: list[str], is_chat: bool) -> Iterator[dict[str, Any]]:
    oracle = suite.oracle
    for ids in suite.blocks():
        boards, plies, depths = oracle.boards(ids), oracle.plies(ids).tolist(), oracle.depths(ids)
        columns = [
            boards,
            ["xo"[ply % 2] for ply in plies],
            plies,
            oracle.values(ids).tolist(),
            (depths > 0).tolist(),
            list(map(cells_of, oracle.optimal_moves(ids).tolist())),
            depths.tolist(),
            oracle.canonical_boards(ids),
            [str(suite.game)] * len(boards),
        ]
        if "prompt" in names:
            from engines.llm.prompt import standard_prompt

            texts = [standard_prompt(Board(cells, suite.game)) for cells in boards]
            columns.append([[{"role": "user", "content": t}] for t in texts] if is_chat else texts)
        yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
