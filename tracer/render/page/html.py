"""The step-through page, the fragment that can be pasted into another, and a notebook's display."""

import gzip
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tracer.document.display import Display
from tracer.document.model import Step
from tracer.maths.printed import Maths, Prose
from tracer.maths.writers.mathml import MathMLWriter
from tracer.render import palette
from tracer.render.figures.scene import height_at
from tracer.render.figures.svg import drawings
from tracer.render.lecture.measure import GUTTER, Room
from tracer.render.lecture.screens import Chapter, Lecture, lecture
from tracer.render.page.cell_notes import CellNotes
from tracer.render.page.compiled import CompiledTemplates
from tracer.render.page.outline import PageChapter, Tab, outline
from tracer.render.page.static_view import image_address, static_rounds, static_screen
from tracer.render.printed import Extras, all_tables, heading_lines

# page.css makes every screen at least 64 em by 36. The reader's font is unknown, and may be a broad one.
ROOM = Room(60, 27, letter=0.6)
_PHONE_WIDTH = 22
_ALWAYS_IN_VIEW = ("Notes", "What is left out", "The classes")  # of a notebook's small print, by its headings


@cache
def templates() -> Environment:
    loader = PackageLoader("tracer.bundled.templates", "")
    options: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True, "optimized": False}
    environment = Environment(
        loader=loader, undefined=StrictUndefined, bytecode_cache=CompiledTemplates(options), **options
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals.update(palette=palette, heading_lines=heading_lines, drawings=drawings, zip=zip)
    return environment


def fragment(display: Display, extras: Extras) -> str:
    small_print = display.small_print if extras.small_print else []
    template = templates().get_template("fragment.html")
    return without_maths(
        template.render(tables=all_tables(display), small_print=small_print, extras=extras, write=display.writer.prose)
    )


def without_maths(html: str) -> str:
    """A notebook would typeset what lies between two dollar signs. Those inside a tag are left alone."""
    return re.sub(r"\$(?![^<>]*>)", "<span>$</span>", html)


def page(display: Display) -> str:
    shown = lecture(display, ROOM, with_asides=True)
    chapters = outline(shown, display.document)
    return templates().get_template("page.html").render(_context(display, shown, chapters)) + "\n"


def one_step(display: Display, tabs: Sequence[Tab], before: Sequence[str], after: Sequence[str]) -> str:
    """The document has only that step. Its cells have no arithmetic until `sources_of_step` is added."""
    shown = lecture(display, ROOM, with_asides=True, sections=display.document.sections)
    (chapter,) = outline(shown, display.document)
    links = [PageChapter(tab.key, Chapter(tab.key, tab.title, tab.round, ()), (), is_aside=False) for tab in tabs]
    context = _context(display, shown, [chapter]) | {"shown": chapter, "chapters": links}
    return templates().get_template("step.html").render(context, before=before, after=after)


def sources_of_step(display: Display, step: Step) -> dict[str, object]:
    """The arithmetic of one step's cells, and the tables before it that those come from."""
    sections = []
    for section in display.document.sections:
        # The steps after it count too, since a source that stands in one of those gives way to its own sources.
        steps = [own if own is step else replace(own, staging=None, is_aside=True) for own in section.steps]
        sections.append(replace(section, steps=steps))
        if step in steps:
            break
    shown = lecture(display, ROOM, with_asides=True, sections=sections)
    chapters = outline(shown, display.document)
    everything = [own for chapter in chapters for own in chapter.steps]
    place = [own.screen.name for own in everything].index(step.name)
    context = _context(display, shown, chapters)
    notes = context["notes"]
    return {
        "sources": templates().get_template("sources.html").render(context, steps=everything[:place]),
        "columns": notes.first_column,
        "notes": notes.packed({own.table.key for own in everything[place].screen.tables}),
    }


def _context(display: Display, shown: Lecture, chapters: Sequence[PageChapter]) -> dict[str, Any]:
    writer = MathMLWriter(display.document.notation)

    def write(prose: Prose) -> Markup:
        return Markup(writer.prose(prose))

    def equals(chain: Maths) -> Markup:
        """It carries on from what stands before it."""
        return Markup(writer.inline(["", *writer.steps(chain)]))

    screens = [step.screen for chapter in chapters for step in chapter.steps]
    return {
        "lecture": shown,
        "chapters": chapters,
        "algorithm": display.document.algorithm,
        "notes": CellNotes(display, screens, writer),
        "room": ROOM,
        "phone_width": _PHONE_WIDTH,
        "gutter": GUTTER,
        "height_at": height_at,
        "prose": display.prose,
        "word": display.word,
        "write": write,
        "equals": equals,
    }


def notebook_html(display: Display) -> str:
    """A static view, which a script replaces with the page's screens in a frame. The first section is the summary."""
    shown = lecture(display, ROOM)
    context = _context(display, shown, outline(shown, display.document))
    frame = templates().get_template("notebook_frame.html").render(context, phone_width=None)
    summary, *others = shown.chapters
    view = (
        templates()
        .get_template("notebook.html")
        .render(
            title=shown.title,
            summary=static_screen(summary.screens[0]),
            rounds=list(static_rounds([chapter for chapter in others if chapter.round is not None])),
            count=sum(len(chapter.screens) for chapter in shown.chapters),
            small_print=display.small_print,
            remarks=[display.prose(own.text) for own in display.document.small_print if own.heading in _ALWAYS_IN_VIEW],
            lesson=b64encode(gzip.compress(frame.encode(), compresslevel=6, mtime=0)).decode(),
            image_address=image_address,
            write=display.writer.prose,
            extras=Extras(small_print=False),
        )
    )
    script = templates().get_template("notebook.js").render()
    return f"{without_maths(view)}<script>{script}</script>"
