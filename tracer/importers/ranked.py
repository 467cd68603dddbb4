"""The candidates of a fitted model's node, among which its own cut need not be the best."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tracer.document.model import Column, Kind
from tracer.lessons.tables.candidates import CandidateTable
from tracer.maths.expr import Expr, join


class RankedCandidates(CandidateTable):
    """The model's cut, wherever it stands among those that the rows allow."""

    def __init__(self, *arguments: Any, restraints: Sequence[str]) -> None:
        super().__init__(*arguments)
        self._restraints = restraints

    @property
    def finding(self) -> Expr:
        if self.winner is None:
            return join("The model cuts at ", self.winner_name)
        rank = int(self._found["rank"][self.keys.index(self.winner)])
        return (
            super().finding
            if rank == 1
            else join("The model's cut, ", self.winner_name, f", ranks {rank:,} of {self.count:,}")
        )

    def _sentence(self) -> Expr:
        node, criterion, found = self._cells.node.at(self._node), self._cells.criterion, self._found
        opening = join(
            "" if self._node == 1 else join("These are the rows where ", node.condition, ". "),
            "The model's cut, ",
            node.rule,
        )
        if self.winner is None:
            return join(opening, ", is not among these rows' candidates: it leaves too few of them on one side.")
        line, merit = self.keys.index(self.winner), self.own[criterion.merit].at(self.winner)
        rank, count = int(found["rank"][line]), int(found["count"][line])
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
