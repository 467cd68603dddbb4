"""A RawTable becomes a Dataset: roles, gaps, and the split into training and held-out rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.columns import ColumnReader, Reader
from tracer.data.dataset import Dataset, Feature, Floats, Ints, Rows
from tracer.data.features import (
    MISSING,
    Read,
    encode,
    gaps_in,
    learn_feature,
    read_feature,
    read_like,
    read_votes,
    settling_options,
)
from tracer.data.raw import LARGEST_WEIGHT, LONGEST_TEXT, RawTable
from tracer.data.roles import DataOptions, Roles, assign_roles
from tracer.data.target import Target, Task, read_target, rows_without_target
from tracer.errors import TracerError, counted, listing, quoted

_MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class _Table:
    """One file's columns once read."""

    reader: Reader
    numbers: Ints
    columns: Sequence[Read]
    y: NDArray[Any]
    weight: Floats | None
    names: Sequence[str] | None

    def rows(self, features: Sequence[Feature], which: Ints) -> Rows:
        x, unseen = encode(features, self.columns, which)
        weight = None if self.weight is None else self.weight[which]
        names = None if self.names is None else [self.names[row][:LONGEST_TEXT] for row in which.tolist()]
        return Rows(x, self.y[which], weight, self.numbers[which], names, unseen)


def prepare(table: RawTable, test_table: RawTable | None, options: DataOptions, task: Task) -> Dataset:
    try:
        return _dataset(table, test_table, options, task)
    except TracerError as error:
        raise TracerError(f"{error} {table.elsewhere}".strip()) from None


def _dataset(table: RawTable, test_table: RawTable | None, options: DataOptions, task: Task) -> Dataset:
    notes = list(table.notes)
    reader = Reader(table, options.decimal)
    roles = assign_roles(reader, options, notes)
    reader, numbers = _with_targets(reader, roles.target, task.known_classes, options, notes)
    target, whole = _read_columns(reader, numbers, roles, options, task)
    notes += reader.notes
    names = [table.names[index] for index in roles.features]
    name_column, weight_column = (None if i is None else table.names[i] for i in (roles.names, roles.weights))

    usable = _usable_rows(whole, names, options, notes)
    training, held_out = _hold_out(usable, options)
    keeps_gaps = task.keeps_gaps and options.missing is None
    features = tuple(
        Feature(name, target.names, is_votes=True)
        if task.features_vote
        else learn_feature(name, column, training, index in roles.categorical, keeps_gaps)
        for name, index, column in zip(names, roles.features, whole.columns, strict=True)
    )
    _note_gaps(whole, features, usable, task, notes)
    train = whole.rows(features, training)
    test = whole.rows(features, held_out) if len(held_out) else None
    if test_table is not None:
        test = _test_rows(Reader(test_table, options.decimal), features, target, weight_column, options, notes)
    _check_can_learn(train, test, target)
    if target.as_number:
        notes.append(
            f"Fitted the target as a number: {quoted(target.labels[1])} is 1, {quoted(target.labels[0])} is 0."
        )
    if test and test.unseen:
        notes.append(f"Held-out rows have {counted(len(test.unseen), 'cell')} of a category that training never met.")
    has_gaps = np.any([np.isnan(rows.x).any(axis=1) for rows in (train, test) if rows], axis=0).tolist()
    return Dataset(
        features=tuple(replace(feature, has_gaps=own) for feature, own in zip(features, has_gaps, strict=True)),
        target=target.name,
        classes=() if target.as_number else target.labels,
        sorted_classes=target.sorted_classes,
        train=train,
        held_out=test,
        held_out_from_file=test_table is not None,
        name_column=name_column,
        weight_column=weight_column,
        source=table.place or table.source,
        notes=tuple(notes),
        given_classes=target.given,
    )


def _read_columns(
    reader: Reader, numbers: Ints, roles: Roles, options: DataOptions, task: Task
) -> tuple[Target, _Table]:
    """Reads all the columns before it complains of any, so that one message can list every problem."""
    problems: list[str] = []

    def attempt(read: Callable[..., Any], *arguments: object) -> Any:
        try:
            return read(*arguments)
        except TracerError as error:
            problems.append(str(error))
            return None

    def read(column: ColumnReader, categorical: bool) -> Read:
        if task.features_vote and target:
            return read_votes(column, target.names)
        if task.takes_only_numbers:
            return column.numbers(f" Give the column as {task.who} had it, in numbers.")
        return read_feature(column, categorical)

    labels = reader[roles.target]
    positive = _remembered_positive(labels, task) if options.positive is None else options.positive
    target = attempt(read_target, labels, task, positive, roles.target in roles.categorical)
    columns = [attempt(read, reader[index], index in roles.categorical) for index in roles.features]
    weight = None if roles.weights is None else attempt(_weights, reader[roles.weights])
    y = attempt(target.read, labels) if target else None
    if len(problems) == 1:
        raise TracerError(problems[0])
    if problems:
        lines = [f"{len(problems)} columns have problems.", *(f"- {text}" for text in problems[:_MOST_LISTED])]
        if len(problems) > _MOST_LISTED:
            lines.append(f"- And {len(problems) - _MOST_LISTED} more.")
        if advice := settling_options(reader, roles, read, may_drop=options.features is None):
            are_all_features = sum(column is None for column in columns) == len(problems)
            lines.append(f"To settle {'them all' if are_all_features else 'those of the features'}, add: {advice}")
        raise TracerError("\n".join(lines))
    assert y is not None
    names = None if roles.names is None else reader[roles.names].words
    return target, _Table(reader, numbers, columns, y, weight, names)


def new_rows(table: RawTable, features: Sequence[Feature], decimal: str | None, wanted_by: str) -> Floats:
    """(features, rows) to predict on. Gaps are treated as in training."""
    return encode(features, read_like(Reader(table, decimal), features, wanted_by), np.arange(len(table)))[0]


def _with_targets(
    reader: Reader, target: int, classes: Sequence[str], options: DataOptions, notes: list[str]
) -> tuple[Reader, Ints]:
    """The table less its rows without a target, and the remaining rows' numbers."""
    column = reader[target]
    table = reader.table
    without = rows_without_target(column, classes)
    kept = np.flatnonzero(~without)
    if len(kept) == len(table):
        return reader, kept + 1
    if options.missing == "error" or not len(kept):
        raise TracerError(f"{table.where(target, int(without.argmax()))}: the target is missing. Fill it in.")
    notes.append(f"Left out {counted(len(table) - len(kept), 'row')} of {table.source} with no {quoted(column.name)}.")
    return Reader(table.take(kept), options.decimal), kept + 1


def _remembered_positive(column: ColumnReader, task: Task) -> str | None:
    """The positive class of a workbook that we wrote, if this is still its target."""
    positive = column.reader.table.roles.get("positive", "")
    labels = {word.casefold() for word in set(column.words)} if positive and task.takes != "number" else set()
    return positive if len(labels) == 2 and positive.casefold() in labels else None


def _weights(column: ColumnReader) -> Floats:
    weights = column.numbers()
    good = (weights == 0) | ((weights >= 1 / LARGEST_WEIGHT) & (weights <= LARGEST_WEIGHT))
    if not good.all():
        problem = f"is not a weight. Give every row 0, or a number from {1 / LARGEST_WEIGHT:g} to {LARGEST_WEIGHT:g}."
        column.fail_at(int(good.argmin()), problem)
    return weights


def _usable_rows(table: _Table, names: Sequence[str], options: DataOptions, notes: list[str]) -> Ints:
    raw = table.reader.table
    usable = np.ones(len(table.y), dtype=bool)
    for name, column in zip(names, table.columns, strict=True):
        if options.missing in (None, "fill") or not (gaps := gaps_in(column) & usable).any():
            continue
        if options.missing == "error":
            place = raw.where(raw.find(name, "--features"), int(gaps.argmax()))
            raise TracerError(f"{place}: the value is missing. Fill it in, or use --missing fill or --missing drop.")
        left_out = f"Left out {counted(int(gaps.sum()), 'row')} of {raw.source} with a gap in {quoted(name)}."
        notes.append(left_out + _spellings(table.reader, name))
        usable &= ~gaps
    if not usable.any():
        raise TracerError(f"--missing drop leaves no rows of {raw.source}. Use --missing fill, or --drop a column.")
    return np.flatnonzero(usable)


def _note_gaps(table: _Table, features: Sequence[Feature], usable: Ints, task: Task, notes: list[str]) -> None:
    for feature, column in zip(features, table.columns, strict=True):
        if feature.name not in task.filled_later and (count := int(gaps_in(column)[usable].sum())):
            gaps = f"{counted(count, 'gap')} in {quoted(feature.name)} of {table.reader.table.source}"
            if math.isnan(feature.filling):
                note = f"Kept {gaps}: each split learns which side they take."
            elif feature.categories:
                note = f"Filled {gaps} with the category {MISSING}."
            else:
                note = f"Filled {gaps} with the training median, {feature.filling:.15g}."
            notes.append(note + _spellings(table.reader, feature.name))


def _spellings(reader: Reader, name: str) -> str:
    words = reader.gap_spellings.get(name)
    return f" Gaps include {listing(words)}; --categorical {quoted(name)} keeps those as typed." if words else ""


def _hold_out(rows: Ints, options: DataOptions) -> tuple[Ints, Ints]:
    """The same rows as scikit-learn's train_test_split picks, but kept in the file's order."""
    if options.holdout is None:
        return rows, rows[:0]
    count = math.ceil(options.holdout * len(rows))
    if len(rows) - count < 2:
        raise TracerError(
            f"--holdout {options.holdout} leaves fewer than 2 of the {len(rows)} rows to train on. Lower it."
        )
    held = np.zeros(len(rows), dtype=bool)
    held[np.random.RandomState(options.seed).permutation(len(rows))[:count]] = True
    return rows[~held], rows[held]


def _test_rows(
    reader: Reader,
    features: Sequence[Feature],
    target: Target,
    weight_column: str | None,
    options: DataOptions,
    notes: list[str],
) -> Rows:
    notes += reader.table.notes
    target_index = reader.table.find(target.name, "--test")
    reader, numbers = _with_targets(reader, target_index, target.task.known_classes, options, notes)
    weighted = reader.table.matches(weight_column) if weight_column else []
    weight = _weights(reader[weighted[0]]) if weighted else None
    columns = read_like(reader, features, "--test")
    table = _Table(reader, numbers, columns, target.read(reader[target_index]), weight, None)
    usable = _usable_rows(table, [feature.name for feature in features], options, notes)
    _note_gaps(table, features, usable, target.task, notes)
    notes += reader.notes
    return table.rows(features, usable)


def _check_can_learn(train: Rows, test: Rows | None, target: Target) -> None:
    for rows, name in ((train, "training"), (test, "held-out")):
        if rows and rows.weight is not None and not rows.weight.any():
            raise TracerError(f"Every {name} row has weight 0. Check --weights.")
    y = train.y if train.weight is None else train.y[train.weight > 0]
    absent = [label for code, label in enumerate(target.labels) if not (y == code).any()]
    if absent or y.min() == y.max():
        lack = f"no {quoted(absent[0])}" if absent else "only one value"
        raise TracerError(
            f"The training rows have {lack} in the target {quoted(target.name)}. Add rows, or check --holdout, "
            "--seed, --weights and --missing."
        )
