"""One round of AdaBoost, step by step: the stump, its weight, the rows' new weights and the running vote."""

from dataclasses import replace

import numpy as np

from tracer.document.expr import Expr, Pick, added, cases, guard, join, lift, total, when
from tracer.document.functions import AND, SUM
from tracer.document.model import Column, Kind, Section, Table, Values, facts, step
from tracer.document.notation import subscript
from tracer.methods.adaboost.figures import RoundFigures, vote_scale
from tracer.methods.adaboost.handles import (
    LOGARITHM,
    AdaNodeColumns,
    NormalizerColumns,
    WeightColumns,
    as_sign,
    learner_cells,
    vote_cells,
    weight_cells,
)
from tracer.methods.adaboost.loop import LEAST_ERROR, LEAST_WEIGHT
from tracer.methods.adaboost.rounds import WorkedAdaRound
from tracer.methods.adaboost.run import AdaRun
from tracer.methods.adaboost.vote_columns import MANY_CLASS_VOTE, leaf_text, running_vote_columns
from tracer.sheets.candidate_table import CandidateTable
from tracer.sheets.context import Context
from tracer.sheets.handles import KEPT, SETTINGS, CandidateColumns, table_key
from tracer.sheets.metric_table import Scored, Stops, metric_table
from tracer.sheets.model_figures import curves_figure, model_figure
from tracer.sheets.node_table import NodeWorking
from tracer.sheets.round_cells import RoundCells
from tracer.sheets.routes import goes_left
from tracer.sheets.row_set import RowSet
from tracer.sheets.tree_cells import TreeCells
from tracer.sheets.tree_steps import TreeParts, tree_steps
from tracer.trees.class_criteria import TOLERANCE, class_weights, majority_formula, reading_order


class AdaRoundTables:
    """`worked` is None for a round that did not run, whose cells a live workbook keeps blank."""

    def __init__(self, context: Context, run: AdaRun, number: int, worked: WorkedAdaRound | None) -> None:
        self.context, self.run, self.number, self.worked = context, run, number, worked
        self.kept = worked if worked and worked.round.kept else None
        self.convention, self.criterion = run.settings.convention, run.settings.criterion(run.data, number)
        heaviness = np.maximum(worked.weights, worked.normalized) if worked else None
        self.rows = context.train.limited(context.plan.rows, heaviness, "heaviest of the rest")
        self.round = RoundCells(context, number, self.rows)
        self.cells = TreeCells(self.round, self.criterion, worked.fits[0] if worked else None)
        self.node, self.row = AdaNodeColumns(self.cells.node.table), weight_cells(number)
        self.learner, self.normalizer = learner_cells(number), NormalizerColumns(self.round.key("normalizer"), 1)

    def section(self) -> Section:
        scored = [Scored(self.number, rows, vote_cells(self.number, rows.name).table) for rows in self.round.sets]
        context, figures = self.context, RoundFigures(self.cells, self.worked)
        parts = TreeParts(self.candidate_table, self._node_working(), self._leaf_text, figures.scatter)
        metrics = metric_table(context, "The fit so far", scored, self.round.is_kept, self._stops())
        steps = [
            step(self._opening_table(), figures.before()),
            *tree_steps(self.cells, 1, parts),
            step(self._learner_table(), figures.mistakes()),
            step(self._weight_table(), self._normalizer_table(), figures.after()),
            step(*map(self._vote_table, scored), model_figure(context, self.number, vote_scale(context))),
            step(metrics, curves_figure(context, self.number) if self.kept else None),
        ]
        kept = join(self.node.rule.at(1), ": error ", self.learner.error, ", α = ", self.learner.alpha)
        endings = [(self.round.outcome.eq(""), lift("This round does not run.")), (self.round.is_kept, kept)]
        headline = cases(endings, "No learner is kept.")
        return Section(f"round-{self.number}", f"Round {self.number}", steps, headline, self.number)

    def _opening_table(self) -> Table | None:
        """Beside its picture, in a lesson that has pictures. Elsewhere step 4 shows the weights soon enough."""
        if not self.worked or not self.context.figures:
            return None
        own, weights = WeightColumns(self.round.key("opening")), self.worked.weights[self.rows.index]
        sentence = "Each row comes with the weight that the last round left it."
        if self.round.is_first:
            sentence = "Every row starts with " + (
                "the same weight." if self.rows.weight is None else "its share of the given weights."
            )
        columns = [
            *self.rows.copied_columns(own.table),
            Column(own.weight, "Weight", weights, self._weight, symbol="w"),
        ]
        return self.rows.table(own.table, "The weighted rows", columns, sentence=lift(sentence))

    @property
    def _weight(self) -> Expr:
        if not self.round.is_first:
            return weight_cells(self.number - 1).normalized
        return (1 if self.rows.weight is None else self.rows.given.weight) / self.rows.mass

    # Steps 1 and 2: the learner.

    def candidate_table(self, node: int, kind: type[CandidateTable] = CandidateTable) -> CandidateTable:
        first_root = CandidateColumns(table_key(1, "node1"))
        return kind(self.cells, node, self.rows.column_of(self.row.y), self.row.weight.span(), first_root)

    def _leaf_text(self, node: int) -> str:
        assert self.worked is not None
        return leaf_text(self.context, self.worked.round.voter, node)

    def _node_working(self) -> NodeWorking:
        node = self.node
        weights = [node.weight_of(code) for code in range(len(self.context.labels))]
        votes_by = "the class that its candidate gave it" if self.criterion.votes_in_pairs else "its heaviest class"
        unsplit = self.criterion.unsplit_formula(weights, node.mass)
        return NodeWorking(
            columns=[
                *self.node_columns(),
                Column(node.mass, "Weight", None, added(weights), working=True),
                Column(node.unsplit, "Score if left whole", None, unsplit, working=True),
            ],
            is_mixed=added(guard(of_class > 0, 1, 0) for of_class in weights) > 1,
            tolerance=self.criterion.tolerance_formula(node.mass, node.rows),
            method=lift(f"A leaf predicts {votes_by};  its error = Σ w over the rows it gets wrong"),
        )

    def node_columns(self) -> list[Column]:
        """Each class's weight, and a leaf's vote and error."""
        cells, context, node, worked = self.cells, self.context, self.node, self.worked
        y, weight, classes = self.rows.column_of(self.row.y), self.row.weight.span(), len(context.labels)
        by_class: list[Values | None] = [None] * classes
        votes = errors = None
        if worked:
            voter = worked.round.voter
            found = class_weights(voter.tree, worked.fits[0].leaves, context.data.train.y, worked.weights, classes)
            outvoted = np.arange(classes)[:, None] != voter.votes
            by_class = [cells.by_node(voter.tree.gather(of_class)) for of_class in found]
            votes = cells.by_node(context.label_values(voter.votes), leaves_only=True)
            errors = cells.by_node((found * outvoted).sum(axis=0), leaves_only=True)

        def weight_column(code: int) -> Column:
            name = context.class_names[code]
            formulas = cells.per_node(lambda n: total(weight, *cells.in_node(n), y.eq(context.classes[code])))
            return Column(
                node.weight_of(code),
                name,
                by_class[code],
                formulas,
                group="Weight of class",
                symbol=f"weight of {name}",
            )

        def vote(number: int) -> Expr:
            if number == 1 or not self.criterion.votes_in_pairs:
                return majority_formula([node.weight_of(code) for code in range(classes)], context.classes)
            side = cells.candidates_of(1)["left_prediction" if number == 2 else "right_prediction"]
            return Pick(side.span(), node.winner.at(1))

        wrong = cells.per_node(lambda number: total(weight, *cells.in_node(number), y.ne(node.vote)))
        is_leaf, formulas = cells.is_leaf, cells.per_node(vote)
        predicts = Column(node.vote, "Predicts", votes, formulas, Kind.LABEL, symbol="the leaf's class", guard=is_leaf)
        return [
            *map(weight_column, reading_order(classes)),
            *context.aside(
                replace(
                    predicts, alias={2: cells.alias("left"), 3: cells.alias("right")} if context.shape.is_stump else ""
                )
            ),
            Column(node.error, "Error", errors, wrong, symbol="the leaf's error", guard=is_leaf),
        ]

    # Step 3: its weight.

    @property
    def alpha_heading(self) -> str:
        return "Learner's weight, α"

    def _learner_table(self) -> Table:
        own, kept, is_kept, classes = self.learner, self.kept, self.round.is_kept, len(self.context.labels)
        alias = self.cells.alias
        rejections: Stops = [
            (self.node.count.at(1).eq(0), "no_split"),
            (own.error >= 1 - lift(1) / classes - TOLERANCE, "chance"),
            (AND(own.error > 0, own.error < LEAST_ERROR), "underflow"),
        ]
        earlier = None if self.round.is_first else learner_cells(self.number - 1).alpha_sum
        usual = self.convention.alpha_formula(own.error, classes, SETTINGS.rate, LOGARITHM.base)
        alpha = guard(own.error > 0, usual, self.convention.perfect_alpha_formula(earlier))
        error, outcome = self.worked and [self.worked.round.error], KEPT if kept else self.run.stop_reason
        columns = [
            Column(
                own.error, "Overall error", error, SUM(self.node.error.span()), symbol="error", alias=alias("error")
            ),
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
                symbol=f"α{subscript(self.number)}",
                guard=is_kept,
                alias=alias("alpha"),
            ),
            Column(
                own.alpha_sum,
                "Σα so far",
                kept and [kept.round.alpha_sum],
                earlier + own.alpha if earlier else own.alpha,
                symbol="Σα",
                working=True,
                guard=is_kept,
                alias=alias("alpha_sum"),
            ),
        ]
        why = self.context.why_stopped
        endings = [(own.outcome.eq(reason), why[reason]) for _, reason in rejections]
        say = join(
            "The learner misses ", own.error, " of the weight, which earns it a say of ", own.alpha, " in the vote."
        )
        return facts(
            own.table,
            "Step 3. The learner's weight",
            columns,
            self.worked is not None,
            guard=self.round.runs,
            sentence=cases([(own.outcome.eq(""), ""), *endings, (own.error.eq(0), why["perfect"])], say),
            method=self.convention.alpha_text(classes, SETTINGS.rate, LOGARITHM.log),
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
        own, rows, kept, classes = self.row, self.rows, self.kept, self.context.classes
        signs = (own.yhat, own.sign) if self.shows_signs else None
        update = self.convention.update_formula(own.weight, self.is_missed, self.learner.alpha, signs)
        predictions = kept and self.context.label_values(kept.predictions[rows.index])
        before = [
            Column(
                own.sign, f"{self.context.target_name} as ±1", None, as_sign(own.y, classes), Kind.COUNT, symbol="y"
            ),
            Column(
                own.weight,
                "Weight",
                self.worked and self.worked.weights[rows.index],
                self._weight,
                symbol="w",
                alias=self.cells.alias("w"),
            ),
        ]
        after = [
            Column(
                own.prediction, "Prediction", predictions, self._says(rows, own.table), Kind.LABEL, symbol="prediction"
            ),
            Column(own.yhat, "Prediction as ±1", None, as_sign(own.prediction, classes), Kind.COUNT, symbol="ŷ"),
            Column(own.error, "Error", None, when(self.is_missed, own.weight, 0), symbol="the row's error"),
            Column(
                own.updated,
                "Updated weight",
                kept and kept.updated[rows.index],
                guard(self.learner.error > 0, update, own.weight),
                symbol="updated w",
            ),
            Column(
                own.normalized,
                "Normalized weight",
                kept and kept.normalized[rows.index],
                own.updated / self.normalizer.sum,
                symbol="normalized w",
            ),
        ]
        columns = before + [replace(column, guard=self.round.is_kept) for column in after]
        return [column for column in columns if signs or column.key not in (own.sign.column, own.yhat.column)]

    def _weight_table(self) -> Table:
        own, rows, is_kept, count = self.row, self.rows, self.round.is_kept, self.normalizer.missed
        mark = replace(rows.missed_column(own.mark, self.is_missed), guard=is_kept)
        wrong = self.kept.predictions[rows.index] != rows.y if self.kept else np.zeros(1, dtype=bool)
        first_missed, first_right = rows.keys[wrong.argmax()], rows.keys[wrong.argmin()]
        examples = dict.fromkeys([first_missed, first_right])
        gain = when(count.eq(1), " row is missed, and gains", " rows are missed, and gain")
        raised = join(count, gain, " weight for the next round.")
        method = f"updated w = {self.convention.update_text};  normalized w = updated w / their sum"
        return rows.table(
            own.table,
            "Step 4. The rows' new weights",
            [*rows.copied_columns(own.table), *self.weight_columns(), mark],
            self.worked is not None,
            guard=self.round.runs,
            sentence=when(is_kept, when(count > 0, raised, "No row is missed, so the weights stay."), ""),
            method=when(self.learner.error.eq(0), "updated w = w", method),
            worked=[column.at(key) for key in examples for column in (own.updated, own.normalized)],
            foremost=list(dict.fromkeys([*examples, *rows.keys])),
            topic="rows",
        )

    def normalizer_columns(self) -> list[Column]:
        own, kept = self.normalizer, self.kept
        missed = kept and [np.count_nonzero((kept.predictions != self.run.data.train.y) & (kept.weights > 0))]
        updated = kept and [kept.updated.sum()]
        return [
            Column(
                own.sum,
                "Sum of updated weights",
                updated,
                SUM(self.row.updated.span()),
                symbol="their sum",
                alias=self.cells.alias("Z"),
            ),
            Column(own.missed, "Rows missed", missed, total(None, self.row.error.span() > 0), Kind.COUNT, working=True),
        ]

    def _normalizer_table(self) -> Table:
        own, is_kept = self.normalizer, self.round.is_kept
        return facts(
            own.table,
            "Normalizing",
            self.normalizer_columns(),
            self.kept is not None,
            guard=is_kept,
            sentence=when(is_kept, join("Dividing by ", own.sum, " makes the weights add up to 1 again."), ""),
            topic="rows",
        )

    # Step 5: the running vote.

    def _says(self, rows: RowSet, table: str) -> Expr:
        """This round's learner, for a row of this table."""
        if not self.context.shape.is_stump:
            return Pick(self.node.vote.span(), self.cells.leaf_of(rows))
        left = goes_left(self.context, self.node, lambda index: rows.feature(table, index), lambda column: column.at(1))
        return when(left, self.node.vote.at(2), self.node.vote.at(3))

    def vote_columns(self, rows: RowSet) -> list[Column]:
        context, kept, own = self.context, self.kept, vote_cells(self.number, rows.name)
        said = kept and context.label_values(kept.round.voter.predict(rows.x))
        says = self.row.prediction if rows.is_training else self._says(rows, own.table)
        sign = self.row.yhat if rows.is_training and self.shows_signs else as_sign(own.says, context.classes)
        return [
            Column(own.says, "This learner predicts", said, says, Kind.LABEL, symbol="prediction"),
            *running_vote_columns(rows, self.number, sign, self.run.score(rows.x, self.number) if kept else None),
        ]

    def _vote_table(self, scored: Scored) -> Table:
        rows, names = scored.rows, self.context.class_names
        title, sentence = "Step 5. The running vote", "Every learner so far votes with its own α."
        if not rows.is_training:
            title, sentence = "The vote on the held-out rows", "The same vote, on rows that no learner saw."
        method = f"score = Σ α · ŷ over the rounds so far;  a score above 0 predicts {names[1]}"
        return rows.table(
            scored.table,
            title,
            [*rows.copied_columns(scored.table), *self.vote_columns(rows), *scored.row_columns()],
            self.kept is not None,
            guard=self.round.is_kept,
            sentence=lift(sentence),
            method=lift(method if len(names) == 2 else MANY_CLASS_VOTE),
            topic="vote",
        )

    def _stops(self) -> Stops:
        faint = total(None, self.row.normalized.span() < LEAST_WEIGHT, *self.rows.counted)
        return [(self.learner.error.eq(0), "perfect"), (faint > 0, "underflow")]
