"""The Python functions that run a method. Their keywords are the command line's options, spelt out for editors.

An option that is None is not given, and so has the method's default.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Never

from tracer.api.docstrings import with_options
from tracer.api.resolve import run_method
from tracer.api.trace import Trace
from tracer.data.arrays import feature_frame, is_array, with_column
from tracer.data.sources import Source
from tracer.errors import TracerError
from tracer.methods import METHODS

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike


@with_options(METHODS["adaboost"].options)
def adaboost(
    data: Source | ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    rounds: int | None = None,
    learning_rate: float | None = None,
    depth: int | None = None,
    convention: Literal["standard", "textbook", "sklearn", "r2"] | None = None,
    example: str | None = None,
    target: str | None = None,
    leaves: int | None = None,
    min_leaf: int | None = None,
    criterion: Literal["error", "gini", "entropy"] | None = None,
    loss: Literal["linear", "square", "exponential"] | None = None,
    log_base: Literal["e", "10", "2"] | float | None = None,
    thresholds: Literal["midpoint", "observed", "grid"] | None = None,
    grid_steps: int | None = None,
    ties: Literal["first", "last"] | None = None,
    constant_learner: bool | None = None,
    pool: bool | None = None,
    pick: Literal["lowest", "furthest"] | None = None,
    resample: bool | None = None,
    draws: Sequence[Sequence[int]] | None = None,
    error_scale: Literal["weights", "rows"] | None = None,
    carry_digits: int | None = None,
    features: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    id: str | None = None,
    weights: str | ArrayLike | None = None,
    categorical: str | Sequence[str] | None = None,
    positive: str | float | None = None,
    sheet: str | int | None = None,
    range: str | None = None,
    no_header: bool | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    missing: Literal["fill", "drop", "error"] | None = None,
    holdout: float | None = None,
    test: Source | tuple[ArrayLike, ArrayLike] | None = None,
    seed: int | None = None,
    patience: int | None = None,
    tol: float | None = None,
    keep: Literal["best", "all"] | None = None,
    **unknown: Never,
) -> Trace:
    """Traces AdaBoost.

    Parameters
    ----------
    data : path, DataFrame or array-like, optional
        A table that has the target in it, or else X. Default: the textbook's ten rows.
    y : array-like, optional
        The target, when `data` is X.

    Returns
    -------
    Trace

    Examples
    --------
    >>> import tracer
    >>> trace = tracer.adaboost([[1], [2], [3], [4], [5]], ["no", "no", "yes", "yes", "no"], rounds=2)
    >>> trace.summary()[["round", "error", "alpha"]].round(3)
       round  error  alpha
    0      1   0.20  0.693
    1      2   0.25  0.549
    """
    return _trace("adaboost", **locals())


@with_options(METHODS["gbm"].options)
def gbm(
    data: Source | ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    rounds: int | None = None,
    learning_rate: float | None = None,
    depth: int | None = None,
    loss: Literal["squared", "absolute", "huber", "quantile", "poisson", "log", "exponential", "softmax"] | None = None,
    example: str | None = None,
    target: str | None = None,
    leaves: int | None = None,
    min_leaf: int | None = None,
    quantile: float | None = None,
    leaf_step: Literal["exact", "newton"] | None = None,
    init: Literal["constant", "zero", "tree"] | float | None = None,
    subsample: float | None = None,
    max_features: int | None = None,
    thresholds: Literal["midpoint", "observed"] | None = None,
    ties: Literal["first", "last"] | None = None,
    carry_digits: int | None = None,
    features: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    id: str | None = None,
    weights: str | ArrayLike | None = None,
    categorical: str | Sequence[str] | None = None,
    positive: str | float | None = None,
    sheet: str | int | None = None,
    range: str | None = None,
    no_header: bool | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    missing: Literal["fill", "drop", "error"] | None = None,
    holdout: float | None = None,
    test: Source | tuple[ArrayLike, ArrayLike] | None = None,
    seed: int | None = None,
    patience: int | None = None,
    tol: float | None = None,
    keep: Literal["best", "all"] | None = None,
    **unknown: Never,
) -> Trace:
    """Traces gradient boosting.

    Parameters
    ----------
    data : path, DataFrame or array-like, optional
        A table that has the target in it, or else X. Default: the quadratic example.
    y : array-like, optional
        The target, when `data` is X.

    Returns
    -------
    Trace

    Examples
    --------
    >>> import tracer
    >>> trace = tracer.gbm([[1], [2], [3], [4]], [1, 3, 9, 11], rounds=1, depth=1, learning_rate=0.5)
    >>> trace.rows(round=1)[["target", "residual", "tree_output", "prediction"]]
       target  residual  tree_output  prediction
    0     1.0      -5.0         -4.0         4.0
    1     3.0      -3.0         -4.0         4.0
    2     9.0       3.0          4.0         8.0
    3    11.0       5.0          4.0         8.0
    """
    return _trace("gbm", **locals())


@with_options(METHODS["xgboost"].options)
def xgboost(
    data: Source | ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    rounds: int | None = None,
    learning_rate: float | None = None,
    depth: int | None = None,
    loss: Literal["squared", "log", "softmax"] | None = None,
    reg_lambda: float | None = None,
    gamma: float | None = None,
    example: str | None = None,
    target: str | None = None,
    reg_alpha: float | None = None,
    min_child_weight: float | None = None,
    init: Literal["constant", "zero"] | float | None = None,
    subsample: float | None = None,
    max_features: int | None = None,
    gain: Literal["full", "half"] | None = None,
    ties: Literal["library", "first", "last"] | None = None,
    carry_digits: int | None = None,
    features: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    id: str | None = None,
    weights: str | ArrayLike | None = None,
    categorical: str | Sequence[str] | None = None,
    positive: str | float | None = None,
    sheet: str | int | None = None,
    range: str | None = None,
    no_header: bool | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    missing: Literal["fill", "drop", "error"] | None = None,
    holdout: float | None = None,
    test: Source | tuple[ArrayLike, ArrayLike] | None = None,
    seed: int | None = None,
    patience: int | None = None,
    tol: float | None = None,
    keep: Literal["best", "all"] | None = None,
    **unknown: Never,
) -> Trace:
    """Traces XGBoost's exact method.

    Parameters
    ----------
    data : path, DataFrame or array-like, optional
        A table that has the target in it, or else X. Default: StatQuest's regression example.
    y : array-like, optional
        The target, when `data` is X.

    Returns
    -------
    Trace

    Examples
    --------
    >>> import tracer
    >>> trace = tracer.xgboost([[10], [20], [25], [35]], [-10, 7, 8, -7], rounds=1, init=0.5, reg_lambda=0)
    >>> trace.splits()[["node", "threshold", "gain"]].round(2)
       node  threshold    gain
    0     1       15.0  120.33
    1     3       30.0  140.17
    """
    return _trace("xgboost", **locals())


def from_model(
    model: object,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    weights: str | ArrayLike | None = None,
    test: Source | tuple[ArrayLike, ArrayLike] | tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
    base_margin: ArrayLike | None = None,
) -> Trace:
    """Traces a fitted model: its own trees, with the working found from X and y.

    The trace's `notes` say what could not be recovered. A model that cannot be followed raises `TracerError`.

    Parameters
    ----------
    model : estimator, booster or path
        scikit-learn's AdaBoost, GradientBoosting or HistGradientBoosting; or XGBoost's or LightGBM's estimator,
        booster or saved file. An estimator may be inside a fitted Pipeline, GridSearchCV or RandomizedSearchCV.
    X : DataFrame, array-like or sparse matrix
        The rows that it was fitted to, in the form that it had them.
    y : array-like
        Their target.
    sample_weight : array-like, optional
        As given to its `fit`.
    weights : str or array-like, optional
        Another name for `sample_weight`. It may also name a column of X.
    test : path, DataFrame or tuple, optional
        Held-out rows. A tuple is (X, y), or beside `base_margin` (X, y, their base margin).
    base_margin : array-like, optional
        XGBoost's base_margin or LightGBM's init_score, as given to its `fit`.

    Returns
    -------
    Trace

    Examples
    --------
    >>> import tracer
    >>> from sklearn.ensemble import GradientBoostingRegressor
    >>> X, y = [[1], [2], [3], [4]], [1, 3, 9, 11]
    >>> model = GradientBoostingRegressor(n_estimators=2, max_depth=1).fit(X, y)
    >>> tracer.from_model(model, X, y).splits()[["round", "feature", "threshold"]]
       round feature  threshold
    0      1      x1        2.5
    1      2      x1        2.5
    """
    from tracer.api.resolve_model import open_model
    from tracer.importers.rows import GivenRows, model_frame
    from tracer.importers.wrappers import read_wrapped

    fitted = read_wrapped(model)
    if not (is_array(X) and is_array(y)) or (weights is not None and sample_weight is not None):
        raise TracerError("from_model takes X and y as its fit had them, and at most one set of weights.")
    train = GivenRows(X, base_margin)
    held_out = GivenRows(test)
    if isinstance(test, list):
        raise TracerError("test takes one set of held-out rows, as a tuple: test=(X_test, y_test).")
    if isinstance(test, tuple) and len(test) in (2, 3):
        held_out = GivenRows(test[0], *test[2:])
        test = test[:2]
    options = {"weights": sample_weight if weights is None else weights, "test": test}
    data, options = _joined(X, y, options, partial(model_frame, fitted))
    return Trace(open_model(model, fitted, data, options, train, held_out))


def _trace(method: str, data: Any, y: Any, unknown: dict[str, Any], **options: Any) -> Trace:
    if is_array(data) and y is None and not hasattr(data, "columns"):
        raise TracerError(f"An array has no column to predict. Give the target beside it: tracer.{method}(X, y).")
    if y is not None and (not is_array(data) or options["target"] is not None):
        raise TracerError("y goes with an X that is an array or a DataFrame. For a file, name the column with target=.")
    # An absent entry of a sparse matrix is what it is to the method's library, unless gaps are not to be kept.
    absent = math.nan if method == "xgboost" and options["missing"] is None else 0.0
    if is_array(data):
        data, options = _joined(data, y, options, partial(feature_frame, absent=absent))
    return Trace(replace(run_method(method, data, options | unknown), absent=absent))


def _joined(
    X: Any, y: Any, options: dict[str, Any], as_frame: Callable[[Any, Sequence[str]], pd.DataFrame]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """One table, and options that name its columns in place of holding arrays."""
    features = as_frame(X, ())
    data = features
    named = dict(options)
    if y is not None:
        data, named["target"] = with_column(features, y, "y", "y")
        if isinstance(test := options["test"], tuple) and len(test) == 2:
            held_out, name = with_column(as_frame(test[0], list(features.columns)), test[1], "y", "the held-out y")
            named["test"] = held_out.rename(columns={name: named["target"]})
    if is_array(options["weights"]):
        data, named["weights"] = with_column(data, options["weights"], "weight", "the weights")
    return data, named
