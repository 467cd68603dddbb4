"""One round of AdaBoost, step by step."""

from dataclasses import replace

import numpy as np

from tracer.document.expr import Expr, Pick, Ref, added, cases, guard, join, lift, total, when
from tracer.document.functions import AND, SUM
from tracer.document.model import Column, Kind, Section, Table
from tracer.document.notation import subscript
from tracer.methods.adaboost.loop import LEAST_ERROR, AdaRun, AdaStep, class_weights
from tracer.methods.adaboost.vote_tables import VoteTables
from tracer.sheets.context import BASE, LOG_NAME, RATE, Context, fact, facts
from tracer.sheets.node_table import NodeFigures, TreeTables, is_leaf, per_node, route_table
from tracer.sheets.round_cells import KEPT, RoundCells, table_key
from tracer.trace.run import StopReason
from tracer.trace.story import stop_explanations
from tracer.trees.class_criteria import TOLERANCE, majority_formula, reading_order

# The textbook's columns after X and Y, in its order and under its headings.
_BOOK_FIRST_ROUND = {
    "sign": "Changed Y",
    "weight": "Weights",
    "prediction": "Prediction",
    "accurate": "Accurate?",
    "yhat": "Yhat",
    "error": "error",
    "updated": "Updated weights",
    "normalized": "Normalized weight",
}
_BOOK_LATER_ROUNDS = {
    "weight": "Weight",
    "prediction": "final prediction",
    "error": "error",
    "updated": "Updated weight",
    "normalized": "Normalized weight",
}


def alpha_text(run: AdaRun) -> Expr:
    """The formula for α, which follows the settings' cells."""
    rate, classes = when(RATE.eq(1), "", join(RATE, " · ")), len(run.data.classes)
    if not run.settings.convention.samme:
        return join("α = ", rate, "½ · ", LOG_NAME, "((1 − error) / error)")
    if classes == 2:
        return join("α = ", rate, LOG_NAME, "((1 − error) / error)")
    terms = join(LOG_NAME, "((1 − error) / error) + ", LOG_NAME, f"({classes} − 1)")
    return join("α = ", when(RATE.eq(1), terms, join(RATE, " · [", terms, "]")))


class AdaRoundTables:
    def __init__(self, context: Context, run: AdaRun, number: int, step: AdaStep | None) -> None:
        self._context, self._run, self._step = context, run, step
        self._kept = step if step and step.round.kept else None
        self._convention, self._criterion = run.settings.convention, run.settings.criterion(run.data, number)
        self._binary = len(context.labels) == 2
        heaviness = np.maximum(step.weights, step.normalized) if step else None
        rows = context.train.limited(context.plan.rows, heaviness, "heaviest of the rest")
        self.cells = RoundCells(context, number, number == 1, step, self._criterion, None, rows)
        self._alpha, self._error = (fact(self.cells.key("learner"), name) for name in ("alpha", "error"))
        self._votes = VoteTables(self.cells, run, self._kept)

    def section(self) -> Section:
        cells, context = self.cells, self._context
        trees = TreeTables(cells, self._node_figures())
        sets = [cells.rows, *(rows.limited(context.plan.rows) for rows in context.sets[1:])]
        blocks = [
            *trees.candidates("Step 1. "),
            *trees.tree("Step 2. "),
            *(route_table(cells, rows) for rows in sets),
            self._learner(),
            self._weights(),
            self._normalizer(),
            *map(self._votes.table, sets),
            self._votes.fit(sets),
        ]
        kept = join(cells.node("rule", 1), ": error ", self._error, ", α = ", self._alpha)
        headline = cases(
            [(cells.outcome.eq(""), "This round does not run."), (cells.is_kept, kept)], "No learner is kept."
        )
        return Section(f"round-{cells.number}", f"Round {cells.number}", blocks, headline, cells.number)

    def _node_figures(self) -> NodeFigures:
        cells, context, step = self.cells, self._context, self._step
        y, weight, classes = cells.row("y").span(), cells.row("weight").span(), len(context.labels)
        weights = [cells.node(f"weight_{code}") for code in range(classes)]
        values: dict[str, list[object]] = {}
        if step:
            tree, votes = step.round.tree, step.round.votes
            found = class_weights(tree, step.leaves, context.data.train.y, step.weights, classes)
            values = {f"weight_{code}": cells.by_node(tree.gather(found[code])) for code in range(classes)}
            values["vote"] = cells.by_node(context.label_values(votes), leaves_only=True)
            values["error"] = cells.by_node(
                (found * (np.arange(classes)[:, None] != votes)).sum(axis=0), leaves_only=True
            )
            if context.book_tables:
                values["share"] = cells.by_node(self._run.leaf_shares(tree, step.leaves))

        def vote(node: int) -> Expr:
            if node == 1 or not self._criterion.votes_in_pairs:
                return majority_formula(weights, context.classes)
            side = cells.candidate(1, "left_prediction" if node == 2 else "right_prediction")
            return Pick(side.span(), cells.node("winner", 1))

        def share(node: int) -> Expr:
            rows = cells.node("rows")
            return guard(rows > 0, total(None, *cells.in_node(node), y.eq(context.classes[1])) / rows, 0)

        columns = []
        for code in reading_order(classes):
            formulas = {n: total(weight, *cells.in_node(n), y.eq(context.classes[code])) for n in cells.node_slots}
            name, key = context.class_names[code], f"weight_{code}"
            columns.append(
                Column(key, name, values.get(key), formulas, group="Weight of class", symbol=f"weight of {name}")
            )
        if context.book_tables:
            heading = f"Share of class {context.class_names[1]}"
            columns.append(Column("share", heading, values.get("share"), per_node(cells, share), symbol="share"))
        errors = per_node(cells, lambda node: total(weight, *cells.in_node(node), y.ne(cells.node("vote"))))
        unsplit = self._criterion.unsplit_formula(weights, cells.node("mass"))
        columns += [
            Column(
                "vote",
                "Predicts",
                values.get("vote"),
                per_node(cells, vote),
                Kind.LABEL,
                symbol="the leaf's class",
                guard=is_leaf(cells),
            ),
            Column("error", "Error", values.get("error"), errors, symbol="the leaf's error", guard=is_leaf(cells)),
            Column("mass", "Weight", None, added(weights), working=True),
            Column("unsplit", "Score if left whole", None, unsplit, working=True),
        ]
        votes_by = "the class that its candidate gave it" if self._criterion.votes_in_pairs else "its heaviest class"
        return NodeFigures(
            target=y,
            weight=weight,
            columns=columns,
            is_mixed=added(guard(of_class > 0, 1, 0) for of_class in weights) > 1,
            tolerance=self._criterion.tolerance_formula(cells.node("mass"), cells.node("rows")),
            method=lift(f"A leaf predicts {votes_by};  its error = Σ w over the rows it gets wrong"),
            worked=(),
        )

    def _learner(self) -> Table:
        cells, run, step, error = self.cells, self._run, self._step, self._error
        classes, number = len(run.data.classes), cells.number
        rejections: list[tuple[Expr, StopReason]] = [
            (cells.node("count", 1).eq(0), "no_split"),
            (error >= 1 - lift(1) / classes - TOLERANCE, "chance"),
            (AND(error > 0, error < LEAST_ERROR), "underflow"),
        ]
        earlier = fact(table_key(number - 1, "learner"), "alpha_sum")
        perfect = lift(1) if self._convention.samme or number == 1 else 1 + earlier
        alpha = guard(error > 0, self._convention.alpha_formula(error, classes, RATE, BASE), perfect)
        heading = (
            ("alpha" if number == 1 else "weightage of learner") if self._context.book_tables else "Learner's weight, α"
        )
        alphas = [record.alpha for record in run.kept[:number]]
        columns = [
            Column(
                "error",
                "Overall error",
                step and [step.round.error],
                SUM(cells.node("error").span()),
                symbol="error",
            ),
            Column(
                "outcome",
                "Outcome",
                [KEPT if self._kept else run.stop_reason],
                cases(rejections, KEPT),
                Kind.TEXT,
                working=True,
            ),
            Column(
                "alpha",
                heading,
                self._kept and alphas[-1:],
                alpha,
                Kind.LOGARITHM,
                symbol=f"α{subscript(number)}",
                guard=cells.is_kept,
            ),
            Column(
                "alpha_sum",
                "Σα so far",
                self._kept and [sum(alphas)],
                self._alpha if number == 1 else earlier + self._alpha,
                symbol="Σα",
                working=True,
                guard=cells.is_kept,
            ),
        ]
        why = stop_explanations(run)
        usual = join(
            "The learner misses ", error, " of the weight, which earns it a say of ", self._alpha, " in the vote."
        )
        endings = [(cells.outcome.eq(reason), why[reason]) for _, reason in rejections]
        return facts(
            cells.key("learner"),
            "Step 3. The learner's weight",
            columns,
            step is not None,
            guard=cells.runs,
            sentence=cases([(cells.outcome.eq(""), ""), *endings, (error.eq(0), why["perfect"])], usual),
            method=alpha_text(run),
            worked=[("error", 1), ("alpha", 1)],
            topic="summary",
        )

    def _weights(self) -> Table:
        cells, context, step, kept = self.cells, self._context, self._step, self._kept
        rows, own = cells.rows, cells.row
        layout = (_BOOK_FIRST_ROUND if cells.first else _BOOK_LATER_ROUNDS) if context.book_tables else None
        shows_signs = self._binary and (layout is None or "yhat" in layout)
        weight: Expr = Ref(table_key(cells.number - 1, "rows"), "normalized")
        if cells.first:
            weight = (1 if rows.weight is None else rows.cell("weight")) / rows.mass
        missed = own("prediction").ne(own("y"))
        signs = (own("yhat"), own("sign")) if shows_signs else None
        update = self._convention.update_formula(own("weight"), missed, self._alpha, signs)
        after = [
            Column(
                "prediction",
                "Prediction",
                kept and context.label_values(kept.predictions[rows.index]),
                self._votes.prediction(rows, cells.key("rows")),
                Kind.LABEL,
                symbol="prediction",
            ),
            Column("accurate", "Accurate?", None, when(missed, "No", "Yes"), Kind.TEXT),
            Column("yhat", "Prediction as ±1", None, self._votes.as_sign(own("prediction")), Kind.COUNT, symbol="ŷ"),
            Column("error", "Error", None, when(missed, own("weight"), 0), symbol="the row's error"),
            Column(
                "updated",
                "Updated weight",
                kept and kept.updated[rows.index],
                guard(self._error > 0, update, own("weight")),
                symbol="updated w",
            ),
            Column(
                "normalized",
                "Normalized weight",
                kept and kept.normalized[rows.index],
                own("updated") / fact(cells.key("normalizer"), "sum"),
                symbol="normalized w",
            ),
        ]
        columns = [
            Column("sign", f"{context.target_name} as ±1", None, self._votes.as_sign(own("y")), Kind.COUNT, symbol="y"),
            Column("weight", "Weight", step and step.weights[rows.index], weight, symbol="w"),
            *(replace(column, guard=cells.is_kept) for column in after),
        ]
        if layout:
            columns = [replace(column, heading=layout[column.key]) for column in columns if column.key in layout]
        else:
            columns = [c for c in columns if c.key != "accurate" and (shows_signs or c.key not in ("sign", "yhat"))]
        mark = replace(rows.missed_column(missed), guard=cells.is_kept)

        wrong = kept.predictions[rows.index] != rows.y if kept else np.zeros(1, dtype=bool)
        examples = dict.fromkeys(rows.keys[position] for position in (int(wrong.argmax()), int(wrong.argmin())))
        count = fact(cells.key("normalizer"), "missed")
        raised = join(
            count,
            when(count.eq(1), " row is missed, and gains", " rows are missed, and gain"),
            " weight for the next round.",
        )
        method = "updated w = w · exp(α) for a missed row, and w for the rest"
        if not self._convention.samme:
            method = "updated w = w · exp(−α · ŷ · y), with the prediction ŷ and the label y as ±1"
        return rows.table(
            cells.key("rows"),
            "Step 4. The rows' new weights",
            [*rows.copied_columns(), *columns, mark],
            step is not None,
            guard=cells.runs,
            sentence=when(cells.is_kept, when(count > 0, raised, "No row is missed, so the weights stay."), ""),
            method=when(self._error.eq(0), "updated w = w", method + ";  normalized w = updated w / their sum"),
            worked=[(column, key) for key in examples for column in ("updated", "normalized")],
            topic="rows",
        )

    def _normalizer(self) -> Table:
        cells, kept, key = self.cells, self._kept, self.cells.key("normalizer")
        missed = total(None, cells.row("error").span() > 0)
        count = kept and [np.count_nonzero((kept.predictions != self._run.data.train.y) & (kept.weights > 0))]
        columns = [
            Column(
                "sum",
                "Sum of updated weights",
                kept and [kept.updated.sum()],
                SUM(cells.row("updated").span()),
                symbol="their sum",
            ),
            Column("missed", "Rows missed", count, missed, Kind.COUNT, working=True),
        ]
        if self._context.book_tables:
            columns.append(Column("multiplier", "weight multiplier", None, 1 / fact(key, "sum")))
        sentence = when(
            cells.is_kept, join("Dividing by ", fact(key, "sum"), " makes the weights add up to 1 again."), ""
        )
        return facts(
            key, "Normalizing", columns, kept is not None, guard=cells.is_kept, sentence=sentence, topic="rows"
        )
