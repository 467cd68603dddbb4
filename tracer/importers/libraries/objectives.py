"""Each library's objectives, as the options of the method that shows them."""

from functools import partial
from typing import Any

import numpy as np

from tracer.errors import quoted
from tracer.importers.fitted import refuse
from tracer.methods.gradient.losses import quantile_rules
from tracer.methods.gradient.losses.loss import Loss
from tracer.methods.gradient.losses.sided_objectives import LibraryAbsolute, LibraryQuantile, LowerAbsolute
from tracer.methods.gradient.losses.smooth_objectives import (
    ClippedHuber,
    LibraryPoisson,
    PseudoHuber,
    SmoothedAbsolute,
    SmoothedQuantile,
)
from tracer.trace.options import Options

_HISTOGRAM = {
    "squared_error": "squared",
    "absolute_error": "absolute",
    "quantile": "quantile",
    "poisson": "poisson",
    "log_loss": "log",
}
_XGBOOST = {
    "reg:squarederror": "squared",
    "reg:absoluteerror": "absolute",
    "reg:pseudohubererror": "huber",
    "reg:quantileerror": "quantile",
    "count:poisson": "poisson",
    "binary:logistic": "log",
    "multi:softprob": "softmax",
    "multi:softmax": "softmax",
}
_LIGHTGBM = {
    "regression": "squared",
    "regression_l1": "absolute",
    "huber": "huber",
    "quantile": "quantile",
    "poisson": "poisson",
    "binary": "log",
    "multiclass": "softmax",
}


def as_typed(float32: Any) -> float:
    return float(str(np.float32(float32)))


def _loss(model: str, kind: str, name: object, losses: dict[str, str]) -> str:
    """Our name for it. `kind` is what the library calls a loss."""
    if not isinstance(name, str) or name not in losses:
        own = quoted(name if isinstance(name, str) else type(name).__name__)
        refuse(model, f"the {kind} {own}", f"Those that can are {', '.join(losses)}.")
    return losses[name]


def _in_the_form(loss: str, form: type[Loss], **fields: Any) -> Options:
    return {"loss": loss, "loss_for_data": partial(form.for_data, **fields)}


def _sided(loss: str, quantile: float | None, **fields: Any) -> Options:
    if loss == "absolute":
        return _in_the_form(loss, LibraryAbsolute, **fields)
    return _in_the_form(loss, LibraryQuantile, quantile=quantile, **fields)


def gradient_boosting_objective(model: Any) -> Options:
    if model.loss == "absolute_error":
        return _in_the_form("absolute", LowerAbsolute)
    if model.loss in ("huber", "quantile"):
        return {"loss": model.loss, "quantile": model.alpha}
    if model.loss == "log_loss":
        return {"loss": "softmax" if model.estimators_.shape[1] > 1 else "log"}
    return {"loss": "squared" if model.loss == "squared_error" else model.loss}


def histogram_objective(model: Any) -> Options:
    loss = _loss(type(model).__name__, "loss", model.loss, _HISTOGRAM)
    if loss in ("absolute", "quantile"):
        return _sided(loss, model.quantile, rule=quantile_rules.SCIKIT_LEARN, ties_are_below=True)
    if loss == "poisson":
        return _in_the_form(loss, LibraryPoisson)
    return {"loss": "softmax" if model.n_trees_per_iteration_ > 1 else loss}


def xgboost_objective(objective: dict[str, Any], is_since_3_4: bool) -> Options:
    """`objective` is as the model saves it. Release 3.4 changed several rules."""
    loss = _loss("XGBoost", "objective", objective["name"], _XGBOOST)
    rules = {"cap_omits_alpha": not is_since_3_4, "root_needs_cover": not is_since_3_4}
    return {**rules, **_xgboost_loss(loss, objective, is_since_3_4)}


def _xgboost_loss(loss: str, objective: dict[str, Any], is_smoothed: bool) -> Options:
    if loss == "huber":
        delta = as_typed(objective["pseudo_huber_param"]["huber_slope"])
        return _in_the_form(loss, PseudoHuber, delta=delta, delta_name="huber_slope")
    if loss == "poisson":  # one setting both inflates the hessians and caps the leaves
        step = as_typed(objective["poisson_regression_param"]["max_delta_step"])
        return {**_in_the_form(loss, LibraryPoisson, damping=step, damping_name="max_delta_step"), "cap": step}
    if loss not in ("absolute", "quantile"):
        return {"loss": loss}

    quantile = None
    if loss == "quantile":
        first, *others = objective["quantile_loss_param"]["quantile_alpha"].strip("[]() ,").split(",")
        if others:
            refuse("XGBoost", "several quantiles", "Fit a model for each quantile_alpha.")
        quantile = as_typed(first)
    if not is_smoothed:
        return _sided(loss, quantile, rule=quantile_rules.XGBOOST, has_float32_targets=True, has_float32_scores=True)
    if loss == "absolute":
        return _in_the_form(loss, SmoothedAbsolute)
    return _in_the_form(loss, SmoothedQuantile, quantile=quantile)


def lightgbm_objectives(objective: str, settings: dict[str, str], release: tuple[int, ...] | None) -> list[Options]:
    """Under the rules of each release that differs, the likeliest first. A model does not record its release."""
    loss = _loss("LightGBM", "objective", objective, _LIGHTGBM)
    if loss == "huber":
        return [_in_the_form(loss, ClippedHuber, delta=float(settings["alpha"]), delta_name="alpha")]
    if loss == "poisson":
        name = "poisson_max_delta_step"
        return [_in_the_form(loss, LibraryPoisson, damping=float(settings[name]), damping_name=name)]
    if loss not in ("absolute", "quantile"):
        return [{"loss": loss}]
    rules = {(4, 7): quantile_rules.LIGHTGBM_4_7, (4, 1): quantile_rules.LIGHTGBM_4_1, (): quantile_rules.LIGHTGBM_4_0}
    by_likelihood = sorted(rules, key=lambda since: release is not None and since > release)
    return [_sided(loss, float(settings["alpha"]), rule=rules[own], has_float32_targets=True) for own in by_likelihood]
