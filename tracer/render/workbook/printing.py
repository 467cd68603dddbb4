"""Page setup: one page wide, so that no table loses a column, with breaks between tables where they fit."""

from collections.abc import Mapping
from typing import Any

from tracer.render.workbook.layout import Charts, Sheet, Text
from tracer.render.workbook.styles import LINE_HEIGHT

# In points, inside the margins: the widest and the shortest of A4 and Letter, so that breaks suit both.
_PORTRAIT, _LANDSCAPE = (540, 690), (770, 490)
_WIDEST_PORTRAIT = 950
_MOST_BREAKS = 1_000


def set_up_printing(page: Any, sheet: Sheet, width: float, heights: Mapping[int, float]) -> None:
    """`width` is the sheet's, in points; `heights` has the rows that are not of the usual height."""
    paper = _PORTRAIT if width <= _WIDEST_PORTRAIT else _LANDSCAPE
    room = paper[1] * max(width / paper[0], 1)
    starts = [i.row for i in sheet.items if isinstance(i, Charts) or (isinstance(i, Text) and i.style == "heading")]
    breaks, used = [], 0.0
    for start, end in zip([0, *starts[1:]], [*starts[1:], sheet.next_row], strict=True):
        height = sum(heights.get(row, LINE_HEIGHT) for row in range(start, end))
        if used and used + height > room:
            breaks.append(start)
            used = 0
        used = (used + height) % room
    if paper is _LANDSCAPE:
        page.set_landscape()
    page.set_margins(0.5, 0.5, 0.5, 0.7)
    page.fit_to_pages(1, 0)
    page.set_h_pagebreaks(breaks[:_MOST_BREAKS])
    page.set_footer("&L&A&RPage &P of &N")
