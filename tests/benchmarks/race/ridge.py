"""Ridge regression, with one matrix factorisation for all sweep points of a slice."""

from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

import kernels
from data import TEST, TRAIN, Array, SweepSlice
from measures import FitFunctions, compute_gac, compute_vne, normalize_kernel, sum_squares


def multiply_stacked(matrix: Array, stacked_columns: Array) -> Array:
    return (matrix @ stacked_columns.reshape(len(stacked_columns), -1)).reshape(-1, *stacked_columns.shape[1:])


def compute_cholesky(matrix: Array, ridge: float) -> Array:
    """Returns the lower Cholesky factor of matrix + ridge * I.

    If the matrix is numerically singular in float64, `ridge` is increased, which makes the results inaccurate.
    """
    ridge = max(ridge, 1e-14 * matrix.diagonal().max())
    shifted = matrix.copy()
    shifted.ravel()[:: len(matrix) + 1] += ridge
    factor, lapack_status = lapack.dpotrf(shifted.T, lower=1, overwrite_a=1)
    return compute_cholesky(matrix, 100 * ridge) if lapack_status else factor


def solve_cholesky(factor: Array, stacked_columns: Array) -> Array:
    return lapack.dpotrs(factor, stacked_columns.reshape(len(stacked_columns), -1), lower=1)[0].reshape(
        stacked_columns.shape
    )


class RidgeSolver:
    """Reuses one Cholesky factor, of the Gram matrix or the kernel, for all noise levels and test samples."""

    def __init__(self, sweep_slice: SweepSlice) -> None:
        self.sweep_slice, self.is_primal, self.n = sweep_slice, kernels.is_primal(sweep_slice), sweep_slice["n"]
        if self.is_primal:
            self.features, self.feature_scale = kernels.compute_features(sweep_slice, TRAIN)

    @cached_property
    def gram_matrix(self) -> Array:
        return (
            self.features.T @ self.features * self.feature_scale**2
            if self.is_primal
            else kernels.compute_kernel(self.sweep_slice, TRAIN)
        )

    @cached_property
    def cholesky_factor(self) -> Array:
        return compute_cholesky(self.gram_matrix, self.sweep_slice["ridge"])

    @cached_property
    def inverse_factor(self) -> Array:
        return lapack.dtrtri(self.cholesky_factor, lower=1)[0]

    @cached_property
    def test_design(self) -> tuple[Array, float]:
        has_explicit_features = self.is_primal or self.sweep_slice["family"] in kernels.EXPLICIT_FEATURE_FAMILIES
        return (
            kernels.compute_features(self.sweep_slice, TEST)
            if has_explicit_features
            else (kernels.compute_kernel(self.sweep_slice, TEST), 1)
        )

    def compute_right_hand_side(self) -> Array:
        return (
            multiply_stacked(self.features.T, self.sweep_slice.get_targets(TRAIN)) * self.feature_scale
            if self.is_primal
            else self.sweep_slice.get_targets(TRAIN)
        )

    def predict_test(self, weights: Array) -> Array:
        matrix, feature_scale = self.test_design
        if not self.is_primal and self.sweep_slice["family"] in kernels.EXPLICIT_FEATURE_FAMILIES:
            weights = multiply_stacked(kernels.compute_features(self.sweep_slice, TRAIN)[0].T, weights) * feature_scale
        return (
            multiply_stacked(matrix, weights)
            if feature_scale == 1
            else multiply_stacked(matrix, weights * feature_scale)
        )

    @cached_property
    def weights(self) -> Array:
        return solve_cholesky(self.cholesky_factor, self.compute_right_hand_side())

    def predict(self, split: int) -> Array:
        if split == TEST:
            return self.predict_test(self.weights)
        if self.is_primal:
            return multiply_stacked(self.features, self.weights * self.feature_scale)
        return self.sweep_slice.get_targets(TRAIN) - self.sweep_slice.get_values("ridge")[:, None] * self.weights

    def normalize_feature_rows(self) -> Array:
        return self.features * np.einsum("ij,ij->i", self.features, self.features)[:, None] ** -0.5

    @cached_property
    def normalized_kernel(self) -> Array:
        """The normalised kernel K̄, or a smaller matrix with the same nonzero eigenvalues."""
        return (
            (rows := self.normalize_feature_rows()).T @ rows if self.is_primal else normalize_kernel(self.gram_matrix)
        )

    def compute_gac(self) -> Array:
        return compute_gac(sum_squares(self.normalized_kernel), self.n)

    def compute_enp(self) -> Array:
        return (len(self.gram_matrix) - self.sweep_slice["ridge"] * sum_squares(self.inverse_factor.T)) / self.n

    def compute_leverage(self) -> Array:
        inverse = self.inverse_factor.T @ self.inverse_factor
        smoother = self.predict_test(inverse @ self.features.T * self.feature_scale if self.is_primal else inverse)
        return np.einsum("ij,ij->i", smoother, smoother)[:, None]

    def compute_norm(self) -> Array:
        return (self.weights * (self.weights if self.is_primal else self.predict(TRAIN))).sum((0, 2))


class RegularizationPathSolver(RidgeSolver):
    """Reuses one eigendecomposition for every value of the regularization λ."""

    @cached_property
    def eigendecomposition(self) -> tuple[Array, Array, Array]:
        eigenvalues, eigenvectors = linalg.eigh(self.gram_matrix, driver="evd", check_finite=False)
        return eigenvalues, eigenvectors, 1 / (eigenvalues[:, None] + self.sweep_slice.values)

    @cached_property
    def weights(self) -> Array:
        _, eigenvectors, inverse_eigenvalues = self.eigendecomposition
        return multiply_stacked(
            eigenvectors,
            inverse_eigenvalues[..., None] * multiply_stacked(eigenvectors.T, self.compute_right_hand_side()),
        )

    def compute_enp(self) -> Array:
        return self.eigendecomposition[0] @ self.eigendecomposition[2] / self.n

    def compute_leverage(self) -> Array:
        eigenvalues, eigenvectors, inverse_eigenvalues = self.eigendecomposition
        return np.square(self.predict_test(eigenvectors)) @ (
            inverse_eigenvalues**2 * (eigenvalues[:, None] if self.is_primal else 1)
        )


class SampleCountPathSolver(RidgeSolver):
    """Solves for every training set size n.

    The Cholesky factor for the first n samples is a leading submatrix of the full factor, and the Gram matrices are
    cumulative sums.
    """

    def accumulate_products(self, a: Array, b: Array) -> Array:
        sample_counts = self.sweep_slice.values
        sums = np.array([a[start:end].T @ b[start:end] for start, end in zip([0, *sample_counts], sample_counts)])
        for previous_sum, current_sum in zip(sums, sums[1:]):
            current_sum += previous_sum
        return sums

    @cached_property
    def cholesky_factors(self) -> list[Array]:
        gram_matrices = self.accumulate_products(self.features, self.features)
        return [compute_cholesky(gram, self.sweep_slice["ridge"] / self.feature_scale**2) for gram in gram_matrices]

    @cached_property
    def weights(self) -> Array:
        y = self.sweep_slice.get_targets(TRAIN)[:, 0]
        if self.is_primal:
            return np.stack(
                list(
                    map(
                        solve_cholesky,
                        self.cholesky_factors,
                        self.accumulate_products(self.features, y / self.feature_scale),
                    )
                ),
                axis=1,
            )
        masked = (
            lapack.dtrtrs(self.cholesky_factor, y, lower=1)[0][:, None]
            * np.less.outer(range(self.n), self.sweep_slice.values)[..., None]
        )
        return lapack.dtrtrs(self.cholesky_factor, masked.reshape(self.n, -1), lower=1, trans=1)[0].reshape(
            masked.shape
        )

    def compute_gac(self) -> Array:
        sample_counts = self.sweep_slice.values
        if self.is_primal:
            return compute_gac(
                np.array(list(map(sum_squares, self.accumulate_products(rows := self.normalize_feature_rows(), rows)))),
                sample_counts,
            )
        block_rows = (
            (self.normalized_kernel[start:end, :start], self.normalized_kernel[start:end, start:end])
            for start, end in zip([0, *sample_counts], sample_counts)
        )
        return compute_gac(
            np.cumsum(
                [
                    2 * sum_squares(off_diagonal_block) + sum_squares(diagonal_block)
                    for off_diagonal_block, diagonal_block in block_rows
                ]
            ),
            sample_counts,
        )

    def compute_enp(self) -> Array:
        sample_counts, ridge = self.sweep_slice.values, self.sweep_slice["ridge"]
        if self.is_primal:
            traces = np.array([sum_squares(lapack.dtrtri(factor, lower=1)[0].T) for factor in self.cholesky_factors])
            return (self.features.shape[1] - ridge / self.feature_scale**2 * traces) / sample_counts
        return (
            1
            - ridge
            * np.einsum("ij,ij->i", self.inverse_factor, self.inverse_factor).cumsum()[sample_counts - 1]
            / sample_counts
        )


def fit_ridge(sweep_slice: SweepSlice) -> FitFunctions:
    solver = {"ridge": RegularizationPathSolver, "n": SampleCountPathSolver}.get(
        sweep_slice.swept_key or "", RidgeSolver
    )(sweep_slice)
    fit: FitFunctions = {
        "predict": solver.predict,
        "gac": solver.compute_gac,
        "enp": solver.compute_enp,
        "norm": solver.compute_norm,
    }
    return (
        fit
        if sweep_slice.swept_key == "n"
        else fit | {"leverage": solver.compute_leverage, "vne": lambda: compute_vne(solver.normalized_kernel, solver.n)}
    )
