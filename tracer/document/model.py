"""What a trace looks like, in no particular format."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tracer.document.figures import Chart, Figure
from tracer.document.staging import AlgorithmLine, Staging
from tracer.maths.captions import equation
from tracer.maths.expr import ALWAYS, Const, Expr, Operand, Ref, Span, guard
from tracer.maths.notation import PLAIN, Notation

Values = Sequence[Any] | NDArray[Any]

MOST_ROWS_A_SCREEN, LINES_OF_AN_EXCERPT = 14, 8
ZEROED = ".zeroed"  # ends the key of a column's twin that has 0 in spare lines, for sums to read in its place
# The words that a MARK column may hold, each with the sign that carries it without colour.
MARK_SIGNS = {"chosen": "◀", "tied": "=", "best": "★", "missed": "✗", "excluded": "⊘", "not kept": "⊘"}


class Kind(Enum):
    NUMBER = auto()  # computed, shown rounded
    LOGARITHM = auto()  # a NUMBER that may be shown in closed form, such as ½ ln 9
    VALUE = auto()  # a number from the data, or a threshold between two
    COUNT = auto()
    LABEL = auto()  # a class or category, which may be a number
    TEXT = auto()
    MARK = auto()  # the row's role: a key of MARK_SIGNS, or blank

    @cached_property
    def rounded(self) -> bool:
        return self in (Kind.NUMBER, Kind.LOGARITHM)

    @cached_property
    def numeric(self) -> bool:
        return self.rounded or self in (Kind.VALUE, Kind.COUNT)

    @cached_property
    def verbatim(self) -> bool:
        """Whether arithmetic gives its numbers as they are, with no choice of digits."""
        return self in (Kind.COUNT, Kind.LABEL)


class Cell(NamedTuple):
    table: str
    column: str
    key: int


@dataclass(frozen=True, eq=False)
class Input:
    """What may be typed into a cell: one of some choices, or else a number in a range."""

    advice: str
    choices: Expr | tuple[str, ...] | None = None
    least: float = -1e100
    most: float = 1e100
    may_be_a_gap: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    """`values` come from the engine, one for each of the table's keys. Without them the formula supplies the value."""

    handle: Ref
    heading: str
    values: Values | None = None
    formula: Expr | Mapping[int, Expr] | None = None
    kind: Kind = Kind.NUMBER
    group: str = ""
    working: bool = False  # only a live workbook shows it, on a sheet of its own
    guard: Expr | None = None  # replaces the table's guard
    input: Input | None = None
    note: str = ""
    name: str = ""  # by which a saved workbook is read again
    alias: str | Mapping[int, str] = ""  # what formulas call it, or some of its cells
    places: int | None = None  # where the usual digits would hide what matters
    is_text: bool = False  # what is typed into it stays text, even 007

    @property
    def key(self) -> str:
        return self.handle.column

    @property
    def symbol(self) -> Expr:
        return self.handle.symbol or Const(self.full_heading or "mark")

    @property
    def equation(self) -> Expr:
        """Its symbol and its formula, for a caption. Of several formulas, it takes the last row's."""
        formula = list(self.formula.values())[-1] if isinstance(self.formula, Mapping) else self.formula
        assert formula is not None
        return equation(self.symbol, formula)

    def formula_at(self, key: int) -> Expr | None:
        return self.formula if self.formula is None or isinstance(self.formula, Expr) else self.formula.get(key)

    @property
    def full_heading(self) -> str:
        return f"{self.group}: {self.heading}" if self.group else self.heading


@dataclass(frozen=True, eq=False)
class Table:
    """Rows are named by ascending keys, so that a formula can follow one row from table to table."""

    key: str
    title: str
    columns: Sequence[Column]
    keys: Sequence[int]
    slots: Sequence[int] | None = None  # the keys that a live workbook needs, including rows now blank
    guard: Expr | None = None  # where this is false, a live workbook's cells are blank
    sentence: Expr | None = None
    method: Sequence[Operand] = ()  # its caption: the formulas in symbols, and any remarks on them
    worked: Sequence[Ref] = ()  # the cells whose arithmetic is written out
    omitted: str = ""  # what a shortened table leaves out, and how to get it
    count: int = 0  # of all its lines, if it is shortened
    lines_are: str = "lines"  # what to call them
    topic: str = ""  # which --table selects it
    upright: bool = False  # one row, shown as a list of names and values
    name: str = ""  # by which a saved workbook is read again
    area: str = ""  # the name of its Area, if rows may be typed into it
    in_use: Span | None = None  # 1 for each line that is not spare
    foremost: Sequence[int] = ()  # the rows to show first, where a long table must fit a screen
    foremost_are: str = ""  # as in "These are the best 5 of 160 candidates"
    cuts: Mapping[int, tuple[float, ...]] | None = None  # by row, the feature, and its threshold or its categories
    is_given: bool = False  # by the user, and not computed
    folds: bool = True  # whether a live workbook folds its spare lines away

    @cached_property
    def by_key(self) -> dict[str, Column]:
        return {column.key: column for column in self.columns}

    @cached_property
    def position(self) -> dict[int, int]:
        return {key: index for index, key in enumerate(self.keys)}

    @cached_property
    def shown(self) -> list[Column]:
        return [column for column in self.columns if not column.working]

    def is_known(self, column: Column) -> bool:
        """Whether the column is copied from another table or names its line, and so is not worked out here."""
        is_copy = isinstance(column.formula, Ref) and column.formula.table != self.key
        names_a_cut = bool(self.cuts) and not column.group and column.kind in (Kind.TEXT, Kind.VALUE, Kind.LABEL)
        return is_copy or names_a_cut or (column is self.shown[0] and not self.upright)


@dataclass(frozen=True, eq=False)
class Paragraph:
    text: Expr
    heading: str = ""


Block = Paragraph | Table | Figure | Chart


@dataclass(frozen=True, eq=False)
class Step:
    """One thing to explain: its tables, the first of which carries its sentence, and its figures."""

    name: str  # links and lesson files refer to it, as in "round-2/candidates"
    blocks: Sequence[Block]
    closes: bool = False  # it gives the results away, so a lecture keeps it for the end
    staging: Staging | None = None  # without one, its screen shows its first table as it is
    is_aside: bool = True  # the lecture passes over it, and only the full working has it
    # A lecturer's own words:
    title: Expr | None = None
    remark: Expr | None = None
    notes: Expr | None = None
    remark_is_a_result: bool = False  # it quotes a round's value, and so is hidden with the results

    def staged(self, staging: Staging | None) -> Step:
        return replace(self, staging=staging, is_aside=False) if staging else self


def step(name: str, *blocks: Block | None) -> Step:
    """None stands for a figure that is not drawn."""
    return Step(name, [block for block in blocks if block is not None])


@dataclass(frozen=True, eq=False)
class Section:
    """A sheet of the workbook, such as a round."""

    key: str
    title: str
    steps: Sequence[Step]
    headline: Expr | None = None
    round: int | None = None
    was_asked_for: bool = False  # it answers a question, and so belongs whichever round is picked

    @property
    def blocks(self) -> list[Block]:
        return [block for step in self.steps for block in step.blocks]

    @property
    def tables(self) -> dict[str, Table]:
        return {block.key: block for block in self.blocks if isinstance(block, Table)}

    def staged(self, stagings: Mapping[str, Staging | None]) -> Section:
        """`stagings` go by their steps' names, less the section's own part of them."""
        steps = [step.staged(stagings.get(step.name.removeprefix(f"{self.key}/"))) for step in self.steps]
        return replace(self, steps=steps)


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    method: Expr  # names the convention or loss and its formula; every output carries it
    credit: str
    sections: Sequence[Section]
    live: bool
    fixed: str  # for a workbook: what does not recalculate, or why nothing does
    names: str  # for a workbook: what the names in its formulas stand for
    # Every table, whether or not a section shows it, since formulas may refer to any.
    tables: Mapping[str, Table]
    rounds: Mapping[str, int | None]  # by table, the round that its symbols are about
    notation: Notation = PLAIN
    carried_places: int | None = None  # where values are rounded as they are carried on
    # For a lecture's first and last screens, and the strip on the others:
    source: str = ""
    cover: Figure | None = None
    small_print: Sequence[Paragraph] = ()
    algorithm: Sequence[AlgorithmLine] = ()
    # A lecturer's own:
    author: str = ""
    template: bytes | None = None  # a .pptx or .potx file
    words: Mapping[str, str] = field(default_factory=dict)

    def blocks(self) -> Iterator[Block]:
        for section in self.sections:
            yield from section.blocks

    def with_tables(self, change: Callable[[Table], Table]) -> Document:
        tables = {key: change(table) for key, table in self.tables.items()}

        def changed(step: Step) -> Step:
            return replace(
                step, blocks=[tables[block.key] if isinstance(block, Table) else block for block in step.blocks]
            )

        sections = [replace(section, steps=list(map(changed, section.steps))) for section in self.sections]
        return replace(self, sections=sections, tables=tables)

    def with_sections(self, more: Sequence[Section]) -> Document:
        tables = {block.key: block for section in more for block in section.blocks if isinstance(block, Table)}
        return replace(self, sections=[*self.sections, *more], tables={**self.tables, **tables})


def in_lecture_order(document: Document) -> Document:
    """Steps that give the results away follow the rounds, and the answers to a user's questions come last."""
    sections = [replace(own, steps=[step for step in own.steps if not step.closes]) for own in document.sections]
    closing = [step for own in document.sections for step in own.steps if step.closes]
    headline = next((own.headline for own in document.sections if any(step.closes for step in own.steps)), None)
    sections = [replace(own, headline=None) if own.headline is headline else own for own in sections]
    sections.append(Section("results", "How well", closing, headline))
    sections.sort(key=lambda own: own.was_asked_for)
    return replace(document, sections=[own for own in sections if own.steps])


def facts(key: str, title: str, columns: Sequence[Column], present: bool = True, **details: Any) -> Table:
    """A list of single values. One that is not `present` is blank for now, in a live workbook."""
    return Table(key, title, columns, (1,) if present else (), (1,), upright=True, **details)


def zeroed(column: Column, alias: str) -> Column:
    """The twin of a column that sums do arithmetic on, as in Σ (r − mean)²."""
    twin = replace(column.handle, column=column.key + ZEROED)
    formula = guard(column.handle.ne(""), column.handle, 0)
    return Column(twin, f"{column.heading}, or 0", None, formula, working=True, guard=ALWAYS, alias=alias)


def heading_only(heading: str, kind: Kind) -> Column:
    """For a column that a renderer adds, and that no formula reads."""
    return Column(Ref("", ""), heading, kind=kind)


def column_groups(columns: Sequence[Column]) -> list[tuple[str, int]]:
    """Each run of columns under one group heading, with its width."""
    return [(group, len(list(run))) for group, run in groupby(columns, key=lambda column: column.group)]
