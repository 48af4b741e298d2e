"""The boards that the page shows for each engine: its worst mistakes, and each kind of failure."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.analysis.scoring import mistakes, wasted_mass
from harness.model.outcome import FAILURES, Status
from harness.reporting.labels import cut_middle
from harness.reporting.page.answers import LONGEST_MESSAGE, messages_of
from harness.storage.decisions import has_weights, in_chunks
from harness.storage.frames import distinct
from scenarios.game import Game
from scenarios.solution import Codes, canonical, decode_all

MISTAKE = "mistake"
_BOARDS = 6  # in one gallery
_REASONS = 5  # listed for one kind of failure
_MOST_RANKED = 20_000  # decisions for one gallery, which bounds the memory that a large run needs


class Gallery(NamedTuple):
    """One way in which an engine goes wrong."""

    kind: str  # MISTAKE, or a failing status
    board_count: int  # of all on which it does
    codes: Codes  # of those most worth seeing, the examples first
    examples: list[str]
    reasons: list[tuple[str, int]]  # the commonest messages, and how many decisions gave each


def galleries(decisions: pd.DataFrame, game: Game) -> list[Gallery]:
    """From an engine's scored decisions. Every seed and every repeat of a board counts."""
    happens = {status: (decisions["status"] == status).to_numpy() for status in FAILURES}
    if has_weights(decisions):
        is_wasted = wasted_mass(decisions, game) > 0
        for status in (Status.ILLEGAL, Status.NO_MOVE):
            happens[status] = happens[status] | is_wasted[f"{status}_mass"].to_numpy()
    found = [_worst_mistakes(decisions, game)]
    found += [_failures(status, decisions, rows, game) for status, rows in happens.items()]
    return [gallery for gallery in found if gallery.examples]


def _worst_mistakes(decisions: pd.DataFrame, game: Game) -> Gallery:
    """Most value lost first, then the fewest marks. The examples are of different classes."""

    def worst_first(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.sort_values(["lost", "ply"], ascending=[False, True]).head(_MOST_RANKED)

    all_codes, worst = [], None
    for chunk in in_chunks(decisions):
        chances = mistakes(chunk, game)
        lost = chances["win_to_draw"] + chances["draw_to_loss"] + 2 * chances["win_to_loss"]
        rows = chunk[["code", "ply"]].assign(lost=lost)[lost > 0]
        all_codes.append(rows["code"].to_numpy())
        worst = worst_first(rows if worst is None else pd.concat([worst, rows]))
    assert worst is not None  # there is always a chunk
    codes = worst_first(worst.groupby(["code", "ply"], as_index=False).sum())["code"].to_numpy()
    is_twin = pd.Series(canonical(codes, game)).duplicated().to_numpy()
    examples = decode_all(codes[~is_twin][:_BOARDS], game)
    count = len(distinct(np.concatenate(all_codes)))
    return Gallery(MISTAKE, count, codes[is_twin.argsort(kind="stable")], examples, [])


def _failures(
    status: Status, decisions: pd.DataFrame, happens: NDArray[np.bool_], game: Game
) -> Gallery:
    """One board for each message first, the commonest message leading."""
    rows = decisions.iloc[np.flatnonzero(happens)[:_MOST_RANKED]]
    messages = messages_of(rows)
    ranked = rows.assign(
        turn=messages.groupby(messages).cumcount(), often=messages.map(messages.value_counts())
    )
    codes = ranked.sort_values(["turn", "often"], ascending=[True, False])["code"].unique()
    reasons = []
    if "message" in decisions:
        counts = decisions["message"][decisions["status"] == status].value_counts().head(_REASONS)
        reasons = [(cut_middle(str(text), LONGEST_MESSAGE), n) for text, n in counts.items()]
    count = len(distinct(decisions["code"].to_numpy()[happens]))
    return Gallery(status.value, count, codes, decode_all(codes[:_BOARDS], game), reasons)
