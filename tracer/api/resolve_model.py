"""Reads a fitted model and its rows, checks them against each other, and gives the run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tracer.api.resolve import Deferred, Result, command_line, fields_of, input_paths, read_tables
from tracer.data.arrays import is_bare
from tracer.data.dataset import Floats
from tracer.data.roles import DataOptions
from tracer.data.sources import Source
from tracer.importers.checking import Check
from tracer.importers.class_weights import with_class_weights
from tracer.importers.evidence import Evidence, likeliest
from tracer.importers.fitted import FittedModel
from tracer.importers.lesson import ModelLesson
from tracer.importers.ranked import RankedCandidates
from tracer.importers.rows import GivenRows, ModelReader, model_options, with_base_margins
from tracer.lessons.questions.dependence import Varied
from tracer.methods import METHODS
from tracer.trace.options import MODEL_OPTIONS, Options, checked
from tracer.trace.run import AnyRun, Story

_IN_A_FILE = GivenRows()


@dataclass(frozen=True, eq=False, kw_only=True)
class _ModelResult(Result):
    reader: ModelReader

    @property
    def needed_columns(self) -> Sequence[str]:
        return self.reader.needed

    def varied(self, name: str) -> Varied:
        return self.reader.varied(name, self.run.data)

    def features_of(self, source: Any, wanted_by: str = "predict") -> Floats:
        return self.reader.features_of(source, self.run.data.features, wanted_by)


def _reader_for(model: FittedModel, X: Any) -> type[ModelReader]:
    categories = model.categories
    if model.steps or categories.searches or (categories.unplaced_lists and not is_bare(X)):
        from tracer.importers.encoding.reader import EncodedReader  # which loads pandas

        return EncodedReader
    return ModelReader


def open_model(
    model: Any,
    fitted: FittedModel,
    source: Source,
    given: Options,
    train: GivenRows = _IN_A_FILE,
    test: GivenRows = _IN_A_FILE,
) -> Deferred:
    """Everything that can fail is done now. Replaying every round on every row waits until its result is called for."""
    options = checked(given, MODEL_OPTIONS)
    table, test_table, reading = read_tables(source, options)
    roles = model_options(fitted, table, DataOptions(**fields_of(DataOptions, options)))
    reader = _reader_for(fitted, train.X)(fitted, roles.features or (), reading, roles.decimal, table, train.X)
    opened = reader.opened(test_table, test.X, roles)
    opened = replace(opened, data=with_base_margins(fitted, opened.data, opened.order, train, test))
    opened = likeliest(with_class_weights(opened))
    data = opened.data

    notes = [*data.notes, *reader.notes(), *opened.model.unknown]
    if fitted.answers is None:
        notes.append(f"{fitted.why_no_answers}, so the predictions were not checked against its own.")
    else:
        check = Check(opened, reader, fitted.answers)
        of_held_out = check.of(data.held_out, test_table or table, test.X) if data.held_out else []
        notes += check.of(data.train, table, train.X) or of_held_out
    evidence = Evidence(opened)
    if why := reader.why_fit_differs:
        notes.append(f"The trees and predictions are the model's, but its sums and candidates were others: {why}.")
    else:
        notes += evidence.doubts()
    restraints = list(opened.model.restraints)
    if not evidence.fills_its_leaves:
        restraints.insert(0, why or "it was trained on other rows, or with other weights")
    is_file = isinstance(model, str | os.PathLike)
    command = command_line(["model", model, source], MODEL_OPTIONS, options) if is_file else "tracer.from_model"
    inputs = input_paths(model, source, options.get("test"))

    def result(run: AnyRun) -> Result:
        candidates = partial(RankedCandidates, restraints=restraints, groupings=reader.groupings)
        lesson = ModelLesson(METHODS[fitted.method].lesson(run), candidates, evidence.gives_its_values)
        story = Story(tuple(notes), command)
        return _ModelResult(run, lesson, story, inputs, reading, roles.decimal, reader.names, reader=reader)

    return Deferred(result(opened.predictor), lambda: result(opened.run().fit(lambda done, rounds: None)))
