"""The steps that show how one tree is found: each node's candidates, and then the tree."""

from collections.abc import Callable
from dataclasses import dataclass

from tracer.document.model import Step, step
from tracer.lessons.cells import TreeCells
from tracer.lessons.figures.rows import Scatter
from tracer.lessons.figures.trees import cut_figure, scores_figure, tree_figure
from tracer.lessons.staging.rounds import search_staging
from tracer.lessons.tables.candidates import CandidateTable
from tracer.lessons.tables.nodes import NodeTable, NodeWorking
from tracer.lessons.tables.routes import route_table


@dataclass(frozen=True, eq=False)
class TreeParts:
    """What a method supplies for them."""

    candidate_table: Callable[[int], CandidateTable]  # from a node's number
    working: NodeWorking
    leaf_text: Callable[[int], str]  # from a leaf's position in the tree's arrays
    scatter: Callable[[int], Scatter]  # from a feature: the rows that the tree is fitted to


def search_name(node: int) -> str:
    return "candidates" if node == 1 else f"candidates-node-{node}"


def tree_steps(cells: TreeCells, first: int, parts: TreeParts, name: str = "tree") -> list[Step]:
    """They are numbered from `first`, and `name` is the last one's."""
    searched = cells.searchable if cells.context.live else list(cells.candidates)
    candidates = {node: parts.candidate_table(node) for node in searched}
    steps = []
    for node, table in candidates.items():
        figures = [cut_figure(cells, node, parts.scatter), scores_figure(cells) if node == 1 else None]
        tables = table.tables(first if node == 1 else None)
        staging = search_staging(cells, node, table, tables[0], parts.scatter) if cells.context.figures else None
        steps += table.earlier_steps()
        steps.append(step(cells.step_name(search_name(node)), *tables, *figures).staged(staging))
    nodes = NodeTable(cells, candidates, parts.working).tables(first + 1)
    routes = [route_table(cells, rows) for rows in cells.round.sets]
    return [
        *steps,
        step(
            cells.step_name(name),
            *nodes,
            *routes,
            tree_figure(cells, parts.leaf_text, parts.working.title.lower() or "the tree"),
        ),
    ]
