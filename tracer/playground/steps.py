"""One step of the lesson at a time. Only its own round is built, and its cells' arithmetic waits to be asked for."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tracer.api.documents import Documents
from tracer.api.request import Request
from tracer.api.resolve import Result
from tracer.document.display import Display
from tracer.document.model import Document, Section, Step
from tracer.document.wording import Wording
from tracer.lessons.staging.frame import CLOSING_STEPS, FINAL_STEPS, OPENING_STEPS
from tracer.render.page.html import one_step, sources_of_step
from tracer.render.page.outline import Tab

_LAST = "/last"  # after a chapter's key, for the way back into it
_ROUNDS_LISTED = 8
# The chapters that are not rounds, each with its steps. A key that a step has too would lead to that step.
_CHAPTERS = {"data": OPENING_STEPS, "ending": (*FINAL_STEPS, "weights"), "results": CLOSING_STEPS}


@dataclass(frozen=True, eq=False)
class Place:
    """A step or a chapter, by name. One that this run lacks leads to the nearest that it has."""

    result: Result
    wanted: str

    @cached_property
    def _tabs(self) -> list[Tab]:
        rounds = [Tab(f"round-{own.number}", f"Round {own.number}", own.number) for own in self.result.run.rounds]
        return [Tab("data", "The problem"), *rounds, Tab("ending", "Final prediction"), Tab("results", "How well")]

    @cached_property
    def _tab(self) -> Tab:
        opening, rounds = self.wanted.partition("/")[0], [tab for tab in self._tabs if tab.round is not None]
        if (found := re.fullmatch(r"round-(\d{1,6})", opening)) and rounds:
            return min(rounds, key=lambda tab: abs((tab.round or 0) - int(found[1])))
        key = next((key for key, names in _CHAPTERS.items() if opening in (key, *names)), "data")
        return next(tab for tab in self._tabs if tab.key == key)

    def _document(self, with_sources: bool) -> Document:
        return Documents(self.result, Request({}), {}).around(self._tab.round, with_sources)

    def _step(self, document: Document) -> tuple[Section, list[Step], int]:
        """Its chapter, the steps that the lecture goes through there, and its place among those."""
        key, sections = self._tab.key, document.sections
        section = next(own for own in sections if own.key == key or own.steps[0].name in _CHAPTERS.get(key, ()))
        section = replace(section, key=key)
        name = "/".join([section.key, *self.wanted.split("/")[1:]]) if self._tab.round is not None else self.wanted
        steps = [step for step in section.steps if not step.is_aside or step.name == name]
        names = [step.name for step in steps]
        return section, steps, names.index(name) if name in names else len(steps) - 1 if name.endswith(_LAST) else 0

    def drawn(self) -> dict[str, Any]:
        document = self._document(with_sources=False)
        section, steps, place = self._step(document)
        at = self._tabs.index(self._tab)
        names = [*(f"{tab.key}{_LAST}" for tab in self._tabs[:at][-1:]), *(step.name for step in steps)]
        names += [tab.key for tab in self._tabs[at + 1 :][:1]]
        here = names.index(steps[place].name)
        rounds = [tab for tab in self._tabs if tab.round is not None]
        near = {*rounds[:1], *rounds[-1:], *self._tabs[max(at - 2, 0) : at + 3]}
        tabs = [tab for tab in self._tabs if tab.round is None or tab in near or len(rounds) <= _ROUNDS_LISTED]
        alone = Wording(replace(document, sections=[replace(section, steps=[steps[place]])])).document()
        html = one_step(Display(alone), tabs, names[:here][-1:], names[here + 1 :][:1])
        return {"name": steps[place].name, "html": html}

    def arithmetic(self) -> dict[str, Any]:
        display = Display(Wording(self._document(with_sources=True)).document())
        _, steps, place = self._step(display.document)
        return sources_of_step(display, steps[place])
