"""A workbook's own charts, which read its cells."""

from typing import Any

from tracer.document.figures import Chart
from tracer.document.model import Document
from tracer.render.palette import INK, MUTED, RULE, SERIES
from tracer.render.workbook.layout import Layout

_MOST_MARKERS = 30


def native_chart(book: Any, document: Document, layout: Layout, chart: Chart, size: tuple[int, int]) -> Any:
    table, made = document.tables[chart.table], book.add_chart({"type": chart.style})

    def cells(column: str) -> list[object]:
        place = layout.places[chart.table, column]
        return [place.sheet, place.row, place.column, place.row + len(place.keys) - 1, place.column]

    for colour, (column, name) in zip(SERIES, chart.series.items(), strict=False):
        look: dict[str, object] = {"fill": {"color": colour}, "gap": 80}
        if chart.style == "line":
            look = {"line": {"color": colour, "width": 2}}
            if len(table.keys) <= _MOST_MARKERS:
                look["marker"] = {"type": "circle", "size": 6, "fill": {"color": colour}, "border": {"color": colour}}
        made.add_series({"name": name, "categories": cells(chart.x), "values": cells(column), **look})
    axis = {"name_font": {"bold": False, "color": MUTED}, "num_font": {"color": MUTED}, "line": {"color": RULE}}
    grid = {"visible": True, "line": {"color": RULE, "width": 0.5}}
    from_zero = {"min": 0} if chart.style == "column" else {}
    made.set_title({"name": chart.title, "name_font": {"size": 12, "color": INK}})
    made.set_x_axis({**axis, "name": table.by_key[chart.x].heading.lower()})
    made.set_y_axis({**axis, "name": chart.y_label, "major_gridlines": grid, "num_format": "General", **from_zero})
    made.set_legend({"position": "bottom", "none": len(chart.series) == 1})
    made.set_chartarea({"border": {"color": RULE}})
    made.set_size({"width": size[0], "height": size[1]})
    return made
