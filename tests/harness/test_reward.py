import pytest
from hypothesis import given
from hypothesis import strategies as st

import noughts
from harness.reward import reward

JSON = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["assistant", "text", "Answer: 7"]),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["role", "content", "type", "text"]), inner)
    ),
    max_leaves=8,
)


def earned(completion, game="3,3,3", moves=(2, 5)):
    [value] = reward([completion], game=[game], optimal_moves=[moves])
    return value


@pytest.mark.parametrize(
    ("completion", "value"),
    [
        ("Answer: 2", 1),
        ("<think>Answer: 3</think>**Answer:** 5", 1),
        ([{"role": "assistant", "content": "Answer: 5"}], 1),
        ([{"role": "assistant", "content": "", "reasoning_content": "Answer: 5"}], 0),
        ("Answer: 3", 0),
        ("Answer: 99", 0),
        ("Answer: 2, 5", 0),
        ("Answer: 0 1 2 3 4 5 6 7 8", 0),
        ("\n".join(f"Answer: {cell}" for cell in range(9)), 0),
        ("Answer: 2\nAnswer: 5", 1),
        ("<think>Answer: 2", 0),
    ],
)
def test_only_one_optimal_answer_earns_a_reward(completion, value):
    assert earned(completion) == value


@given(JSON)
def test_no_completion_raises(completion):
    assert earned(completion, moves=[]) == 0


def test_under_gravity_the_answer_is_a_column_from_1():
    assert [earned(f"Answer: {n}", "connect4", [38]) for n in (3, 4, 38)] == [0, 1, 0]


def test_a_users_own_game_needs_no_file_and_moves_may_come_from_csv():
    assert earned("Answer: 12", "gone.toml", "3 12") == 1


def test_it_takes_the_keywords_that_trl_gives():
    rows = noughts.problems("3,4,3,gravity", 4, depths=[1, 2])
    columns = rows.drop(columns="prompt").to_dict("list")
    completions = [f"Answer: {cells[-1] % 4 + 1}" for cells in rows["optimal_moves"]]
    rewards = noughts.reward(
        prompts=list(rows["prompt"]),
        completions=completions,
        completion_ids=[[0]] * len(rows),
        trainer_state=None,
        **columns,
    )
    assert rewards == [1.0] * len(rows)
