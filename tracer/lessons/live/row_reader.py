"""How a live workbook reads its rows.

A reference follows a cell that is moved, and misses one that is added. So only these tables look at the Data sheet,
and they count lines down from its headings. Every other formula reads them.
"""

from dataclasses import dataclass, replace

from tracer.document.handles import Columns, Handle
from tracer.document.model import Column, Kind, Table, facts
from tracer.lessons.live.category_reader import CategoryReader, category_readers
from tracer.lessons.row_set import SET_NAMES, RowSet
from tracer.maths import symbols as sym
from tracer.maths.expr import ALWAYS, OWN_GUARD, Area, Const, Expr, guard, join
from tracer.maths.functions import COUNT, COUNTA, IFERROR, INDEX, ISNUMBER, MIN, RANGE, ROW, ROWS, SMALL, SUM

_HEADING_LINES = 2
_EMPTY_LINES = 20  # that may stand between the rows


class _LineColumns(Columns):
    line = Handle()  # within the area
    filled = Handle()  # how many of its yellow cells
    if_row = Handle()  # the line, unless it is empty
    if_partial = Handle()


class SizeColumns(Columns):
    count = Handle()
    partial = Handle()  # the sheet's row number of the first row that is partly filled, or 0
    unread = Handle()  # how many filled cells lie below the lines that are read


@dataclass(frozen=True, eq=False)
class RowReader:
    rows: RowSet
    typed: Table  # on the Data sheet

    @property
    def area(self) -> Expr:
        return Area(self.typed.area)

    @property
    def size(self) -> SizeColumns:
        return SizeColumns(self.rows.count.table, 1)

    @property
    def _lines(self) -> _LineColumns:
        return _LineColumns(f"lines.{self.rows.name}")

    @property
    def _yellow(self) -> list[int]:
        """The columns to fill in, counted from 1. They stand side by side."""
        return [place for place, column in enumerate(self.typed.columns, start=1) if column.input]

    @property
    def _categories(self) -> dict[int, CategoryReader]:
        return category_readers(self.rows.context.data)

    def _filled(self, first_line: Expr, last_line: Expr) -> Expr:
        corners = INDEX(self.area, first_line, self._yellow[0]), INDEX(self.area, last_line, self._yellow[-1])
        return COUNTA(RANGE(*corners))

    def heading_is_in_place(self, place: int, column: Column) -> Expr:
        return join(INDEX(self.area, _HEADING_LINES, place)).eq(column.heading)

    def tables(self) -> list[Table]:
        spellings = [reader.table() for reader in self._categories.values()] if self.rows.is_training else []
        return [*spellings, self._line_table(), self._size_table(), self._row_table()]

    def _title(self, text: str) -> str:
        return f"{SET_NAMES[self.rows.name]} rows, {text}"

    def _line_table(self) -> Table:
        own, width, count = self._lines, len(self._yellow), len(self.rows.rows)
        keys = range(1, self.rows.capacity + _EMPTY_LINES + 1)
        filled = guard(own.line > ROWS(self.area), 0, self._filled(own.line, own.line))
        is_row = own.filled > 0
        columns = [
            Column(own.line, "Line of the table", [key + _HEADING_LINES for key in keys]),
            Column(own.filled, "Cells filled", [width * (key <= count) for key in keys], IFERROR(filled, 0)),
            Column(own.if_row, "Line, if it has a row", None, guard(is_row, own.line)),
            Column(own.if_partial, "Line, if partly filled", None, guard(is_row, guard(own.filled < width, own.line))),
        ]
        columns = [replace(column, kind=Kind.COUNT, working=True) for column in columns]
        return Table(own.table, self._title("line by line"), columns, keys)

    def _size_table(self) -> Table:
        own, lines = self.size, self._lines
        partial = lines.if_partial.span()
        sheet_row = guard(COUNT(partial) > 0, ROW(INDEX(self.area, 1, 1)) - 1 + MIN(partial), 0)
        unread = self._filled(Const(_HEADING_LINES + 1), ROWS(self.area)) - SUM(lines.filled.span())
        columns = [
            Column(own.count.called(sym.rows), "Rows", None, COUNT(lines.if_row.span()), alias=self.rows.alias("n")),
            Column(own.partial, "The first row that is partly filled", [0], IFERROR(sheet_row, 0)),
            Column(own.unread, "Filled cells further down", [0], IFERROR(unread, 0)),
        ]
        return facts(own.table, self._title("in all"), [replace(c, kind=Kind.COUNT, working=True) for c in columns])

    def _row_table(self) -> Table:
        rows, own, line = self.rows, self.rows.given, self.rows.given["line"]
        places = {key: Const(key) for key in rows.slots}
        found = guard(own.position <= self.size.count, SMALL(self._lines.if_row.span(), own.position))
        columns = [
            Column(own.position, "Position", None, places, Kind.COUNT, guard=ALWAYS),
            Column(line, "Line", None, found, Kind.COUNT, guard=OWN_GUARD),
            Column(
                own.in_use,
                "In use",
                None,
                guard(own.position > self.size.count, 0, 1),
                Kind.COUNT,
                guard=ALWAYS,
                alias=rows.alias("in_use"),
            ),
        ]
        aliases = {
            own.row.column: "row_number",
            own.name.column: "row_name",
            own.y.column: "y",
            own.weight.column: "row_weight",
        }
        aliases |= {own.x(index).column: f"x_{index + 1}" for index in range(len(rows.context.data.features))}
        readers = {own.x(index).column: reader for index, reader in self._categories.items()}
        lookups: list[Column] = []
        for place, typed in enumerate(self.typed.columns, start=1):
            value = INDEX(self.area, line, place)
            if typed.key == own.row.column:
                value = guard(ISNUMBER(value), value, "new")
            elif typed.key == own.name.column:
                value = join(value)  # else an empty cell would read as 0
            elif reader := readers.get(typed.key):
                spelling, code = self._lookup_columns(reader, typed, value)
                lookups += [spelling, code]
                value = reader.category(spelling.handle, code.handle)
            alias = rows.alias(aliases[typed.key])
            columns.append(
                Column(own[typed.key].called(typed.symbol), typed.heading, typed.values, value, typed.kind, alias=alias)
            )
        columns = [replace(column, working=True) for column in (*columns, *lookups, *self._derived_columns())]
        return Table(
            own.table,
            self._title("as read"),
            columns,
            rows.keys,
            rows.slots,
            guard=line.ne(""),
            in_use=own.in_use.span(),
        )

    def _lookup_columns(self, reader: CategoryReader, typed: Column, cell: Expr) -> tuple[Column, Column]:
        own, name = self.rows.given, typed.heading
        spelling = own[f"spelling.{typed.key}"]
        spellings = [reader.spelling_of(str(category)) for category in typed.values or ()]
        codes = self.rows.x[reader.index].astype(int) + 1
        return (
            Column(spelling, f"{name}: spelling", spellings, reader.spelling(cell), Kind.LABEL),
            Column(own.code(reader.index), f"{name}: number", codes, reader.code(spelling), Kind.COUNT),
        )

    def _derived_columns(self) -> list[Column]:
        rows, own, context = self.rows, self.rows.given, self.rows.context
        columns = []
        if rows.capacity == len(rows.rows):
            columns.append(Column(own.first_row, "Row, as first written", rows.rows.numbers, kind=Kind.COUNT))
        if not rows.is_training:
            return columns
        if rows.rows.weight is not None:
            columns.append(
                Column(own.counted_y, "Target, if it has weight", None, guard(own.weight > 0, own.y), Kind.LABEL)
            )
            if context.run.settings.sampling.subsample < 1:
                columns.append(
                    Column(own.in_draw, "Could be drawn", (rows.rows.weight > 0).astype(int), kind=Kind.COUNT)
                )
        return columns
