"""The step-through page, and the fragment that can be pasted into another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from tracer.document.display import Display
from tracer.document.figures import Branch, Figure
from tracer.document.model import Paragraph, Section, Table
from tracer.render import palette
from tracer.render.cell_notes import cell_notes
from tracer.render.drawing import TreeLayout
from tracer.render.printed import Printed, all_tables, heading_lines, printed
from tracer.render.svg.plot import Drawing


@dataclass(frozen=True)
class _Drawn:
    figure: Figure
    plots: Sequence[Drawing]
    tree: TreeLayout | None

    @classmethod
    def of(cls, figure: Figure) -> Self:
        if isinstance(figure.content, Branch):
            return cls(figure, (), TreeLayout.of(figure.content))
        size = (600, 330) if len(figure.content) == 1 else (420, 300)
        return cls(figure, [Drawing(plot, figure.content, *size) for plot in figure.content], None)


@cache
def _templates() -> Environment:
    loader = PackageLoader("tracer.bundled.templates", "")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.globals.update(palette=palette, heading_lines=heading_lines)
    return templates


def fragment(display: Display) -> str:
    return (
        _templates().get_template("fragment.html").render(tables=all_tables(display), small_print=display.small_print)
    )


def page(display: Display) -> str:
    steps = [(section, list(_blocks(display, section))) for section in display.document.sections]
    tables = [block.table for _, blocks in steps for kind, block in blocks if isinstance(block, Printed)]
    return (
        _templates().get_template("page.html").render(display=display, steps=steps, notes=cell_notes(display, tables))
        + "\n"
    )


def _blocks(display: Display, section: Section) -> Iterator[tuple[str, Printed | Paragraph | _Drawn]]:
    for block in section.blocks:
        if isinstance(block, Table):
            yield "table", printed(display, section, block)
        elif isinstance(block, Paragraph):
            yield "paragraph", block
        elif isinstance(block, Figure):
            yield "figure", _Drawn.of(block)
