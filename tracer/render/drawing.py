"""What every way of drawing a figure shares: its colours, its labels and the layout of a tree."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tracer.document.figures import Branch, Tone
from tracer.render.palette import SERIES

MOST_LEGEND_ENTRIES = 12
_QUIET, _ALERT = "#98A2AE", "#B3400A"
_MOST_TICKS, _LONGEST_TICK = 25, 18
_INCHES_A_LETTER, _INCHES_A_LINE, _BOX_LETTERS = 0.09, 0.2, 22


def colour_of(tone: Tone) -> str:
    return SERIES[tone % len(SERIES)] if isinstance(tone, int) else _QUIET if tone == "quiet" else _ALERT


def series_of(tone: Tone) -> int:
    """Picks a marker and a dash, so that no series is told apart by colour alone."""
    return tone if isinstance(tone, int) else 0


def wrapped(text: str, letters: int) -> str:
    return "\n".join(textwrap.fill(line, letters, max_lines=3, placeholder="…") for line in text.split("\n"))


def named_ticks(names: Sequence[str]) -> dict[int, str]:
    every = -(-len(names) // _MOST_TICKS)
    return {
        place: name if len(name) <= _LONGEST_TICK else name[: _LONGEST_TICK - 1] + "…"
        for place, name in enumerate(names)
        if place % every == 0
    }


@dataclass(frozen=True)
class Box:
    """A node of a tree diagram. Lengths are in inches."""

    lines: Sequence[str]
    middle: float
    depth: int
    is_leaf: bool
    parent: "Box | None"
    answer: str  # on the way from its parent

    @property
    def width(self) -> float:
        return _text_width(self.lines)


@dataclass(frozen=True)
class TreeLayout:
    boxes: Sequence[Box]
    width: float

    @classmethod
    def of(cls, root: Branch) -> "TreeLayout":
        return cls(list(_boxes(root, 0, None, "")), _width(root))

    @property
    def levels(self) -> int:
        return 1 + max(box.depth for box in self.boxes)

    @property
    def level_height(self) -> float:
        return 0.62 + _INCHES_A_LINE * max(len(box.lines) for box in self.boxes)


def _lines(branch: Branch) -> list[str]:
    return wrapped(branch.text, _BOX_LETTERS).split("\n")


def _text_width(lines: Sequence[str]) -> float:
    return _INCHES_A_LETTER * max(map(len, lines))


def _width(branch: Branch) -> float:
    own = 0.4 + max(_text_width(_lines(branch)), 12 * _INCHES_A_LETTER)
    return max(own, sum(map(_width, branch.children)))


def _boxes(branch: Branch, left: float, parent: Box | None, answer: str) -> Iterator[Box]:
    middle = left + _width(branch) / 2
    box = Box(_lines(branch), middle, parent.depth + 1 if parent else 0, not branch.children, parent, answer)
    yield box
    left = middle - sum(map(_width, branch.children)) / 2
    for reply, child in zip(("yes", "no"), branch.children, strict=False):
        yield from _boxes(child, left, box, reply)
        left += _width(child)
