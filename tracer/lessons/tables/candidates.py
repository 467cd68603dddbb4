"""A node's candidate splits, one line each, with the criterion's working."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tracer.data.dataset import Feature
from tracer.document.model import MOST_ROWS_A_SCREEN, Column, Kind, Step, Table
from tracer.errors import counted
from tracer.lessons.cells import best_first
from tracer.lessons.handles import LEAF
from tracer.lessons.live.threshold_slots import ThresholdFormulas
from tracer.lessons.tables.candidate_lines import CandidateLines
from tracer.lessons.tables.routes import sides
from tracer.maths.expr import (
    HERE,
    Expr,
    Pick,
    Span,
    added,
    cases,
    guard,
    join,
    lift,
    total,
    when,
)
from tracer.maths.functions import AND, COUNT
from tracer.trees.criterion import Role, Side, Terms
from tracer.trees.shape import Scan

_KINDS = {"number": Kind.NUMBER, "count": Kind.COUNT, "class": Kind.LABEL}

_TIE_RULES = {"first": "the first", "last": "the last", "library": "the one that the library meets first"}
_ABOUT_GAPS = " Gaps are tried on each side, and on a side of their own."


class CandidateTable(CandidateLines):
    title, noun = "Candidate splits", "cut"

    def earlier_steps(self) -> list[Step]:
        """Any that show where its candidates come from."""
        return []

    @property
    def winner(self) -> int | None:
        return next((key for key, is_own in zip(self.keys, self._engine("own"), strict=True) if is_own), None)

    @property
    def count(self) -> int:
        """Of all the node's candidates, shown or not."""
        return int(self._found["count"][0]) if self._found else 0

    @property
    def winner_name(self) -> Expr:
        return self._cells.node.rule.at(self._node)

    @property
    def merits(self) -> Span:
        return self.own[self._cells.criterion.merit].span()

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
        count = self.count
        omitted = (
            f"These are {self._foremost_are} {len(self.keys):,} of {count:,} candidates. --max-candidates shows more, "
            f"and --round {cells.round.number} --table candidates -o candidates.csv writes them all."
        )
        steps = self.keys_with("step", "score")
        worked = [column.handle for column in columns if column.key in steps and not column.working]
        table = Table(
            self.own.table,
            cells.title(self.title if self._context.shape.is_stump else f"{self.title} of node {node}", step),
            columns,
            self.keys,
            range(1, sum(map(len, self._slots.values())) + 1),
            guard=is_listed,
            sentence=self._sentence(),
            method=cells.criterion.caption(self._terms(Scan(0))) if node == 1 else (),
            worked=[column.at(self.winner) for column in worked] if node == 1 and self.winner else (),
            omitted=omitted if len(self.keys) < count else "",
            count=count,
            lines_are="candidates",
            topic="candidates",
            foremost=[self.keys[line] for line in self._ranking],
            foremost_are=self._foremost_are,
            cuts={
                key: (scan.feature, *(sorted(cut) if isinstance(cut, frozenset) else [cut]))
                for key, scan, cut in zip(self.keys, self._scans, self._cuts, strict=True)
            },
        )
        if self._context.live and not self._reuses_thresholds:
            return [table, ThresholdFormulas(cells, node).members()]
        return [table]

    @property
    def question(self) -> str:
        criterion = self._cells.criterion
        return f"Which {self.noun} has the {criterion.best_is} {criterion.score_name}?"

    @property
    def introduction(self) -> str:
        """It gives nothing away."""
        count = counted(self.count, "candidate cut")
        return f"There {'is' if self.count == 1 else 'are'} {count}, each scored on its two sides."

    @property
    def finding(self) -> Expr:
        criterion = self._cells.criterion
        if self.winner is None:
            return lift("No cut is made")
        best = join(f" the {criterion.best_is} {criterion.score_name}, ", self.own[criterion.merit].at(self.winner))
        return join(self.winner_name, " ties for" if self.ties else " has", best)

    @property
    def conclusion(self) -> str:
        """Anything that the finding leaves to be explained."""
        return ""

    @property
    def _foremost_are(self) -> str:
        return "the best"

    def _sentence(self) -> Expr:
        node, criterion = self._cells.node.at(self._node), self._cells.criterion
        found = join(
            when(node.count.eq(1), "The only candidate, ", join("Of ", node.count, " candidates, ")),
            self.winner_name,
            when(node.count.eq(1), ",", ""),
            f" has the {criterion.best_is} {criterion.score_name}, ",
            Pick(self.merits, node.winner),
            ".",
            when(node.ties > 0, f" It is a tie, and {_TIE_RULES[self._context.shape.ties]} wins.", ""),
        )
        searched = join(
            ""
            if self._node == 1
            else join("These are the rows that reach node ", node.node, ", where ", node.condition, ". "),
            when(node.found.eq(1), found, self._why_whole()),
            *self.exclusions(),
            _ABOUT_GAPS if self._node == 1 and any(scan.gaps for scan in self._slots) else "",
        )
        return cases(
            [
                (node.node.eq(""), "The tree has no such node at present."),
                (node.count.eq(0), "This node is not split: its rows are all alike, or it has no candidate."),
            ],
            searched,
        )

    def _why_whole(self) -> Expr:
        no_gain, none_left = "No split is better than leaving the node whole.", "Every cut is excluded."
        if self._cells.criterion.why_excluded is None:
            return lift(no_gain)
        if self._context.live:
            return guard(COUNT(self.own.score.span()) > 0, no_gain, none_left)
        return lift(none_left if np.isnan(self._found["score"]).all() else no_gain)

    def exclusions(self) -> list[Expr]:
        if (why := self._cells.criterion.why_excluded) is None:
            return []
        remark = join(" A cut is excluded if ", why, ".")
        if self._context.live:
            return [guard(COUNT(self.own.score.span()) < self._cells.node.count.at(self._node), remark)]
        return [remark] if np.isnan(self._found["score"]).any() else []

    def _terms(self, scan: Scan) -> Terms:
        cells, context = self._cells, self._context
        x = cells.rows.column_of(cells.rows.feature(cells.goal.table, scan.feature))
        left, right = sides(context, scan, x, self.own)
        in_node = cells.in_node(self._node)
        where: dict[Side, tuple[Expr, ...]] = {"left": (*in_node, left), "right": (*in_node, right)}
        return Terms(
            self.own.table,
            where,
            self._target,
            self._weight,
            cells.node.unsplit.at(self._node),
            cells.node.rows.at(self._node),
            context.classes,
            context.class_names,
        )

    def keys_with(self, *roles: Role) -> set[str]:
        """Of the criterion's columns."""
        return {own.handle.column for own in self._cells.criterion.columns(self._terms(Scan(0))) if own.role in roles}

    def _criterion_columns(self) -> list[Column]:
        by_scan = {scan: self._cells.criterion.columns(self._terms(scan)) for scan in self._slots}
        columns = []
        for position, working in enumerate(next(iter(by_scan.values()))):
            values: Any = self._found.get(working.handle.column)
            if working.holds == "class" and values is not None:
                values = self._context.label_values(values)
            formulas = {key: by_scan[i][position].formula for i, keys in self._slots.items() for key in keys}
            heading = self._context.text(working.heading)
            kind = _KINDS[working.holds]
            column = Column(working.handle, heading, values, formulas, kind, working.group, not working.is_shown)
            columns += self._context.aside(column) if working.has_tolerance else [column]
        return columns

    @property
    def _ranking(self) -> list[int]:
        """The lines from best to worst."""
        return best_first(self._found).tolist() if self._found else []

    def _rank_columns(self) -> list[Column]:
        """In a long table, the eye cannot find the runner-up."""
        if self._context.live or self.count <= min(len(self.keys), MOST_ROWS_A_SCREEN):
            return []
        return [Column(self.own.rank, "Rank", np.argsort(self._ranking) + 1, kind=Kind.COUNT)]

    def _standing_formula(self, scan: Scan, _: Feature) -> Expr:
        own, node, shape, keys = self.own, self._cells.node.at(self._node), self._context.shape, self._slots[scan]
        lowest_wins = shape.lowest_wins(scan.gaps == "right")
        # This line, and those that would win a tie with it.
        ahead = [own.score.span(None, HERE) if lowest_wins else own.score.span(HERE, None)]
        if shape.ties == "library" and not lowest_wins:
            ahead = [own.score.span(HERE, keys[-1]), *([own.score.span(None, keys[0] - 1)] if keys[0] > 1 else [])]
        is_first = added(total(None, scores <= node.limit) for scores in ahead).eq(1)
        standing = when(own.score <= node.limit, guard(is_first, "chosen", "tied"), "")
        if shape.least_gain is not None:
            standing = guard(node.found.eq(1), standing)
        return standing if self._cells.criterion.why_excluded is None else guard(own.score.eq(""), "excluded", standing)

    def _mark_columns(self) -> list[Column]:
        own, node, standing = self.own, self._cells.node.at(self._node), self._by_scan(self._standing_formula)
        values = [
            "chosen" if is_own else "tied" if is_tied else "excluded" if math.isnan(score) else ""
            for is_own, is_tied, score in zip(*map(self._engine, ("own", "tied", "score")), strict=True)
        ]
        if not self._context.nodes.best_first:
            return self._context.aside(Column(own.mark, "", values, standing, Kind.MARK))
        # A node's best split is made only if no other node's gains more.
        passed_over = AND(own.standing.eq("chosen"), node.split.eq(LEAF))
        return [
            Column(own.standing, "Standing", values, standing, Kind.TEXT, working=True),
            *self._context.aside(Column(own.mark, "", None, guard(passed_over, "best", own.standing), Kind.MARK)),
        ]


CandidateMaker = Callable[..., CandidateTable]
