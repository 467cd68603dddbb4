"""One round of gradient boosting: its tree, the new predictions, how well they fit, and whether its step overshot."""

from collections.abc import Sequence

from tracer.document.figures import Figure
from tracer.document.model import Column, Kind, Section, Step, Table, facts, step
from tracer.lessons.cells import RoundCells, TreeCells
from tracer.lessons.context import Context
from tracer.lessons.figures.model import model_figure
from tracer.lessons.handles import KEPT, SETTINGS, STATUS, metrics_of
from tracer.lessons.row_set import RowSet, training_rows
from tracer.lessons.tables.metrics import Scored, Stops, metric_table
from tracer.maths.expr import Expr, Find, Pick, cases, guard, join, lift, total, weighted, when
from tracer.methods.gradient.figures import prediction_scale
from tracer.methods.gradient.handles import FITS, update_cells
from tracer.methods.gradient.loop import WorkedGradientRound
from tracer.methods.gradient.run import LEAST_RISE, GradientRun
from tracer.methods.gradient.tables.residual_tree import GradientTreeTables
from tracer.methods.gradient.tables.scores import prediction_caption, score_columns
from tracer.methods.gradient.tables.tree import TreeTables
from tracer.trace.metrics import PredictionColumns
from tracer.trees.learner import Draws, Fit
from tracer.trees.squared_error import SquaredError

_OVERSHOT = "overshot"


def rise_columns(tree: TreeTables, rows: RowSet) -> list[Column]:
    """In a round's table of new predictions, for a loss that no metric measures."""
    own = update_cells(tree.cells.round.number, rows.name)
    if tree.loss.is_its_main_metric or not rows.is_training:
        return []
    return [
        Column(own.rise, "Rise in its loss", None, tree.loss.rise_formula(tree.row_cells, own.remains), working=True)
    ]


def overshoot_column(context: Context, run: GradientRun) -> Column:
    """For the summary of the rounds."""
    loss = FITS[f"train_{run.main_metric.key}"]

    def rose(number: int) -> Expr:
        if run.settings.loss.is_its_main_metric:
            return loss - loss.at(number - 1) > LEAST_RISE * loss.at(0)
        rises = update_cells(number, "train").rise.span()
        rows = training_rows(context)
        return total(weighted(rows.weight, rises)) > LEAST_RISE * rows.mass

    formulas = {number: guard(rose(number), _OVERSHOT) for number in context.plan.rounds if number}
    values = [_OVERSHOT if number in run.overshot else "" for number in run.metrics_by_round]
    return Column(FITS.overshot, "Whether the step overshot", values, formulas, Kind.TEXT, working=True)


def _is_surely_the_rate(run: GradientRun) -> bool:
    """A tree that saw only some rows can raise the loss of the rest. A fitted model may have seen other rows."""
    return run.settings.sampling.subsample == 1 and run.settings.may_stop


def overshoot_remark(run: GradientRun, number: int) -> Expr:
    why = "it went past the least loss" if _is_surely_the_rate(run) else "it was too long for the rows as a whole"
    text = f" The loss rose, so the step overshot: {why}. A lower learning rate takes a shorter step."
    return guard(FITS.overshot.at(number).eq(_OVERSHOT), text)


def overshoot_verdict(run: GradientRun) -> Expr:
    """For the overview. Where small rises are usual, it speaks only of a run that ends above its start."""
    count = total(None, FITS.overshot.span().eq(_OVERSHOT))
    first = Pick(FITS.round.span(), Find(_OVERSHOT, FITS.overshot.span()))
    where = when(count.eq(1), join("round ", first), join(count, " rounds, from round ", first))
    verdict = guard(count > 0, join(" The step overshot in ", where, ", and raised the training loss."))
    if _is_surely_the_rate(run):
        return verdict
    loss = FITS[f"train_{run.main_metric.key}"]
    return guard(count > 0, guard(Pick(loss.span(), STATUS["tried"]) > loss.at(0), verdict))


class GradientRoundTables:
    """`worked` is None for a round that did not run, whose cells a live workbook keeps blank."""

    def __init__(self, context: Context, run: GradientRun, number: int, worked: WorkedGradientRound | None) -> None:
        self.context, self.run, self.number, self.worked = context, run, number, worked
        self.kept = worked if worked and worked.round.kept else None
        self.loss = worked.loss if worked else run.settings.loss
        badness = run.misfit(run.data.train.y, worked.before) if worked else None
        rows = training_rows(context).limited(context.plan.rows, badness, "worst fitted of the rest")
        self.round = RoundCells(context, number, rows)
        self.scored = [Scored(number, rows, update_cells(number, rows.name).table) for rows in self.round.sets]
        all_draws = run.settings.sampling.draws(run.data, number, len(run.tree_classes))
        self.trees = [
            self.tree_tables(worked.fits[index] if worked else None, draws, run.tree_classes[index])
            for index, draws in enumerate(all_draws)
            if context.is_detailed(run.tree_classes[index])
        ]

    def tree_tables(self, fit: Fit | None, draws: Draws | None, for_class: int | None) -> TreeTables:
        return GradientTreeTables(self.run, TreeCells(self.round, SquaredError(0), fit, draws, for_class), self.worked)

    def section(self) -> Section:
        cells, metric = self.round, self.run.main_metric
        overshoot = overshoot_remark(self.run, self.number)
        metrics = metric_table(self.context, "The fit so far", self.scored, cells.is_kept, self._stops(), overshoot)
        steps = [*self.steps(), step("fit", metrics, self.closing_figure())]
        loss = metrics_of(self.number)[f"train_{metric.key}"]
        return cells.section(steps, join(self.splits_made(), f"; training {metric.name} ", loss))

    def splits_made(self) -> Expr:
        return join("Root: ", self.trees[0].node.split.at(1))

    def steps(self) -> list[Step]:
        return [
            *self.trees[0].steps(),
            step("update", self.outcome_table(), *map(self._update_table, self.scored), self.model_figure()),
        ]

    def model_figure(self) -> Figure | None:
        return model_figure(self.context, self.number, prediction_scale(self.context, self.loss))

    def closing_figure(self) -> Figure | None:
        return self.trees[0].figures.shrinking()

    def outcome_table(self) -> Table:
        rejections = [reason for tree in self.trees for reason in tree.rejections()]
        scores, steps = [tree.row.before.span() for tree in self.trees], [tree.node.step.span() for tree in self.trees]
        rejections += [(condition, "underflow") for condition in self.loss.overflow_formulas(scores, steps)]
        handle, value = self.round.outcome, KEPT if self.kept else self.run.stop_reason
        outcome = Column(
            handle, "Outcome", [value], cases(rejections, KEPT), Kind.TEXT, working=True, alias=f"outcome_{self.number}"
        )
        return facts(
            handle.table, "Whether the tree is kept", [outcome], self.worked is not None, guard=self.round.runs
        )

    def answer_columns(self, scored: Scored, sums: Sequence[Expr]) -> list[Column]:
        rows, own = scored.rows, PredictionColumns(scored.table)
        score = self.run.score(rows.x, self.number, rows.base_margin) if self.kept else None
        return [*score_columns(self.loss, rows, own, score, sums), *scored.row_columns()]

    def _update_table(self, scored: Scored) -> Table:
        rows, own = scored.rows, update_cells(self.number, scored.rows.name)
        title, sentence = (
            self.context.numbered("The new predictions", self.trees[0].update_step),
            "Each row moves by the step of its leaf.",
        )
        if not rows.is_training:
            title, sentence = "The held-out rows", "The same steps, on rows that no tree saw."
        answers = self.answer_columns(scored, [own.before + own.step])
        return rows.table(
            own.table,
            title,
            [*self.trees[0].update_columns(rows), *answers, *rise_columns(self.trees[0], rows)],
            self.kept is not None,
            guard=self.round.is_kept,
            sentence=lift(sentence),
            method=[answers[0].equation, *prediction_caption(self.context, self.loss, own)],
            worked=[own.score.at(1)] if rows.is_training else (),
            topic="rows",
        )

    def _stops(self) -> Stops:
        if self.context.labels:
            return []
        errors = update_cells(self.number, "train")[self.loss.mae.key].span()
        return [(total(None, errors > SETTINGS.noise, *self.round.rows.counted).eq(0), "perfect")]
