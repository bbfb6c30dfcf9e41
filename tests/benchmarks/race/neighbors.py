"""k-nearest neighbours. One neighbour search and a cumulative sum give the predictions for every k."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from data import TEST, TRAIN, Array, SweepSlice
from measures import FitFunctions, compute_gac, compute_vne


def find_neighbors(sweep_slice: SweepSlice, split: int) -> Array:
    """Returns each sample's neighbour indices, sorted by distance.

    The distance matrix is cached if n <= 500, or if the sweep is over n or d and can therefore reuse it.
    """
    seed_data, n, neighbor_count = sweep_slice.seed_data, sweep_slice["n"], sweep_slice["neighbors"]
    if n > 500 and not {"n", "d"} & seed_data.max_settings["swept_keys"]:
        search_index = NearestNeighbors(n_neighbors=neighbor_count, algorithm="brute").fit(seed_data.x[TRAIN])
        return search_index.kneighbors(seed_data.x[split], return_distance=False)
    squared_distances = seed_data.get_squared_distances(split, sweep_slice["d"])[
        : sweep_slice.get_sample_count(split), :n
    ]
    neighbor_indices = np.argpartition(squared_distances, neighbor_count - 1)[:, :neighbor_count]
    return np.take_along_axis(neighbor_indices, np.take_along_axis(squared_distances, neighbor_indices, 1).argsort(), 1)


def fit_knn(sweep_slice: SweepSlice) -> FitFunctions:
    n, neighbor_counts = sweep_slice["n"], sweep_slice.get_values("neighbors")

    def get_neighbors(split: int) -> Array:
        return sweep_slice.seed_data.get_cached(
            ("neighbor_indices", split),
            (n, sweep_slice["d"], sweep_slice["neighbors"]),
            lambda: find_neighbors(sweep_slice, split),
        )

    def predict(split: int) -> Array:
        means = (
            sweep_slice.get_targets(TRAIN)[get_neighbors(split)].cumsum(1)[:, neighbor_counts - 1]
            / neighbor_counts[:, None, None]
        )
        return means.reshape(len(means), -1, means.shape[3])

    def compute_kernel(neighbor_count: int) -> Array:
        result = np.zeros((n, n))
        np.put_along_axis(result, get_neighbors(TRAIN)[:, :neighbor_count], 1, 1)
        return result

    return {
        "predict": predict,
        "gac": lambda: compute_gac(n * neighbor_counts, n),
        "vne": lambda: [
            compute_vne(compute_kernel(neighbor_count), n, symmetric=False) for neighbor_count in neighbor_counts
        ],
        "enp": lambda: 1 / neighbor_counts,
        "leverage": lambda: np.ones((sweep_slice.get_sample_count(TEST), 1)) / neighbor_counts,
    }
