"""The transcripts that go into the page, within a bound on its size."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

BYTES_IN_ALL = 2_000_000  # shared equally by the engines that have transcripts
_LONGEST = 6_000  # characters of one transcript


def has_transcripts(decisions: pd.DataFrame) -> bool:
    return "transcript" in decisions


def chosen_transcripts(decisions: pd.DataFrame, first: Sequence[int], room: int) -> dict[int, str]:
    """One for each board's id while `room` bytes last: those in `first`, then wrong answers."""
    rows = decisions.dropna(subset="transcript")
    rows = rows.assign(is_later=~rows["id"].isin(first))
    rows = rows.sort_values(["is_later", "is_right"]).drop_duplicates("id")
    chosen = {}
    for position, transcript in zip(rows["id"].tolist(), rows["transcript"], strict=True):
        text = _abridged(str(transcript))
        room -= len(htmlsafe_json_dumps(text))
        if room < 0:
            break
        chosen[position] = text
    return chosen


def _abridged(text: str) -> str:
    """The prompt is at the start and the answer at the end, so the middle goes."""
    if len(text) <= _LONGEST:
        return text
    gap = f"[{len(text) - _LONGEST:,} characters are left out here. An export has them.]"
    return f"{text[: _LONGEST // 2]}\n\n{gap}\n\n{text[-_LONGEST // 2 :]}"
