"""Who the students are, and the names of their files."""

import re
from collections import Counter
from dataclasses import replace
from hashlib import sha256

from tracer.data.columns import word_for
from tracer.data.reading import ReadOptions
from tracer.data.sources import Source, read_table
from tracer.errors import TracerError, listing, quoted
from tracer.exercises import MOST_STUDENTS

_HEADINGS = ("student", "username", "student id", "id number", "id", "email", "email address", "name")  # by preference
_CANVAS_ROW = "Points Possible"  # stands above the students in its gradebook
_LONGEST_STEM = 60  # bytes
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # that Windows has in every folder


def numbered_students(count: int) -> list[str]:
    """A name must not depend on the count."""
    return [f"student-{number:02}" for number in range(1, count + 1)]


def student_number(student: str) -> int:
    """0 for a name that --count does not give."""
    found = re.fullmatch(r"student-(0[1-9]|[1-9][0-9]{1,3})", student)
    return int(found[1]) if found else 0


def listed_students(roster: "Source | list[str]", reading: ReadOptions) -> list[str]:
    if isinstance(roster, list | tuple):
        cells, source = roster, "The roster"
    else:
        table = read_table(roster, replace(reading, list_headings=_HEADINGS))
        found = next((matches[0] for heading in _HEADINGS if (matches := table.matches(heading))), None)
        if found is None:
            raise TracerError(
                f"{table.source} has no column headed {listing(_HEADINGS)}. Put one of those above the names."
            )
        cells = [cell for cell in table.columns[found] if word_for(cell).strip() != _CANVAS_ROW]
        source = table.source
    names = [" ".join(word_for(cell).split()) for cell in cells]
    if "" in names:
        raise TracerError(
            f"{source} has no name for its student number {names.index('') + 1}. Fill it in, or remove the row."
        )
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise TracerError(f"{source} has {quoted(name)} {count} times. Give each student a name of their own.")
    if not 0 < len(names) <= MOST_STUDENTS:
        raise TracerError(f"{source} has {len(names):,} students. A set is for 1 to {MOST_STUDENTS:,}.")
    return names


def file_stem(student: str) -> str:
    """Safe in any folder. A name that had to be changed gets a code, so that two cannot become one."""
    stem = re.sub(r"[^\w@.+ -]", "_", student).encode()[:_LONGEST_STEM].decode(errors="ignore").strip(". -")
    if stem == student and not _DEVICES.fullmatch(stem):
        return stem
    return f"{stem.replace('.', '_')[:12]}_{sha256(student.encode(errors='replace')).hexdigest()[:8]}"
