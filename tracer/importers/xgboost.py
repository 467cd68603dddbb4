"""XGBoost's models, from their JSON."""

import json
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tracer.data.dataset import Floats
from tracer.errors import TracerError, quoted
from tracer.importers.category_search import XGBoostSearch
from tracer.importers.fitted import (
    BINS,
    FEATURES_DRAWN,
    ROWS_DRAWN,
    UNKNOWN_ROWS,
    Answers,
    Categories,
    FittedModel,
    Nodes,
    float32_limit,
    groups_at,
    refuse,
    refuse_unfitted,
    restraints,
)

_LOSSES = {
    "reg:squarederror": "squared",
    "binary:logistic": "log",
    "multi:softprob": "softmax",
    "multi:softmax": "softmax",
}
_IMPORTANCES = {
    "gain": "mean gain",
    "total_gain": "total gain",
    "weight": "count of splits",
    "cover": "mean cover",
    "total_cover": "total cover",
}
_TREES_READ_FOR_PENALTIES = 10
_DEFAULTS = {"eta": 0.3, "lambda": 1, "alpha": 0, "gamma": 0, "subsample": 1}
_DEFAULTS |= {"min_child_weight": 1, "max_depth": 6, "max_delta_step": 0}


class _Penalties(NamedTuple):
    learning_rate: float = 0.3
    reg_lambda: float = 1.0
    reg_alpha: float = 0.0


def read_xgboost(model: Any) -> FittedModel | None:
    """Of an estimator or a booster. None for any other kind of model."""
    if not any(kind.__module__.startswith("xgboost.") for kind in type(model).__mro__):
        return None
    booster = model
    is_estimator = hasattr(model, "get_booster")
    if is_estimator:
        if not model.__sklearn_is_fitted__():
            refuse_unfitted(model)
        if model.missing is not None and not np.isnan(model.missing):
            refuse("XGBoost", f"{model.missing:g} as its mark of a gap", "Put NaN in its place, and fit again.")
        booster = model.get_booster()
    elif not hasattr(model, "save_raw"):
        return None
    try:
        text = booster.save_raw("json")
    except ValueError:
        raise TracerError("This XGBoost booster has not been trained. Use xgboost.train first.") from None
    config = json.loads(booster.save_config())["learner"]["gradient_booster"]
    fitted = _fitted(json.loads(text)["learner"], config, is_estimator)
    answers = _estimator_answers(model, fitted.classes) if is_estimator else _booster_answers(model)
    importance = _IMPORTANCES[model.importance_type or "gain"] if is_estimator else ""
    return replace(fitted, answers=answers, own_importance=importance)


def read_xgboost_file(content: bytes) -> FittedModel:
    saved = json.loads(content)
    model = _fitted(saved["learner"], {}, is_estimator="scikit_learn" in saved["learner"]["attributes"])
    try:
        import xgboost
    except ImportError:
        return replace(model, why_no_answers="XGBoost is not installed")
    # A release cannot vouch for a later one's file: it may fail to load it, or misread its start.
    major, minor = saved["version"][:2]
    if [major, minor] > [int(part) for part in xgboost.__version__.split(".")[:2]]:
        why = f"The file is from XGBoost {major}.{minor}, and only {xgboost.__version__} is installed"
        return replace(model, why_no_answers=why)
    booster = xgboost.Booster(model_file=bytearray(content))
    return replace(model, answers=_booster_answers(booster[: len(model.rounds)] if model.rounds else booster))


def _booster_answers(booster: Any) -> Answers:
    import xgboost

    def scores(X: Any) -> Any:
        return booster.predict(xgboost.DMatrix(X, enable_categorical=True), output_margin=True, validate_features=False)

    return Answers(scores)


def _estimator_answers(model: Any, classes: int) -> Answers:
    """The features' names go unchecked, since an array has none."""
    if not classes or not hasattr(model, "predict_proba"):
        return Answers(partial(model.predict, output_margin=True, validate_features=False))

    def labels(X: Any) -> Any:
        found = model.predict(X, validate_features=False)
        return found.argmax(axis=1) if found.ndim > 1 else found  # a softmax of two classes gives them one-hot

    return Answers(partial(model.predict_proba, validate_features=False), labels)


def _fitted(learner: dict[str, Any], config: dict[str, Any], is_estimator: bool) -> FittedModel:
    """`config` has the settings of training, which a file lacks."""
    loss, trees = _checked(learner)
    sizes = learner["learner_model_param"]
    given = config.get("tree_train_param", {})
    scores = max(int(sizes["num_class"]), 1)
    # After early stopping, an estimator predicts with the rounds up to its best, and a booster with them all.
    if is_estimator and "best_iteration" in learner["attributes"]:
        trees = trees[: scores * (int(learner["attributes"]["best_iteration"]) + 1)]
    start = np.array(sizes["base_score"].strip("[]").split(","), dtype=np.float32).astype(float)
    settings = {name: _tidy(given[name]) for name in _DEFAULTS if name in given}
    claimed = _Penalties(settings["eta"], settings["lambda"], settings["alpha"]) if settings else _Penalties()

    # A booster that was loaded from a file reports the default settings, whatever it was trained with.
    was_set = bool(settings) and settings != _DEFAULTS
    penalties = claimed if was_set else _penalties(trees, claimed)
    is_recorded = bool(settings) and penalties == claimed
    unknown = []
    if penalties is None:
        penalties = _Penalties(learning_rate=1)
        unknown.append(
            "The model does not record its learning rate, λ or α, and its trees do not settle them. Leaf values are "
            "shown with the rate in them, and candidates are scored with λ = 1."
        )
    elif not is_recorded:
        unknown.append(
            "The model does not record its settings. Its learning rate, λ and α follow from its nodes' own values."
        )
    if not is_recorded:
        unknown.append("Nor does it record its least cover, its sampling or its bins. No candidate is excluded here.")
    share = settings["subsample"] if is_recorded else None
    least_cover = settings["min_child_weight"] if is_recorded else 0
    reasons = {
        BINS: "colmaker" not in config.get("gbtree_train_param", {}).get("updater", ""),
        ROWS_DRAWN: (share or 1) < 1,
        FEATURES_DRAWN: any(float(value) < 1 for name, value in given.items() if name.startswith("colsample")),
        "it caps each step, with max_delta_step": settings.get("max_delta_step"),
    }
    nodes = [_nodes(tree, penalties.learning_rate) for tree in trees]
    return FittedModel(
        name="XGBoost",
        method="xgboost",
        options={"loss": loss, **penalties._asdict(), "min_child_weight": least_cover},
        rounds=[nodes[first : first + scores] for first in range(0, len(nodes), scores)],
        feature_count=int(sizes["num_feature"]),
        feature_names=learner.get("feature_names", ()),
        classes={"squared": 0, "log": 2}.get(loss, scores),
        start=np.log(start / (1 - start)) if loss == "log" else np.broadcast_to(start, scores),
        takes_gaps=True,
        absent=np.nan,
        categories=_categories(learner, given),
        base_margin_name="base_margin",
        strict=True,
        mass_is="weight",
        share=share,
        restraints=restraints(reasons) if is_recorded else ["it may have used bins, sampling or a least cover"],
        unknown=unknown + [UNKNOWN_ROWS] * ((share or 1) < 1),
        answers=None,
        tolerance=1e-5,
    )


def _checked(learner: dict[str, Any]) -> tuple[str, list[dict[str, Any]]]:
    """The loss and the trees."""
    objective = learner["objective"]["name"]
    booster = learner["gradient_booster"]
    if objective not in _LOSSES:
        refuse("XGBoost", f"the objective {quoted(objective)}", f"The objectives that can are {', '.join(_LOSSES)}.")
    kind = "dart" if "weight_drop" in booster.get("model", ()) else booster["name"]  # 3.4 saves dart as a gbtree
    if kind != "gbtree":
        refuse("XGBoost", f"the booster {quoted(kind)}", 'Fit it with booster="gbtree", and no dropout.')
    trees = booster["model"]["trees"]
    if int(booster["model"]["gbtree_model_param"]["num_parallel_tree"]) > 1:
        refuse("XGBoost", "a forest in each round", "Fit it with num_parallel_tree=1.")
    leaf_sizes = [int(tree["tree_param"]["size_leaf_vector"]) for tree in trees]
    if int(learner["learner_model_param"].get("num_target", 1)) > 1 or max(leaf_sizes, default=1) > 1:
        refuse("XGBoost", "several outputs in a leaf or a row", "Fit one target, with a tree for each class.")

    return _LOSSES[objective], trees


def _categories(learner: dict[str, Any], settings: dict[str, str]) -> Categories:
    """Since release 3.1, a model that was fitted to a DataFrame records its categories, and refuses any others."""
    columns = [column for column, kind in enumerate(learner.get("feature_types", ())) if kind == "c"]
    recorded = learner["gradient_booster"]["model"].get("cats", {}).get("enc")
    search = XGBoostSearch(int(settings.get("max_cat_to_onehot", 4)), int(settings.get("max_cat_threshold", 64)))
    return Categories(
        searches=dict.fromkeys(columns, search),
        lists={column: _category_list(recorded[column]) if recorded else [] for column in columns},
        refuses_unseen=bool(recorded),
    )


def _category_list(recorded: dict[str, Any]) -> list[Any]:
    values = list(recorded["values"])
    if "offsets" not in recorded:
        return values
    if not all(0 <= byte < 128 for byte in values):  # its offsets count characters, and so cut such names short
        return []
    return [bytes(values[start:end]).decode() for start, end in pairwise(recorded["offsets"])]


def _tidy(float32: Any) -> float:
    """As it was typed."""
    return float(str(np.float32(float32)))


def _nodes(tree: dict[str, Any], rate: float) -> Nodes:
    """The library rounds a row to float32, and sends it left if it is below the threshold."""
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    places = zip(tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True)
    groups = {node: tree["categories"][first : first + size] for node, first, size in places}
    is_turned = np.array(tree["split_type"]) == 1  # it sends a group of categories right, and we send it left
    return Nodes(
        left=np.where(is_turned, tree["right_children"], tree["left_children"]),
        right=np.where(is_turned, tree["left_children"], tree["right_children"]),
        feature=np.array(tree["split_indices"]),
        threshold=np.array(tree["split_conditions"], dtype=float),  # JSON has the shortest digits of each float32
        limit=float32_limit(np.nextafter(conditions, np.float32(-np.inf))),
        gaps_left=np.array(tree["default_left"], dtype=bool) ^ is_turned,
        output=conditions.astype(float) / rate,
        gain=np.array(tree["loss_changes"]),
        mass=np.array(tree["sum_hessian"]),
        cover=np.array(tree["sum_hessian"]),
        group=groups_at(len(conditions), groups),
    )


def _penalties(trees: list[dict[str, Any]], claimed: _Penalties) -> _Penalties | None:
    """A node's G is −(w · (H + λ) + α · sign w), for its weight w, and is the sum of its children's.

    A leaf stores its w times the learning rate. So each split gives one equation in 1 / rate, λ / rate, λ and α.
    """
    terms = np.concatenate([_terms(tree) for tree in trees[:_TREES_READ_FOR_PENALTIES]], axis=1)
    if not terms.size or _solves(terms, claimed):
        return claimed
    solution, *_ = np.linalg.lstsq(terms[:, :, 1:].sum(axis=0), -terms[:, :, 0].sum(axis=0))
    per_rate, lambda_per_rate, _, alpha = solution
    if terms.shape[1] <= len(solution) or per_rate <= 0:
        return None
    estimates = 1 / per_rate, lambda_per_rate / per_rate, alpha
    as_typed = [round(float(f"{own:.4g}"), 4) for own in estimates]
    found = _Penalties(*(max(own, 0.0) for own in as_typed))
    return found if found.learning_rate and _solves(terms, found) else None


def _terms(tree: dict[str, Any]) -> Floats:
    """(3, splits, 5): for a split's node and its children, the constant and the factors of the four unknowns."""
    left, right, cover = (np.array(tree[name]) for name in ("left_children", "right_children", "sum_hessian"))
    is_leaf = left < 0
    w = np.where(is_leaf, 0, tree["base_weights"])
    shrunk = np.where(is_leaf, tree["split_conditions"], 0)
    of_node = np.column_stack([w * cover, shrunk * cover, shrunk, w, np.sign(w + shrunk)])
    splits = np.flatnonzero(~is_leaf)
    splits = splits[(of_node[np.array([splits, left[splits], right[splits]]), 4] != 0).all(axis=0)]  # α hides a small G
    return np.array([-of_node[splits], of_node[left[splits]], of_node[right[splits]]])


def _solves(terms: Floats, penalties: _Penalties) -> bool:
    rate, reg_lambda, alpha = penalties
    gradients = terms @ [1, 1 / rate, reg_lambda / rate, reg_lambda, alpha]
    return bool((np.abs(gradients.sum(axis=0)) <= 1e-4 * np.abs(gradients).sum(axis=0)).all())
