"""Where the checkout is, and the outside programs that tests run."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_PROGRAMS = {"soffice": ("soffice", "libreoffice"), "chromium": ("chromium", "chromium-browser", "google-chrome")}


def not_installed(name):
    """Skips the test. CI sets TRACER_REQUIRE_PROGRAMS, so that nothing skips there."""
    (pytest.fail if os.environ.get("TRACER_REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")


def program(name):
    found = next(filter(None, map(shutil.which, _PROGRAMS.get(name, (name,)))), None)
    if found is None:
        not_installed(name)
    return found
