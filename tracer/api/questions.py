"""The questions that a user asks of a run, by option or by call, become their answers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from tracer.api.resolve import Result
from tracer.data.arrays import base_margins, row_table
from tracer.data.columns import word_for
from tracer.data.dataset import Dataset, Floats
from tracer.data.features import MISSING
from tracer.data.raw import RawTable
from tracer.document.model import Section
from tracer.errors import TracerError, listing, quoted, suggestion
from tracer.lessons.context import Context
from tracer.lessons.plan import View
from tracer.lessons.questions.by_feature import check_is_a_sum
from tracer.lessons.questions.comparison import Comparison
from tracer.lessons.questions.dependence import Dependence
from tracer.lessons.questions.ensemble import Ensemble
from tracer.lessons.questions.explanation import Explanation
from tracer.lessons.questions.importance import Importance
from tracer.lessons.questions.row import ExplainedRow
from tracer.trace.run import AnyRun, Chunk

_MOST_VALUES = 6


def explained_row(result: Result, row: Any, base_margin: Any = None) -> ExplainedRow:
    """`row` is a row's number or name, or a new row's values. As text, those read "age=40,colour=red"."""
    run = result.run
    if isinstance(row, str | Integral) and not isinstance(row, bool):
        if known := _row_called(str(row), run.data):
            if base_margin is not None:
                raise TracerError(f"base_margin is for a new row. Row {row} starts where the trace has it.")
            return known
        # What is typed is read as a file's cells are.
        given = _typed_values(str(row), result)
        table = RawTable(
            "--explain", list(given), [[value] for value in given.values()], np.array([1]), line_word="row"
        )
    else:
        table = row_table(row)
        given = dict(table.iloc[0].items()) if hasattr(table, "iloc") and table.ndim == 2 and len(table) else {}
    x = result.features_of(table, "--explain" if isinstance(row, str) else "explain")
    if x.shape[1] != 1:
        raise TracerError(f"One row is explained at a time, but {x.shape[1]:,} were given.")
    margin = new_base_margin(run, base_margin, 1)
    return ExplainedRow(run.data, x[:, 0], "the new row", margin, unseen=_by_feature(given, run.data))


def _by_feature(given: Mapping[Any, Any], data: Dataset) -> dict[int, str]:
    """A new row's values in its own words. An unseen category's code does not say what it was."""
    import pandas as pd

    values = {str(name).casefold(): None if pd.isna(value) is True else value for name, value in given.items()}
    names = [feature.name.casefold() for feature in data.features]
    return {feature: word_for(values[name]) or MISSING for feature, name in enumerate(names) if name in values}


def new_base_margin(run: AnyRun, given: Any, rows: int) -> Floats | None:
    if given is None:
        return None
    if run.data.train.base_margin is None:
        raise TracerError("base_margin is for a trace that from_model made with base_margin. Leave it out.")
    return base_margins(given, len(run.tree_classes), rows)


def _row_called(label: str, data: Dataset) -> ExplainedRow | None:
    for rows in data.row_sets.values():
        for labels in (list(map(str, rows.numbers.tolist())), rows.names or ()):
            if label in labels:
                return ExplainedRow.among(data, rows, labels.index(label), f"row {label}")
    return None


def _typed_values(text: str, result: Result) -> dict[str, str]:
    data = result.run.data
    names = list(result.needed_columns)
    if "=" not in text:
        last = max(rows.numbers[-1] for rows in data.row_sets.values())
        is_left_out = text.isdecimal() and 0 < int(text) < last
        why = "It was left out of the run." if is_left_out else f"Rows count from 1, here to {last}."
        raise TracerError(
            f"--explain: there is no row {quoted(text)}. {why} "
            f"For a new row, give its values, as in {quoted(names[0] + '=3')}."
        )
    # A comma parts two values only before the next name, so that 1,5 may be a number.
    pairs = (part.rpartition("=") for part in re.split(r",(?=[^,]*=)", text))
    values = {name.strip(): value for name, _, value in pairs}
    known = {name.casefold() for name in (*names, *result.columns, data.target)}
    if unknown := [name for name in values if name.casefold() not in known]:
        raise TracerError(f"--explain: there is no feature {quoted(unknown[0])}. {suggestion(unknown[0], names)}")
    given = {name.casefold() for name in values}
    if absent := [name for name in names if name.casefold() not in given]:
        raise TracerError(f"--explain: the new row needs a value of {listing(absent)} too. An empty one is a gap.")
    return values


def dependence(result: Result, feature: Any) -> Dependence:
    if not isinstance(feature, str):
        example = quoted(result.needed_columns[0])
        raise TracerError(f"dependence takes the name of one feature, such as {example}.")
    return Dependence(result.run, result.varied(feature))


def comparison(result: Result, name: str, values: Iterable[Any]) -> Comparison:
    if result.rerun is None:
        raise TracerError("--compare fits the model again, which cannot be done for one that was fitted elsewhere.")
    options = {option.name: option for option in result.comparable}
    key = name.strip().removeprefix("--").replace("-", "_")
    if key not in options:
        raise TracerError(f"--compare cannot vary {quoted(name)}. {suggestion(key, options)}")
    option = options[key]
    parsed = (option.parsed(value) if isinstance(value, str) else value for value in values)
    checked = list(dict.fromkeys(map(option.check, parsed)))
    if not 2 <= len(checked) <= _MOST_VALUES:
        raise TracerError(f"--compare takes 2 to {_MOST_VALUES} different values, as in learning-rate=0.1,0.5,1.")
    return Comparison(option, {value: result.rerun({key: value}) for value in checked})


class Questions:
    """Those that a view asks, outright or by picking one's table or figure."""

    def __init__(self, result: Result, view: View) -> None:
        self._result = result
        self._view = view
        picked = {view.table, view.figure}
        if picked & {"explain", "waterfall", "shap", "link", "covers"} and view.explain is None:
            raise TracerError("Say which row to explain, as in --explain 3, or plot(…, row=3).")
        if "dependence" in picked and view.dependence is None:
            name = quoted(result.needed_columns[0])
            raise TracerError(f"Say which feature, as in --dependence {name}, or plot(…, feature={name}).")
        if picked & {"compare", "fits"} and view.compare is None:
            raise TracerError("Say what to compare, as in --compare learning-rate=0.1,0.5,1.")

        self._explanation = None
        if view.explain is not None:
            self._explanation = Explanation(self._ensemble, explained_row(result, view.explain))
            if picked & {"shap", "covers"}:
                check_is_a_sum(self._ensemble)
        self._dependence = None if view.dependence is None else dependence(result, view.dependence)
        self._importance = Importance(self._ensemble) if view.importance or "importance" in picked else None
        self._margins = view.margins or bool(picked & {"margins", "bound"})
        name, _, values = (view.compare or "").partition("=")
        self._comparison = None if view.compare is None else comparison(result, name, values.split(","))

    @cached_property
    def _ensemble(self) -> Ensemble:
        return Ensemble(self._result.run)

    def __bool__(self) -> bool:
        return bool(self._importance or self._margins or self._explanation or self._dependence or self._comparison)

    def sections(self, context: Context) -> list[Section]:
        asked = [
            self._comparison and self._comparison.section(context),
            self._explanation and self._explanation.section(context, self._view.round),
            self._importance and self._importance.section(context),
            self._dependence and self._dependence.section(context),
            self._result.lesson.margin_section(context) if self._margins else None,
        ]
        return [replace(section, was_asked_for=True) for section in asked if section]

    def chunks(self, table: str) -> Iterable[Chunk] | None:
        """None for a table that answers none of them."""
        if table == "explain" and self._explanation:
            return [self._explanation.by_tree.chunk()]
        if table == "shap" and self._explanation:
            return [self._explanation.by_feature.chunk()]
        if table == "dependence" and self._dependence:
            return [self._dependence.chunk()]
        if table == "compare" and self._comparison:
            return list(self._comparison.chunks())
        return [self._importance.chunk()] if table == "importance" and self._importance else None
