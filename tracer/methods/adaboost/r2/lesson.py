"""AdaBoost.R2's lesson: its wording and settings."""

from tracer.document.figures import Figure
from tracer.document.model import Column, Kind, Section
from tracer.lessons.context import Context
from tracer.lessons.figures.model import model_figure
from tracer.lessons.handles import SETTINGS, SUMMARY
from tracer.lessons.lesson import Lesson
from tracer.lessons.live.size import LiveSize
from tracer.lessons.row_set import training_rows
from tracer.lessons.staging.frame import Frame
from tracer.lessons.tables.data import MethodInputs, values_of
from tracer.lessons.tables.overview import Introduction, from_rounds
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, Operand, guard, join, listed
from tracer.maths.functions import largest_size
from tracer.methods.adaboost.r2.handles import R2Formulas, r2_learner_cells
from tracer.methods.adaboost.r2.loop import Regressor, WorkedR2Round
from tracer.methods.adaboost.r2.median_tables import R2FinalTables, R2Point
from tracer.methods.adaboost.r2.round_tables import R2RoundTables, median_scale, output_text
from tracer.methods.adaboost.r2.run import R2Run
from tracer.methods.adaboost.r2.staging import R2RoundStaging, frame
from tracer.methods.adaboost.tables.weights import weight_history, why_underflow
from tracer.trace.rounds import StopReason
from tracer.trees.squared_error import NOISE

_MOST_LIVE_ROUNDS = 20  # every round's median compares every pair of trees


class R2Lesson(Lesson):
    run: R2Run

    def round_section(self, context: Context, number: int, worked: WorkedR2Round | None) -> Section:
        tables = R2RoundTables(context, self.run, number, worked)
        return R2RoundStaging(tables, worked).section() if context.figures and worked else tables.section()

    def frame(self, context: Context) -> Frame:
        return frame(context, self.run)

    def final_section(self, context: Context) -> Section:
        tables = R2FinalTables(context, self.run)
        sentence = "The worse a row is fitted, the more of its weight it keeps."
        history = weight_history(tables, self.run.settings, sentence)
        return tables.section(self.fit_figure(context), R2Point(context), history)

    def fit_figure(self, context: Context, through: int | None = None) -> Figure | None:
        return model_figure(context, through, median_scale(context))

    def leaf_text(self, context: Context, member: Regressor, node: int) -> str:
        return output_text(context, member, node)

    def method_line(self, context: Context) -> Expr:
        loss = self.run.settings.loss
        equations = R2Formulas(1).equations(loss)
        rate = guard(SETTINGS.rate.ne(1), join(" with ", values_of([SETTINGS.rate])))
        ending = ". The prediction is the trees' weighted median."
        return join(f"AdaBoost.R2, {loss.name} loss: ", listed(equations, "; "), rate, ending)

    def introduction(self, context: Context, final: Section) -> Introduction:
        kept = self.run.accepted
        errors = from_rounds(context, lambda number: r2_learner_cells(number).error)
        alphas = from_rounds(context, lambda number: r2_learner_cells(number).alpha)
        return Introduction(
            "AdaBoost.R2 takes the weighted median of trees, each fitted to a draw that favours ill-fitted rows.",
            columns=[
                Column(SUMMARY["error"], "Average loss", [record.error for record in kept], errors),
                Column(
                    SUMMARY["alpha"],
                    context.text(sym.alpha),
                    [record.members[0].alpha for record in kept],
                    alphas,
                    Kind.LOGARITHM,
                ),
            ],
        )

    def inputs(self, context: Context) -> MethodInputs:
        rate, rate_check = self.rate_setting(context, "multiplies every tree's weight")
        size, noise = largest_size(training_rows(context).given.y.span()), [self.run.settings.criterion.noise]
        return MethodInputs(
            [rate, Column(SETTINGS.noise, "Rounding noise", noise, size * NOISE, working=True, alias="noise")],
            [rate_check],
            "",
        )

    def why_stopped(self) -> dict[StopReason, Operand]:
        return super().why_stopped() | {
            "perfect": "A tree fitted every row exactly. As in scikit-learn, it gets the weight 1.",
            "chance": "The average loss reached ½, so the tree is dropped. A first tree stays, with the weight 0.",
            "underflow": why_underflow(self.run.settings),
        }

    def what_is_carried(self) -> str:
        return "each row's starting and normalized weight, each leaf's output, and each tree's weight"

    @property
    def live_size(self) -> LiveSize:
        return LiveSize(self.run, columns_a_round=15 + 2 * self.run.settings.rounds, most_rounds=_MOST_LIVE_ROUNDS)

    def names(self) -> str:
        return (
            "For round 2, w_2 is the rows' weights, error_2 the average loss, beta_2 its odds, and alpha_2 "
            "the tree's weight."
        )
