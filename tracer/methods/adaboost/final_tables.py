"""AdaBoost's final vote, and the weights from round to round."""

from functools import partial

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, Ref, lift
from tracer.document.functions import SUM
from tracer.document.model import Column, Kind, Step
from tracer.methods.adaboost.handles import vote_cells
from tracer.methods.adaboost.run import AdaRun
from tracer.methods.adaboost.vote_columns import MANY_CLASS_VOTE, total_columns
from tracer.methods.adaboost.weight_tables import weight_history
from tracer.sheets.context import Context
from tracer.sheets.final_table import FinalTables
from tracer.sheets.prediction_columns import score_cells
from tracer.sheets.row_set import RowSet
from tracer.trace.metrics import PredictionColumns


class AdaFinalTables(FinalTables):
    def __init__(self, context: Context, run: AdaRun) -> None:
        super().__init__(context)
        self.run = run
        self._voters = {record.number: record.voter for record in run.kept}

    def sentence(self) -> str:
        left_out = self.left_out(self.shown_singly) if len(self.context.labels) > 2 else ""
        return "Each learner's vote counts as much as its α." + left_out

    def method(self, rows: RowSet) -> str:
        if len(self.context.labels) > 2:
            return MANY_CLASS_VOTE
        negative, positive = self.context.class_names
        return f"score = Σ α · ŷ;  above 0 predicts {positive}, and otherwise {negative}"

    def columns(self, rows: RowSet, own: PredictionColumns, score: Floats) -> list[Column]:
        def step_of(cell: Ref, number: int) -> Ref:
            return vote_cells(number, rows.name).step_of(cell)

        if score.ndim == 1:
            parts = self.part_columns(rows, own, "Round", "α · ŷ", partial(step_of, own.score))
            sums: list[Expr | None] = [SUM(*(part.handle for part in parts)) if parts else lift(0)]
        else:
            parts = [self._prediction_column(rows, own, number) for number in self.shown_singly]
            cells = score_cells(self.context, own)
            sums = [self.sum_formula([step_of(cell, number) for number in self.numbers]) for cell in cells]
        return parts + total_columns(rows, own, score, sums, "score")

    def _prediction_column(self, rows: RowSet, own: PredictionColumns, number: int) -> Column:
        voter = self._voters.get(number)
        said, says = voter and self.context.label_values(voter.predict(rows.x)), vote_cells(number, rows.name).says
        return Column(own[f"part{number}"], f"Round {number}", said, says, Kind.LABEL, "Each learner's prediction")

    def weight_step(self) -> Step:
        after = [worked.normalized for worked in self.run.replay() if worked.round.kept]
        sentence = "A row's weight rises each time it is missed, and falls each time it is not."
        if self.run.settings.reverses:
            sentence += " Under a negative α it is the other way round."
        return weight_history(self, [self.run.settings.starting_weights(self.run.data), *after], sentence)
