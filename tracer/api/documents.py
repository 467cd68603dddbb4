"""A run and the options about what to show become documents, ready for a renderer."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from tracer.api.keywords import Keywords, PythonDisplay, as_a_call, users_text
from tracer.api.own.lesson import OwnLesson, rounds_named, spellings_of
from tracer.api.own.lesson_file import check_is_not_misplaced, located
from tracer.api.own.values import Values
from tracer.api.questions import Questions
from tracer.api.request import Request
from tracer.api.resolve import Result
from tracer.api.view_options import VIEW_OPTIONS
from tracer.document.display import Display
from tracer.document.model import Document, in_lecture_order
from tracer.document.wording import NotedWords, Wording
from tracer.errors import TracerError, listing, quoted, suggestion
from tracer.lessons.notebook import for_a_notebook, notebook_plan
from tracer.lessons.plan import Plan, View, printed_plan, workbook_plan
from tracer.lessons.rule_text import on_one_line, visible
from tracer.lessons.selection import select, with_columns
from tracer.maths.notation import notation_named
from tracer.maths.numbers import plain
from tracer.maths.numerals import MINUS, Numerals

_MOST_ROUNDS_AS_SOURCES = 6


class Documents:
    def __init__(self, result: Result, request: Request, options: Mapping[str, Any]) -> None:
        """`options` are those of the request's that apply."""
        self.view = View(**options)
        self.questions = Questions(result, self.view)
        self.command = f"{result.story.command} {_as_typed(request.given)}".strip()
        self._result = result
        self._request = request
        self._lesson = request.lesson
        self._story = replace(result.story, command=self.command)
        self._notation = replace(notation_named(self.view.notation), own=spellings_of(self._lesson))
        self._words = {on_one_line(heading): on_one_line(own) for heading, own in self._lesson.words.items()}
        self._built: dict[tuple[Plan, bool], Document] = {}

    def for_a_workbook(self) -> "Documents":
        options = self._request.workbook_options
        return (
            self if options.keys() == self._request.options.keys() else Documents(self._result, self._request, options)
        )

    def printed(self, figures: bool, minus: str = MINUS) -> Display:
        document = self._picked(figures, minus)
        if self._lesson.steps:
            document = self._own_lesson.applied_to(document)
        return Display(Wording(document).document(), self.view.digits, self.view.fractions)

    def before_the_lesson(self) -> Display:
        """With its steps in their usual order, and in the usual words."""
        document = replace(self._picked(figures=True), words={})
        return Display(Wording(document).document(), self.view.digits, self.view.fractions)

    def pictures(self) -> Display:
        """For a file of figures, whatever tables were picked."""
        document = self._document(self._plan, figures=True)
        return Display(Wording(self._for_readers(select(document, replace(self.view, table=None)))).document())

    def workbook(self, plan: Plan) -> Display:
        """Its numbers keep Python's signs, as its formulas must give the same text."""
        document = select(self._document(plan), self.view)
        return Display(Wording(self._as_theirs(document), keeps_data_headings=True).document(), self.view.digits)

    def notebook(self) -> Display:
        run = self._result.run
        story = replace(self._story, command=as_a_call(self.command))
        document = select(self._result.lesson.document(story, notebook_plan(run), figures=True), View())
        document = for_a_notebook(in_lecture_order(document), run)
        return PythonDisplay(Wording(self._for_readers(document)).document(), Keywords([story.command, *self._names]))

    def around(self, number: int | None, with_sources: bool) -> Document:
        """The lecture with only this round built, or else with only the chapters that are not rounds."""
        numbers = self._result.run.round_numbers
        if number is None:
            shown, sources = {*numbers[:1], *numbers[-1:]}, numbers[:_MOST_ROUNDS_AS_SOURCES]
        else:
            shown, sources = {number}, [own for own in numbers if own == number - 1]
        plan = printed_plan(self._result.run, View(round=[max(shown)] if shown else None, max_rounds=1))
        rounds = tuple(sorted(shown.union(sources if with_sources else ())))
        document = self._document(replace(plan, rounds=rounds, only_rounds=number is not None), figures=True)
        return self._for_readers(in_lecture_order(select(document, View())))

    def overview(self) -> Display:
        """Any document has the whole overview, so one that is already built will do."""
        if not self._built:
            self._document(
                printed_plan(self._result.run, View(max_rounds=1, max_rows=10, max_candidates=1, max_nodes=1))
            )
        return Display(next(iter(self._built.values())), self.view.digits)

    @cached_property
    def values(self) -> Values:
        document = self._for_readers(self._document(self._plan, figures=bool(self._lesson.steps)))
        return Values(self._result.run, Display(document, self.view.digits, self.view.fractions))

    def headings(self) -> list[str]:
        """Those that a lesson file can reword."""
        words = NotedWords({})
        self._look_up_page(words)
        self._look_up_deck(words)
        return [heading for heading in words.headings if heading not in self._names]  # the data's are changed there

    def left_out_by_the_lesson(self) -> list[str]:
        """A note, if the file was written for a shorter run, or before a question was added."""
        if not self._lesson.steps or not self._lesson.keep_asides:  # without asides, leaving out is the file's purpose
            return []
        titles = self._own_lesson.passes_over(self._picked(figures=True))
        return [f"{self._lesson.path} lists no step of {listing(titles)}, so those are left out."] if titles else []

    def check_lesson(self) -> None:
        """Whichever outputs are asked for, a mistake in the lesson file is reported."""
        if self._lesson.steps:
            _ = self._own_lesson
        words = NotedWords(self._words)
        for look_up in (self._look_up_tables, self._look_up_page, self._look_up_deck, self._look_up_workbook):
            if words.unused:
                look_up(words)
        for heading in words.unused:
            with located(self._lesson.path, f"[words] {quoted(heading)}"):
                check_is_not_misplaced(heading)
                advice = suggestion(heading, words.headings)
                advice = advice if advice.startswith("Did") else "-o lesson.toml lists the headings."
                raise TracerError(f"This run has no such heading. {advice}")

    def _look_up_tables(self, words: NotedWords) -> Document:
        return Wording(replace(self._whole, words=words)).document()

    def _look_up_page(self, words: NotedWords) -> None:
        from tracer.render.page.html import page

        page(Display(self._look_up_tables(words)))

    def _look_up_deck(self, words: NotedWords) -> None:
        from tracer.render.slides.powerpoint import deck

        deck(Display(replace(self._look_up_tables(words), template=None)))

    def _look_up_workbook(self, words: NotedWords) -> None:
        plan = workbook_plan(self._result.lesson.live_size, View())
        Wording(replace(self._document(plan), words=words)).document()

    @cached_property
    def _plan(self) -> Plan:
        return printed_plan(self._result.run, self.view, rounds_named(self._lesson))

    @cached_property
    def _whole(self) -> Document:
        return self._for_readers(in_lecture_order(select(self._document(self._plan, figures=True), View())))

    @cached_property
    def _own_lesson(self) -> OwnLesson:
        return OwnLesson(self._lesson, self._whole, self.values)

    def _picked(self, figures: bool, minus: str = MINUS) -> Document:
        view = self.view
        document = self._for_readers(select(self._document(self._plan, figures and view.table is None), view), minus)
        if view.columns:
            document = with_columns(document, view.columns)
        return in_lecture_order(document) if figures or self._lesson.steps else document

    def _document(self, plan: Plan, figures: bool = False) -> Document:
        if (plan, figures) not in self._built:
            lesson, digits = self._result.lesson, self.view.digits
            context = lesson.context(plan, figures, digits, self._notation)
            answers = self.questions.sections(context) if self.questions else []
            document = lesson.document(self._story, plan, figures, digits, self._notation)
            self._built[plan, figures] = document.with_sections(answers)
        return self._built[plan, figures]

    def _as_theirs(self, document: Document) -> Document:
        return replace(
            document,
            title=on_one_line(self.view.title or "") or document.title,
            author=on_one_line(self._lesson.author),
            template=self._request.template,
            words=self._words,
        )

    def _for_readers(self, document: Document, minus: str = MINUS) -> Document:
        mark = "," if self.view.decimal_mark == "comma" else "."
        notation = replace(document.notation, numerals=Numerals(minus, mark, self._names))
        return replace(self._as_theirs(document), notation=notation)

    @cached_property
    def _names(self) -> set[str]:
        # A given classifier's votes are categories, which must read as the classes that they name.
        numbered_classes = {plain(label) for label in self._result.run.data.classes if not isinstance(label, str)}
        return set(map(visible, [*users_text(self._result), self.command, *self._words.values()])) - numbered_classes


def _as_typed(options: Mapping[str, Any]) -> str:
    """A row that Python gave as a list or a Series has no such form."""
    typed = {name: value for name, value in options.items() if name != "explain" or isinstance(value, str | int)}
    return shlex.join(word for own in VIEW_OPTIONS if own.name in typed for word in own.words(typed[own.name]))
