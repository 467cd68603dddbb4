"""The candidates of a fitted model's node, among which its own cut need not be the best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tracer.document.model import Column, Kind, Step
from tracer.importers.category_search import CategorySearch, OrderedSearch
from tracer.lessons.tables.candidates import CandidateTable
from tracer.maths.expr import Expr, join, lift
from tracer.trees.criterion import Terms
from tracer.trees.shape import Scan

if TYPE_CHECKING:
    from tracer.importers.encoding.groups import Grouping


class RankedCandidates(CandidateTable):
    """The model's cut, wherever it stands among those that the rows allow."""

    def __init__(self, *arguments: Any, restraints: Sequence[str], groupings: "Mapping[int, Grouping]") -> None:
        super().__init__(*arguments)
        self._restraints = restraints
        self._groupings = groupings

    def _search_of(self, feature: int) -> CategorySearch | None:
        return self._groupings[feature].search if feature in self._groupings else None

    @property
    def _own_feature(self) -> int:
        assert self._cells.tree is not None
        return int(self._cells.tree.feature[self._cells.node_keys.index(self._node)])

    def earlier_steps(self) -> list[Step]:
        fit, search = self._cells.fit, self._search_of(self._own_feature)
        if not (fit and self._weight and isinstance(search, OrderedSearch)):
            return []
        from tracer.importers.encoding.order_table import OrderTable  # which loads pandas

        grouping = self._groupings[self._own_feature]
        return OrderTable(self._cells, fit, self._node, grouping, search, self._target, self._weight).steps()

    def _terms(self, scan: Scan) -> Terms:
        search = self._search_of(scan.feature)
        return replace(super()._terms(scan), extra_lambda=search.extra_lambda if search else 0.0)

    def exclusions(self) -> list[Expr]:
        """With anything else that is special to the model's own cut."""
        search = self._search_of(self._own_feature)
        remarks = [lift(f" {search.remark}")] if search and search.remark else []
        return [*remarks, *super().exclusions()]

    @property
    def _rank(self) -> int | None:
        return None if self.winner is None else int(self._found["rank"][self.keys.index(self.winner)])

    @property
    def finding(self) -> Expr:
        if self._rank is None:
            return join("The model cuts at ", self.winner_name)
        if self._rank == 1:
            return super().finding
        return join("The model's cut, ", self.winner_name, f", ranks {self._rank:,} of {self.count:,}")

    @property
    def _ranking(self) -> list[int]:
        """A screen has the model's cut, however low it ranks."""
        return sorted(super()._ranking, key=lambda line: not self._found["own"][line])

    @property
    def conclusion(self) -> str:
        return "" if self._rank in (1, None) else why_not_best(self._restraints)

    @property
    def _foremost_are(self) -> str:
        return super()._foremost_are if self._rank in (1, None) else "the model's cut and the best others,"

    def _sentence(self) -> Expr:
        node, criterion, found = self._cells.node.at(self._node), self._cells.criterion, self._found
        opening = join(
            "" if self._node == 1 else join("These are the rows where ", node.condition, ". "),
            "The model's cut, ",
            node.rule,
        )
        if self.winner is None:
            return join(opening, ", is not among these rows' candidates", self._why_not_listed())
        merit, rank, count = self.own[criterion.merit].at(self.winner), self._rank, self.count
        if rank == 1:
            tie = " It is a tie, which the model settled in its own way." if self.ties else ""
            return join(
                opening,
                f", has the {criterion.best_is} {criterion.score_name} of {count:,} candidates, ",
                merit,
                f".{tie}",
            )
        best = self.own[criterion.merit].at(self.keys[int(np.argmin(found["rank"]))])
        figures = join(
            f", ranks {rank:,} of {count:,}: its {criterion.score_name} is ", merit, ", and the best is ", best
        )
        return join(opening, figures, f". {why_not_best(self._restraints)}")

    def _why_not_listed(self) -> str:
        if self._search_of(self._own_feature):
            return f". {why_not_best(self._restraints)}"
        return ": it leaves too few of them on one side."

    def _rank_columns(self) -> list[Column]:
        return [Column(self.own.rank, "Rank", self._engine("rank"), kind=Kind.COUNT)]

    def _mark_columns(self) -> list[Column]:
        lines = zip(*map(self._engine, ("own", "tied", "rank", "score")), strict=True)
        marks = [
            "chosen" if own else "tied" if tied else "excluded" if math.isnan(score) else "best" * (rank == 1)
            for own, tied, rank, score in lines
        ]
        return [Column(self.own.mark, "", marks, kind=Kind.MARK)]


def why_not_best(restraints: Sequence[str]) -> str:
    if not restraints:
        return "The model rounds to float32, which can decide a close call, or it has a constraint that is not shown."
    return f"The model need not find the best: {'; '.join(restraints)}."
