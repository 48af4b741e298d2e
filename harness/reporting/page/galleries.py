"""The boards that the page shows for each engine: its worst mistakes, and each kind of failure."""

from __future__ import annotations

from typing import NamedTuple

import pandas as pd

from harness.analysis.scoring import mistakes, wasted_mass
from harness.model.outcome import FAILURES, Status
from harness.reporting.labels import cut_middle
from harness.reporting.page.answers import LONGEST_MESSAGE, messages_of
from harness.storage.decisions import has_weights
from scenarios.board import Game
from scenarios.solution import Codes, canonical, decode_all

MISTAKE = "mistake"
_BOARDS = 6  # in one gallery
_REASONS = 5  # listed for one kind of failure


class Gallery(NamedTuple):
    """One way in which an engine goes wrong."""

    kind: str  # MISTAKE, or a failing status
    codes: Codes  # of every board on which it does, the examples first
    examples: list[str]
    reasons: list[tuple[str, int]]  # the commonest messages, and how many decisions gave each


def galleries(decisions: pd.DataFrame, game: Game) -> list[Gallery]:
    """From an engine's scored decisions. Every seed and every repeat of a board counts."""
    wrong = decisions[~decisions["is_right"]]
    found = [_worst_mistakes(wrong, decisions["code"], game)]
    happens = {status: wrong["status"] == status for status in FAILURES}
    if has_weights(wrong):
        mass = wasted_mass(wrong, game)
        happens[Status.ILLEGAL] |= mass["illegal_mass"] > 0
        happens[Status.NO_MOVE] |= mass["no_move_mass"] > 0
    found += [_failures(status, wrong[rows], game) for status, rows in happens.items()]
    return [gallery for gallery in found if gallery.examples]


def _worst_mistakes(wrong: pd.DataFrame, all_codes: pd.Series[int], game: Game) -> Gallery:
    """Most value lost first, then the fewest marks. The examples are of different classes."""
    chances = mistakes(wrong, game)
    lost = chances["win_to_draw"] + chances["draw_to_loss"] + 2 * chances["win_to_loss"]
    boards = wrong.assign(lost=lost)[lost > 0].groupby("code").agg({"lost": "sum", "ply": "min"})
    boards["lost"] /= all_codes.value_counts().reindex(boards.index)
    codes = boards.sort_values(["lost", "ply"], ascending=[False, True]).index.to_numpy()
    is_twin = pd.Series(canonical(codes, game)).duplicated().to_numpy()
    examples = decode_all(codes[~is_twin][:_BOARDS], game)
    return Gallery(MISTAKE, codes[is_twin.argsort(kind="stable")], examples, [])


def _failures(status: Status, rows: pd.DataFrame, game: Game) -> Gallery:
    """One board for each message first, the commonest message leading."""
    messages = messages_of(rows)
    counts = messages.value_counts()
    ranked = rows.assign(turn=messages.groupby(messages).cumcount(), often=messages.map(counts))
    codes = ranked.sort_values(["turn", "often"], ascending=[True, False])["code"].unique()
    given = messages[(messages != "") & (rows["status"] == status)].value_counts().head(_REASONS)
    reasons = [(cut_middle(str(text), LONGEST_MESSAGE), count) for text, count in given.items()]
    return Gallery(status.value, codes, decode_all(codes[:_BOARDS], game), reasons)
