"""The criteria of classification trees. Of two classes, 0 is the negative and 1 the positive."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints
from tracer.document.handles import Handle
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, Ref, added, guard, join, total, when
from tracer.maths.functions import ABS, LOG, MAX, leader, over_classes
from tracer.maths.symbols import Symbol
from tracer.trees.criterion import SIDES, Criterion, NodeTotals, SideColumns, Sums, Terms, Working
from tracer.trees.level import Level
from tracer.trees.tree import Tree

TOLERANCE = 1e-12  # as a share of the node's weight
_TINY = 1e-300


def majority(weights: Sequence[Floats] | Floats) -> Ints:
    """The heaviest class; of equals, the first. `weights` has one array a class."""
    stacked = np.asarray(weights)
    return np.argmax(stacked >= stacked.max(axis=0) - TOLERANCE * stacked.sum(axis=0), axis=0)  # type: ignore[no-any-return]


def majority_formula(weights: Sequence[Expr], classes: Sequence[Expr]) -> Expr:
    slack = TOLERANCE * added(weights)
    if len(classes) == 2:
        level = ABS(weights[1] - weights[0]) <= slack
        return guard(level, classes[0], when(weights[1] > weights[0], classes[1], classes[0]))
    return leader(weights, classes, slack)


def reading_order(classes: int) -> list[int]:
    """Tables put the positive class first."""
    return [1, 0] if classes == 2 else list(range(classes))


_CLASS_SHARE = sym.share.that_is("the share of one class")
SPLIT_ERROR = sym.error.sub().that_is("the split's error")


class ClassSide(SideColumns):
    prediction = Handle(sym.prediction.that_is("the class that a side predicts"))
    error = Handle(sym.error.that_is("a side's error"))
    share = Handle(sym.share.that_is("a side's share of the positive class"))
    q = Handle(sym.other_share.that_is("a side's share of the other class"))
    impurity = Handle(sym.impurity.that_is("a side's impurity"))

    def weight_of(self, code: int, terms: Terms) -> Ref:
        symbol = sym.node_weight.of_class(terms.class_names[code]).that_is("a side's weight of one class")
        return self.cell(f"weight_{code}", symbol)

    def error_formula(self, terms: Terms) -> Expr:
        return total(terms.weight, *self.where, terms.target.ne(self.prediction))


@dataclass(frozen=True, eq=False)
class ClassCriterion(Criterion):
    classes: int
    # Whether a stump's two leaves are decided together, and not each by its own majority.
    votes_in_pairs = False

    @property
    def is_wide(self) -> bool:
        return self.classes > 2

    def totals(self, target: NDArray[Any], weight: Floats | None, level: Level) -> NodeTotals:
        assert weight is not None
        mass = level.sums(weight)
        # Each node's weights are scaled to sum to 1, so that a light node is not lost in a heavy one's running sum.
        share = weight if level.is_everything else weight / level.spread(np.maximum(mass, _TINY))
        channels = [share * (target == label) for label in range(self.classes)]
        shares = [level.sums(channel) for channel in channels]
        return NodeTotals(
            channels,
            mixed=np.count_nonzero(shares, axis=0) > 1,
            cost=self._cost_unsplit(shares),
            tolerance=np.full(level.count, TOLERANCE),
            unit=np.ones(1) if level.is_everything else mass,
            details={"rows": level.sizes.astype(float)},
        )

    def _cost_unsplit(self, weights: Sequence[Floats]) -> Floats:
        return np.sum(weights, axis=0) - np.max(weights, axis=0)  # type: ignore[no-any-return]

    def node_costs(
        self, sums: Callable[[Floats | None], Floats], target: NDArray[Any], weight: Floats | None
    ) -> Floats:
        """By impurity, even where splits are chosen by their error, which a useful split may leave as it is."""
        assert weight is not None
        mass = np.maximum(sums(weight), _TINY)
        return mass * self.impurity([sums(weight * (target == label)) / mass for label in range(self.classes)])

    def unsplit_formula(self, weights: Sequence[Expr], mass: Expr) -> Expr:
        return mass - MAX(*weights)

    def tolerance_formula(self, mass: Expr, rows: Expr) -> Expr:
        return TOLERANCE * mass

    def impurity(self, shares: Sequence[Floats]) -> Floats:
        return np.subtract(1, sum(share**2 for share in shares))

    def votes(self, left: Sums, right: Sums) -> tuple[Ints, Ints]:
        return majority(left.channels[: self.classes]), majority(right.channels[: self.classes])

    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        unit = totals.unit[node]
        found: dict[str, NDArray[Any]] = {"score": self.cost(left, right) * unit}
        for side, sums, vote in zip(SIDES, (left, right), self.votes(left, right), strict=True):
            weights = [channel * unit for channel in sums.channels[: self.classes]]
            mass = np.sum(weights, axis=0)
            shares = [weight / np.maximum(mass, _TINY) for weight in weights]
            found[f"{side}_rows"] = sums.rows.astype(np.intp)
            found[f"{side}_weight"] = mass
            found |= {f"{side}_weight_{label}": weight for label, weight in enumerate(weights)}
            if self.classes == 2:
                found[f"{side}_share"] = shares[1]
            else:
                found |= {f"{side}_share_{label}": share for label, share in enumerate(shares)}
            found[f"{side}_impurity"] = np.where(mass > 0, self.impurity(shares), 0.0)
            found[f"{side}_prediction"] = vote
            found[f"{side}_error"] = np.sum([w * (vote != label) for label, w in enumerate(weights)], axis=0)
        return found


class MajorityError(ClassCriterion):
    """The least weighted error, each side voting for its heaviest class."""

    score_name = "weighted error"
    remark = "Each side predicts its heaviest class"
    in_caption = ("left_error", "score")

    def cost(self, left: Sums, right: Sums) -> Floats:
        return self._cost_unsplit(left.channels) + self._cost_unsplit(right.channels)

    def _vote_formula(self, terms: Terms, side: ClassSide) -> Expr:
        return majority_formula([side.weight_of(code, terms) for code in range(self.classes)], terms.classes)

    def columns(self, terms: Terms) -> list[Working]:
        left, right = ClassSide.both(terms)
        columns = []
        for side in (left, right):
            for code in reading_order(self.classes):
                weight = total(terms.weight, *side.where, terms.target.eq(terms.classes[code]))
                heading = f"weight of {terms.class_names[code]}"
                columns.append(Working(side.weight_of(code, terms), heading, weight, side.group))
            is_tested = side is left or not self.votes_in_pairs
            columns += [
                Working(side.prediction, "predicts", self._vote_formula(terms, side), side.group, "class", is_tested),
                Working(side.error, "error", side.error_formula(terms), side.group, role="score"),
            ]
        return [
            *columns,
            Working(terms.own("score", SPLIT_ERROR), "Overall error", left.error + right.error, role="score"),
        ]


class OppositeError(MajorityError):
    """The classic stump: the two sides vote for opposite classes, the better way round."""

    votes_in_pairs = True
    remark = "The sides predict opposite classes, the better way round"

    def cost(self, left: Sums, right: Sums) -> Floats:
        return np.minimum(left.channels[0] + right.channels[1], left.channels[1] + right.channels[0])

    def votes(self, left: Sums, right: Sums) -> tuple[Ints, Ints]:
        vote = majority([left.channels[0] + right.channels[1], left.channels[1] + right.channels[0]])
        return vote, 1 - vote

    def _vote_formula(self, terms: Terms, side: ClassSide) -> Expr:
        left, right = ClassSide.both(terms)
        if side.side == "right":
            return opposite_formula(terms)
        correct = [left.weight_of(code, terms) + right.weight_of(1 - code, terms) for code in (0, 1)]
        return majority_formula(correct, terms.classes)


def opposite_formula(terms: Terms) -> Expr:
    negative, positive = terms.classes
    return when(ClassSide(terms, "left").prediction.eq(positive), negative, positive)


class _Impurity(ClassCriterion):
    """The least impurity times weight, summed over both sides."""

    in_caption = ("left_share", "left_share_0", "left_q", "left_impurity", "score")

    @property
    def bounding_channels(self) -> int:
        """The cost is concave in the classes' weights, and so is least at one of their extremes."""
        return 2 if self.classes == 2 else 0

    def cost(self, left: Sums, right: Sums) -> Floats:
        return self._cost_unsplit(left.channels) + self._cost_unsplit(right.channels)

    def _cost_unsplit(self, weights: Sequence[Floats]) -> Floats:
        mass = np.maximum(sum(weights), _TINY)
        return mass * self.impurity([weight / mass for weight in weights])

    def unsplit_formula(self, weights: Sequence[Expr], mass: Expr) -> Expr:
        return guard(mass > 0, mass * self.impurity_formula([weight / mass for weight in weights], _CLASS_SHARE), 0)

    @abstractmethod
    def impurity_formula(self, shares: Sequence[Expr], any_share: Symbol) -> Expr:
        """`any_share` stands for each of many classes' shares."""

    def share_columns(self, terms: Terms, side: ClassSide, weight: Expr | None, mass: Expr) -> list[Working]:
        def share(code: int) -> Expr:
            return guard(mass > 0, total(weight, *side.where, terms.target.eq(terms.classes[code])) / mass, 0)

        if self.classes == 2:
            shares = [Working(side.share, sym.share, share(1)), Working(side.q, sym.other_share, 1 - side.share)]
        else:
            shares = []
            for code, name in enumerate(terms.class_names):
                handle = side.cell(f"share_{code}", _CLASS_SHARE.of_class(name))
                shares.append(Working(handle, join(sym.share, f"({name})"), share(code)))
        any_share = _CLASS_SHARE.sub(sym.sides[side.side])
        impurity = guard(mass > 0, self.impurity_formula([column.handle for column in shares], any_share), 0)
        return [
            replace(own, group=side.group)
            for own in (*shares, Working(side.impurity, "impurity", impurity, role="score"))
        ]

    def columns(self, terms: Terms) -> list[Working]:
        sides = ClassSide.both(terms)
        columns = []
        for side in sides:
            columns.append(Working(side.weight, "weight", total(terms.weight, *side.where), side.group))
            columns += self.share_columns(terms, side, terms.weight, side.weight)
        score = added(side.weight * side.impurity for side in sides)
        return [*columns, Working(terms.own("score", sym.impurity), "Weighted impurity", score, role="score")]


class Gini(_Impurity):
    score_name = "weighted Gini impurity"

    def impurity_formula(self, shares: Sequence[Expr], any_share: Symbol) -> Expr:
        if len(shares) == 2:
            return 1 - shares[0] ** 2 - shares[1] ** 2
        return 1 - over_classes(lambda p: p**2, shares, any_share)


class Entropy(_Impurity):
    score_name = "weighted entropy"

    def impurity(self, shares: Sequence[Floats]) -> Floats:
        return 0.0 - np.sum([share * np.log2(np.maximum(share, _TINY)) for share in shares], axis=0)  # type: ignore[no-any-return]

    def impurity_formula(self, shares: Sequence[Expr], any_share: Symbol) -> Expr:
        def term(p: Expr) -> Expr:
            return guard(p > 0, p * LOG(p, 2), 0)

        return -(added(map(term, shares)) if len(shares) == 2 else over_classes(term, shares, any_share))


def class_weights(tree: Tree, leaves: Ints, y: Ints, weights: Floats, classes: int) -> Floats:
    """(classes, nodes), filled in at the leaves."""
    return np.bincount(y * len(tree) + leaves, weights, classes * len(tree)).reshape(classes, -1).astype(float)


def leaf_votes(criterion: ClassCriterion, tree: Tree, leaves: Ints, y: Ints, weights: Floats) -> Ints:
    """By node, the class that it predicts."""
    if not criterion.votes_in_pairs or len(tree) == 1:
        return majority(class_weights(tree, leaves, y, weights, criterion.classes))
    root = Level.root(len(y), weights > 0)
    channels = criterion.totals(root.pick(y), root.pick(weights), root).channels
    side = root.pick(leaves) - 1
    rows, *by_side = (np.bincount(side, values, 2).astype(float) for values in (None, *channels))
    sums = Sums(rows, by_side)
    left, right = criterion.votes(sums.take(np.array([0])), sums.take(np.array([1])))
    return np.concatenate([[0], left, right])


CRITERIA: dict[str, type[ClassCriterion]] = {"error": MajorityError, "gini": Gini, "entropy": Entropy}
