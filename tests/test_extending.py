"""Follows each line of "Extending" in docs/architecture.md, in a copy of the source, and runs what it added."""

import os
import shutil
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from programs import ROOT

LOSS = """
@dataclass(frozen=True, eq=False, kw_only=True)
class Fair(Squared):
    scale: float = 1.0

    name = "fair"

    def residual(self, y, F):
        return (y - F) / (1 + np.abs(y - F) / self.scale)

    def residual_formula(self, row):
        return (row.y - row.F) / (1 + ABS(row.y - row.F) / self.parameter("scale"))
"""
CRITERION = """
class Cubic(_Impurity):
    score_name = "weighted cubic impurity"

    def impurity(self, shares):
        return 1 - sum(share**3 for share in shares)

    def impurity_formula(self, shares, any_share):
        return 1 - over_classes(lambda p: p**3, shares, any_share)


CRITERIA["cubic"] = Cubic
"""
METHOD = """
from tracer.methods.gradient import GradientBoosting


class Stumps(GradientBoosting):
    name, title, help = "stumps", "Stumps", "Trace stumps."

    def run(self, data, options):
        return super().run(data, {**options, "depth": 1})
"""
LIBRARY = """
import numpy as np
from tracer.importers.fitted import FittedModel, Nodes


def read_pair(model):
    if not isinstance(model, tuple):
        return None
    cut = np.array([model[0], 0, 0])
    nodes = Nodes(np.array([1, -1, -1]), np.array([2, -1, -1]), np.zeros(3, int), cut, cut, np.ones(3, bool),
                  np.array([0, *model[1]]), np.zeros(3), np.array([4, 2, 2]), np.ones(3))
    options = {"loss": "squared", "learning_rate": 1.0}
    return FittedModel(name="Pair", method="gbm", options=options, rounds=[[nodes]], feature_count=1,
                       start=np.zeros(1), answers=None, why_no_answers="A pair predicts nothing.")
"""
INPUT_FORMAT = """
import json
import numpy as np
from tracer.data.raw import RawTable


def read(source, content, options):
    columns = json.loads(content)
    return RawTable(source, list(columns), list(columns.values()), np.arange(1, len(columns["y"]) + 1))
"""
# A file, the text in it to replace (or None to add to its end), and the new text.
EDITS = [
    ("examples/mine.csv", None, "x,y\n1,1\n2,2\n3,9\n4,7\n"),
    ("examples/mine.toml", None, 'algorithm = "gbm"\nabout = "Four rows"\nsource = "Made up"\n'),
    ("tracer/methods/gradient/losses/numbers.py", None, LOSS),
    (
        "tracer/methods/gradient/losses/__init__.py",
        "LOSSES = {",
        'LOSSES = {"fair": Entry("numbers:Fair", [Option("scale", "number", "C", "Its scale.", most=9, ends="(]")]),',
    ),
    ("tracer/trees/class_criteria.py", None, CRITERION),
    ("tracer/methods/adaboost/__init__.py", "error|gini|entropy", "error|gini|entropy|cubic"),
    (
        "tracer/maths/notation.py",
        "NOTATIONS = {",
        'NOTATIONS = {"mine": Notation("My notes", "standard", {"alpha": "β_t"}),',
    ),
    ("tracer/trace/options.py", "schapire|", "mine|schapire|"),
    ("tracer/methods/stumps/__init__.py", None, METHOD),
    ("tracer/methods/__init__.py", "METHODS:", "from tracer.methods.stumps import Stumps\nMETHODS:"),
    ("tracer/methods/__init__.py", "XGBoost())", "XGBoost(), Stumps())"),
    ("tracer/importers/libraries/pair.py", None, LIBRARY),
    ("tracer/importers/reading.py", "read_lightgbm):", "read_lightgbm, read_pair):"),
    ("tracer/importers/reading.py", "_KINDS =", "from tracer.importers.libraries.pair import read_pair\n_KINDS ="),
    ("tracer/data/formats/columns.py", None, INPUT_FORMAT),
    ("tracer/data/sources.py", '{".arff": "weka"}', '{".arff": "weka", ".cols": "columns"}'),
    ("tracer/api/formats.py", 'EXTENSIONS = ("xlsx",', 'EXTENSIONS = ("txt", "xlsx",'),
    (
        "tracer/api/export.py",
        '"pptx": self._deck,',
        '"pptx": self._deck, "txt": lambda: self._text_file(self._terminal_text(), kind),',
    ),
]


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    for part in ("tracer", "templates", "examples"):
        shutil.copytree(ROOT / part, folder / part)
    for name, old, new in EDITS:
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        text = path.read_text("utf-8") if path.exists() else ""
        assert old is None or text.count(old) == 1, name
        path.write_text(text + new if old is None else text.replace(old, new), "utf-8")

    def run(*words, module=("-m", "tracer")):
        environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONUTF8": "1"}
        done = subprocess.run([sys.executable, *module, *words], cwd=folder, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return " ".join(done.stdout.decode().split())

    run.folder = folder
    return run


def test_an_example_and_a_loss_with_a_parameter_of_its_own(extended):
    text = extended("gbm", "--example", "mine", "--loss", "fair", "--scale", "2", "-o", "-", "-o", "a.xlsx")
    assert "r = (y − F₀) / (1 + |y − F₀| / s) = (1 − 4.75) / (1 + |1 − 4.75| / 2) = −1.304" in text
    assert "Scale s" in [row[0].value for row in openpyxl.load_workbook(extended.folder / "a.xlsx")["Data"]]


def test_a_criterion_and_a_notation(extended):
    text = extended("adaboost", "--convention", "standard", "--criterion", "cubic", "--notation", "mine", "-o", "-")
    assert "I_L = 1 − Σₖ p_L[k]³" in text
    assert "β₁ = ½ ln((1 − ε₁) / ε₁)" in text


def test_a_method_an_input_format_and_an_output_format(extended):
    (extended.folder / "a.cols").write_text('{"x": [1, 2, 3, 4], "y": [1, 2, 9, 7]}')
    for _ in range(2):
        extended("stumps", "a.cols", "--table", "splits", "-o", "a.csv", "-o", "a.txt")
    assert pd.read_csv(extended.folder / "a.csv").query("round == 1").threshold.dropna().tolist() == [2.5]
    assert [path.name for path in extended.folder.glob("*.txt")] == ["a.txt"]
    assert "The stump" in (extended.folder / "a.txt").read_text("utf-8")


def test_a_librarys_models(extended):
    script = (
        "import tracer; print(tracer.from_model((2.5, (1.5, 8)), [[1], [2], [3], [4]], [1, 2, 9, 7]).predict([[3]]))"
    )
    assert extended(script, module=["-c"]) == "[8.]"
