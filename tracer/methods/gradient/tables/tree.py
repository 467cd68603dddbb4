"""What the trees of every gradient method show: the scores before one, its leaves' values and the update."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Step, Table, Values, facts, zeroed
from tracer.lessons.cells import TreeCells
from tracer.lessons.context import Context
from tracer.lessons.handles import LEAF, SETTINGS
from tracer.lessons.row_set import RowSet
from tracer.lessons.rule_text import visible
from tracer.lessons.tables.metrics import Stops
from tracer.lessons.tables.predictions import score_cells
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Const, Expr, Operand, Pick, Ref, lift
from tracer.methods.gradient.figures import TreeFigures
from tracer.methods.gradient.handles import GradientNodeColumns, ResidualColumns, update_cells
from tracer.methods.gradient.leaves import GroupCells, LeafCells, RowCells, Term
from tracer.methods.gradient.loop import ValuedTree, WorkedGradientRound, of_class
from tracer.methods.gradient.run import GradientRun
from tracer.methods.gradient.tables.scores import target_columns, term_column
from tracer.trace.tidy import features_drawn


def leaf_text(context: Context, member: ValuedTree, node: int) -> str:
    return f"value {context.number_text(float(member.values[node]))}"


class TreeTables(ABC):
    """`worked` is None for a round that did not run, whose cells a live workbook keeps blank."""

    update_step = 4  # the number of the step that follows these
    leaf_sums: tuple[str, ...]  # the columns that a leaf's value is worked out from

    def __init__(self, run: GradientRun, cells: TreeCells, worked: WorkedGradientRound | None) -> None:
        self._run, self.cells, self._worked = run, cells, worked
        self._number, self._rows = cells.round.number, cells.rows
        self.loss = worked.loss if worked else run.settings.loss
        self.member = worked.round.members[cells.for_class or 0] if worked else None
        self.node, self.row = GradientNodeColumns(cells.node.table), ResidualColumns(cells.goal.table)
        y = self.row.y01 if cells.context.labels else self.row.y
        label = None if cells.for_class is None else cells.context.class_names[cells.for_class]
        self.row_cells = RowCells(self.row, y, self._scores_before(cells.rows), Columns(cells.key("loss"), 1), label)
        self.figures = TreeFigures(cells, worked)
        self._leaf_workings: dict[str, Column] = {}

    @property
    @abstractmethod
    def goal_cells(self) -> list[Ref]:
        """The columns that the tree is fitted to."""

    @abstractmethod
    def fit_figure(self) -> Figure | None: ...

    @abstractmethod
    def steps(self) -> list[Step]:
        """All but the update."""

    def rejections(self) -> Stops:
        """When this tree is not kept."""
        return []

    def _leaf_text(self, node: int) -> str:
        assert self.member is not None
        return leaf_text(self.cells.context, self.member, node)

    def _scores_before(self, rows: RowSet) -> Sequence[Expr]:
        earlier = score_cells(rows.context, update_cells(self._number - 1, rows.name))
        return earlier if self._number else [Const(0)] * len(earlier)

    def _before_column(self, handle: Ref, rows: RowSet, values: Values | None) -> Column:
        heading = rows.context.text(sym.score, " so far")
        formula = self._scores_before(rows)[self.cells.for_class or 0]
        return Column(handle if self._number else handle.called(heading), heading, values, formula)

    def _shown(self, values: Floats) -> Floats:
        return of_class(values, self.cells.for_class)[self._rows.index]

    def _row_column(self, term: Term) -> Column:
        values = self._shown(term.values(self._worked.before)) if self._worked and term.values else None
        return term_column(self.cells.context, term, values)

    def _goal_table(
        self, title: str, columns: Sequence[Column], sentence: str, method: Sequence[Operand], worked: Sequence[Ref]
    ) -> Table:
        """Step 1: each row's score so far, and in `columns` what the tree is fitted to."""
        cells, rows, own = self.cells, self._rows, self.row
        columns = [
            *target_columns(rows, own.table, cells.for_class),
            self._before_column(self.row_cells.F, rows, self._worked and self._shown(self._worked.before)),
            *map(self._row_column, self.loss.terms_before_residual(self.row_cells)),
            *columns,
        ]
        if cells.context.live:
            summed = {own.residual.column: "r", own.remains.column: "remains"}
            columns += [zeroed(c, cells.alias(summed[c.key])) for c in columns if c.key in summed]
        if cells.draws is not None and (drawn := cells.draws.rows) is not None:
            flags = drawn[rows.index].astype(int).tolist()
            constants = {key: Const(flag) for key, flag in zip(rows.keys, flags, strict=True)}
            columns.append(Column(own.sampled, "Drawn", flags, constants, Kind.COUNT, alias=cells.alias("drawn")))
            sentence += f" The tree sees only the {drawn.sum():,} rows drawn for this round."
        written_out = {cell.column for cell in (own.p, *worked)}
        return rows.table(
            own.table,
            cells.title(title, 1),
            columns,
            self._worked is not None,
            guard=cells.round.runs,
            sentence=lift(sentence),
            method=method,
            worked=[column.handle.at(1) for column in columns if column.key in written_out],
            topic="rows",
        )

    def _round_table(self) -> Table | None:
        """What the loss sets afresh in this round."""
        rows = GroupCells.whole(self._rows, Ref(self.cells.key("medians"), "all"), "All rows", self._leaf_workings)
        terms = self.loss.round_terms(rows, self.row_cells)
        if not terms:
            return None
        columns = []
        for term in terms:
            column = term_column(self.cells.context, term, self._worked and term.values and [term.values()])
            columns.append(replace(column, alias=self.cells.alias(column.key)))
        return facts(
            self.row_cells.of_round.table,
            "The loss in this round",
            columns,
            self._worked is not None,
            method=[term.equation for term in terms],
            guard=self.cells.round.runs,
            worked=[term.handle for term in terms],
            topic="rows",
        )

    @property
    def _mass(self) -> Ref:
        return self.node.rows if self._rows.weight is None else self.node.weight

    def _leaf(self, number: int) -> LeafCells:
        cells = self.cells
        row_is_in = [self.node.split.at(number).eq(LEAF), *cells.row_in_node(number)]
        home, label = Ref(cells.key("medians"), f"node{number}"), f"Node {number}"
        rows = GroupCells(
            self._rows.weight, self._mass, cells.in_node(number), row_is_in, home, label, self._leaf_workings
        )
        return LeafCells(rows, self.node, self.row_cells)

    def _ranked_table(self) -> Table:
        """The columns that the leaves' formulas have asked for."""
        title, workings = self.cells.title("What remains in each leaf"), list(self._leaf_workings.values())
        return self._rows.table(self.cells.key("medians"), title, workings, self._worked is not None)

    def _value_columns(self, formulas: Mapping[int, Expr]) -> list[Column]:
        """In the table of nodes: each leaf's value, by these formulas, and its step."""
        cells, node, member, carry = self.cells, self.node, self.member, self.loss.carry
        values = cells.by_node(member.values, leaves_only=True) if member else None
        steps = cells.by_node(member.steps, leaves_only=True) if member else None
        return [
            Column(
                node.value,
                "Leaf value",
                values,
                {number: carry.formula(formula) for number, formula in formulas.items()},
                guard=cells.is_leaf,
                alias=cells.alias("leaf_value"),
            ),
            Column(node.step, "Step", steps, self._shrunk(node.value), guard=node.value.ne("")),
        ]

    def _drawn_columns(self, cells: TreeCells) -> list[Column]:
        if not (cells.draws and self._run.settings.sampling.max_features):
            return []
        names = features_drawn(self._run.data, cells.draws, np.array(cells.searchable, dtype=np.int64))
        drawn = {number: lift(visible(name)) for number, name in zip(cells.searchable, names, strict=True)}
        return [Column(cells.node["drawn"], "Features drawn", None, drawn, Kind.TEXT)]

    @property
    def _step_equation(self) -> Expr:
        return equation(self.node.step, self._shrunk(self.node.value))

    def _shrunk(self, value: Expr) -> Expr:
        return self.loss.carry.formula(SETTINGS.rate * value) if self._number else value

    def update_columns(self, rows: RowSet) -> list[Column]:
        """Up to the row's step."""
        cells, own = self.cells, update_cells(self._number, rows.name, self.cells.for_class)
        before = leaves = output = None
        if self.member and self._worked and self._worked.round.kept:
            tree = self.member.tree
            at = tree.leaves(rows.x)
            before = of_class(self._run.score(rows.x, self._number - 1, rows.base_margin), cells.for_class)
            leaves, output = tree.number[at], self.member.values[at]
        return [
            *target_columns(rows, own.table, cells.for_class),
            self._before_column(own.before, rows, before),
            Column(own.leaf, "Leaf", leaves, cells.leaf_of(rows), Kind.COUNT),
            Column(own.output, "Leaf value", output, Pick(self.node.value.span(), own.leaf)),
            Column(own.step, "Step", None, self._shrunk(own.output)),
        ]
