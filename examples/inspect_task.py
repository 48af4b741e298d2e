"""An Inspect task, which puts a ladder to a model of any provider that Inspect has.

inspect eval examples/inspect_task.py -T game=5,5,4 -T suite=ladder:10 --model PROVIDER/MODEL
python examples/inspect_task.py logs/LOG.eval OUT    scores the log, as a run in the folder OUT
"""

import sys

import pandas as pd
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log

import harness


@task
def noughts(game: str | list[str] = "3,3,3", suite: str = "ladder:25", seed: int = 0) -> Task:
    game = game if isinstance(game, str) else ",".join(game)  # Inspect splits -T at commas
    rows = harness.positions(suite, game=game, seed=seed, prompts=True)
    samples = [Sample(row.prompt, id=row.board) for row in rows.itertuples()]
    return Task(samples, metadata={"game": game})


def score(log_file: str, out: str) -> pd.DataFrame:
    log = read_eval_log(log_file, resolve_attachments=True)
    if log.status != "success" or any(sample.error for sample in log.samples):
        sys.exit(f"{log_file} lacks replies, which is no fault of the model's: inspect eval-retry.")
    replies = pd.DataFrame(
        {
            "board": sample.id,
            "prompt": sample.input,
            # An answer in a reply that was cut off may be one that the model went on to reject.
            "reply": sample.output.completion if sample.output.stop_reason == "stop" else "",
        }
        for sample in log.samples
    )
    game, label = log.eval.metadata["game"], log.eval.model
    return harness.score(replies, game=game, reply_column="reply", label=label, out=out)


if __name__ == "__main__":
    print(score(*sys.argv[1:])[["accuracy", "deep_accuracy", "reach"]])
