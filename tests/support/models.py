"""Models that the libraries have fitted."""

from functools import partial

import lightgbm
import numpy as np
import sklearn
import xgboost
from packaging.version import parse as parse_version
from samples import tie_free_table
from scipy.stats.mstats import mquantiles
from sklearn import ensemble, inspection
from sklearn.tree import DecisionTreeClassifier

# Before release 1.6, scikit-learn's default is SAMME.R.
_IS_SAMME_R = getattr(ensemble.AdaBoostClassifier(), "algorithm", "") == "SAMME.R"
AdaBoostClassifier = partial(ensemble.AdaBoostClassifier, **{"algorithm": "SAMME"} if _IS_SAMME_R else {})
_LIGHTGBM = {"n_estimators": 5, "num_leaves": 6, "verbose": -1, "n_jobs": 1}
_XGBOOST = {"n_estimators": 5, "max_depth": 3, "n_jobs": 1}
# By name: the classifier, the regressor, their settings, and whether they take gaps.
KINDS = {
    "adaboost": (
        AdaBoostClassifier,
        ensemble.AdaBoostRegressor,
        {"n_estimators": 5, "random_state": 1},
        False,
    ),
    "gradient": (
        ensemble.GradientBoostingClassifier,
        ensemble.GradientBoostingRegressor,
        {"n_estimators": 5, "random_state": 1},
        False,
    ),
    "histogram": (
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
        {"max_iter": 5, "max_depth": 3},
        True,
    ),
    "xgboost": (xgboost.XGBClassifier, xgboost.XGBRegressor, _XGBOOST, True),
    "lightgbm": (lightgbm.LGBMClassifier, lightgbm.LGBMRegressor, _LIGHTGBM, True),
}
DEEPER = DecisionTreeClassifier(max_depth=3)


def rows_for(kind, classes, seed=0, rows=300):
    """Unlike those of tie_free_table, these values are not exact in float32."""
    x, y, weight = tie_free_table(seed, rows, classes)
    x = x / 7
    return (
        x.mask(np.random.default_rng(seed).random(x.shape) < [0.15, 0, 0.1, 0, 0]) if KINDS[kind][3] else x,
        y,
        weight,
    )


def fitted(kind, classes, weighted=False, **settings):
    """The model, and its X, y and weights."""
    classifier, regressor, usual, _ = KINDS[kind]
    x, y, weight = rows_for(kind, classes)
    weight = weight if weighted else None
    return (classifier if classes else regressor)(**usual | settings).fit(x, y, sample_weight=weight), x, y, weight


def answers(model, x, classes):
    """Of a model or a trace."""
    return model.predict_proba(x) if classes else model.predict(x)


def partial_dependence(model, x, features, **options):
    """Release 1.10 takes other percentiles for its grid, so it is given the grid of the releases before it."""
    (feature,) = features
    values = x.iloc[:, feature] if isinstance(feature, int) else x[feature]
    if parse_version(sklearn.__version__) >= parse_version("1.10.dev0") and values.nunique() >= 100:
        options["custom_values"] = {feature: np.linspace(*mquantiles(values, [0.05, 0.95]), 100)}
    return inspection.partial_dependence(model, x, features, **options)
