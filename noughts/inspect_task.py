"""The Inspect task `noughts/reach`, which puts a ladder to a model of any of Inspect's providers.

inspect eval noughts/reach -T game=connect4 --model PROVIDER/MODEL
noughts score logs/LOG.eval
"""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, grouped, scorer
from inspect_ai.solver import TaskState

import noughts
from engines.llm.inspect_log import reply_from
from engines.llm.replies import NoMove, read_answer
from scenarios.game import Game


@task
def reach(game: str | list[str] = "connect4", suite: str = "ladder:25", seed: int = 0) -> Task:
    """Positions that need more and more foresight, each with its optimal moves as the target."""
    # Inspect splits the value of -T at its commas.
    rules = Game.parse(game if isinstance(game, str) else ",".join(map(str, game)))
    rows = noughts.positions(suite, game=rules, seed=seed, prompts=True).to_dict("records")
    samples = [
        Sample(
            row["prompt"],
            target=[rules.move_name(cell) for cell in row["optimal_moves"]],
            id=row["board"],
            metadata={"depth": row["depth"], "game": rules.definition},
        )
        for row in rows
    ]
    return Task(samples, scorer=optimal_move(), metadata={"noughts_game": rules.definition})


@scorer(metrics=[grouped(accuracy(), "depth", name_template="depth {group_name}")])
def optimal_move() -> Scorer:
    """Reads a reply as `noughts score` will."""

    async def score(state: TaskState, target: Target) -> Score:
        game = Game(**state.metadata["game"])
        answer = read_answer(reply_from(state.output, transcript().events), game)
        if isinstance(answer, NoMove):
            return Score(value=INCORRECT, explanation=answer.value)
        return Score(value=CORRECT if str(answer) in target else INCORRECT, answer=str(answer))

    return score
