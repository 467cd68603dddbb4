"""A finished run becomes the outputs that were asked for. Each renderer is imported only when it is used."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tracer.document.display import Display
from tracer.document.figures import Figure
from tracer.document.model import Document
from tracer.errors import TracerError
from tracer.files import check_destination, write_all
from tracer.formats import IMAGES, TERMINAL, format_of, idle_options
from tracer.resolve import Result
from tracer.sheets.plan import Plan, View, printed_plan, workbook_plan
from tracer.sheets.selection import select
from tracer.trace import tidy
from tracer.trace.options import checked
from tracer.view_options import TIDY_TABLES, VIEW_OPTIONS

_MOST_FIGURES_A_SHEET = 24


class Exporter:
    def __init__(self, result: Result, options: Mapping[str, Any]) -> None:
        self._result, self._run = result, result.run
        self._given = {name: value for name, value in checked(options, VIEW_OPTIONS).items() if value is not False}
        self._view = View(**self._given)
        self._documents: dict[Plan, Document] = {}
        self._needs_figures = False
        self.notes: list[str] = []

    def save(self, paths: Sequence[str]) -> None:
        kinds = {path: format_of(path) for path in paths if path != TERMINAL}
        for path in kinds:
            check_destination(path, self._result.inputs)
        self.notes += idle_options(self._given, paths)
        has_page = "html" in kinds.values() and not self._view.fragment and self._view.table is None
        self._needs_figures = has_page or not set(kinds.values()).isdisjoint(IMAGES)
        write_all({path: self._pieces(path, kind) for path, kind in kinds.items()})
        if TERMINAL in paths:
            from tracer.render.terminal import terminal_text

            sys.stdout.write(terminal_text(self._display(), terminal_width(), sys.stdout.isatty()))

    def html(self) -> str:
        from tracer.render import html

        return (html.fragment if self._view.fragment else html.page)(self._display())

    def overview(self) -> Display:
        """Any document has the whole overview, so one that is already built will do."""
        if not self._documents:
            self._document(printed_plan(self._run, View(max_rounds=1, max_rows=1, max_candidates=1, max_nodes=1)))
        return Display(next(iter(self._documents.values())), self._view.digits)

    def _document(self, plan: Plan) -> Document:
        if plan not in self._documents:
            figures = self._needs_figures and not plan.live
            self._documents[plan] = self._result.lesson.document(self._result.story, plan, figures, self._view.round)
        return self._documents[plan]

    def _display(self) -> Display:
        document = self._document(printed_plan(self._run, self._view))
        return Display(select(document, self._view), self._view.digits, self._view.fractions)

    def _pieces(self, path: str, kind: str) -> Iterator[bytes]:
        if kind == "csv":
            yield from self._csv()
        elif kind == "xlsx":
            yield self._workbook(path)
        elif kind in IMAGES:
            yield self._image(path, kind)
        else:
            yield {"html": self.html, "tex": self._latex, "md": self._markdown}[kind]().encode()

    def _csv(self) -> Iterator[bytes]:
        from tracer.render.delimited import csv_pieces

        table = self._view.table or "summary"
        if table not in TIDY_TABLES:
            raise TracerError(f"--table {table} cannot be written as CSV. Choose from {', '.join(TIDY_TABLES)}.")
        return csv_pieces(tidy.chunks(self._run, table, self._view.round))

    def _workbook(self, path: str) -> bytes:
        from tracer.render.workbook.book import workbook

        plan = workbook_plan(self._result.lesson.live_size, self._view)
        document = select(self._document(plan), self._view)
        if not document.live and not self._view.values_only:
            self.notes.append(f"{path} holds values only, and nothing in it recalculates, because {document.fixed}.")
        return workbook(Display(document, self._view.digits))

    def _latex(self) -> str:
        from tracer.render.latex import latex
        from tracer.render.latex_text import needs_unicode_engine

        text = latex(self._display(), self._view.fragment)
        if needs_unicode_engine(text):
            self.notes.append(
                "Some characters are not in pdflatex's fonts, and will print as [U+…]. "
                "Compile with xelatex or lualatex, and a font that has them."
            )
        return text

    def _markdown(self) -> str:
        from tracer.render.markdown import markdown

        return markdown(self._display(), self._view.fragment)

    def _image(self, path: str, kind: str) -> bytes:
        from tracer.render.images import image_file

        view = self._view
        document = select(self._document(printed_plan(self._run, view)), replace(view, table=None))
        drawn = [block for block in document.blocks() if isinstance(block, Figure)]
        figures = [figure for figure in drawn if view.figure in (None, figure.topic)]
        if not figures:
            where = "This run" if view.round is None else f"Round {view.round}"
            others = ", ".join(dict.fromkeys(figure.topic for figure in drawn))
            way_out = f"It has: {others}." if others else "Choose another --round."
            raise TracerError(f"{where} has no {view.figure + ' ' if view.figure else ''}figure for {path}. {way_out}")
        if kind != "pdf" and len(figures) > _MOST_FIGURES_A_SHEET:
            self.notes.append(f"{path} has the first {_MOST_FIGURES_A_SHEET} figures. Pick with --round or --figure.")
            del figures[_MOST_FIGURES_A_SHEET:]
        return image_file(figures, kind, Display(document).small_print)


def terminal_width() -> int:
    return max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else 80
