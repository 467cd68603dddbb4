"""Picks out the part of a document that --round and --table ask for."""

from dataclasses import replace

from tracer.data import saved
from tracer.document.model import Block, Document, Step, Table
from tracer.errors import TracerError
from tracer.sheets.handles import SUMMARY
from tracer.sheets.plan import View
from tracer.sheets.split_list import SPLITS


def select(document: Document, view: View) -> Document:
    """A live document stays whole; any other also drops its empty tables."""
    if document.live:
        return document
    sections = []
    for section in document.sections:
        kept = [[block for block in step.blocks if _is_wanted(document, block, view)] for step in section.steps]
        if any(kept) and view.round in (None, section.round):
            sections.append(replace(section, steps=[Step(blocks) for blocks in kept if blocks]))
    if not sections:
        where, other = ("This run", "") if view.round is None else (f"Round {view.round}", " or --round")
        raise TracerError(f"{where} has no {view.table} table. Change --table{other}.")
    if all(section.key != "data" for section in sections):
        first, *rest = sections[0].steps
        sections[0] = replace(sections[0], steps=[_marked_as_ours(first), *rest])
    return replace(document, sections=sections)


def _marked_as_ours(step: Step) -> Step:
    """So that the tables in a workbook of this are never taken for data."""
    first, *rest = step.blocks
    return Step([replace(first, name=saved.SHORTENED), *rest]) if isinstance(first, Table) else step


def _is_wanted(document: Document, block: Block, view: View) -> bool:
    if not isinstance(block, Table):
        return view.table is None
    if not block.keys or not block.shown:
        return False
    if view.table == "summary" and view.round is None:
        return block.key == SUMMARY.table
    if view.table == "splits" and view.round is None and SPLITS.table in document.tables:
        return block.key == SPLITS.table
    return view.table in (None, block.topic)
