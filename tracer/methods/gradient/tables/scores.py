"""From scores to predictions: in a round's tables, at the end, and for a point that a workbook's reader types."""

from collections.abc import Sequence

from tracer.data.dataset import Floats
from tracer.document.model import Column, Kind, Values
from tracer.lessons.context import Context
from tracer.lessons.live.try_a_point import ANSWER, WAY, SummedPoint, TreeLine
from tracer.lessons.row_set import RowSet
from tracer.lessons.tables.final import FinalTables
from tracer.lessons.tables.predictions import class_columns, class_score_columns, remains_column, score_cells, who_wins
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, Pick, Ref, lift, total, when
from tracer.maths.functions import SUM
from tracer.methods.gradient.handles import GradientNodeColumns, TargetColumns, start_cell, start_of, update_cells
from tracer.methods.gradient.leaves import Term
from tracer.methods.gradient.losses.loss import Loss
from tracer.methods.gradient.run import GradientRun
from tracer.trace.metrics import PredictionColumns


def target_columns(rows: RowSet, table: str, for_class: int | None = None) -> list[Column]:
    """The rows as given and, where the table is about one class, whether each row is of it."""
    context, own, columns = rows.context, TargetColumns(table), rows.copied_columns(table)
    if context.labels and (for_class is not None or context.run.start.ndim == 1):
        code = 1 if for_class is None else for_class
        is_obvious = for_class is None and context.labels == [0, 1]
        heading = "As 0 or 1" if for_class is None else f"Is it {context.class_names[code]}?"
        values, formula = (rows.y == code).astype(int), when(own.y.eq(context.classes[code]), 1, 0)
        columns.append(Column(own.y01, heading, values, formula, Kind.COUNT, working=is_obvious))
    return columns


def term_column(context: Context, term: Term, values: Values | None) -> Column:
    heading = context.text(term.heading)
    return Column(term.handle, heading, values, term.formula, group=term.group, working=term.working)


def score_columns(
    loss: Loss, rows: RowSet, own: PredictionColumns, score: Floats | None, sums: Sequence[Expr | None]
) -> list[Column]:
    """A row's score or scores, each with its formula in `sums`, and what the model predicts from them."""
    context, cells = rows.context, score_cells(rows.context, own)
    if len(cells) == 1:
        is_prediction = not loss.prediction_terms(own, cells, context.class_names)
        heading = context.text("Prediction " if is_prediction else "Score ", sym.score)
        columns = [Column(own.score, heading, score, sums[0])]
    else:
        columns = class_score_columns(context, own, score, sums, context.text("Score ", sym.score, " of"))
    for term in loss.prediction_terms(own, cells, context.detailed_names):
        columns.append(term_column(context, term, term.values(score) if term.values and score is not None else None))
    if context.labels:
        return columns + class_columns(rows, own, score)
    return [*columns, remains_column(own, columns[-1].handle)]


def prediction_caption(context: Context, loss: Loss, own: PredictionColumns) -> list[Operand]:
    """How a score becomes a prediction. Of many classes, it gives the first one's probability."""
    terms = loss.prediction_terms(own, score_cells(context, own), context.detailed_names)
    return [*(term.equation for term in terms[:1]), who_wins(context) if context.labels else ""]


class GradientFinalTables(FinalTables):
    def __init__(self, context: Context, run: GradientRun) -> None:
        super().__init__(context)
        self.run = run

    def sentence(self) -> str:
        return "Each tree adds the step of the row's leaf."

    def method(self, rows: RowSet, own: PredictionColumns) -> list[Operand]:
        steps = total(update_cells(1, rows.name).step, sym.each_round)
        score = equation(own.score, steps if 0 in self.run.settings.numbers else sym.start + steps)
        return [score, *prediction_caption(self.context, self.run.settings.loss, own)]

    def columns(self, rows: RowSet, own: PredictionColumns, score: Floats) -> list[Column]:
        parts = self.part_columns(rows, own, "Tree", "The sum", lambda number: update_cells(number, rows.name).step)
        if 0 not in self.run.settings.numbers:
            start = self.run.start_score(len(rows.index), rows.base_margin)
            parts.insert(
                0, Column(own["start"].called(sym.start), "Start", start, start_of(rows, None), group="The sum")
            )
        formula = SUM(*(part.handle for part in parts)) if parts else lift(0)
        return parts + score_columns(self.run.settings.loss, rows, own, score, [formula])


class GradientPoint(SummedPoint):
    def __init__(self, context: Context, run: GradientRun) -> None:
        super().__init__(context)
        self._run = run
        name = "Score " if self.answer_columns(self.scores(ANSWER)) else "Prediction "
        self.score_name = context.text(name, sym.score)

    def leaf_columns(self, leaf: Ref) -> list[Column]:
        values = self.by_line(lambda line: Pick(GradientNodeColumns(line.nodes.table).value.span(), leaf))
        steps = self.by_line(lambda line: Pick(GradientNodeColumns(line.nodes.table).step.span(), leaf))
        return [Column(WAY.says, "Leaf value", None, values), Column(WAY["step"], "Step", None, steps)]

    def step_of(self, line: TreeLine, score: int) -> Expr | None:
        return WAY["step"] if line.for_class in (None, score) else None

    def start(self, score: int) -> Expr | None:
        return None if 0 in self._run.settings.numbers else start_cell(self._run.tree_classes[score])

    def answer_columns(self, scores: Sequence[Ref]) -> list[Column]:
        terms = self._run.settings.loss.prediction_terms(ANSWER, scores, self.context.class_names)
        return [
            Column(term.handle, self.context.text(term.group, " ", term.heading).strip(), None, term.formula)
            for term in terms
        ]
