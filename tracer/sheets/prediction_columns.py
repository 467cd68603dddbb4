"""The columns that turn an ensemble's score into its answer. A round's table and the final one share them."""

from collections.abc import Mapping

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, Ref, guard, when
from tracer.document.functions import ABS, leader
from tracer.document.model import Column, Kind
from tracer.methods.gradient.loop import GbmRun
from tracer.methods.gradient.losses.loss import ClassLoss
from tracer.sheets.context import Context, RowSet
from tracer.trace.scores import LEVEL


def score_keys(context: Context) -> list[str]:
    classes = len(context.labels)
    return ["score"] if classes <= 2 else [f"score{code}" for code in range(classes)]


def verdict_columns(
    context: Context, rows: RowSet, table: str, score: Floats | None, sums: Mapping[str, Expr | None], symbol: str
) -> list[Column]:
    """`sums` has the formula for each of `score_keys`; `score` has their values, for the rows shown."""
    run, y = context.run, Ref(table, "y")
    scores = [Ref(table, key) for key in sums]
    if len(scores) > 1:
        columns = [
            Column(
                key,
                name,
                None if score is None else score[code],
                sums[key],
                group="Total vote for",
                symbol=f"vote for {name}",
            )
            for code, (key, name) in enumerate(zip(sums, context.class_names, strict=True))
        ]
        winner = leader(scores, context.classes, LEVEL)
    else:
        heading = "Score" if not isinstance(run, GbmRun) else "Score F" if context.labels else "Prediction F"
        columns = [Column("score", heading, score, sums["score"], symbol=symbol)]
        if not context.labels:
            return [*columns, Column("remains", "What remains", None, y - scores[0], symbol="what remains")]
        negative, positive = context.classes
        winner = guard(ABS(scores[0]) > LEVEL, when(scores[0] > 0, positive, negative), negative)
    if isinstance(run, GbmRun) and isinstance(loss := run.settings.loss, ClassLoss):
        chance = None if score is None else loss.probability(score)
        heading = f"Probability of {context.class_names[1]}"
        columns.append(Column("probability", heading, chance, loss.probability_formula(scores[0]), symbol="p"))
    labels = None if score is None else context.label_values(run.classify(score))
    predicts = Column("predicts", "Predicted class", labels, winner, Kind.LABEL, symbol="predicted class")
    return [*columns, predicts, rows.missed_column(Ref(table, "predicts").ne(y))]
