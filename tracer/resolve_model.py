"""Reads a fitted model and its rows, checks them against each other, and gives the run."""

import os
from collections.abc import Callable
from typing import Any

from tracer.data.roles import DataOptions
from tracer.data.sources import Source
from tracer.importers.columns import model_data
from tracer.importers.fitted import FittedModel
from tracer.importers.lesson import ModelLesson
from tracer.importers.opening import Opened
from tracer.methods import METHODS
from tracer.resolve import Result, command_line, fields_of, input_paths, read_tables
from tracer.trace.options import MODEL_OPTIONS, Options, checked
from tracer.trace.story import Story


def open_model(model: Any, fitted: FittedModel, source: Source, given: Options) -> Callable[[], Result]:
    """Everything that can fail is done now. Replaying every round on every row waits until its result is called for."""
    options = checked(given, MODEL_OPTIONS)
    table, test, reading = read_tables(source, options)
    opened = Opened(fitted, model_data(fitted, table, test, DataOptions(**fields_of(DataOptions, options))))
    notes = (*opened.data.notes, *fitted.unknown, *opened.check_predictions(), *opened.doubts())
    restraints = [
        *([] if opened.fills_its_leaves else ["it was trained on other rows, or with other weights"]),
        *fitted.restraints,
    ]

    is_file = isinstance(model, str | os.PathLike)
    command = command_line(["model", model, source], MODEL_OPTIONS, options) if is_file else "tracer.from_model"
    inputs = input_paths(model, source, options.get("test"))

    def result() -> Result:
        run = opened.run().fit(lambda done, rounds: None)
        lesson = ModelLesson(METHODS[fitted.method].lesson(run), restraints, opened.gives_its_values)
        names = [feature.name for feature in run.data.features]
        return Result(run, lesson, Story(notes, command), inputs, reading, options.get("decimal"), names)

    return result
