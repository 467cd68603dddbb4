"""A scan is one pass over a feature's cuts. A feature with gaps has two, one for each side that its gaps could take."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from tracer.data.dataset import Feature, Floats


class Scan(NamedTuple):
    feature: int
    gaps: Literal["left", "right", ""] = ""

    def values(self, x: Floats) -> Floats:
        """With gaps as the least or the greatest value, so that the search need not know of them."""
        column: Floats = x[self.feature]
        return np.where(np.isnan(column), -np.inf if self.gaps == "left" else np.inf, column) if self.gaps else column


def scans_of(features: Sequence[Feature]) -> list[Scan]:
    """In the order that tables list them, and that settles ties."""
    scans = []
    for index, feature in enumerate(features):
        scans += [Scan(index, "right"), Scan(index, "left")] if feature.has_gaps else [Scan(index)]
    return scans


def gaps_may_go_right(column: Floats) -> bool:
    """Otherwise they go left: training has none, or its one value makes the two sides mirror images."""
    present = column[~np.isnan(column)]
    return 0 < len(present) < len(column) and bool(present.min() < present.max())
