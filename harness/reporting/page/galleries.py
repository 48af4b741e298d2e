"""The boards that the page shows for each engine: its worst mistakes, and each kind of failure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.analysis.scoring import failing, mistakes
from harness.model.outcome import Status
from harness.reporting.formats.labels import cut_middle
from harness.reporting.page.answers import LONGEST_MESSAGE, messages_of, reasons_for
from harness.storage.decisions import in_chunks
from harness.storage.frames import distinct
from scenarios.oracle import Ids, Oracle

MISTAKE = "mistake"
_BOARDS = 6  # in one gallery
_REASONS = 5  # listed for one kind of failure
_MOST_RANKED = 20_000  # decisions for one gallery, which bounds the memory that a large run needs


class Gallery(NamedTuple):
    """One way in which an engine goes wrong."""

    kind: str  # MISTAKE, or a failing status
    board_count: int  # of all on which it does
    ids: Ids  # of those most worth seeing, the examples first
    examples: list[str]
    failed_count: int = 0  # decisions with this status, as in the table of failures
    partial_count: int = 0  # other decisions, which give it some of their weight or samples
    reasons: Sequence[tuple[str, int]] = ()  # the commonest, and how many decisions gave each


def galleries(decisions: pd.DataFrame, oracle: Oracle) -> list[Gallery]:
    """From an engine's scored decisions. Every seed and every repeat of a board counts."""
    happens = failing(decisions, oracle)
    found = [_worst_mistakes(decisions, oracle)]
    found += [
        _failures(status, decisions, rows, oracle) for status, rows in happens.items() if rows.any()
    ]
    return [gallery for gallery in found if gallery.examples]


def _worst_mistakes(decisions: pd.DataFrame, oracle: Oracle) -> Gallery:
    """Most value lost first, then the fewest marks. The examples are of different classes."""

    def worst_first(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.sort_values(["lost", "ply"], ascending=[False, True]).head(_MOST_RANKED)

    all_ids, worst = [], None
    for chunk in in_chunks(decisions):
        chances = mistakes(chunk, oracle)
        lost = chances["win_to_draw"] + chances["draw_to_loss"] + 2 * chances["win_to_loss"]
        rows = chunk[["id", "ply"]].assign(lost=lost)[lost > 0]
        all_ids.append(rows["id"].to_numpy())
        worst = worst_first(rows if worst is None else pd.concat([worst, rows]))
    assert worst is not None  # there is always a chunk
    ids = worst_first(worst.groupby(["id", "ply"], as_index=False).sum())["id"].to_numpy()
    is_twin = pd.Series(oracle.classes(ids)).duplicated().to_numpy()
    examples = oracle.boards(ids[~is_twin][:_BOARDS])
    count = len(distinct(np.concatenate(all_ids)))
    return Gallery(MISTAKE, count, ids[is_twin.argsort(kind="stable")], examples)


def _failures(
    status: Status, decisions: pd.DataFrame, happens: NDArray[np.bool_], oracle: Oracle
) -> Gallery:
    """One board for each message first, the commonest message leading."""
    rows = decisions.iloc[np.flatnonzero(happens)[:_MOST_RANKED]]
    messages = messages_of(rows)
    ranked = rows.assign(
        turn=messages.groupby(messages).cumcount(), often=messages.map(messages.value_counts())
    )
    ids = ranked.sort_values(["turn", "often"], ascending=[True, False])["id"].unique()
    counts = reasons_for(status, decisions[happens], oracle).most_common()
    if not any(message for message, _ in counts):
        counts = []
    reasons = [(cut_middle(text, LONGEST_MESSAGE), n) for text, n in counts[:_REASONS]]
    if rest := [n for _, n in counts[_REASONS:]]:
        reasons.append((f"{len(rest):,} other reason{'s' if rest[1:] else ''}", sum(rest)))
    count = len(distinct(decisions["id"].to_numpy()[happens]))
    failed = int((decisions["status"] == status).sum())
    examples, partial = oracle.boards(ids[:_BOARDS]), int(happens.sum()) - failed
    return Gallery(status.value, count, ids, examples, failed, partial, reasons)
