"""A lecture's screens as plain tables and images, for a notebook that lets no script or style sheet through."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from tracer.maths.printed import Prose, maths
from tracer.render.figures.svg import UNITS, Drawing, drawings
from tracer.render.lecture.arrangement import Picture
from tracer.render.lecture.screens import Chapter, Screen
from tracer.render.printed import Printed

_ROOM_FOR_PICTURES = 110_000  # characters; these are not packed, and the notebook's file must stay small
_STATIC_TYPE = 14  # px
_MARGIN = 0.5  # em, since a label may reach a little beyond its drawing


class Image(NamedTuple):
    drawing: Drawing
    sides: Sequence[float]  # its left, top, width and height, in the drawing's units
    width: int  # px
    text: str


class StaticScreen(NamedTuple):
    screen: Screen
    table: Printed | None
    worked: Sequence[Prose]
    images: Sequence[Image]


def static_rounds(chapters: Sequence[Chapter]) -> Iterator[tuple[str, list[StaticScreen]]]:
    """The first round, and as many more as there is room for. Each line of the algorithm gets only its first screen."""
    room = _ROOM_FOR_PICTURES
    for chapter in chapters:
        by_line: dict[int | None, Screen] = {}
        for screen in chapter.screens:
            by_line.setdefault(screen.line, screen)
        screens = []
        for own in map(static_screen, by_line.values()):
            images = []
            for image in own.images:
                if len(image.drawing.markup) <= room:
                    room -= len(image.drawing.markup)
                    images.append(image)
                elif chapter is not chapters[0]:
                    return
            screens.append(own._replace(images=images))
        yield chapter.title, screens


def static_screen(screen: Screen) -> StaticScreen:
    table = None
    if excerpt := screen.body.table:
        table = excerpt.whole.with_rows(excerpt.rows).with_columns(excerpt.columns)
        table = replace(table, table=replace(table.table, omitted=excerpt.note))
    return StaticScreen(screen, table, _worked(screen), list(map(_image, screen.body.pictures)))


def _worked(screen: Screen) -> list[Prose]:
    """A sum that the screen sets on two lines is joined again."""
    sums = []
    for line in screen.body.working.lines if screen.body.working else ():
        steps = [step for part in (line.name, line.shown, line.answer) if part for step in part.steps]
        if line.name:
            sums.append((line.label, steps))
        else:
            sums[-1][1].extend(steps)
    return [[f"{label} ", maths(*steps)] for label, steps in sums]


def _image(picture: Picture) -> Image:
    figure, box = picture.figure, picture.box
    (drawing,) = drawings(figure, box.width, box.height)
    width, height = box.width + 2 * _MARGIN, box.height + 2 * _MARGIN
    sides = [round(UNITS * length, 1) for length in (-_MARGIN, -_MARGIN, width, height)]
    return Image(drawing, sides, round(_STATIC_TYPE * width), f"{figure.title}. {figure.description}")


def image_address(svg: str) -> Markup:
    """Sanitisers strip an svg element, but keep an img whose address holds the same drawing.

    Percent signs take less room than base64, and with single quotes around the attributes few are needed.
    """
    in_single_quotes = str(svg).replace("'", "&#39;").replace('"', "'")
    return Markup("data:image/svg+xml," + quote(in_single_quotes, safe=" '=/:;,()"))
