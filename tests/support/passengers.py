"""Made-up passengers, with text columns and gaps, and the pipelines that a lab would fit to them."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

PORTS = {"C": 1.2, "L": -0.2, "N": 0.3, "Q": -0.9, "S": -0.5, "T": 0.9, "V": 1.5}
NUMBERS, WORDS = ["age", "fare"], ["sex", "port"]


def passengers(rows=600, seed=0, gaps=True):
    """X, a number, and a class that follows from the number."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "ticket": [f"ticket-{number}" for number in range(rows)],
            "sex": random.choice(["female", "male"], rows),
            "age": random.integers(1, 70, rows).astype(float),
            "port": random.choice(list(PORTS), rows),
            "fare": random.lognormal(3, 0.8, rows).round(2),
            "deck": random.integers(0, 3, rows),
        }
    )
    score = (
        X.port.map(PORTS) + 1.5 * (X.sex == "female") - (X.age > 28) + 0.4 * np.log(X.fare / 20) + 0.5 * (X.deck == 1)
    )
    score = score.astype(float) + random.normal(0, 0.4, rows)
    if gaps:
        for name, effect in {"age": 0.9, "port": -0.7}.items():
            is_gap = random.random(rows) < 0.12
            X[name] = X[name].mask(is_gap)
            score += effect * is_gap
    return X, score, (score > score.median()).astype(int)


def with_categories(X):
    return X.drop(columns="ticket").astype(dict.fromkeys(WORDS, "category"))


def usual_steps(**options):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    return ColumnTransformer([("numbers", numbers, NUMBERS), ("words", words, WORDS)], **options)


def pipeline(model, steps=None):
    return Pipeline([("prepare", usual_steps() if steps is None else steps), ("model", model)])
