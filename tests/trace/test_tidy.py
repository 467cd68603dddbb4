"""The tidy tables say which nodes a split made, and which splits were made at all."""

import pandas as pd

import tracer

# The root cuts at 2.5. Splitting its right child gains 50, and its left child only 2.
STEPS = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0, 2, 100, 110]})


def test_node_k_has_the_children_2k_and_2k_plus_1():
    splits = tracer.gbm(STEPS, depth=2, rounds=1).splits()
    assert splits[["node", "left_node", "right_node"]].to_numpy().tolist() == [[1, 2, 3], [2, 4, 5], [3, 6, 7]]


def test_a_split_that_best_first_growth_passed_over_is_not_chosen():
    found = tracer.gbm(STEPS, leaves=3, rounds=1).candidates()
    assert found[found.node == 2].threshold.tolist() == [1.5]
    assert found[found.chosen][["node", "threshold"]].to_numpy().tolist() == [[1, 2.5], [3, 3.5]]


def test_released_columns_keep_their_places():
    released = ["round", "error", "alpha", "train_log_loss", "train_auc", "train_accuracy"]
    assert list(tracer.adaboost().summary()) == [*released, "bound"]
