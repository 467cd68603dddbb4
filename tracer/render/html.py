"""The step-through page, and the fragment that can be pasted into another."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined

from tracer.document.display import Display
from tracer.document.figures import Figure
from tracer.document.model import Paragraph, Section, Table
from tracer.render import palette
from tracer.render.cell_notes import cell_notes
from tracer.render.printed import Printed, all_tables, heading_lines, printed


@dataclass(frozen=True)
class _Drawn:
    figure: Figure
    svg: str
    inches: float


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
    numbers = count(1)
    steps = [(section, list(_blocks(display, section, numbers))) for section in display.document.sections]
    tables = [block.table for _, blocks in steps for kind, block in blocks if isinstance(block, Printed)]
    return (
        _templates().get_template("page.html").render(display=display, steps=steps, notes=cell_notes(display, tables))
        + "\n"
    )


def _blocks(
    display: Display, section: Section, numbers: Iterator[int]
) -> Iterator[tuple[str, Printed | Paragraph | _Drawn]]:
    for block in section.blocks:
        if isinstance(block, Table):
            yield "table", printed(display, section, block)
        elif isinstance(block, Paragraph):
            yield "paragraph", block
        elif isinstance(block, Figure):
            from tracer.render.images import inline_svg

            yield "figure", _Drawn(block, *inline_svg(block, f"figure{next(numbers)}"))
