"""XGBoost's lecture. It is gradient boosting's, with other formulas and a screen for the pruning."""

from dataclasses import replace
from typing import cast

from tracer.document.staging import AlgorithmLine, Exhibit, Staging
from tracer.lessons.context import Context
from tracer.lessons.handles import table_key
from tracer.lessons.row_set import training_rows
from tracer.lessons.staging.exhibits import keys_of
from tracer.lessons.staging.frame import with_values
from tracer.lessons.staging.rounds import FIT, for_its_class
from tracer.lessons.tables.data import values_of
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, guard, join
from tracer.methods.gradient.leaves import GroupCells, LeafCells
from tracer.methods.gradient.staging import LEAVES, GradientRoundStaging, loss_settings, sampling_of
from tracer.methods.gradient.tables.tree import TreeTables
from tracer.methods.xgboost.pruning_tables import Pruning
from tracer.methods.xgboost.run import XGBoostRun
from tracer.methods.xgboost.similarity import PENALTY, SimilarityNodeColumns
from tracer.methods.xgboost.tree_tables import XGBoostTreeTables

_GRADIENTS, _PRUNE = "Gradients", "Prune"


def xgboost_loop(context: Context, run: XGBoostRun) -> list[AlgorithmLine]:
    *derivatives, similarity, gain, value = equations(context, run)
    cover = guard(PENALTY.least_cover > 0, join(", with a cover of ", PENALTY.least_cover, " or more a side"))
    penalties = [PENALTY.reg_lambda, *([PENALTY.reg_alpha] if run.settings.similarity.reg_alpha else [])]
    penalties += [constant.cell for constant in run.settings.similarity.constants]
    loss = run.settings.loss
    if settings := loss_settings(loss):
        derivatives.append(with_values(*settings))
    task = (
        "Give each row a gradient and a hessian:" if loss.hessian_remark else "Take the loss's first two derivatives:"
    )
    lines = [
        AlgorithmLine(_GRADIENTS, task, derivatives, is_in_loop=True),
        AlgorithmLine(
            FIT,
            join(f"{sampling_of(run)} Split by the greatest gain".strip(), cover, ":"),
            [similarity, gain, with_values(*penalties)],
            is_in_loop=True,
        ),
        AlgorithmLine(LEAVES, "Give each leaf a value:", [value], is_in_loop=True),
    ]
    if run.settings.gamma is not None:
        text = join("From the bottom up, remove each split whose gain is below ", values_of([PENALTY.least_gain]), ".")
        lines.insert(2, AlgorithmLine(_PRUNE, text, is_in_loop=True))
    return lines


def equations(context: Context, run: XGBoostRun) -> list[Expr]:
    """The derivatives, the similarity, the gain and the leaf value."""
    settings, similarity = run.settings, run.settings.similarity
    node = SimilarityNodeColumns(table_key(1, "tree"))
    left, right = (sym.similarity.sub(side).that_is("a side's similarity") for side in sym.sides.values())
    loss, leaf = settings.loss, LeafCells.any_leaf(context)
    value = loss.leaf_formula(leaf) if loss.renews_leaves else similarity.leaf_formula(node.G, node.H)
    rows = GroupCells.whole(training_rows(context), node.value, "", {})
    return [
        *(term.equation for term in loss.round_terms(rows, leaf.row)),
        *settings.derivatives.equations(leaf.row, training_rows(context).given.weight),
        equation(node.unsplit, similarity.formula(node.G, node.H)),
        equation(node.gain, similarity.gain_of(left, right, node.unsplit)),
        equation(node.value, value),
    ]


class XGBoostRoundStaging(GradientRoundStaging):
    goal_line = _GRADIENTS

    @property
    def _with_penalties(self) -> Expr:
        constants = cast(XGBoostRun, self._own.run).settings.similarity.constants
        return join(" Here ", values_of([PENALTY.reg_lambda, *(constant.cell for constant in constants)]), ".")

    @property
    def leaf_remark(self) -> Operand:
        if self._own.loss.renews_leaves:
            return " The gradients chose only the splits: the value comes from what remains in the leaf."
        return self._with_penalties

    def of_tree(self, tree: TreeTables) -> dict[str, Staging | None]:
        stagings = super().of_tree(tree) | {"pruning": self._pruning(cast(XGBoostTreeTables, tree).pruning)}
        for step in self.section.steps:
            if step.staging and not tree.cells.for_class:  # the first tree's searches
                sentence = join(step.staging.sentence, self._with_penalties)
                stagings[step.name.rpartition("/")[2]] = replace(step.staging, sentence=sentence)
        return stagings

    def _pruning(self, pruning: Pruning) -> Staging | None:
        """A round that prunes nothing passes over it, unless it is the first and the least gain is set."""
        cells, own, table = pruning.cells, pruning.own, self.section.tables.get(pruning.own.table)
        is_first_tree = cells.round.number <= 1 and not cells.for_class
        if not table or not table.keys or not (pruning.count or (is_first_tree and pruning.settings.gamma)):
            return None
        return Staging(
            for_its_class(cells, pruning.finding),
            for_its_class(cells, "Which splits are pruned?"),
            join(
                "A split stays if its gain reaches ",
                values_of([PENALTY.least_gain]),
                ", or if a split below it stays.",
            ),
            "Start from the bottom. Ask what would happen to the root if the least gain were doubled.",
            _PRUNE,
            Exhibit(
                table.key, keys_of([own.margin, own.verdict]), spare=[keys_of([own.verdict]), keys_of([own.split])]
            ),
            [pruning.figure()],
            [pruning.figure(with_verdicts=False)],
            figure_leads=True,
            worked=table.worked[:2],
        )
