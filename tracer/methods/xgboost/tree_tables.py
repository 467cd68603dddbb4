"""One tree of XGBoost, step by step: the derivatives, the tree as it is grown, its pruning, and its leaves' values."""

from dataclasses import replace
from typing import cast

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure
from tracer.document.model import Column, Step, Table, step
from tracer.lessons.cells import TreeCells
from tracer.lessons.figures.trees import tree_figure
from tracer.lessons.handles import LEAF
from tracer.lessons.tables.nodes import NodeWorking
from tracer.lessons.tables.routes import route_table
from tracer.lessons.tables.tree_steps import TreeParts, tree_steps
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, Pick, Ref, cases, guard, total
from tracer.methods.gradient.loop import WorkedGradientRound
from tracer.methods.gradient.losses.loss import Objective
from tracer.methods.gradient.tables.tree import TreeTables
from tracer.methods.xgboost.loop import PrunedTree
from tracer.methods.xgboost.pruning_tables import Pruning
from tracer.methods.xgboost.run import XGBoostRun
from tracer.methods.xgboost.similarity import DerivativeColumns, Similarity, SimilarityNodeColumns


class XGBoostTreeTables(TreeTables):
    """`cells` are those of the tree after pruning, and `grown` those of the tree before it."""

    update_step = 6
    leaf_sums: tuple[str, ...] = ("G", "H")

    def __init__(self, run: XGBoostRun, grown: TreeCells, worked: WorkedGradientRound | None) -> None:
        self._pruned = cast(PrunedTree, worked.round.members[grown.for_class or 0]) if worked else None
        fit = grown.fit
        if fit and self._pruned:
            fit = replace(fit, tree=self._pruned.tree, leaves=self._pruned.leaves_of(fit))
        super().__init__(run, replace(grown, fit=fit, prefix=""), worked)
        self.figures = replace(self.figures, target=("gradient", sym.gradient))
        self._grown, self._settings, self._similarity = grown, run.settings, run.settings.similarity
        self._derivatives = DerivativeColumns(grown.goal.table)
        self._before, self._after = (SimilarityNodeColumns(own.node.table) for own in (grown, self.cells))
        self.pruning = Pruning(grown, self._pruned and self._pruned.before_pruning)

    def steps(self) -> list[Step]:
        cells, grown, own = self.cells, self._grown, self._derivatives
        parts = TreeParts(
            lambda node: cells.context.candidate_table(grown, node, own.g.span(), own.h.span()),
            self._growth_working(),
            self._similarity_text,
            self.figures.scatter,
        )
        pruning = self.pruning
        routes = [route_table(cells, rows) for rows in cells.round.sets]
        figures = tree_figure(cells, self._leaf_text, "the tree after pruning"), self.fit_figure()
        return [
            step(cells.step_name("residuals"), self._derivative_table(), self.figures.residuals()),
            *tree_steps(grown, 2, parts, "grown"),
            step(cells.step_name("pruning"), pruning.table(4), pruning.figure()),
            step(cells.step_name("tree"), self._leaf_table(pruning), *routes, *figures),
        ]

    # Step 1: the derivatives.

    def _derivative_table(self) -> Table:
        cells, rows, own, fit = self.cells, self._rows, self._derivatives, self.cells.fit
        g, h = self._settings.derivatives.formulas(self.row_cells, rows.given.weight)
        gradients = hessians = None
        if fit and fit.goal.weight is not None:
            gradients, hessians = fit.goal.target[rows.index], fit.goal.weight[rows.index]
        columns = [
            Column(own.g, cells.context.text("Gradient ", own.g), gradients, g, alias=cells.alias("grad")),
            Column(own.h, cells.context.text("Hessian ", own.h), hessians, h, alias=cells.alias("hess")),
        ]
        hessian = self.loss.hessian_remark or "The hessian is its curvature."
        as_a_residual = "" if isinstance(self.loss, Objective) else ", and so minus its residual"
        sentence = f"The gradient is the slope of a row's loss{as_a_residual}. {hessian}"
        method = self._settings.derivatives.equations(self.row_cells, rows.given.weight)
        return self._goal_table("The gradients and hessians", columns, sentence, method, [own.g, own.h])

    # Step 3: the tree as it is grown.

    def _similarity_text(self, node: int) -> str:
        assert self._pruned is not None
        grown = self._pruned.before_pruning
        return f"similarity {self.cells.context.number_text(self._similarity.of(grown.G, grown.H)[node])}"

    def _growth_working(self) -> NodeWorking:
        cells, node, own = self._grown, self._before, self._derivatives
        G = H = similarity = gain = None
        if self._pruned:
            grown = self._pruned.before_pruning
            G, H, similarity = map(cells.by_node, (grown.G, grown.H, self._similarity.of(grown.G, grown.H)))
            gain = cells.by_node(np.where(grown.tree.is_leaf, np.nan, grown.gain))

        def tolerance(number: int) -> Expr:
            return Similarity.tolerance_formula(own.g.span(), cells.in_node(number), node.rows, node.H)

        columns = [
            Column(
                node.G, cells.context.text(node.G), G, cells.per_node(lambda n: total(own.g.span(), *cells.in_node(n)))
            ),
            Column(
                node.H,
                cells.context.text("Cover ", node.H),
                H,
                cells.per_node(lambda n: total(own.h.span(), *cells.in_node(n))),
            ),
            Column(node.unsplit, "Similarity", similarity, self._similarity.formula(node.G, node.H)),
            Column(node["noise"], "Rounding noise", None, {n: tolerance(n) for n in cells.searchable}, working=True),
            *self._drawn_columns(cells),
        ]
        gains = {
            n: guard(node.found.eq(1), Pick(cells.candidates_of(n)["gain"].span(), node.winner))
            for n in cells.searchable
        }
        return NodeWorking(
            columns=columns,
            is_mixed=node.rows > 0,
            tolerance=node["noise"] * self._similarity.scale,
            method=[columns[2].equation, "A node is split if some cut gains anything, however little"],
            worked=[node.unsplit],
            title="The tree before pruning",
            closing=[Column(node.gain, "Gain", gain, gains), *self._gap_columns()],
        )

    def _gap_columns(self) -> list[Column]:
        """Which side gaps take is in the rule. Beside its gain goes that of the other side."""
        cells, node = self._grown, self._before
        if not cells.context.data.has_gaps:
            return []

        def value(number: int) -> float:
            if not (found := cells.candidates.get(number)) or not (own := found["own"]).any():
                return np.nan
            is_twin = (found["feature"] == found["feature"][own]) & (found["threshold"] == found["threshold"][own])
            return float(next(iter(found["gain"][is_twin & ~own]), np.nan))

        def formula(number: int) -> Expr:
            own = cells.candidates_of(number)
            twin = own.feature.span().eq(node.feature), own.cut.span().eq(node.threshold), own.gaps.span().ne(node.gaps)
            return guard(node.found.eq(1), guard(total(None, *twin) > 0, total(own["gain"].span(), *twin)))

        values, formulas = list(map(value, cells.node_keys)), {number: formula(number) for number in cells.searchable}
        return [Column(node.other_gain, "Gain with gaps on the other side", values, formulas)]

    # Step 5: the leaves' values.

    @property
    def _extra_lambdas(self) -> dict[int, float]:
        """By node, what the split above it added to the penalty."""
        if not (tree := self._grown.tree):
            return {}
        return dict(zip(tree.number.tolist(), tree.stored("extra_lambda", np.zeros(len(tree))), strict=True))

    def _leaf_formulas(self) -> dict[int, Expr]:
        node, extra = self._after, self._extra_lambdas
        values = self.cells.per_node(lambda n: self._similarity.leaf_formula(node.G, node.H, extra.get(n, 0.0)))
        if not self._similarity.root_needs_cover:
            return values
        return values | {1: guard(Similarity.has_cover_formula(node.H), values[1], 0)}

    @property
    def _leaf_method(self) -> list[Operand]:
        node = self._after
        has_extra = any(self._extra_lambdas.values())
        remark = "Below a split on a group of categories, LightGBM adds cat_l2 to the cover" * has_extra
        return [equation(node.value, self._similarity.leaf_formula(node.G, node.H)), remark, self._step_equation]

    def _leaf_table(self, pruning: Pruning) -> Table:
        cells, node, before, member = self.cells, self._after, self._before, self._pruned
        G = H = None
        if member:
            G, H = (
                cells.by_node(member.of_remaining(sums)) for sums in (member.before_pruning.G, member.before_pruning.H)
            )
        *places, split = pruning.remaining_columns(cells)
        leaf_value, leaf_step = self._value_columns(self._leaf_formulas())
        columns = [
            *places,
            Column(node.G, cells.context.text(node.G), G, before.G),
            Column(node.H, cells.context.text("Cover ", node.H), H, before.H),
            *cells.context.aside(leaf_value),
            leaf_step,
            split,
        ]
        leaves = [number for index, number in enumerate(cells.node_keys) if cells.tree and cells.tree.is_leaf[index]]
        sentence = cases(
            [
                (
                    node.split.at(1).ne(LEAF),
                    "Each leaf gets the value that most lowers the penalized loss of its rows.",
                ),
                (node.value.at(1).ne(0), "No split is left, but the root is still a leaf with a value."),
            ],
            "No split is left, and the root has no value: its gradients add up to 0, or its cover is too small.",
        )
        return Table(
            node.table,
            cells.title("The tree after pruning", 5),
            columns,
            cells.node_keys,
            cells.node_slots,
            guard=node.node.ne(""),
            sentence=guard(cells.round.runs, sentence),
            method=self._leaf_method,
            worked=[column.at(leaf) for leaf in leaves[:4] for column in (node.value, node.step)],
            omitted=cells.nodes_omitted,
            count=len(cells.tree) if cells.tree else 0,
            lines_are="nodes",
            topic="splits",
        )

    @property
    def goal_cells(self) -> list[Ref]:
        return [self._derivatives.g, self._derivatives.h]

    def fit_figure(self) -> Figure | None:
        def own_steps(worked: WorkedGradientRound) -> Floats:
            goal = worked.fits[self.cells.for_class or 0].goal
            g, h = goal.target, cast(Floats, goal.weight)
            return cast(Floats, np.divide(-g, h, out=np.zeros_like(g), where=h > 0))

        return self.figures.leaf_values(own_steps, -sym.gradient / sym.hessian)
