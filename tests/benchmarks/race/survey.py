"""Generates workloads at four data sizes: a sweep over each numeric parameter, and each measure separately."""

import itertools

from baseline import FAMILIES
from workloads import GAC_AND_MSE, Settings, Sweep, Workload, make_linear_range, make_log_range, round_unique

DATA_SIZES = list(itertools.product((100, 2000), (10, 784)))
REGRESSION_DATA: Settings = dict(target="fading", noise=0.3)
CLASSIFICATION_DATA: Settings = dict(target="halves")

# (seed count, point count) for each entry of DATA_SIZES. The point count applies to sweeps that refit at every point.
# The values limit the baseline's run time to about one second.
SEED_AND_POINT_COUNTS = {
    "linear": [(1000, 12), (160, 12), (40, 12), (2, 12)],
    "polynomial": [(600, 12), (160, 12), (2, 12), (2, 6)],
    "gaussian": [(600, 12), (160, 12), (2, 8), (2, 6)],
    "laplace": [(600, 12), (160, 12), (2, 8), (2, 6)],
    "matern": [(600, 12), (160, 12), (2, 6), (2, 5)],
    "random_features": [(120, 12), (40, 12), (2, 12), (2, 8)],
    "knn": [(600, 12), (140, 12), (2, 12), (2, 12)],
    "tree": [(200, 12), (6, 12), (8, 12), (2, 3)],
    "forest": [(60, 12), (16, 12), (6, 12), (2, 6)],
    "boosting": [(40, 12), (8, 4), (2, 12), (2, 3)],
    "mlp": [(20, 12), (4, 12), (6, 12), (2, 6)],
}
RECOMPILED_POINT_COUNT = 3  # for network sweeps that recompile at every point
SEPARATE_MEASURES = {
    "gaussian": "gac vne enp genp_v genp_rx norm train_mse test_mse train_error test_error bias2 variance".split(),
    "knn": ["vne"],
    "forest": ["vne"],
    "boosting": ["gac_max", "gac_final"],
}


def build_model_sweeps(family: str, n: int, d: int, point_count: int) -> tuple[Settings, Sweep]:
    """Returns the settings of `family` and the sweep values of each hyperparameter, with the primary one first."""
    is_large, sqrt_d, max_order = n * d > 1e6, d**0.5, min(point_count, 5)
    ridge_sweep, offset_sweep = (
        dict(ridge=make_log_range(1e-4, 100, 20)),
        dict(offset=make_log_range(0.1, 10, point_count)),
    )
    kernel_settings = dict(length_scale=sqrt_d, ridge=0.01)
    kernel_sweeps = dict(length_scale=make_log_range(sqrt_d / 2, sqrt_d * 2, point_count)) | ridge_sweep
    leaf_sweep, stage_count = dict(max_leaves=round_unique(make_log_range(2, 32, 12))), 2 if is_large else 10
    optimizer_sweeps = dict(
        learning_rate=make_log_range(0.001, 0.01, point_count), momentum=make_linear_range(0, 0.9, point_count)
    )
    family_sweeps: dict[str, tuple[Settings, Sweep]] = {
        "linear": (
            dict(ridge=0.01),
            dict(columns=round_unique(make_linear_range(1, d, point_count)), **offset_sweep, **ridge_sweep),
        ),
        "polynomial": (
            dict(degree=3, ridge=0.01),
            dict(degree=round_unique(make_linear_range(1, max_order, max_order)), **offset_sweep, **ridge_sweep),
        ),
        "gaussian": (kernel_settings, kernel_sweeps),
        "laplace": (kernel_settings, kernel_sweeps),
        "matern": (
            dict(kernel_settings, nu=1.5),
            dict(kernel_sweeps, nu=make_log_range(0.7, 4, 12 if n < 1000 else 2)),
        ),
        "random_features": (
            dict(kernel_settings, features=200 if n < 1000 else 500),
            dict(features=round_unique(make_log_range(10, 2 * n, 12)), **kernel_sweeps),
        ),
        "knn": (dict(neighbors=5), dict(neighbors=round_unique(make_log_range(1, 50, 12)))),
        "tree": (dict(max_leaves=8 if is_large else 32), leaf_sweep),
        "forest": (
            dict(trees=8, max_leaves=32, max_features="sqrt", kernel="shared_leaf"),
            dict(leaf_sweep, trees=round_unique(make_linear_range(1, 24, 12))),
        ),
        "boosting": (
            dict(stages=stage_count, max_depth=2 if is_large else 3, learning_rate=0.1, momentum=0),
            dict(
                optimizer_sweeps,
                max_depth=round_unique(make_linear_range(1, max_order, max_order)),
                stages=round_unique(make_linear_range(1, 3 * stage_count, 12)),
            ),
        ),
        "mlp": (
            dict(width=32, epochs=20 if is_large else 100, learning_rate=0.003, momentum=0.9),
            dict(
                optimizer_sweeps,
                width=[8, 32, 128],
                depth=[1, 2, 4],
                epochs=round_unique(make_linear_range(10, 120, 12), 5),
                batches=[1, 4, 10],
                gac_every=[1, 2, 5, 10, 20],
                gac_samples=[5, 20, 80],
            ),
        ),
    }
    return family_sweeps[family]


def build_data_sweeps(family: str, n: int, d: int, point_count: int) -> Sweep:
    """Returns the sweep values of each data parameter."""
    batched_point_count = point_count if family in ("tree", "forest", "boosting", "mlp") else 20
    n_point_count, d_point_count = (
        (RECOMPILED_POINT_COUNT, RECOMPILED_POINT_COUNT) if family == "mlp" else (batched_point_count, point_count)
    )
    return {
        "n": round_unique(make_linear_range(n / 5, n, n_point_count)),
        "n_test": round_unique(make_linear_range(n / 5, n, 20)),
        "d": round_unique(make_linear_range(d / 5, d, d_point_count)),
        "scale": make_log_range(0.5, 2, point_count),
        "noise": make_linear_range(0.1, 2, batched_point_count),
        "label_noise": make_linear_range(0, 0.4, batched_point_count),
    }


def generate_survey_workloads() -> dict[str, Workload]:
    workloads = {}
    for family, counts_by_size in SEED_AND_POINT_COUNTS.items():
        for (n, d), (seed_count, point_count) in zip(DATA_SIZES, counts_by_size):
            settings, sweeps = build_model_sweeps(family, n, d, point_count)
            settings = dict(settings, n=n, d=d)
            for key, values in (sweeps | build_data_sweeps(family, n, d, point_count)).items():
                target = CLASSIFICATION_DATA if key == "label_noise" else REGRESSION_DATA
                adjusted_seed_count = seed_count
                if n < 1000 and key == "nu":  # Bessel functions are expensive
                    adjusted_seed_count = max(2, seed_count // 80 * 2)
                # All sweep points share one fit.
                elif seed_count > 2 and key in FAMILIES[family][1] | {"n_test"}:
                    adjusted_seed_count = seed_count * (4 if d < n else 2)
                workloads[f"{family}/{key}/n{n}/d{d}"] = Workload(
                    family, settings | target, {key: values}, adjusted_seed_count, GAC_AND_MSE
                )
            key, values = next(iter(sweeps.items()))
            for measure in SEPARATE_MEASURES.get(family, []):
                target = CLASSIFICATION_DATA if measure.endswith("error") else REGRESSION_DATA
                is_expensive = measure in ("vne", "genp_v", "variance") and n > 1000
                sweep = {key: [values[1], values[-2]] if is_expensive else values}
                workload = Workload(family, settings | target, sweep, seed_count, [measure])
                workloads[f"{family}/only-{measure}/n{n}/d{d}"] = workload
    return workloads
