"""The Python baseline: runs a workload with NumPy, SciPy, scikit-learn and JAX.

It reuses intermediate results between sweep points. It computes in float64, so its results are inaccurate for
ill-conditioned problems.
"""

import functools
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import sklearn
from threadpoolctl import threadpool_limits

from data import Array, SeedData, SweepSlice, read_images
from measures import FamilyFitter, compute_measure
from neighbors import fit_knn
from network import fit_mlp
from ridge import fit_ridge
from trees import fit_boosting, fit_forest
from workloads import Settings, Workload

# fmt: off
DEFAULT_SETTINGS: Settings = dict(
    d=1, target="noise", noise=1.0, label_noise=0.1, scale=1.0, standardize=False, resize=None, columns=10**6,
    offset=1.0, ridge=1e-5, length_scale=1.0, nu=1.5, features=100, max_leaves=None, bootstrap=True, max_features="all",
    kernel="weights", depth=1, batches=1, gac_every=5, gac_samples=20, warm_start_widths=[], terms=8,
)
# fmt: on

# Maps each family to its fit function and to the keys, besides n_test, for which one call fits a whole SweepSlice. A
# sweep over any other key is fitted one point at a time and reuses results through the SeedData cache.
RIDGE_FAMILY = fit_ridge, {"ridge", "n", "noise", "label_noise"}
FAMILIES: dict[str, tuple[FamilyFitter, set[str]]] = {
    **dict.fromkeys(
        ("linear", "polynomial", "gaussian", "laplace", "matern", "random_features", "series"), RIDGE_FAMILY
    ),
    "knn": (fit_knn, {"neighbors", "noise", "label_noise"}),
    "tree": (fit_forest, {"max_leaves"}),
    "forest": (fit_forest, {"max_leaves", "trees"}),
    "boosting": (fit_boosting, {"stages"}),
    "mlp": (fit_mlp, {"epochs"}),
}


def evaluate_workload(workload: Workload, seeds: range) -> Array:
    """Returns one row of measures per seed and sweep point. The sweep values must be ascending."""
    fit_family, batched_keys = FAMILIES[workload.family]
    max_settings = DEFAULT_SETTINGS | workload.settings | {key: max(values) for key, values in workload.sweep.items()}
    max_settings |= {"family": workload.family, "swept_keys": set(workload.sweep)}
    if "path" in max_settings:
        images, _ = read_images(max_settings["path"], max_settings["labels_path"], max_settings["resize"])
        max_settings["d"] = images.shape[1]
    last_key = list(workload.sweep)[-1]
    swept_key = last_key if last_key in batched_keys | {"n_test"} and not workload.is_point_list else None
    values, points = np.array(workload.sweep[last_key] if swept_key else [0]), workload.list_points()
    slice_settings = [max_settings | point for point in points[len(values) - 1 :: len(values)]]
    results = np.empty((len(seeds), len(slice_settings), len(values), len(workload.measures)))
    for seed, seed_results in zip(seeds, results):
        seed_data = SeedData(max_settings, seed)
        for index, (settings, slice_results) in enumerate(zip(slice_settings, seed_results)):
            sweep_slice = SweepSlice(seed_data, settings, swept_key, values)
            get_fit = functools.partial(seed_data.get_cached, "fit", index, functools.partial(fit_family, sweep_slice))
            for column, name in enumerate(workload.measures):
                slice_results[:, column] = compute_measure(name, sweep_slice, get_fit, fit_family)
        seed_data.cache.clear()  # break the reference cycle, so that the arrays are freed immediately
    return results.reshape(-1, len(workload.measures))


def warm_up_worker(workload: Workload, thread_count: int) -> None:
    """Performs the untimed setup: reads the data files and JIT-compiles the network code."""
    threadpool_limits(thread_count)
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    evaluate_workload(workload, range(workload.family == "mlp"))


class BaselineRunner:
    """One persistent worker process per core. With fewer seeds than cores, each worker uses several threads."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.workers = [ProcessPoolExecutor(1, context) for _ in os.sched_getaffinity(0)]

    def run_workload(self, workload: Workload) -> tuple[float, Array]:
        """Returns the elapsed time in seconds and the result rows, in unspecified order."""
        workers = self.workers[: workload.seed_count]
        thread_count = len(self.workers) // len(workers)
        for future in [worker.submit(warm_up_worker, workload, thread_count) for worker in workers]:
            future.result()
        start_time = time.perf_counter()
        seed_partitions = (
            range(worker_index, workload.seed_count, len(workers)) for worker_index in range(len(workers))
        )
        futures = [worker.submit(evaluate_workload, workload, seeds) for worker, seeds in zip(workers, seed_partitions)]
        results = np.concatenate([future.result() for future in futures])
        elapsed_seconds = time.perf_counter() - start_time
        if thread_count > 1:
            time.sleep(0.2)  # idle library threads busy-wait, which would slow the next measurement
        return elapsed_seconds, results
