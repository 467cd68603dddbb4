"""Every round's tree in one list, for a document that does not show every round."""

from itertools import islice

import numpy as np

from tracer.document.expr import lift
from tracer.document.model import Column, Kind, Section, Table
from tracer.document.numbers import precision_for
from tracer.errors import counted
from tracer.methods.adaboost.loop import AdaRound
from tracer.methods.gradient.loop import GbmRound
from tracer.sheets.context import Context
from tracer.sheets.rule_text import rules

SPLITS = "splits"
_MOST_SPLITS = 1_000


def trees_section(context: Context) -> Section:
    run = context.run
    every_split = (
        (record, node) for record in run.kept for node in np.flatnonzero(~record.tree.is_leaf)[: context.plan.nodes]
    )
    shown = list(islice(every_split, _MOST_SPLITS))
    count = sum(len(record.tree) // 2 for record in run.kept)

    def side(offset: int) -> list[str]:
        return [_destination(context, record, record.tree.left[node] + offset) for record, node in shown]

    columns = [
        Column("round", "Round", [record.number for record, _ in shown], kind=Kind.COUNT),
        Column("node", "Node", [record.tree.number[node] for record, node in shown], kind=Kind.COUNT),
        Column(
            "rule",
            "Split",
            [rules(run.data, r.tree, node, context.shape.observed)[0] for r, node in shown],
            kind=Kind.TEXT,
        ),
        Column("yes", "If yes", side(0), kind=Kind.TEXT),
        Column("no", "If no", side(1), kind=Kind.TEXT),
    ]
    omitted = f"These are {len(shown):,} of the {count:,} splits. --table splits -o splits.csv writes them all."
    table = Table(
        SPLITS,
        "The splits",
        columns,
        range(1, len(shown) + 1),
        sentence=lift("Each line is one split, and where it sends a row."),
        omitted=omitted if len(shown) < count else "",
        topic="splits",
    )
    return Section(
        "trees", "Trees", [table], lift(f"{counted(len(run.kept), 'tree')}, with {counted(count, 'split')} in all.")
    )


def _destination(context: Context, record: AdaRound | GbmRound, node: int) -> str:
    return leaf_text(context, record, node) if record.tree.is_leaf[node] else f"node {record.tree.number[node]}"


def leaf_text(context: Context, record: AdaRound | GbmRound, node: int) -> str:
    if isinstance(record, AdaRound):
        return f"predict {context.class_names[record.votes[node]]}"
    value = float(record.values[node])
    return f"value {precision_for([value]).text(value)}" if value == value else "no value"
