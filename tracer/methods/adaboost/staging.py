"""AdaBoost's lecture: the algorithm's box, the four screens of a round, and the vote that they add up to."""

from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure, Layer, Points
from tracer.document.model import Section
from tracer.document.staging import AlgorithmLine, Exhibit, Staging
from tracer.errors import counted
from tracer.lessons.cells import RoundCells
from tracer.lessons.context import Context
from tracer.lessons.figures.losses import LossCurves, against_margin
from tracer.lessons.figures.model import first_plot, model_figure
from tracer.lessons.figures.rows import data_figure
from tracer.lessons.figures.trees import tree_figure
from tracer.lessons.handles import SETTINGS
from tracer.lessons.row_set import training_rows
from tracer.lessons.staging.exhibits import from_column, keys_of, rows_exhibit, worked_out
from tracer.lessons.staging.frame import PREDICT, Frame, misses, stages_staging, task, with_values
from tracer.lessons.staging.rounds import FIT, staged_round
from tracer.lessons.tables.predictions import score_cells, who_wins
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, join, lift, total
from tracer.maths.functions import SIGN
from tracer.maths.printed import InRound, maths
from tracer.methods.adaboost.figures import errors_figure, learners_figure, vote_scale
from tracer.methods.adaboost.handles import VOTE, learner_cells, vote_cells, weight_cells
from tracer.methods.adaboost.loop import WorkedAdaRound
from tracer.methods.adaboost.run import AdaRun
from tracer.methods.adaboost.tables.round import AdaRoundTables
from tracer.methods.adaboost.tables.vote import leaf_text, vote_caption
from tracer.methods.adaboost.tables.weights import DrawTables, normalizing

START, WEIGH, REWEIGH, VOTE_LINE = "Start", "Weigh", "Reweigh", "Vote"


def frame(context: Context, run: AdaRun) -> Frame:
    learners = "classifier" if run.settings.pick else "stump" if context.shape.is_stump else "tree"
    finding = (
        f"No single {learners} gets every row right"
        if _needs_several(run)
        else f"Can {learners}s tell the classes apart?"
    )
    problem = Staging(
        finding,
        sentence=f"{task(context)} Each {learners} is a weak learner, and boosting lets several of them vote.",
        notes=f"Ask the room to pick the one {learners} that does best, and to count the rows that it misses.",
        figures=[data_figure(context)],
    )
    idea = f"Each {learners} heeds the rows that the last ones missed"
    fit = model_figure(context, None, vote_scale(context))
    algorithm = _algorithm(context, run, learners)
    return Frame(
        problem, algorithm, idea, _together(context, run), fit, errors_figure(context, run), _losses(context, run)
    )


def _needs_several(run: AdaRun) -> bool:
    """A search of every cut finds a perfect stump, if there is one."""
    settings = run.settings
    tries_all = settings.shape.is_stump and settings.shape.thresholds != "grid" and settings.shape.min_leaf == 1
    return bool(
        tries_all
        and settings.may_stop
        and not settings.resamples
        and run.rounds
        and run.rounds[0].error > 0
        and run.stop_reason != "perfect"
    )


def starting_line(context: Context) -> AlgorithmLine:
    if training_rows(context).weight is not None:
        return AlgorithmLine(START, "Give each row its share of the given weights.")
    return AlgorithmLine(START, "Give every row the same weight:", [maths(InRound(sym.weight, 1), 1 / sym.rows)])


def _algorithm(context: Context, run: AdaRun, learner: str) -> list[AlgorithmLine]:
    settings, classes, own, row = run.settings, len(context.labels), learner_cells(1), weight_cells(1)
    first, later = (settings.criterion(run.data, number) for number in (1, 2))
    by = f"the {first.best_is} {first.score_name}"
    if later.score_name != first.score_name:
        by += f" in round 1, and then the {later.best_is} {later.score_name}"
    fit = f"Pick the classifier with {by}." if settings.pick else f"Fit a {learner} to the weighted rows, by {by}."
    if settings.resamples:
        fit = f"Draw rows by their weights, and fit a {learner} to the draw, by {by}."
    error = total(sym.weight, lift("missed"))
    weigh = [
        equation(own.error, error / sym.rows if settings.divides_error else error),
        equation(own.alpha, settings.convention.alpha_formula(own.error, classes)),
        *([with_values(SETTINGS.rate)] if settings.learning_rate != 1 else []),
    ]
    update = equation(row.updated, settings.convention.update_formula(row, own.alpha, has_signs=True))
    score, rule = vote_caption(context, sym.score.that_is("the row's score after the rounds so far"))
    answer: list[Operand] = [maths(sym.ensemble, SIGN(total(VOTE, sym.each_round)))] if classes == 2 else []
    vote = [maths(sym.score, sym.earlier_score + VOTE)] if classes == 2 else [score]
    return [
        starting_line(context),
        AlgorithmLine(FIT, fit, is_in_loop=True),
        AlgorithmLine(WEIGH, "Its error sets its say:", weigh, is_in_loop=True),
        AlgorithmLine(
            REWEIGH,
            "Each weight changes:" if settings.reverses else "Missed rows gain weight:",
            [update, *normalizing(RoundCells(context, 1, training_rows(context)))],
            is_in_loop=True,
        ),
        AlgorithmLine(VOTE_LINE, "Add its vote to the score:", vote, is_in_loop=True),
        AlgorithmLine(PREDICT, "The weighted vote decides:" if answer else f"{rule}.", answer),
    ]


def _together(context: Context, run: AdaRun) -> Staging | None:
    figure = learners_figure(context, run)
    if figure is None:
        return stages_staging(context, vote_scale(context))
    return Staging(
        f"Together, the {len(run.ensemble):,} learners' vote {misses(training_rows(context))}",
        sentence=join(
            "The shading is what each learner predicts. Its vote counts as much as its weight ", sym.alpha.sub(), "."
        ),
        notes="Pick a row on which the learners disagree. Add up the weights on each side, and see which side wins.",
        line=PREDICT,
        figures=[figure],
    )


def _losses(context: Context, run: AdaRun) -> LossCurves | None:
    if len(context.labels) > 2:
        return None
    rows, is_samme = run.data.train, run.settings.convention.samme  # whose learner weight is twice the loss's
    margins = (2 * rows.y - 1) * context.final_scores["train"] / (2 if is_samme else 1)
    score = "half its final score" if is_samme else "its final score"
    return against_margin("exponential", margins, f"its class as ±1 times {score}, so a miss is below 0")


def drawing_stagings(draws: DrawTables, section: Section, figure: Figure | None) -> dict[str, Staging]:
    """Of a round whose learner is fitted to a draw. The draws are shown once, and their counts in every round."""
    table = section.tables.get(draws.draw.table)
    if table is None:
        return {}
    own, rows = draws.own, section.tables[draws.own.table]
    is_random = draws.draw.number.column in table.by_key
    counts = Staging(
        f"The draw has {np.count_nonzero(draws.sample.weights):,} of the {len(draws.sample.weights):,} rows",
        "How often is each row drawn?",
        "The learner sees only the rows that are drawn, each as many times as it is drawn.",
        "Ask which rows were the likeliest to be drawn, and whether they were.",
        FIT,
        rows_exhibit(rows, [own.times.column], [own.cumulative.column]),
        [figure and _as_drawn(figure, draws.sample.weights)],
        [figure],
    )
    stagings = {"rows": counts}
    for own_step in section.steps:
        if own_step.staging:  # the searches
            sentence = join(own_step.staging.sentence, " Here a row weighs as many times as it is drawn.")
            stagings[own_step.name.removeprefix(f"{section.key}/")] = replace(own_step.staging, sentence=sentence)
    if section.round != 1:
        return stagings
    drawing = Staging(
        "Each random number draws one row" if is_random else "These rows are drawn",
        "Which row does each number draw?" if is_random else "",
        table.sentence or "",
        "A heavier row has a longer stretch, and so is drawn more often.",
        FIT,
        Exhibit(table.key, from_column(table, draws.draw.row)),
        [draws.stretches_figure(with_draws=True)],
        [draws.stretches_figure(with_draws=False)],
    )
    return stagings | {"draws": drawing}


def _as_drawn(figure: Figure, times: Floats) -> Figure:
    """The same rows, each as large as the number of times that it is drawn."""

    def resized(layer: Layer) -> Layer:
        if not isinstance(layer, Points) or not layer.rows:
            return layer
        counts = times[list(layer.rows)]
        names = [f"× {count:.0f}" for count in counts] if layer.names else []
        return replace(layer, size=np.maximum(counts, 0.1) * np.mean(layer.size), names=names)

    plot = first_plot(figure, "")
    description = "Each point's area is the number of times that its row is drawn."
    return replace(figure, description=description, content=[replace(plot, layers=list(map(resized, plot.layers)))])


class AdaRoundStaging:
    def __init__(self, tables: AdaRoundTables, worked: WorkedAdaRound) -> None:
        self._own, self._worked, self._context = tables, worked, tables.context
        self._figures, self._section = tables.figures(tables.cells, worked), tables.section()
        self._missed = (worked.predictions != tables.run.data.train.y) & (worked.weights > 0)

    def section(self) -> Section:
        stagings = {
            **drawing_stagings(self._own.draws, self._section, self._figures.before()),
            "tree": self._tree(),
            "learner": self._learner(),
        }
        if self._own.kept:
            stagings |= {"weights": self._weights(), "vote": self._vote()}
        return staged_round(self._own.round, self._section, stagings)

    @property
    def _alpha(self) -> Expr:
        return join(sym.alpha.at(self._own.number), " = ", self._own.learner.alpha)

    def _tree(self) -> Staging | None:
        """A stump needs no diagram."""
        own, voter = self._own, self._worked.round.voter
        if len(voter.tree) <= 3:
            return None
        diagram = tree_figure(own.cells, lambda node: leaf_text(self._context, voter, node), tones=voter.votes)
        return Staging(
            f"The tree has {np.count_nonzero(voter.tree.is_leaf):,} leaves",
            sentence="Each node is split in turn by its own best candidate. A leaf predicts its heaviest class.",
            notes="Take one row down the tree, and find its place in the picture.",
            line=FIT,
            figures=[diagram, self._figures.mistakes()],
        )

    def _learner(self) -> Staging:
        own, count = self._own, int(self._missed.sum())
        name = "The tree" if len(self._worked.round.voter.tree) > 3 else own.tree.name
        finding = join(name, f" misses {count:,} of the {len(self._missed):,} rows" if count else " misses no row")
        if own.kept:
            finding = join(finding, ", and earns ", self._alpha)
        figure = self._figures.mistakes()
        error = "the weight of the ringed rows" + ", drawn or not" * own.run.settings.resamples
        error += ", divided by the number of rows" * own.run.settings.divides_error
        return Staging(
            finding,
            join("How much say does ", "the tree" if isinstance(name, str) else name, " earn?"),
            f"Its error is {error}. The further that is from a guess, the more its vote counts.",
            "Add up the weights of the ringed rows. Then ask what the say would be at an error of one half.",
            WEIGH,
            figures=[figure],
            before=[figure],
            given=[own.learner.by_row if own.kept else own.learner.error],
            worked=[own.learner.alpha],
        )

    def _weights(self) -> Staging:
        own, row, worked, number_text = self._own, self._own.row, self._worked, self._context.number_text
        table, count = self._section.tables[row.table], int(self._missed.sum())
        before, after = (float(weights[self._missed].sum()) for weights in (worked.weights, worked.normalized))
        change = f"{'rises' if after > before else 'falls'} from {number_text(before)} to {number_text(after)}"
        finding = f"The weight of the {'missed row' if count == 1 else f'{count:,} missed rows'} {change}"
        spare = [keys_of([row.sign, row.yhat]), keys_of([row.error]), keys_of([row.prediction])]
        results = keys_of([row.updated, row.normalized])
        says_missed = [keys_of([row.mark])] if row.accurate.column in table.by_key else []
        as_in_the_book = Exhibit(table.key, results, spare=says_missed)
        return Staging(
            finding if count else "No row is missed, so the weights stay",
            "What are the rows' new weights?",
            join("With ", self._alpha, ", each weight is multiplied, and then all are divided by their sum."),
            "Work one missed row and one right row. Then ask why the weights are divided by their sum.",
            REWEIGH,
            as_in_the_book if own.keeps_its_columns else rows_exhibit(table, results, *spare),
            [self._figures.after()],
            [self._figures.ringed()],
            worked=table.worked[:2],
        )

    def _vote(self) -> Staging:
        context, number = self._context, self._own.number
        cells, scale = vote_cells(number, "train"), vote_scale(context)
        table, scores = self._section.tables[cells.table], score_cells(context, cells)
        example = next((key for key in table.keys if self._missed[key - 1]), table.keys[0])
        return Staging(
            f"After {counted(number, 'round')}, the vote {misses(training_rows(context), number)}",
            "What does the vote say now?",
            join("This learner's vote counts ", self._alpha, f". {who_wins(context)}."),
            "Point to a row whose score is near a tie. Ask what the next learner would have to do to turn it.",
            VOTE_LINE,
            rows_exhibit(
                table,
                [key for key in worked_out(table) if key not in keys_of([cells.says, cells.before])],
                keys_of([cells.step_of(cells.score)]),
            ),
            [model_figure(context, number, scale)],
            [model_figure(context, number - 1, scale) or self._figures.ringed()],
            worked=[cells.score.at(example)] if len(scores) == 1 else (),
        )
