"""In a live workbook, a new row that the reader types, and its way through every tree."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

from tracer.document.handles import Columns, Handle
from tracer.document.model import Column, Kind, Step, Table, facts, step
from tracer.lessons.cells import tree_key
from tracer.lessons.context import Context
from tracer.lessons.handles import FINAL_ROUND, KEPT, NodeColumns, learner_of
from tracer.lessons.live.point_reader import POINT, point_tables
from tracer.lessons.tables.predictions import score_cells, winner_formula
from tracer.lessons.tables.routes import next_node
from tracer.maths.expr import OWN_GUARD, Const, Expr, Operand, Pick, Ref, added, guard, join, lift
from tracer.maths.functions import COUNT, every
from tracer.trace.metrics import PredictionColumns


class WayColumns(Columns):
    """A line a tree."""

    round = Handle()
    tree = Handle()
    rule = Handle()
    says = Handle()  # the leaf's vote or value

    def node(self, stage: int) -> Ref:
        return self[f"stage{stage}"]


WAY = WayColumns("point.way")
ANSWER = PredictionColumns("point.answer", 1)


@dataclass(frozen=True, eq=False)
class TreeLine:
    key: int
    round: int
    for_class: int | None

    @property
    def nodes(self) -> NodeColumns:
        return NodeColumns(tree_key(self.round, self.for_class, "tree"))


class TryAPoint(ABC):
    """Its cells are empty at first, so every figure here comes from the formulas."""

    score_name: str
    how_leaves_combine: str  # before "its prediction"

    def __init__(self, context: Context) -> None:
        self.context, run = context, context.run
        trees = product(run.settings.numbers, run.tree_classes)
        self.lines = [TreeLine(key, *tree) for key, tree in enumerate(trees, start=1)]

    @abstractmethod
    def leaf_columns(self, leaf: Ref) -> list[Column]:
        """What the point's leaf says, and the like."""

    @abstractmethod
    def score_columns(self) -> list[Column]:
        """What each tree's line has towards the score."""

    @abstractmethod
    def score_formula(self, score: int) -> Expr: ...

    def answer_columns(self, scores: Sequence[Ref]) -> list[Column]:
        """Any that come between the scores and the class."""
        return []

    def class_columns(self, scores: Sequence[Ref]) -> list[Column]:
        winner = winner_formula(self.context, scores)
        return self.context.aside(Column(ANSWER.predicts, "Predicted class", None, winner, Kind.LABEL))

    def by_line(self, formula: Callable[[TreeLine], Expr]) -> dict[int, Expr]:
        return {line.key: formula(line) for line in self.lines}

    def step(self) -> Step:
        outcome = f"Each tree sends this point to a leaf, and {self.how_leaves_combine} its prediction."
        return step("try-a-point", *point_tables(self.context, outcome), self._way(), self._answer())

    def scores(self, own: Columns) -> list[Ref]:
        return [own.cell(cell.column, cell.symbol) for cell in score_cells(self.context, ANSWER)]

    def _way(self) -> Table:
        context, stages = self.context, range(1, self.context.nodes.stages + 1)

        def number(line: TreeLine) -> Expr:
            is_accepted = learner_of(line.round).outcome.eq(KEPT)
            return guard(every(POINT.ready.eq(1), line.round <= FINAL_ROUND, is_accepted), line.round)

        columns = [Column(WAY.round, "Round", None, self.by_line(number), Kind.COUNT, guard=OWN_GUARD)]
        if len(context.run.tree_classes) > 1:
            classes = self.by_line(lambda line: context.classes[line.for_class or 0])
            columns.append(Column(WAY.tree, "Tree for", None, classes, Kind.LABEL))
        for stage in stages:
            nodes = self.by_line(partial(self._node_after, stage))
            columns.append(Column(WAY.node(stage), f"Node {stage}", None, nodes, Kind.COUNT, working=True))
        columns += [*self.leaf_columns(WAY.node(stages[-1])), *self.score_columns()]
        # It comes last, so that it can run on to the right.
        columns.append(Column(WAY.rule, "Rule met", None, self.by_line(self._rule), Kind.TEXT))
        slots = [line.key for line in self.lines]
        return Table(WAY.table, "", columns, (), slots, guard=WAY.round.ne(""), topic="final", folds=False)

    def _node_after(self, stage: int, line: TreeLine) -> Expr:
        picked = Ref(tree_key(line.round, line.for_class, "picks"), "node", stage)
        at = Const(1) if stage == 1 else WAY.node(stage - 1)
        return next_node(self.context, line.nodes, picked, POINT.x, at, stage)

    def _rule(self, line: TreeLine) -> Expr:
        """The condition of each node that the point moves to."""
        conditions = line.nodes.condition.span()
        parts: list[Operand] = [Pick(conditions, WAY.node(1))]
        for stage in range(2, self.context.nodes.stages + 1):
            node = WAY.node(stage)
            parts.append(guard(node.ne(WAY.node(stage - 1)), join(" and ", Pick(conditions, node))))
        return join(*parts)

    def _answer(self) -> Table:
        context, scores = self.context, self.scores(ANSWER)
        columns = [
            Column(cell, self.score_name, None, self.score_formula(index), working=len(scores) > 1)
            for index, cell in enumerate(scores)
        ]
        columns += self.answer_columns(scores)
        if context.labels:
            columns += self.class_columns(scores)
        return facts(ANSWER.table, "", columns, present=False, guard=POINT.ready.eq(1), topic="final", folds=False)


class SummedPoint(TryAPoint):
    how_leaves_combine = "what the leaves say adds up to"

    @abstractmethod
    def step_of(self, line: TreeLine, score: int) -> Expr | None:
        """What this tree adds to one of the point's scores, if anything."""

    @abstractmethod
    def start(self, score: int) -> Expr | None: ...

    def score_columns(self) -> list[Column]:
        scores, so_far = self.scores(WAY), f"{self.score_name} so far"
        headings, group = ([so_far], "") if len(scores) == 1 else (self.context.class_names, f"{so_far}, for")
        return [
            Column(cell, headings[index], None, self.by_line(partial(self._running_sum, index)), group=group)
            for index, cell in enumerate(scores)
        ]

    def _running_sum(self, score: int, line: TreeLine) -> Expr:
        before = self.start(score) if line.key == 1 else self.scores(WAY)[score].above
        terms = [term for term in (before, self.step_of(line, score)) if term is not None]
        return added(terms) if terms else lift(0)

    def score_formula(self, score: int) -> Expr:
        trees = COUNT(WAY.round.span())
        return guard(trees > 0, Pick(self.scores(WAY)[score].span(), trees), self.start(score) or 0)
