"""From a board's replies to a decision, whoever asked for them."""

from collections import Counter
from collections.abc import Sequence

from engines.agents import cell_of_action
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


def recorded_decision(reply: object, board: Board, prompt: str | None = None) -> Decision:
    """What `llm` would make of a reply that was recorded elsewhere, as text, parts or a chat."""
    question = f"[prompt]\n{prompt}" if prompt else "[the prompt was not recorded]"
    return decision_from(board, question, [ModelReply(text_of(reply))])


def decision_from(board: Board, question: str, replies: Sequence[ModelReply]) -> Decision:
    """Each reply is one vote. The transcript opens with `question`."""
    answers = [read_answer(reply, board.game) for reply in replies]
    votes = Counter(_cell(board, answer) for answer in answers)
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


def _cell(board: Board, answer: int | NoMove) -> int | None:
    if isinstance(answer, NoMove):
        return None
    return cell_of_action(board, answer - 1) if board.game.gravity else answer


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
    """Each verdict stands in a heading, since the harness keeps those when it shortens a text."""
    sections = [question]
    for number, (reply, verdict) in enumerate(zip(replies, verdicts, strict=True), 1):
        which = f" {number} of {len(replies)}" if len(replies) > 1 else ""
        if reply.thinking:
            sections.append(f"[thinking{which}]\n{reply.thinking}")
        heading = f"[reply{which}: {verdict}]" if which else "[reply]"
        text = f"The server sent this in its place: {reply.error}" if reply.error else reply.text
        sections.append(f"{heading}\n{text}")
    return "\n\n".join(sections)
