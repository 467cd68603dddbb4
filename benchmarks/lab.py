"""Times what a lab does with a fitted model, as a share of that model's own fit: importing, explaining and showing it.

The data is made up. Times are CPU times on one thread, and each share is the median of turns taken in one run.
"""

import argparse
from functools import partial
from statistics import median

from speed import agreement, in_turn, ratio  # first, since it sets the threads

# isort: split
import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tracer


def houses(rows):
    """Shaped like the Boston housing data: 12 features, of which seven have only a few different values."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({f"fine{i}": random.normal(size=rows).round(3) for i in range(5)})
    for i, values in enumerate((2, 9, 26, 46, 66, 76, 81)):
        X[f"coarse{i}"] = random.integers(values, size=rows) * 1.0
    y = 22 + 5 * X.fine0 + 3 * np.sin(2 * X.fine1) + 2 * X.fine2 * X.coarse0 - X.coarse1 / 2
    return X, y + 2 * random.normal(size=rows)


def passengers(rows):
    """Shaped like the Titanic data: numbers, some with gaps, and two columns of words."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.uniform(1, 80, rows).round(), "fare": random.lognormal(3, 1, rows).round(2)})
    X = X.assign(sex=random.choice(["female", "male"], rows), port=random.choice(list("CQSTV"), rows))
    log_odds = 2 * (X.sex == "female") + X.port.isin(["C", "T"]) - X.age / 25
    y = (random.logistic(size=rows) < log_odds).astype(int)
    return X.assign(age=X.age.mask(random.random(rows) < 0.2)), y


def shown(trace):
    """As a notebook asks for it."""
    return trace._repr_html_()


def with_a_fresh_trace(model, X, y, uses, repeats):
    """The times of the fit, of from_model, and of each use in order. Nothing is kept from one turn to the next."""
    traces = []

    def opened():
        traces[:] = [tracer.from_model(model, X, y)]

    jobs = [partial(model.fit, X, y), opened, *(lambda use=use: use(traces[0]) for use in uses)]
    times, results = in_turn(jobs, repeats)
    return times, results[2:]


def report(name, ours, fit):
    print(f"  {name}: {ratio(ours, fit):.3f}x the fit ({median(ours):.3f} s against {median(fit):.2f} s)", flush=True)


def many_trees(repeats):
    print("GradientBoostingRegressor, 5,000 trees of depth 3 on 350 rows")
    model = GradientBoostingRegressor(n_estimators=5_000, learning_rate=0.001, max_depth=3, random_state=0)
    X, y = houses(350)
    uses = [lambda trace: trace.explain(1), shown]
    (fit, opening, explaining, showing), _ = with_a_fresh_trace(model, X, y, uses, repeats)
    report("from_model", opening, fit)
    report("explain", explaining, fit)
    report("the notebook's view, with its replay", showing, fit)
    report("explain and the view together (at most a third)", np.add(explaining, showing), fit)
    (fit, _, replaying), _ = with_a_fresh_trace(model, X, y, [tracer.Trace.summary], repeats)
    report("the replay alone, as summary()", replaying, fit)


def by_feature(repeats):
    """The first call on a trace, which has nothing prepared."""
    X, y = houses(350)
    seconds = {}
    for trees in (100, 1_000):
        print(f"GradientBoostingRegressor, {trees:,} trees of depth 6 on 350 rows")
        model = GradientBoostingRegressor(n_estimators=trees, learning_rate=1 / trees, max_depth=6, random_state=0)
        uses = [lambda trace: trace.explain(1, by="feature")]
        (fit, _, seconds[trees]), (parts,) = with_a_fresh_trace(model, X, y, uses, repeats)
        agreement("the sum of the SHAP values", parts.contribution.sum(), model.predict(X[:1]), 1e-9)
        report('explain(row, by="feature") (under a tenth)', seconds[trees], fit)
    print(f"Ten times the trees: {ratio(seconds[1_000], seconds[100]):.1f}x the time", flush=True)


def pipeline(repeats):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = ColumnTransformer([("numbers", numbers, ["age", "fare"]), ("words", OneHotEncoder(), ["sex", "port"])])
    model = make_pipeline(columns, GradientBoostingClassifier(random_state=0))
    for rows in (900, 100_000):
        print(f"A Pipeline that imputes, scales and encodes for GradientBoostingClassifier, on {rows:,} rows")
        (fit, opening), _ = with_a_fresh_trace(model, *passengers(rows), [], repeats)
        report("from_model", opening, fit)


JOBS = {job.__name__: job for job in (many_trees, by_feature, pipeline)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=JOBS, action="append")
    options = parser.parse_args()
    X, y = houses(20)
    shown(tracer.from_model(GradientBoostingRegressor(n_estimators=2).fit(X, y), X, y))  # loads every module
    print(f"Medians of {options.repeats} turns")
    for name in options.only or JOBS:
        JOBS[name](options.repeats)


if __name__ == "__main__":
    main()
