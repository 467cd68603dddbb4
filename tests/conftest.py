import pytest
from click.testing import CliRunner

from tracer.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0, stdin=None):
        result = CliRunner().invoke(main, [str(word) for word in words], input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def saved(tmp_path):
    def save(trace, name, **options):
        trace.save(tmp_path / name, **options)
        return tmp_path / name

    return save
