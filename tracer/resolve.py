"""Resolves names and options once, then reads the data and runs the algorithm."""

import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from tracer.data.dataset import Dataset
from tracer.data.prepare import prepare
from tracer.data.roles import DataOptions
from tracer.data.sources import Source, read_table
from tracer.data.target import Task
from tracer.errors import TracerError, counted
from tracer.gallery import DEFAULTS, Example, load_example
from tracer.methods.adaboost.conventions import CONVENTIONS
from tracer.methods.adaboost.loop import AdaRun, AdaSettings, adaboost
from tracer.methods.gradient.loop import GbmRun, GbmSettings, gbm
from tracer.methods.gradient.losses.loss import LOSSES
from tracer.options import (
    DATA_OPTIONS,
    DEFAULT_ROUNDS,
    ROUNDS_WITH_PATIENCE,
    RUN_OPTIONS,
    Algorithm,
    checked,
    for_algorithm,
)
from tracer.trace.story import Story
from tracer.trees.grow import TreeShape
from tracer.trees.sampling import Sampling

Options = dict[str, Any]
Progress = Callable[[int, int], None]  # told the rounds done and the rounds asked for


@dataclass(frozen=True)
class Result:
    run: AdaRun | GbmRun
    story: Story
    inputs: tuple[str, ...]  # absolute paths that no output may replace
    encoding: str
    decimal: str | None


def run_algorithm(
    algorithm: Algorithm,
    source: "Source | None",
    given: Mapping[str, Any],
    progress: Progress = lambda done, rounds: None,
) -> Result:
    options = checked(given, for_algorithm(RUN_OPTIONS, algorithm))
    example = None
    if source is not None and "example" in options:
        raise TracerError("Give a data file or --example, but not both.")
    if source is None:
        example = load_example(options.get("example", DEFAULTS[algorithm]))
        source, options = example.path, _example_options(example, algorithm, options) | options
    _check_conflicts(options)

    encoding, test = options.get("encoding", "utf-8"), options.get("test")
    table = read_table(source, options.get("sheet"), encoding)
    data = prepare(
        replace(table, source=f"the {example.name} example") if example else table,
        None if test is None else read_table(test, None, encoding),
        DataOptions(**{field.name: options[field.name] for field in fields(DataOptions) if field.name in options}),
        _task(algorithm, options),
    )
    notes = list(data.notes)
    rounds = options.get("rounds", ROUNDS_WITH_PATIENCE if "patience" in options else DEFAULT_ROUNDS)
    shared = {"rounds": rounds, "learning_rate": options.get("learning_rate", 1.0)}
    shared |= {name: options[name] for name in ("patience", "tol") if name in options}
    run: AdaRun | GbmRun
    if algorithm == "adaboost":
        run = adaboost(data, _ada_settings(data, options, shared, notes), lambda done: progress(done, rounds))
    else:
        run = gbm(data, _gbm_settings(data, options, shared), lambda done: progress(done, rounds))

    story = Story(tuple(notes), _command_line(algorithm, options))
    if example:
        as_published = options | {"example": ""} == example.options | {"example": ""} and algorithm == example.algorithm
        story = replace(story, source=example.source, differences=tuple(example.notes), as_published=as_published)
    named = [path for path in (source, test) if isinstance(path, str | os.PathLike)]
    paths = tuple("/dev/stdin" if path == "-" else os.path.abspath(path) for path in named)
    return Result(run, story, paths, encoding, options.get("decimal"))


def _example_options(example: Example, algorithm: Algorithm, given: Options) -> Options:
    options = checked(example.options, for_algorithm(RUN_OPTIONS, example.algorithm))
    if algorithm != example.algorithm:
        return {option.name: options[option.name] for option in DATA_OPTIONS if option.name in options}
    if "test" in given:
        options.pop("holdout", None)
    return options


def _check_conflicts(options: Options) -> None:
    if "holdout" in options and "test" in options:
        raise TracerError("Give --holdout or --test, but not both.")
    if "patience" in options and not options.keys() & {"holdout", "test"}:
        raise TracerError("--patience needs held-out rows. Add --holdout 0.25, say, or --test FILE.")
    if "tol" in options and "patience" not in options:
        raise TracerError("--tol is the margin for --patience. Add --patience, or leave it out.")


def _task(algorithm: Algorithm, options: Options) -> Task:
    if algorithm == "adaboost":
        return "classes"
    if "loss" not in options:
        return "either"
    return "two classes" if LOSSES[options["loss"]].classifies else "number"


def _shape(options: Options, depth: int, thresholds: str) -> TreeShape:
    shape = TreeShape(
        depth=options.get("depth", None if "leaves" in options else depth),
        leaves=options.get("leaves"),
        min_leaf=options.get("min_leaf", 1),
        observed=options.get("thresholds", thresholds) == "observed",
        last_tie_wins=options.get("ties") == "last",
    )
    return replace(shape, depth=1, leaves=None) if shape.is_stump else shape


def _ada_settings(data: Dataset, options: Options, shared: Options, notes: list[str]) -> AdaSettings:
    classes = len(data.classes)
    convention = CONVENTIONS[options.get("convention", "standard" if classes == 2 else "sklearn")]
    if classes > 2 and not convention.samme:
        raise TracerError(
            f"The {convention.name} convention is for two classes, but the target has {classes}. "
            "Use --convention sklearn, which is SAMME."
        )
    if classes > 2 and "convention" not in options:
        notes.append(f"The target has {classes} classes, so the sklearn convention (SAMME) is used.")
    if "criterion" in options:
        convention = replace(convention, first_criterion=options["criterion"], later_criterion=options["criterion"])
    if options.get("log_base", convention.log_base) != convention.log_base:
        convention = replace(convention, log_base=options["log_base"])
    shape = _shape(options, 1, convention.thresholds)
    empty_right = convention.book_tables and shape.is_stump and shape.observed and shape.min_leaf == 1
    return AdaSettings(**shared, shape=replace(shape, empty_right=empty_right), convention=convention)


def _gbm_settings(data: Dataset, options: Options, shared: Options) -> GbmSettings:
    features, drawn = len(data.features), options.get("max_features", len(data.features))
    if drawn > features:
        raise TracerError(f"--max-features is {drawn}, but the data has only {counted(features, 'feature')}.")
    return GbmSettings(
        **shared,
        shape=_shape(options, 2, "midpoint"),
        loss=LOSSES[options.get("loss", "log" if data.classes else "squared")],
        init=options.get("init", "constant"),
        sampling=Sampling(options.get("seed", 0), options.get("subsample", 1.0), drawn if drawn < features else None),
    )


def _command_line(algorithm: Algorithm, options: Options) -> str:
    """The options that would repeat the run on the same data."""
    words = ["tracer", algorithm]
    for option in for_algorithm(RUN_OPTIONS, algorithm):
        if option.name in options and option not in DATA_OPTIONS:
            value = options[option.name]
            words += [
                option.flag,
                "FILE" if option.kind == "source" else f"{value:.15g}" if option.kind == "number" else str(value),
            ]
    return shlex.join(words)
