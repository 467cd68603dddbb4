"""Finds the reader for a model, or for a model's file."""

import os
import re
from codecs import BOM_UTF8
from typing import Any

from tracer.data.raw import MOST_BYTES, check_bytes
from tracer.errors import TracerError, checked_path
from tracer.importers.fitted import FittedModel
from tracer.importers.libraries.lightgbm import read_lightgbm, read_lightgbm_file
from tracer.importers.libraries.scikit_learn import read_scikit_learn
from tracer.importers.libraries.xgboost import read_xgboost, read_xgboost_json, read_xgboost_ubjson

_KINDS = "scikit-learn's AdaBoost, GradientBoosting and HistGradientBoosting, XGBoost and LightGBM"
_WAYS_IN = {
    "TransformedTargetRegressor": "Give its regressor_, with y as its transformer_ changes it.",
    "CalibratedClassifierCV": "Give the estimator of one of its calibrated_classifiers_, with the rows that it had.",
}
_HOW_TO_SAVE = 'Save it with XGBoost\'s save_model("model.json") or LightGBM\'s save_model("model.txt").'


def read_model(model: Any) -> FittedModel:
    fitted = _read_file(checked_path(model)) if isinstance(model, str | os.PathLike) else _read_object(model)
    if not fitted.rounds:
        raise TracerError(f"This {fitted.name} model has no trees. Fit it for a round or more.")
    return fitted


def _read_object(model: Any) -> FittedModel:
    if isinstance(model, type):
        raise TracerError(f"{model.__name__} is a class. Give a fitted model, such as {model.__name__}().fit(X, y).")
    for read in (read_scikit_learn, read_xgboost, read_lightgbm):
        if fitted := read(model):
            return fitted
    kind = type(model).__name__
    raise TracerError(f"A {kind} cannot be opened up. {_WAYS_IN.get(kind, f'The models that can are {_KINDS}.')}")


def _read_file(path: str) -> FittedModel:
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES + 1).removeprefix(BOM_UTF8)
    except OSError as error:
        raise TracerError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    check_bytes(path, len(content))
    if content.startswith(b"\x80") or path.lower().endswith((".pkl", ".pickle", ".joblib")):
        raise TracerError(
            f"{path} is a pickle, which is never loaded, since it could run any code. {_HOW_TO_SAVE} "
            "For scikit-learn's models, use tracer.from_model in Python."
        )
    readers = {
        rb'\s*\{\s*"learner"': read_xgboost_json,
        rb"\{L\x00{7}\x07learner": read_xgboost_ubjson,
        rb"tree\r?\n": read_lightgbm_file,
    }
    for opening, read in readers.items():
        if re.match(opening, content):
            try:
                return read(content)
            except TracerError:
                raise
            except Exception:  # each library has errors of its own
                raise TracerError(f"{path} is damaged or cut short. Save the model again.") from None
    raise TracerError(f"{path} is not XGBoost's JSON or UBJSON, or LightGBM's text. {_HOW_TO_SAVE}")
