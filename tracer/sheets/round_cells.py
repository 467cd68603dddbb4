"""One round's cells, by name, and what the engine found in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.document.expr import Expr, Ref, Span
from tracer.sheets.context import Context, RowSet, fact
from tracer.trace.run import Round, Step
from tracer.trees.criterion import Criterion
from tracer.trees.sampling import Draws
from tracer.trees.search import Candidates, least
from tracer.trees.tree import Tree

KEPT, CONTINUE, LEAF = "kept", "continue", "leaf"


def table_key(round_number: int, name: str) -> str:
    return f"round{round_number}.{name}"


@dataclass(frozen=True)
class RoundCells:
    """`step` is None for a round that did not run, whose cells a live workbook keeps blank."""

    context: Context
    number: int
    first: bool
    step: Step[Round] | None
    criterion: Criterion
    draws: Draws | None
    rows: RowSet  # the training rows that this round shows

    def key(self, name: str) -> str:
        return table_key(self.number, name)

    def row(self, column: str) -> Ref:
        """In the table of what the tree is fitted to."""
        return Ref(self.key("rows"), column)

    def node(self, column: str, number: int | None = None) -> Ref:
        return Ref(self.key("tree"), column, number)

    def candidate(self, node: int, column: str) -> Ref:
        return Ref(self.key(f"node{node}"), column)

    def route(self, rows: RowSet, stage: int) -> Ref:
        return Ref(self.key(f"route.{rows.name}"), f"stage{stage}")

    @property
    def runs(self) -> Expr:
        if self.first or not self.context.live:
            return self.context.inputs_ok
        return fact(table_key(self.number - 1, "fit"), "next").eq(CONTINUE)

    @property
    def outcome(self) -> Ref:
        """KEPT, or the reason why the learner was not."""
        return fact(self.key("learner"), "outcome")

    @property
    def is_kept(self) -> Expr:
        return self.outcome.eq(KEPT)

    @property
    def kept(self) -> bool:
        return self.step is not None and self.step.round.kept

    @property
    def tree(self) -> Tree | None:
        return self.step.round.tree if self.step else None

    @property
    def stages(self) -> int:
        return self.context.nodes.stages if self.context.live or not self.tree else max(int(self.tree.stage[-1]), 1)

    @cached_property
    def node_keys(self) -> list[int]:
        """The nodes shown. Their positions in this list are their positions in the tree's arrays."""
        return self.tree.number[: self.context.plan.nodes].tolist() if self.tree else []

    @property
    def node_slots(self) -> Sequence[int]:
        return self.context.nodes.all if self.context.live else self.node_keys

    @cached_property
    def searchable(self) -> list[int]:
        return [node for node in self.node_slots if node <= self.context.nodes.searchable_count]

    def by_node(self, values: NDArray[Any] | Sequence[Any], leaves_only: bool = False) -> list[Any]:
        """The shown nodes' share of a per-node array."""
        assert self.tree is not None
        return ["" if leaves_only and not self.tree.is_leaf[i] else values[i] for i in range(len(self.node_keys))]

    def _conditions(self, node: int) -> list[tuple[Ref, str, int]]:
        conditions = []
        if node > 1:
            conditions.append((self.route(self.rows, self.context.nodes.stage_of(node)), "=", node))
        if self.draws is not None and self.draws.rows is not None:
            conditions.append((self.row("sampled"), "=", 1))
        if self.rows.weight is not None:
            conditions.append((self.rows.cell("weight"), ">", 0))
        return conditions

    def in_node(self, node: int) -> tuple[Expr, ...]:
        """Which rows a node is fitted to, as conditions on whole columns."""
        return tuple(_compare(cell.span(), sign, value) for cell, sign, value in self._conditions(node))

    def row_in_node(self, node: int) -> tuple[Expr, ...]:
        """The same conditions, on one row."""
        return tuple(_compare(cell, sign, value) for cell, sign, value in self._conditions(node))

    def features_of(self, node: int) -> list[int]:
        if self.draws is None:
            return list(range(len(self.context.data.features)))
        return np.flatnonzero(self.draws.features(np.array([node]))[0]).tolist()

    @cached_property
    def candidates(self) -> dict[int, Candidates]:
        """By node, those that are shown, derived again by the search that chose the split."""
        if self.step is None:
            return {}
        most, found = self.context.plan.candidates, {}
        for stage in self.context.run.grower.stages(self.step.goal, self.draws):
            wanted = len(self.node_keys) - int(stage.searched[0])
            if wanted <= 0:
                break
            parts = (
                list(stage.search.candidates(wanted, partial(least, most) if most else None)) if stage.search else []
            )
            level = {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
            for slot in np.unique(level.get("slot", np.arange(0))).tolist():
                which = np.flatnonzero(level["slot"] == slot)
                if most:
                    which = np.sort(which[np.lexsort((level["score"][which], ~level["best"][which]))[:most]])
                found[self.node_keys[stage.searched[slot]]] = {name: values[which] for name, values in level.items()}
        return found


def _compare(cells: Ref | Span, sign: str, value: int) -> Expr:
    return cells.eq(value) if sign == "=" else cells > value
