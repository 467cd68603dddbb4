"""One round of AdaBoost.R2, step by step: the draw, the tree, the rows' losses, the new weights and the median."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure, Layer
from tracer.document.model import Column, Kind, Section, Table, facts, step
from tracer.lessons.cells import RoundCells, TreeCells
from tracer.lessons.context import Context
from tracer.lessons.figures.model import FitScale, curves_figure, model_figure
from tracer.lessons.figures.rows import Scatter
from tracer.lessons.figures.trees import figure_title
from tracer.lessons.handles import KEPT, SETTINGS
from tracer.lessons.row_set import RowSet, training_rows
from tracer.lessons.tables.metrics import Scored, Stops, metric_table
from tracer.lessons.tables.nodes import NodeWorking, node_sums
from tracer.lessons.tables.tree_steps import TreeParts, tree_steps
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Pick, Ref, cases, guard, join, lift, total
from tracer.maths.functions import ABS, MAX, OR, every
from tracer.methods.adaboost.handles import weight_cells
from tracer.methods.adaboost.r2.handles import R2Formulas, RegressionNodeColumns, median_cells
from tracer.methods.adaboost.r2.loop import Regressor, WorkedR2Round
from tracer.methods.adaboost.r2.median_tables import MEDIAN_METHOD, median_columns
from tracer.methods.adaboost.r2.run import R2Run
from tracer.methods.adaboost.tables.weights import (
    DrawTables,
    normalizer_table,
    normalizing,
    sum_column,
    underflow_stop,
    updating_columns,
)
from tracer.trace.metrics import PredictionColumns
from tracer.trees.class_criteria import TOLERANCE
from tracer.trees.squared_error import UNSPLIT, SquaredError


class R2RoundTables:
    """`worked` is None for a round that did not run, whose cells a live workbook keeps blank."""

    def __init__(self, context: Context, run: R2Run, number: int, worked: WorkedR2Round | None) -> None:
        self.context, self.run, self.number, self.worked = context, run, number, worked
        self.kept, self.carry = worked if worked and worked.round.kept else None, run.settings.carry
        badness = worked and worked.loss
        self.rows = training_rows(context).limited(context.plan.rows, badness, "worst fitted of the rest")
        self.round = RoundCells(context, number, self.rows)
        self.draws = DrawTables(self.round, run.settings, worked and worked.weights)
        self.cells = TreeCells(self.round, run.settings.criterion, worked and worked.fits[0], self.draws.sample.draws)
        self.node, self.row = RegressionNodeColumns(self.cells.node.table), weight_cells(number)
        self.formulas = R2Formulas(number)
        self.losses, self.learner = self.formulas.losses, self.formulas.learner

    def section(self) -> Section:
        context, cells, number = self.context, self.cells, self.number
        scored = [Scored(number, rows, median_cells(number, rows.name).table) for rows in self.round.sets]
        target = self.rows.column_of(self.row.y)
        parts = TreeParts(
            lambda node: context.candidate_table(cells, node, target, self.draws.fitted_weights),
            self._node_working(),
            lambda node: output_text(context, self.worked.round.members[0], node) if self.worked else "",
            self._scatter,
        )
        metrics = metric_table(context, "The fit so far", scored, self.round.is_kept, self._stops())
        steps = [
            *self.draws.steps(self.weights_figure("the weighted rows", self.worked and self.worked.weights)),
            *tree_steps(cells, 1, parts),
            step("losses", self._loss_table(), self.errors_figure()),
            step("learner", self._learner_table()),
            step(
                "weights",
                *self._weight_tables(),
                self.weights_figure("the new weights", self.kept and self.kept.normalized),
            ),
            step("median", *map(self._median_table, scored), model_figure(context, number, median_scale(context))),
            step("fit", metrics, curves_figure(context, number) if self.kept else None),
        ]
        alpha = join(sym.alpha.at(number), " = ", self.learner.alpha)
        result = join("Root: ", self.node.split.at(1), "; average loss ", self.learner.error, ", ", alpha)
        return self.round.section(steps, result)

    def _shown(self, values: Callable[[WorkedR2Round], Floats]) -> Floats | None:
        return values(self.worked)[self.rows.index] if self.worked else None

    # Steps 1 and 2: the tree.

    def _node_working(self) -> NodeWorking:
        cells, node, sums = self.cells, self.node, node_sums(self.cells)
        y, times = self.rows.column_of(self.row.y), self.draws.fitted_weights

        def summed(handle: Ref, heading: str, term: Expr, kind: Kind = Kind.NUMBER) -> Column:
            formulas = cells.per_node(lambda number: total(term, *cells.in_node(number)))
            return Column(handle, heading, sums.get(handle.column), formulas, kind)

        values = self.worked and cells.by_node(self.worked.round.members[0].values, leaves_only=True)
        output = self.carry.formula(node.sum / node.weight)
        return NodeWorking(
            columns=[
                summed(node.weight, "Draws", times, Kind.COUNT)
                if self.run.settings.resamples
                else summed(node.weight, "Weight", times),
                summed(node.sum, "Sum of targets", times * y),
                Column(node.mean, "mean", None, node.sum / node.weight, working=True),
                summed(node.unsplit.called(UNSPLIT), "Squared error", times * (y - node.mean) ** 2),
                Column(node.value, "Output", values, output, guard=cells.is_leaf),
            ],
            is_mixed=SquaredError.mixed_formula(node.unsplit, node.weight, SETTINGS.noise),
            tolerance=SquaredError.tolerance_formula(node.unsplit, node.weight, SETTINGS.noise),
            method=["A leaf's output is the mean of its drawn rows' targets"],
            worked=[node.value],
        )

    def _output(self, rows: RowSet) -> Expr:
        return Pick(self.node.value.span(), self.cells.leaf_of(rows))

    # Steps 3 and 4: the rows' losses, and the tree's weight.

    def _loss_table(self) -> Table:
        own, rows, loss, largest = self.losses, self.rows, self.run.settings.loss, self.learner.largest
        size = ABS(own.y - own.output)
        counts = every(size > SETTINGS.noise, *([] if rows.weight is None else [rows.given.weight > 0]))
        outputs = self._shown(lambda worked: worked.round.members[0].values[worked.fits[0].leaves])
        columns = [
            *rows.copied_columns(own.table),
            Column(own.output, "Tree's output", outputs, self._output(rows)),
            Column(own.size, "|error|", self._shown(lambda worked: worked.errors), guard(counts, size, 0)),
            Column(
                own.relative,
                self.context.text(sym.relative_error),
                self._shown(lambda worked: worked.relative),
                guard(largest > 0, self.formulas.relative, 0),
            ),
            Column(own.loss, "Loss", self._shown(lambda worked: worked.loss), loss.formula(own.relative)),
        ]
        return rows.table(
            own.table,
            self.context.numbered("The rows' losses", 3),
            columns,
            self.worked is not None,
            guard=self.round.runs,
            sentence=lift("Every row is measured, drawn or not, and its error is set against the largest."),
            method=[column.equation for column in columns[-2:]],
            worked=[column.handle.at(1) for column in columns[-3:]],
            topic="rows",
        )

    @property
    def _endings(self) -> Stops:
        error = self.learner.error
        return [(error.eq(0), "perfect"), (error >= 0.5 - TOLERANCE, "chance")]

    def _learner_table(self) -> Table:
        own, worked, kept, alias, why = self.learner, self.worked, self.kept, self.cells.alias, self.context.why_stopped
        (is_perfect, _), (is_poor, _) = self._endings
        beta = guard(OR(is_perfect, is_poor), "", self.formulas.beta)
        alpha = guard(own.beta.ne(""), self.carry.formula(self.formulas.alpha), guard(is_perfect, 1, 0))
        outcome = lift(KEPT) if self.round.is_first else guard(is_poor, "chance", KEPT)
        average, text = self.formulas.average, self.context.text
        columns = [
            Column(own.largest, "Largest |error|", worked and [worked.errors.max()], MAX(self.losses.size.span())),
            Column(
                own.error,
                text("Average loss ", own.error),
                worked and [worked.round.error],
                average,
                alias=alias("error"),
            ),
            Column(own.outcome, "Outcome", [KEPT if kept else "chance"], outcome, Kind.TEXT, working=True),
            *self.context.aside(
                Column(own.beta, text(own.beta), worked and [worked.round.beta], beta, alias=alias("beta"))
            ),
            Column(
                own.alpha,
                text("Tree's weight, ", own.alpha),
                kept and [kept.round.members[0].alpha],
                alpha,
                Kind.LOGARITHM,
                guard=self.round.is_kept,
                alias=alias("alpha"),
            ),
        ]
        say = join("The average loss is ", own.error, ", which earns the tree a say of ", own.alpha, " in the median.")
        return facts(
            own.table,
            self.context.numbered("The tree's weight", 4),
            columns,
            worked is not None,
            guard=self.round.runs,
            sentence=cases([(own.outcome.eq(""), ""), *((test, why[reason]) for test, reason in self._endings)], say),
            method=[equation(own.error, average), equation(own.beta, self.formulas.beta), equation(own.alpha, alpha)],
            worked=[own.error, own.beta, own.alpha],
            topic="summary",
        )

    # Step 5: the rows' new weights.

    def _weight_tables(self) -> list[Table]:
        own, rows, kept, is_kept = self.row, self.rows, self.kept, self.round.is_kept
        loss, update = self.formulas.row_loss, guard(self.learner.beta.ne(""), self.formulas.update, own.weight)
        weight, *new = updating_columns(self.cells, self.draws, self.worked, update)
        columns = [*rows.copied_columns(own.table), *self.draws.sampled_columns(own.sampled)]
        columns += [weight, Column(loss, "Loss", None, self.losses.loss), *new]
        table = rows.table(
            own.table,
            self.context.numbered("The rows' new weights", 5),
            columns,
            self.worked is not None,
            guard=self.round.runs,
            sentence=guard(is_kept, "The better a row is fitted, the more weight it loses."),
            method=[equation(own.updated, update), *normalizing(self.round)],
            worked=[own.updated.at(1), own.normalized.at(1)],
            topic="rows",
        )
        return [table, normalizer_table(self.round, [sum_column(self.cells, kept and kept.updated)], kept is not None)]

    # Step 6: the median.

    def _median_table(self, scored: Scored) -> Table:
        rows, own = scored.rows, PredictionColumns(scored.table)
        outputs = {number: median_cells(number, rows.name)[f"part{number}"] for number in range(1, self.number)}
        columns = median_columns(self.run, rows, own, {**outputs, self.number: self._output(rows)}, self.number)
        return rows.table(
            own.table,
            self.context.numbered("The weighted median", 6) if rows.is_training else "The median on the held-out rows",
            [*rows.copied_columns(own.table), *columns, *scored.row_columns()],
            self.kept is not None,
            guard=self.round.is_kept,
            sentence=lift("The trees' outputs are not added up. The one in the middle, by weight, is the prediction."),
            method=[MEDIAN_METHOD],
            worked=[own.score.at(1)] if rows.is_training else (),
            topic="vote",
        )

    def _stops(self) -> Stops:
        return [*self._endings, underflow_stop(self.round)]

    # Figures.

    def _scatter(self, feature: int | None = None) -> Scatter:
        tree = self.cells.tree
        across = max(int(tree.feature[0]), 0) if feature is None and tree else feature or 0
        return Scatter(self.context, across, heights=self.run.data.train.y, label=self.context.target_name)

    def weights_figure(self, title: str, weights: Floats | None) -> Figure | None:
        if weights is None or not self.context.figures:
            return None
        scatter = replace(self._scatter(), weights=weights)
        description = f"Each point's area is its weight.{scatter.remark}"
        return Figure("rows", figure_title(self.cells, title), description, [scatter.plot(scatter.layers())])

    def errors_figure(self) -> Figure | None:
        if not self.worked or not self.context.figures:
            return None
        scatter, (tree,) = self._scatter(), self.worked.round.members
        outputs = tree.values[tree.tree.leaves(scatter.rows.x)]
        layers: list[Layer] = [
            scatter.stems(outputs),
            scatter.points("quiet", "rows"),
            replace(scatter.points(1, "its leaf's output"), y=outputs, names=()),
        ]
        description = f"The upright lines are the errors.{scatter.remark}"
        return Figure("residuals", figure_title(self.cells, "this tree's errors"), description, [scatter.plot(layers)])


def output_text(context: Context, tree: Regressor, node: int) -> str:
    return f"output {context.number_text(tree.values[node])}"


def median_scale(context: Context) -> FitScale:
    return FitScale(context.target_name, np.asarray)
