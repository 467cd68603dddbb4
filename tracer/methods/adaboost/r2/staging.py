"""AdaBoost.R2's lecture: the algorithm's box, and the screens of a round."""

from functools import partial

from tracer.document.model import Section
from tracer.document.staging import AlgorithmLine, Staging
from tracer.lessons.cells import RoundCells
from tracer.lessons.context import Context
from tracer.lessons.figures.losses import LossCurves
from tracer.lessons.figures.model import curves_figure, model_figure
from tracer.lessons.figures.rows import data_figure
from tracer.lessons.figures.trees import leaves_of, tree_figure
from tracer.lessons.handles import SETTINGS
from tracer.lessons.row_set import training_rows
from tracer.lessons.staging.exhibits import from_column, keys_of, rows_exhibit, worked_out
from tracer.lessons.staging.frame import PREDICT, Frame, stages_staging, task, with_values
from tracer.lessons.staging.rounds import FIT, change_in_fit, staged_round
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import join
from tracer.methods.adaboost.handles import weight_cells
from tracer.methods.adaboost.r2.handles import R2Formulas, median_cells
from tracer.methods.adaboost.r2.loop import ROW_LOSSES, WorkedR2Round
from tracer.methods.adaboost.r2.median_tables import MEDIAN_METHOD
from tracer.methods.adaboost.r2.round_tables import R2RoundTables, median_scale, output_text
from tracer.methods.adaboost.r2.run import R2Run
from tracer.methods.adaboost.staging import REWEIGH, WEIGH, drawing_stagings, starting_line
from tracer.methods.adaboost.tables.weights import normalizing

_MEASURE = "Measure"


def frame(context: Context, run: R2Run) -> Frame:
    problem = Staging(
        f"Can small trees predict {context.target_name}?",
        sentence=f"{task(context)} One small tree is too coarse, so we grow several and take their middle answer.",
        notes="Ask the room where they would cut, if they could predict only two values.",
        figures=[data_figure(context)],
    )
    idea, scale = "Each tree heeds the rows that the last ones fitted worst", median_scale(context)
    fit, together = model_figure(context, None, scale), stages_staging(context, scale)
    answer = "A prediction is the weighted median of the trees' outputs"
    return Frame(problem, _algorithm(context, run), idea, together, fit, curves_figure(context), _losses(run), answer)


def _algorithm(context: Context, run: R2Run) -> list[AlgorithmLine]:
    formulas = R2Formulas(1)
    relative, loss, *weighing = formulas.equations(run.settings.loss)
    fit = "Draw rows by their weights, and fit a tree to the draw." if run.settings.resamples else "Fit a tree."
    weighing += [with_values(SETTINGS.rate)] if run.settings.learning_rate != 1 else []
    update = [
        equation(weight_cells(1).updated, formulas.update),
        normalizing(RoundCells(context, 1, training_rows(context)))[-1],
    ]
    return [
        starting_line(context),
        AlgorithmLine(FIT, fit, is_in_loop=True),
        AlgorithmLine(_MEASURE, "Set each error against the largest:", [relative, loss], is_in_loop=True),
        AlgorithmLine(WEIGH, "Less loss earns more say:", weighing, is_in_loop=True),
        AlgorithmLine(REWEIGH, "Rows that it fits lose weight:", update, is_in_loop=True),
        AlgorithmLine(PREDICT, join(MEDIAN_METHOD, ".")),
    ]


def _losses(run: R2Run) -> LossCurves | None:
    if not run.ensemble:
        return None
    own, last = run.settings.loss, next(run.replay(run.final_round))
    return LossCurves(
        {own.name: own.of} | {name: loss.of for name, loss in ROW_LOSSES.items()},
        last.relative,
        "error, as a share of the largest",
        "The errors are those of the last tree.",
        f"The {own.name} loss decides how much weight a row keeps",
        least_range=(0, 1),
    )


class R2RoundStaging:
    def __init__(self, tables: R2RoundTables, worked: WorkedR2Round) -> None:
        self._own, self._worked, self._context, self._section = tables, worked, tables.context, tables.section()

    def section(self) -> Section:
        own = self._own
        stagings = {
            **drawing_stagings(own.draws, self._section, own.weights_figure("the weighted rows", self._worked.weights)),
            "tree": self._tree(),
            "losses": self._losses() if own.round.is_first else None,
            "learner": self._learner(),
        }
        if own.kept:
            stagings |= {"weights": self._weights(), "median": self._median()}
        return staged_round(own.round, self._section, stagings)

    def _tree(self) -> Staging:
        own, (tree,) = self._own, self._worked.round.members
        return Staging(
            f"The tree has {leaves_of(tree.tree)}",
            sentence="A leaf's output is the mean of the targets that it was fitted to.",
            notes="Take one row down the tree, and find its leaf's output in the picture.",
            line=FIT,
            figures=[tree_figure(own.cells, partial(output_text, self._context, tree)), own.errors_figure()],
        )

    def _losses(self) -> Staging:
        own, figure = self._own, self._own.errors_figure()
        table = self._section.tables[own.losses.table]
        return Staging(
            join("The largest error is ", own.learner.largest, ", and the others are set against it"),
            "What is each row's loss?",
            "Every row is measured, whether it was drawn or not.",
            "Find the longest line in the picture. Ask what its row's loss must be.",
            _MEASURE,
            rows_exhibit(table, from_column(table, own.losses.size), keys_of([own.losses.relative])),
            [figure],
            [figure],
            worked=table.worked[-2:],
        )

    def _learner(self) -> Staging:
        own, learner, figure = self._own, self._own.learner, self._own.errors_figure()
        finding = join("The average loss is ", learner.error)
        return Staging(
            join(finding, ", which earns ", sym.alpha.at(own.number), " = ", learner.alpha) if own.kept else finding,
            "How much say does the tree earn?",
            "The rows' losses are averaged by their weights. The smaller that is, the more the tree counts.",
            "Ask what the say would be at an average loss of one half.",
            WEIGH,
            figures=[figure],
            before=[figure],
            given=[learner.error],
            worked=[learner.beta, learner.alpha],
        )

    def _weights(self) -> Staging:
        own, worked, text = self._own, self._worked, self._context.number_text
        table, worst = self._section.tables[own.row.table], int(worked.loss.argmax())
        return Staging(
            f"The worst row's weight goes from {text(worked.weights[worst])} to {text(worked.normalized[worst])}",
            "What are the rows' new weights?",
            join(
                "With ",
                sym.beta.at(own.number),
                " = ",
                own.learner.beta,
                ", a row loses more weight the better it is fitted.",
            )
            if worked.round.beta > 0
            else "The weights stay as they are.",
            "Ask why the worst row's weight does not change until all are divided by their sum.",
            REWEIGH,
            rows_exhibit(table, keys_of([own.row.updated, own.row.normalized])),
            [own.weights_figure("the new weights", worked.normalized)],
            [own.weights_figure("the weighted rows", worked.weights)],
            worked=table.worked,
        )

    def _median(self) -> Staging:
        context, number = self._context, self._own.number
        own, scale = median_cells(number, "train"), median_scale(context)
        table = self._section.tables[own.table]
        results = [key for key in worked_out(table) if not key.startswith("part")]
        return Staging(
            change_in_fit(context, number),
            "Which output is in the middle, by weight?",
            join(MEDIAN_METHOD, "."),
            "Put one row's outputs in order, and add up their trees' weights until you reach half.",
            PREDICT,
            rows_exhibit(table, results, keys_of([own.remains])),
            [model_figure(context, number, scale)],
            [model_figure(context, number - 1, scale) or data_figure(context)],
        )
