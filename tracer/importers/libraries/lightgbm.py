"""LightGBM's models, from their text."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Ints
from tracer.errors import quoted
from tracer.importers.category_search import CategorySearch, LightGBMSearch
from tracer.importers.fitted import (
    BINS,
    CONSTRAINTS,
    FEATURES_DRAWN,
    ROWS_DRAWN,
    UNKNOWN_ROWS,
    Answers,
    Categories,
    ClassWeights,
    FittedModel,
    Nodes,
    groups_at,
    read_class_weight,
    read_scale_pos_weight,
    refuse,
    refuse_unfitted,
    restraints,
    set_bits,
)
from tracer.importers.libraries.objectives import lightgbm_objectives
from tracer.importers.libraries.records import lightgbm_record

_IMPORTANCES = {"split": "count of splits", "gain": "total gain"}
_IS_CATEGORICAL, _GAPS_LEFT = 1, 2  # bits of a split's decision_type; the two above them say what a gap is
_NOTHING_IS_A_GAP, _ZERO_IS_A_GAP = 0, 1


def read_lightgbm(model: Any) -> FittedModel | None:
    """Of an estimator or a booster. None for any other kind of model."""
    if not any(kind.__module__.startswith("lightgbm.") for kind in type(model).__mro__):
        return None
    if hasattr(model, "fit") and not model.__sklearn_is_fitted__():
        refuse_unfitted(model)
    booster = getattr(model, "booster_", model)
    if not hasattr(booster, "model_to_string"):
        return None
    import lightgbm

    release = tuple(map(int, re.findall(r"\d+", lightgbm.__version__)[:2]))
    fitted = _fitted(booster.model_to_string(), release)
    record = lightgbm_record(model, len(fitted.rounds))
    importance = _IMPORTANCES.get(getattr(model, "importance_type", ""), "")
    labels = list(getattr(model, "classes_", ()))
    class_weights = read_class_weight(model.class_weight if labels else None, labels)
    fitted = replace(fitted, labels=labels, class_weights=[*class_weights, *fitted.class_weights])
    return replace(fitted, answers=_answers(model), own_importance=importance, record=record)


def read_lightgbm_file(content: bytes) -> FittedModel:
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    model = _fitted(text)
    try:
        import lightgbm
    except ImportError:
        return replace(model, why_no_answers="LightGBM is not installed")
    return replace(model, answers=_answers(lightgbm.Booster(model_str=text)))


def _answers(model: Any) -> Answers:
    if hasattr(model, "classes_"):
        return Answers(model.predict_proba, model.predict)
    return Answers(partial(model.predict, raw_score=True))


def _fitted(text: str, release: tuple[int, ...] | None = None) -> FittedModel:
    body, tail = text.split("\nend of trees\n")
    head, *trees = (dict(line.partition("=")[::2] for line in part.splitlines()) for part in body.split("\nTree="))
    settings = dict(re.findall(r"^\[(\w+): (.*)\]$", tail, re.MULTILINE))
    objective = re.sub(r" (num_class:\d+|sigmoid:1)$", "", head.get("objective", "custom"))
    likeliest, *others = lightgbm_objectives(objective, settings, release)
    if settings["boosting"] not in ("gbdt", "goss"):
        refuse("LightGBM", f"the boosting {quoted(settings['boosting'])}", 'Fit it with boosting="gbdt".')

    scores = int(head["num_tree_per_iteration"])
    rate = float(settings["learning_rate"])
    names = head["feature_names"].split(" ")
    nodes = [_nodes(tree, rate) for tree in trees]
    share: float | None = float(settings["bagging_fraction"]) if int(settings["bagging_freq"]) > 0 else 1.0
    share = None if "goss" in (settings["boosting"], settings.get("data_sample_strategy")) else share
    searches = _searches(head, settings)
    is_constrained = "1" in settings["monotone_constraints"]
    is_smoothed = float(settings["path_smooth"]) > 0
    reasons = {
        BINS: True,
        f"a leaf must have about {settings['min_data_in_leaf']} rows": int(settings["min_data_in_leaf"]) > 1,
        ROWS_DRAWN: share != 1,
        FEATURES_DRAWN: min(float(settings[name]) for name in ("feature_fraction", "feature_fraction_bynode")) < 1,
        "its thresholds were drawn at random": settings["extra_trees"] == "1",
        CONSTRAINTS: is_constrained,
        "it gives up a feature below any node in which that had no useful cut": searches,
        "it draws each node's value toward its parent's": is_smoothed,
    }
    starts_at_zero = settings["boost_from_average"] == "0"
    categories = json.loads(tail.partition("\npandas_categorical:")[2] or "null")  # only Python writes this line
    options = {
        "init": "zero" if starts_at_zero else "constant",
        "learning_rate": rate,
        "reg_lambda": float(settings["lambda_l2"]),
        "reg_alpha": float(settings["lambda_l1"]),
        "min_child_weight": float(settings["min_sum_hessian_in_leaf"]),
        "cap": max(float(settings["max_delta_step"]), 0),
    }
    return FittedModel(
        name="LightGBM",
        method="xgboost",
        options={**options, **likeliest},
        alternatives=[{"options": {**options, **other}} for other in others],
        rounds=[nodes[first : first + scores] for first in range(0, len(nodes), scores)],
        feature_count=len(names),
        feature_names=[] if names == [f"Column_{index}" for index in range(len(names))] else names,
        spelt=lambda name: name.replace(" ", "_"),
        classes={"log": 2, "softmax": scores}.get(likeliest["loss"], 0),
        class_weights=_class_weights(settings) if likeliest["loss"] == "log" else (),
        start=np.zeros(scores) if starts_at_zero else None,
        takes_gaps=True,
        cover_is="count",
        rounds_whole_numbers=True,
        categories=Categories(searches=searches, unplaced_lists=categories or ()),
        base_margin_name="init_score",
        softmax_hessian=scores / max(scores - 1, 1),
        share=share,
        restraints=restraints(reasons),
        unknown=[UNKNOWN_ROWS] if share != 1 else [],
        has_usual_leaves=not (is_constrained or is_smoothed),
        answers=None,
    )


def _class_weights(settings: dict[str, str]) -> list[ClassWeights]:
    if settings["is_unbalance"] == "1":
        return [ClassWeights("is_unbalance", lambda counts: counts.max() / counts, move_the_start=False)]
    return read_scale_pos_weight(float(settings["scale_pos_weight"]))


def _searches(head: dict[str, str], settings: dict[str, str]) -> dict[int, CategorySearch]:
    """A categorical column's entry lists the codes that have bins, and −1 for the rest. A number's gives its range."""
    searches: dict[int, CategorySearch] = {}
    for column, entry in enumerate(head["feature_infos"].split(" ")):
        if entry.startswith("-1:"):
            bins = frozenset(map(int, entry.split(":")))
            searches[column] = LightGBMSearch(
                binned=bins - {-1},
                smoothing=float(settings["cat_smooth"]),
                cat_l2=float(settings["cat_l2"]),
                max_cat_to_onehot=int(settings["max_cat_to_onehot"]),
                max_cat_threshold=int(settings["max_cat_threshold"]),
                min_data_in_leaf=int(settings["min_data_in_leaf"]),
                min_data_per_group=int(settings["min_data_per_group"]),
            )
    return searches


def _nodes(tree: dict[str, str], rate: float) -> Nodes:
    """The library numbers splits from 0, and leaves from −1 downward. Here the leaves follow the splits."""

    def numbers(name: str, kind: type = float) -> NDArray[Any]:
        return np.array(tree.get(name, "").split(), dtype=kind)

    decisions = numbers("decision_type", int)
    thresholds = numbers("threshold")
    values = numbers("leaf_value")
    has_group = decisions & _IS_CATEGORICAL > 0
    bit_sets = np.split(numbers("cat_threshold", np.int64), numbers("cat_boundaries", int)[1:])
    groups = {node: set_bits(bit_sets[int(thresholds[node])]) for node in np.flatnonzero(has_group).tolist()}
    # Where training had no gaps, one counts as 0. Among categories, gaps always go right.
    gaps_left = np.where(decisions >> 2 == _NOTHING_IS_A_GAP, thresholds >= 0, decisions & _GAPS_LEFT > 0) & ~has_group
    if (decisions >> 2 == _ZERO_IS_A_GAP).any():
        refuse("LightGBM", "splits that take 0 for a gap", "Fit it with zero_as_missing=False.")
    if tree.get("is_linear") == "1":
        refuse("LightGBM", "linear models in its leaves", "Fit it with linear_tree=False.")

    def of_splits(own: NDArray[Any], in_leaves: float = 0) -> NDArray[Any]:
        return np.append(own, np.full(len(values), in_leaves, dtype=own.dtype))

    def children(name: str) -> Ints:
        return of_splits(np.where((own := numbers(name, int)) < 0, len(decisions) + ~own, own), -1)

    counts = np.append(numbers("internal_count"), np.resize(numbers("leaf_count"), len(values)))
    return Nodes(
        left=children("left_child"),
        right=children("right_child"),
        feature=of_splits(numbers("split_feature", int)),
        threshold=of_splits(thresholds),
        limit=of_splits(thresholds),
        gaps_left=of_splits(gaps_left),
        output=np.append(np.zeros(len(decisions)), values / rate),
        gain=of_splits(numbers("split_gain")),
        mass=counts,
        cover=counts,
        group=groups_at(len(counts), groups),
    )
