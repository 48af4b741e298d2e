"""What the page's board explorer shows: recorded answers, true values and the worst mistakes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from harness.analysis.results import Results
from harness.analysis.scoring import mistakes
from harness.model.outcome import Status
from harness.storage.decisions import as_text
from scenarios.solution import Codes, cells_of, decode_all, solve, transform

MOST_BOARDS = 5000  # in one page; enough for the whole of 3,3,3
_WORST = 6  # mistakes shown for each engine


@dataclass(frozen=True)
class Mistake:
    board: str
    chosen: list[int]
    optimal: list[int]
    effect: str


class Explorer:
    """Of several seeds, the first is shown; of repeated boards, the first answer."""

    def __init__(self, results: Results) -> None:
        self._results, self._solution = results, solve(results.game)
        self._answers = {}
        for label in results.labels:
            rows = results.decisions_of(label)
            text = as_text(rows, results.game)[["board", "candidates"]]
            rows = rows.join([text, mistakes(rows, results.game)])
            rows["mask"] = rows["mask"].where(rows["status"] == Status.OK, 0)
            self._answers[label] = rows[rows["seed"] == results.header.seed].drop_duplicates("code")
        self._worst = {label: self._worst_of(rows) for label, rows in self._answers.items()}

    def mistakes(self, label: str) -> list[Mistake]:
        rows = self._worst[label]
        optimal = self._solution.optimal_moves(rows["code"].to_numpy()).tolist()
        return [
            Mistake(
                row["board"],
                list(map(int, row["candidates"].split())),
                cells_of(best),
                _effect(row),
            )
            for (_, row), best in zip(rows.iterrows(), optimal, strict=True)
        ]

    @property
    def data(self) -> dict[str, Any]:
        """For the page's script. Each list runs parallel to `boards`."""
        game, codes = self._results.game, self._codes()
        worth = self._solution.moves_worth(codes)
        return {
            "columns": game.columns,
            "size": game.size,
            "lines": game.lines,
            "boards": decode_all(codes, game),
            "winning": worth[1].tolist(),
            "drawing": worth[0].tolist(),
            "engines": [_recorded(label, rows, codes) for label, rows in self._answers.items()],
        }

    def _codes(self) -> Codes:
        if len(self._solution.positions) <= MOST_BOARDS:
            return self._solution.positions
        recorded = self._results.codes[:MOST_BOARDS]
        return np.unique(np.concatenate([recorded, *(r["code"] for r in self._worst.values())]))

    def _worst_of(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Most value lost first, then the simplest board; one of each symmetry class."""
        rows = rows[rows["score"] < 1]
        game, codes = self._results.game, rows["code"].to_numpy()
        lost = rows["win_to_draw"] + rows["draw_to_loss"] + 2 * rows["win_to_loss"]
        ranked = rows.assign(
            lost=lost.where(rows["status"] == Status.OK, rows["value"] + 1),
            family=np.min([transform(codes, game, s) for s in game.symmetries], axis=0),
        ).sort_values(["lost", "ply", "code"], ascending=[False, True, True])
        return ranked.drop_duplicates("family").head(_WORST)


def _effect(row: pd.Series[Any]) -> str:
    if row["status"] != Status.OK:
        return str(row["status"]).replace("_", " ")
    kind = next(kind for kind in ("win_to_loss", "draw_to_loss", "win_to_draw") if row[kind])
    return kind.replace("_", " ") + (f", {row[kind]:.0%} of the time" if row[kind] < 1 else "")


def _recorded(label: str, rows: pd.DataFrame, codes: Codes) -> dict[str, Any]:
    """A mask of 0 with no entry in `failures` is a board that the engine was not asked."""
    answers = rows.set_index("code").reindex(codes).reset_index()
    failed = answers[answers["status"].notna() & (answers["status"] != Status.OK)]
    return {
        "label": label,
        "masks": answers["mask"].fillna(0).astype(int).tolist(),
        "moves": answers["move"].fillna(0).astype(int).tolist(),
        "failures": failed["status"].to_dict(),
    }
