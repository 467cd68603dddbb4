"""Dataclasses that are never changed or compared.

mypy holds them frozen. Freezing some 150 classes at run time too would add a tenth to a short command.
"""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def frozen(cls: type[_Class]) -> type[_Class]:
    return dataclass(cls, eq=False)


@dataclass_transform(frozen_default=True, eq_default=False, kw_only_default=True, field_specifiers=(field,))
def frozen_by_keyword(cls: type[_Class]) -> type[_Class]:
    return dataclass(cls, eq=False, kw_only=True)
