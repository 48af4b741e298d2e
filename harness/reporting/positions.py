"""A suite's positions, with the truth about each, for other tools to use."""

from collections.abc import Iterator
from typing import Any

from scenarios.board import Board
from scenarios.game import cells_of
from scenarios.suites import Suite


def position_columns(with_prompts: bool) -> list[str]:
    columns = ["board", "to_move", "ply", "value", "decisive", "optimal_moves", "depth", "class"]
    return [*columns, "game", "prompt"] if with_prompts else [*columns, "game"]


def position_rows(suite: Suite, with_prompts: bool) -> Iterator[tuple[Any, ...]]:
    """The values of `position_columns`."""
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
        if with_prompts:
            from engines.llm.prompt import standard_prompt

            columns.append([standard_prompt(Board(cells, suite.game)) for cells in boards])
        yield from zip(*columns, strict=True)
