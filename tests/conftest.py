import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tracer.cli import main

ROOT = Path(__file__).parents[1]
_PROGRAMS = {"soffice": ("soffice", "libreoffice"), "chromium": ("chromium", "chromium-browser", "google-chrome")}


def not_installed(name):
    """Skips the test. CI sets TRACER_REQUIRE_PROGRAMS, so that nothing skips there."""
    (pytest.fail if os.environ.get("TRACER_REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")


def program(name):
    found = next(filter(None, map(shutil.which, _PROGRAMS.get(name, (name,)))), None)
    if found is None:
        not_installed(name)
    return found


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0, stdin=None):
        result = CliRunner().invoke(main, [str(word) for word in words], input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
