"""One row's way through every tree, and what each tree adds to its score."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.handles import Columns
from tracer.document.model import LINES_OF_AN_EXCERPT, Column, Kind, Step, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.lessons.context import Context
from tracer.lessons.questions.ensemble import Ensemble
from tracer.lessons.questions.path import path_of
from tracer.lessons.questions.row import ExplainedRow
from tracer.lessons.questions.waterfalls import rounds_waterfall
from tracer.maths.expr import lift
from tracer.trace.run import Chunk

_OWN = Columns("explain")
_MOST_LINES = 200


class Lines(NamedTuple):
    """First the start of each score, and then a line a tree."""

    round: Ints
    code: Ints  # of the score that the line moves
    contribution: Floats
    score: Floats  # that score, so far


@dataclass(frozen=True, eq=False)
class ByTree:
    ensemble: Ensemble
    row: ExplainedRow

    @cached_property
    def _leaves(self) -> Ints:
        """By tree, as a node of the forest."""
        forest = self.ensemble.forest
        return np.flatnonzero(forest.reached(self.row.x) & forest.nodes.is_leaf)

    @cached_property
    def _start(self) -> Floats:
        return self.ensemble.run.start_score(1, self.row.base_margin).ravel()

    @cached_property
    def lines(self) -> Lines:
        ensemble, start = self.ensemble, self._start
        steps = ensemble.steps[:, self._leaves]
        outputs = np.abs(steps).argmax(axis=0)  # of a vote among many classes, the one that gets it
        added = steps[outputs, np.arange(len(outputs))] if ensemble.is_sum else self._moves_of_a_median()

        codes = np.append(np.arange(len(start)), ensemble.first_scores + outputs)
        contributions = np.append(start, added)
        scores = np.empty(len(codes))
        for code in range(len(start)):
            scores[codes == code] = contributions[codes == code].cumsum()
        return Lines(np.append(np.zeros(len(start), dtype=np.intp), ensemble.numbers), codes, contributions, scores)

    def _moves_of_a_median(self) -> Floats:
        tally, scores = self.ensemble.run.tally(1), [self._start[0]]
        for member, leaf in zip(self.ensemble.members, self._leaves - self.ensemble.forest.roots, strict=True):
            tally.add(member, np.array([leaf]))
            scores.append(tally.score[0])
        return np.diff(scores)

    @property
    def score(self) -> Floats:
        """The final one, shaped as a run's scores are."""
        scores = [self.lines.score[self.lines.code == code][-1] for code in range(len(self._start))]
        return np.reshape(scores, self.ensemble.run.start.shape)

    def _leaves_of(self, lines: Iterable[int]) -> list[int | None]:
        """None for a start."""
        leaves = [None] * len(self._start) + self._leaves.tolist()
        return [leaves[line] for line in lines]

    def _leaf_numbers(self, lines: Iterable[int]) -> list[int | None]:
        numbers = self.ensemble.forest.nodes.number
        return [None if leaf is None else int(numbers[leaf]) for leaf in self._leaves_of(lines)]

    def _paths(self, lines: Iterable[int], in_full: bool = False) -> list[str]:
        run, nodes, x = self.ensemble.run, self.ensemble.forest.nodes, self.row.x
        leaves = self._leaves_of(lines)
        return ["the start" if leaf is None else path_of(run, nodes, leaf, x, in_full) for leaf in leaves]

    def chunk(self) -> Chunk:
        run, lines = self.ensemble.run, self.lines
        every = range(len(lines.round))
        classes = {"class": run.data.labels(lines.code)} if run.start.ndim > 1 else {}
        return {
            "round": lines.round,
            **classes,
            "path": np.array(self._paths(every, in_full=True), dtype=object),
            "leaf": np.array(self._leaf_numbers(every)),
            "contribution": lines.contribution,
            "score": lines.score,
        }

    def step(self, context: Context, code: int) -> Step:
        """The screen is about the score that `code` picks."""
        lines, name = self.lines, self.row.title
        table, is_own = self._table(context, code), lines.code == code
        figure = rounds_waterfall(context, name, code, lines.round[is_own], lines.score[is_own])
        keys = [key for key in table.keys if is_own[key - 1]]
        ranked = " Those that move it most are listed." if len(keys) > LINES_OF_AN_EXCERPT else ""
        staging = Staging(
            f"What each tree does for {name}",
            sentence=f"Each tree sends the row to one leaf, which moves the row's score.{ranked}",
            notes="Follow the bars from left to right. Ask which tree mattered most, and which of its rules did.",
            exhibit=Exhibit(table.key, left_out=["leaf", "class"], spare=[["score"], ["path"]], rows=keys),
            figures=[figure],
        )
        return step("explain/trees", table, figure).staged(staging)

    def _table(self, context: Context, code: int) -> Table:
        lines = self.lines
        size = np.where(lines.round > 0, np.abs(lines.contribution), 0)
        by_claim = np.lexsort((-size, lines.code != code))
        is_start = np.arange(len(size)) < len(self._start)
        shown = np.sort(by_claim[np.argsort(~is_start[by_claim], kind="stable")][:_MOST_LINES])
        keys, is_whole = (shown + 1).tolist(), len(shown) == len(size)

        def column(key: str, heading: str, values: Iterable[Any], kind: Kind, formula: Any = None) -> Column:
            cells = ["" if value is None else value for value in values]
            return Column(_OWN[key].called(heading.lower()), heading, cells, formula, kind)

        has_classes = len(self._start) > 1
        running = dict.fromkeys(
            keys[1:] if is_whole and not has_classes else (), _OWN["score"].above + _OWN["contribution"]
        )
        columns = [
            column("round", "Round", lines.round[shown], Kind.COUNT),
            column("contribution", "Contribution", lines.contribution[shown], Kind.NUMBER),
            column("score", "Score so far", lines.score[shown], Kind.NUMBER, running),
            column("leaf", "Leaf", self._leaf_numbers(shown), Kind.COUNT),
            column("path", "Path", self._paths(shown), Kind.TEXT),
        ]
        if has_classes:
            columns.insert(1, column("class", "Class", context.label_values(lines.code[shown]), Kind.LABEL))
        omitted = (
            f"Of {len(size):,} lines, these are the {len(shown):,} that move the score most. "
            "--table explain -o x.csv writes them all."
        )
        return Table(
            _OWN.table,
            f"The way of {self.row.title}",
            columns,
            keys,
            sentence=lift(
                "Each tree sends the row to one leaf. Its contribution is how far that moves the row's score."
            ),
            omitted="" if is_whole else omitted,
            count=len(size),
            foremost=(by_claim[np.isin(by_claim, shown)] + 1).tolist(),
            topic="explain",
        )
