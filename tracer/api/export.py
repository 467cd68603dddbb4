"""A finished run becomes the outputs that were asked for. Each renderer is imported only when it is used."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tracer.api.documents import Documents
from tracer.api.formats import (
    FIGURES_BESIDE,
    FRAGMENTS,
    IMAGES,
    KEPT_IN_PLACE,
    OFFICE_FILES,
    TERMINAL,
    format_of,
    idle_options,
)
from tracer.api.request import Request
from tracer.api.resolve import Result
from tracer.api.view_options import ANSWER_TABLES, TIDY_TABLES
from tracer.document.display import Display
from tracer.document.figures import Figure
from tracer.errors import TracerError
from tracer.lessons.plan import Plan, workbook_plan
from tracer.lessons.rule_text import on_one_line
from tracer.lessons.selection import what_has
from tracer.render import seals
from tracer.render.figures.files import FigureFiles
from tracer.render.files import check_destination, check_is_unedited, remove_all, write_all
from tracer.render.office import is_as_written
from tracer.render.printed import Extras
from tracer.trace import tidy

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_MOST_FIGURES_A_SHEET = 24


class Exporter:
    def __init__(self, result: Result, request: Request) -> None:
        self._result, self._run = result, result.run
        self._request = request
        with request.naming_the_file():
            self._documents = Documents(result, request, request.options)
        self._view = self._documents.view
        self._inputs = (*result.inputs, *request.inputs)
        self._extras = Extras(self._view.worked, not self._view.no_small_print)
        self.notes: list[str] = []
        self.kept: list[str] = []  # a sentence for each file of the user's that now has another name

    def save(self, paths: Sequence[str]) -> None:
        self.notes += idle_options(self._request.given, paths)
        with self._request.naming_the_file():
            self._documents.check_lesson()
            self.notes += self._documents.left_out_by_the_lesson()
            tables = self._terminal_text() if TERMINAL in paths else ""  # first, so that a refusal writes no file
            kept = self._write({path: format_of(path) for path in paths if path != TERMINAL})
        for path, name in kept.items():
            self.kept.append(f"Kept the earlier {path} as {name}, since it may hold your edits.")
        if tables:
            sys.stdout.write(tables)

    def _write(self, kinds: Mapping[str, str]) -> dict[str, Path]:
        for path, kind in kinds.items():
            check_destination(path, self._inputs)
            if kind in KEPT_IN_PLACE:
                check_is_unedited(path, kind)
        contents: dict[str, Iterable[bytes]] = {}
        folder_of: dict[str, FigureFiles] = {}  # by each figure's path
        stale: list[Path] = []
        for path, kind in kinds.items():
            if kind not in FIGURES_BESIDE:
                contents[path] = self._content(path, kind)
                continue
            figures = FigureFiles(path, FIGURES_BESIDE[kind])
            text = self._latex(figures) if kind == "tex" else self._markdown(figures)
            contents[path] = [self._text_file(text, kind)]
            for name, picture in figures.contents().items():
                check_destination(name, self._inputs)
                contents[name], folder_of[name] = picture, figures
            stale += figures.stale()

        def may_replace(path: str) -> bool:
            if path in folder_of:
                return folder_of[path].is_as_written(Path(path))
            if kinds[path] in OFFICE_FILES:
                return is_as_written(Path(path))
            return seals.may_replace(Path(path), kinds[path], self._view.fragment and kinds[path] in FRAGMENTS)

        kept = write_all(contents, may_replace)
        remove_all(path for path in stale if str(path) not in contents)
        return kept

    def _text_file(self, text: str, kind: str) -> bytes:
        return text.encode() if self._view.fragment else seals.with_seal(text.encode(), kind)

    def html(self) -> str:
        from tracer.render.page import html

        if self._view.fragment:
            return html.fragment(self._documents.printed(figures=False), self._extras)
        return html.page(self._documents.printed(figures=True))

    def notebook(self) -> str:
        from tracer.render.page.html import notebook_html

        return notebook_html(self._documents.notebook())

    def canvas(self) -> "Canvas":
        """Of several figures, the last, which for a run is its final state."""
        from tracer.render.figures.images import canvas_of

        return canvas_of(self._figures("plot")[0][-1])

    def overview(self) -> Display:
        return self._documents.overview()

    def _content(self, path: str, kind: str) -> Iterable[bytes]:
        if kind == "csv":
            return self._csv()
        if kind in IMAGES:
            return [seals.with_seal(self._image(path, kind), kind)]
        if kind in KEPT_IN_PLACE:
            text = self._lesson_file(path) if kind == "toml" else self._values(path, kind)
            return [seals.with_seal(text.encode(errors="replace"), kind)]
        makers = {
            "xlsx": lambda: self._workbook(path),
            "html": lambda: self._text_file(self.html(), kind),
            "pptx": self._deck,
            "docx": self._handout,
        }
        return [makers[kind]()]

    def _lesson_file(self, path: str) -> str:
        from tracer.api.own.starting import StartingLesson

        documents = self._documents
        starting = StartingLesson(documents.before_the_lesson(), self._request.lesson, self._request.options, path)
        values = documents.values.listing({0, 1})
        return starting.text(self._result.story.command, documents.headings(), values)

    def _values(self, path: str, kind: str) -> str:
        from tracer.render.text.quoted import latex_package, quarto_variables

        values = self._documents.values
        listing = values.listing(self._view.round)
        remarks = [f"Written by: {on_one_line(self._documents.command)}"]
        if values.left_out:
            remarks.append(f"It has only {values.left_out}. With fewer rounds, picked by --round, it has more.")
            self.notes.append(f"{path}: {remarks[-1]}")
        return latex_package(listing, values.notation, remarks) if kind == "sty" else quarto_variables(listing, remarks)

    def _terminal_text(self) -> str:
        from tracer.render.text.terminal import terminal_text

        display = self._documents.printed(
            figures=False, minus="-"
        )  # what is copied from a terminal is often computed with
        return terminal_text(display, terminal_width(), sys.stdout.isatty())

    def _csv(self) -> Iterator[bytes]:
        from tracer.render.text.delimited import csv_pieces

        table = self._view.table or "summary"
        if (answer := self._documents.questions.chunks(table)) is not None:
            return csv_pieces(lambda: answer, self._run.data.words)
        if table not in TIDY_TABLES:
            choices = ", ".join([*TIDY_TABLES, *ANSWER_TABLES])
            raise TracerError(f"--table {table} cannot be written as CSV. Choose from {choices}.")
        if self._documents.questions:
            answers = f"{', '.join(ANSWER_TABLES[:-1])} or {ANSWER_TABLES[-1]}"
            self.notes.append(f"The CSV holds the {table} table. For an answer, add --table {answers}.")
        return csv_pieces(lambda: tidy.chunks(self._run, table, self._view.round), self._run.data.words)

    def _workbook(self, path: str) -> bytes:
        from tracer.render.workbook.worksheet import LONGEST_FORMULA, FormulaTooLong

        size = self._result.lesson.live_size
        documents = self._documents.for_a_workbook()
        try:
            return self._planned_workbook(path, documents, workbook_plan(size, documents.view))
        except FormulaTooLong:
            why = (
                f"a formula would be longer than Excel's {LONGEST_FORMULA:,} characters. "
                "Smaller trees, fewer classes or shorter names would shorten it"
            )
            of_values = workbook_plan(size, replace(documents.view, values_only=True))
            return self._planned_workbook(path, documents, replace(of_values, why_not_live=why))

    def _planned_workbook(self, path: str, documents: Documents, plan: Plan) -> bytes:
        from tracer.render.workbook.book import workbook

        display = documents.workbook(plan)
        if not display.document.live and not self._view.values_only:
            why = display.document.fixed
            self.notes.append(f"{path} holds values only, and nothing in it recalculates, because {why}.")
        return workbook(display)

    def _deck(self) -> bytes:
        from tracer.render.slides.powerpoint import deck

        return deck(self._documents.printed(figures=True))

    def _handout(self) -> bytes:
        from tracer.render.text.word import handout

        return handout(self._documents.printed(figures=True))

    def _latex(self, figures: FigureFiles) -> str:
        from tracer.maths.writers.latex import needs_unicode_engine
        from tracer.render.slides.beamer import slides
        from tracer.render.text.latex import latex, latex_fragment

        if self._view.fragment:
            text = latex_fragment(self._documents.printed(figures=False), self._extras)
        elif self._view.slides:
            text = slides(self._documents.printed(figures=True))
        else:
            text = latex(self._documents.printed(figures=True), figures)
        if needs_unicode_engine(text):
            self.notes.append(
                "Some characters are not in pdflatex's fonts, and will print as [U+…]. "
                "Compile with xelatex or lualatex, and a font that has them."
            )
        return text

    def _markdown(self, figures: FigureFiles) -> str:
        from tracer.render.text.markdown import markdown, markdown_fragment

        if self._view.fragment:
            return markdown_fragment(self._documents.printed(figures=False), self._extras)
        return markdown(self._documents.printed(figures=True), figures)

    def _figures(self, purpose: str) -> tuple[list[Figure], Display]:
        view = self._view
        display = self._documents.pictures()
        drawn = [block for block in display.document.blocks() if isinstance(block, Figure)]
        figures = [figure for figure in drawn if view.figure in (None, figure.topic)]
        if not figures:
            others = ", ".join(dict.fromkeys(figure.topic for figure in drawn))
            way_out = f"It has: {others}." if others else "Choose another --round."
            raise TracerError(
                f"{what_has(view)} no {view.figure + ' ' if view.figure else ''}figure to {purpose}. {way_out}"
            )
        return figures, display

    def _image(self, path: str, kind: str) -> bytes:
        from tracer.render.figures.images import image_file

        figures, display = self._figures(f"write to {path}")
        if kind != "pdf" and len(figures) > _MOST_FIGURES_A_SHEET:
            self.notes.append(f"{path} has the first {_MOST_FIGURES_A_SHEET} figures. Pick with --round or --figure.")
            del figures[_MOST_FIGURES_A_SHEET:]
        if kind == "pdf":
            self.notes.append(
                f"{path} holds the figures only. For the whole lesson as a PDF, print the .html page from a browser, "
                "or compile a .tex output."
            )
        return image_file(figures, kind, list(map(display.writer.prose, display.small_print)))


def terminal_width() -> int:
    return max(shutil.get_terminal_size().columns, 40) if sys.stdout.isatty() else 80
