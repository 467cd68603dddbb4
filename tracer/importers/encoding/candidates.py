"""The candidates that a model had at each node, in the features and units that readers see.

A number is searched as usual, with its gaps filled as the pipeline fills them. The cuts among categories are listed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tracer.data.dataset import Bools, Dataset, Feature, Floats, Ints
from tracer.importers.encoding.columns import Fill
from tracer.importers.encoding.features import MISSING, OTHER, ShownFeature
from tracer.importers.encoding.groups import Grouping
from tracer.importers.encoding.model import Encoding
from tracer.importers.encoding.splits import undone
from tracer.trees.criterion import Sums
from tracer.trees.grow import Grower
from tracer.trees.learner import Candidates, Fit, Picker
from tracer.trees.level import Level
from tracer.trees.search.cuts import Cuts
from tracer.trees.search.histogram import Batch
from tracer.trees.search.listing import Listing
from tracer.trees.search.splitter import Splitter
from tracer.trees.segments import bounds_of
from tracer.trees.shape import BEYOND, Scan, TreeShape
from tracer.trees.tree import Tree


class EncodedGrower(Grower):
    """It only explains given trees. After the data's features, it searches one more for each grouping."""

    def __init__(self, encoding: Encoding, data: Dataset, shape: TreeShape) -> None:
        super().__init__(data, shape)
        self._features = encoding.features
        self._groupings = encoding.groupings
        self._shown = [*range(len(data.features)), *self._groupings]  # for each searched feature, the data's

    @cached_property
    def _fillings(self) -> Floats:
        """By feature, the number that a gap is as good as, or NaN."""
        return np.array([_filling(own, x) for own, x in zip(self._features, self.rows.x, strict=True)])

    @cached_property
    def _splitter(self) -> Splitter:
        features = [
            Feature(own.name, has_gaps=own.has_gaps and not own.is_grouped and bool(np.isnan(filling)))
            for own, filling in zip(self._data.features, self._fillings, strict=True)
        ]
        features += [Feature(self._features[index].name) for index in self._groupings]
        filled = np.where(np.isnan(self.rows.x), self._fillings[:, None], self.rows.x)
        rows = replace(self.rows, x=np.vstack([filled, np.zeros((len(self._groupings), len(self.rows)))]))
        return Splitter(replace(self._data, features=tuple(features), train=rows), self.shape, self._root)

    def _level_candidates(
        self, fit: Fit, level: Level, allowed: Bools, last: int, pick: Picker | None
    ) -> Iterator[Candidates]:
        is_number = np.array([bool(own.number_column) for own in self._features])
        of_numbers = np.vstack(
            [allowed & is_number[:, None], np.zeros((len(self._groupings), level.count), dtype=bool)]
        )
        search = self._splitter.all_cuts(fit.goal, level, of_numbers)
        may_split = allowed.any(axis=0) & search.totals.mixed
        listed = {}
        for searched, index in enumerate(self._groupings, start=len(self._features)):
            scan = search.codebook.scans.index(Scan(searched))
            batch = Batch(level, search.codebook, [scan], np.tile(may_split, (scan + 1, 1)))
            listed[searched] = GroupCuts(
                batch, self._groupings[index], fit, index, self.rows.x[index], self.shape.min_leaf
            )
            search.score(listed[searched])
        search.scored.sort(key=lambda scored: self._shown[search.codebook.feature_of[scored[0].batch.scan[0]]])
        for found in Listing(search, fit.tree).candidates(last, pick):
            yield self._as_shown(found, listed.get(found["feature"][0]))

    def _as_shown(self, found: Candidates, cuts: "GroupCuts | None") -> Candidates:
        index = self._shown[found["feature"][0]]
        count = len(found["node"])
        found |= {"feature": np.full(count, index), "group": np.full(count, None)}
        if cuts:
            found |= cuts.rules(found["low"].astype(np.intp))
        elif not np.isnan(filling := self._fillings[index]):
            is_left = filling <= found["low"]
            found["gaps"] = np.where(is_left, "left", "right")
            x = self.rows.x[index]
            parts_gaps = np.where(is_left, found["low"] < np.fmin.reduce(x), found["high"] > np.fmax.reduce(x))
            found["spacing"] = np.where(parts_gaps, np.inf, found["spacing"])
        if not self._data.features[index].has_gaps:
            found["gaps"] = np.full(count, "", dtype="U5")
        return found


def _filling(feature: ShownFeature, x: Floats) -> float:
    if (column := feature.number_column) is None:
        return 0.0
    (filled,) = column.encode_numbers(np.array([np.nan]))
    if np.isnan(filled) or (feature.zero_is_gap and filled == 0):
        return np.nan
    if isinstance(column.links[0], Fill):
        return float(column.links[0].value)
    values = x[~np.isnan(x)]

    same = values[column.encode_numbers(values) == filled] if len(values) else values  # as a median is
    return float(same[0] if len(same) else undone(column, np.array([filled]))[1, 0])


class GroupCuts(Cuts):
    """Of one feature. Each cut is a line of a table, which says for each of its entries whether that goes left."""

    def __init__(self, batch: Batch, grouping: Grouping, fit: Fit, feature: int, x: Floats, min_leaf: int) -> None:
        level = batch.level
        self._grouping = grouping
        self._places = [slice(*level.bounds[slot : slot + 2]) for slot in batch.node]  # of each node, in level order
        self._entries = grouping.entries(level.pick(x))
        self._x = x
        self._tables: list[Bools] = []
        self._own: list[int] = []
        for node, places in zip(level.nodes[batch.node], self._places, strict=True):
            counts = np.bincount(self._entries[places], minlength=grouping.size)
            table = grouping.cuts(x, fit.goal, level.rows[places])
            table = _distinct(table, counts > 0)
            table = table[np.minimum(table @ counts, ~table @ counts) >= min_leaf]
            is_own = fit.tree.feature[node] == feature and not fit.tree.is_leaf[node]
            self._own.append(_marked(table, counts > 0, grouping.sides_of(fit.tree, node) if is_own else None))
            self._tables.append(table)
        super().__init__(batch, bounds_of(np.array([len(table) for table in self._tables], dtype=np.intp)))

    def sides(self, channels: Sequence[Floats], separately: bool) -> tuple[Sums, Sums]:
        left, right = zip(*map(self._both_sides, [np.ones(len(self._entries)), *channels]), strict=True)
        extra_lambda = self._grouping.extra_lambda
        return Sums(left[0], left[1:], extra_lambda), Sums(right[0], right[1:], extra_lambda)

    def _both_sides(self, values: Floats) -> tuple[Floats, Floats]:
        sums = [np.bincount(self._entries[own], values[own], self._grouping.size) for own in self._places]
        pairs = list(zip(self._tables, sums, strict=True))
        return np.concatenate([table @ own for table, own in pairs]), np.concatenate(
            [~table @ own for table, own in pairs]
        )

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        """A group lies between no values, so it is known by its place."""
        return which.astype(float), which + 1.0

    def own_cuts(self, tree: Tree, is_own: Bools, shape: TreeShape) -> Ints:
        found = np.full(self.batch.level.count, -1)
        found[self.batch.node] = np.where(np.array(self._own) < 0, -1, self.bounds[:-1] + self._own)
        return found

    def rules(self, which: Ints) -> Candidates:
        lines = np.concatenate(self._tables)[which]
        groups = [frozenset(np.flatnonzero(line[:OTHER]).tolist()) for line in lines]
        places = {group: float(place) for place, group in enumerate(dict.fromkeys(groups))}
        rules = {
            "gaps": np.where(lines[:, MISSING], "left", "right"),
            "spacing": np.where(lines[:, :OTHER].any(axis=1), 1, np.inf),
        }
        if not self._grouping.feature.is_categorical:
            below_all = -2 * np.fmax.reduce(np.abs(self._x)) - BEYOND
            return rules | {"threshold": np.full(len(which), below_all)}
        return rules | {"group": np.fromiter(groups, object), "threshold": np.array([places[own] for own in groups])}


def _distinct(table: Bools, is_present: Bools) -> Bools:
    """The first of any cuts that part these rows alike."""
    present = table[:, is_present]
    first: dict[bytes, int] = {}
    for line, sides in enumerate(present ^ present[:, :1]):
        first.setdefault(sides.tobytes(), line)
    return table[list(first.values())]


def _marked(table: Bools, is_present: Bools, own: Bools | None) -> int:
    """The line that parts the rows as the tree does, or -1. It is rewritten in the tree's own terms."""
    if own is None:
        return -1
    agrees = table[:, is_present] == own[is_present]
    for line in np.flatnonzero(agrees.all(axis=1) | ~agrees.any(axis=1)).tolist():
        table[line] = own
        return line
    return -1
