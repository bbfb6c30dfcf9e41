"""The Workload type and the named benchmark workloads."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

Settings = dict[str, Any]  # experiment keys without the "data." or "model." prefix
Sweep = dict[str, list[Any]]

DATA_KEYS = set("source path labels_path resize standardize target n n_test d noise label_noise scale".split())
FASHION_MNIST_PATH = "/usr/share/datasets/fashion-mnist/t10k-{}-ubyte.gz"


def get_section(key: str) -> str:
    return "data" if key in DATA_KEYS else "model"


@dataclass
class Workload:
    family: str
    settings: Settings
    sweep: Sweep
    seed_count: int
    measures: list[str]
    is_point_list: bool = False  # if true, the sweep's value lists are zipped; otherwise they form a grid

    def list_points(self) -> list[Settings]:
        combinations = zip(*self.sweep.values()) if self.is_point_list else itertools.product(*self.sweep.values())
        return [dict(zip(self.sweep, combination)) for combination in combinations]

    def build_experiment(self) -> Settings:
        """Returns the contents of the experiment file for gac-explorer."""
        experiment: Settings = {"format": 1, "data": {"source": "synthetic"}, "model": {"family": self.family}}
        for key, value in self.settings.items():
            experiment[get_section(key)][key] = value
        sweep = {f"{get_section(key)}.{key}": values for key, values in self.sweep.items()}
        if self.is_point_list:
            experiment["sweep"] = {"points": [dict(zip(sweep, combination)) for combination in zip(*sweep.values())]}
        else:
            axes = [{"parameter": key, "values": values} for key, values in sweep.items()]
            experiment["sweep"] = axes if len(axes) > 1 else axes[0]
        return experiment | {"seeds": self.seed_count, "measures": self.measures}


def make_log_range(start: float, end: float, point_count: int) -> list[float]:
    return np.geomspace(start, end, point_count).tolist()


def make_linear_range(start: float, end: float, point_count: int) -> list[float]:
    return np.linspace(start, end, point_count).tolist()


def round_unique(values: list[float], multiple: int = 1) -> list[int]:
    return sorted({multiple * int(value / multiple + 0.5) for value in values})


def make_inclusive_range(start: int, end: int) -> list[int]:
    return list(range(start, end + 1))


PAPER_MEASURES = ["gac", "enp", "genp_v", "genp_rx"]
GAC_AND_MSE = ["gac", "train_mse", "test_mse"]
RIDGE_MEASURES = [*GAC_AND_MSE, "enp", "genp_v"]
IMAGE_DATA: Settings = dict(
    source="idx", path=FASHION_MNIST_PATH.format("images-idx3"), labels_path=FASHION_MNIST_PATH.format("labels-idx1")
)
CLASSIFICATION_DATA: Settings = dict(target="halves", n=1000, d=64, standardize=True)
LENGTH_SCALE_SWEEP = dict(length_scale=make_log_range(0.001, 100, 100))
WIDTHS = [3, 8, 25, 75, 170, 500]
FEATURE_COUNTS = [1, 2, 3, 4, 6, 9, 12, 17, 23, 32, 45, 62, 85, 117, 161, 221, 303, 417, 573, 788, 1082, 1487, 2043]
LEAF_COUNTS = [10, 16, 28, 49, 83, 141, 240, 408, 693, 1177, 2000]

NAMED_WORKLOADS = {
    "small-linear": Workload("linear", dict(n=50), dict(d=make_inclusive_range(1, 100)), 100, PAPER_MEASURES),
    "small-polynomial": Workload(
        "polynomial", dict(n=50), dict(degree=make_inclusive_range(1, 30)), 100, PAPER_MEASURES
    ),
    "small-gaussian": Workload("gaussian", dict(n=50), LENGTH_SCALE_SWEEP, 100, PAPER_MEASURES),
    "small-gaussian-vne": Workload("gaussian", dict(n=50), LENGTH_SCALE_SWEEP, 100, [*PAPER_MEASURES, "vne", "norm"]),
    "small-matern": Workload(
        "matern", dict(n=50, d=3, nu=1.3), dict(length_scale=make_log_range(0.01, 100, 50)), 40, PAPER_MEASURES
    ),
    "small-series": Workload(
        "series", dict(n=15, n_test=200, ridge=1e-3), dict(terms=make_inclusive_range(1, 40)), 300, GAC_AND_MSE
    ),
    "small-knn": Workload("knn", dict(n=20), dict(neighbors=make_inclusive_range(1, 20)), 1000, PAPER_MEASURES),
    "small-tree": Workload("tree", dict(n=20), dict(max_leaves=make_inclusive_range(2, 50)), 100, PAPER_MEASURES),
    "small-forest": Workload(
        "forest", dict(n=20, kernel="weights"), dict(trees=make_inclusive_range(3, 50)), 10, PAPER_MEASURES
    ),
    "large-gaussian": Workload(
        "gaussian", dict(n=1500, d=20), dict(length_scale=make_log_range(1, 30, 10)), 2, PAPER_MEASURES
    ),
    "large-series": Workload(
        "series", dict(n=1500, ridge=1e-3), dict(terms=round_unique(make_log_range(1, 6000, 40))), 2, GAC_AND_MSE
    ),
    "large-fourier": Workload(
        "random_features",
        dict(IMAGE_DATA, n=1000, length_scale=5, ridge=0),
        dict(features=[*FEATURE_COUNTS, 2807, 3856, 5298, 7278, 10000]),
        2,
        GAC_AND_MSE,
    ),
    "large-forest": Workload(
        "forest",
        dict(IMAGE_DATA, n=5000, bootstrap=False, max_features="sqrt", kernel="proximity"),
        dict(max_leaves=LEAF_COUNTS + [2000] * 10, trees=[1] * 11 + make_inclusive_range(2, 20)[::2]),
        2,
        GAC_AND_MSE,
        is_point_list=True,
    ),
    "large-boosting": Workload(
        "boosting",
        dict(CLASSIFICATION_DATA, stages=100, learning_rate=0.01, momentum=0.95),
        dict(max_depth=[1, 2, 4, 8, 16]),
        2,
        GAC_AND_MSE,
    ),
    "large-mlp-digits": Workload(
        "mlp",
        dict(IMAGE_DATA, n=1000, resize=8, epochs=2000, learning_rate=0.01, momentum=0.95, warm_start_widths=WIDTHS),
        dict(width=WIDTHS),
        2,
        GAC_AND_MSE,
    ),
    "large-mlp-cats-dogs": Workload(
        "mlp",
        dict(CLASSIFICATION_DATA, epochs=1000, batches=10, learning_rate=1e-4, momentum=0.99),
        dict(width=[2, 12, 100, 560, 3000]),
        2,
        GAC_AND_MSE,
    ),
    "large-mlp-alone": Workload(
        "mlp",
        dict(CLASSIFICATION_DATA, n=2000, epochs=1000, learning_rate=1e-3, momentum=0.9, gac_every=50),
        dict(width=[1000]),
        1,
        GAC_AND_MSE,
    ),
    "path-ridge": Workload(
        "gaussian", dict(n=1200, d=20, length_scale=4), dict(ridge=make_log_range(1e-5, 100, 80)), 2, RIDGE_MEASURES
    ),
    "path-ridge-small": Workload(
        "gaussian", dict(n=100, d=5, length_scale=2), dict(ridge=make_log_range(1e-5, 100, 50)), 300, RIDGE_MEASURES
    ),
    "path-rows": Workload(
        "gaussian",
        dict(n_test=1000, d=20, length_scale=4, ridge=1e-4),
        dict(n=round_unique(make_linear_range(20, 2000, 80))),
        2,
        [*GAC_AND_MSE, "enp"],
    ),
    "path-map": Workload(
        "random_features",
        dict(n=500, d=20, length_scale=4),
        dict(features=round_unique(make_log_range(10, 5000, 30)), ridge=make_log_range(1e-5, 10, 30)),
        2,
        ["gac", "enp", "test_mse"],
    ),
    "wide-vne": Workload("gaussian", dict(n=3000, d=20), dict(length_scale=[3]), 1, ["gac", "vne"]),
    "wide-neighbors": Workload(
        "knn", dict(IMAGE_DATA, n=5000), dict(neighbors=make_inclusive_range(1, 30)), 1, GAC_AND_MSE
    ),
}
