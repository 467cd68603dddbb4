"""A level's search while it goes on: what is to be summed, and the cost to beat in each node."""

from functools import cached_property

import numpy as np

from tracer.trees.criterion import Criterion, NodeTotals
from tracer.trees.level import Channel, Level, paired


class Contest:
    def __init__(self, criterion: Criterion, totals: NodeTotals, level: Level) -> None:
        self.criterion, self.totals, self.level = criterion, totals, level
        self.channels = paired(totals.channels)
        self.best = np.full(level.count, np.inf)

    @property
    def has_floors(self) -> bool:
        """Whether the sums of a run of rows can put a floor under the costs of the cuts among them."""
        return self.criterion.is_sum_squared_over_mass and not self.totals.uneven

    @cached_property
    def is_positive(self) -> Channel:
        """Whether each row's term of the first channel is."""
        return Channel(self.totals.channels[0] > 0)
