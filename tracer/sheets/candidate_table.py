"""A node's candidate splits, one line each, with the criterion's working."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tracer.data.dataset import Feature
from tracer.document.expr import HERE, OWN_GUARD, Const, Expr, Pick, Span, cases, guard, join, lift, total, when
from tracer.document.functions import AND, INT, LOG10, MAX, TIDY
from tracer.document.model import MOST_ROWS_A_SCREEN, Column, Kind, Table
from tracer.document.numbers import plain
from tracer.sheets.handles import LEAF, CandidateColumns, categories_of
from tracer.sheets.rule_text import rule_openings, rule_value, rule_value_formula, threshold_cell
from tracer.sheets.threshold_slots import ThresholdFormulas, slots_by_feature
from tracer.sheets.tree_cells import TreeCells
from tracer.trees.criterion import Side, Terms

_KINDS = {"number": Kind.NUMBER, "count": Kind.COUNT, "class": Kind.LABEL}
_WORKED = ("impurity", "mean", "error", "score", "gain")  # the columns written out for the chosen split


class CandidateTable:
    def __init__(
        self, cells: TreeCells, node: int, target: Span, weight: Span | None, first_root: CandidateColumns | None = None
    ) -> None:
        """Where every root has the same rows, and so the same thresholds, `first_root` is the one that lists them."""
        self._cells, self._context, self._node = cells, cells.context, node
        self._target, self._weight = target, weight
        self._found = cells.candidates.get(node, {})
        self._features: list[int] = self._engine("feature")
        self._slots = slots_by_feature(cells, node) if self._context.live else self._lines_by_feature()
        self.keys = [key for index, keys in self._slots.items() for key in keys[: self._features.count(index)]]
        self.own = cells.candidates_of(node)
        self.listed = first_root if first_root and node == 1 and self._context.live else self.own
        self._reuses_thresholds = self.listed.table != self.own.table

    def _engine(self, name: str) -> list[Any]:
        return self._found[name].tolist() if self._found else []

    def _lines_by_feature(self) -> dict[int, range]:
        starts = {index: self._features.index(index) + 1 for index in dict.fromkeys(self._features)}
        return {index: range(start, start + self._features.count(index)) for index, start in starts.items()}

    def _by_feature(self, formula: Callable[[int, Feature], Expr]) -> dict[int, Expr]:
        formulas = {index: formula(index, self._context.data.features[index]) for index in self._slots}
        return {key: formulas[index] for index, keys in self._slots.items() for key in keys}

    @property
    def winner(self) -> int:
        return self.keys[self._engine("own").index(True)]

    @property
    def ties(self) -> int:
        return sum(self._engine("tied"))

    @property
    def standing(self) -> Span:
        return (self.own.standing if self._context.nodes.best_first else self.own.mark).span()

    def tables(self, step: int | None) -> list[Table]:
        cells, node = self._cells, self._node
        naming = self._naming_columns()
        columns = [*naming, *self._listing_columns(), *self._criterion_columns()]
        columns += [*self._rank_columns(), *self._mark_columns()]
        # A line is in use if it has a threshold. Where that is in view, the other columns in view look at it.
        is_listed = (self.own.cut if self._reuses_thresholds else self.own.low).ne("")
        anchor = next((c.handle for c in naming if c.key == self.own.threshold.column and not c.working), None)
        columns = [replace(c, guard=anchor.ne("")) if anchor and not (c.working or c.guard) else c for c in columns]
        count = int(cells.tree.candidate_count[cells.node_keys.index(node)]) if cells.tree and self._found else 0
        omitted = (
            f"These are the best {len(self.keys):,} of {count:,} candidates. --max-candidates shows more, and "
            f"--round {cells.round.number} --table candidates -o candidates.csv writes them all."
        )
        worked = [column.handle for column in columns if column.key.endswith(_WORKED)]
        table = Table(
            self.own.table,
            cells.title(
                "Candidate splits" if self._context.shape.is_stump else f"Candidate splits of node {node}", step
            ),
            columns,
            self.keys,
            range(1, sum(map(len, self._slots.values())) + 1),
            guard=is_listed,
            sentence=self._sentence(),
            method=lift(cells.criterion.method(self._terms(0))) if node == 1 else None,
            worked=[column.at(self.winner) for column in worked] if node == 1 and self._found else (),
            omitted=omitted if len(self.keys) < count else "",
            topic="candidates",
            foremost=[self.keys[line] for line in self._ranking],
            cuts=dict(zip(self.keys, zip(self._features, self._engine("threshold"), strict=True), strict=True)),
        )
        if self._context.live and not self._reuses_thresholds:
            return [table, ThresholdFormulas(cells, node).members()]
        return [table]

    def _sentence(self) -> Expr:
        node = self._cells.node.at(self._node)
        which = "last" if self._context.shape.last_tie_wins else "first"
        found = join(
            "" if self._node == 1 else join("These are the rows where ", node.condition, ". "),
            when(node.count.eq(1), "The only candidate, ", join("Of ", node.count, " candidates, ")),
            node.rule,
            when(node.count.eq(1), ",", ""),
            f" has the least {self._cells.criterion.score_name}, ",
            Pick(self.own.score.span(), node.winner),
            ".",
            when(node.ties > 0, f" It is a tie, and the {which} wins.", ""),
        )
        return cases(
            [
                (node.node.eq(""), "The tree has no such node at present."),
                (node.count.eq(0), "This node is not split: its rows are all alike, or it has no candidate."),
            ],
            found,
        )

    @property
    def _line_features(self) -> list[Feature]:
        return [self._context.data.features[index] for index in self._features]

    def _rule_values(self) -> list[Any]:
        lines = zip(self._line_features, *map(self._engine, ("threshold", "low", "high")), strict=True)
        return [rule_value(feature, cut, high - low, self._context.shape.observed) for feature, cut, low, high in lines]

    def _naming_columns(self) -> list[Column]:
        """The rule, and its threshold."""
        context, features = self._context, self._line_features

        def rule_formula(_: int, feature: Feature) -> Expr:
            return join(rule_openings(feature)[0], self.own.threshold if self._is_exact(feature) else self.listed.value)

        rule = Column(
            self.own.rule,
            "Rule",
            [rule_openings(own)[0] + plain(value) for own, value in zip(features, self._rule_values(), strict=True)],
            self._by_feature(rule_formula),
            Kind.TEXT,
        )
        has_categories = any(context.data.features[index].categories for index in self._slots)
        cut = Column(
            self.own.cut,
            "Threshold",
            list(map(threshold_cell, features, self._engine("threshold"))),
            self._by_feature(self._threshold_formula),
            Kind.LABEL if has_categories else Kind.VALUE,
            symbol="threshold",
            working=True,
            guard=OWN_GUARD if self._reuses_thresholds else None,
        )
        # The rule names the threshold too, so print leaves it out where room is short. Formulas read it.
        is_shown = context.live or not (has_categories or self._cells.criterion.is_wide)
        return [
            rule,
            replace(cut, handle=self.own.threshold, formula=cut.handle, working=not is_shown, guard=OWN_GUARD),
            cut,
        ]

    def _is_exact(self, feature: Feature) -> bool:
        """Whether a rule prints its threshold in full."""
        return bool(feature.categories) or self._context.shape.observed

    def _listing_columns(self) -> list[Column]:
        """Where the thresholds come from."""
        if self._reuses_thresholds:
            return []
        context, own = self._context, self.own

        def value(_: int, feature: Feature) -> Expr:
            return own.cut if self._is_exact(feature) else rule_value_formula(own.cut, own.high - own.low)

        numbers = self._by_feature(lambda index, _: Const(index + 1))
        columns = [
            Column(own.feature, "Feature", [index + 1 for index in self._features], numbers, Kind.COUNT, working=True),
            Column(own.value, "In the rule", self._rule_values(), self._by_feature(value), Kind.LABEL, working=True),
        ]
        # The workbook numbers categories from 1.
        lows = [low + bool(f.categories) for f, low in zip(self._line_features, self._engine("low"), strict=True)]
        if context.live:
            return columns + ThresholdFormulas(self._cells, self._node).columns(self._slots, lows)
        return [
            *columns,
            Column(own.low, "value", lows, kind=Kind.VALUE, working=True),
            Column(own.high, "next value", self._engine("high"), kind=Kind.VALUE, working=True),
        ]

    def _threshold_formula(self, index: int, feature: Feature) -> Expr:
        low, high = self.own.low, self.own.high
        if self._reuses_thresholds:
            return guard(self._cells.round.runs, self.listed.cut)
        if feature.categories:
            return Pick(categories_of(index).name.span(), low)
        if self._context.shape.observed:
            return low
        return TIDY((low + high) / 2, 14 - INT(LOG10(MAX(high, -low))))

    def _terms(self, index: int) -> Terms:
        cells, context = self._cells, self._context
        x, threshold = cells.rows.column_of(cells.rows.feature(cells.goal.table, index)), self.own.threshold
        is_category = bool(context.data.features[index].categories)
        left, right = (x.eq(threshold), x.ne(threshold)) if is_category else (x <= threshold, x > threshold)
        in_node = cells.in_node(self._node)
        where: dict[Side, tuple[Expr, ...]] = {"left": (*in_node, left), "right": (*in_node, right)}
        return Terms(
            self.own.table,
            where,
            self._target,
            self._weight,
            cells.node.unsplit.at(self._node),
            cells.node.rows.at(self._node),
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
            handle, kind = self.own[working.key], _KINDS[working.holds]
            column = Column(handle, working.heading, values, formulas, kind, working.group, working.symbol)
            columns += self._context.aside(column) if working.has_tolerance else [column]
        return columns

    @property
    def _ranking(self) -> list[int]:
        """The lines from best to worst."""
        found = self._found
        return np.lexsort((found["score"], ~found["tied"], ~found["own"])).tolist() if found else []

    def _rank_columns(self) -> list[Column]:
        """In a long table, the eye cannot find the runner-up."""
        if self._context.live or len(self.keys) <= MOST_ROWS_A_SCREEN:
            return []
        return [Column(self.own.rank, "Rank", np.argsort(self._ranking) + 1, kind=Kind.COUNT)]

    def _mark_columns(self) -> list[Column]:
        own, node = self.own, self._cells.node.at(self._node)
        so_far = own.score.span(HERE, None) if self._context.shape.last_tie_wins else own.score.span(None, HERE)
        standing = when(own.score <= node.limit, guard(total(None, so_far <= node.limit).eq(1), "chosen", "tied"), "")
        pairs = zip(self._engine("own"), self._engine("tied"), strict=True)
        values = ["chosen" if is_own else "tied" if tied else "" for is_own, tied in pairs]
        if not self._context.nodes.best_first:
            return self._context.aside(Column(own.mark, "", values, standing, Kind.MARK))
        # A node's best split is made only if no other node's gains more.
        passed_over = AND(own.standing.eq("chosen"), node.split.eq(LEAF))
        return [
            Column(own.standing, "Standing", values, standing, Kind.TEXT, working=True),
            *self._context.aside(Column(own.mark, "", None, guard(passed_over, "best", own.standing), Kind.MARK)),
        ]
