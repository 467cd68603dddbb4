"""Gradient boosting's lecture: the algorithm's box, the four screens of a round, and the sum of the trees."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracer.document.figures import Figure
from tracer.document.model import Column, Section
from tracer.document.staging import AlgorithmLine, Exhibit, Staging
from tracer.errors import counted
from tracer.lessons.context import Context
from tracer.lessons.figures.model import FitScale, curves_figure, model_figure
from tracer.lessons.figures.rows import data_figure
from tracer.lessons.figures.trees import tree_figure
from tracer.lessons.handles import SETTINGS
from tracer.lessons.staging.exhibits import from_column, keys_of, rows_exhibit, worked_out
from tracer.lessons.staging.frame import PREDICT, Frame, stages_staging, task, with_values
from tracer.lessons.staging.rounds import FIT, change_in_fit, for_its_class, staged_round
from tracer.lessons.tables.data import values_of
from tracer.lessons.tables.predictions import score_cells
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, Ref, join, total
from tracer.methods.gradient.figures import prediction_scale, trees_figure
from tracer.methods.gradient.handles import START, update_cells
from tracer.methods.gradient.leaves import LeafCells
from tracer.methods.gradient.loop import WorkedGradientRound
from tracer.methods.gradient.losses import parameters_of
from tracer.methods.gradient.losses.loss import Loss
from tracer.methods.gradient.run import GradientRun
from tracer.methods.gradient.tables.round import GradientRoundTables, overshoot_remark
from tracer.methods.gradient.tables.tree import TreeTables

RESIDUALS, LEAVES, UPDATE = "Residuals", "Leaves", "Update"


def frame(context: Context, run: GradientRun, loop: Sequence[AlgorithmLine], idea: str) -> Frame:
    """`loop` has the lines of a round, up to its leaves' values."""
    loss, train, leaf = run.settings.loss, run.data.train, LeafCells.any_leaf(context)
    scale = prediction_scale(context, loss)
    update = [equation(sym.step, SETTINGS.rate * leaf.node.value), equation(sym.score, sym.earlier_score + sym.step)]
    steps = total(sym.step, sym.each_round)
    answer = [equation(sym.final_score, steps if 0 in run.settings.numbers else sym.start + steps)]
    algorithm = [
        AlgorithmLine("Start", _start(run)),
        *loop,
        AlgorithmLine(
            UPDATE, "Step by the leaf's value, times the rate:", [*update, with_values(SETTINGS.rate)], is_in_loop=True
        ),
        AlgorithmLine(PREDICT, "Add up the start and every step:", answer),
    ]
    together = stages_staging(context, scale)
    if figure := trees_figure(context, run, scale):
        together = Staging(
            "Each tree corrects what the ones before it left",
            sentence="Above is each tree, fitted to what was left to explain. Below is the model once it is added.",
            notes="Run along the top row: what is left gets smaller. Run along the bottom row: the fit gets closer.",
            line=PREDICT,
            figures=[figure],
        )
    losses = loss.curves(loss.targets(train.y), context.final_scores["train"])
    fit = model_figure(context, None, scale)
    return Frame(_problem(context, run, scale), algorithm, idea, together, fit, curves_figure(context), losses)


def _start(run: GradientRun) -> Operand:
    if 0 in run.settings.numbers:
        return "Fit a first tree to the target itself, and do not shrink it."
    if run.data.train.base_margin is not None:
        return "Give each row its base margin as its score."
    meaning = f", {run.settings.loss.start_meaning}" if _has_the_usual_start(run) else ""
    return join("Give every row the same score ", sym.start, f"{meaning}.")


def _has_the_usual_start(run: GradientRun) -> bool:
    """A fitted model may have been given another, or have found it on other rows."""
    loss, train = run.settings.loss, run.data.train
    usual = loss.carry(loss.start(loss.targets(train.y), train.weight))
    # Adding one number to every class's score changes nothing.
    difference = np.ptp(run.start - usual) if usual.ndim > 1 else np.abs(run.start - usual).item()
    return run.settings.init == "constant" and bool(difference <= 1e-4 * np.abs(usual).max() + 1e-7)


def _problem(context: Context, run: GradientRun, scale: FitScale) -> Staging:
    rows, notes = data_figure(context), "Ask the room what they would predict if they could not look at the features."
    if 0 in run.settings.numbers or run.data.train.base_margin is not None or run.start.ndim > 1:
        return Staging(f"Can small trees predict {context.target_name}?", "", task(context), notes, figures=[rows])
    start = START.start if 0 in context.plan.rounds else context.number_text(run.start.item())
    has_a_curve = len(context.data.features) == 1
    return Staging(
        join("We start from one constant, ", sym.start, " = ", start, ", and correct it"),
        "Which score should every row start from?" if _has_the_usual_start(run) else "",
        f"{task(context)} Before any tree, every row gets the same score.",
        notes,
        "Start",
        figures=[model_figure(context, 0, scale) if has_a_curve else rows],
        before=[rows],
        worked=[START.start],
    )


def loss_settings(loss: Loss) -> list[Ref]:
    """The cells that hold the numbers in its formulas."""
    parameters = [loss.parameter(option.name) for option in parameters_of(loss.name)]
    return [*parameters, *(constant.cell for constant in loss.constants)]


def sampling_of(run: GradientRun) -> str:
    sampling = run.settings.sampling
    rows = f" It sees only {sampling.subsample:.0%} of the rows, drawn at random." * (sampling.subsample < 1)
    features = (
        sampling.max_features and f" Each split tries {counted(sampling.max_features, 'feature')}, drawn at random."
    )
    return rows + (features or "")


def gradient_loop(context: Context, run: GradientRun) -> list[AlgorithmLine]:
    loss, leaf = run.settings.loss, LeafCells.any_leaf(context)
    tree = "stump" if context.shape.is_stump else "tree"
    residuals = "each class's residuals" if run.start.ndim > 1 else "the residuals"
    fit = f"Fit a {tree} to {residuals}, by the least squared error.{sampling_of(run)}"
    return [
        AlgorithmLine(RESIDUALS, "Find what is left to explain:", loss.residual_equations(leaf.row), is_in_loop=True),
        AlgorithmLine(FIT, fit, is_in_loop=True),
        AlgorithmLine(LEAVES, "Give each leaf a value:", loss.leaf_equations(leaf), is_in_loop=True),
    ]


class GradientRoundStaging:
    goal_line = RESIDUALS  # the algorithm's first line in a round

    def __init__(self, tables: GradientRoundTables, worked: WorkedGradientRound) -> None:
        self._own, self._worked, self.context, self.section = tables, worked, tables.context, tables.section()
        self._scale = prediction_scale(self.context, tables.loss)

    def staged(self) -> Section:
        """Of several classes, only the first has every screen. The others show their trees."""
        own, stagings = self._own, dict[str, Staging | None]()
        for tree in own.trees:
            stagings |= {tree.cells.step_name(name): staging for name, staging in self.of_tree(tree).items()}
        if own.kept:
            stagings["update"] = self._update()
        return staged_round(own.round, self.section, stagings)

    @property
    def leaf_remark(self) -> Operand:
        """A sentence on what else a leaf's value needs."""
        return ""

    @property
    def _with_rate(self) -> Expr:
        return join(" A leaf's step is its value times ", values_of([SETTINGS.rate]), ".")

    def of_tree(self, tree: TreeTables) -> dict[str, Staging | None]:
        return {"residuals": None if tree.cells.for_class else self._residuals(tree), "tree": self._leaves(tree)}

    def _residuals(self, tree: TreeTables) -> Staging:
        assert tree.cells.fit is not None
        table, found, text = self.section.tables[tree.row.table], tree.cells.fit.goal.target, self.context.number_text
        name, own = tree.figures.target[0], tree.goal_cells
        return Staging(
            for_its_class(tree.cells, f"The {name}s run from {text(found.min())} to {text(found.max())}"),
            for_its_class(tree.cells, f"What is each row's {name}?"),
            table.sentence or "",
            "Point to the row that is furthest from 0. Ask which way that row's score must move.",
            self.goal_line,
            rows_exhibit(table, from_column(table, own[0]), keys_of([tree.row.curvature, tree.row.remains])),
            [tree.figures.residuals(feature=0)],  # the winning feature is the next screen's question
            [model_figure(self.context, self._own.number - 1, self._scale)],
            worked=[cell.at(table.keys[0]) for cell in own],
        )

    def _leaves(self, tree: TreeTables) -> Staging:
        """A stump is a table of two leaves. A deeper tree is a diagram."""
        assert tree.member is not None
        cells, node, table, text = tree.cells, tree.node, self.section.tables[tree.node.table], self.context.number_text
        is_leaf, values = tree.member.tree.is_leaf, tree.member.values
        leaves = [number for place, number in enumerate(cells.node_keys) if is_leaf[place]]
        low, high, count = text(values[is_leaf].min()), text(values[is_leaf].max()), int(is_leaf.sum())
        finding = {1: f"The one leaf has the value {low}", 2: f"The two leaves have the values {low} and {high}"}
        results, left_out = keys_of([node.value, node.step]), keys_of([node.split, node.unsplit, node.parent])
        staging = Staging(
            for_its_class(cells, finding.get(count, f"The {count:,} leaves have values from {low} to {high}")),
            for_its_class(cells, "What value does each leaf get?"),
            join(
                "A leaf gives one value to all its rows.",
                self.leaf_remark,
                self._with_rate if cells.round.number else "",
            ),
            "Work the first leaf together, and leave the next to the room.",
            LEAVES,
            figures=[tree.fit_figure()],
            before=[tree.figures.residuals()],
            worked=[node.value.at(leaf) for leaf in leaves[:2]],
        )
        if count <= 2:
            exhibit = Exhibit(table.key, results, [*left_out, "gain"], [keys_of([node.step])], leaves)
            return replace(staging, exhibit=exhibit)
        givens = [own for own in table.shown if own.key in tree.leaf_sums and own.values is not None]

        def diagram(value: Callable[[int], str]) -> Figure | None:
            def working(at: int) -> str:
                return "\n".join([*self._sums(givens, at), f"value {value(at)}"])

            def brief(at: int) -> str:
                return working(at) if at == is_leaf.argmax() else f"value {value(at)}"

            return tree_figure(cells, working, brief=brief)

        figures = [diagram(lambda at: text(values[at])), *staging.figures]
        return replace(staging, figures=figures, before=[diagram(lambda _: "?"), *staging.before])

    def _sums(self, columns: Sequence[Column], place: int) -> Iterator[str]:
        """What a leaf's value is worked out from, for its box."""
        for column in columns:
            if column.values is not None and place < len(column.values):
                value = column.values[place]
                name = self.context.text(column.symbol)
                yield counted(value, "row") if column.key == "rows" else f"{name} = {self.context.number_text(value)}"

    def _update(self) -> Staging:
        context, number = self.context, self._own.number
        own = update_cells(number, "train")
        table, is_one_score = self.section.tables[own.table], self._own.run.start.ndim == 1
        givens = keys_of([own.y01, own.before, own.leaf, own.output])
        spare = [keys_of([own.remains]), keys_of([own.leaf]), keys_of([own.predicts])]
        if not is_one_score:
            spare = [keys_of(score_cells(context, own))]
        return Staging(
            change_in_fit(context, number),
            "What are the new predictions?",
            join(table.sentence or "", self._with_rate if is_one_score and number else ""),
            "Compare the picture with the last round's. Ask where the next tree will cut.",
            UPDATE,
            rows_exhibit(table, [key for key in worked_out(table) if key not in givens], *spare),
            [self._own.model_figure()],
            [model_figure(context, number - 1, self._scale)],
            worked=[own.step.at(table.keys[0]), *table.worked] if is_one_score else table.worked,
            conclusion=overshoot_remark(self._own.run, number) if number in self._own.run.overshot else "",
        )
