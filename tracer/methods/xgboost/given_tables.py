"""The tables of a fitted model's tree, of which nothing is known before any pruning."""

from dataclasses import replace

from tracer.document.figures import Figure
from tracer.document.model import Step, step
from tracer.lessons.tables.tree_steps import TreeParts, tree_steps
from tracer.maths.expr import Expr, Operand
from tracer.methods.gradient.leaves import LeafCells
from tracer.methods.xgboost.tree_tables import XGBoostTreeTables


class UnprunedTreeTables(XGBoostTreeTables):
    """One table has its nodes and its values."""

    update_step = 4

    def steps(self) -> list[Step]:
        cells, own, node, working = self.cells, self._derivatives, self._after, self._growth_working()
        columns = [*working.columns, *self._value_columns(self._leaf_formulas())]
        parts = TreeParts(
            lambda number: cells.context.candidate_table(cells, number, own.g.span(), own.h.span()),
            replace(working, columns=columns, method=self._leaf_method, worked=[node.value, node.step], title=""),
            self._leaf_text,
            self.figures.scatter,
        )
        *candidates, tree = tree_steps(cells, 2, parts)
        derivatives = step(
            cells.step_name("residuals"), self._derivative_table(), self._round_table(), self.figures.residuals()
        )
        return [derivatives, *candidates, step(tree.name, *tree.blocks, self._ranked_table(), self.fit_figure())]


class RenewedTreeTables(UnprunedTreeTables):
    """The derivatives choose the splits, and then each leaf takes a median or a quantile of what remains in it."""

    leaf_sums = ("rows",)

    def _leaf_formulas(self) -> dict[int, Expr]:
        return self.cells.per_node(lambda number: self.loss.leaf_formula(self._leaf(number)))

    @property
    def _leaf_method(self) -> list[Operand]:
        return [*self.loss.leaf_equations(LeafCells.any_leaf(self.cells.context)), self._step_equation]

    def fit_figure(self) -> Figure | None:
        return self.figures.leaf_values(lambda worked: worked.y - worked.before, self.loss.own_step)
