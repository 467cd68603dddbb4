"""A node's candidate splits, one line each, with the criterion's working."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tracer.data.dataset import Feature
from tracer.document.expr import HERE, OWN_GUARD, Const, Expr, Pick, Ref, Span, cases, guard, join, lift, total, when
from tracer.document.functions import AND, INT, LOG10, MAX, TIDY
from tracer.document.model import Column, Kind, Table
from tracer.document.numbers import plain
from tracer.methods.adaboost.book_criteria import CountedGini, ShareError
from tracer.methods.adaboost.loop import AdaRun
from tracer.sheets.round_cells import LEAF, RoundCells, table_key
from tracer.sheets.rule_text import rule_openings, rule_value, rule_value_formula, threshold_cell, visible
from tracer.sheets.threshold_slots import ThresholdFormulas, slots_by_feature
from tracer.trees.criterion import Side, Terms

_KINDS = {"number": Kind.NUMBER, "count": Kind.COUNT, "class": Kind.LABEL}
_WORKED = ("impurity", "mean", "error", "score", "gain")  # the columns written out for the chosen split


class CandidateTable:
    def __init__(self, cells: RoundCells, node: int, target: Span, weight: Span | None) -> None:
        self._cells, self._context, self._node = cells, cells.context, node
        self._target, self._weight = target, weight
        self._found = cells.candidates.get(node, {})
        self._features: list[int] = self._engine("feature")
        self.key = cells.key(f"node{node}")
        if self._context.live:
            self._slots = slots_by_feature(cells, node)
        else:
            starts = {index: self._features.index(index) + 1 for index in dict.fromkeys(self._features)}
            self._slots = {index: range(start, start + self._features.count(index)) for index, start in starts.items()}
        self.keys = [key for index, keys in self._slots.items() for key in keys[: self._features.count(index)]]
        # AdaBoost's root has the same rows, and so the same thresholds, in every round.
        self._reuses_thresholds = (
            self._context.live and node == 1 and isinstance(cells.context.run, AdaRun) and not cells.first
        )
        self.thresholds_key = table_key(1, "node1") if self._reuses_thresholds else self.key

    def _engine(self, name: str) -> list[Any]:
        return self._found[name].tolist() if self._found else []

    def _own(self, column: str) -> Ref:
        return Ref(self.key, column)

    def _by_feature(self, formula: Callable[[int, Feature], Expr]) -> dict[int, Expr]:
        formulas = {index: formula(index, self._context.data.features[index]) for index in self._slots}
        return {key: formulas[index] for index, keys in self._slots.items() for key in keys}

    @property
    def winner(self) -> int | str:
        return self.keys[self._engine("best").index(True)] if self._found else ""

    @property
    def ties(self) -> int:
        return sum(self._engine("tied"))

    @property
    def standing(self) -> Span:
        return self._own("standing" if self._context.nodes.best_first else "mark").span()

    def tables(self, step: str) -> list[Table]:
        cells, node = self._cells, self._node
        columns = [*self._naming_columns(), *self._criterion_columns(), *self._mark_columns()]
        count = int(cells.tree.candidate_count[cells.node_keys.index(node)]) if cells.tree and self._found else 0
        omitted = (
            f"These are the best {len(self.keys):,} of {count:,} candidates. --max-candidates shows more, and "
            f"--round {cells.number} --table candidates -o candidates.csv writes them all."
        )
        worked = [column.key for column in columns if column.key.endswith(_WORKED)]
        table = Table(
            self.key,
            f"{step}Candidate splits" + ("" if self._context.shape.is_stump else f" of node {node}"),
            columns,
            self.keys,
            range(1, sum(map(len, self._slots.values())) + 1),
            guard=self._own("threshold" if self._reuses_thresholds else "low").ne(""),
            sentence=self._sentence(),
            method=lift(cells.criterion.method(self._terms(0))) if node == 1 else None,
            worked=[(column, self.winner) for column in worked] if node == 1 and isinstance(self.winner, int) else (),
            omitted=omitted if len(self.keys) < count else "",
            topic="candidates",
        )
        if self._context.live and not self._reuses_thresholds:
            return [table, ThresholdFormulas(cells, node).members()]
        return [table]

    def _sentence(self) -> Expr:
        cells, node = self._cells, self._node
        count, ties = cells.node("count", node), cells.node("ties", node)
        score = Pick(self._own("score").span(), cells.node("winner", node))
        which = "last" if self._context.shape.last_tie_wins else "first"
        found = join(
            "" if node == 1 else join("These are the rows where ", cells.node("condition", node), ". "),
            when(count.eq(1), "The only candidate, ", join("Of ", count, " candidates, ")),
            cells.node("rule", node),
            when(count.eq(1), ",", ""),
            f" has the least {cells.criterion.score_name}, ",
            score,
            ".",
            when(ties > 0, f" It is a tie, and the {which} wins.", ""),
        )
        return cases(
            [
                (cells.node("node", node).eq(""), "The tree has no such node at present."),
                (count.eq(0), "This node is not split: its rows are all alike, or it has no candidate."),
            ],
            found,
        )

    @cached_property
    def _beside_rows(self) -> bool:
        """The book prints each candidate beside the row whose X is its threshold."""
        context = self._context
        is_books = isinstance(self._cells.criterion, CountedGini | ShareError) and context.shape.observed
        if not is_books or len(context.data.features) > 1 or context.data.features[0].categories:
            return False
        return len(context.run.grower.distinct_values(0)) == len(context.data.train)

    def _naming_columns(self) -> list[Column]:
        context, own = self._context, self._own
        features = [context.data.features[index] for index in self._features]
        lows, highs, cuts = self._engine("low"), self._engine("high"), self._engine("threshold")
        values = [
            rule_value(feature, cut, high - low, context.shape.observed)
            for feature, cut, low, high in zip(features, cuts, lows, highs, strict=True)
        ]

        def opening(feature: Feature) -> str:
            return f"{visible(feature.name)}<= " if self._beside_rows else rule_openings(feature)[0]

        rule = Column(
            "rule",
            "Rule",
            [opening(feature) + plain(value) for feature, value in zip(features, values, strict=True)],
            self._by_feature(lambda _, feature: join(opening(feature), Ref(self.thresholds_key, "value"))),
            Kind.TEXT,
        )
        has_categories = any(context.data.features[index].categories for index in self._slots)
        threshold = Column(
            "threshold",
            "Threshold",
            [threshold_cell(feature, cut) for feature, cut in zip(features, cuts, strict=True)],
            self._by_feature(self._threshold_formula),
            Kind.LABEL if has_categories else Kind.VALUE,
            symbol="threshold",
            working=has_categories or context.book_tables or len(context.labels) > 2,  # the rule names it too
            guard=OWN_GUARD if self._reuses_thresholds else None,
        )
        shown = self._book_columns(threshold, rule) if self._beside_rows else [rule, threshold]
        if self._reuses_thresholds:
            return shown

        def value_formula(_: int, feature: Feature) -> Expr:
            exact = feature.categories or context.shape.observed
            return own("threshold") if exact else rule_value_formula(own("threshold"), own("high") - own("low"))

        numbers = self._by_feature(lambda index, _: Const(index + 1))
        shown += [
            Column("feature", "Feature", [i + 1 for i in self._features], numbers, Kind.COUNT, working=True),
            Column("value", "In the rule", values, self._by_feature(value_formula), Kind.LABEL, working=True),
        ]
        lows = [low + bool(feature.categories) for feature, low in zip(features, lows, strict=True)]  # numbered from 1
        if context.live:
            return shown + ThresholdFormulas(self._cells, self._node).columns(self._slots, lows)
        return [
            *shown,
            Column("low", "value", lows, kind=Kind.VALUE, working=True),
            Column("high", "next value", highs, kind=Kind.VALUE, working=True),
        ]

    def _threshold_formula(self, index: int, feature: Feature) -> Expr:
        low, high = self._own("low"), self._own("high")
        if self._reuses_thresholds:
            return guard(self._cells.runs, Ref(self.thresholds_key, "threshold"))
        if feature.categories:
            return Pick(Span(f"categories.x{index}", "name"), low)
        if self._context.shape.observed:
            return low
        return TIDY((low + high) / 2, 14 - INT(LOG10(MAX(high, -low))))

    def _book_columns(self, threshold: Column, rule: Column) -> list[Column]:
        cells, context = self._cells, self._context
        x = context.data.train.x[0]
        rows = np.argsort(x)[np.searchsorted(np.sort(x), self._engine("low"))]
        at_threshold = cells.row("x0").span().eq(self._own("threshold"))
        label = Pick(self._target, total(cells.rows.cell("position").span(), at_threshold))
        labels = context.label_values(context.data.train.y[rows])
        columns = [
            replace(threshold, heading=visible(context.data.features[0].name), working=False),
            Column(
                "y", context.target_name, labels, guard(total(None, at_threshold).eq(1), label, "several"), Kind.LABEL
            ),
        ]
        if isinstance(cells.criterion, CountedGini):
            return [*columns, replace(rule, working=True)]
        weights = cells.step.goal.weight[rows] if cells.step and cells.step.goal.weight is not None else None
        return [*columns, Column("weight", "Weight", weights, total(self._weight, at_threshold)), rule]

    def _terms(self, index: int) -> Terms:
        cells, context = self._cells, self._context
        x, threshold = cells.rows.feature(cells.key("rows"), index).span(), self._own("threshold")
        is_category = bool(context.data.features[index].categories)
        left, right = (x.eq(threshold), x.ne(threshold)) if is_category else (x <= threshold, x > threshold)
        where: dict[Side, tuple[Expr, ...]] = {
            "left": (*cells.in_node(self._node), left),
            "right": (*cells.in_node(self._node), right),
        }
        unsplit = cells.node("unsplit", self._node)
        return Terms(
            self.key,
            where,
            self._target,
            self._weight,
            unsplit,
            context.target_name,
            context.classes,
            context.class_names,
        )

    def _criterion_columns(self) -> list[Column]:
        by_feature = {index: self._cells.criterion.columns(self._terms(index)) for index in self._slots}
        columns = []
        for position, working in enumerate(next(iter(by_feature.values()))):
            values: Any = self._found.get(working.key)
            if working.holds == "class" and values is not None:
                values = self._context.label_values(values)
            formulas = {key: by_feature[i][position].formula for i, keys in self._slots.items() for key in keys}
            kind = _KINDS[working.holds]
            columns.append(Column(working.key, working.heading, values, formulas, kind, working.group, working.symbol))
        return columns

    def _mark_columns(self) -> list[Column]:
        cells, score = self._cells, self._own("score")
        limit = cells.node("limit", self._node)
        so_far = score.span(HERE, None) if self._context.shape.last_tie_wins else score.span(None, HERE)
        standing = when(score <= limit, guard(total(None, so_far <= limit).eq(1), "chosen", "tied"), "")
        pairs = zip(self._engine("best"), self._engine("tied"), strict=True)
        values = ["chosen" if best else "tied" if tied else "" for best, tied in pairs]
        if not self._context.nodes.best_first:
            return [Column("mark", "", values, standing, Kind.MARK)]
        # A node's best split is made only if no other node's gains more.
        passed_over = AND(self._own("standing").eq("chosen"), cells.node("split", self._node).eq(LEAF))
        return [
            Column("standing", "Standing", values, standing, Kind.TEXT, working=True),
            Column("mark", "", None, guard(passed_over, "best", self._own("standing")), Kind.MARK),
        ]
