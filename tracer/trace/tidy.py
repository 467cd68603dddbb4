"""The four tidy tables, complete at any size. They come in chunks, so that a CSV needs little memory."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats, Ints
from tracer.errors import TracerError
from tracer.methods.adaboost.loop import AdaRun, AdaStep
from tracer.methods.gradient.loop import GbmRun, GbmStep
from tracer.trace.run import Round, row_sets
from tracer.trace.story import METRIC_NAMES, SET_NAMES, AnyRun
from tracer.trees.grow import Stage
from tracer.trees.search import Candidates

Chunk = dict[str, NDArray[Any]]


def round_numbers(run: AnyRun) -> list[int]:
    """Including a last round whose learner was not kept."""
    numbers = [record.number for record in run.rounds]
    return [0, *numbers] if isinstance(run, GbmRun) and 0 not in numbers else numbers


def check_round(run: AnyRun, number: int | None) -> None:
    numbers = round_numbers(run)
    if number is not None and number not in numbers:
        raise TracerError(f"--round {number}: this run has rounds {numbers[0]} to {numbers[-1]}.")


def chunks(run: AnyRun, table: str, only: int | None) -> Iterator[Chunk]:
    """At least one chunk, so that even an empty table has its columns."""
    check_round(run, only)
    return {"summary": _summary, "splits": _splits, "candidates": _candidates, "rows": _rows}[table](run, only)


def labels(data: Dataset, codes: Ints) -> NDArray[Any]:
    alike = len({type(label) for label in data.classes}) == 1 and not isinstance(data.classes[0], str)
    return np.array(data.classes, dtype=None if alike else object)[codes]


def metric_names(run: AnyRun) -> list[str]:
    """Summary columns, such as "train_mse". A run that kept no learner has only its accuracy columns, empty."""
    found = next(iter(run.metrics_by_round.values()), [f"{rows}_accuracy" for rows in row_sets(run.data)])
    return [name for rows in SET_NAMES for metric in METRIC_NAMES if (name := f"{rows}_{metric}") in found]


def _summary(run: AnyRun, only: int | None) -> Iterator[Chunk]:
    metrics = run.metrics_by_round
    columns: Chunk = {"round": np.array(list(metrics), dtype=np.intp)}
    if isinstance(run, AdaRun):
        columns["error"] = np.array([record.error for record in run.kept])
        columns["alpha"] = np.array([record.alpha for record in run.kept])
    for name in metric_names(run):
        columns[name] = np.array([own[name] for own in metrics.values()])
    if run.data.held_out:
        columns["best"] = columns["round"] == run.best_round
    yield columns if only is None else {name: values[columns["round"] == only] for name, values in columns.items()}


def _split_columns(data: Dataset, number: int, nodes: Ints, features: Ints, thresholds: Floats) -> Chunk:
    category = np.full(len(nodes), None)
    is_category = np.array([bool(feature.categories) for feature in data.features])[features]
    for index in np.flatnonzero(is_category):
        category[index] = data.features[features[index]].categories[int(thresholds[index])]
    return {
        "round": np.full(len(nodes), number),
        "node": nodes,
        "feature": np.array([feature.name for feature in data.features], dtype=object)[features],
        "threshold": np.where(is_category, np.nan, thresholds),
        "category": category,
    }


def _splits(run: AnyRun, only: int | None) -> Iterator[Chunk]:
    # Every round gives a chunk, if an empty one, so that the table always has its columns.
    for record in run.rounds:
        tree = record.tree
        nodes = np.flatnonzero(~tree.is_leaf & record.kept & (only in (None, record.number)))
        chunk = _split_columns(run.data, record.number, tree.number[nodes], tree.feature[nodes], tree.threshold[nodes])
        chunk |= {"left_node": tree.number[tree.left[nodes]], "right_node": tree.number[tree.left[nodes]] + 1}
        if isinstance(run, GbmRun) and run.settings.sampling.max_features:
            chunk["features_drawn"] = np.array(features_drawn(run, record.number, tree.number[nodes]), dtype=object)
        yield chunk


def features_drawn(run: GbmRun, round_number: int, nodes: Ints) -> list[str]:
    draws = run.settings.sampling.draws(run.data, round_number)
    assert draws is not None
    names = np.array([feature.name for feature in run.data.features], dtype=object)
    return [", ".join(names[drawn]) for drawn in draws.features(nodes)]


def _steps(run: AnyRun, only: int | None) -> Iterator[AdaStep | GbmStep]:
    for step in run.steps():
        if only is not None and step.round.number > only:
            return
        if only in (None, step.round.number):
            yield step


def _candidates(run: AnyRun, only: int | None) -> Iterator[Chunk]:
    found_any = False
    for step in _steps(run, only):
        for stage in run.grower.stages(step.goal, step.draws):
            for found in stage.search.candidates() if stage.search else ():
                found_any = True
                yield _candidate_chunk(run.data, step.round, stage, found)
    if not found_any:
        none = np.zeros(0, dtype=np.intp)
        empty = _split_columns(run.data, 0, none, none, none * 1.0)
        yield empty | {"score": none * 1.0, "chosen": none > 0, "tied": none > 0}


def _candidate_chunk(data: Dataset, record: Round, stage: Stage, found: Candidates) -> Chunk:
    nodes = stage.searched[found.pop("slot")]
    chunk = _split_columns(data, record.number, record.tree.number[nodes], found.pop("feature"), found.pop("threshold"))
    # Under best-first growth a node's best split may never be made.
    chunk |= {"score": found.pop("score"), "chosen": found.pop("best") & ~record.tree.is_leaf[nodes]}
    del found["low"], found["high"]
    return chunk | {
        name: labels(data, values) if name.endswith("prediction") else values for name, values in found.items()
    }


def _rows(run: AnyRun, only: int | None) -> Iterator[Chunk]:
    data, rows = run.data, run.data.train
    steps: Iterable[AdaStep | GbmStep] = _steps(run, only)
    if isinstance(run, GbmRun) and only == 0 and run.settings.init != "tree":
        steps = [run.start_step()]
    for step in steps:
        chunk: Chunk = {"round": np.full(len(rows), step.round.number), "row": rows.numbers}
        if rows.names is not None:
            chunk["id"] = np.array(rows.names, dtype=object)
        chunk["target"] = labels(data, rows.y) if data.classes else rows.y
        chunk["leaf"] = step.round.tree.number[step.leaves]
        if isinstance(run, AdaRun) and isinstance(step, AdaStep):
            chunk |= _ada_rows(run, step)
        elif isinstance(run, GbmRun) and isinstance(step, GbmStep):
            chunk |= _gbm_rows(run, step)
        yield chunk if step.round.kept else {name: values[:0] for name, values in chunk.items()}


def _ada_rows(run: AdaRun, step: AdaStep) -> Chunk:
    y = run.data.train.y
    chunk = {
        "weight": step.weights,
        "prediction": labels(run.data, step.predictions),
        "missed": step.predictions != y,
        "error": step.weights * (step.predictions != y),
        "updated_weight": step.updated,
        "normalized_weight": step.normalized,
    }
    if step.score.ndim == 1:
        chunk |= {"target_sign": 2 * y - 1, "prediction_sign": 2 * step.predictions - 1, "score": step.score}
    else:
        chunk |= {f"score_{label}": votes for label, votes in enumerate(step.score)}
    return chunk | {"ensemble_prediction": labels(run.data, run.classify(step.score))}


def _gbm_rows(run: GbmRun, step: GbmStep) -> Chunk:
    output = step.round.values[step.leaves]
    chunk = {
        "previous_prediction": step.before,
        "residual": step.goal.target,
        "tree_output": output,
        "step": step.round.rate * output,
        "prediction": step.after,
    }
    if run.settings.loss.classifies:
        chunk["probability"] = run.probabilities(step.after)[1]
    if step.draws is not None and step.draws.rows is not None:
        chunk["sampled"] = step.draws.rows
    return chunk
