"""One round of AdaBoost, step by step: the stump, its weight, the rows' new weights and the running vote."""

from dataclasses import replace

import numpy as np

from tracer.document.model import Column, Kind, Section, Table, facts, step
from tracer.lessons.cells import RoundCells
from tracer.lessons.context import Context
from tracer.lessons.figures.model import curves_figure, model_figure
from tracer.lessons.handles import KEPT
from tracer.lessons.row_set import RowSet, training_rows
from tracer.lessons.tables.metrics import Scored, Stops, metric_table
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, cases, guard, join, lift, total, when
from tracer.maths.functions import ABS, AND, SUM
from tracer.methods.adaboost.figures import RoundFigures, vote_scale
from tracer.methods.adaboost.handles import NormalizerColumns, as_sign, learner_cells, vote_cells
from tracer.methods.adaboost.loop import LEAST_ERROR, WorkedAdaRound
from tracer.methods.adaboost.run import AdaRun
from tracer.methods.adaboost.tables.learner import AdaLearnerTables
from tracer.methods.adaboost.tables.vote import running_vote_columns, vote_caption
from tracer.methods.adaboost.tables.weights import (
    DrawTables,
    normalizer_table,
    normalizing,
    sum_column,
    underflow_stop,
    updating_columns,
)
from tracer.trees.class_criteria import TOLERANCE


class AdaRoundTables:
    """`worked` is None for a round that did not run, whose cells a live workbook keeps blank."""

    learner_tables, figures = AdaLearnerTables, RoundFigures
    keeps_its_columns = False  # whether a screen must show every column of the new weights

    def __init__(self, context: Context, run: AdaRun, number: int, worked: WorkedAdaRound | None) -> None:
        self.context, self.run, self.number, self.worked = context, run, number, worked
        self.kept = worked if worked and worked.round.kept else None
        self.convention, self.carry = run.settings.convention, run.settings.carry
        heaviness = np.maximum(worked.weights, worked.normalized) if worked else None
        self.rows = training_rows(context).limited(context.plan.rows, heaviness, "heaviest of the rest")
        self.round = RoundCells(context, number, self.rows)
        self.draws = DrawTables(self.round, run.settings, worked and worked.weights)
        self.tree = self.learner_tables(run, self.round, self.draws, worked)
        self.cells, self.node, self.row = self.tree.cells, self.tree.node, self.tree.row
        self.learner, self.normalizer = learner_cells(number), NormalizerColumns(self.round.key("normalizer"), 1)

    def section(self) -> Section:
        scored = [Scored(self.number, rows, vote_cells(self.number, rows.name).table) for rows in self.round.sets]
        context, figures = self.context, self.figures(self.cells, self.worked)
        metrics = metric_table(context, "The fit so far", scored, self.round.is_kept, self._stops())
        normalizer = normalizer_table(self.round, self.normalizer_columns(), self.kept is not None)
        steps = [
            *self.draws.steps(figures.before()),
            *self.tree.steps(figures),
            step("learner", self._learner_table(), figures.mistakes()),
            step("weights", self._weight_table(), normalizer, figures.after()),
            step("vote", *map(self._vote_table, scored), model_figure(context, self.number, vote_scale(context))),
            step("fit", metrics, curves_figure(context, self.number) if self.kept else None),
        ]
        result = join(
            self.tree.name, ": error ", self.learner.error, ", ", sym.alpha.at(self.number), " = ", self.learner.alpha
        )
        return self.round.section(steps, result)

    # Step 3: its weight.

    @property
    def alpha_heading(self) -> str:
        return self.context.text("Learner's weight, ", sym.alpha)

    @property
    def _shortfall(self) -> Expr:
        # Only a pool has use for this. Its classifiers' left side is where they say the first class.
        weight_right = self.node.weight_of(0).at(2) + self.node.weight_of(1).at(3)
        return self.run.settings.shortfall_formula(self.learner.error, weight_right)

    @property
    def _rejections(self) -> Stops:
        shortfall, classes = self._shortfall, len(self.context.labels)
        no_split: Stops = [] if self.run.settings.keeps_constants else [(self.node.count.at(1).eq(0), "no_split")]
        return [
            *no_split,
            (shortfall >= 1 - lift(1) / classes - TOLERANCE, "chance"),
            (AND(shortfall > 0, shortfall < LEAST_ERROR), "underflow"),
        ]

    def _alpha_formula(self, earlier_alphas: Expr | None) -> Expr:
        error, perfect = self.learner.error, self.convention.perfect_alpha_formula(earlier_alphas)
        if self.run.settings.reverses:
            perfect = guard(error > 0, -perfect, perfect)
        usual = self.convention.alpha_formula(error, len(self.context.labels))
        return guard(self._shortfall > 0, self.carry.formula(usual), perfect)

    def _learner_table(self) -> Table:
        own, kept, is_kept = self.learner, self.kept, self.round.is_kept
        alias, rejections, missed = self.cells.alias, self._rejections, SUM(self.node.error.span())
        earlier = None if self.round.is_first else learner_cells(self.number - 1).alpha_sum
        alpha, opening = self._alpha_formula(earlier), join("The learner misses ", own.error, " of the weight")
        if self.run.settings.divides_error:
            missed /= self.rows.number
            opening = join("The weight missed, divided by the number of rows, is ", own.error)
        error, outcome = self.worked and [self.worked.round.error], KEPT if kept else self.run.stop_reason
        columns = [
            Column(own.error, "Overall error", error, missed, alias=alias("error")),
            Column(
                own.outcome,
                "Outcome",
                [outcome],
                cases(rejections, KEPT),
                Kind.TEXT,
                working=True,
                alias=alias("outcome"),
            ),
            Column(
                own.alpha,
                self.alpha_heading,
                kept and [kept.round.voter.alpha],
                alpha,
                Kind.LOGARITHM,
                guard=is_kept,
                alias=alias("alpha"),
            ),
            Column(
                own.alpha_sum,
                "Learners' weights so far",
                kept and [kept.round.alpha_sum],
                earlier + ABS(own.alpha) if earlier else ABS(own.alpha),
                working=True,
                guard=is_kept,
                alias=alias("alpha_sum"),
            ),
        ]
        if self.context.figures and kept:
            by_row = total(self.row.weight.span(), self.row.prediction.span().ne(self.row.y.span()))
            by_row = by_row / self.rows.number if self.run.settings.divides_error else by_row
            columns.append(Column(own.by_row, "Error, row by row", error, by_row, working=True))
        why = self.context.why_stopped
        endings = [(own.outcome.eq(reason), why[reason]) for _, reason in rejections]
        say = join(opening, ", which earns it a say of ", own.alpha, " in the vote.")
        return facts(
            own.table,
            self.context.numbered("The learner's weight", 3),
            columns,
            self.worked is not None,
            guard=self.round.runs,
            sentence=cases([(own.outcome.eq(""), ""), *endings, (self._shortfall.eq(0), why["perfect"])], say),
            method=[equation(own.error, missed), equation(own.alpha, alpha)],
            worked=[own.error, own.alpha],
            topic="summary",
        )

    # Step 4: the rows' new weights.

    @property
    def shows_signs(self) -> bool:
        return len(self.context.labels) == 2

    @property
    def is_missed(self) -> Expr:
        return self.row.prediction.ne(self.row.y)

    def weight_columns(self) -> list[Column]:
        own, classes, is_kept = self.row, self.context.classes, self.round.is_kept
        update = self.convention.update_formula(own, self.learner.alpha, self.shows_signs)
        weight, *new = updating_columns(
            self.cells, self.draws, self.worked, guard(self._shortfall > 0, update, own.weight)
        )
        predictions = self.kept and self.context.label_values(self.kept.predictions[self.rows.index])
        says = self.tree.says(self.rows, own.table)
        prediction = Column(own.prediction, "Prediction", predictions, says, Kind.LABEL, guard=is_kept)
        error = Column(own.error, "Error", None, when(self.is_missed, own.weight, 0), guard=is_kept)
        if not self.shows_signs:
            return [weight, prediction, error, *new]
        sign = Column(own.sign, f"{self.context.target_name} as ±1", None, as_sign(own.y, classes), Kind.COUNT)
        yhat = Column(own.yhat, "Prediction as ±1", None, as_sign(own.prediction, classes), Kind.COUNT, guard=is_kept)
        return [sign, weight, prediction, yhat, error, *new]

    def _weight_table(self) -> Table:
        own, rows, is_kept, count = self.row, self.rows, self.round.is_kept, self.normalizer.missed
        mark = replace(rows.missed_column(own.mark, self.is_missed), guard=is_kept)
        wrong = self.kept.predictions[rows.index] != rows.y if self.kept else np.zeros(1, dtype=bool)
        first_missed, first_right = rows.keys[wrong.argmax()], rows.keys[wrong.argmin()]
        examples = dict.fromkeys([first_missed, first_right])
        change = when(self.learner.alpha < 0, "lose", "gain") if self.run.settings.reverses else "gain"
        one, many = join(" row is missed, and ", change, "s"), join(" rows are missed, and ", change)
        raised = join(count, when(count.eq(1), one, many), " weight for the next round.")
        update = equation(own.updated, self.convention.update_formula(own, self.learner.alpha, has_signs=True))
        return rows.table(
            own.table,
            self.context.numbered("The rows' new weights", 4),
            [*rows.copied_columns(own.table), *self.draws.sampled_columns(own.sampled), *self.weight_columns(), mark],
            self.worked is not None,
            guard=self.round.runs,
            sentence=when(is_kept, when(count > 0, raised, "No row is missed, so the weights stay."), ""),
            method=[guard(self._shortfall.eq(0), equation(own.updated, own.weight), update), *normalizing(self.round)],
            worked=[column.at(key) for key in examples for column in (own.updated, own.normalized)],
            foremost=list(dict.fromkeys([*examples, *rows.keys])),
            topic="rows",
        )

    def normalizer_columns(self) -> list[Column]:
        own, kept = self.normalizer, self.kept
        missed = kept and [np.count_nonzero((kept.predictions != self.run.data.train.y) & (kept.weights > 0))]
        return [
            sum_column(self.cells, kept and kept.updated),
            Column(own.missed, "Rows missed", missed, total(None, self.row.error.span() > 0), Kind.COUNT, working=True),
        ]

    # Step 5: the running vote.

    def vote_columns(self, rows: RowSet) -> list[Column]:
        context, kept, own = self.context, self.kept, vote_cells(self.number, rows.name)
        said = kept and context.label_values(kept.round.voter.predict(rows.x))
        says = self.row.prediction if rows.is_training else self.tree.says(rows, own.table)
        sign = self.row.yhat if rows.is_training and self.shows_signs else as_sign(own.says, context.classes)
        columns = []
        if context.figures and kept and self.number > 1 and len(context.labels) == 2:  # a screen cannot look back
            before = self.run.score(rows.x, self.number - 1)
            columns.append(Column(own.before, "Score so far", before, vote_cells(self.number - 1, rows.name).score))
        return [
            *columns,
            Column(own.says, "This learner predicts", said, says, Kind.LABEL),
            *running_vote_columns(rows, self.number, sign, self.run.score(rows.x, self.number) if kept else None),
        ]

    def _vote_table(self, scored: Scored) -> Table:
        rows = scored.rows
        title, sentence = (
            self.context.numbered("The running vote", 5),
            "Every learner so far votes with its own weight.",
        )
        if not rows.is_training:
            title, sentence = "The vote on the held-out rows", "The same vote, on rows that no learner saw."
        return rows.table(
            scored.table,
            title,
            [*rows.copied_columns(scored.table), *self.vote_columns(rows), *scored.row_columns()],
            self.kept is not None,
            guard=self.round.is_kept,
            sentence=lift(sentence),
            method=vote_caption(self.context, sym.final_score.that_is("the row's score after the rounds so far")),
            topic="vote",
        )

    def _stops(self) -> Stops:
        return [(self._shortfall.eq(0), "perfect"), underflow_stop(self.round)]
