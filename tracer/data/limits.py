"""The largest inputs that are taken. docs/data.md states them."""

from tracer.errors import TracerError

MOST_BYTES = 200_000_000  # of a file, packed or unpacked
MOST_ROWS = 2_000_000
MOST_COLUMNS = 1_000
MOST_CELLS = 50_000_000
MOST_CATEGORIES = 1_000
MOST_CLASSES = 100
MOST_ROWS_TIMES_CLASSES = 20_000_000  # the split search keeps several arrays of this size
LONGEST_TEXT = 500
LARGEST_NUMBER = 1e100
LARGEST_WEIGHT = 1e15


def check_bytes(source: str, size: int) -> None:
    if size > MOST_BYTES:
        raise TracerError(
            f"{source} holds more than the limit of {MOST_BYTES // 10**6} MB, unpacked. Trace a sample of its rows."
        )


def check_shape(source: str, rows: int, columns: int) -> None:
    for count, most, noun in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise TracerError(f"{source} has more than the limit of {most:,} {noun}. Trace a part of it.")
