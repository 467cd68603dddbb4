"""A run's trees as one forest, with what the questions need to know of each node."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints
from tracer.trace.rounds import Member, Round
from tracer.trace.run import AnyRun
from tracer.trees.forest import Forest
from tracer.trees.learner import Fit
from tracer.trees.shapley import TreeGame

Later = Callable[[], AnyRun]


class Ensemble:
    """Nothing in it depends on the row that is explained, so one serves every row."""

    def __init__(self, run: AnyRun, rounds: Sequence[Round] | None = None, whole: Later | None = None) -> None:
        """By default, of the rounds that the model predicts with. A run that only scores comes with its `whole`."""
        self.run = run
        self._whole = whole or (lambda: run)
        self._rounds = run.ensemble if rounds is None else rounds
        self.members = [member for record in self._rounds for member in record.members]
        self.numbers = np.array([record.number for record in self._rounds for _ in record.members], dtype=np.intp)

    @property
    def is_sum(self) -> bool:
        return self.run.tally(0).is_sum

    @cached_property
    def forest(self) -> Forest:
        return Forest.of([member.tree for member in self.members])

    @cached_property
    def steps(self) -> Floats:
        """(outputs, nodes). A learner that votes among many classes has an output for each, and any other has one."""
        steps = [np.atleast_2d(member.steps) for member in self.members]
        return np.concatenate(steps, axis=1) if steps else np.zeros((1, 0))

    @cached_property
    def first_scores(self) -> Ints:
        """By tree, the position of the score that its first output is added to."""
        return np.array([member.for_class or 0 for member in self.members], dtype=np.intp)

    @cached_property
    def columns(self) -> Ints:
        """By node, the model's own column that it tests. A pipeline may make several of one feature."""
        return self._joined([member.grown.stored("columns", member.grown.feature) for member in self.members], np.intp)

    @cached_property
    def covers(self) -> Floats:
        """By node, the weight of the rows that it was fitted to."""
        return self._by_node("cover", lambda fit: fit.node_sums(fit.goal.weight))

    @cached_property
    def gains(self) -> Floats:
        return np.maximum(self._by_node("gains", lambda fit: fit.gains), 0)

    @cached_property
    def game(self) -> TreeGame:
        return TreeGame(self.forest, self.covers, self.columns)

    def _by_node(self, name: str, work_out: Callable[[Fit], Floats]) -> Floats:
        """A fitted model stores these figures. The run is replayed for any that it lacks, and for all of our own."""
        trees = [member.grown for member in self.members]
        stored = self._joined([tree.stored(name, np.full(len(tree), np.nan)) for tree in trees], float)
        if not np.isnan(stored).any():
            return stored
        replay = islice(self._whole().replay(), len(self._rounds))
        worked_out = self._joined([work_out(fit) for worked in replay for fit in worked.fits], float)
        return np.where(np.isnan(stored), worked_out, stored)

    def _joined(self, of_grown_trees: Sequence[Any], kind: type) -> NDArray[Any]:
        parts = map(_after_pruning, self.members, of_grown_trees)
        return np.concatenate([np.empty(0), *parts]).astype(kind)


def _after_pruning(member: Member, by_node: NDArray[Any]) -> NDArray[Any]:
    if len(member.tree) == len(by_node):
        return by_node
    return by_node[np.isin(member.grown.number, member.tree.number)]
