"""The package as it is shipped, and the rules that hold it together."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from graphlib import TopologicalSorter

import nbformat
import pytest
from matrices import usually
from nbclient import NotebookClient
from programs import ROOT, program

import tracer
from tracer.methods import METHODS

LAYERS = [
    "data",
    "maths",
    "document",
    "trees",
    "trace",
    "lessons",
    "methods",
    "importers",
    "render",
    "homework",
    "api",
    "playground",
    "cli",
]
MAY_IMPORT = {layer: LAYERS[:place] for place, layer in enumerate(LAYERS)} | {"render": ["document", "maths"]}
BELOW_METHODS = LAYERS[: LAYERS.index("methods")]


def sources(part):
    return list((ROOT / "tracer" / part).rglob("*.py"))


def imports_of(path):
    """The modules of ours that it imports anywhere: at the top, in a function or under TYPE_CHECKING."""
    found = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in MODULES else node.module for name in names}
    return found & set(MODULES)


MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in sources("")
}


@pytest.mark.parametrize("part", LAYERS)
def test_imports_run_one_way(part):
    used = {name.partition(".")[2].partition(".")[0] for path in sources(part) for name in imports_of(path)}
    assert used
    assert used - {*MAY_IMPORT[part], part, "errors", "version"} == set()


def test_there_is_no_import_circle():

    graph = {name: imports_of(path) for name, path in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) >= len(graph)


def test_only_three_modules_are_loose():
    assert {path.stem for path in (ROOT / "tracer").glob("*.py")} == {"__init__", "__main__", "errors", "version"}


@pytest.mark.parametrize("part", [*BELOW_METHODS, "render", "homework"])
def test_nothing_below_the_methods_names_one(part):
    names = re.compile(
        "|".join([*METHODS, "gradient boosting", "AdaRun", "GradientRun", r"tracer\.methods\."]), re.IGNORECASE
    )
    assert [path.name for path in sources(part) if names.search(path.read_text("utf-8"))] == []


def test_the_public_surface():
    assert dir(tracer) == [
        "Trace",
        "TracerError",
        "__version__",
        "adaboost",
        "exercise",
        "from_model",
        "gbm",
        "mark",
        "xgboost",
    ]
    shared = {"round", "node", "feature", "threshold", "category"}
    for trace, summary, rows in [
        (tracer.adaboost(), {"error", "alpha", "train_accuracy"}, {"weight", "updated_weight", "normalized_weight"}),
        (tracer.gbm(), {"train_mse", "train_mae"}, {"residual", "tree_output"}),
    ]:
        assert {"round", *summary} <= set(trace.summary())
        assert shared <= set(trace.splits())
        assert {*shared, "score", "chosen", "tied", "left_error", "right_error"} <= set(trace.candidates())
        assert {"round", "row", "prediction", *rows} <= set(trace.rows())


@pytest.mark.parametrize("way", usually(["wheel", "git URL"], "wheel"))
def test_an_install_runs_outside_the_checkout(way, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "dist", "venv", "__pycache__")
    )
    if way == "wheel":  # by way of the sdist
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
        package = str(next(source.glob("dist/*.whl")))
    else:
        git = [program("git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
            subprocess.run([*git, *words], check=True, capture_output=True)
        package = f"git+{source.as_uri()}"
    target = tmp_path / "installed"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target"]
    subprocess.run([*install, target, package], check=True, capture_output=True)
    shutil.rmtree(source, ignore_errors=True)
    # -S skips the hook of an editable install, so that nothing can come from the checkout.
    path = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", "-m", "tracer", "adaboost", "-o", "a.xlsx", "-o", "a.html"]
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, check=True)
    assert b"0.477" in run.stdout
    assert (tmp_path / "a.html").stat().st_size > 50_000
    assert list(target.glob("*/tracer")) or list(target.glob("*/tracer.exe"))


@pytest.mark.exhaustive
def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any("★ best" in html and "plan = yearly" in html for html in shown)
    assert (
        sum("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])) == 4
    )
