"""AdaBoost's final vote, and the weights from round to round."""

from dataclasses import replace
from functools import partial

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, Ref, lift
from tracer.document.functions import SUM
from tracer.document.model import Column, Kind, Step, step
from tracer.methods.adaboost.figures import weights_figure
from tracer.methods.adaboost.handles import HISTORY, vote_cells, weight_cells
from tracer.methods.adaboost.loop import starting_weights
from tracer.methods.adaboost.run import AdaRun
from tracer.methods.adaboost.vote_columns import MANY_CLASS_VOTE, total_columns
from tracer.sheets.context import Context
from tracer.sheets.final_table import MOST_ROUND_COLUMNS, FinalTables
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
        rows, numbers = self.sets[0], self.numbers
        after = [worked.normalized[rows.index] for worked in self.run.replay() if worked.round.kept]
        history = np.array([starting_weights(self.run.data)[rows.index], *after])
        if len(numbers) > MOST_ROUND_COLUMNS:
            numbers = [*numbers[:4], numbers[-1]]
        columns = [Column(HISTORY["start"], "Start", history[0], weight_cells(1).weight)]
        for number in numbers:
            values, formula = history[number] if number in self._voters else None, weight_cells(number).normalized
            columns.append(Column(HISTORY[f"after{number}"], f"After round {number}", values, formula))
        sentence = "A row's weight rises each time it is missed, and falls each time it is not."
        table = rows.table(
            HISTORY.table,
            "The weights from round to round",
            rows.copied_columns(HISTORY.table, numbered=True)
            + [replace(column, group="Weight", symbol="w") for column in columns],
            guard=self.context.inputs_ok,
            sentence=lift(sentence + self.left_out(numbers)),
            method=lift("Each column adds up to 1"),
            topic="weights",
        )
        return step(table, weights_figure(rows, history) if self.context.figures and after else None)
