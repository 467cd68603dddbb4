"""The steps that show how one tree is found: each node's candidates, and then the tree."""

from collections.abc import Callable

from tracer.document.model import Step, step
from tracer.sheets.candidate_table import CandidateTable
from tracer.sheets.node_table import NodeTable, NodeWorking
from tracer.sheets.routes import route_table
from tracer.sheets.tree_cells import TreeCells
from tracer.sheets.tree_figures import scores_figure, tree_figure


def tree_steps(
    cells: TreeCells,
    first: int,
    candidate_table: Callable[[int], CandidateTable],
    working: NodeWorking,
    leaf_text: Callable[[int], str],
) -> list[Step]:
    """They are numbered from `first`. `leaf_text` takes a leaf's position in the tree's arrays."""
    searched = cells.searchable if cells.context.live else list(cells.candidates)
    candidates = {node: candidate_table(node) for node in searched}
    steps = [
        step(*table.tables(first), scores_figure(cells)) if node == 1 else step(*table.tables(None))
        for node, table in candidates.items()
    ]
    nodes = NodeTable(cells, candidates, working).tables(first + 1)
    routes = [route_table(cells, rows) for rows in cells.round.sets]
    return [*steps, step(*nodes, *routes, tree_figure(cells, leaf_text))]
