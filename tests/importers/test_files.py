"""`tracer model`, on the files that the libraries save."""

import json
import pickle
import sys
from pathlib import Path

import pandas as pd
import pytest
import xgboost
from matrices import usually
from models import answers, fitted, rows_for

import tracer


def save(folder, kind, classes=2, **settings):
    model, x, y, _ = fitted(kind, classes, **settings)
    path = folder / ("model.json" if kind == "xgboost" else "model.txt")
    getattr(model, "booster_", model).save_model(path)
    x.assign(y=y)[["y", *x.columns]].to_csv(folder / "train.csv")
    return model, x, y, path


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
@pytest.mark.parametrize("is_installed", [True, False])
def test_a_file_gives_the_models_own_probabilities(cli, tmp_path, monkeypatch, kind, is_installed):
    model, x, _, path = save(tmp_path, kind)
    expected = model.predict_proba(x)[:, 1]
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    if not is_installed:
        monkeypatch.setitem(sys.modules, kind, None)
    result = cli("model", path, "train.csv", "--table", "rows", "--round", 5, "-o", "rows.csv")
    assert pd.read_csv("rows.csv").probability.tolist() == pytest.approx(expected, abs=1e-6)
    assert ("were not checked" in result.stderr) != is_installed
    assert "do not look like" not in result.stderr


@pytest.mark.parametrize("kinds", usually(["xlsx html", "pptx docx tex md svg"], "xlsx html"))
def test_every_format_is_written(cli, tmp_path, kinds):
    path = save(tmp_path, "lightgbm", n_estimators=1, num_leaves=2)[-1]
    outputs = [word for kind in kinds.split() for word in ("-o", f"a.{kind}")]
    result = cli("model", path, "train.csv", "--max-rows", 6, "--max-candidates", 3, "--explain", 2, *outputs)
    assert result.stdout.count("Wrote") == len(kinds.split())
    assert "could not fit them again" in cli("model", path, "train.csv").stderr
    assert "would be overwritten" in cli("model", path, "train.csv", "-o", "train.csv", code=2).stderr


@pytest.mark.parametrize("method", ["hist", "exact"])
def test_xgboosts_penalties_are_recovered_from_its_nodes(tmp_path, saved, method):
    settings = {"learning_rate": 0.15, "reg_lambda": 2.5, "reg_alpha": 0.4, "subsample": 0.8, "tree_method": method}
    _, x, y, path = save(tmp_path, "xgboost", 0, **settings)
    for model in (path, xgboost.Booster(model_file=path)):  # a loaded booster reports the defaults
        text = saved(tracer.from_model(model, x, y), "a.html", table="summary", fragment=True).read_text("utf-8")
        assert all(part in text for part in ("η = 0.15", "λ = 2.5", "α = 0.4"))


def test_penalties_that_one_stump_cannot_settle_are_not_made_up(tmp_path):
    model, x, y, path = save(tmp_path, "xgboost", 0, n_estimators=1, max_depth=1, reg_lambda=40, base_score=0)
    trace = tracer.from_model(path, x, y)
    assert any("do not settle them" in note for note in trace.notes)
    assert trace.predict(x) == pytest.approx(model.predict(x), abs=1e-6)


class _Touches:
    def __reduce__(self):
        return Path.touch, (Path("touched"),)


def test_other_files_are_refused_and_a_pickle_is_never_loaded(cli, tmp_path):
    whole = save(tmp_path, "xgboost")[-1].read_bytes(), save(tmp_path, "lightgbm")[-1].read_bytes()
    for content, message in [
        (pickle.dumps(_Touches()), "is a pickle, which is never loaded"),
        (pickle.dumps(_Touches(), protocol=0), "is not XGBoost's JSON"),
        (b"", "is not XGBoost's JSON"),
        *((content[:2_000], "damaged or cut short") for content in whole),
    ]:
        Path("given.json").write_bytes(content)
        assert message in cli("model", "given.json", "train.csv", code=2).stderr
    assert "Cannot read" in cli("model", "absent.json", "train.csv", code=2).stderr
    assert not Path("touched").exists()


@pytest.mark.parametrize("is_installed", [True, False])
@pytest.mark.parametrize("classes", [0, 3])
def test_an_early_stopped_file_predicts_as_what_saved_it(tmp_path, monkeypatch, classes, is_installed):
    x, y, _ = rows_for("xgboost", classes)
    kind = xgboost.XGBClassifier if classes else xgboost.XGBRegressor
    model = kind(early_stopping_rounds=5, learning_rate=1, n_jobs=1).fit(
        x[:200], y[:200], eval_set=[(x[200:], y[200:])]
    )
    model.save_model(tmp_path / "estimator.json")
    model.get_booster().save_model(tmp_path / "booster.json")
    (reloaded := kind()).load_model(tmp_path / "estimator.json")
    expected = {"estimator": answers(reloaded, x, classes), "booster": model.get_booster().inplace_predict(x)}
    assert abs(expected["estimator"] - expected["booster"]).max() > 0.01
    if not is_installed:
        monkeypatch.setitem(sys.modules, "xgboost", None)
    for name, own in expected.items():
        trace = tracer.from_model(tmp_path / f"{name}.json", x[:200], y[:200])
        assert answers(trace, x, classes) == pytest.approx(own, abs=1e-5)


def test_an_older_xgboost_is_not_asked_about_a_newer_file(tmp_path, monkeypatch):
    model, x, y, path = save(tmp_path, "xgboost", 0)
    expected = model.predict(x)
    monkeypatch.setattr(xgboost, "__version__", "1.7.6")
    monkeypatch.delattr(xgboost, "Booster")
    trace = tracer.from_model(path, x, y)
    assert any("only 1.7.6 is installed, so the predictions were not checked" in note for note in trace.notes)
    assert trace.predict(x) == pytest.approx(expected, abs=1e-5)


def test_dart_is_named_however_it_is_saved(tmp_path):
    _, x, y, path = save(tmp_path, "xgboost", 0)
    saved = json.loads(path.read_text())
    plain, drops = saved["learner"]["gradient_booster"], {"weight_drop": [0.5] * 5}
    # As XGBoost 3.2 and 3.4 write it.
    for booster in ({"name": "dart", "gbtree": plain, **drops}, plain | {"model": plain["model"] | drops}):
        saved["learner"]["gradient_booster"] = booster
        path.write_text(json.dumps(saved))
        with pytest.raises(tracer.TracerError, match="has the booster 'dart'"):
            tracer.from_model(path, x, y)


def test_a_subsampled_file_doubts_only_other_rows(tmp_path):
    _, x, y, path = save(tmp_path, "xgboost", 0, subsample=0.5)
    assert not any("do not look like" in note for note in tracer.from_model(path, x, y).notes)
    assert "do not look like" in tracer.from_model(path, x, y[::-1]).notes[-1]


@pytest.mark.parametrize("is_installed", [True, False])
@pytest.mark.parametrize("names", [True, False])
def test_ubjson_reads_as_json_does(tmp_path, cli, monkeypatch, names, is_installed):
    model, x, y, as_json = save(tmp_path, "xgboost", 3)
    if not names:  # so that it has empty lists
        model.fit(x.to_numpy(), y).save_model(as_json)
    model.save_model(as_ubjson := tmp_path / "model.ubj")
    expected = model.predict_proba(x)
    if not is_installed:
        monkeypatch.setitem(sys.modules, "xgboost", None)
    trace, twin = tracer.from_model(as_ubjson, x, y), tracer.from_model(as_json, x, y)
    assert trace.predict_proba(x) == pytest.approx(expected, abs=1e-6)
    assert trace.notes == twin.notes
    pd.testing.assert_frame_equal(trace.splits(), twin.splits(), check_exact=True)
    cli("model", as_ubjson, "train.csv", "--target", "y")


def test_damaged_ubjson_is_refused(tmp_path):
    model, x, y, _ = save(tmp_path, "xgboost", 0)
    whole, path = bytes(model.get_booster().save_raw("ubj")), tmp_path / "model.ubj"
    endless = whole[:17] + b"[$Z#L" + (2**33).to_bytes(8)
    for content in [endless, *(whole[:end] for end in range(20, len(whole), 211))]:
        path.write_bytes(content)
        with pytest.raises(tracer.TracerError, match="damaged or cut short"):
            tracer.from_model(path, x, y)
