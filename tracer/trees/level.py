"""The nodes of a tree that are searched together, and sums over their rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.coded_features import Bundle
from tracer.trees.tree import Tree


def sums_by(group: Ints, values: NDArray[Any] | None, groups: int) -> NDArray[Any]:
    """np.bincount, for complex numbers too. Without values, the counts."""
    if values is None or values.dtype.kind != "c":
        return np.bincount(group, values, groups)
    sums = np.zeros(groups, dtype=complex)
    np.add.at(sums, group, values)
    return sums


def gathered(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    """values[places], without the check on each place, which takes as long as the rest."""
    return values.take(places, mode="clip")


def repeated(values: NDArray[Any], counts: Ints) -> NDArray[Any]:
    """np.repeat, but a lone value is left to broadcast."""
    return values if len(values) == 1 else values.repeat(counts)


def quotient(sums: Floats, mass: Floats) -> Floats:
    """0 for a node without rows, such as a given tree may have."""
    return np.divide(sums, mass, out=np.zeros_like(sums), where=mass > 0)


class Level:
    """`rows` lists the first node's rows, then the second's, and so on. "In level order" means in that order."""

    def __init__(self, nodes: Ints, rows: Ints, sizes: Ints, all_rows: int) -> None:
        """`nodes` are positions in the tree's arrays."""
        self.nodes, self.rows, self.sizes, self.all_rows = nodes, rows, sizes, all_rows
        self.count = len(sizes)
        self.bounds = np.concatenate([[0], sizes.cumsum()])  # where each node's rows start, and the last one's end
        self.is_everything = self.count == 1 and len(rows) == all_rows
        self.ones = Channel(None)
        self._bundle_cells: dict[Bundle, Ints] = {}

    @classmethod
    def root(cls, all_rows: int, seen: Bools | None) -> Self:
        rows = np.arange(all_rows) if seen is None else np.flatnonzero(seen)
        return cls(np.array([0]), rows, np.array([len(rows)]), all_rows)

    def only(self, wanted: Bools) -> "Level":
        if wanted.all():
            return self
        return Level(self.nodes[wanted], self.part(wanted).rows, self.sizes[wanted], self.all_rows)

    def part(self, wanted: Bools) -> "Part":
        return Part(self, wanted)

    def goes_right(self, tree: Tree, x: Floats) -> Bools:
        """In level order. All these nodes are split."""
        nodes = self.nodes
        if self.count == 1:
            values = self.pick(x[tree.feature[nodes[0]]])
        else:
            places = self.spread(tree.feature[nodes] * self.all_rows)
            places += self.rows
            values = gathered(x.ravel(), places)
        return tree.goes_right(values, nodes, self.spread)

    def children(self, tree: Tree, x: Floats) -> "Level":
        """The left children come first, since parting the rows that way needs no sort."""
        nodes, goes_right = self.nodes, self.goes_right(tree, x)
        left, right = np.flatnonzero(~goes_right), np.flatnonzero(goes_right)
        right_sizes = np.diff(right.searchsorted(self.bounds))
        return Level(
            np.concatenate([tree.left[nodes], tree.left[nodes] + 1]),
            gathered(self.rows, np.concatenate([left, right])),
            np.concatenate([self.sizes - right_sizes, right_sizes]),
            self.all_rows,
        )

    def in_tree_order(self) -> "Level":
        order, rows = np.argsort(self.nodes), np.split(self.rows, self.bounds[1:-1])
        return Level(
            self.nodes[order], np.concatenate([rows[slot] for slot in order]), self.sizes[order], self.all_rows
        )

    def put(self, values: NDArray[Any], by_row: NDArray[Any]) -> None:
        """The reverse of `pick`."""
        by_row[slice(None) if self.is_everything else self.rows] = values

    def mark(self, at: Ints) -> None:
        """Notes each of its rows' node."""
        self.put(self.spread(self.nodes), at)

    def pick(self, by_row: NDArray[Any]) -> NDArray[Any]:
        """In level order."""
        return by_row if self.is_everything else gathered(by_row, self.rows)

    def sums(self, values: Floats) -> Floats:
        """By node, of values in level order."""
        sums, has_rows = np.zeros(self.count), self.sizes > 0
        sums[has_rows] = np.add.reduceat(values, self.bounds[:-1][has_rows])
        return sums

    def spread(self, per_node: NDArray[Any]) -> NDArray[Any]:
        """In level order, each row's share of a per-node array."""
        return repeated(per_node, self.sizes)

    def bundle_grid(self, bundle: Bundle, channel: "Channel") -> NDArray[Any]:
        if bundle not in self._bundle_cells:
            self._bundle_cells[bundle] = grid_cells(self.sizes, bundle.size, self.pick(bundle.codes))
        if bundle not in channel.grids:
            channel.grids[bundle] = grid_of(self._bundle_cells[bundle], self.count, bundle.size, channel.values)
        return channel.grids[bundle]


def grid_cells(sizes: Ints, width: int, codes: NDArray[Any]) -> Ints:
    """Each row's place in a grid of (node, code)."""
    cells = np.repeat(np.arange(0, len(sizes) * width, width), sizes)
    cells += codes
    return cells


def grid_of(cells: Ints, nodes: int, width: int, values: Floats | None) -> NDArray[Any]:
    """(nodes, width): the sum of the values in each cell, or without them the count."""
    return sums_by(cells, values, nodes * width).reshape(nodes, width)


class Channel:
    """A value for each row in level order, or None to count the rows."""

    def __init__(self, values: NDArray[Any] | None) -> None:
        self.values = values
        self.grids: dict[Bundle, NDArray[Any]] = {}


class Part:
    """Some of a level's nodes."""

    def __init__(self, level: Level, wanted: Bools) -> None:
        self.sizes = level.sizes[wanted]
        # Neighbouring nodes' rows are copied in one piece.
        padded = np.concatenate([[False], wanted, [False]])
        ends = level.bounds[padded[1:] != padded[:-1]].tolist()
        self._pieces = list(map(slice, ends[::2], ends[1::2]))
        self.rows = self._share_of(level.rows)

    def of(self, channel: Channel) -> NDArray[Any]:
        assert channel.values is not None
        return self._share_of(channel.values)

    def _share_of(self, values: NDArray[Any]) -> NDArray[Any]:
        pieces = [values[piece] for piece in self._pieces]
        return pieces[0] if len(pieces) == 1 else np.concatenate([values[:0], *pieces])


def paired(arrays: Sequence[Floats]) -> list[Channel]:
    """Two arrays to a channel, as the parts of complex numbers: numpy gathers and sums those as fast as one."""
    pairs = zip(arrays[::2], arrays[1::2], strict=False)
    channels = [Channel(np.stack(pair, axis=1).view(complex).ravel()) for pair in pairs]
    return [*channels, Channel(arrays[-1])] if len(arrays) % 2 else channels


def unpaired(sums: Sequence[NDArray[Any]]) -> list[Floats]:
    return [part for own in sums for part in ((own.real, own.imag) if own.dtype.kind == "c" else (own,))]
