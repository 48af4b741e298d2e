"""From a board's replies to a decision, whoever asked for them."""

import re
from collections import Counter
from collections.abc import Sequence

from engines.base import Decision
from engines.counters import CostCounter
from engines.llm.replies import ModelReply, NoMove, move_noun, read_answer, text_of
from scenarios.board import Board

USAGE_COUNTERS = (
    CostCounter("output_tokens", "Output tokens", "tokens"),
    CostCounter("input_tokens", "Input tokens", "tokens"),
    CostCounter("reasoning_tokens", "Reasoning tokens", "tokens"),
    CostCounter("cost_usd", "US dollars", "US dollars"),
)
NO_MOVE_COUNTERS = {
    NoMove.UNREADABLE: CostCounter("unreadable", "Unreadable", is_share=True),
    NoMove.EMPTY: CostCounter("empty", "Empty", is_share=True),
    NoMove.REFUSED: CostCounter("refused", "Refused", is_share=True),
    NoMove.CUT_OFF: CostCounter("cut_off", "Cut off", is_share=True),
}
COUNTERS = (*USAGE_COUNTERS, *NO_MOVE_COUNTERS.values())

# A transcript is made of sections, each under a heading such as "[reply 2 of 3: cell 4]".
_BEFORE_HEADING = re.compile(r"\n\n(?=\[(?:examples|prompt|thinking|reply)\b.{,50}\]\n)")
_MOST_SECTIONS = 500  # that are shortened one by one, since a reply can imitate headings
_SHORTEST_SECTION = 198  # characters, which hold a heading and a last line


def decision_from_text(reply: str, prompt: str | None = None) -> Decision:
    return recorded_decision(reply, Board.empty(), prompt)


def recorded_decision(reply: object, board: Board, prompt: str | None = None) -> Decision:
    """What `llm` would make of a reply that was recorded elsewhere, as text, parts or a chat."""
    question = f"[prompt]\n{prompt}" if prompt else "[the prompt was not recorded]"
    return decision_from(board, question, [ModelReply(text_of(reply))])


def decision_from(board: Board, question: str, replies: Sequence[ModelReply]) -> Decision:
    """Each reply is one vote. The transcript opens with `question`."""
    answers = [read_answer(reply, board.game) for reply in replies]
    votes = Counter(None if isinstance(answer, NoMove) else answer for answer in answers)
    verdicts = [
        f"no move, {NO_MOVE_COUNTERS[answer].title.lower()}"
        if isinstance(answer, NoMove)
        else f"{move_noun(board.game)} {answer}"
        for answer in answers
    ]
    return Decision(
        candidates=sorted(cell for cell in votes if cell is not None),
        costs=_costs(replies, answers),
        weights=votes if len(replies) > 1 else None,
        transcript=_transcript(question, replies, verdicts),
        message=_reasons(replies, answers),
    )


def abridged(transcript: str, longest: int) -> str:
    """Cut the middle out of each long section, so that it keeps its heading and its end.

    The result has at most `longest` characters, unless its sections need more: 200 each.
    """
    sections = _BEFORE_HEADING.split(transcript, maxsplit=_MOST_SECTIONS - 1)
    room = longest - 2 * (len(sections) - 1)
    for done, length in enumerate(sorted(map(len, sections))):
        share = room // (len(sections) - done)  # short sections leave their spare room to the rest
        if length > share:
            return "\n\n".join(_cut(each, max(share, _SHORTEST_SECTION)) for each in sections)
        room -= length
    return transcript


def _cut(section: str, longest: int) -> str:
    if len(section) <= longest:
        return section
    kept = longest // 2 - 22  # at each end, which leaves room for the note
    gap = f"[{len(section) - 2 * kept:,} characters are left out]"
    return f"{section[:kept]}\n{gap}\n{section[-kept:]}"


def _costs(replies: Sequence[ModelReply], answers: Sequence[int | NoMove]) -> dict[str, float]:
    """Usage over all the replies, and the share of them that each reason left without a move."""
    costs: dict[str, float] = {}
    usages = [reply.usage for reply in replies if not reply.error]  # an error comes with no count
    for counter in USAGE_COUNTERS:
        if usages and all(counter.name in usage for usage in usages):  # uncounted is not 0
            costs[counter.name] = sum(usage[counter.name] for usage in usages)
    for reason, counter in NO_MOVE_COUNTERS.items():
        costs[counter.name] = answers.count(reason) / len(answers)
    return costs


def _reasons(replies: Sequence[ModelReply], answers: Sequence[int | NoMove]) -> str | None:
    """Why there is no move; where the replies differ in that, how many had each reason."""
    counts = Counter(
        f"{answer.value}: {reply.error}" if reply.error else answer.value
        for reply, answer in zip(replies, answers, strict=True)
        if isinstance(answer, NoMove)
    )
    if len(counts) > 1:
        return "; ".join(f"{why} ({count} of {len(answers)})" for why, count in counts.items())
    return next(iter(counts), None)


def _transcript(question: str, replies: Sequence[ModelReply], verdicts: Sequence[str]) -> str:
    sections = [question]
    for number, (reply, verdict) in enumerate(zip(replies, verdicts, strict=True), 1):
        which = f" {number} of {len(replies)}" if len(replies) > 1 else ""
        if reply.thinking:
            sections.append(f"[thinking{which}]\n{reply.thinking}")
        heading = f"[reply{which}: {verdict}]" if which else "[reply]"
        text = f"The server sent this in its place: {reply.error}" if reply.error else reply.text
        sections.append(f"{heading}\n{text}")
    return "\n\n".join(sections)
