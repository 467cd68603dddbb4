"""One tree of gradient boosting, step by step: the residuals, the tree that is fitted to them, and its leaves."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from tracer.data.dataset import Floats
from tracer.document.figures import Figure
from tracer.document.model import Column, Step, Table, step
from tracer.lessons.cells import TreeCells
from tracer.lessons.tables.metrics import Stops
from tracer.lessons.tables.nodes import NodeWorking, node_sums
from tracer.lessons.tables.tree_steps import TreeParts, tree_steps
from tracer.maths.expr import Expr, Operand, Ref, guard, total
from tracer.maths.functions import SUM, every
from tracer.methods.gradient.leaves import GroupCells, LeafCells, Leaves, Term
from tracer.methods.gradient.loop import WorkedGradientRound, of_class
from tracer.methods.gradient.run import GradientRun
from tracer.methods.gradient.tables.scores import term_column
from tracer.methods.gradient.tables.tree import TreeTables
from tracer.trees.squared_error import UNSPLIT, SquaredError


class GradientTreeTables(TreeTables):
    leaf_sums = ("rows", "sum", "curvature", "counts", "means")

    def __init__(self, run: GradientRun, cells: TreeCells, worked: WorkedGradientRound | None) -> None:
        super().__init__(run, cells, worked)
        self._gradient = self.loss if self._number else self.loss.for_initial_tree

    def rejections(self) -> Stops:
        root = self.node.at(1)
        return [] if self._run.settings.sampling.is_on else [(every(root.open.eq(1), root.count.eq(0)), "no_split")]

    def steps(self) -> list[Step]:
        cells, residual = self.cells, self.row.residual.span()
        parts = TreeParts(
            lambda node: cells.context.candidate_table(cells, node, residual, self._rows.weight),
            self._node_working(),
            self._leaf_text,
            self.figures.scatter,
        )
        *candidates, tree = tree_steps(cells, 2, parts)
        residuals = step(
            cells.step_name("residuals"), self._residual_table(), self._round_table(), self.figures.residuals()
        )
        return [residuals, *candidates, step(tree.name, *tree.blocks, self._ranked_table(), self.fit_figure())]

    @property
    def goal_cells(self) -> list[Ref]:
        return [self.row.residual]

    def fit_figure(self) -> Figure | None:
        def own_steps(worked: WorkedGradientRound) -> Floats:
            return of_class(worked.loss.own_steps(worked.y, worked.before), self.cells.for_class)

        return self.figures.leaf_values(own_steps, self.loss.own_step)

    # Step 1: the residuals.

    def _residual_table(self) -> Table:
        own, row, fit = self.row, self.row_cells, self.cells.fit
        heading = self.cells.context.text("Residual ", own.residual)
        residuals = fit and fit.goal.target[self._rows.index]
        columns = [
            Column(own.residual, heading, residuals, self._gradient.residual_formula(row)),
            *map(self._row_column, self.loss.terms_after_residual(row)),
        ]
        sentence = "The residual says which way each prediction should move: it is the loss's negative gradient."
        if not self._number:
            sentence = "The model starts from 0, so this first tree is fitted to the target itself. It is not shrunk."
        return self._goal_table(
            "The residuals", columns, sentence, self._gradient.residual_equations(row), [own.residual]
        )

    # Step 3: the leaves' values.

    def _by_leaf(self, values: Callable[..., Floats]) -> Floats:
        """This tree's share of a figure that the loss works out for each leaf."""
        assert self._worked is not None
        worked, leaves = self._worked, Leaves.of(self._worked.fits)
        return leaves.by_tree(values(leaves, worked.y, worked.before))[self.cells.for_class or 0]

    def _node_working(self) -> NodeWorking:
        cells, node, residual = self.cells, self.node, self.row.residual.span()
        leaves, sums = {number: self._leaf(number) for number in cells.node_slots}, node_sums(cells)

        def summed(handle: Ref, heading: str, formula: Callable[[GroupCells], Expr]) -> Column:
            formulas = {number: formula(leaf.rows) for number, leaf in leaves.items()}
            return Column(handle, heading, sums.get(handle.column), formulas)

        columns = []
        if self._rows.weight is not None:
            columns.append(summed(node.weight, "Weight", lambda rows: total(rows.weight, *rows.where)))
        formulas = {number: self.loss.leaf_formula(leaf) for number, leaf in leaves.items()}
        any_leaf = LeafCells.any_leaf(cells.context)
        squares = (residual - node.mean) ** 2
        columns += [
            summed(any_leaf.rows.sum_in(node.sum, residual), "Sum of residuals", lambda rows: rows.sum(residual)),
            *self._loss_columns(leaves, self.loss.node_terms, leaves_only=False),
            Column(node.mean, "mean", None, node.sum / self._mass, working=True),
            summed(node.unsplit.called(UNSPLIT), "Squared error", lambda rows: rows.sum(squares)),
            *self._loss_columns(leaves, self.loss.leaf_terms, leaves_only=True),
            *self._value_columns(formulas),
            *self._drawn_columns(cells),
        ]

        noise = self._gradient.residual_noise_formula
        return NodeWorking(
            columns=columns,
            is_mixed=SquaredError.mixed_formula(node.unsplit, self._mass, noise),
            tolerance=SquaredError.tolerance_formula(node.unsplit, self._mass, noise),
            method=[*self.loss.leaf_equations(any_leaf), self._exception_remark(), self._step_equation],
            worked=[node.value, node.step] if self._number else [node.value],
        )

    def _exception_remark(self) -> Operand:
        if not self.loss.exception_remark:
            return ""
        flag = self.node.exception  # a shortened table can be read only cell by cell
        flags = [flag.span()] if self.cells.context.live else map(flag.at, self.cells.node_keys)
        return guard(SUM(*flags) > 0, self.loss.exception_remark)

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
            yield replace(
                term_column(cells.context, term, values), formula=formulas, guard=cells.is_leaf if leaves_only else None
            )
