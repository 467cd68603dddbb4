"""The columns that turn an ensemble's score into its answer. A round's table and the final one share them."""

from collections.abc import Sequence
from typing import cast

from tracer.data.dataset import Floats
from tracer.document.model import Column, Kind
from tracer.lessons.context import Context
from tracer.lessons.row_set import RowSet
from tracer.maths.expr import Expr, Ref, guard, when
from tracer.maths.functions import ABS, leader
from tracer.maths.symbols import Symbol
from tracer.trace.metrics import PredictionColumns
from tracer.trace.scores import LEVEL


def score_cells(context: Context, own: PredictionColumns) -> list[Ref]:
    """A row's one score, or its score for each class."""
    if context.run.start.ndim == 1:
        return [own.score]
    symbol = cast(Symbol, own.score.symbol)
    return [own[f"score{code}"].called(symbol.of_class(name)) for code, name in enumerate(context.class_names)]


def class_score_columns(
    context: Context, own: PredictionColumns, score: Floats | None, sums: Sequence[Expr | None], group: str
) -> list[Column]:
    """A column a class, each with its formula in `sums`."""
    return [
        context.of_class(code, Column(cell, name, None if score is None else score[code], sums[code], group=group))
        for code, (cell, name) in enumerate(zip(score_cells(context, own), context.class_names, strict=True))
    ]


def winner_formula(context: Context, scores: Sequence[Ref]) -> Expr:
    if len(scores) > 1:
        return leader(scores, context.classes, LEVEL)
    negative, positive = context.classes
    return guard(ABS(scores[0]) > LEVEL, when(scores[0] > 0, positive, negative), negative)


def who_wins(context: Context) -> str:
    """For a caption, how a score becomes a class."""
    if context.run.start.ndim > 1:
        return "The class with the largest score is predicted"
    negative, positive = context.class_names
    return f"A score above 0 predicts {positive}, and any other {negative}"


def class_columns(rows: RowSet, own: PredictionColumns, score: Floats | None) -> list[Column]:
    """The class that wins, and whether that is wrong. `score` is that of the rows shown."""
    context, winner = rows.context, winner_formula(rows.context, score_cells(rows.context, own))
    labels = None if score is None else context.label_values(context.run.predictions(score))
    predicts = Column(own.predicts, "Predicted class", labels, winner, Kind.LABEL)
    return [*context.aside(predicts), rows.missed_column(own.mark, own.predicts.ne(own.y))]


def remains_column(own: PredictionColumns, prediction: Expr) -> Column:
    return Column(own.remains.called(own.y - prediction), "What remains", None, own.y - prediction)
