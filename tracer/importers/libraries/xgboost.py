"""XGBoost's models, from their JSON or its binary form, UBJSON."""

import json
import re
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from tracer.data.dataset import Floats
from tracer.errors import TracerError, quoted
from tracer.importers.category_search import XGBoostSearch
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
    read_scale_pos_weight,
    refuse,
    refuse_unfitted,
    restraints,
)
from tracer.importers.libraries.objectives import as_typed, xgboost_objective
from tracer.importers.libraries.records import xgboost_record
from tracer.importers.libraries.xgboost_penalties import Penalties, solved_penalties

_IMPORTANCES = {
    "gain": "mean gain",
    "total_gain": "total gain",
    "weight": "count of splits",
    "cover": "mean cover",
    "total_cover": "total cover",
}
_DEFAULTS = {"eta": 0.3, "lambda": 1, "alpha": 0, "gamma": 0, "subsample": 1}
_DEFAULTS |= {"min_child_weight": 1, "max_depth": 6, "max_delta_step": 0}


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
    fitted = _fitted(json.loads(text), config, is_estimator, model if is_estimator else None)
    answers = _estimator_answers(model, fitted.classes) if is_estimator else _booster_answers(model)
    importance = _IMPORTANCES[model.importance_type or "gain"] if is_estimator else ""
    return replace(fitted, answers=answers, own_importance=importance)


def read_xgboost_json(content: bytes) -> FittedModel:
    return _of_a_file(json.loads(content), content)


def read_xgboost_ubjson(content: bytes) -> FittedModel:
    from ubjson.decoder import loadb

    # Such a list takes no bytes an entry, so a damaged count could fill the memory. XGBoost writes none.
    if re.search(rb"\[\$[ZTF]#[iUIlL]", content):
        raise ValueError("a list without data")
    # This decoder reads past a list whose count is 0. XGBoost's own is no substitute: a file cut short can crash it.
    mended = re.sub(rb"(?<=[a-z]{3})\[#L\x00{8}", b"[]", content)
    return _of_a_file(loadb(mended, no_bytes=True, object_hook=_with_thresholds_as_typed), content)


def _with_thresholds_as_typed(part: dict[str, Any]) -> dict[str, Any]:
    """JSON has the shortest digits of each float32, and UBJSON the number itself."""
    if "split_conditions" in part:
        part["split_conditions"] = np.array(part["split_conditions"], dtype=np.float32).astype(str).astype(float)
    return part


def _of_a_file(saved: dict[str, Any], content: bytes) -> FittedModel:
    model = _fitted(saved, {}, is_estimator="scikit_learn" in saved["learner"]["attributes"])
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
    return replace(
        model, answers=_booster_answers(booster[: model.record.best] if model.record.keeps_best else booster)
    )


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


def _fitted(saved: dict[str, Any], config: dict[str, Any], is_estimator: bool, estimator: Any = None) -> FittedModel:
    """`config` has the settings of training, which a file lacks."""
    learner = saved["learner"]
    is_since_3_4 = saved["version"][:2] >= [3, 4]
    # A model that was loaded and saved again has the number of the release that saved it.
    objective, other = (xgboost_objective(learner["objective"], own) for own in (is_since_3_4, not is_since_3_4))
    loss, trees = objective["loss"], _checked_trees(learner)
    sizes, of_the_loss = learner["learner_model_param"], learner["objective"].get("reg_loss_param")
    given = config.get("tree_train_param", {})
    scores = max(int(sizes["num_class"]), 1)
    # After early stopping, an estimator predicts with the rounds up to its best, and a booster with them all.
    record = xgboost_record(learner["attributes"], len(trees) // scores, estimator, keeps_best=is_estimator)
    settings = {name: as_typed(given[name]) for name in _DEFAULTS if name in given}
    cap = settings.get("max_delta_step") or objective.get("cap", 0)
    claimed = Penalties(cap=cap)
    if settings:
        claimed = Penalties(settings["eta"], settings["lambda"], settings["alpha"], cap)

    # A booster that was loaded from a file reports the default settings, whatever it was trained with.
    was_set = any(settings[name] != _DEFAULTS[name] for name in settings if name != "max_delta_step")
    was_set |= cap != objective.get("cap", 0)
    is_renewed = loss in ("absolute", "quantile")
    penalties = claimed if was_set else solved_penalties(trees, claimed, is_renewed)
    is_recorded = bool(settings) and penalties == claimed
    is_constrained = "1" in given.get("monotone_constraints", "")
    has_usual_leaves = penalties is not None and not is_constrained
    unknown = []
    if penalties is None:
        penalties = Penalties(learning_rate=1, cap=cap)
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
        CONSTRAINTS: is_constrained,
    }
    nodes = [_nodes(tree, penalties.learning_rate) for tree in trees]
    options = {**penalties._asdict(), "min_child_weight": least_cover}
    return FittedModel(
        name="XGBoost",
        method="xgboost",
        options={**objective, **options},
        alternatives=[{"options": {**other, **options}}] if is_renewed else [],
        rounds=[nodes[first : first + scores] for first in range(0, len(nodes), scores)],
        feature_count=int(sizes["num_feature"]),
        feature_names=learner.get("feature_names", ()),
        classes={"log": 2, "softmax": scores}.get(loss, 0),
        class_weights=read_scale_pos_weight(as_typed(of_the_loss["scale_pos_weight"])) if of_the_loss else (),
        start=np.broadcast_to(_start(sizes["base_score"], loss), scores),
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
        record=record,
        has_usual_leaves=has_usual_leaves,
    )


def _start(base_score: str, loss: str) -> Floats:
    """It is saved as a prediction, which for two classes is a probability, and for counts a mean."""
    start = np.array(base_score.strip("[]").split(","), dtype=np.float32).astype(float)
    if loss == "log":
        start = start / (1 - start)
    return np.asarray(np.log(start) if loss in ("log", "poisson") else start)


def _checked_trees(learner: dict[str, Any]) -> list[dict[str, Any]]:
    booster = learner["gradient_booster"]
    kind = "dart" if "weight_drop" in booster.get("model", ()) else booster["name"]  # 3.4 saves dart as a gbtree
    if kind != "gbtree":
        refuse("XGBoost", f"the booster {quoted(kind)}", 'Fit it with booster="gbtree", and no dropout.')
    trees: list[dict[str, Any]] = booster["model"]["trees"]
    if int(booster["model"]["gbtree_model_param"]["num_parallel_tree"]) > 1:
        refuse("XGBoost", "a forest in each round", "Fit it with num_parallel_tree=1.")
    leaf_sizes = [int(tree["tree_param"]["size_leaf_vector"]) for tree in trees]
    if int(learner["learner_model_param"].get("num_target", 1)) > 1 or max(leaf_sizes, default=1) > 1:
        refuse("XGBoost", "several outputs in a leaf or a row", "Fit one target, with a tree for each class.")

    return trees


def _categories(learner: dict[str, Any], settings: dict[str, str]) -> Categories:
    """Since release 3.1, a model that was fitted to a DataFrame records its categories, and refuses any others."""
    columns = [column for column, kind in enumerate(learner.get("feature_types", ())) if kind == "c"]
    recorded = learner["gradient_booster"]["model"].get("cats", {}).get("enc")
    search = XGBoostSearch(int(settings.get("max_cat_to_onehot", 4)), int(settings.get("max_cat_threshold", 64)))
    return Categories(
        searches=dict.fromkeys(columns, search),
        lists={column: _category_list(recorded[column]) if recorded else [] for column in columns},
        unseen=None if recorded else -1,
    )


def _category_list(recorded: dict[str, Any]) -> list[Any]:
    values = list(recorded["values"])
    if "offsets" not in recorded:
        return values
    if not all(0 <= byte < 128 for byte in values):  # its offsets count characters, and so cut such names short
        return []
    return [bytes(values[start:end]).decode() for start, end in pairwise(recorded["offsets"])]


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
