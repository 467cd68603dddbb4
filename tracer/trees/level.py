"""The nodes of a tree that are searched together, and sums over their rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.coded_features import Bundle


def sums_by(group: Ints, values: Floats, groups: int) -> Floats:
    sums = np.zeros(groups, dtype=values.dtype)
    np.add.at(sums, group, values)  # quicker than bincount, which first scans the groups
    return sums


class Level:
    """`slot` gives each row's node, and `count` for a row in none."""

    def __init__(self, slot: Ints, count: int) -> None:
        self.slot = slot
        self.count = count
        self.sizes = np.bincount(slot, minlength=count + 1)[:count]
        self.is_everything = count == 1 and self.sizes[0] == len(slot)
        self.rows = Channel(None)
        self._bundle_cells: dict[Bundle, Ints] = {}

    @cached_property
    def small_slot(self) -> NDArray[Any]:
        return self.slot.astype(np.min_scalar_type(self.count))

    def sums(self, values: Floats) -> Floats:
        if self.is_everything:
            return np.array([values.sum()])
        return sums_by(self.slot, values, self.count + 1)[: self.count]

    def spread(self, per_node: Floats, outside: float) -> Floats:
        """Each row's share of a per-node array."""
        return per_node if self.is_everything else np.append(per_node, outside).take(self.slot)

    def rows_of(self, wanted: Bools) -> Ints:
        return np.flatnonzero(np.append(wanted, False).take(self.slot))

    def cells(self, codes: Ints, width: int, rows: Ints | slice = slice(None)) -> Ints:
        """Each row's place in a grid of (node, code)."""
        if self.is_everything:
            return codes
        cells = self.slot[rows] * width
        cells += codes[rows]
        return cells

    def grid(self, cells: Ints, width: int, values: Floats | None) -> NDArray[Any]:
        """(nodes, width): the sum of the values in each cell, or without them the count."""
        size = (self.count + 1) * width
        sums = np.bincount(cells, minlength=size) if values is None else sums_by(cells, values, size)
        return sums[: self.count * width].reshape(self.count, width)

    def bundle_grid(self, bundle: Bundle, channel: "Channel") -> NDArray[Any]:
        if bundle not in self._bundle_cells:
            self._bundle_cells[bundle] = self.cells(bundle.codes, bundle.size)
        if bundle not in channel.grids:
            channel.grids[bundle] = self.grid(self._bundle_cells[bundle], bundle.size, channel.values)
        return channel.grids[bundle]


class Channel:
    """A value for each row, or None to count the rows, to be summed in one level."""

    def __init__(self, values: NDArray[Any] | None) -> None:
        self.values = values
        self.grids: dict[Bundle, NDArray[Any]] = {}


def paired(arrays: Sequence[Floats]) -> list[Channel]:
    """Two arrays to a channel, as the parts of complex numbers: numpy gathers and sums those as fast as one."""
    pairs = zip(arrays[::2], arrays[1::2], strict=False)
    channels = [Channel(np.stack(pair, axis=1).view(complex).ravel()) for pair in pairs]
    return [*channels, Channel(arrays[-1])] if len(arrays) % 2 else channels


def unpaired(sums: Sequence[NDArray[Any]]) -> list[Floats]:
    return [part for own in sums for part in ((own.real, own.imag) if own.dtype.kind == "c" else (own,))]
