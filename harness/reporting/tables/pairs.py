"""The tables that set engines side by side."""

from itertools import combinations

from harness.analysis.pairs import Scores, difference, on_shared_positions
from harness.analysis.results import Results
from harness.reporting.table import (
    ENGINE,
    OTHER,
    Column,
    Table,
    Term,
    column,
    number,
    write_figure,
)
from scenarios.game import cells_of

_P = Term("p", "is from a paired t-test of the scores, not corrected for the number of pairs.")
_BY_CLASS = "For p, boards that are the same under the game's symmetries count as one."


def side_by_side(results: Results) -> Table:
    scores = {label: _scores(results, label) for label in results.labels}
    rows = []
    for engine, other in combinations(results.labels, 2):
        first, second = on_shared_positions(scores[engine], scores[other])
        if len(first.ids):
            gain, p_value = difference(first, second)
            rows.append(
                {
                    "engine": engine,
                    "other": other,
                    "shared": len(first.ids),
                    "only_engine_right": (first.is_right & ~second.is_right).sum(),
                    "only_other_right": (second.is_right & ~first.is_right).sum(),
                    "difference": gain,
                    "p_value": p_value,
                }
            )
    counts = ("shared", "only_engine_right", "only_other_right")
    columns = [ENGINE, OTHER, *(column(key, "count") for key in counts)]
    columns.append(column("difference", "points"))
    caption = (
        "Of the positions that both have answered, those where all the candidates of only one are "
        "optimal; and the engine's accuracy less the other's, in percentage points."
    )
    if any(row["p_value"] is not None for row in rows):
        by_class = any(each.sampling.by_class for each in scores.values())
        columns.append(
            Column("p_value", "p", terms=(_P,), caveats=(_BY_CLASS,) if by_class else ())
        )
    return Table("pairs", "Side by side", caption, columns, rows).about(results)


def versus(results: Results, engine: str, other: str) -> Table:
    """The positions behind one row of `side_by_side`."""
    engine, other = results.label_for(engine), results.label_for(other)
    first, second = on_shared_positions(_scores(results, engine), _scores(results, other))
    only_first = first.ids[first.is_right & ~second.is_right]
    only_second = first.ids[second.is_right & ~first.is_right]
    rows = [
        {"board": board, "right": right, "optimal_moves": _moves(results, optimal)}
        for right, ids in ((engine, only_first), (other, only_second))
        for board, optimal in zip(
            results.oracle.boards(ids), results.oracle.optimal_moves(ids).tolist(), strict=True
        )
    ]
    caption = (
        f"Of {len(first.ids):,} shared positions, only the first engine is right on "
        f"{len(only_first):,}, and only the second on {len(only_second):,}."
    )
    if len(first.ids):
        gain, p_value = difference(first, second)
        caption += f" Its accuracy less the second's is {write_figure(gain, 'points')} points."
        if p_value is not None:
            caption += f" A paired t-test of the scores gives p = {number(p_value)}."
    if first.sampling.by_class or second.sampling.by_class:
        caption += f" {_BY_CLASS}"
    moves = "Optimal columns" if results.game.gravity else "Optimal moves"
    columns = [
        column("board", "text"),
        column("right", "engine"),
        Column("optimal_moves", moves, "text"),
    ]
    return Table("versus", "Where only one is right", caption, columns, rows).about(results)


def _moves(results: Results, mask: int) -> str:
    return " ".join(sorted(map(results.game.move_name, cells_of(mask)), key=int))


def _scores(results: Results, label: str) -> Scores:
    return Scores(results.positions_of(label), results.sampling_of(label))
