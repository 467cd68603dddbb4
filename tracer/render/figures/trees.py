"""A tree diagram. It grows downward if that fits, or else to the right, or else it is an indented list."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, chain, product, zip_longest

import numpy as np

from tracer.document.figures import Branch
from tracer.render.figures.lettering import Lettering
from tracer.render.figures.looks import colour_of
from tracer.render.figures.primitives import LINE_HEIGHT, Box, Paint, Path, Primitive, Spot

_TEXT_WIDTHS = (17.0, 11.0, 8.0)  # at which a box's lines are wrapped, tried in turn
_PADDING = 0.5, 0.22
_EDGE = 0.1  # for the outer boxes' own outlines
_SCREEN = 58, 22
_FURTHER = "split\nfurther"
_MOST_SPREAD = 1.45
_LINK = Paint(stroke="muted", width=0.09)
_PRUNED = Paint(stroke="quiet", width=0.08, dashes=(0.3, 0.25))
_ANSWERS = "yes", "no"


@dataclass(frozen=True, eq=False)
class _Node:
    branch: Branch
    lines: Sequence[str]
    size: Spot
    children: Sequence[tuple[float, "_Node"]]  # each with how far it is to the side of this one
    outline: Sequence[tuple[float, float]]  # how far this subtree reaches to each side, at each level


class _Diagram:
    """A tree in one form. Its breadth is across the levels, and its length is from the root to the leaves."""

    def __init__(self, root: Branch, is_sideways: bool, text_width: float, lettering: Lettering) -> None:
        self._is_sideways, self._text_width, self._lettering = is_sideways, text_width, lettering
        self._root = self._node(root)
        self._level_gap = lettering.width("yes") + 1.4 if is_sideways else 2.0
        self._thicknesses = []
        level = [self._root]
        while level:
            self._thicknesses.append(max(node.size[not is_sideways] for node in level))
            level = [child for node in level for _, child in node.children]
        self._first = min(low for low, _ in self._root.outline)
        self._breadth = max(high for _, high in self._root.outline) - self._first
        self._length = sum(self._thicknesses) + self._level_gap * (len(self._thicknesses) - 1)
        self.size = self._turned(self._breadth + 2 * _EDGE, self._length + 2 * _EDGE)

    def primitives(self, width: float, height: float) -> Iterator[Primitive]:
        """Spread out in a larger box, and centred."""
        breadth, length = (own - 2 * _EDGE for own in self._turned(width, height))
        spread = min(max(breadth / self._breadth, 1), _MOST_SPREAD)
        gaps = max(len(self._thicknesses) - 1, 1)
        gap = self._level_gap + min(max((length - self._length) / gaps, 0), 1.6)
        used = sum(self._thicknesses) + gap * (len(self._thicknesses) - 1)
        starts = list(accumulate((own + gap for own in self._thicknesses), initial=_EDGE + (length - used) / 2))
        side = _EDGE + breadth / 2 - spread * (self._first + self._breadth / 2)
        return self._drawn(self._root, side, starts, spread, gap)

    def _turned(self, side: float, along: float) -> Spot:
        return (along, side) if self._is_sideways else (side, along)

    def _node(self, branch: Branch) -> _Node:
        if self._is_sideways and not branch.children:
            lines = _packed(branch.text, 1.6 * self._text_width, self._lettering)
        else:
            lines = _wrapped(branch.text, self._text_width, self._lettering)
        size = _box_size(lines, self._lettering)
        half = size[self._is_sideways] / 2
        if not branch.children:
            return _Node(branch, lines, size, (), [(-half, half)])
        yes, no = map(self._node, branch.children)
        # The subtrees come as close as they can without touching at any level.
        overlap = max(high - low for (_, high), (low, _) in zip(yes.outline, no.outline, strict=False))
        aside = (overlap + (0.3 if self._is_sideways else 0.6)) / 2
        outline = [(-half, half)]
        for first, second in zip_longest(yes.outline, no.outline):
            low = first[0] - aside if first else second[0] + aside
            high = second[1] + aside if second else first[1] - aside
            outline.append((low, high))
        return _Node(branch, lines, size, [(-aside, yes), (aside, no)], outline)

    def _drawn(self, node: _Node, side: float, starts: list[float], spread: float, gap: float) -> Iterator[Primitive]:
        thickness = node.size[not self._is_sideways]
        for answer, (aside, child) in zip(_ANSWERS, node.children, strict=False):
            other = side + spread * aside
            fork = starts[1] - (self._level_gap - 0.6) - (gap - self._level_gap) / 2
            bends = [(side, starts[0] + thickness), (side, fork), (other, fork), (other, starts[1])]
            yield Path([[self._turned(*bend) for bend in bends]], _PRUNED if child.branch.is_pruned else _LINK)
            # The answer is written on the outer side of its line.
            clearance = 0.65 if self._is_sideways else self._lettering.width(answer) / 2 + 0.3
            clearance = min(clearance, child.size[self._is_sideways] / 2)
            spot = self._turned(other + (clearance if aside > 0 else -clearance), (fork + starts[1]) / 2)
            yield self._lettering.text([answer], *spot, colour="muted")
            yield from self._drawn(child, other, starts[1:], spread, gap)
        yield from _box(node.branch, node.lines, self._turned(side, starts[0] + thickness / 2), self._lettering)


class _Outline:
    """A tree as an indented list, for a narrow box. Each node has a line, in the order in which it is read."""

    def __init__(self, root: Branch, width: float, lettering: Lettering) -> None:
        self._root, self._lettering = root, lettering
        self._indent = lettering.width("yes") + 1.2
        self._lines: dict[Branch, list[str]] = {}
        self._corners: dict[Branch, Spot] = {}
        self.size = 0.0, 0.0
        self._add(root, _EDGE, width)

    def _add(self, branch: Branch, left: float, width: float) -> None:
        room = max(width - left - 2 * _PADDING[0] - _EDGE, _TEXT_WIDTHS[-1])
        lines = _packed(branch.text, room, self._lettering)
        across, down = _box_size(lines, self._lettering)
        self._lines[branch], self._corners[branch] = lines, (left, self.size[1] + 0.2)
        self.size = max(self.size[0], left + across + _EDGE), self.size[1] + down + 0.4
        for child in branch.children:
            self._add(child, left + self._indent, width)

    def primitives(self, width: float, height: float) -> Iterator[Primitive]:
        def box_of(branch: Branch) -> tuple[float, float, float, float]:
            left, top = np.add(self._corners[branch], np.subtract((width, height), self.size) / 2).tolist()
            return left, top, *_box_size(self._lines[branch], self._lettering)

        for branch, lines in self._lines.items():
            left, top, across, down = box_of(branch)
            yield from _box(branch, lines, (left + across / 2, top + down / 2), self._lettering)
            for answer, child in zip(_ANSWERS, branch.children, strict=False):
                end, child_top, _, child_height = box_of(child)
                y = child_top + child_height / 2 + 0.4
                yield Path(
                    [[(left + 0.5, top + down), (left + 0.5, y), (end, y)]], _PRUNED if child.is_pruned else _LINK
                )
                yield self._lettering.text([answer], (left + 0.5 + end) / 2, y - 0.65, colour="muted")


def _wrapped(text: str, width: float, lettering: Lettering) -> list[str]:
    return [line for own in text.split("\n") for line in lettering.wrapped(own, width, 3)] or [""]


def _packed(text: str, width: float, lettering: Lettering) -> list[str]:
    """Its lines follow one another as far as they fit, which makes a box low and wide."""
    name, *others = text.replace(_FURTHER, _FURTHER.replace("\n", " ")).split("\n")
    lines = [name]
    for other in others:
        longer = lines[-1] + (": " if lines == [name] else ", ") + other
        lines[-1:] = [longer] if lettering.width(longer) <= width else [lines[-1], other]
    return _wrapped("\n".join(lines), width, lettering)


def _box_size(lines: Sequence[str], lettering: Lettering) -> Spot:
    return lettering.width(*lines) + 2 * _PADDING[0], LINE_HEIGHT * len(lines) + 2 * _PADDING[1]


def _box(branch: Branch, lines: Sequence[str], centre: Spot, lettering: Lettering) -> Iterator[Primitive]:
    (x, y), (width, height) = centre, _box_size(lines, lettering)
    yield Box(x - width / 2, y - height / 2, width, height, _box_paint(branch))
    yield lettering.text(lines, x, y, colour="quiet" if branch.is_pruned else "ink")


def _box_paint(branch: Branch) -> Paint:
    if branch.is_pruned:
        return _PRUNED
    if branch.tone is not None:
        return Paint(colour_of(branch.tone), colour_of(branch.tone), 0.1, opacity=0.18)
    return Paint(None, "accent", 0.1) if branch.children else Paint("band", "quiet", 0.06)


def _levels(branch: Branch) -> int:
    return 1 + max(map(_levels, branch.children), default=0)


def _cut_to(branch: Branch, levels: int) -> Branch:
    if _levels(branch) <= levels:
        return branch
    if levels > 1:
        return replace(branch, children=[_cut_to(child, levels - 1) for child in branch.children])
    return replace(branch, text=branch.text.partition("\n")[0] + "\n" + _FURTHER, children=())


@lru_cache(maxsize=128)  # a tree is measured several times before it is drawn
def _diagram(root: Branch, is_sideways: bool, text_width: float, lettering: Lettering) -> _Diagram:
    return _Diagram(root, is_sideways, text_width, lettering)


def _forms(root: Branch, width: float, lettering: Lettering) -> Iterator[_Diagram | _Outline]:
    """From the clearest."""
    for text_width, is_sideways in product(_TEXT_WIDTHS, (False, True)):
        yield _diagram(root, is_sideways, text_width, lettering)
    yield _Outline(root, width, lettering)


def _excess(size: Spot, width: float, height: float) -> float:
    """It fits if this is at most 1."""
    return max(size[0] / width, size[1] / height) - 1e-9


def _best_form(root: Branch, width: float, height: float, lettering: Lettering) -> _Diagram | _Outline:
    """The first that fits, or else the one that comes nearest."""
    tried = []
    for form in _forms(root, width, lettering):
        if _excess(form.size, width, height) <= 1:
            return form
        tried.append(form)
    return min(tried, key=lambda form: _excess(form.size, width, height))


def tree_size(root: Branch, lettering: Lettering, width: float = _SCREEN[0]) -> Spot:
    """With every level, in the form that suits a screen of this width."""
    size = _best_form(root, width, _SCREEN[1], lettering).size
    return size if size[0] <= width else _best_form(root, width, math.inf, lettering).size


def _in_brief(branch: Branch) -> Branch:
    return replace(branch, text=branch.brief or branch.text, children=tuple(map(_in_brief, branch.children)))


def _fits(root: Branch, width: float, height: float, lettering: Lettering) -> bool:
    return _excess(_best_form(root, width, height, lettering).size, width, height) <= 1


def keeps_its_leaves(root: Branch, width: float, height: float, lettering: Lettering) -> bool:
    return _fits(root, width, height, lettering) or _fits(_in_brief(root), width, height, lettering)


def tree_primitives(root: Branch, width: float, height: float, lettering: Lettering) -> list[Primitive]:
    """Type is never shrunk. A tree that does not fit loses its details, and then its lowest levels."""
    brief = _in_brief(root)
    for shown in chain([root], (_cut_to(brief, levels) for levels in range(_levels(root), 0, -1))):
        if _fits(shown, width, height, lettering):
            break
    return list(_best_form(shown, width, height, lettering).primitives(width, height))
