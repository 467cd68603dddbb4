"""Applies a lesson file to a run's document: its symbols, and its choice and order of steps, with their remarks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from tracer.api.own.lesson_file import LessonFile, WantedStep, check_is_not_misplaced, located
from tracer.api.view_options import QUESTIONS
from tracer.document.model import Document, Section, Step
from tracer.document.quotes import NamedValues, remark_of
from tracer.errors import TracerError, quoted, suggestion
from tracer.lessons.rule_text import on_one_line
from tracer.maths import symbols as sym
from tracer.maths.reader import read_latex
from tracer.maths.spelling import Spelling, spelling_typed
from tracer.maths.symbols import Symbol

_ROUND_OF_A_STEP = re.compile(r"round-([0-9]{1,6})/")
_VALUE_OF_A_ROUND = re.compile(r"\{[a-z_]{2,}_[0-9]\w*\}")
_Placed = tuple[Section, Step]


def _symbols() -> dict[str, Symbol]:
    """Of several that share a name, the first is the plain one."""
    found = [*(own for own in vars(sym).values() if isinstance(own, Symbol)), *sym.sides.values()]
    return {name: next(own for own in found if own.name == name) for name in (own.name for own in found)}


SYMBOLS = _symbols()


def spellings_of(lesson: LessonFile) -> dict[str, Spelling]:
    spellings = {}
    for name, latex in lesson.symbols.items():
        with located(lesson.path, f"[symbols] {quoted(name)}"):
            if name not in SYMBOLS:
                check_is_not_misplaced(name)
                raise TracerError(f"There is no such symbol. {suggestion(name, SYMBOLS)}")
            if not (formula := on_one_line(latex).strip("$ ")):
                raise TracerError("It is empty. Fill it in, or delete the line.")
            spellings[name] = spelling_typed(read_latex(formula))
    return spellings


def rounds_named(lesson: LessonFile) -> set[int]:
    """A big run must work these out in detail, besides its usual few."""
    return {int(found[1]) for step in lesson.steps if (found := _ROUND_OF_A_STEP.match(step.show))}


def steps_by_name(document: Document) -> dict[str, _Placed]:
    return {step.name: (section, step) for section in document.sections for step in section.steps}


class OwnLesson:
    def __init__(self, lesson: LessonFile, whole: Document, values: NamedValues) -> None:
        """`whole` has every step that the file may name."""
        self._lesson = lesson
        self._known = steps_by_name(whole)
        self._values = values
        self._steps = [self._step(number, wanted) for number, wanted in enumerate(lesson.steps, start=1)]

    def _step(self, number: int, wanted: WantedStep) -> Step:
        """It has only the lecturer's words. Its name is blank for a screen of their own."""
        texts = {}
        for key in ("title", "say", "notes"):
            with located(self._lesson.path, f"step {number}", key):
                texts[key] = remark_of(on_one_line(getattr(wanted, key)), self._values)
        if wanted.show and wanted.show not in self._known:
            with located(self._lesson.path, f"step {number}", "show"):
                raise TracerError(f"This run has no step {quoted(wanted.show)}. {self._advice(wanted.show)}")
        step = Step(wanted.show, [], is_aside=False, title=texts["title"], remark=texts["say"], notes=texts["notes"])
        return replace(step, remark_is_a_result=bool(_VALUE_OF_A_ROUND.search(wanted.say)))

    def _advice(self, name: str) -> str:
        last = max(section.round or 0 for section, _ in self._known.values())
        if (found := _ROUND_OF_A_STEP.match(name)) and int(found[1]) > last:
            return f"It ends with round {last}."
        question = name.partition("/")[0]
        if question in (option.name for option in QUESTIONS) and question not in self._known:
            return f"That needs the option {question}, at the top of the file or on the command line."
        return suggestion(name, self._known)

    def passes_over(self, document: Document) -> list[str]:
        """The titles of the rounds, and of the answers that were asked for, that have no step in the lesson."""
        shown = {step.name for step in self._steps}
        sections = [own for own in document.sections if own.round or own.was_asked_for]
        return [own.title for own in sections if shown.isdisjoint(step.name for step in own.steps)]

    def applied_to(self, document: Document) -> Document:
        """Any steps that --round, --table or --columns have taken out of the document stay out."""
        placed = list(self._placed(steps_by_name(document)))
        if not placed:
            raise TracerError(f"{self._lesson.path} has no step among those that --round, --table or --columns pick.")
        sections = []
        steps_met, sections_met = Counter[str](), Counter[str]()
        for section, run in groupby(placed, lambda pair: pair[0]):
            steps = [replace(step, name=_numbered(step.name, steps_met)) for _, step in run]
            key = _numbered(section.key, sections_met)
            sections.append(
                replace(section, key=key, steps=steps, headline=section.headline if key == section.key else None)
            )
        return replace(document, sections=sections)

    def _placed(self, present: Mapping[str, _Placed]) -> Iterator[_Placed]:
        """A screen of the lecturer's own goes with the step before it, or if it opens the lesson, the step after."""
        shown = [step.name for step in self._steps if step.name]
        companion = shown[0] if shown else ""
        alone = Section("own", "Remarks", [])
        asides = self._asides(shown) if self._lesson.keep_asides else {}
        for own in self._steps:
            companion = own.name or companion
            if companion and companion not in present:
                continue
            if not own.name:
                yield present[companion][0] if companion else alone, replace(own, name="own")
                continue
            section, step = present[own.name]
            before, after = asides.pop(own.name, ([], []))
            yield from (present[name] for name in before if name in present)
            yield section, replace(own, blocks=step.blocks, closes=step.closes, staging=step.staging)
            yield from (present[name] for name in after if name in present)

    def _asides(self, shown: Sequence[str]) -> dict[str, tuple[list[str], list[str]]]:
        """By each step of the lecture, the asides that go before it and after it. They stay within their section."""
        asides: dict[str, tuple[list[str], list[str]]] = {}
        waiting: list[str] = []
        last: _Placed | None = None
        for name, (section, step) in self._known.items():
            if not step.is_aside:
                asides[name] = waiting, []
                waiting, last = [], (section, step)
            elif name not in shown:
                (asides[last[1].name][1] if last and last[0] is section else waiting).append(name)
        if last:
            asides[last[1].name][1].extend(waiting)
        return asides


def _numbered(name: str, met: Counter[str]) -> str:
    """A link needs a name of its own for the second showing of a step."""
    met[name] += 1
    return name if met[name] == 1 else f"{name}-again" + f"-{met[name] - 1}" * (met[name] > 2)
