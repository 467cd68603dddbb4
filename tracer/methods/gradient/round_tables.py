"""One round of gradient boosting, step by step."""

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Const, Expr, Ref, Span, cases, guard, join, lift, total, weighted, when
from tracer.document.functions import COUNT, MAX, MIN, every
from tracer.document.model import Column, Kind, Section, Table, Values
from tracer.document.notation import subscript
from tracer.methods.gradient import loop as gbm
from tracer.methods.gradient.leaf_cells import median_of
from tracer.methods.gradient.loop import GbmRun, GbmStep, leaf_sums
from tracer.methods.gradient.losses.loss import ClassLoss
from tracer.sheets.context import NOISE, RATE, Context, RowSet, fact, facts
from tracer.sheets.metric_table import Predictions, binary_log_loss, fit_table
from tracer.sheets.node_table import NodeFigures, TreeTables, is_leaf, leaf_lookup, per_node, route_table
from tracer.sheets.prediction_columns import verdict_columns
from tracer.sheets.round_cells import KEPT, LEAF, RoundCells, table_key
from tracer.sheets.rule_text import visible
from tracer.trace.run import StopReason
from tracer.trace.story import METRIC_NAMES, stop_explanations
from tracer.trace.tidy import features_drawn
from tracer.trees.squared_error import SquaredError


def misfit(run: GbmRun, y: Floats, score: Floats) -> Floats:
    """Larger for a row that is fitted worse."""
    return (1 - 2 * y) * score if run.settings.loss.classifies else np.abs(y - score)


def target_columns(context: Context, rows: RowSet, table: str) -> list[Column]:
    """The rows as given and, for classes, the label as the 0 or 1 that the loss takes."""
    columns = rows.copied_columns()
    if context.labels:
        as_number = when(Ref(table, "y").eq(context.classes[1]), 1, 0)
        is_obvious = context.labels == [0, 1]
        columns.append(Column("y01", "As 0 or 1", rows.y, as_number, Kind.COUNT, symbol="y", working=is_obvious))
    return columns


def predictions_in(run: GbmRun, rows: RowSet, table: str) -> Predictions:
    loss = run.settings.loss
    if not isinstance(loss, ClassLoss):
        return Predictions(rows, table)
    return Predictions(
        rows, table, binary_log_loss((2 * Ref(table, "y01") - 1) * loss.log_odds_formula(Ref(table, "score")))
    )


class GbmRoundTables:
    def __init__(self, context: Context, run: GbmRun, number: int, step: GbmStep | None) -> None:
        self._context, self._run, self._step, self._loss = context, run, step, run.settings.loss
        self._kept = step if step and step.round.kept else None
        self._residual_loss = run.settings.residual_loss(number)
        badness = misfit(run, run.data.train.y, step.before) if step else None
        rows = context.train.limited(context.plan.rows, badness, "worst fitted of the rest")
        draws = step.draws if step else run.settings.sampling.draws(run.data, number)
        self.cells = RoundCells(context, number, number == 0, step, SquaredError(0), draws, rows)
        self._median_columns: list[Column] = []

    def section(self) -> Section:
        cells, context = self.cells, self._context
        trees = TreeTables(cells, self._node_figures())
        sets = [cells.rows, *(rows.limited(context.plan.rows) for rows in context.sets[1:])]
        medians = cells.rows.table(
            cells.key("medians"), "y − F in each leaf", self._median_columns, self._step is not None
        )
        blocks = [
            self._residuals(),
            *trees.candidates("Step 2. "),
            *trees.tree("Step 3. "),
            *(route_table(cells, rows) for rows in sets),
            medians,
            self._learner(),
            *map(self._update, sets),
            self._fit(sets),
        ]
        metric = self._loss.metric
        kept = join(
            "Root: ",
            cells.node("split", 1),
            f"; training {METRIC_NAMES[metric]} ",
            fact(cells.key("fit"), f"train_{metric}"),
        )
        why = stop_explanations(self._run)
        endings = [(cells.outcome.eq(""), lift("This round does not run.")), (cells.is_kept, kept)]
        headline = cases([*endings, (cells.outcome.eq("no_split"), why["no_split"])], why["underflow"])
        return Section(f"round-{cells.number}", f"Round {cells.number}", blocks, headline, cells.number)

    def _before(self, rows: RowSet, values: Values | None) -> Column:
        number = self.cells.number
        formula = Ref(table_key(number - 1, f"update.{rows.name}"), "score") if number else Const(0)
        symbol = f"F{subscript(number - 1)}" if number else "F"
        return Column("before", "F so far", values, formula, symbol=symbol)

    def _residuals(self) -> Table:
        cells, step, loss = self.cells, self._step, self._loss
        rows, own = cells.rows, cells.row
        y = own("y01" if loss.classifies else "y")
        columns = [
            *target_columns(self._context, rows, cells.key("rows")),
            self._before(rows, step and step.before[rows.index]),
        ]
        method = f"residual r = {self._residual_loss.residual_text}"
        if isinstance(loss, ClassLoss) and "p" in loss.curvature_text:
            chance = step and loss.probability(step.before[rows.index])
            columns.append(Column("p", "Probability p", chance, loss.probability_formula(own("before")), symbol="p"))
            method = f"p = {loss.probability_text};  {method}"
        if loss.median_leaves:
            columns.append(Column("remains", "y − F", None, y - own("before")))
        residual = self._residual_loss.residual_formula(y, own("before"), own("p"), NOISE)
        columns.append(Column("residual", "Residual r", step and step.goal.target[rows.index], residual, symbol="r"))
        if curvature := loss.curvature_formula(own("residual"), own("p")):
            columns.append(Column("curvature", loss.curvature_text, None, curvature))
        sentence = "The residual says which way each prediction should move: it is the loss's negative gradient."
        if cells.first:
            sentence = "The model starts from 0, so this first tree is fitted to the target itself. It is not shrunk."
        if cells.draws is not None and (drawn := cells.draws.rows) is not None:
            flags = drawn[rows.index].astype(int).tolist()
            constants = {key: Const(flag) for key, flag in zip(rows.keys, flags, strict=True)}
            columns.append(Column("sampled", "Drawn", flags, constants, Kind.COUNT, symbol="drawn"))
            sentence += f" The tree sees only the {drawn.sum():,} rows drawn for this round."
        return rows.table(
            cells.key("rows"),
            "Step 1. The residuals",
            columns,
            step is not None,
            guard=cells.runs,
            sentence=lift(sentence),
            method=lift(method),
            worked=[(column.key, 1) for column in columns if column.key in ("p", "residual")],
            topic="rows",
        )

    def _node_values(self) -> dict[str, Values]:
        cells, step = self.cells, self._step
        if step is None:
            return {}
        tree, y = step.round.tree, self._run.data.train.y.astype(float)
        fitted = self._run.grower.rows_fitted(step.draws)
        sums = leaf_sums(self._loss, tree, step.leaves, y, step.before, step.goal, fitted)
        weight = np.ones(len(y)) if step.goal.weight is None else step.goal.weight
        weight = weight if fitted is None else weight * fitted

        # Each node's squared error is its leaves' own, plus that of their means about its mean.
        mass = np.bincount(step.leaves, weight, len(tree))
        mean = tree.gather(sums.residual) / tree.gather(mass)
        error = np.bincount(step.leaves, weight * (step.goal.target - mean[step.leaves]) ** 2, len(tree))
        between = np.bincount(tree.parent[1:], (tree.gather(mass) * (mean - mean[tree.parent]) ** 2)[1:], len(tree))
        return {
            "weight": cells.by_node(tree.gather(mass)),
            "sum": cells.by_node(tree.gather(sums.residual)),
            "curvature": cells.by_node(tree.gather(sums.divisor)),
            "unsplit": cells.by_node(tree.gather(error + between)),
            "value": cells.by_node(step.round.values, leaves_only=True),
            "step": cells.by_node(step.round.steps, leaves_only=True),
        }

    def _node_figures(self) -> NodeFigures:
        cells, loss, values = self.cells, self._loss, self._node_values()
        node, residual, weight = cells.node, cells.row("residual").span(), cells.rows.weight
        mass = node("rows" if weight is None else "weight")
        noise = lift(gbm.NOISE) if self._residual_loss.median_leaves else NOISE

        def summed(key: str, heading: str, term: Expr, symbol: str) -> Column:
            formulas = per_node(cells, lambda number: total(term, *cells.in_node(number)))
            return Column(key, heading, values.get(key), formulas, symbol=symbol)

        columns = [] if weight is None else [summed("weight", "Weight", weight, "weight")]
        columns.append(summed("sum", "Sum of residuals", weighted(weight, residual), "Σ r"))
        if loss.curvature_text:
            curvature = weighted(weight, cells.row("curvature").span())
            columns.append(summed("curvature", f"Sum of {loss.curvature_text}", curvature, f"Σ {loss.curvature_text}"))
        squares = weighted(weight, (residual - node("mean")) ** 2)
        step = RATE * node("value") if cells.number else node("value")
        columns += [
            Column("mean", "mean", None, node("sum") / mass, working=True),
            summed("unsplit", "Squared error", squares, "the node's squared error"),
            Column(
                "value",
                "Leaf value",
                values.get("value"),
                per_node(cells, lambda n: self._leaf_value(n, mass)),
                symbol="leaf value",
                guard=is_leaf(cells),
            ),
            Column("step", "Step", values.get("step"), step, symbol="step", guard=node("value").ne("")),
        ]
        if self._run.settings.sampling.max_features:
            names = map(visible, features_drawn(self._run, cells.number, np.array(cells.searchable, dtype=np.intp)))
            drawn = dict(zip(cells.searchable, map(lift, names), strict=True))
            columns.append(Column("drawn", "Features drawn", None, drawn, Kind.TEXT))
        shrinking = join("step = ", RATE, " · leaf value") if cells.number else lift("this tree is not shrunk")
        return NodeFigures(
            target=residual,
            weight=weight,
            columns=columns,
            is_mixed=SquaredError.mixed_formula(node("unsplit"), mass, noise),
            tolerance=SquaredError.tolerance_formula(node("unsplit"), mass, noise),
            method=join(f"leaf value = {loss.leaf_text};  ", shrinking),
            worked=("value", "step") if cells.number else ("value",),
        )

    def _leaf_value(self, number: int, mass: Expr) -> Expr:
        cells, node = self.cells, self.cells.node
        if self._loss.median_leaves:
            row_is_in = [node("split", number).eq(LEAF), *cells.row_in_node(number)]
            home = Ref(cells.key("medians"), f"node{number}")
            columns, median = median_of(
                cells.row("remains"), cells.rows.weight, cells.in_node(number), row_is_in, home, f"Node {number}"
            )
            self._median_columns += columns
            return median
        if self._loss.curvature_text:
            return guard(node("curvature") >= gbm.LEAST_CURVATURE * mass, node("sum") / node("curvature"))
        return node("sum") / mass

    def _learner(self) -> Table:
        cells = self.cells
        rejections: list[tuple[Expr, StopReason]] = []
        if not self._run.settings.sampling.is_on:
            rejections.append((every(cells.node("open", 1).eq(1), cells.node("count", 1).eq(0)), "no_split"))
        if self._loss.classifies:
            steps, before = cells.node("step").span(), cells.row("before").span()
            rejections += [
                (COUNT(steps) < total(None, cells.node("split").span().eq(LEAF)), "underflow"),
                (_largest(before) + _largest(steps) > self._loss.largest_score, "underflow"),
            ]
        value = KEPT if self._kept else self._run.stop_reason
        outcome = Column("outcome", "Outcome", [value], cases(rejections, KEPT), Kind.TEXT, working=True)
        return facts(
            cells.key("learner"), "Whether the tree is kept", [outcome], self._step is not None, guard=cells.runs
        )

    def _update(self, rows: RowSet) -> Table:
        cells, kept, key = self.cells, self._kept, self.cells.key(f"update.{rows.name}")
        before = after = leaves = output = None
        if kept:
            leaves = kept.round.tree.leaves(rows.x)
            before, output = self._run.score(rows.x, cells.number - 1), kept.round.values[leaves]
            after = before + kept.round.rate * output
        leaf, step = Ref(key, "leaf"), Ref(key, "step")
        columns = [
            *target_columns(self._context, rows, key),
            self._before(rows, before),
            Column(
                "leaf",
                "Leaf",
                kept and kept.round.tree.number[leaves],
                cells.route(rows, cells.stages),
                Kind.COUNT,
                symbol="leaf",
            ),
            Column("output", "Leaf value", output, leaf_lookup(cells, "value", leaf), symbol="leaf value"),
            Column(
                "step", "Step", None, RATE * Ref(key, "output") if cells.number else Ref(key, "output"), symbol="step"
            ),
            *verdict_columns(
                self._context, rows, key, after, {"score": Ref(key, "before") + step}, f"F{subscript(cells.number)}"
            ),
            *predictions_in(self._run, rows, key).row_columns(),
        ]
        training = rows.name == "train"
        sentence = (
            "Each row moves by the step of its leaf." if training else "The same steps, on rows that no tree saw."
        )
        method = "new F = F so far + step" + (f";  probability = {self._loss.probability_text}" * self._loss.classifies)
        return rows.table(
            key,
            "Step 4. The new predictions" if training else "The held-out rows",
            columns,
            kept is not None,
            guard=cells.is_kept,
            sentence=lift(sentence),
            method=lift(method),
            worked=[("score", 1)] if training else (),
            topic="rows",
        )

    def _fit(self, sets: list[RowSet]) -> Table:
        cells = self.cells
        stops: list[tuple[Expr, StopReason]] = []
        if not self._loss.classifies:
            off = total(None, Span(cells.key("update.train"), "mae") > NOISE, *cells.rows.counted)
            stops.append((off.eq(0), "perfect"))
        metrics = self._kept.round.metrics if self._kept else None
        predictions = [predictions_in(self._run, rows, cells.key(f"update.{rows.name}")) for rows in sets]
        return fit_table(self._context, cells.number, "The fit so far", metrics, predictions, cells.is_kept, stops)


def _largest(numbers: Span) -> Expr:
    return MAX(MAX(numbers), -MIN(numbers))
