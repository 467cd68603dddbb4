"""Rewrites a model's splits in the features and units that readers see. Every row still goes the same way."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.importers.encoding.columns import ModelColumn
from tracer.importers.encoding.features import MISSING, OTHER, ShownFeature
from tracer.importers.fitted import FittedModel, Nodes
from tracer.importers.fitted_trees import end_to_end

_FURTHEST = 1e30  # that a threshold is looked for


def rewritten(model: FittedModel, features: Sequence[ShownFeature], extra_lambdas: Floats) -> FittedModel:
    """`extra_lambdas` is by column. All the trees are rewritten as one, so that each step is asked only once."""
    trees = [nodes for own in model.rounds for nodes in own]
    given = end_to_end(trees)
    group = np.full(len(given.left), None) if given.group is None else given.group
    given = given._replace(feature=given.feature.astype(np.intp), group=group)
    shown = Nodes._make(None if values is None else values.copy() for values in given)
    for index, feature in enumerate(features):
        for place, column in feature.columns.items():
            nodes = np.flatnonzero((given.left >= 0) & (given.feature == place))
            shown.feature[nodes] = index
            if len(nodes) and column.is_number:
                _rewrite_numbers(shown, nodes, column, model.strict)
            elif len(nodes):
                _rewrite_categories(shown, nodes, feature.tables[place], feature.is_categorical)
    shown = shown._replace(column=given.feature, extra_lambda=extra_lambdas[np.maximum(given.feature, 0)])
    ends = accumulate(len(nodes.left) for nodes in trees)
    parted = (
        Nodes._make(cast(Any, values)[end - len(own.left) : end] for values in shown)
        for own, end in zip(trees, ends, strict=True)
    )
    return replace(model, rounds=[[next(parted) for _ in own] for own in model.rounds])


def _rewrite_numbers(shown: Nodes, nodes: Ints, column: ModelColumn, strict: bool) -> None:
    limits = shown.limit[nodes]
    (filled,) = column.encode_numbers(np.array([np.nan]))
    if not np.isnan(filled):
        shown.gaps_left[nodes] = filled <= limits
    if not column.keeps_values:
        distinct, which = np.unique(limits, return_inverse=True)
        shown.threshold[nodes], shown.limit[nodes] = undone(column, distinct, strict)[:, which]


def undone(column: ModelColumn, limits: Floats, strict: bool = False) -> Floats:
    """(2, limits): the thresholds to show, and the greatest values of the origin that go left.

    The trees round to float32, which would leave 28.5 as 28.500001. So a threshold has the fewest digits that are as
    near as that, unless a row with just that value would then seem to go the wrong way.
    """
    noise = 2.0**-22 * np.abs(limits)
    with np.errstate(invalid="ignore"):  # a limit that only parts the gaps is infinite
        low, exact, high = np.split(
            _greatest_within(column, np.concatenate([limits - noise, limits, limits + noise])), 3
        )
    short = np.array([_shortest(*own) for own in zip(low.tolist(), exact.tolist(), high.tolist(), strict=True)])
    first_right = np.nextafter(exact, np.inf)
    thresholds = np.maximum(short, first_right) if strict else np.minimum(short, exact)
    return np.where(np.isinf(exact), exact, np.array([thresholds, exact]))


def _greatest_within(column: ModelColumn, limits: Floats) -> Floats:
    """The greatest values whose encodings are at most these, to the last bit. It halves the floats that are left."""
    low, high = (np.full(len(limits), _rank(end)) for end in (-_FURTHEST, _FURTHEST))

    def is_within(ranks: NDArray[np.int64]) -> Bools:
        return ~(column.unfilled.encode_numbers(_float_at(ranks)) > limits)

    has_none, has_all = ~is_within(low), is_within(high)
    while (low + 1 < high).any():
        middle = (low >> 1) + (high >> 1) + (low & high & 1)  # their sum would overflow
        within = is_within(middle)
        low, high = np.where(within, middle, low), np.where(within, high, middle)
    return np.select([has_none, has_all], [-np.inf, np.inf], _float_at(low))


def _rank(number: float) -> np.int64:
    """A float's place among all floats, counted from 0. Its bits give that."""
    return np.int64(np.sign(number)) * np.float64(abs(number)).view(np.int64)


def _float_at(ranks: NDArray[np.int64]) -> Floats:
    return np.copysign(np.abs(ranks).view(np.float64), ranks)


def _shortest(low: float, number: float, high: float) -> float:
    roundings = (float(f"{number:.{digits}g}") for digits in range(1, 18))
    return next((own for own in (0.0, *roundings) if low <= own <= high), number)


def _rewrite_categories(shown: Nodes, nodes: Ints, table: Floats, is_categorical: bool) -> None:
    """A rule names the side that has no unseen category, and that side becomes the left, as in our own trees."""
    assert shown.group is not None
    sides = cache(partial(_goes_left, with_unseen_placed(table)))
    for node in nodes.tolist():
        goes_left = sides(shown.limit[node], shown.gaps_left[node], shown.group[node])
        if goes_left[OTHER]:
            goes_left = ~goes_left
            shown.left[node], shown.right[node] = shown.right[node], shown.left[node]
        group = frozenset(np.flatnonzero(goes_left[:OTHER]).tolist())
        shown.group[node] = group if is_categorical else None
        shown.gaps_left[node] = goes_left[MISSING]
        # A split that has only gaps on its left is known by a limit below every value.
        shown.threshold[node] = shown.limit[node] = np.nan if group else -np.inf


def _goes_left(table: Floats, limit: float, gaps_left: bool, group: frozenset[int] | None) -> Bools:
    is_left = table <= limit if group is None else np.isin(table, list(group))
    return np.where(np.isnan(table), gaps_left, is_left)


def with_unseen_placed(table: Floats) -> Floats:
    """What a model refuses may go anywhere. In a one-hot column it goes with the 0s, so that a rule names the 1."""
    values = np.unique(table[~np.isinf(table)])
    if len(values) != 2:
        return table
    return np.where(np.isinf(table), np.nan if np.isnan(values[1]) else values[0], table)
