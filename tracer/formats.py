"""The output formats, and which options each takes. Imports nothing heavy, so that a bad -o is refused at once."""

from collections.abc import Collection, Sequence
from pathlib import Path

from tracer.errors import TracerError, quoted
from tracer.view_options import VIEW_OPTIONS

TERMINAL = "-"
IMAGES = ("svg", "png", "pdf")
_PRINTED = ("html", "tex", "md", TERMINAL)
_EXTENSIONS = ("xlsx", "html", "tex", "md", "csv", *IMAGES)
_OTHER_SPELLINGS = {"htm": "html", "markdown": "md"}
_ONLY_FOR = {
    "table": ("xlsx", "csv", *_PRINTED),
    "figure": IMAGES,
    "digits": ("xlsx", *_PRINTED),
    "fractions": _PRINTED,
    "fragment": ("html", "tex", "md"),
    "values_only": ("xlsx",),
}


def format_of(path: str) -> str:
    extension = Path(path).suffix.lower().removeprefix(".")
    kind = TERMINAL if path == TERMINAL else _OTHER_SPELLINGS.get(extension, extension)
    if kind not in _EXTENSIONS and path != TERMINAL:
        choices = ", ".join(f".{known}" for known in _EXTENSIONS)
        raise TracerError(f"-o {quoted(path)}: end the name with one of {choices}, or use -o - for the terminal.")
    return kind


def idle_options(given: Collection[str], paths: Sequence[str]) -> list[str]:
    """A note for each option that none of these outputs takes."""
    kinds, notes = set(map(format_of, paths)), []
    for option in VIEW_OPTIONS:
        if option.name in given and kinds.isdisjoint(takers := _ONLY_FOR.get(option.name, kinds)):
            names = ", ".join("-o -" if kind == TERMINAL else f".{kind}" for kind in takers)
            notes.append(f"{option.flag} has no effect here; it is for {names}.")
    return notes
