"""The one error that users see, and helpers for wording it."""

import os
from collections.abc import Iterable
from difflib import get_close_matches


class TracerError(Exception):
    """Bad input. The message names the file, cell, column or option, and the way out.

    Examples
    --------
    >>> import tracer
    >>> tracer.adaboost(ties="middle")
    Traceback (most recent call last):
    tracer.errors.TracerError: --ties cannot be 'middle'. Choose from first, last.
    """


def quoted(text: object) -> str:
    """Users' text inside a message: short, and with control characters escaped."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def listing(names: Iterable[object], most: int = 12) -> str:
    shown = [quoted(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def suggestion(typed: str, known: Iterable[str]) -> str:
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {quoted(by_folded[nearest[0]])}?"
    return f"Choose from {listing(by_folded.values(), 30)}."


def first_line(error: Exception) -> str:
    """Of what another library says."""
    return str(error).strip().partition("\n")[0]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def checked_path(path: object) -> str:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise TracerError(f"{quoted(path)} is not a file's path. Give one as text, or as a pathlib.Path.")
    return text
