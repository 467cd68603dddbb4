"""Finds the boosted model inside a pipeline or a search, and makes it answer for the raw rows."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

from tracer.errors import TracerError
from tracer.importers.fitted import Answers, FittedModel, refuse, refuse_unfitted
from tracer.importers.reading import read_model


def read_wrapped(model: Any) -> FittedModel:
    """Of a model, bare or inside any number of pipelines and searches."""
    steps: list[Any] = []
    notes: list[str] = []
    while _is_a(model, "Pipeline") or _is_a(model, "BaseSearchCV"):
        _refuse_own_predictions(model)
        if _is_a(model, "Pipeline"):
            *earlier, model = (step for _, step in model.steps)
            steps += [step for step in earlier if hasattr(step, "transform")]  # not "passthrough", nor a sampler
        else:
            notes.append(_search_note(model))
            model = model.best_estimator_
    fitted = read_model(model)
    fitted = replace(fitted, unknown=[*notes, *fitted.unknown])
    if not steps:
        return fitted
    assert fitted.answers is not None  # only a file can lack them
    return replace(
        fitted,
        steps=deepcopy(steps),  # fitting the pipeline again would change its own
        feature_names=list(getattr(steps[0], "feature_names_in_", ())),
        feature_count=getattr(steps[0], "n_features_in_", None),
        spelt=str,
        rounds_whole_numbers=False,
        answers=Answers(*(call and partial(_after, steps, call) for call in fitted.answers)),  # type: ignore[arg-type]
    )


def _is_a(model: Any, name: str) -> bool:
    return any(kind.__name__ == name and kind.__module__.startswith("sklearn.") for kind in type(model).__mro__)


def _refuse_own_predictions(wrapper: Any) -> None:
    """The check asks the model inside, and so would not see what a subclass adds."""
    for kind in type(wrapper).__mro__:
        own = sorted(vars(kind).keys() & {"predict", "predict_proba"})
        if own and not kind.__module__.startswith(("sklearn.", "imblearn.")):
            refuse(kind.__name__, f"a {own[0]} method of its own", "Put its steps in a plain Pipeline.")


def _search_note(search: Any) -> str:
    name = type(search).__name__
    if not hasattr(search, "cv_results_"):
        refuse_unfitted(search)
    if not hasattr(search, "best_estimator_"):
        raise TracerError(f"This {name} kept no model, since it has refit=False. Fit it with refit=True.")
    settings = ", ".join(f"{key}={' '.join(str(value).split())}" for key, value in search.best_params_.items())
    return f"This is the best model of the {name}" + (f", with {settings}." if settings else ".")


def _after(steps: Sequence[Any], call: Callable[[Any], Any], X: Any) -> Any:
    X = deepcopy(X)  # a step may change its input, which is the user's own
    for step in steps:
        X = step.transform(X)
    return call(X)
