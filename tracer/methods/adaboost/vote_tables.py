"""AdaBoost's running vote after a round, and how well it fits."""

from tracer.document.expr import Expr, Ref, added, cases, lift, total, when
from tracer.document.functions import EXP, LN
from tracer.document.model import Column, Kind, Table
from tracer.document.notation import subscript
from tracer.methods.adaboost.loop import LEAST_WEIGHT, AdaRun, AdaStep
from tracer.sheets.context import RowSet, fact
from tracer.sheets.metric_table import Predictions, binary_log_loss, fit_table
from tracer.sheets.node_table import goes_left, leaf_lookup
from tracer.sheets.prediction_columns import score_keys, verdict_columns
from tracer.sheets.round_cells import RoundCells, table_key
from tracer.trace.run import StopReason


class VoteTables:
    def __init__(self, cells: RoundCells, run: AdaRun, kept: AdaStep | None) -> None:
        self._cells, self._context, self._run, self._kept = cells, cells.context, run, kept
        self._convention, self._binary = run.settings.convention, len(run.data.classes) == 2
        self._alpha, self._error = (fact(cells.key("learner"), name) for name in ("alpha", "error"))

    def prediction(self, rows: RowSet, table: str) -> Expr:
        cells = self._cells
        if not self._context.shape.is_stump:
            return leaf_lookup(cells, "vote", cells.route(rows, cells.stages))
        left = goes_left(cells, lambda index: rows.feature(table, index), lambda column: cells.node(column, 1))
        return when(left, cells.node("vote", 2), cells.node("vote", 3))

    def as_sign(self, label: Expr) -> Expr:
        return when(label.eq(self._context.classes[1]), 1, -1)

    def table(self, rows: RowSet) -> Table:
        cells, context, kept = self._cells, self._context, self._kept
        key = cells.key(f"vote.{rows.name}")
        says, score = Ref(key, "says"), None
        said = None
        if kept:
            said = context.label_values(kept.round.votes[kept.round.tree.leaves(rows.x)])
            score = self._run.score(rows.x, cells.number)
        prediction = cells.row("prediction") if rows.name == "train" else self.prediction(rows, key)
        columns = [
            *rows.copied_columns(),
            Column("says", "This learner predicts", said, prediction, Kind.LABEL, symbol="prediction"),
        ]
        sums = {}
        for code, name in enumerate(score_keys(context)):
            step, before = Ref(key, f"step.{name}"), Ref(table_key(cells.number - 1, f"vote.{rows.name}"), name)
            say = (
                self._alpha * self.as_sign(says)
                if self._binary
                else when(says.eq(context.classes[code]), self._alpha, 0)
            )
            columns.append(
                Column(
                    step.column, "α · ŷ" if self._binary else "this round's vote", None, say, working=not self._binary
                )
            )
            sums[name] = step if cells.first else before + step
        columns += verdict_columns(context, rows, key, score, sums, f"score{subscript(cells.number)}")
        if context.book_tables and rows.name == "train":
            share = self._alpha * leaf_lookup(cells, "share", cells.route(rows, cells.stages))
            columns.append(Column("share_step", "α · leaf share", None, share, working=True))
        method = "score = Σ α · ŷ over the rounds so far;  a score above 0 predicts " + context.class_names[1]
        if not self._binary:
            method = "A class's vote = Σ α over the learners that predict it;  the largest wins"
        sentence = (
            "Every learner so far votes with its own α."
            if rows.name == "train"
            else "The same vote, on rows that no learner saw."
        )
        return rows.table(
            key,
            "Step 5. The running vote" if rows.name == "train" else "The vote on the held-out rows",
            columns + self._predictions(rows).row_columns(),
            kept is not None,
            guard=cells.is_kept,
            sentence=lift(sentence),
            method=lift(method),
            topic="vote",
        )

    def _predictions(self, rows: RowSet) -> Predictions:
        key, classes = self._cells.key(f"vote.{rows.name}"), self._context.classes
        sharpness = self._convention.sharpness_formula(fact(self._cells.key("learner"), "alpha_sum"), len(classes))
        logits, y = [sharpness * Ref(key, name) for name in score_keys(self._context)], Ref(key, "y")
        if self._binary:
            return Predictions(rows, key, binary_log_loss(logits[0] * self.as_sign(y)))
        own = cases([(y.eq(label), logit) for label, logit in zip(classes[:-1], logits, strict=False)], logits[-1])
        return Predictions(rows, key, LN(added(EXP(logit) for logit in logits)) - own)

    def fit(self, sets: list[RowSet]) -> Table:
        cells = self._cells
        faint = total(None, cells.row("normalized").span() < LEAST_WEIGHT, *cells.rows.counted)
        stops: list[tuple[Expr, StopReason]] = [(self._error.eq(0), "perfect"), (faint > 0, "underflow")]
        metrics = self._kept.round.metrics if self._kept else None
        predictions = [self._predictions(rows) for rows in sets]
        return fit_table(self._context, cells.number, "The fit so far", metrics, predictions, cells.is_kept, stops)
