"""CSV and TSV text."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from tracer.data.header import Row, table_in
from tracer.data.limits import MOST_ROWS, check_shape
from tracer.data.raw import RawTable
from tracer.errors import TracerError, quoted

_SEPARATORS = "\t;,|"  # of those that fit equally well the first wins, since commas also occur in numbers
_END = "\ue000"  # a private-use line of our own; an unclosed quote swallows it


def read_delimited(source: str, content: bytes, encoding: str) -> RawTable:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise TracerError(
            f"{source} is not {encoding.upper()} text. Name its encoding, as in --encoding cp1252 or "
            "--encoding utf-16, or save it as CSV UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise TracerError(f"--encoding: {quoted(encoding)} is not a known encoding. Try cp1252 or utf-16.") from None
    if text[:200].count("\0") > len(text[:200]) / 4:
        raise TracerError(f"{source} is full of NUL bytes. If it is UTF-16 text, add --encoding utf-16.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > 2 * MOST_ROWS:  # the margin allows for titles and empty lines
        check_shape(source, MOST_ROWS + 1, 1)

    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() - 1 :]
    separator = declared.group(1) if declared else max(_SEPARATORS, key=lambda option: _fit(text, option))
    rows: list[Row] = []
    lines = [1]
    try:
        reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
        for row in reader:
            rows.append(tuple(row))  # the garbage collector stops tracking tuples of text, but not lists
            lines.append(reader.line_num + 1)
    except (csv.Error, ValueError) as error:
        raise TracerError(f"{source}, line {lines[-1]}: {error}. Check for a quote that is never closed.") from None
    if rows.pop() != (_END,):
        raise TracerError(f"{source}, line {lines[-2]}: a quote is opened and never closed. Close it or remove it.")
    return table_in(source, rows, lines[: len(rows)], on_sheet=False, semicolons=separator == ";")


def _fit(text: str, separator: str) -> int:
    """How many of the first lines this separator splits into the same number of fields."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in islice(reader, 200) if len(row) > 1)
    return max(widths.values(), default=0)
