"""The model families of docs/reference.md. Keyword parameters are named after the keys of a study's `model`."""

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise, product

from dense_measures import MeasureFunctions, compute_gac, compute_mse, compute_trace, define_smoother_measures
from mpmath import mp
from regression_tree import grow_tree
from study_loader import Parameters, Samples

Vector = list[mp.mpf]
KernelFunction = Callable[[Vector, Vector], mp.mpf]

# The pseudoinverse treats eigenvalues below the largest one times 10^(RANK_GUARD_DIGITS - mp.dps) as 0.
RANK_GUARD_DIGITS = 20


def compute_distance(first: Vector, second: Vector) -> mp.mpf:
    return mp.norm([first_value - second_value for first_value, second_value in zip(first, second)])


def create_linear_kernel(offset: float = 1) -> KernelFunction:
    return create_polynomial_kernel(1, offset)


def create_polynomial_kernel(degree: int, offset: float = 1) -> KernelFunction:
    return lambda first, second: (offset + mp.fdot(first, second)) ** degree


def create_gaussian_kernel(length_scale: float) -> KernelFunction:
    return lambda first, second: mp.exp(-((compute_distance(first, second) / length_scale) ** 2) / 2)


def create_laplace_kernel(length_scale: float) -> KernelFunction:
    return lambda first, second: mp.exp(-compute_distance(first, second) / length_scale)


@cache
def compute_gamma(value: mp.mpf, digits: int) -> mp.mpf:
    with mp.workdps(digits):
        return mp.gamma(value)


def compute_bessel_i(order: mp.mpf, argument: mp.mpf) -> mp.mpf:
    return (argument / 2) ** order * mp.hyp0f1(order + 1, argument**2 / 4) / compute_gamma(order + 1, mp.dps)


def compute_bessel_k(order: mp.mpf, argument: mp.mpf) -> mp.mpf:
    """Evaluates K_ν(z) = π (I_-ν(z) - I_ν(z)) / (2 sin νπ). mp.besselk is slower, as it recomputes Γ for every z."""
    # The formula is a limit for integer ν. Perturbing ν cancels mp.dps digits, and I/K ~ exp(2z) cancels 0.87 z more.
    perturbation = mp.mpf(10) ** -mp.dps if mp.isint(order) else 0
    with mp.extradps((mp.dps if perturbation else 0) + 100 * (1 + int(argument / 100))):
        order += perturbation
        difference = compute_bessel_i(-order, argument) - compute_bessel_i(order, argument)
        return mp.pi * difference / (2 * mp.sinpi(order))


def create_matern_kernel(length_scale: float, nu: float) -> KernelFunction:
    order = mp.mpf(nu)
    coefficient = 2 ** (1 - order) / mp.gamma(order)

    @cache  # The Bessel function dominates the run time, and K contains each distance twice.
    def evaluate_kernel(distance: mp.mpf) -> mp.mpf:
        argument = mp.sqrt(2 * order) * distance / length_scale
        return coefficient * argument**order * compute_bessel_k(order, argument) if distance else mp.one

    return lambda first, second: evaluate_kernel(compute_distance(first, second))


KERNEL_FACTORIES: dict[str, Callable[..., KernelFunction]] = {
    "linear": create_linear_kernel,
    "polynomial": create_polynomial_kernel,
    "gaussian": create_gaussian_kernel,
    "laplace": create_laplace_kernel,
    "matern": create_matern_kernel,
}


def build_pairwise_matrix(function: KernelFunction, row_samples: Samples, column_samples: Samples) -> mp.matrix:
    columns = column_samples.features.tolist()
    return mp.matrix([[function(row, column) for column in columns] for row in row_samples.features.tolist()])


def compute_pseudoinverse(kernel: mp.matrix) -> mp.matrix:
    """Returns the Moore-Penrose inverse of a positive semidefinite matrix."""
    eigenvalues, eigenvectors = mp.eigsy(kernel)
    cutoff = max(eigenvalues) * mp.mpf(10) ** (RANK_GUARD_DIGITS - mp.dps)
    return eigenvectors * mp.diag([1 / value if value > cutoff else 0 for value in eigenvalues]) * eigenvectors.T


def fit_kernel_ridge(
    train: Samples, test: Samples, family: str, ridge: float, **kernel_parameters: float
) -> MeasureFunctions:
    """Fits S* = K*(K + ridge I)⁻¹, or the minimum-norm solution if `ridge` is 0."""
    kernel_function = KERNEL_FACTORIES[family](**kernel_parameters)
    kernel = build_pairwise_matrix(kernel_function, train, train)
    test_kernel = build_pairwise_matrix(kernel_function, test, train)
    inverse = mp.inverse(kernel + ridge * mp.eye(kernel.rows)) if ridge else compute_pseudoinverse(kernel)
    dual_coefficients = inverse * train.targets
    return define_smoother_measures(kernel, kernel * inverse, test_kernel * inverse, train, test) | {
        "norm": lambda: compute_trace(dual_coefficients.T * kernel * dual_coefficients)
    }


def build_neighbor_matrix(queries: Samples, train: Samples, neighbor_count: int) -> mp.matrix:
    """Marks each query's nearest training samples with 1. Ties go to the query itself, then to the lowest index."""
    indicators = mp.zeros(queries.features.rows, train.features.rows)
    for row, distances in enumerate(build_pairwise_matrix(compute_distance, queries, train).tolist()):
        own_index = row if queries is train else None
        ranking = sorted((distance, column != own_index, column) for column, distance in enumerate(distances))
        for _, _, column in ranking[:neighbor_count]:
            indicators[row, column] = 1
    return indicators


def fit_knn(train: Samples, test: Samples, neighbors: int) -> MeasureFunctions:
    if neighbors > train.features.rows:
        raise ValueError(f"model.neighbors = {neighbors} exceeds the training sample count {train.features.rows}")
    kernel = build_neighbor_matrix(train, train, neighbors)
    test_kernel = build_neighbor_matrix(test, train, neighbors)
    return define_smoother_measures(kernel, kernel / neighbors, test_kernel / neighbors, train, test)


def build_tree_matrices(
    train: Samples, test: Samples, max_leaves: float = math.inf, max_depth: float = math.inf
) -> tuple[mp.matrix, mp.matrix, mp.matrix]:
    """Fits a tree and returns K, S and S*. K is 1 within a leaf, and S and S* average over a leaf."""
    kernel, train_smoother = mp.zeros(train.features.rows), mp.zeros(train.features.rows)
    test_smoother = mp.zeros(test.features.rows, train.features.rows)
    leaves = grow_tree(train.features.tolist(), train.targets.tolist(), test.features.tolist(), max_leaves, max_depth)
    for leaf in leaves:
        weight = mp.one / len(leaf.train_indices)
        for row, column in product(leaf.train_indices, leaf.train_indices):
            kernel[row, column], train_smoother[row, column] = mp.one, weight
        for row, column in product(leaf.test_indices, leaf.train_indices):
            test_smoother[row, column] = weight
    return kernel, train_smoother, test_smoother


def fit_tree(train: Samples, test: Samples, max_leaves: float = math.inf) -> MeasureFunctions:
    return define_smoother_measures(*build_tree_matrices(train, test, max_leaves=max_leaves), train, test)


def fit_boosting(
    train: Samples, test: Samples, max_depth: int, stages: int, learning_rate: float, momentum: float
) -> MeasureFunctions:
    """Fits gradient boosting. GAC is the mean over stages, weighted by max(previous loss - loss, 0)."""
    sample_count = train.targets.rows
    predictions = mp.ones(sample_count) * train.targets / sample_count
    step = mp.zeros(sample_count, train.targets.cols)
    losses = [compute_mse(train.targets, predictions)]
    stage_gacs = []
    for _ in range(stages):
        residuals = train.targets - predictions
        kernel, smoother, _ = build_tree_matrices(Samples(train.features, residuals), test, max_depth=max_depth)
        step = momentum * step + learning_rate * (smoother * residuals)
        predictions += step
        losses.append(compute_mse(train.targets, predictions))
        stage_gacs.append(compute_gac(kernel))
    weights = [max(previous_loss - loss, 0) for previous_loss, loss in pairwise(losses)]
    return {"gac": lambda: mp.fdot(weights, stage_gacs) / mp.fsum(weights), "train_mse": lambda: losses[-1]}


def fit_model(train: Samples, test: Samples, parameters: Parameters) -> MeasureFunctions:
    """Fits the model that `parameters` describes. Raises TypeError for a missing or unsupported parameter."""
    family = parameters["family"]
    if family in KERNEL_FACTORIES:
        return fit_kernel_ridge(train, test, **parameters)
    fit_functions: dict[str, Callable[..., MeasureFunctions]] = {
        "knn": fit_knn,
        "tree": fit_tree,
        "boosting": fit_boosting,
    }
    if family not in fit_functions:
        raise ValueError(f"unsupported model.family: {family!r}")
    return fit_functions[family](train, test, **{key: value for key, value in parameters.items() if key != "family"})
