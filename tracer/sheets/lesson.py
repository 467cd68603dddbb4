"""Puts a run's sections together as a Document, and picks out the part that was asked for."""

from collections.abc import Iterator
from dataclasses import replace

from tracer.data import saved
from tracer.document.figures import Chart, Figure
from tracer.document.model import Block, Document, Paragraph, Section, Table
from tracer.errors import TracerError
from tracer.methods.adaboost.loop import AdaRun, AdaStep
from tracer.methods.adaboost.round_tables import AdaRoundTables
from tracer.methods.gradient.loop import GbmRun, GbmStep
from tracer.methods.gradient.round_tables import GbmRoundTables
from tracer.methods.gradient.start_tables import start_section
from tracer.sheets import model_figures as pictures
from tracer.sheets.context import Context
from tracer.sheets.data_sheet import data_section
from tracer.sheets.final_table import WEIGHTS, FinalTables
from tracer.sheets.overview import SUMMARY, method_line, overview_section
from tracer.sheets.plan import Plan, View
from tracer.sheets.round_cells import table_key
from tracer.sheets.rule_text import visible
from tracer.sheets.split_list import SPLITS, trees_section
from tracer.trace.story import AnyRun, Story, algorithm_name
from tracer.trace.tidy import round_numbers

# Drawing is the slow part of a page, so only the first few rounds and the last are drawn.
_ROUNDS_DRAWN, _ROUNDS_DRAWN_ON_BIG_RUNS = 9, 3


def build_document(run: AnyRun, story: Story, plan: Plan, figures: bool, focus: int | None = None) -> Document:
    """`focus` is a round that must have its figures."""
    context = Context(run, plan)
    first_few = plan.rounds[: _ROUNDS_DRAWN_ON_BIG_RUNS if plan.rows else _ROUNDS_DRAWN]
    drawn = ({*first_few, plan.rounds[-1]} if focus is None else {focus}) if figures else set()
    final_tables = FinalTables(context)
    final = final_tables.section()
    weights = [block for block in final.blocks if isinstance(block, Table) and block.key == WEIGHTS]
    overview = overview_section(
        context, story, {c.key: c.heading for table in weights for c in table.columns if c.group}
    )
    if figures and run.metrics_by_round:
        overview = _with_figures(overview, {SUMMARY: pictures.curves_figure(context)})
        if model := pictures.model_figure(context, None):
            final = _with_figures(final, {"final.train": replace(model, title=f"The final ensemble: {model.title}")})
        if isinstance(run, AdaRun):
            history = final_tables.weight_history(run)
            final = _with_figures(final, {WEIGHTS: pictures.weights_figure(final_tables.sets[0], history)})
    sections = [overview, data_section(context, story), *_round_sections(context, drawn), final]
    if not set(round_numbers(run)) <= set(plan.rounds):
        sections.insert(2, trees_section(context))
    blocks = [block for section in sections for block in section.blocks]
    return Document(
        title=f"{algorithm_name(run)}, step by step",
        method=method_line(context),
        credit=visible(story.credit),
        sections=sections,
        live=plan.live,
        fixed=_what_is_fixed(context) if plan.live else visible(plan.why_not_live),
        tables={block.key: block for block in blocks if isinstance(block, Table)},
    )


def _round_sections(context: Context, drawn: set[int]) -> Iterator[Section]:
    run, waiting = context.run, list(context.plan.rounds)
    if isinstance(run, GbmRun) and run.settings.init != "tree" and waiting[0] == 0:
        yield start_section(context, run)
        del waiting[0]
    steps = run.steps()
    for number in waiting:
        step = next((step for step in steps if step.round.number == number), None)
        if isinstance(run, AdaRun):
            section = AdaRoundTables(context, run, number, step if isinstance(step, AdaStep) else None).section()
        else:
            section = GbmRoundTables(context, run, number, step if isinstance(step, GbmStep) else None).section()
        if step and number in drawn:
            found = pictures.round_figures(context, step)
            section = _with_figures(section, {table_key(number, name): figure for name, figure in found.items()})
        yield section


def _with_figures(section: Section, after: dict[str, Figure]) -> Section:
    blocks: list[Block] = []
    for block in section.blocks:
        blocks += [block, after[block.key]] if isinstance(block, Table) and block.key in after else [block]
    return replace(section, blocks=blocks)


def _what_is_fixed(context: Context) -> str:
    fixed = ["the options under “Made with”, other than those in yellow", "the number of rows"]
    if context.labels or any(feature.categories for feature in context.data.features):
        fixed.append("the lists of classes and categories")
    if context.data.held_out:
        fixed.append("which rows are held out")
    if isinstance(context.run, GbmRun) and context.run.settings.sampling.is_on:
        fixed.append("the rows and features drawn")
    return "; ".join(fixed)


def select(document: Document, view: View) -> Document:
    """Only what --round and --table ask for. A live document stays whole; any other drops its empty tables."""
    if document.live:
        return document
    sections = []
    for section in document.sections:
        blocks = [block for block in section.blocks if _is_wanted(document, section, block, view)]
        if blocks and view.round in (None, section.round):
            sections.append(replace(section, blocks=blocks))
    if not sections:
        where, other = ("This run", "") if view.round is None else (f"Round {view.round}", " or --round")
        raise TracerError(f"{where} has no {view.table} table. Change --table{other}.")
    if all(section.key != "data" for section in sections):
        # Marks a workbook of this as ours, so that its tables are never taken for data.
        first, *rest = sections[0].blocks
        sections[0] = replace(
            sections[0], blocks=[replace(first, name=saved.SHORTENED) if isinstance(first, Table) else first, *rest]
        )
    return replace(document, sections=sections)


def _is_wanted(document: Document, section: Section, block: Block, view: View) -> bool:
    if isinstance(block, Paragraph | Figure | Chart):
        return view.table is None
    if not block.keys or not block.shown:
        return False
    if view.table == "summary" and view.round is None:
        return block.key == SUMMARY
    if view.table == "splits" and view.round is None and SPLITS in document.tables:
        return block.key == SPLITS
    return view.table in (None, block.topic)
