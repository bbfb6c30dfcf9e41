"""The measures of docs/reference.md, evaluated on dense matrices."""

from collections import Counter
from collections.abc import Callable

from mpmath import mp
from study_loader import Samples

# Maps a measure key to a function that evaluates it, so that only the requested measures are computed.
MeasureFunctions = dict[str, Callable[[], mp.mpf]]


def compute_mse(targets: mp.matrix, predictions: mp.matrix) -> mp.mpf:
    return mp.fsum(targets - predictions, squared=True) / (targets.rows * targets.cols)


def compute_trace(matrix: mp.matrix) -> mp.mpf:
    return mp.fsum(matrix[index, index] for index in range(matrix.rows))


def normalize_kernel(kernel: mp.matrix) -> list[list[mp.mpf]]:
    """Scales `kernel` to a unit diagonal, omitting the samples whose diagonal entry is 0."""
    scales = {index: 1 / mp.sqrt(kernel[index, index]) for index in range(kernel.rows) if kernel[index, index]}
    return [[kernel[row, column] * scales[row] * scales[column] for column in scales] for row in scales]


def compute_gac(kernel: mp.matrix) -> mp.mpf:
    rows = normalize_kernel(kernel)
    off_diagonal = [entry for index, row in enumerate(rows) for entry in row[:index] + row[index + 1 :]]
    return 1 - mp.fsum(off_diagonal, squared=True) / len(off_diagonal)


def merge_duplicate_rows(rows: list[list[mp.mpf]]) -> mp.matrix:
    """Replaces m identical rows by one row times sqrt(m), which preserves AᵀA and the nonzero singular values."""
    row_counts = Counter(map(tuple, rows))
    return mp.matrix([[entry * mp.sqrt(count) for entry in row] for row, count in row_counts.items()])


def compute_vne(kernel: mp.matrix) -> mp.mpf:
    rows = normalize_kernel(kernel)
    # Merging rows and columns reduces the size of a tree kernel's SVD from sample_count to leaf_count.
    reduced_kernel = merge_duplicate_rows(merge_duplicate_rows(rows).T.tolist())
    singular_values = mp.svd_r(reduced_kernel, compute_uv=False)
    probabilities = singular_values / mp.fsum(singular_values)
    return -mp.fsum(value * mp.log(value) for value in probabilities if value > 0) / mp.log(len(rows))


def define_smoother_measures(
    kernel: mp.matrix, train_smoother: mp.matrix, test_smoother: mp.matrix, train: Samples, test: Samples
) -> MeasureFunctions:
    """Returns the measures of a model with the kernel K and the smoother matrices S and S*."""
    return {
        "gac": lambda: compute_gac(kernel),
        "vne": lambda: compute_vne(kernel),
        "enp": lambda: compute_trace(train_smoother) / train_smoother.rows,
        "genp_v": lambda: mp.fsum(test_smoother, squared=True) / test_smoother.rows,
        "train_mse": lambda: compute_mse(train.targets, train_smoother * train.targets),
        "test_mse": lambda: compute_mse(test.targets, test_smoother * train.targets),
    }
