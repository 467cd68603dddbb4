"""How a live workbook lists a node's thresholds.

Each feature has a fixed run of slots. A slot's value is the next distinct value after the slot above, so the
candidates stay together at the top and the slots that repeats leave over are blank.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from tracer.document.expr import OWN_GUARD, Expr, Span, guard, total
from tracer.document.functions import COUNT, LARGE, MAX, MIN, SMALL, SUM, every
from tracer.document.model import Column, Kind, Table, Values
from tracer.sheets.handles import RowColumns
from tracer.sheets.live_size import most_cuts
from tracer.sheets.rule_text import visible
from tracer.sheets.tree_cells import TreeCells


def slots_by_feature(cells: TreeCells, node: int) -> dict[int, range]:
    slots, first = {}, 1
    for index in cells.features_of(node):
        count = most_cuts(cells.context.run, index, cells.context.plan.most_values[index])
        slots[index] = range(first, first + count)
        first += count
    return slots


@dataclass(frozen=True)
class ThresholdFormulas:
    cells: TreeCells
    node: int

    @property
    def _is_open(self) -> Expr:
        return self.cells.node.open.at(self.node).eq(1)

    @property
    def _members(self) -> RowColumns:
        return RowColumns(self.cells.key(f"members{self.node}"))

    def _needs_mask(self, index: int) -> bool:
        return bool(self.cells.in_node(self.node) or self.cells.context.data.features[index].categories)

    def members(self) -> Table:
        """Each feature's values in this node's rows alone, a category standing as its number."""
        cells, columns = self.cells, []
        least_rows, node_rows = cells.context.shape.min_leaf, cells.node.rows.at(self.node)
        for index in filter(self._needs_mask, cells.features_of(self.node)):
            feature, value = cells.context.data.features[index], cells.rows.given.x(index)
            conditions = [self._is_open, *cells.row_in_node(self.node)]
            if feature.categories and least_rows > 1:
                alike = total(None, *cells.in_node(self.node), value.span().eq(value))
                conditions += [alike >= least_rows, alike + least_rows <= SUM(node_rows)]
            shown = cells.rows.given.code(index) if feature.categories else value
            formula = guard(every(*conditions), shown)
            columns.append(
                Column(self._members.x(index), visible(feature.name), None, formula, Kind.VALUE, working=True)
            )
        title = cells.title(f"Node {self.node}: the values in its rows")
        return cells.rows.table(self._members.table, title, columns, cells.fit is not None)

    def columns(self, slots: Mapping[int, range], lows: Values) -> list[Column]:
        """The last value on the left of each cut, and the first on its right."""
        own = self.cells.candidates_of(self.node)
        low: dict[int, Expr] = {}
        high: dict[int, Expr] = {}
        for index, keys in slots.items():
            values = self._values(index)
            this = own.low
            following = guard(this < MAX(values), SMALL(values, total(None, values <= this) + 1))
            first, second, later = self._lows(index, values)
            low |= dict.fromkeys(keys, later) | dict(zip(keys, (first, second), strict=False))
            high |= dict.fromkeys(keys, following)
        return [
            Column(own.low, "Value", lows, low, Kind.VALUE, symbol="value", working=True, guard=OWN_GUARD),
            Column(own.high, "Next value", None, high, Kind.VALUE, symbol="next value", working=True),
        ]

    def _values(self, index: int) -> Span:
        return (self._members if self._needs_mask(index) else self.cells.rows.given).x(index).span()

    def _lows(self, index: int, values: Span) -> tuple[Expr, Expr, Expr]:
        """For a feature's first slot, its second, and the rest."""
        shape, node_rows = self.cells.context.shape, self.cells.node.rows.at(self.node)
        above = self.cells.candidates_of(self.node).high.above
        if self.cells.context.data.features[index].categories:
            # One category is no split, and the second of two is the first one's split again.
            smallest = MIN(values)
            first = guard(COUNT(values) > 0, guard(total(None, values.eq(smallest)) < node_rows, smallest))
            return first, guard(above.ne(""), guard(total(None, values <= above) < node_rows, above)), above
        smallest, largest = SMALL(values, shape.min_leaf), LARGE(values, shape.min_leaf)
        enough = every(self._is_open, COUNT(values) >= 2 * shape.min_leaf)
        later = above if shape.empty_right else guard(above.ne(""), guard(above < largest, above))
        return guard(enough, guard(smallest < largest, smallest)), later, later
