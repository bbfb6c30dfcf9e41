"""Decision trees, random forests and gradient boosting, built on scikit-learn's trees."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from data import TEST, TRAIN, Array, SweepSlice
from measures import FitFunctions, compute_gac, compute_vne, normalize_kernel, sum_squares


def stack_inputs(sweep_slice: SweepSlice) -> Array:
    return np.concatenate([sweep_slice.get_inputs(TRAIN), sweep_slice.get_inputs(TEST)], dtype=np.float32)


def fit_tree(
    sweep_slice: SweepSlice,
    x: Array,
    y: Array,
    sample_weights: Array | None = None,
    is_classification: bool = False,
    **options: Any,
) -> Any:
    random_state = sweep_slice.seed_data.get_cached(
        "random_state", (), lambda: np.random.RandomState(sweep_slice.seed_data.rng.bit_generator)
    )
    model = (DecisionTreeClassifier if is_classification else DecisionTreeRegressor)(
        random_state=random_state, **options
    )
    return model.fit(x, y.argmax(1) if is_classification else y, sample_weight=sample_weights, check_input=False).tree_


class Forest:
    """The largest forest of the sweep. Trees grow best-first, so the first 2L − 1 nodes form the tree with L leaves."""

    def __init__(self, sweep_slice: SweepSlice) -> None:
        n = sweep_slice["n"]
        max_settings = sweep_slice.seed_data.max_settings
        y = sweep_slice.get_targets(TRAIN)[:, 0]
        self.x = stack_inputs(sweep_slice)
        tree_count = max_settings["trees"] if sweep_slice["family"] == "forest" else 1
        self.bootstrap: bool = sweep_slice["family"] == "forest" and sweep_slice["bootstrap"]
        bootstrap_counts = (
            np.bincount(sweep_slice.seed_data.rng.integers(n, size=n), minlength=n) for _ in range(tree_count)
        )
        self.sample_weights = np.array(list(bootstrap_counts), float) if self.bootstrap else np.ones((tree_count, n))
        options = {
            "max_leaf_nodes": max_settings["max_leaves"],
            "max_features": {"sqrt": "sqrt"}.get(sweep_slice["max_features"]),
        }
        x = np.asfortranarray(self.x[:n])
        self.trees = [
            fit_tree(sweep_slice, x, y, sample_weights, y.shape[1] > 1, **options)
            for sample_weights in self.sample_weights
        ]
        self.node_offsets = np.cumsum([0] + [tree.node_count for tree in self.trees])
        self.node_means = np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in self.trees])
        self.node_sizes = np.concatenate([tree.weighted_n_node_samples for tree in self.trees])

    def find_leaves(self, tree_index: int, leaf_limits: Array) -> Array:
        """Returns the forest-wide leaf index in tree `tree_index` for each sample and each of `leaf_limits`."""
        tree = self.trees[tree_index]
        if len(leaf_limits) == 1 and (leaf_limits[0] is None or leaf_limits[0] >= tree.n_leaves):
            return tree.apply(self.x)[:, None] + self.node_offsets[tree_index]
        paths = tree.decision_path(self.x)
        nodes = paths.indices[:, None]
        return (
            np.maximum.reduceat(nodes * (nodes < 2 * leaf_limits - 1), paths.indptr[:-1])
            + self.node_offsets[tree_index]
        )


def fit_forest(sweep_slice: SweepSlice) -> FitFunctions:
    cache_key = [sweep_slice[name] for name in ("n", "d", "scale", "noise", "label_noise", "target")]
    fitted_forest = sweep_slice.seed_data.get_cached("forest", cache_key, lambda: Forest(sweep_slice))
    n = sweep_slice["n"]
    is_single_tree = sweep_slice["family"] == "tree"
    tree_counts = np.ones(1, int) if is_single_tree else sweep_slice.get_values("trees")
    leaf_limits = sweep_slice.get_values("max_leaves")
    # Shape: trees × samples × leaf limits.
    all_leaves = np.array(
        [fitted_forest.find_leaves(tree_index, leaf_limits) for tree_index in range(tree_counts.max())]
    )
    leaves = (all_leaves[:, :n], all_leaves[:, n:])
    points = [(tree_count, limit_index) for tree_count in tree_counts for limit_index in range(len(leaf_limits))]

    def average_over_trees(values: Array) -> Array:
        means = (
            values.cumsum(0)[tree_counts - 1] / tree_counts[:, None, None, None]
            if len(tree_counts) > 1
            else values.mean(0)[None]
        )
        return means.swapaxes(0, 1).reshape(values.shape[1], -1, values.shape[3])

    def compute_contributions(kernel_type: str, tree_count: int, limit_index: int) -> Array:
        """Returns each training sample's contribution, per tree, to the kernel entries of the samples in its leaf."""
        if kernel_type == "weights":
            return (
                fitted_forest.sample_weights[:tree_count]
                / fitted_forest.node_sizes[leaves[TRAIN][:tree_count, :, limit_index]]
                / tree_count
            )
        return ((fitted_forest.sample_weights[:tree_count] > 0) | (kernel_type == "shared_leaf")) / tree_count

    def build_membership_matrix(leaf_indices: Array, values: Array) -> Any:
        csr_components = (
            values.T.ravel(),
            leaf_indices.T.ravel(),
            np.arange(0, leaf_indices.size + 1, len(leaf_indices)),
        )
        return sparse.csr_array(csr_components, (leaf_indices.shape[1], len(fitted_forest.node_sizes)))

    def compute_kernel(kernel_type: str, split: int, tree_count: int, limit_index: int) -> Array:
        query_leaves = leaves[split][:tree_count, :, limit_index]
        train_leaves = leaves[TRAIN][:tree_count, :, limit_index]
        contributions = compute_contributions(kernel_type, tree_count, limit_index)
        if n <= 50:
            return np.einsum("tij,tj->ij", query_leaves[:, :, None] == train_leaves[:, None], contributions)
        return (
            build_membership_matrix(query_leaves, np.ones(query_leaves.shape))
            @ build_membership_matrix(train_leaves, contributions).T.toarray()
        )

    def compute_forest_gac(tree_count: int, limit_index: int) -> float:
        if n <= 200:
            normalized_kernel = normalize_kernel(compute_kernel(sweep_slice["kernel"], TRAIN, tree_count, limit_index))
            return compute_gac(sum_squares(normalized_kernel), len(normalized_kernel))
        # K̄ = A Bᵀ with a column for each leaf, so ‖K̄‖² = ⟨AᵀA, BᵀB⟩.
        train_leaves = leaves[TRAIN][:tree_count, :, limit_index]
        contributions = compute_contributions(sweep_slice["kernel"], tree_count, limit_index)
        is_in_bag = contributions.any(0)
        scale = is_in_bag / np.sqrt(contributions.sum(0) + ~is_in_bag)
        a = build_membership_matrix(train_leaves, np.ones(train_leaves.shape) * scale)
        b = build_membership_matrix(train_leaves, contributions * scale)
        gram = a.T @ a
        return compute_gac(
            sum_squares(gram.data) / tree_count**2 if is_symmetric else gram.multiply(b.T @ b).sum(), is_in_bag.sum()
        )

    def compute_forest_vne(tree_count: int, limit_index: int) -> float:
        normalized_kernel = normalize_kernel(compute_kernel(sweep_slice["kernel"], TRAIN, tree_count, limit_index))
        return compute_vne(normalized_kernel, len(normalized_kernel), is_symmetric)

    is_symmetric = sweep_slice["kernel"] == "shared_leaf" or (
        sweep_slice["kernel"] == "proximity" and not fitted_forest.bootstrap
    )
    fit: FitFunctions = {
        "predict": lambda split: average_over_trees(fitted_forest.node_means[leaves[split]]),
        "gac": lambda: [compute_forest_gac(*point) for point in points],
        "vne": lambda: [compute_forest_vne(*point) for point in points],
        "enp": lambda: average_over_trees(
            (fitted_forest.sample_weights[: len(all_leaves), :, None] / fitted_forest.node_sizes[leaves[TRAIN]])[
                ..., None
            ]
        ).mean((0, 2)),
        "leverage": lambda: np.array([np.square(compute_kernel("weights", TEST, *point)).sum(1) for point in points]).T,
    }
    if is_single_tree:
        fit["gac"] = lambda: compute_gac(fitted_forest.node_sizes[leaves[TRAIN][0]].sum(0), n)
        fit["leverage"] = lambda: 1 / fitted_forest.node_sizes[leaves[TEST][0]]
    return fit


def fit_boosting(sweep_slice: SweepSlice) -> FitFunctions:
    """Trains once and keeps the predictions for each swept stage count."""
    n = sweep_slice["n"]
    x = stack_inputs(sweep_slice)
    y = sweep_slice.get_targets(TRAIN)[:, 0]
    stage_indices = sweep_slice.get_values("stages") - 1
    train_inputs, predictions, velocity = np.asfortranarray(x[:n]), np.tile(y.mean(0), (len(x), 1)), np.zeros(1)
    staged_predictions, squared_norms, losses = [], [], [sum_squares(y - predictions[:n])]
    for stage in range(sweep_slice["stages"]):
        tree = fit_tree(sweep_slice, train_inputs, y - predictions[:n], max_depth=sweep_slice["max_depth"])
        leaves = tree.apply(x)
        velocity = sweep_slice["momentum"] * velocity + sweep_slice["learning_rate"] * tree.value[leaves, :, 0]
        predictions = predictions + velocity
        squared_norms.append(tree.n_node_samples[leaves[:n]].sum())
        losses.append(sum_squares(y - predictions[:n]))
        if stage in stage_indices:
            staged_predictions.append(predictions)
    stage_gacs, loss_decreases = compute_gac(np.array(squared_norms), n), np.maximum(-np.diff(losses), 0)
    return {
        "predict": lambda split: np.split(np.stack(staged_predictions, axis=1), [n])[split],
        "gac": lambda: (stage_gacs * loss_decreases).cumsum()[stage_indices] / loss_decreases.cumsum()[stage_indices],
        "gac_max": lambda: np.maximum.accumulate(stage_gacs)[stage_indices],
        "gac_final": lambda: stage_gacs[stage_indices],
    }
