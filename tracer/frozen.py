"""Dataclasses that are never changed or compared.

mypy holds them frozen. Generating the usual methods for some 150 classes would add a tenth to a short command.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def frozen(cls: type[_Class], kw_only: bool = False) -> type[_Class]:
    cls.__repr__ = _shown  # type: ignore[method-assign]
    cls.__doc__ = cls.__doc__ or cls.__name__  # or else it would make one from the signature, which is slow
    return dataclass(cls, eq=False, repr=False, kw_only=kw_only)


@dataclass_transform(frozen_default=True, eq_default=False, kw_only_default=True, field_specifiers=(field,))
def frozen_by_keyword(cls: type[_Class]) -> type[_Class]:
    return frozen(cls, kw_only=True)


def _shown(self: Any) -> str:
    values = (f"{own.name}={getattr(self, own.name)!r}" for own in fields(self))
    return f"{type(self).__name__}({', '.join(values)})"
