"""Stumps whose cuts are listed beforehand, and not found between the rows' values. A side may then be empty."""

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.coded_features import CodedFeature
from tracer.trees.cuts import Cuts
from tracer.trees.grow import Grower
from tracer.trees.level import Channel, Level, sums_by
from tracer.trees.shape import tidied


class GridStumps(Grower):
    """Evenly spaced cuts, from one step below the least value up to the greatest (Harrington, 2012, chapter 7)."""

    def find_cuts(self, feature: CodedFeature, level: Level, wanted: Bools) -> Cuts:
        if feature.categorical:
            return super().find_cuts(feature, level, wanted)
        values, steps = feature.values[level.pick(feature.codes)], self.shape.grid_steps
        least, greatest = values.min(), values.max()
        grid = tidied(least + np.arange(-1, steps + 1) * (greatest - least) / steps, np.abs(values).max())
        return _ListedCuts(feature, level, grid if least < greatest else grid[:0])


class Pool(Grower):
    """Each feature is a given classifier's votes. Its one cut has the rows that it calls negative on the left."""

    def find_cuts(self, feature: CodedFeature, level: Level, wanted: Bools) -> Cuts:
        return _ListedCuts(feature, level, np.zeros(1))


class _ListedCuts(Cuts):
    """Of a root."""

    def __init__(self, feature: CodedFeature, level: Level, thresholds: Floats) -> None:
        self.feature, self._thresholds = feature, thresholds
        self._first_cut_above = np.searchsorted(thresholds, feature.values)[level.pick(feature.codes)]
        self.per_node = np.array([len(thresholds)])

    @property
    def rows(self) -> tuple[Floats, Floats]:
        return self.sums(Channel(np.ones(len(self._first_cut_above))))

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        assert channel.values is not None
        between = sums_by(self._first_cut_above, channel.values, len(self._thresholds) + 1)
        return between.cumsum()[:-1], between[::-1].cumsum()[::-1][1:]

    separate_sums = sums

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        return self._thresholds[which], self._thresholds[which]
