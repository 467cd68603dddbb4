"""One tree of gradient boosting, step by step: the residuals, the tree, its leaves' values and the update."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Const, Expr, Pick, Ref, join, lift, total
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Step, Table, Values, facts, step, zeroed
from tracer.document.notation import subscript
from tracer.methods.gradient.figures import TreeFigures
from tracer.methods.gradient.handles import GradientNodeColumns, ResidualColumns, update_cells
from tracer.methods.gradient.leaf_cells import GroupCells, LeafCells, RowCells, Term
from tracer.methods.gradient.leaves import Leaves
from tracer.methods.gradient.rounds import ValuedTree, WorkedGradientRound, of_class
from tracer.methods.gradient.run import GradientRun
from tracer.methods.gradient.score_columns import target_columns, term_column
from tracer.sheets.candidate_table import CandidateTable
from tracer.sheets.context import Context
from tracer.sheets.handles import LEAF, SETTINGS
from tracer.sheets.node_table import NodeWorking
from tracer.sheets.prediction_columns import score_cells
from tracer.sheets.row_set import RowSet
from tracer.sheets.rule_text import visible
from tracer.sheets.tree_cells import TreeCells
from tracer.sheets.tree_steps import TreeParts, tree_steps
from tracer.trace.tidy import features_drawn
from tracer.trees.squared_error import SquaredError


def leaf_text(context: Context, member: ValuedTree, node: int) -> str:
    value = float(member.values[node])
    return "no value" if math.isnan(value) else f"value {context.number_text(value)}"


class GradientTreeTables:
    """`worked` is None for a round that did not run, whose cells a live workbook keeps blank."""

    def __init__(self, run: GradientRun, cells: TreeCells, worked: WorkedGradientRound | None) -> None:
        self._run, self.cells, self._worked = run, cells, worked
        self._number, self._rows = cells.round.number, cells.rows
        self._loss = worked.loss if worked else run.settings.loss
        self._gradient = self._loss if self._number else self._loss.for_initial_tree
        self.member = worked.round.members[cells.for_class or 0] if worked else None
        self.node, self.row = GradientNodeColumns(cells.node.table), ResidualColumns(cells.goal.table)
        y = self.row.y01 if cells.context.labels else self.row.y
        self._row_cells = RowCells(self.row, y, self._scores_before(cells.rows), Columns(cells.key("loss"), 1))
        self.figures = TreeFigures(cells, worked)
        self._leaf_workings: dict[str, Column] = {}

    def steps(self) -> list[Step]:
        """All but the update."""
        cells, residual = self.cells, self.row.residual.span()
        parts = TreeParts(
            lambda node: CandidateTable(cells, node, residual, self._rows.weight),
            self._node_working(),
            self._leaf_text,
            self.figures.scatter,
        )
        *candidates, tree = tree_steps(cells, 2, parts)
        residuals = step(self._residual_table(), self._round_table(), self.figures.residuals())
        title, workings = cells.title("y − F in each leaf"), list(self._leaf_workings.values())
        ranked = self._rows.table(cells.key("medians"), title, workings, self._worked is not None)
        return [residuals, *candidates, step(*tree.blocks, ranked, self.figures.leaf_values())]

    def _leaf_text(self, node: int) -> str:
        assert self.member is not None
        return leaf_text(self.cells.context, self.member, node)

    # Step 1: the residuals.

    def _scores_before(self, rows: RowSet) -> Sequence[Expr]:
        earlier = score_cells(rows.context, update_cells(self._number - 1, rows.name))
        return earlier if self._number else [Const(0)] * len(earlier)

    def _before_column(self, handle: Ref, rows: RowSet, values: Values | None) -> Column:
        symbol = f"F{subscript(self._number - 1)}" if self._number else "F"
        return Column(handle, "F so far", values, self._scores_before(rows)[self.cells.for_class or 0], symbol=symbol)

    def _shown(self, values: Floats) -> Floats:
        return of_class(values, self.cells.for_class)[self._rows.index]

    def _row_column(self, term: Term) -> Column:
        values = self._shown(term.values(self._worked.before)) if self._worked and term.values else None
        return term_column(term, values)

    def _residual_table(self) -> Table:
        cells, rows, own, row = self.cells, self._rows, self.row, self._row_cells
        residuals = cells.fit and cells.fit.goal.target[rows.index]
        columns = [
            *target_columns(rows, own.table, cells.for_class),
            self._before_column(own.before, rows, self._worked and self._shown(self._worked.before)),
            *map(self._row_column, self._loss.terms_before_residual(row)),
            Column(own.residual, "Residual r", residuals, self._gradient.residual_formula(row), symbol="r"),
            *map(self._row_column, self._loss.terms_after_residual(row)),
        ]
        if cells.context.live:
            summed = {own.residual.column: "r", own.remains.column: "remains"}
            columns += [zeroed(c, cells.alias(summed[c.key])) for c in columns if c.key in summed]
        sentence = "The residual says which way each prediction should move: it is the loss's negative gradient."
        if not self._number:
            sentence = "The model starts from 0, so this first tree is fitted to the target itself. It is not shrunk."
        if cells.draws is not None and (drawn := cells.draws.rows) is not None:
            flags = drawn[rows.index].astype(int).tolist()
            constants = {key: Const(flag) for key, flag in zip(rows.keys, flags, strict=True)}
            columns.append(
                Column(own.sampled, "Drawn", flags, constants, Kind.COUNT, symbol="drawn", alias=cells.alias("drawn"))
            )
            sentence += f" The tree sees only the {drawn.sum():,} rows drawn for this round."
        return rows.table(
            own.table,
            cells.title("The residuals", 1),
            columns,
            self._worked is not None,
            guard=cells.round.runs,
            sentence=lift(sentence),
            method=lift(self._gradient.residual_method),
            worked=[column.handle.at(1) for column in columns if column.key in (own.p.column, own.residual.column)],
            topic="rows",
        )

    def _round_table(self) -> Table | None:
        """What the loss sets afresh in this round."""
        rows = GroupCells.whole(self._rows, Ref(self.cells.key("medians"), "all"), "All rows", self._leaf_workings)
        terms = self._loss.round_terms(rows, self._row_cells)
        if not terms:
            return None
        return facts(
            self._row_cells.of_round.table,
            "The loss in this round",
            [
                replace(
                    term_column(term, self._worked and term.values and [term.values()]),
                    alias=self.cells.alias(term.handle.column),
                )
                for term in terms
            ],
            self._worked is not None,
            guard=self.cells.round.runs,
            worked=[term.handle for term in terms],
            topic="rows",
        )

    # Step 3: the leaves' values.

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
        return LeafCells(rows, self.node, self._row_cells)

    def _by_leaf(self, values: Callable[..., Floats]) -> Floats:
        """This tree's share of a figure that the loss works out for each leaf."""
        assert self._worked is not None
        worked = self._worked
        return worked.leaves.by_tree(values(worked.leaves, worked.y, worked.before))[self.cells.for_class or 0]

    def _node_sums(self) -> dict[str, Values]:
        """Each node's weight, its sum of residuals and their squared error."""
        fit = self.cells.fit
        if fit is None:
            return {}
        tree, leaves, residual = fit.tree, Leaves.of([fit]), fit.goal.target
        mass, residual_sum = tree.gather(leaves.mass), tree.gather(leaves.sum(residual))
        mean = residual_sum / mass
        # A node's squared error is its leaves' own, plus that of the means below it about their parents' means.
        within = leaves.sum((residual - mean[fit.leaves]) ** 2)
        about_parent = mass * (mean - mean[tree.parent]) ** 2
        between = np.bincount(tree.parent[1:], about_parent[1:], len(tree))
        sums = {"weight": mass, "sum": residual_sum, "unsplit": tree.gather(within + between)}
        return {key: self.cells.by_node(values) for key, values in sums.items()}

    def _node_working(self) -> NodeWorking:
        cells, node, member, residual = self.cells, self.node, self.member, self.row.residual.span()
        leaves, sums = {number: self._leaf(number) for number in cells.node_slots}, self._node_sums()

        def summed(handle: Ref, heading: str, symbol: str, formula: Callable[[GroupCells], Expr]) -> Column:
            formulas = {number: formula(leaf.rows) for number, leaf in leaves.items()}
            return Column(handle, heading, sums.get(handle.column), formulas, symbol=symbol)

        columns = []
        if self._rows.weight is not None:
            columns.append(summed(node.weight, "Weight", "weight", lambda rows: total(rows.weight, *rows.where)))
        values = member and cells.by_node(member.values, leaves_only=True)
        steps = member and cells.by_node(member.steps, leaves_only=True)
        formulas = {number: self._loss.leaf_formula(leaf) for number, leaf in leaves.items()}
        squares = (residual - node.mean) ** 2
        columns += [
            summed(node.sum, "Sum of residuals", "Σ r", lambda rows: rows.sum(residual)),
            *self._loss_columns(leaves, self._loss.node_terms, leaves_only=False),
            Column(node.mean, "mean", None, node.sum / self._mass, working=True),
            summed(node.unsplit, "Squared error", "the node's squared error", lambda rows: rows.sum(squares)),
            *self._loss_columns(leaves, self._loss.leaf_terms, leaves_only=True),
            Column(
                node.value,
                "Leaf value",
                values,
                formulas,
                symbol="leaf value",
                guard=cells.is_leaf,
                alias=cells.alias("leaf_value"),
            ),
            Column(node.step, "Step", steps, self._shrunk(node.value), symbol="step", guard=node.value.ne("")),
        ]
        if cells.draws and self._run.settings.sampling.max_features:
            names = features_drawn(self._run.data, cells.draws, np.array(cells.searchable, dtype=np.intp))
            drawn = {number: lift(visible(name)) for number, name in zip(cells.searchable, names, strict=True)}
            columns.append(Column(node.drawn, "Features drawn", None, drawn, Kind.TEXT))

        noise = self._gradient.residual_noise_formula
        shrinking = join("step = ", SETTINGS.rate, " · leaf value") if self._number else lift("this tree is not shrunk")
        return NodeWorking(
            columns=columns,
            is_mixed=SquaredError.mixed_formula(node.unsplit, self._mass, noise),
            tolerance=SquaredError.tolerance_formula(node.unsplit, self._mass, noise),
            method=join(f"leaf value = {self._loss.leaf_text};  ", shrinking),
            worked=[node.value, node.step] if self._number else [node.value],
        )

    def _loss_columns(
        self, leaves: Mapping[int, LeafCells], terms_of: Callable[[LeafCells], list[Term]], leaves_only: bool
    ) -> Iterator[Column]:
        cells = self.cells
        for terms in zip(*map(terms_of, leaves.values()), strict=True):
            term, values = terms[0], None
            if cells.tree and term.values:
                found = self._by_leaf(term.values)
                values = cells.by_node(found if leaves_only else cells.tree.gather(found), leaves_only)
            formulas = {number: own.formula for number, own in zip(leaves, terms, strict=True)}
            yield replace(term_column(term, values), formula=formulas, guard=cells.is_leaf if leaves_only else None)

    def _shrunk(self, value: Expr) -> Expr:
        return SETTINGS.rate * value if self._number else value

    # Step 4: the update.

    def update_columns(self, rows: RowSet) -> list[Column]:
        """Up to the row's step."""
        cells, own = self.cells, update_cells(self._number, rows.name, self.cells.for_class)
        before = leaves = output = None
        if self.member and self._worked and self._worked.round.kept:
            tree = self.member.tree
            at = tree.leaves(rows.x)
            before = of_class(self._run.score(rows.x, self._number - 1), cells.for_class)
            leaves, output = tree.number[at], self.member.values[at]
        return [
            *target_columns(rows, own.table, cells.for_class),
            self._before_column(own.before, rows, before),
            Column(own.leaf, "Leaf", leaves, cells.leaf_of(rows), Kind.COUNT, symbol="leaf"),
            Column(own.output, "Leaf value", output, Pick(self.node.value.span(), own.leaf), symbol="leaf value"),
            Column(own.step, "Step", None, self._shrunk(own.output), symbol="step"),
        ]
