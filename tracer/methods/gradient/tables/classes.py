"""The tables of a model with a score for each class, which grows a tree a class in each round."""

from functools import partial

from tracer.data.dataset import Floats
from tracer.document.figures import Figure
from tracer.document.model import Column, Step, Table, step
from tracer.lessons.figures.model import curves_figure
from tracer.lessons.row_set import RowSet
from tracer.lessons.tables.metrics import Scored
from tracer.maths.expr import Expr, Operand, Ref, join, lift
from tracer.methods.gradient.handles import start_of, update_cells
from tracer.methods.gradient.loop import of_class
from tracer.methods.gradient.tables.round import GradientRoundTables
from tracer.methods.gradient.tables.scores import GradientFinalTables, prediction_caption, score_columns
from tracer.methods.gradient.tables.tree import TreeTables
from tracer.trace.metrics import PredictionColumns


class ClassRoundTables(GradientRoundTables):
    def splits_made(self) -> Expr:
        parts: list[Operand] = []
        for tree, name in zip(self.trees, self.context.detailed_names, strict=True):
            parts += [", ", tree.node.split.at(1), f" for class {name}"]
        return join("Roots: ", *parts[1:])

    def steps(self) -> list[Step]:
        steps = []
        for tree in self.trees:
            steps += [
                *tree.steps(),
                step(
                    tree.cells.step_name("scores"),
                    *(self._new_scores(tree, rows) for rows in self.round.sets),
                    tree.figures.shrinking(),
                ),
            ]
        return [
            *steps,
            step("update", self.outcome_table(), *map(self._probabilities, self.scored), self.model_figure()),
        ]

    def closing_figure(self) -> Figure | None:
        return curves_figure(self.context, self.number) if self.kept else None

    def _new_scores(self, tree: TreeTables, rows: RowSet) -> Table:
        code = tree.cells.for_class
        own = update_cells(self.number, rows.name, code)
        values = self.kept and of_class(self.run.score(rows.x, self.number, rows.base_margin), code)
        score = Column(own.score, self.context.text("New score ", own.score), values, own.before + own.step)
        title = (
            tree.cells.title("The new scores", tree.update_step)
            if rows.is_training
            else tree.cells.title("The held-out rows")
        )
        return rows.table(
            own.table,
            title,
            [*tree.update_columns(rows), score],
            self.kept is not None,
            guard=self.round.is_kept,
            sentence=lift("Each row's score for this class moves by the step of its leaf."),
            method=[score.equation],
            worked=[own.score.at(1)] if rows.is_training else (),
            topic="rows",
        )

    def _probabilities(self, scored: Scored) -> Table:
        rows = scored.rows
        scores = [update_cells(self.number, rows.name, code).score for code in self.run.tree_classes]
        columns = self.answer_columns(scored, scores)
        first_probability = columns[len(scores)].handle.at(1)
        return rows.table(
            scored.table,
            self.context.numbered("The new probabilities", self.trees[0].update_step + 1)
            if rows.is_training
            else "The held-out rows",
            rows.copied_columns(scored.table) + columns,
            self.kept is not None,
            guard=self.round.is_kept,
            sentence=lift("Only now, with a new score for every class, do the probabilities change."),
            method=prediction_caption(self.context, self.loss, PredictionColumns(scored.table)),
            worked=[first_probability] if rows.is_training else (),
            topic="rows",
        )


def _step_cell(rows: RowSet, for_class: int | None, number: int) -> Ref:
    return update_cells(number, rows.name, for_class).step


class ClassFinalTables(GradientFinalTables):
    def columns(self, rows: RowSet, own: PredictionColumns, score: Floats) -> list[Column]:
        sums = []
        for code in self.run.tree_classes:
            start = [] if 0 in self.run.settings.numbers else [start_of(rows, code)]
            sums.append(self.sum_formula(partial(_step_cell, rows, code), None, *start))
        return score_columns(self.run.settings.loss, rows, own, score, sums)
