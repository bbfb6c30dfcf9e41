"""Tests the recorder with real frameworks. GAC is computed by gac-explorer and compared with NumPy references."""

import csv
import io
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
import xgboost
from sklearn import ensemble, linear_model, pipeline, preprocessing, tree
from torch import nn

from gac_recorder import record, record_stages

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("GAC_PROGRAM", ROOT / "build/release/bin/gac-explorer"))


@pytest.fixture(autouse=True)
def isolate_gac_home(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("GAC_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def table(tmp_path):
    torch.manual_seed(0)
    return tmp_path / "runs.csv"


def run_measure(*arguments):
    process = subprocess.run([PROGRAM, "measure", *arguments], capture_output=True, text=True, check=True)
    return list(csv.DictReader(io.StringIO(process.stdout))), process.stderr


def measure_runs(table):
    return run_measure("--runs", table)[0]


def measure_checkpoint_gac(checkpoint_path):
    return float(run_measure("--kernel", checkpoint_path)[0][0]["gac"])


def compute_kernel_gac(kernel):
    kernel = np.asarray(kernel, np.float64)
    squared_cosines = kernel**2 / np.outer(np.diag(kernel), np.diag(kernel))
    return 1 - squared_cosines[~np.eye(len(kernel), dtype=bool)].mean()


def compute_leaf_gac(leaves):
    return compute_kernel_gac((leaves[:, None] == leaves[None]).mean(-1))


def compute_torch_gac(model, inputs):
    trainable_parameters = {name: p.detach() for name, p in model.named_parameters() if p.requires_grad}
    jacobians = torch.func.jacrev(lambda p: torch.func.functional_call(model.eval(), p, (inputs,)))(
        trainable_parameters
    )
    flat_jacobians = torch.cat([jacobian.reshape(len(inputs), -1) for jacobian in jacobians.values()], 1).double()
    return compute_kernel_gac(flat_jacobians @ flat_jacobians.T)


def make_small_cnn(output_count=4):
    return nn.Sequential(
        *(nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(), nn.Dropout(0.5)),
        *(nn.Linear(8 * 36, 150), nn.ReLU(), nn.Linear(150, output_count)),
    )


def make_classification_data(sample_count=120):
    x = np.random.default_rng(0).normal(size=(sample_count, 5))
    return x, (x[:, 0] > 0).astype(int) + (x[:, 1] * x[:, 2] > 0)


def make_regression_data():
    x, y = make_classification_data()
    return x, y + x[:, 3]


def test_small_torch_model_records_exact_kernel_of_trainable_parameters(table):
    model, inputs = make_small_cnn(), torch.randn(12, 1, 8, 8)
    model(inputs)  # initialise the BatchNorm running statistics
    model[0].requires_grad_(False)
    model.register_parameter("unused", nn.Parameter(torch.ones(3)))
    record(table, model, inputs.double().numpy())
    (run,) = measure_runs(table)
    assert float(run["gac"]) == pytest.approx(compute_torch_gac(model, inputs), abs=1e-6)
    assert run["note"] == ""


@pytest.mark.parametrize("exact", [True, False])
def test_record_preserves_torch_state(table, exact):
    class AlwaysOnDropout(nn.Module):
        def forward(self, x):
            return nn.functional.dropout(x, 0.1, training=True)

    model, inputs = nn.Sequential(make_small_cnn(), AlwaysOnDropout()), torch.randn(6, 1, 8, 8)
    model(inputs).sum().backward()
    model[0][4].eval()

    def capture_state():
        tensors = [*model.state_dict().values(), *(p.grad for p in model.parameters()), torch.get_rng_state()]
        return [t.tolist() for t in tensors], [m.training for m in model.modules()], np.random.get_state()[1].tolist()

    initial_state = capture_state()
    with torch.inference_mode():
        record(table, model, inputs.clone(), exact=exact)
        assert torch.is_inference_mode_enabled()
    assert capture_state() == initial_state


def test_failed_record_has_no_side_effects(table):
    model = make_small_cnn()
    with pytest.raises(RuntimeError):
        record(table, model, torch.randn(4, 3, 8, 8))
    assert all(module.training for module in model.modules())
    assert not table.exists()


@pytest.mark.parametrize(("output_count", "tolerance"), [(1, 0.003), (10, 0.003), (120, 0.006)])
def test_sketched_gac_matches_exact_gac_within_reported_error(table, output_count, tolerance):
    model, inputs = make_small_cnn(output_count), torch.randn(24, 1, 8, 8)
    exact_path, sketched_path = (record(table, model, inputs, exact=is_exact) for is_exact in (True, False))
    (exact_row, sketch_row), stderr = run_measure("--kernel", exact_path, sketched_path)
    standard_error = float(re.search(r"sketch error of (\S+)\.", stderr)[1])
    assert abs(float(sketch_row["gac"]) - float(exact_row["gac"])) < min(tolerance, 5 * standard_error)
    assert (exact_row["note"], sketch_row["note"]) == ("", "sketched")
    assert float(sketch_row["gac_se"]) ** 2 == pytest.approx(
        float(exact_row["gac_se"]) ** 2 + standard_error**2, rel=0.3
    )


def test_large_model_is_sketched_by_default(table):
    model = nn.Sequential(nn.Linear(1000, 2000), nn.ReLU(), nn.Linear(2000, 2))
    assert record(table, model, torch.randn(16, 1000)).stat().st_size < 20_000
    assert "sketched" in measure_runs(table)[0]["note"]


def test_bfloat16_matches_float32_with_keyword_inputs(table):
    class TokenModel(nn.Module):
        def __init__(self):
            super().__init__()
            self.embedding, self.layer = nn.Embedding(20, 8, sparse=True), nn.GRU(8, 3, batch_first=True)

        def forward(self, ids, mask):
            return self.layer(self.embedding(ids) * mask[..., None])

    inputs = {"ids": torch.randint(20, (8, 5)), "mask": torch.ones(8, 5)}
    model = TokenModel()
    float32_gac = measure_checkpoint_gac(record(table, model, inputs))
    for exact in (True, False):
        assert measure_checkpoint_gac(record(table, model.bfloat16(), inputs, exact=exact)) == pytest.approx(
            float32_gac, abs=0.005
        )


@pytest.mark.parametrize(("dtype", "exact", "tolerance"), [("float32", True, 1e-6), ("bfloat16", False, 0.005)])
def test_jax_gac_matches_jacobian_reference(table, dtype, exact, tolerance):
    rng = np.random.default_rng(1)
    weights = [jnp.asarray(rng.normal(size=shape) / 8, dtype) for shape in [(60, 400), (400, 3)]]
    inputs = rng.normal(size=(10, 60)).astype(np.float32)

    def apply(parameters, batch):
        hidden_weights, output_weights = parameters["weights"]
        return jnp.tanh(batch.astype(hidden_weights.dtype) @ hidden_weights) @ output_weights

    jacobians = jax.jacrev(lambda w: apply({"weights": w}, inputs))([w.astype("float32") for w in weights])
    flat_jacobians = np.hstack([np.asarray(jacobian, np.float64).reshape(10, -1) for jacobian in jacobians])
    checkpoint_path = record(table, (apply, {"weights": weights, "count": jnp.array(3)}), inputs, exact=exact)
    assert measure_checkpoint_gac(checkpoint_path) == pytest.approx(
        compute_kernel_gac(flat_jacobians @ flat_jacobians.T), abs=tolerance
    )


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(20, random_state=0),
        ensemble.ExtraTreesRegressor(10, max_leaf_nodes=9, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=7),
        tree.DecisionTreeClassifier(max_depth=3),
        xgboost.XGBClassifier(n_estimators=6),
    ],
    ids=lambda model: type(model).__name__,
)
def test_tree_models_record_shared_leaf_kernel(table, model):
    x, y = make_classification_data()
    record(table, model.fit(x, y), x)
    expected = compute_leaf_gac(model.apply(x).reshape(len(x), -1))
    assert float(measure_runs(table)[0]["gac"]) == pytest.approx(expected, abs=1e-12)


def test_histogram_boosting_records_leaf_indices(table):
    x, y = make_regression_data()
    boosting = ensemble.HistGradientBoostingRegressor(max_iter=5, min_samples_leaf=5).fit(x, y)
    # A stage adds the same increment to all samples in a leaf, so the increments identify the leaves.
    stage_increments = np.diff([np.zeros(len(x)), *boosting.staged_predict(x)], axis=0).T.round(10)
    assert measure_checkpoint_gac(record(table, boosting, x)) == pytest.approx(compute_leaf_gac(stage_increments))


def test_xgboost_booster_records_leaf_indices(table):
    x, y = make_regression_data()
    booster = xgboost.train({"max_depth": 2}, xgboost.DMatrix(x, y), 4)
    assert measure_checkpoint_gac(record(table, booster, x)) == pytest.approx(
        compute_leaf_gac(booster.predict(xgboost.DMatrix(x), pred_leaf=True))
    )


def test_bagging_pipeline_records_leaf_indices(table):
    x, y = make_regression_data()
    bagging = ensemble.BaggingRegressor(tree.DecisionTreeRegressor(max_depth=2), 4, max_features=2, random_state=0)
    scaled_bagging = pipeline.make_pipeline(preprocessing.StandardScaler(), bagging).fit(x, y)
    scaled_inputs = scaled_bagging[0].transform(x)
    leaves = np.stack(
        [t.apply(scaled_inputs[:, f]) for t, f in zip(bagging.estimators_, bagging.estimators_features_)], 1
    )
    assert measure_checkpoint_gac(record(table, scaled_bagging, x)) == pytest.approx(compute_leaf_gac(leaves))


def test_unsupported_model_raises_type_error(table):
    x, y = make_regression_data()
    with pytest.raises(TypeError, match="Ridge is not"):
        record(table, linear_model.Ridge().fit(x, y), x)


def fit_boosting_regressor():
    x, _ = make_classification_data()
    x = x.astype(np.float32).astype(np.float64)
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
    model = ensemble.GradientBoostingRegressor(n_estimators=15, max_depth=2, learning_rate=0.2).fit(x, y)
    return model, x, y


def test_recorded_stages_match_built_in_boosting(table):
    model, x, y = fit_boosting_regressor()
    record_stages(table, model, x, losses=[y.var(), *model.train_score_], train_mse=model.train_score_[-1], depth=2)

    np.savetxt(table.parent / "data.csv", np.c_[x, y], delimiter=",")
    (table.parent / "experiment.json").write_text(
        """{"data": {"source": "table", "path": "data.csv", "test_path": "data.csv"}, "measures": ["gac", "train_mse"],
            "model": {"family": "boosting", "max_depth": 2, "stages": 15, "learning_rate": 0.2, "momentum": 0}}"""
    )
    sweep_process = subprocess.run(
        [PROGRAM, "sweep", table.parent / "experiment.json"], capture_output=True, text=True, check=True
    )
    (built_in_result,), (run,) = csv.DictReader(io.StringIO(sweep_process.stdout)), measure_runs(table)
    assert float(run["gac"]) == pytest.approx(float(built_in_result["gac_mean"]), abs=1e-9)
    assert float(run["train_mse"]) == pytest.approx(float(built_in_result["train_mse_mean"]))


def test_record_stages_rejects_wrong_loss_count(table):
    model, x, _ = fit_boosting_regressor()
    with pytest.raises(ValueError, match=r"losses must have 16 values \(initial loss and 15 stages\), got 15"):
        record_stages(table, model, x, losses=model.train_score_)


@pytest.mark.parametrize(
    "model",
    [xgboost.XGBClassifier(n_estimators=3), ensemble.HistGradientBoostingClassifier(max_iter=3)],
    ids=lambda model: type(model).__name__,
)
def test_multiclass_stage_records_one_tree_per_class(table, model):
    x, y = make_classification_data()
    record_stages(table, model.fit(x, y), x, losses=[4, 3, 2, 1])
    checkpoint_paths = [row["file"] for row in csv.DictReader(io.StringIO(table.read_text()))]
    assert [
        np.load(table.parent / checkpoint_path)["gac_leaves"].shape for checkpoint_path in checkpoint_paths[1:]
    ] == [(120, 3)] * 3


def record_training_run(table):
    """Records four checkpoints with the losses 4, 1, 2 and 1, and returns the expected GAC of each."""
    model, inputs = nn.Sequential(nn.Linear(3, 9), nn.Tanh(), nn.Linear(9, 1)), torch.randn(9, 3)
    expected_gacs = []
    for step, loss in enumerate([torch.tensor(4.0, requires_grad=True), np.float32(1), 2, 1]):
        record(table, model, inputs, step=step, loss=loss, seed=7, model='a, "b"', test_error=0.5 / (1 + step))
        expected_gacs.append(compute_torch_gac(model, inputs))
        model[0].weight.data *= 1.5
    return expected_gacs


def test_total_gac_is_weighted_by_loss_decrease(table):
    expected_gacs = record_training_run(table)
    (run,) = measure_runs(table)
    assert float(run["gac"]) == pytest.approx((3 * expected_gacs[1] + expected_gacs[3]) / 4, abs=1e-6)


def test_run_reports_hyperparameters_seed_and_final_error(table):
    record_training_run(table)
    (run,) = measure_runs(table)
    assert (run["model"], run["seed"], run["test_error"]) == ('a, "b"', "7", "0.125")


def test_concurrent_jobs_with_different_columns_lose_no_rows(table):
    x, y = make_classification_data(20)
    model = tree.DecisionTreeClassifier(max_depth=2).fit(x, y)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda job: record(table, model, x, seed=job, **{f"extra{job % 5}": 1}), range(40)))
    assert sorted(int(run["seed"]) for run in measure_runs(table)) == list(range(40))


def test_recorder_command_saves_module_source(tmp_path):
    subprocess.run([PROGRAM, "recorder"], cwd=tmp_path, check=True)
    assert (tmp_path / "gac_recorder.py").read_bytes() == (ROOT / "resources/python/gac_recorder.py").read_bytes()


def test_recorder_imports_no_unused_framework(tmp_path):
    subprocess.run([PROGRAM, "recorder"], cwd=tmp_path, check=True)
    script = (
        "import sys, gac_recorder, sklearn.tree\n"
        "gac_recorder.record('r.csv', sklearn.tree.DecisionTreeRegressor().fit([[0], [1]], [0, 1]), [[0], [1]])\n"
        "assert not {'torch', 'jax', 'xgboost'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_documentation_examples_run(tmp_path):
    code_blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/own-model.md").read_text(), re.S)
    assert len(code_blocks) >= 2
    subprocess.run([PROGRAM, "recorder"], cwd=tmp_path, check=True)
    path_override = {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        [sys.executable, "-c", "\n".join(code_blocks)], cwd=tmp_path, env=os.environ | path_override, check=True
    )
    assert len(measure_runs(tmp_path / "runs.csv")) > 4
