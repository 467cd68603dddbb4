"""Reads what each library recorded of a fit: its validation curves, its best round and why it stopped."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tracer.errors import counted
from tracer.trace.record import Curve, Record

_RISING = ("auc", "average_precision", "r2", "map@", "ndcg@")  # LightGBM's metrics of which more is better
History = Mapping[str, Mapping[str, Sequence[float]]]  # by set of rows, then by metric, a value a round


def _curve(rows: str, metric: str, values: Any, first: int = 1) -> Curve:
    numbers = np.asarray(values, dtype=float)
    return Curve(rows, metric, np.where(np.isfinite(numbers), numbers, np.nan), first)


def _curves(history: History) -> list[Curve]:
    return [_curve(rows, metric, values) for rows, own in history.items() for metric, values in own.items() if values]


def _of_the_last_fit(curves: list[Curve], last_round: int) -> list[Curve]:
    """A fit that carried on from an earlier model has a record of only its own rounds."""
    return [replace(own, first=max(last_round - len(own.values), 0) + 1) for own in curves]


def _why_stopped(watched: str, best: int, tried: int) -> str:
    later = f", and did not improve in the next {counted(tried - best, 'round')}" if tried > best else ""
    return f"It stopped early: its {watched} was best at round {best}{later}."


def xgboost_record(attributes: Mapping[str, str], rounds: int, estimator: Any, keeps_best: bool) -> Record:
    """Only an estimator that was fitted in this process, or unpickled, has curves. Otherwise `estimator` is None."""
    curves = _of_the_last_fit(_curves(getattr(estimator, "evals_result_", {})), rounds)
    if "best_iteration" not in attributes:
        return Record(curves=curves)
    best = min(int(attributes["best_iteration"]) + 1, rounds)
    # By default it watches the last metric on the last set, but a callback may name another.
    best_score = float(attributes.get("best_score", "nan"))
    watched = next((own for own in curves[::-1] if np.isclose(own.at([best])[0], best_score, rtol=1e-9, atol=0)), None)
    record = Record(curves=curves, watched=watched, best=best, keeps_best=keeps_best)
    tried = max(rounds, record.last_round)
    if tried == best or (curves and len(curves[0].values) == estimator.get_num_boosting_rounds()):
        return record
    why = _why_stopped(watched.name if watched else "validation score", best, tried)
    if not keeps_best:
        why += " A booster predicts with all its rounds, unless it is given an iteration_range."
    if not curves:
        why += " The model does not record that score's curve: only a fitted estimator does."
    return replace(record, why_stopped=why)


def lightgbm_record(model: Any, rounds: int) -> Record:
    """Of an estimator or a booster. After early stopping, both have only the trees up to the best round."""
    booster = getattr(model, "booster_", model)
    curves = _curves(getattr(model, "evals_result_", {}))
    if booster.best_iteration <= 0:
        # It goes on measuring once no tree can split, though it adds no more.
        return Record(curves=_of_the_last_fit([replace(own, values=own.values[:rounds]) for own in curves], rounds))
    best = min(booster.best_iteration, rounds)
    if not curves:
        why = "It was fitted with early stopping, and has only the rounds up to its best."
        return Record(why_stopped=f"{why} A booster does not record its validation curve: only an estimator does.")

    # Any metric on any validation set can stop it. The scores of the best round show where the record starts.
    place = int(np.argmax(np.all([own.values == booster.best_score[own.rows][own.metric] for own in curves], axis=0)))
    curves = [replace(own, first=max(best - place, 1)) for own in curves]
    validating = [own for own in curves if own.rows != "training"] or curves
    watched = next((own for own in validating if _best_round(own) == best), validating[0])
    record = Record(curves=curves, watched=watched, best=best, keeps_best=True)
    if len(watched.values) == model.n_estimators:
        return record
    return replace(record, why_stopped=_why_stopped(watched.name, best, record.last_round))


def _best_round(curve: Curve) -> int:
    losses = -curve.values if curve.metric.startswith(_RISING) else curve.values
    return curve.first + int(np.argmin(np.nan_to_num(losses, nan=np.inf)))


def histogram_record(model: Any) -> Record:
    """Its scores start before the first tree, and more is better. So it stores a loss with a minus sign."""
    if not model.do_early_stopping_:
        return Record()
    metric = model.scoring if isinstance(model.scoring, str) else "score"
    sign = -1 if metric == "loss" else 1
    scores = {"train": model.train_score_, "validation": model.validation_score_}
    curves = [
        _curve(rows, metric, sign * own, model.n_iter_ + 1 - len(own)) for rows, own in scores.items() if len(own)
    ]
    watched = curves[-1]
    best = watched.first + int(np.argmax(np.nan_to_num(sign * watched.values, nan=-np.inf)))
    why = (
        f"It stopped early: in the last {counted(model.n_iter_no_change, 'round')}, its {watched.name} never beat "
        f"that of round {model.n_iter_ - model.n_iter_no_change} by more than {model.tol:g}. It keeps those rounds too."
    )
    return Record(curves=curves, watched=watched, best=best, why_stopped=why * (model.n_iter_ < model.max_iter))


def gradient_boosting_record(model: Any) -> Record:
    if model.n_estimators_ >= model.n_estimators or model.n_iter_no_change is None:
        return Record()
    return Record(
        why_stopped="It stopped early, when its loss on the rows that it set aside beat none of the previous "
        f"{counted(model.n_iter_no_change, 'round')} by more than {model.tol:g}. scikit-learn does not record that "
        "loss, so its curve cannot be shown."
    )
