"""Made-up tables that several tests use."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

WORDS = ["=1+1", "#N/A", "-5 to 0", "@x", "<5", "a*", "ab", "[0,5)", "50%", "x|y", "<b>", "$a_{", "\\n & ^~", "é--{0}"]
WORDS += ['say "SORT(" .:', "</script>", "_x0041_", "<r>x</r>", "1. *a* `b` :x:"]
AWKWARD = pd.DataFrame(
    {"[α] =x_1": WORDS * 2, "x_1": [4, 5] * len(WORDS), "$a_{": [i % 3 > 0 for i in range(2 * len(WORDS))]}
)
AWKWARD["$a_{"] = AWKWARD["$a_{"].map({True: "+a", False: "<i>"})


def close(found, expected):
    assert_allclose(found, expected, atol=1e-9, rtol=0)


def tie_free_table(seed, rows, classes):
    """Values are exact in float32, which scikit-learn's trees use. 6,000 rows reach every way of summing cuts."""
    random = np.random.default_rng(seed)
    x = pd.DataFrame({name: random.permutation(4 * rows)[:rows] / 64 for name in "ab"})
    x = x.assign(c=random.integers(0, 4, rows), d=random.integers(0, 9, rows), e=random.integers(0, 400, rows))
    y = np.sin(6 * x.a / x.a.max()) + x.b / x.b.max() * x.c / 2 + x.d / 9 + x.e / 400 + random.normal(0, 0.7, rows)
    y = pd.qcut(y, classes, labels=False) if classes else y
    return x, y, random.uniform(0.5, 2, rows)


def small_table(seed, rows=40, classes=False):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(rows, 3)).round(1), columns=list("abc"))
    y = data.a * data.b + random.normal(size=rows)
    return data.assign(y=(y > 0).astype(int) if classes else y)


def random_table(random, options, words):
    """Unsorted rows with repeated values. Every category and class occurs among the training rows."""
    rows = 14
    training = np.random.RandomState(0).permutation(rows)[-3:]

    def drawn(choices):
        column = random.choice(choices, rows)
        column[random.permutation(training)[: len(choices)]] = choices
        return column

    table = {"a": random.integers(0, 6, rows), "b": random.normal(size=rows).round(2) + 0.0}
    table["c"] = drawn(["<5", "a*", "ab"]) if words else random.integers(-2, 3, rows) / 10
    if "weights" in options:
        table["w"] = random.choice([0, 0.5, 1, 1, 2, 3], rows)
        table["w"][training] = 1
    if options.get("gaps"):
        table["a"] = np.where(
            np.isin(np.arange(rows), random.permutation(rows)[: random.integers(1, 6)]), np.nan, table["a"]
        )
    if options.get("pool"):
        table |= {name: drawn(["no", "yes"]) for name in "abc"}
    numeric = options.get("convention") == "r2" or options.get("loss") in (
        "squared",
        "absolute",
        "huber",
        "quantile",
        "poisson",
    )
    table["y"] = (
        random.integers(0, 40, rows) / 4 if numeric else drawn(["no", "yes", "maybe"][: options.get("classes", 2)])
    )
    return pd.DataFrame(table)


def shaped_like(name):
    """Made-up rows, with as many different values in each column as the Heart or the Titanic teaching table has."""
    rows, distinct = {
        "heart": (303, [41, 2, 4, 50, 152, 2, 3, 91, 2, 40, 3, 4, 3]),
        "titanic": (891, [3, 2, 88, 7, 7, 248, 3]),
    }[name]
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"c{i}": random.permutation(np.arange(rows) % count) for i, count in enumerate(distinct)})
    table["c1"] = table.c1.map({0: "female", 1: "male"})
    return table.assign(
        y=(table.c0 / table.c0.max() + table.c2 / table.c2.max() + random.random(rows) > 1.5).astype(int)
    )
