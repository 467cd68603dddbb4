"""The cells of one round and of one of its trees: whether they run, and what the learner found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Ints
from tracer.document.model import Section, Step
from tracer.lessons.context import Context
from tracer.lessons.handles import (
    CONTINUE,
    FINAL_ROUND,
    KEPT,
    LEAF,
    CandidateColumns,
    GoalColumns,
    NodeColumns,
    learner_of,
    metrics_of,
    table_key,
)
from tracer.lessons.row_set import RowSet, row_sets
from tracer.lessons.rule_text import condition_of, visible
from tracer.maths.expr import Expr, Op, Pick, Ref, cases, guard, join, lift
from tracer.trace.rounds import REJECTIONS
from tracer.trees.criterion import Criterion
from tracer.trees.learner import Candidates, Draws, Fit, least
from tracer.trees.shape import Scan, scans_of
from tracer.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class RoundCells:
    context: Context
    number: int
    rows: RowSet  # the training rows that this round shows

    def key(self, name: str) -> str:
        return table_key(self.number, name)

    @property
    def sets(self) -> list[RowSet]:
        """The training and held-out rows that this round shows."""
        return [self.rows, *(rows.limited(self.context.plan.rows) for rows in row_sets(self.context)[1:])]

    @property
    def is_first(self) -> bool:
        return self.number == self.context.run.round_numbers[0]

    @property
    def runs(self) -> Expr:
        if self.is_first or not self.context.live:
            return self.context.inputs_ok
        return metrics_of(self.number - 1).next.eq(CONTINUE)

    @property
    def outcome(self) -> Ref:
        return learner_of(self.number).outcome

    @cached_property
    def is_kept(self) -> Expr:
        return self.outcome.eq(KEPT)

    @property
    def why_not_kept(self) -> Expr:
        if self.number in self.context.run.metrics_by_round:
            return self._only_tried
        return self._rejected

    @property
    def _rejected(self) -> Expr:
        reasons = [(self.outcome.eq(name), why) for name, why in self.context.why_stopped.items() if name in REJECTIONS]
        return join("This round is not kept. ", cases(reasons, ""))

    @property
    def _only_tried(self) -> Expr:
        best_by = visible(self.context.run.best_by)
        return join("This round was tried, and is not kept: round ", FINAL_ROUND, f" does best on {best_by}.")

    @property
    def is_in_model(self) -> bool:
        run = self.context.run
        return self.number in run.metrics_by_round and self.number <= run.final_round

    def section(self, steps: Sequence[Step], result: Expr) -> Section:
        """`result` sums up a round whose learner the method accepts."""
        if self.context.run.settings.returns_to_best:
            result = guard(self.number <= FINAL_ROUND, result, join(self._only_tried, " ", result))

        headline = cases([(self.outcome.eq(""), "This round does not run."), (self.is_kept, result)], self._rejected)
        key = f"round-{self.number}"
        steps = [replace(step, name=f"{key}/{step.name}") for step in steps]
        return Section(key, f"Round {self.number}", steps, headline, self.number)


def with_its_verdict(cells: RoundCells, section: Section) -> Section:
    """A round that is not kept opens by saying so, in its first table and on its first screen."""
    if cells.is_in_model or cells.context.live:  # a live sheet's headline says it, and follows the edits
        return section
    first = next(table for table in section.tables.values() if table.keys and table.shown)
    opened = replace(first, sentence=join(cells.why_not_kept, " ", first.sentence or ""))
    steps = [replace(step, blocks=[opened if own is first else own for own in step.blocks]) for step in section.steps]
    for place, step in enumerate(steps):
        if step.staging:
            steps[place] = step.staged(
                replace(step.staging, sentence=join(cells.why_not_kept, " ", step.staging.sentence))
            )
            break
    return replace(section, steps=steps)


def tree_key(round_number: int, for_class: int | None, name: str) -> str:
    return table_key(round_number, name if for_class is None else f"class{for_class}.{name}")


@dataclass(frozen=True, eq=False)
class TreeCells:
    """`fit` is None for a round that did not run, whose cells a live workbook keeps blank."""

    round: RoundCells
    criterion: Criterion
    fit: Fit | None
    draws: Draws | None = None
    for_class: int | None = None
    prefix: str = ""  # of its keys and names, where it is not the tree that the model keeps

    @property
    def context(self) -> Context:
        return self.round.context

    @property
    def rows(self) -> RowSet:
        return self.round.rows

    @property
    def tree(self) -> Tree | None:
        return self.fit.tree if self.fit else None

    def key(self, name: str) -> str:
        return tree_key(self.round.number, self.for_class, name)

    def step_name(self, name: str) -> str:
        """Within the round."""
        return name if self.for_class is None else f"class-{self.for_class + 1}/{name}"

    def alias(self, symbol: str) -> str:
        """What formulas call this tree's own figure, as in r_2."""
        return f"{symbol}_{self.round.number}" + ("" if self.for_class is None else f"_class{self.for_class + 1}")

    def title(self, text: str, step: int | None = None) -> str:
        """Where a round has a tree a class, it says whose this is."""
        if self.for_class is None:
            return self.context.numbered(text, step)
        whose = f"Class {self.context.class_names[self.for_class]}"
        return f"{whose}, step {step}. {text}" if step and not self.context.figures else f"{whose}. {text}"

    @cached_property
    def goal(self) -> GoalColumns:
        return GoalColumns(self.key("rows"))

    @cached_property
    def node(self) -> NodeColumns:
        return NodeColumns(self.key(f"{self.prefix}tree"))

    def candidates_of(self, node: int) -> CandidateColumns:
        return CandidateColumns(self.key(f"node{node}"))

    def route(self, rows: RowSet, stage: int) -> Ref:
        """A row's node after a stage of growth."""
        return Ref(self.key(f"{self.prefix}route.{rows.name}"), f"stage{stage}").called("node")

    def leaf_of(self, rows: RowSet) -> Ref:
        return self.route(rows, self.stages)

    def picked(self, stage: int) -> Ref:
        """The node that best-first growth splits at this stage."""
        return Ref(self.key("picks"), "node", stage)

    @property
    def is_leaf(self) -> Expr:
        return self.node.split.eq(LEAF)

    @property
    def stages(self) -> int:
        return self.context.nodes.stages if self.context.live or not self.tree else max(self.tree.stages, 1)

    @cached_property
    def node_keys(self) -> list[int]:
        """The nodes shown. Their positions in this list are their positions in the tree's arrays."""
        return self.tree.number[: self.context.plan.nodes].tolist() if self.tree else []

    @property
    def nodes_omitted(self) -> str:
        if not self.tree or len(self.node_keys) == len(self.tree):
            return ""
        return (
            f"These are the first {len(self.node_keys):,} of {len(self.tree):,} nodes. --max-nodes shows more, and "
            "--table splits -o splits.csv writes every split."
        )

    @property
    def node_slots(self) -> Sequence[int]:
        return self.context.nodes.all if self.context.live else self.node_keys

    @cached_property
    def searchable(self) -> list[int]:
        return [node for node in self.node_slots if node <= self.context.nodes.searchable_count]

    def per_node(self, formula: Callable[[int], Expr]) -> dict[int, Expr]:
        return {node: formula(node) for node in self.node_slots}

    def by_node(self, values: NDArray[Any] | Sequence[Any], leaves_only: bool = False) -> list[Any]:
        """The shown nodes' share of a per-node array."""
        assert self.tree is not None
        return ["" if leaves_only and not self.tree.is_leaf[i] else values[i] for i in range(len(self.node_keys))]

    def of_parent(self, column: Ref, node: int) -> Expr:
        if self.context.nodes.best_first:
            return Pick(column.span(*self.context.nodes.splittable_at(node // 2)), self.picked(node // 2))
        return column.at(node // 2)

    def _conditions(self, node: int) -> list[tuple[str, Ref, int]]:
        conditions = []
        if node > 1:
            conditions.append(("=", self.route(self.rows, self.context.nodes.stage_of(node)), node))
        if self.draws is not None and self.draws.rows is not None:
            conditions.append(("=", self.goal.sampled, 1))
        if self.rows.weight is not None:
            conditions.append((">", self.rows.given.weight, 0))
        return conditions

    def path_to(self, node: int) -> str:
        """Every condition on the way from the root to a node."""
        assert self.tree is not None
        conditions, place = [], self.node_keys.index(node)
        while place:
            conditions.append(condition_of(self.context.run, self.tree, place))
            place = self.tree.parent[place]
        return " and ".join(reversed(conditions))

    def in_node(self, node: int) -> tuple[Expr, ...]:
        """Which rows a node is fitted to, as conditions on whole columns."""
        return tuple(Op(sign, cell.span(), lift(value)) for sign, cell, value in self._conditions(node))

    def reaching(self, node: int) -> tuple[Expr, ...]:
        """Which rows reach a node, whether or not it was fitted to them."""
        return self.in_node(node)[:1] if node > 1 else ()

    def row_in_node(self, node: int) -> tuple[Expr, ...]:
        """The same conditions, on one row."""
        return tuple(Op(sign, cell, lift(value)) for sign, cell, value in self._conditions(node))

    def features_of(self, node: int) -> list[int]:
        if self.draws is None:
            return list(range(len(self.context.data.features)))
        return np.flatnonzero(self.draws.features(np.array([node]))[0]).tolist()

    def scans_of(self, node: int) -> list[Scan]:
        drawn = self.features_of(node)
        return [scan for scan in scans_of(self.context.data.features) if scan.feature in drawn]

    @cached_property
    def candidates(self) -> dict[int, Candidates]:
        """By node, those that are shown."""
        if self.fit is None:
            return {}
        most = self.context.plan.candidates
        parts = list(
            self.context.run.learner.candidates(self.fit, len(self.node_keys), partial(least, most) if most else None)
        )
        if not parts:
            return {}
        whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        found = {}
        for node in sorted(set(whole["node"].tolist())):
            which = np.flatnonzero(whole["node"] == node)
            if most and whole["count"][which[0]] > most:  # the node's own cut is kept, and all are listed from the best
                which = which[np.lexsort((whole["score"][which], ~whole["own"][which]))[:most]]
                which = which[best_first({name: values[which] for name, values in whole.items()})]
            found[self.node_keys[node]] = {name: values[which] for name, values in whole.items()}
        return found


def best_first(found: Candidates) -> Ints:
    """The order of some candidates. Those of a fitted model's tree come with their ranks."""
    if "rank" in found:
        return np.lexsort((~found["own"], found["rank"]))
    return np.lexsort((found["score"], ~found["tied"], ~found["own"]))
