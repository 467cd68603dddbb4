"""The final prediction, laid out as a sum over the rounds, and AdaBoost's weights from round to round."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, Ref, join, lift, total, when
from tracer.document.functions import SUM
from tracer.document.model import Block, Column, Kind, Section, Table
from tracer.methods.adaboost.loop import AdaRun, starting_weights
from tracer.methods.gradient.loop import GbmRun
from tracer.methods.gradient.round_tables import misfit
from tracer.methods.gradient.start_tables import START
from tracer.sheets.context import Context, RowSet, fact, facts
from tracer.sheets.prediction_columns import score_keys, verdict_columns
from tracer.sheets.round_cells import table_key

_MOST_ROUND_COLUMNS = 6
WEIGHTS = "weights"


class FinalTables:
    def __init__(self, context: Context) -> None:
        self._context, self._run = context, context.run
        self._kept = {record.number: record for record in context.run.kept}
        first = 0 if isinstance(self._run, GbmRun) and self._run.settings.init == "tree" else 1
        self._numbers = list(range(first, self._run.settings.rounds + 1) if context.live else self._kept)
        self._all_in_detail = set(self._numbers) <= set(context.plan.rounds)
        self._scores = {rows.name: context.run.score(rows.rows.x) for rows in context.sets}
        self.sets = [
            rows.limited(context.plan.rows, self._misfit(rows), "worst fitted of the rest") for rows in context.sets
        ]

    def _misfit(self, rows: RowSet) -> Floats:
        score, y = self._scores[rows.name], rows.rows.y
        if isinstance(self._run, GbmRun):
            return misfit(self._run, y, score)
        return (1 - 2 * y) * score if score.ndim == 1 else -score[y, np.arange(len(y))]  # type: ignore[no-any-return]

    def section(self) -> Section:
        blocks: list[Block] = [self._table(rows) for rows in self.sets]
        headline = lift("Each row's prediction, as the sum of its parts.")
        if self._context.labels:
            rows, predicted = self._context.train, self._run.classify(self._scores["train"])
            counted = self._run.grower.counted
            count = [np.count_nonzero((predicted != rows.rows.y) & (True if counted is None else counted))]
            missed = total(None, Ref("final.train", "mark").span().eq("missed"))
            blocks.append(
                facts("final", "Missed", [Column("missed", "Rows missed", count, missed, Kind.COUNT, working=True)])
            )
            headline = join(
                "The ensemble misses ", fact("final", "missed"), f" of the {len(rows.rows):,} training rows."
            )
        if isinstance(self._run, AdaRun):
            blocks.append(self._weights(self._run))
        return Section("final", "Final prediction", blocks, when(self._context.inputs_ok, headline, ""))

    def _step_cell(self, rows: RowSet, number: int, column: str) -> Ref:
        return Ref(table_key(number, f"{'vote' if isinstance(self._run, AdaRun) else 'update'}.{rows.name}"), column)

    def _sum(self, rows: RowSet, numbers: Sequence[int], column: str, *first: Expr) -> Expr | None:
        """SUM passes over the blanks of rounds that did not run."""
        terms = [*first, *(self._step_cell(rows, number, column) for number in numbers)]
        return (SUM(*terms) if terms else lift(0)) if self._all_in_detail else None

    def _steps(self, rows: RowSet, numbers: Sequence[int]) -> Floats:
        """What some rounds add to each row's score."""
        steps = np.zeros(len(rows.index))
        for record in self._run.kept:
            if record.number in numbers:
                steps += record.steps[record.tree.leaves(rows.x)]
        return steps

    def _part_columns(self, rows: RowSet) -> list[Column]:
        run, context = self._run, self._context
        cut = _MOST_ROUND_COLUMNS if len(self._numbers) <= _MOST_ROUND_COLUMNS else _MOST_ROUND_COLUMNS - 1
        singly, together = self._numbers[:cut], self._numbers[cut:]
        columns = []
        if isinstance(run, AdaRun) and len(context.labels) > 2:
            for number in singly:
                record = run.kept[number - 1] if number in self._kept else None
                said = record and context.label_values(record.votes[record.tree.leaves(rows.x)])
                formula = self._step_cell(rows, number, "says")
                columns.append(
                    Column(f"part{number}", f"Round {number}", said, formula, Kind.LABEL, "Each learner's prediction")
                )
            return columns

        group, word, step = ("α · ŷ", "Round", "step.score") if isinstance(run, AdaRun) else ("The sum", "Tree", "step")
        if isinstance(run, GbmRun) and run.settings.init != "tree":
            columns.append(Column("start", "Start", np.full(len(rows.index), run.start), START, group=group))
        for number in singly:
            values = self._steps(rows, [number]) if number in self._kept else None
            columns.append(
                Column(f"part{number}", f"{word} {number}", values, self._step_cell(rows, number, step), group=group)
            )
        if together:
            values = self._steps(rows, range(together[0], together[-1] + 1))
            heading = f"{word}s {together[0]}–{together[-1]}"
            columns.append(Column("parts", heading, values, self._sum(rows, together, step), group=group))
        return [replace(column, symbol=column.heading.lower()) for column in columns]

    def _table(self, rows: RowSet) -> Table:
        run, context, key = self._run, self._context, f"final.{rows.name}"
        parts = self._part_columns(rows)
        if len(context.labels) > 2:
            sums = {name: self._sum(rows, self._numbers, f"step.{name}") for name in score_keys(context)}
            method = "A class's vote = Σ α over the learners that predict it;  the largest wins"
        else:
            sums = {"score": SUM(*(Ref(key, part.key) for part in parts)) if parts else lift(0)}
            method = "y = start + tree 1 + tree 2 + … + what remains"
            if context.labels:
                score = "score = Σ α · ŷ" if isinstance(run, AdaRun) else "F = start + tree 1 + tree 2 + …"
                method = f"{score};  above 0 predicts {context.class_names[1]}, and otherwise {context.class_names[0]}"
        symbol = "score" if isinstance(run, AdaRun) else "F"
        verdict = verdict_columns(context, rows, key, self._scores[rows.name][..., rows.index], sums, symbol)
        if isinstance(run, AdaRun) and context.book_tables and rows.name == "train":
            verdict.insert(-1, self._book_score(run, rows))
            method += f";  the book's score = Σ α · the leaf's share of {context.class_names[1]}"
        training = rows.name == "train"
        sentence = (
            "Each learner's vote counts as much as its α."
            if isinstance(run, AdaRun)
            else "Each tree adds its step, which is already shrunk."
        )
        if len(context.labels) > 2:
            sentence += _left_out(self._numbers, self._numbers[: len(parts)])
        return rows.table(
            key,
            "The final prediction" if training else "The final prediction on the held-out rows",
            [*rows.copied_columns(), *parts, *verdict],
            guard=self._context.inputs_ok,
            sentence=lift(sentence),
            method=lift(method),
            worked=[("score", 1)] if training and len(sums) == 1 else (),
            topic="final",
        )

    def _book_score(self, run: AdaRun, rows: RowSet) -> Column:
        score = np.zeros(len(rows.rows))
        for record in run.kept:
            leaves = record.tree.leaves(rows.rows.x)
            score += record.alpha * run.leaf_shares(record.tree, leaves)[leaves]
        return Column("book_score", "The book's score", score[rows.index], self._sum(rows, self._numbers, "share_step"))

    def weight_history(self, run: AdaRun) -> Floats:
        """(rounds kept + 1, rows shown): at the start, and after each round."""
        index = self.sets[0].index
        after = [step.normalized[index] for step in run.steps() if step.round.kept]
        return np.array([starting_weights(run.data)[index], *after])

    def _weights(self, run: AdaRun) -> Table:
        rows, history = self.sets[0], self.weight_history(run)
        numbers = (
            self._numbers if len(self._numbers) <= _MOST_ROUND_COLUMNS else [*self._numbers[:4], self._numbers[-1]]
        )
        columns = [Column("start", "Start", history[0], Ref(table_key(1, "rows"), "weight"))]
        for number in numbers:
            values, formula = (
                history[number] if number in self._kept else None,
                Ref(table_key(number, "rows"), "normalized"),
            )
            columns.append(Column(f"after{number}", f"After round {number}", values, formula))
        given = [
            replace(column, formula=rows.cell(column.key))
            for column in rows.given_columns(self._context.repeats_features)
        ]
        return rows.table(
            WEIGHTS,
            "The weights from round to round",
            given + [replace(column, group="Weight", symbol="w") for column in columns],
            guard=self._context.inputs_ok,
            sentence=lift(
                "A row's weight rises each time it is missed, and falls each time it is not."
                + _left_out(self._numbers, numbers)
            ),
            method=lift("Each column adds up to 1"),
            topic="weights",
        )


def _left_out(numbers: Sequence[int], shown: Sequence[int]) -> str:
    others = [number for number in numbers if number not in shown]
    return (
        f" Rounds {others[0]}–{others[-1]} have no column here; --table rows -o rows.csv has them all."
        if others
        else ""
    )
