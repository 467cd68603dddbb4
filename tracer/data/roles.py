"""Which column is the target, which are features, and which are left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tracer.data.columns import Reader
from tracer.data.raw import RawTable
from tracer.errors import TracerError, quoted

_FEWEST_NAMED_ROWS = 4  # in fewer rows, a feature's categories may all differ by chance


@dataclass(frozen=True)
class DataOptions:
    target: str | None = None
    features: Sequence[str] | None = None
    drop: Sequence[str] = ()
    id: str | None = None
    weights: str | None = None
    categorical: Sequence[str] = ()
    positive: object = None
    decimal: str | None = None
    missing: Literal["fill", "drop", "error"] = "fill"
    holdout: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Roles:
    """Positions of columns."""

    target: int
    features: list[int]
    categorical: set[int]
    names: int | None
    weights: int | None


def assign_roles(reader: Reader, options: DataOptions, notes: list[str]) -> Roles:
    table = reader.table
    claimed: dict[int, str] = {}

    def claim(flag: str, names: Sequence[str]) -> list[int]:
        indexes = _find_all(table, names, flag)
        for index in indexes:
            if (other := claimed.setdefault(index, flag)) != flag:
                raise TracerError(f"The column {quoted(table.names[index])} is named by both {other} and {flag}.")
        return indexes

    single = {"target": options.target, "id": options.id, "weights": options.weights}
    found = {role: table.find(name, f"--{role}") for role, name in single.items() if name is not None}
    for role, index in found.items():
        claim(f"--{role}", [table.names[index]])
    features = claim("--features", options.features or ())
    claim("--drop", options.drop)
    for role in single.keys() & table.roles.keys() - found.keys():
        if (index := table.find(table.roles[role], role)) not in claimed:
            found[role], claimed[index] = index, role
    categorical = {*_find_all(table, [*options.categorical, *table.categorical], "--categorical")}

    free = []
    for index, name in enumerate(table.names):
        if index in claimed:
            continue
        if reader[index].is_empty:
            notes.append(f"Left out the column {quoted(name)}, which is empty.")
        elif not name:
            notes.append("Left out the unnamed first column, which is taken for an index.")
        else:
            free.append(index)
    if "target" not in found:
        if not free:
            raise TracerError(f"{table.source} has no column left to be the target. Name one with --target.")
        found["target"] = free.pop()

    if options.features is None:
        features = free
        for index in [index for index in free if index not in categorical]:
            name = quoted(table.names[index])
            if len(features) > 1 and _only_names_rows(reader, index):
                notes.append(f"Left out the column {name}, which only names the rows. --features would keep it.")
                features.remove(index)
                found.setdefault("id", index)
            elif table.names[index].casefold() in ("id", "row", "index", "#"):
                notes.append(f"The column {name} is used as a feature. If it only numbers the rows, add --id {name}.")
    if not features:
        raise TracerError(
            f"{table.source} has no feature beside the target {quoted(table.names[found['target']])}. It needs two "
            "columns or more, separated by commas, semicolons or tabs."
        )
    return Roles(found["target"], features, categorical, found.get("id"), found.get("weights"))


def _find_all(table: RawTable, names: Sequence[str], flag: str) -> list[int]:
    """Each entry is a name, or several with commas between."""
    parts = [part for name in names for part in ([name] if table.matches(name) else name.split(",")) if part.strip()]
    return list(dict.fromkeys(table.find(part, flag) for part in parts))


def _only_names_rows(reader: Reader, index: int) -> bool:
    column = reader[index]
    if len(reader.table) < _FEWEST_NAMED_ROWS or column.is_numeric or len(set(column.words)) < len(reader.table):
        return False
    column.check_is_words()
    return True
