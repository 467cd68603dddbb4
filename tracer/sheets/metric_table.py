"""The metrics after a round, and whether another round follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tracer.document.expr import Expr, Ref, cases, guard, join, lift, total, weighted, when
from tracer.document.functions import ABS, EXP, LN, MAX, MIN, every
from tracer.document.model import Column, Kind, Table
from tracer.methods.adaboost.loop import AdaRun
from tracer.methods.gradient.losses.loss import Exponential
from tracer.sheets.context import Context, RowSet, fact, facts
from tracer.sheets.round_cells import CONTINUE, table_key
from tracer.trace.metrics import AUC_TOLERANCE
from tracer.trace.run import SAME_LOSS, StopReason
from tracer.trace.story import METRIC_NAMES, SET_NAMES, main_metric, stop_explanations
from tracer.trace.tidy import metric_names


def shown_metrics(context: Context) -> list[str]:
    """Without held-out rows AdaBoost shows only accuracy, as the textbooks do."""
    return (
        ["train_accuracy"]
        if isinstance(context.run, AdaRun) and not context.data.held_out
        else metric_names(context.run)
    )


def metric_heading(name: str) -> tuple[str, str]:
    rows, metric = name.split("_", 1)
    return SET_NAMES[rows], METRIC_NAMES[metric]


@dataclass(frozen=True)
class Predictions:
    """The cells of a table of rows that the metrics are taken from."""

    rows: RowSet
    table: str
    log_loss: Expr | None = None  # of one row

    def own(self, column: str) -> Ref:
        return Ref(self.table, column)

    @property
    def _metrics(self) -> list[str]:
        prefix = f"{self.rows.name}_"
        return [name.removeprefix(prefix) for name in shown_metrics(self.rows.context) if name.startswith(prefix)]

    def _is_class(self, code: int, column: Expr) -> Expr:
        classes = self.rows.context.classes
        return column.eq(classes[code] if classes else code)

    def row_columns(self) -> list[Column]:
        """Each row's part in the metrics."""
        score, y, weight = self.own("score"), self.own("y"), self.rows.weight
        negative = self._is_class(0, y.span())
        below = total(weight, negative, score.span() < score - AUC_TOLERANCE)
        level = total(weight, negative, score.span() <= score + AUC_TOLERANCE)
        parts = {
            "mae": ("|y − F|", ABS(self.own("remains"))),
            "log_loss": ("the row's log loss", self.log_loss),
            "exp_loss": ("exp(−(2y − 1) · F)", Exponential.loss_formula(self.own("y01"), score)),
            "auc": ("negative rows outscored", guard(self._is_class(1, y), (below + level) / 2, 0)),
        }
        return [
            Column(name, parts[name][0], None, parts[name][1], working=True) for name in self._metrics if name in parts
        ]

    def formulas(self) -> dict[str, Expr]:
        y, weight, mass = self.own("y").span(), self.rows.weight, self.rows.mass
        found = {name: total(weighted(weight, self.own(name).span())) / mass for name in self._metrics}
        found["mse"] = total(weighted(weight, self.own("remains").span() ** 2)) / mass
        found["accuracy"] = total(weight, self.own("predicts").span().eq(y)) / mass
        negatives, positives = (total(weight, self._is_class(code, y)) for code in (0, 1))
        others = total(None, y.ne(0), y.ne(1), *self.rows.counted).eq(0)
        defined = every(negatives > 0, positives > 0, *([] if self.rows.context.classes else [others]))
        found["auc"] = guard(defined, total(weighted(weight, self.own("auc").span())) / (positives * negatives))
        return {f"{self.rows.name}_{name}": found[name] for name in self._metrics}


def binary_log_loss(margin: Expr) -> Expr:
    """ln(1 + exp(−margin)), in a form that cannot overflow."""
    return LN(1 + EXP(-ABS(margin))) - MIN(margin, 0)


def fit_table(
    context: Context,
    number: int,
    title: str,
    metrics: Mapping[str, float] | None,
    predictions: Sequence[Predictions],
    is_kept: Expr,
    stops: Sequence[tuple[Expr, StopReason]],
) -> Table:
    """`metrics` is None while the round is blank. `stops` are the algorithm's own reasons to end here."""
    run, key = context.run, table_key(number, "fit")
    formulas = {name: formula for of_set in predictions for name, formula in of_set.formulas().items()}
    columns = [
        Column(name, " ".join(metric_heading(name)), [metrics[name]] if metrics else None, formula)
        for name, formula in formulas.items()
    ]
    patience = run.settings.patience
    if patience and number > patience:
        earlier = MAX(*(_held_out_loss(context, other) for other in range(number - patience, number)))
        stalled = _held_out_loss(context, number) + run.settings.tol >= earlier * (1 - SAME_LOSS)
        stops = [*stops, (stalled, "early_stopping")]
    last = run.rounds[-1]
    value = run.stop_reason if number == last.number and last.kept else CONTINUE
    following = cases(stops, CONTINUE if number < run.settings.rounds else "rounds")
    columns.append(Column("next", "What follows", [value], following, Kind.TEXT, working=True))

    metric = main_metric(run)
    parts = [join(f"The training {METRIC_NAMES[metric]} is now ", fact(key, f"train_{metric}"))]
    if context.data.held_out:
        parts.append(join(f", and the held-out {METRIC_NAMES[metric]} is ", fact(key, f"holdout_{metric}")))
    explanations = stop_explanations(run)
    endings = [(fact(key, "next").eq(reason), f" {explanations[reason]}") for _, reason in stops]
    sentence = when(is_kept, join(*parts, ".", cases(endings, "")), lift(""))
    worked = [(f"train_{metric}", 1)]
    return facts(
        key, title, columns, metrics is not None, guard=is_kept, sentence=sentence, worked=worked, topic="summary"
    )


def _held_out_loss(context: Context, number: int) -> Expr:
    metric = fact(table_key(number, "fit"), f"holdout_{main_metric(context.run)}")
    return 1 - metric if isinstance(context.run, AdaRun) else metric
