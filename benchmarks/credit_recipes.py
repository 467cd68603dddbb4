"""Checks the credit recipes of docs/gradient-boosting.md: python benchmarks/credit_recipes.py credit_training.csv.gz"""

import sys

import pandas as pd

import tracer

TARGET = "SeriousDlqin2yrs"


def figures(path):
    """Each is a name, what we get, what is expected, and the tolerance."""
    from_a_tree = {"loss": "squared", "init": "tree", "depth": 4, "min_leaf": 10, "holdout": 0.3, "seed": 42}
    full, shrunk = (
        tracer.gbm(path, target=TARGET, rounds=20, learning_rate=rate, **from_a_tree).summary() for rate in (1, 0.05)
    )
    yield "rate 1: round of the best held-out AUC", full.holdout_auc.idxmax(), 5, 0
    yield "rate 1, round 5: held-out AUC", full.holdout_auc[5], 0.85548, 2e-4
    for name, summary, number, training, held_out in [
        ("rate 1", full, 0, 0.83095, 0.82781),
        ("rate 1", full, 20, 0.86780, 0.84911),
        ("rate 0.05", shrunk, 20, 0.85858, 0.85421),
    ]:
        yield f"{name}, round {number}: training AUC", summary.train_auc[number], training, 2e-4
        yield f"{name}, round {number}: held-out AUC", summary.holdout_auc[number], held_out, 2e-4

    sampled = {"depth": 13, "min_leaf": 10, "max_features": 2, "subsample": 0.7, "holdout": 0.3, "seed": 10}
    deep = tracer.gbm(path, target=TARGET, loss="log", learning_rate=0.05, rounds=100, **sampled).summary()
    yield "log loss, depth 13: held-out AUC", deep.holdout_auc[100], 0.8626, 2e-3

    table = pd.read_csv(path, index_col=0)
    six_leaves = {"test": table[100_000:], "rounds": 10, "leaves": 6, "min_leaf": 10, "learning_rate": 0.05}
    for loss, expected in {"squared": 0.8453054, "log": 0.8437083, "exponential": 0.8444706}.items():
        summary = tracer.gbm(table[:100_000], target=TARGET, loss=loss, **six_leaves).summary()
        yield f"six leaves, {loss} loss: held-out AUC", summary.holdout_auc[10], expected, 1e-6


def main(path):
    misses = 0
    for name, found, expected, tolerance in figures(path):
        close = abs(found - expected) <= tolerance
        misses += not close
        print(f"{name:45} {found:<10.7g} expected {expected:<10} {'ok' if close else 'OFF'}", flush=True)
    return misses > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
