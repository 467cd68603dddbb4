"""A level's search while it goes on: what is to be summed, and the cost to beat in each node."""

import numpy as np

from tracer.data.dataset import Floats
from tracer.trees.criterion import Criterion, NodeTotals
from tracer.trees.level import Level, paired


class Contest:
    def __init__(self, criterion: Criterion, totals: NodeTotals, level: Level, scans: int) -> None:
        self.criterion, self.totals, self.level = criterion, totals, level
        self.channels = paired(totals.channels)
        self.least = np.full((scans, level.count), np.inf)  # each lane's least cost, once it has been searched

    @property
    def best(self) -> Floats:
        """By node."""
        return self.least.min(axis=0)  # type: ignore[no-any-return]

    @property
    def has_floors(self) -> bool:
        """Whether the sums of a run of rows can put a floor under the costs of the cuts among them."""
        return self.criterion.bounding_channels > 0 and not self.totals.uneven
