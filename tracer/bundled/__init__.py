"""Lets a checkout find templates/ and examples/. Wheels leave this file out and hold the two folders here."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[2])]
