"""The metrics after a round, and whether another round follows."""

from collections.abc import Sequence
from dataclasses import dataclass

from tracer.document.model import Column, Kind, Table, facts
from tracer.lessons.context import Context
from tracer.lessons.handles import CONTINUE, metrics_of
from tracer.lessons.row_set import SET_NAMES, RowSet
from tracer.lessons.tables.predictions import score_cells
from tracer.maths.expr import Expr, Operand, cases, join, lift, when
from tracer.maths.functions import MAX
from tracer.trace.metrics import SAME_LOSS, Metric, PredictionColumns, ScoredCells
from tracer.trace.rounds import StopReason

Stops = Sequence[tuple[Expr, StopReason]]


@dataclass(frozen=True, eq=False)
class Scored:
    """A round's table of some rows' predictions, which the metrics are taken from."""

    round: int
    rows: RowSet
    table: str

    @property
    def _cells(self) -> ScoredCells:
        rows, own = self.rows, PredictionColumns(self.table)
        scores = score_cells(rows.context, own)
        return ScoredCells(self.round, own, scores, rows.context.classes, rows.weight, rows.mass, rows.counted)

    @property
    def metrics(self) -> list[Metric]:
        return [metric for name, metric in self.rows.context.shown_metrics if name == self.rows.name]

    def row_columns(self) -> list[Column]:
        return [column for metric in self.metrics for column in metric.row_columns(self._cells)]

    def formula(self, metric: Metric) -> Expr | None:
        """None where the metric's weights are not those in the data's table."""
        return metric.formula(self._cells) if self.rows.rows.weight_without_class is None else None


def metric_table(
    context: Context, title: str, scored: Sequence[Scored], is_kept: Expr, stops: Stops, remark: Operand = ""
) -> Table:
    """`stops` are the method's own reasons to end here, and `remark` follows the sentence on the metrics."""
    run, number = context.run, scored[0].round
    own, measured = metrics_of(number), run.metrics_by_round.get(number)
    columns = []
    for of_rows in scored:
        for metric in of_rows.metrics:
            name, heading = f"{of_rows.rows.name}_{metric.key}", f"{SET_NAMES[of_rows.rows.name]} {metric.name}"
            values, places = [measured[name]] if measured else None, context.places_of(of_rows.rows.name, metric)
            columns.append(Column(own[name], heading, values, of_rows.formula(metric), places=places))

    stops = [*stops, *_early_stopping(context, number)]
    ends_here = number == run.rounds[-1].number and run.rounds[-1].kept
    following = cases(stops, CONTINUE if number < run.settings.rounds else "rounds")
    value = run.stop_reason if ends_here else CONTINUE
    columns.append(
        Column(own.next, "What follows", [value], following, Kind.TEXT, working=True, alias=f"after_{number}")
    )

    main = run.main_metric
    parts = [join(f"The training {main.name} is now ", own[f"train_{main.key}"])]
    if context.data.held_out:
        parts.append(join(f", and the held-out {main.name} is ", own[f"holdout_{main.key}"]))
    endings = [(own.next.eq(reason), join(" ", context.why_stopped[reason])) for _, reason in stops]
    return facts(
        own.table,
        title,
        columns,
        measured is not None,
        guard=is_kept,
        sentence=when(is_kept, join(*parts, ".", remark, cases(endings, "")), lift("")),
        worked=[own[f"train_{main.key}"]],
        topic="summary",
    )


def _early_stopping(context: Context, number: int) -> Stops:
    settings, metric = context.run.settings, context.run.main_metric
    if not settings.patience or number <= settings.patience:
        return []
    *earlier, last = (
        metric.as_loss(metrics_of(other)[f"holdout_{metric.key}"])
        for other in range(number - settings.patience, number + 1)
    )
    return [(last + settings.tol >= MAX(*earlier) * (1 - SAME_LOSS), "early_stopping")]
