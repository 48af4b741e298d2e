"""A reward for training a language model on `noughts.problems`."""

from collections.abc import Iterable, Sequence
from functools import cache

from engines.llm.replies import ModelReply, read_answer, text_of
from scenarios.errors import InputError
from scenarios.game import STANDARD, Game


def reward(
    completions: Sequence[object],
    *,
    game: Sequence[str],
    optimal_moves: Sequence[Iterable[int] | str],
    **_: object,
) -> list[float]:
    """1 for each completion that answers with an optimal move, and 0 for any other.

    A completion is text or chat messages, and is read as `llm` reads a reply. `game` and
    `optimal_moves` are columns of the problems, with one item for each completion. Other keywords
    are ignored, so TRL's `GRPOTrainer` takes this function as it is.
    """
    rewards = []
    for completion, name, moves in zip(completions, game, optimal_moves, strict=True):
        rules = _game_named(name)
        cells = moves.split() if isinstance(moves, str) else moves  # CSV holds them as text
        right = [int(rules.move_name(int(cell))) for cell in cells]
        rewards.append(float(read_answer(ModelReply(text_of(completion)), rules) in right))
    return rewards


@cache
def _game_named(name: str) -> Game:
    try:
        return Game.parse(name)
    except InputError:  # a user's own game has no gravity, so its moves are named as in 3,3,3
        return STANDARD
