"""Advice for a reader who is in Python.

Every sentence is written once, with the command line's flags. On the way to such a reader, "--depth 2" becomes
"depth=2", and "--table rows -o rows.csv" becomes the call of `save` that writes that file.
"""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tracer.api.resolve import Result
from tracer.api.view_options import VIEW_OPTIONS
from tracer.document.display import Display
from tracer.document.model import Document
from tracer.maths.expr import Operand
from tracer.maths.printed import Prose
from tracer.methods import METHODS
from tracer.trace.options import Option

_OF_THE_METHODS = [option for method in METHODS.values() for option in method.options]
_OF_A_RUN = {option.flag: option for option in _OF_THE_METHODS}
_OPTIONS = _OF_A_RUN | {option.flag: option for option in VIEW_OPTIONS}
_QUOTATION = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)"""  # as errors.quoted writes it
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|N"
_CELLS = "[A-Z]+[0-9]+:[A-Z]+[0-9]+"


def _pattern_of(option: Option) -> str:
    """Its flag, and the next word if that is a value and not the rest of the sentence."""
    if option.kind == "flag":
        return rf"{option.flag}(?![\w-])"
    # Each method has its own choices of loss, for one.
    choices = {choice for own in (option, *_OF_THE_METHODS) if own.name == option.name for choice in own.choices}
    values = "|".join([_QUOTATION, _CELLS, _NUMBER, *map(re.escape, sorted(choices))])
    return rf"{option.flag}(?![\w-])(?: (?:{values})(?![\w-]))?"


_OPTION = "|".join(map(_pattern_of, _OPTIONS.values()))
_ADVICE = rf"(?<![\w-])(?P<options>(?:{_OPTION})(?: (?:{_OPTION}))*)(?: -o (?P<path>[\w-]+\.\w+))?"


class Keywords:
    def __init__(self, users_text: Iterable[str]) -> None:
        """`users_text` stays as it is, even where it looks like a flag. So does anything in quotes."""
        lookalikes = sorted({text for text in users_text if "--" in text and re.search(_ADVICE, text)}, key=len)
        self._pattern = re.compile("|".join([*map(re.escape, reversed(lookalikes)), _QUOTATION, _ADVICE]))

    def in_text(self, text: str) -> str:
        return self._pattern.sub(_in_python, text) if "--" in text else text


class PythonDisplay(Display):
    """Its sentences, and its lines on what a table leaves out, name keywords."""

    def __init__(self, document: Document, keywords: Keywords) -> None:
        super().__init__(document.with_tables(lambda table: replace(table, omitted=keywords.in_text(table.omitted))))
        self._keywords = keywords

    def prose(self, text: Operand | None) -> Prose:
        return [self._keywords.in_text(part) if isinstance(part, str) else part for part in super().prose(text)]


def notes_in_python(result: Result) -> list[str]:
    return list(map(Keywords(users_text(result)).in_text, result.story.notes))


def users_text(result: Result) -> Iterator[str]:
    """The names and words that a run's outputs must show as they were typed."""
    data, story = result.run.data, result.story
    yield from (word for word in data.words if isinstance(word, str))
    yield from (data.source, data.name_column or "", data.weight_column or "", *result.columns)
    yield from (story.source, *story.differences)
    for rows in data.row_sets.values():
        yield from (*(rows.names or ()), *rows.unseen.values())


def _in_python(found: re.Match[str]) -> str:
    if not found["options"]:
        return found[0]
    given = [option.partition(" ") for option in re.findall(_OPTION, found["options"])]
    keywords = ", ".join(_keyword(_OPTIONS[flag], value) for flag, _, value in given)
    if all(flag in _OF_A_RUN for flag, _, _ in given):
        return keywords
    return f"trace.save({found['path'] or 'lesson.html'!r}, {keywords})"


def _keyword(option: Option, value: str) -> str:
    if option.kind == "flag":
        return f"{option.name}=True"
    if not value:
        return f"{option.name}={'N' if option.kind == 'whole' else '…'}"
    is_literal = re.fullmatch(f"{_QUOTATION}|{_NUMBER}", value)
    return f"{option.name}={value if is_literal else repr(value)}"


def as_a_call(command: str) -> str:
    """ "tracer gbm a.csv --depth 2" reads "tracer.gbm('a.csv', depth=2)"."""
    _, *words = shlex.split(command)
    if not words:  # it names a function already
        return command
    function, *rest = words
    arguments = []
    if rest and rest[0] not in _OF_A_RUN:
        source = rest.pop(0)
        arguments.append("data" if source == "FILE" else repr(source))
    given: dict[Option, list[str]] = {}
    while rest:
        option = _OF_A_RUN[rest.pop(0)]
        given.setdefault(option, []).append("" if option.kind == "flag" else rest.pop(0))
    arguments += [f"{option.name}={_literal(option, texts)}" for option, texts in given.items()]
    return f"tracer.{function}({', '.join(arguments)})"


def _literal(option: Option, texts: Sequence[str]) -> str:
    """An option that was typed several times takes a list."""
    if option.kind == "flag":
        return "True"
    if option.kind == "source" and texts[0] == "FILE":
        return option.name
    if option.kind == "text or number":
        return repr(option.check(texts[0]))
    values = [option.parsed(text) if option.kind in ("whole", "number") else text for text in texts]
    return repr(values if len(values) > 1 else values[0])
