"""Edits a workbook as a student would, recalculates it in a real engine, and compares it with a fresh trace."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import formualizer
import openpyxl
import pytest
from documents import live_display
from openpyxl.utils import range_boundaries
from programs import program

from tracer.document.display import Display
from tracer.document.model import Cell
from tracer.render.workbook.book import workbook
from tracer.render.workbook.layout import Layout

SETTINGS = {"learning_rate": "Learning rate", "log_base": "Log base", "quantile": "Quantile q"}


def edit(source, target, data=None, **settings):
    """Saving with openpyxl also removes every stored value, so that the engine has to calculate."""
    book = openpyxl.load_workbook(source)
    sheet = book["Data"]
    for name in ("tracer_data", "tracer_held_out") if data is not None else ():
        if name in book.defined_names:
            _, top, right, bottom = range_boundaries(next(book.defined_names[name].destinations)[1])
            headings, *rows = sheet.iter_rows(top + 1, bottom, 1, right)
            for number, *cells in rows:
                for heading, cell in zip(headings[1:], cells, strict=True):
                    cell.value = data[heading.value].tolist()[number.value - 1]
                    cell.data_type = "s" if isinstance(cell.value, str) else "n"
    for row in sheet.iter_rows(max_row=12):
        for name, value in settings.items():
            if row[0].value == SETTINGS[name]:
                row[3].value = value
    book.save(target)
    return Path(target)


def by_formualizer(paths):
    for path in paths:
        book = formualizer.load_workbook(str(path))
        book.evaluate_all()
        yield book.get_value


def by_libreoffice(paths):
    folder = paths[0].parent
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "calculated"]
    subprocess.run([*command, *paths], check=True, capture_output=True, timeout=900)
    for path in paths:
        yield stored(folder / "calculated" / path.name)


def stored(path):
    book = openpyxl.load_workbook(path, data_only=True)
    return lambda sheet, row, column: book[sheet].cell(row, column).value


ENGINES = pytest.mark.parametrize("engine", [by_formualizer, by_libreoffice], ids=["formualizer", "libreoffice"])


@dataclass
class Case:
    """A workbook of one run, edited to the data and settings of another."""

    before: Display
    after: Display
    path: Path

    @classmethod
    def of(cls, path, algorithm, data, options, edited=None, **settings):
        before = live_display(algorithm, data, options)
        path.write_bytes(workbook(before))
        after = live_display(algorithm, data if edited is None else edited, options | settings)
        return cls(before, after, edit(path, path, edited, **settings))

    def splits(self, display):
        tables = display.document.tables.values()
        return [list(table.by_key["split"].values) for table in tables if table.key.endswith(".tree")]

    @property
    def splits_change(self):
        return self.splits(self.before) != self.splits(self.after)

    def check(self, value_at):
        """Every cell that a reader sees must hold what the engine finds for the edited data."""
        compared = 0
        for (name, key), place in Layout(self.before.document).places.items():
            column = self.after.document.tables[name].by_key.get(key)
            if column is None or column.working or key == "options":
                continue
            for row, slot in enumerate(place.keys, start=place.row + 1):
                expected = self.after.evaluator.cell(Cell(name, key, slot))
                found = value_at(place.sheet, row, place.column + 1)
                if key == "rule" and isinstance(found, str):  # the book's own tables leave out a space
                    found, expected = found.replace(" <=", "<="), expected.replace(" <=", "<=")
                assert same(found, expected), f"{self.path.name} {name}.{key}[{slot}]: {found!r}, not {expected!r}"
                compared += 1
        assert compared > 50


def same(found, expected):
    if expected is None or isinstance(expected, str):
        return (found or "") == (expected or "") and found != 0
    return isinstance(found, int | float) and abs(found - expected) <= 1e-9 * max(1, abs(expected))


def check_all(engine, cases):
    for case, value_at in zip(cases, engine([case.path for case in cases]), strict=True):
        case.check(value_at)
