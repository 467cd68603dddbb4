"""A node's categories in the order that the library sorts them, before it cuts that order."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from tracer.data.dataset import Bools, Floats
from tracer.document.figures import Bars, Figure, Plot
from tracer.document.handles import Columns, Handle
from tracer.document.model import Column, Kind, Step, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.importers.category_search import CategorySums, OrderedSearch
from tracer.importers.encoding.features import MISSING, OTHER
from tracer.importers.encoding.groups import Grouping
from tracer.lessons.cells import TreeCells
from tracer.lessons.figures.rows import feature_name
from tracer.lessons.figures.trees import figure_title
from tracer.lessons.rule_text import group_cell
from tracer.lessons.staging.exhibits import keys_of
from tracer.lessons.staging.rounds import FIT, for_its_class, has_a_screen
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import HERE, Expr, Ref, Span, lift, total
from tracer.maths.functions import SUM
from tracer.maths.groups import AMONG, Group
from tracer.methods.xgboost.similarity import Similarity
from tracer.trees.learner import Fit

_MOST_BARS = 20


class OrderColumns(Columns):
    category = Handle()

    rows = Handle(sym.rows.that_is("a category's number of rows"))
    G = Handle(sym.gradient_sum.that_is("the sum of a category's gradients"))
    H = Handle(sym.cover.that_is("a category's cover"))
    ratio = Handle("ratio")

    from_top = Handle(sym.gain)
    from_bottom = Handle(sym.gain)
    side = Handle()


@dataclass(frozen=True, eq=False)
class OrderTable:
    """Of the feature that the node is split on."""

    cells: TreeCells
    fit: Fit
    node: int  # its number
    grouping: Grouping
    search: OrderedSearch
    g: Span
    h: Span

    @property
    def _position(self) -> int:
        return self.cells.node_keys.index(self.node)

    @property
    def _feature(self) -> int:
        return int(self.fit.tree.feature[self._position])

    @property
    def _own(self) -> OrderColumns:
        return OrderColumns(self.cells.key(f"order{self.node}"))

    @property
    def _similarity(self) -> Similarity:
        return cast(Similarity, self.fit.goal.criterion)

    @cached_property
    def _sums(self) -> CategorySums:
        rows = np.flatnonzero(self.fit.rows_of(self._position))
        return self.grouping.sums(self.cells.context.data.train.x[self._feature], self.fit.goal, rows)

    @cached_property
    def _order(self) -> list[int]:
        """Of the codes that the node has."""
        order = self.search.order(self._sums, self._similarity)
        return [code for code in order.tolist() if self._sums.rows[code]]

    @cached_property
    def _lines(self) -> list[int]:
        """Those that are left out of the order come last."""
        return list(dict.fromkeys([*self._order, *np.flatnonzero(self._sums.rows).tolist()]))

    @cached_property
    def _entries(self) -> list[Bools]:
        return [self.grouping.entries_with(np.array([code])) for code in self._lines]

    @cached_property
    def _names(self) -> list[Group]:
        feature = self.cells.context.data.features[self._feature]
        groups = [group_cell(feature, np.flatnonzero(own[:OTHER]).tolist()) for own in self._entries]
        return [group if group.members else Group("(missing)", ()) for group in groups]

    @cached_property
    def _ratios(self) -> Floats:
        return self.search.ratio(self._sums, self._similarity)[self._order]

    @cached_property
    def _goes_left(self) -> list[bool]:
        sides = self.grouping.sides_of(self.fit.tree, self._position)
        assert sides is not None
        return [bool((sides & own).any()) for own in self._entries]

    @property
    def _around_the_cut(self) -> list[int]:
        """The first line, which is worked, and then the rest from the nearest to the model's cut."""
        cut = int(np.argmax(np.diff(self._goes_left))) + 0.5
        return [0, *sorted(range(1, len(self._lines)), key=lambda line: abs(line - cut))]

    @cached_property
    def _tried(self) -> set[frozenset[int]]:
        """The groups that the library scores against the rest."""
        groups = self.search.groups(self._sums, self._similarity)
        return {frozenset(group.tolist()).intersection(self._order) for group in groups}

    def _gain(self, group: list[int]) -> float:
        """NaN if that cut is not tried."""
        sums, similarity = self._sums, self._similarity
        is_left = np.isin(np.arange(len(sums.rows)), group)
        rows, G, H = (np.array([own[is_left].sum(), own[~is_left].sum(), own.sum()]) for own in sums[1:])
        is_too_small = rows.min() < self.cells.context.shape.min_leaf or H.min() < similarity.least_cover
        if is_too_small or frozenset(group) not in self._tried:
            return np.nan
        return float(similarity.of(G, H, self.search.extra_lambda)[:2].sum() - similarity.of(G, H)[2])

    def _gain_columns(self) -> list[Column]:
        """Each line's cut has it and the lines above it on one side, or it and those below."""
        own, order, similarity = self._own, self._order, self._similarity
        from_top = [self._gain(order[: line + 1]) for line in range(len(order))]
        from_bottom = [self._gain(order[line:]) for line in range(len(order))]
        if len(order) == len(self._lines):  # no rest is left over, so a cut from below may be one from above again
            from_bottom[1:] = np.where(np.isnan(from_top[:-1]), from_bottom[1:], np.nan)

        def column(handle: Ref, heading: str, gains: list[float], first: Any, last: Any) -> Column:
            G, H = (SUM(cell.span(first, last)) for cell in (own.G, own.H))
            left = similarity.formula(G, H, self.search.extra_lambda)
            right = similarity.formula(SUM(own.G.span()) - G, SUM(own.H.span()) - H, self.search.extra_lambda)
            formula = similarity.gain_of(left, right, self.cells.node.unsplit.at(self.node).called(sym.similarity))
            formulas = {key: formula for key, gain in enumerate(gains, start=1) if not np.isnan(gain)}
            blanks = [np.nan] * (len(self._lines) - len(order))
            return Column(handle, heading, [*gains, *blanks], formulas, group="Gain of a cut")

        columns = [
            column(own.from_top, "top to here", from_top, 1, HERE),
            column(own.from_bottom, "here to end", from_bottom, HERE, len(order)),
        ]
        return [own for own in columns if own.formula]

    def steps(self) -> list[Step]:
        if len(self._lines) <= 2:  # there is only one way to part them
            return []
        cells, table, figure = self.cells, self._table(), self._figure()
        name = "order" if self.node == 1 else f"order-node-{self.node}"
        return [step(cells.step_name(name), table, figure).staged(self._staging(table, figure))]

    def _table(self) -> Table:
        cells, own, sums = self.cells, self._own, self._sums
        context = cells.context
        keys = range(1, len(self._lines) + 1)
        x = cells.rows.column_of(cells.rows.feature(cells.goal.table, self._feature))

        def summed(term: Expr | None) -> dict[int, Expr]:
            tests = (AMONG(x, own.category, bool(entries[MISSING])) for entries in self._entries)
            return {key: total(term, *cells.in_node(self.node), test) for key, test in zip(keys, tests, strict=True)}

        left_out = len(self._lines) - len(self._order)
        ratio = self.search.ratio_formula(own.G, own.H, self._similarity)
        columns = [
            Column(own.category, feature_name(context, self._feature), self._names, kind=Kind.TEXT),
            Column(own.rows, "Rows", sums.rows[self._lines].astype(int), summed(None), Kind.COUNT),
            Column(own.G, context.text(own.G), sums.G[self._lines], summed(self.g)),
            Column(own.H, context.text("Cover ", own.H), sums.H[self._lines], summed(self.h)),
            Column(
                own.ratio, "Ratio", [*self._ratios, *[""] * left_out], dict.fromkeys(keys[: len(self._order)], ratio)
            ),
            *self._gain_columns(),
            Column(own.side, "Goes", [("right", "left")[own] for own in self._goes_left], kind=Kind.TEXT),
        ]
        return Table(
            own.table,
            cells.title(f"The categories of node {self.node}, in order"),
            columns,
            keys,
            sentence=lift(self.search.method),
            method=[equation(own.ratio, ratio)],
            worked=[own.ratio.at(1)] if self._order else [],
            foremost=[line + 1 for line in self._around_the_cut],
            lines_are="categories",
            topic="candidates",
        )

    def _figure(self) -> Figure | None:
        cells = self.cells
        if not cells.context.figures or not self._order:
            return None
        places = np.arange(len(self._order))
        is_left = np.array(self._goes_left[: len(places)])
        sides = {"sent left": is_left, "sent right": ~is_left}
        bars = [
            Bars(places[own], 0.0 * places[own], self._ratios[own], tone, label)
            for tone, (label, own) in enumerate(sides.items())
            if own.any()
        ]
        names = self._names[: len(places)] if len(places) <= _MOST_BARS else []
        plot = Plot(
            f"{feature_name(cells.context, self._feature)}, in order", "ratio", bars, x_names=names, whole_x=True
        )
        title = figure_title(cells, f"the categories of node {self.node}")
        return Figure("order", title, "Each bar is one category's ratio. The model's cut parts the colours.", [plot])

    def _staging(self, table: Table, figure: Figure | None) -> Staging | None:
        cells, own = self.cells, self._own
        if not has_a_screen(cells, self.node) or not cells.context.figures:
            return None
        name = feature_name(cells.context, self._feature)
        where = f"These are the rows where {cells.path_to(self.node)}. " if self.node > 1 else ""
        return Staging(
            for_its_class(cells, f"Sorted by their ratios, the categories of {name} can be cut like a number"),
            "",  # the order of its lines would give any answer away
            f"{where}{self.search.method}",
            f"Ask in how many ways {len(self._lines)} categories can be parted, and how many cuts an order has.",
            FIT,
            Exhibit(table.key, spare=[keys_of([own.rows]), keys_of([own.side])]),
            [figure],
            given=table.worked,
        )
