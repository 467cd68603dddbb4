"""scikit-learn's AdaBoost, GradientBoosting and HistGradientBoosting, for classes and for numbers."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats
from tracer.importers.category_search import HistogramBoostingSearch
from tracer.importers.fitted import (
    BINS,
    CONSTRAINTS,
    FEATURES_DRAWN,
    ROWS_DRAWN,
    UNKNOWN_ROWS,
    Answers,
    Categories,
    FittedModel,
    Nodes,
    float32_limit,
    groups_at,
    read_class_weight,
    refuse,
    refuse_unfitted,
    restraints,
    set_bits,
)
from tracer.importers.libraries.objectives import gradient_boosting_objective, histogram_objective
from tracer.importers.libraries.records import gradient_boosting_record, histogram_record


def read_scikit_learn(model: Any) -> FittedModel | None:
    """None for any other kind of model."""
    for kind in type(model).__mro__:
        if kind.__module__.startswith("sklearn.") and kind.__name__ in _READERS:
            if not (hasattr(model, "estimators_") or hasattr(model, "_predictors")):
                refuse_unfitted(model)
            return _READERS[kind.__name__](model)
    return None


def _described(model: Any) -> dict[str, Any]:
    names = list(getattr(model, "feature_names_in_", ()))
    labels = list(getattr(model, "classes_", ()))
    return {
        "name": type(model).__name__,
        "feature_count": model.n_features_in_,
        "feature_names": names,
        "classes": len(labels),
        "labels": labels,
        "own_importance": "total gain" if hasattr(type(model), "feature_importances_") else "",
        "answers": Answers(model.predict_proba, model.predict) if labels else Answers(model.predict),
    }


def _nodes(estimator: Any, output: NDArray[Any]) -> Nodes:
    """The library rounds a row to float32, and compares that with a float64 threshold."""
    tree = estimator.tree_
    rounded = estimator.tree_.threshold.astype(np.float32)
    greatest = np.where(rounded > tree.threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    cost = tree.weighted_n_node_samples * tree.impurity / tree.weighted_n_node_samples[0]
    return Nodes(
        left=tree.children_left,
        right=tree.children_right,
        feature=tree.feature,
        threshold=tree.threshold,
        limit=float32_limit(greatest),
        gaps_left=np.ones(tree.node_count, dtype=bool),
        output=output,
        gain=cost - cost[tree.children_left] - cost[tree.children_right],
        mass=tree.n_node_samples,
        cover=tree.weighted_n_node_samples,
    )


def _valued(estimator: Any) -> Nodes:
    return _nodes(estimator, estimator.tree_.value[:, 0, 0])


def _tree_restraints(tree: Any) -> dict[str, object]:
    return {
        FEATURES_DRAWN: tree.max_features_ < tree.n_features_in_,
        "its thresholds were drawn at random": tree.splitter == "random",
        "its leaves must have a least weight": tree.min_weight_fraction_leaf,
        "its trees weigh the classes": getattr(tree, "class_weight", None),
        "its trees score splits by another criterion": tree.criterion in ("absolute_error", "poisson"),
    }


def _tree_options(model: Any, tree: Any) -> dict[str, Any]:
    """The least leaf may be given as a share of the rows."""
    least = tree.min_samples_leaf
    rows = tree.tree_.n_node_samples[0]
    return {"learning_rate": model.learning_rate, "min_leaf": least if least >= 1 else math.ceil(least * rows)}


def _first_tree(model: Any) -> Any:
    if not hasattr(first := model.estimators_[0], "tree_"):
        refuse(type(model).__name__, f"{type(first).__name__} as its learner", "Boost decision trees.")
    return first


def _adaboost_classifier(model: Any) -> FittedModel:
    first = _first_tree(model)
    if getattr(model, "algorithm", "") == "SAMME.R":
        refuse("AdaBoostClassifier", "the algorithm SAMME.R", 'Fit it with algorithm="SAMME".')
    criterion = "gini" if first.criterion == "gini" else "entropy"
    return FittedModel(
        **_described(model),
        method="adaboost",
        options={"convention": "sklearn", "criterion": criterion, **_tree_options(model, first)},
        rounds=[[_nodes(tree, tree.tree_.value[:, 0].argmax(axis=1))] for tree in model.estimators_],
        alphas=model.estimator_weights_.tolist(),
        restraints=restraints(_tree_restraints(first) | {"its trees weigh the classes": first.class_weight}),
        unknown=["Its trees have a class_weight, which the candidates and sums leave out."] * bool(first.class_weight),
        has_usual_leaves=not first.class_weight,
    )


def _adaboost_regressor(model: Any) -> FittedModel:
    first = _first_tree(model)
    is_seeded = isinstance(model.random_state, Integral)
    unseeded = (
        "The model's random_state is not a number, so its draws cannot be had again. Candidates and sums are worked "
        "out from all the rows, by their weights."
    )
    seed = {"seed": int(model.random_state)} if is_seeded else {"resample": False}
    reasons = {ROWS_DRAWN: not is_seeded, "its leaves must have more draws": first.min_samples_leaf != 1}
    return FittedModel(
        **_described(model),
        method="adaboost",
        options={"convention": "r2", "loss": model.loss, "learning_rate": model.learning_rate, **seed},
        rounds=[[_valued(tree)] for tree in model.estimators_],
        alphas=model.estimator_weights_.tolist(),
        mass_is="weight" if is_seeded else "rows",
        share=1.0 if is_seeded else None,
        restraints=restraints(_tree_restraints(first) | reasons),
        unknown=[] if is_seeded else [unseeded],
    )


def _gradient_boosting(model: Any) -> FittedModel:
    first = model.estimators_[0, 0]
    if model.init not in (None, "zero"):
        refuse(type(model).__name__, "a model of its own as its start", "Fit it with init=None.")
    options = {**gradient_boosting_objective(model), "init": model.init or "constant", **_tree_options(model, first)}
    share = model.subsample * (1 if model.n_iter_no_change is None else 1 - model.validation_fraction)
    return FittedModel(
        **_described(model),
        method="gbm",
        options=options,
        rounds=[list(map(_valued, trees)) for trees in model.estimators_],
        start=np.zeros(model.estimators_.shape[1]) if model.init else _start(model.init_, options["loss"]),
        share=share,
        restraints=restraints(_tree_restraints(first) | {ROWS_DRAWN: share < 1}),
        unknown=[UNKNOWN_ROWS] if share < 1 else [],
        record=gradient_boosting_record(model),
    )


def _start(constant: Any, loss: str) -> Floats:
    if not hasattr(constant, "class_prior_"):
        return np.ravel(constant.constant_).astype(float)
    least = np.finfo(float).eps
    logs = np.log(np.clip(constant.class_prior_, least, 1 - least))
    return np.asarray(logs - logs.mean() if loss == "softmax" else np.diff(logs) / (2 if loss == "exponential" else 1))


def _histogram_boosting(model: Any) -> FittedModel:
    """The library has no public view of these trees. Every import checks its predictions, which would show a change."""
    objective = histogram_objective(model)
    categories = _histogram_categories(model)
    # Its trees number the categorical features first.
    features = np.array(sorted(range(model.n_features_in_), key=lambda feature: feature not in categories.lists))

    def nodes(tree: Any) -> Nodes:
        own = tree.nodes
        splits = np.flatnonzero((own["is_categorical"] > 0) & (own["is_leaf"] == 0)).tolist()
        groups = {node: set_bits(tree.raw_left_cat_bitsets[own["bitset_idx"][node]]) for node in splits}
        return Nodes(
            left=np.where(own["is_leaf"], -1, own["left"].astype(np.intp)),
            right=own["right"].astype(np.intp),
            feature=features[own["feature_idx"]],
            threshold=own["num_threshold"],
            limit=own["num_threshold"],
            gaps_left=own["missing_go_to_left"] > 0,
            output=own["value"] / model.learning_rate,
            gain=np.append(np.nan, own["gain"][1:]),  # at the root, it does not subtract the similarity of the whole
            mass=own["count"],
            cover=own["count"].astype(float),
            group=groups_at(len(own), groups),
        )

    share = 1 - (model.validation_fraction or 0) if model.do_early_stopping_ else 1
    described = _described(model)
    if objective["loss"] == "poisson":
        described["answers"] = Answers(lambda X: np.log(model.predict(X)))
    reasons = {
        BINS: True,
        FEATURES_DRAWN: model.max_features < 1,
        CONSTRAINTS: model.monotonic_cst is not None or model.interaction_cst is not None,
    }
    # It sets no rows aside if its fit was given an X_val, and does not record whether it was.
    on_all_rows = {"share": 1.0, "restraints": restraints(reasons), "unknown": []}
    return FittedModel(
        **described,
        method="xgboost",
        options={
            **objective,
            "learning_rate": model.learning_rate,
            "reg_lambda": model.l2_regularization,
            "min_child_weight": 1e-3,  # fixed in the library
            "min_leaf": model.min_samples_leaf,
        },
        rounds=[list(map(nodes, own)) for own in model._predictors],
        class_weights=read_class_weight(getattr(model, "class_weight", None), range(described["classes"])),
        start=model._baseline_prediction.ravel(),
        takes_gaps=True,
        cover_is="count",
        categories=categories,
        softmax_hessian=1,
        share=share if 0 < share <= 1 else None,  # the rows set aside may be given as a count
        restraints=restraints(reasons | {"it set some rows aside, to stop early": share != 1}),
        unknown=[UNKNOWN_ROWS] if share != 1 else [],
        has_usual_leaves=model.monotonic_cst is None,
        record=histogram_record(model),
        alternatives=[on_all_rows] if share != 1 else [],
    )


def _histogram_categories(model: Any) -> Categories:
    if model.is_categorical_ is None:
        return Categories()
    columns = np.flatnonzero(model.is_categorical_).tolist()
    found = model._preprocessor.named_transformers_["encoder"].categories_
    lists = [[value for value in own.tolist() if value == value] for own in found]  # without NaN
    return Categories(
        searches=dict.fromkeys(columns, HistogramBoostingSearch()),
        lists=dict(zip(columns, lists, strict=True)),
        arrays_hold_codes=False,
    )


_READERS: dict[str, Callable[[Any], FittedModel]] = {
    "AdaBoostClassifier": _adaboost_classifier,
    "AdaBoostRegressor": _adaboost_regressor,
    "BaseGradientBoosting": _gradient_boosting,
    "BaseHistGradientBoosting": _histogram_boosting,
}
