"""From a board's replies to a decision, whoever asked for them."""

from collections import Counter
from collections.abc import Sequence

from engines.base import Decision
from engines.counters import CostCounter
from engines.llm.replies import ModelReply, NoMove, read_move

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


def decision_from_text(reply: str, prompt: str | None = None) -> Decision:
    """What `llm` would make of a reply that was recorded elsewhere."""
    question = f"[prompt]\n{prompt}" if prompt else "[the prompt was not recorded]"
    return decision_from(question, [ModelReply(reply)])


def decision_from(question: str, replies: Sequence[ModelReply]) -> Decision:
    """Each reply is one vote. The transcript opens with `question`."""
    moves = [read_move(reply) for reply in replies]
    votes = Counter(None if isinstance(move, NoMove) else move for move in moves)
    return Decision(
        candidates=sorted(cell for cell in votes if cell is not None),
        costs=_costs(replies, moves),
        weights=votes if len(replies) > 1 else None,
        transcript=_transcript(question, replies),
        message=_reasons(replies, moves),
    )


def _costs(replies: Sequence[ModelReply], moves: Sequence[int | NoMove]) -> dict[str, float]:
    """Usage over all the replies, and the share of them that each reason left without a move."""
    costs: dict[str, float] = {}
    usages = [reply.usage for reply in replies if not reply.error]  # an error comes with no count
    for counter in USAGE_COUNTERS:
        if usages and all(counter.name in usage for usage in usages):  # uncounted is not 0
            costs[counter.name] = sum(usage[counter.name] for usage in usages)
    for reason, counter in NO_MOVE_COUNTERS.items():
        costs[counter.name] = moves.count(reason) / len(moves)
    return costs


def _reasons(replies: Sequence[ModelReply], moves: Sequence[int | NoMove]) -> str | None:
    """Why there is no move; where the replies differ in that, how many had each reason."""
    counts = Counter(
        f"{move.value}: {reply.error}" if reply.error else move.value
        for reply, move in zip(replies, moves, strict=True)
        if isinstance(move, NoMove)
    )
    if len(counts) > 1:
        return "; ".join(f"{reason} ({count} of {len(moves)})" for reason, count in counts.items())
    return next(iter(counts), None)


def _transcript(question: str, replies: Sequence[ModelReply]) -> str:
    sections = [question]
    for number, reply in enumerate(replies, 1):
        which = f" {number} of {len(replies)}" if len(replies) > 1 else ""
        if reply.thinking:
            sections.append(f"[thinking{which}]\n{reply.thinking}")
        if reply.error:
            sections.append(f"[the server, in place of reply{which}]\n{reply.error}")
        else:
            sections.append(f"[reply{which}]\n{reply.text}")
    return "\n\n".join(sections)
