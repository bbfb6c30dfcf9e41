"""CART on the squared error summed over outputs, grown best split first."""

import math
from dataclasses import dataclass
from itertools import pairwise

from mpmath import mp

Rows = list[list[mp.mpf]]


@dataclass(frozen=True)
class Split:
    error_reduction: mp.mpf
    column: int
    threshold: mp.mpf


def find_best_split(features: Rows, targets: Rows, indices: list[int]) -> Split | None:
    """Returns the split of the samples `indices` with the largest error reduction, or None if there is no split."""
    if all(targets[index] == targets[indices[0]] for index in indices):
        return None
    sample_count = len(indices)
    total_sums = [mp.fsum(output) for output in zip(*(targets[index] for index in indices))]
    candidates = []
    for column in range(len(features[0])):
        sorted_values = sorted((features[index][column], index) for index in indices)
        left_sums = [mp.zero] * len(total_sums)
        for left_count, ((value, index), (next_value, _)) in enumerate(pairwise(sorted_values), start=1):
            left_sums = [left_sum + target for left_sum, target in zip(left_sums, targets[index])]
            if value == next_value:
                continue
            right_count = sample_count - left_count
            mean_differences = [
                left_sum / left_count - (total_sum - left_sum) / right_count
                for left_sum, total_sum in zip(left_sums, total_sums)
            ]
            # The reduction equals the between-group sum of squares.
            reduction = mp.fsum(mean_differences, squared=True) * left_count * right_count / sample_count
            candidates.append(Split(reduction, column, (value + next_value) / 2))
    return max(candidates, key=lambda split: split.error_reduction, default=None)


@dataclass(frozen=True)
class Leaf:
    train_indices: list[int]
    test_indices: list[int]
    depth: int
    best_split: Split | None


def partition_samples(features: Rows, indices: list[int], split: Split) -> tuple[list[int], list[int]]:
    """Returns the indices of the left and the right child."""
    return (
        [index for index in indices if features[index][split.column] <= split.threshold],
        [index for index in indices if features[index][split.column] > split.threshold],
    )


def grow_tree(
    train_features: Rows, targets: Rows, test_features: Rows, max_leaves: float = math.inf, max_depth: float = math.inf
) -> list[Leaf]:
    """Fits a tree to the training samples and returns its leaves, with the test samples that reach each leaf."""

    def create_leaf(train_indices: list[int], test_indices: list[int], depth: int) -> Leaf:
        best_split = find_best_split(train_features, targets, train_indices) if depth < max_depth else None
        return Leaf(train_indices, test_indices, depth, best_split)

    leaves = [create_leaf(list(range(len(train_features))), list(range(len(test_features))), 0)]
    while len(leaves) < max_leaves:
        candidates = [(leaf.best_split, leaf) for leaf in leaves if leaf.best_split]
        if not candidates:
            break
        split, parent = max(candidates, key=lambda candidate: candidate[0].error_reduction)
        leaves.remove(parent)
        for train_indices, test_indices in zip(
            partition_samples(train_features, parent.train_indices, split),
            partition_samples(test_features, parent.test_indices, split),
        ):
            leaves.append(create_leaf(train_indices, test_indices, parent.depth + 1))
    return leaves
