"""The figures of one tree: its candidates' scores, and its diagram."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.document.figures import Branch, Figure, Layer, Line, Plot, Points
from tracer.lessons.cells import TreeCells
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import MOST_POINTS, Scatter, category_names, feature_name
from tracer.lessons.rule_text import rule_value, rules, rules_of_cut
from tracer.trees.learner import Candidates, cuts_of
from tracer.trees.tree import Tree

_MOST_PANELS, _MOST_LEVELS = 3, 5
_MOST_ROWS_REDRAWN, _MOST_FEATURES_REDRAWN = 60, 8


def rule_at(cells: TreeCells, tree: Tree, node: int) -> str:
    return rules(cells.context.run, tree, node)[0]


def leaves_of(tree: Tree) -> str:
    count = int(tree.is_leaf.sum())
    return "one leaf" if count == 1 else f"{count:,} leaves"


def figure_title(cells: TreeCells, text: str) -> str:
    whose = "" if cells.for_class is None else f", class {cells.context.class_names[cells.for_class]}"
    return f"Round {cells.round.number}{whose}: {text}"


def _evenly(cost: Floats) -> Ints:
    """Of very many cuts, an even sample, without the outliers that would squeeze the rest into a corner."""
    if len(cost) <= MOST_POINTS:
        return np.arange(len(cost))
    return np.linspace(0.01 * len(cost), 0.95 * len(cost), 150).astype(np.intp)


def _rows_of_node(cells: TreeCells, number: int) -> Bools | None:
    """Those that it is fitted to. None where there is nothing to draw: a classifier's votes have no axis."""
    fit, context = cells.fit, cells.context
    if fit is None or not context.figures or context.data.features[0].is_votes:
        return None
    return fit.rows_of(cells.node_keys.index(number))


def uncut_figure(cells: TreeCells, number: int, scatter_of: Callable[[int], Scatter]) -> Figure | None:
    """A node's rows against the first features, so that not even an axis says which cut wins."""
    if (among := _rows_of_node(cells, number)) is None:
        return None
    scatter = scatter_of(0)
    scatter = replace(scatter, among=among, up=None if scatter.up is None else 1)
    if not len(scatter.rows.index):
        return None
    title, description = figure_title(cells, f"the rows of node {number}"), f"The rows to be cut.{scatter.remark}"
    return Figure("cut", title, description, [scatter.plot(scatter.layers())])


def cut_figure(cells: TreeCells, number: int, scatter_of: Callable[[int], Scatter]) -> Figure | None:
    """A node's rows, and its own cut. On the page the cut follows the candidate that is selected."""
    context, tree = cells.context, cells.tree
    if tree is None or (among := _rows_of_node(cells, number)) is None:
        return None
    node = cells.node_keys.index(number)
    has_cut = tree.feature[node] >= 0
    scatter = replace(scatter_of(int(tree.feature[node]) if has_cut else 0), among=among)
    if not len(scatter.rows.index):
        return None
    others = []
    if len(among) <= _MOST_ROWS_REDRAWN and len(context.data.features) <= _MOST_FEATURES_REDRAWN:
        features = set(cells.features_of(number)) - {scatter.across, scatter.up}
        others = [replace(scatter_of(feature), among=among) for feature in sorted(features)]
    layers = scatter.with_cut(tree, node) if has_cut else scatter.layers()
    has_line = not (has_cut and scatter.colours_sides(tree, node))
    return Figure(
        "cut",
        figure_title(cells, f"the rows of node {number}"),
        ("The dashed line is the candidate's cut." if has_line else "The colours are the cut's sides.")
        + scatter.remark,
        [scatter.plot(layers)],
        others=[other.plot(other.layers()) for other in others if len(other.rows.index)],
    )


def scores_figure(cells: TreeCells) -> Figure | None:
    context, fit = cells.context, cells.fit
    if fit is None or len(fit.tree) == 1 or not cells.context.figures:
        return None
    features = list(context.run.learner.candidates(fit, 1, _evenly))
    if not features or context.data.features[0].is_votes:
        return None
    best = sorted(features, key=lambda found: (not found["own"].any(), np.fmin.reduce(found["score"])))[:_MOST_PANELS]
    criterion, score_name, plots = fit.goal.criterion, fit.goal.criterion.score_name, []
    for found in sorted(best, key=lambda found: found["feature"][0]):
        feature, x, score, own = int(found["feature"][0]), found["threshold"], found[criterion.merit], found["own"]
        names = category_names(context, feature)
        if context.data.features[feature].is_grouped:  # each cut has a place of its own
            x, names = np.arange(len(score)) * 1.0, _group_names(context, feature, found)

        layers: list[Layer] = [Points(x, score, 0) if names else Line(x, score, 0, dotted=len(x) <= 40)]
        if own.any():
            layers.append(Points(x[own], score[own], "chosen", "chosen"))
        label = feature_name(context, feature) + (
            f", gaps {side}" if len(sides := set(found["gaps"])) == 1 and (side := sides.pop()) else ""
        )
        plots.append(Plot(label, score_name, layers, x_names=names))
    description = (
        f"The {score_name} of each candidate at the root. The star is the split {rule_at(cells, fit.tree, 0)}."
    )
    if len(features) > len(plots):
        description += f" These are the best {len(plots)} of {len(features)}."
    if features[0]["count"][0] > sum(len(found["score"]) for found in features):
        description += " Long runs of thresholds are sampled, and their extremes left out."
    return Figure("scores", figure_title(cells, "the candidates' scores"), description, plots)


def _group_names(context: Context, feature: int, found: Candidates) -> list[str]:
    name = f"{feature_name(context, feature)} "
    values = (rule_value(context.data.features[feature], cut, 1, context.shape) for cut in cuts_of(found))
    rules = (
        rules_of_cut(context.data.features[feature], *own, context.shape)[0]
        for own in zip(values, found["gaps"], strict=True)
    )
    return [rule.removeprefix(name) for rule in rules]


def tree_figure(
    cells: TreeCells,
    leaf_text: Callable[[int], str],
    title: str = "the tree",
    remark: Callable[[int], str] | None = None,
    tones: Ints | None = None,
    stays: Bools | None = None,
    brief: Callable[[int], str] | None = None,
) -> Figure | None:
    """By node, `tones` gives each leaf's class, and `stays` says which splits outlast the pruning."""
    tree = cells.tree
    if tree is None or not cells.context.figures or cells.context.data.features[0].is_votes:
        return None
    is_split = ~tree.is_leaf if stays is None else ~tree.is_leaf & stays

    def branch(node: int, depth: int) -> Branch:
        name, is_pruned = f"node {tree.number[node]}", bool(node and not is_split[tree.parent[node]])
        if tree.is_leaf[node]:
            text, in_brief = (f"{name}\n{own(node)}" for own in (leaf_text, brief or leaf_text))
            return Branch(text, (), is_pruned, None if tones is None else int(tones[node]), in_brief)
        if depth == _MOST_LEVELS:
            return Branch(f"{name}\nsplit further", (), is_pruned)
        children = [branch(tree.left[node] + side, depth + 1) for side in (0, 1)]
        text = f"{name}\n{rule_at(cells, tree, node)}" + (f"\n{remark(node)}" if remark else "")
        return Branch(text, children, is_pruned)

    leaves = int(is_split.sum()) + 1
    description = f"A row answers each rule on its way, and ends in one of {leaves:,} leaves."
    if leaves == 1:
        description = "The tree is a single leaf."
    return Figure("tree", figure_title(cells, title), description, branch(0, 0))
