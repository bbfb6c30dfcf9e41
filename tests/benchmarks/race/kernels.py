"""The kernels and features of the families that fit by ridge regression."""

import functools
import itertools
import math
from collections import Counter

import numpy as np
from scipy import special
from scipy.spatial.distance import squareform

from data import TRAIN, Array, SweepSlice

EXPLICIT_FEATURE_FAMILIES = "random_features", "series"  # these families always predict through explicit features


def count_used_features(sweep_slice: SweepSlice) -> int:
    return min(sweep_slice["d"], sweep_slice["columns"])


def is_primal(sweep_slice: SweepSlice) -> bool:
    """Returns whether the primal problem (explicit features) is cheaper than the dual problem (kernel)."""
    if sweep_slice["family"] == "polynomial":
        return (
            math.comb(sweep_slice["d"] + sweep_slice["degree"], sweep_slice["d"]) * sweep_slice["degree"]
            < sweep_slice["n"]
        )
    feature_counts = {
        "linear": count_used_features(sweep_slice) + 1,
        "random_features": sweep_slice["features"],
        "series": sweep_slice["terms"],
    }
    return feature_counts.get(sweep_slice["family"], math.inf) < sweep_slice["n"]


@functools.cache
def list_monomials(input_count: int, degree: int) -> tuple[Array, Array]:
    """Returns each monomial's factor indices and the square root of its multinomial coefficient."""
    factor_indices = list(itertools.combinations_with_replacement(range(input_count), degree))
    denominators = [math.prod(map(math.factorial, Counter(monomial).values())) for monomial in factor_indices]
    return np.array(factor_indices).T, np.sqrt(math.factorial(degree) / np.array(denominators))


def get_fourier_features(sweep_slice: SweepSlice, split: int) -> Array:
    """Returns unscaled random Fourier features, for the maximum feature count of the sweep."""
    seed_data = sweep_slice.seed_data
    feature_count = sweep_slice.seed_data.max_settings["features"]
    d = sweep_slice["d"]
    input_scale = sweep_slice["scale"] / sweep_slice["length_scale"]
    frequencies = seed_data.get_cached(
        "frequencies", (), lambda: seed_data.rng.standard_normal((feature_count, seed_data.max_settings["d"]))
    )
    phases = seed_data.get_cached("phases", (), lambda: seed_data.rng.uniform(0, 2 * np.pi, feature_count))

    def compute_cosines() -> Array:
        angles = seed_data.get_inner_products(("angles", split), seed_data.x[split], frequencies, d) * input_scale
        angles += phases
        return np.cos(angles, out=angles)

    return seed_data.get_cached(("cosines", split), (d, input_scale), compute_cosines)


def get_legendre_basis(sweep_slice: SweepSlice, split: int) -> Array:
    """Returns the Legendre basis, for the maximum number of basis functions of the sweep."""
    seed_data = sweep_slice.seed_data

    def compute_basis() -> Array:
        u = seed_data.x[split][:, 0] / max(1, np.abs(seed_data.x[TRAIN][:, 0]).max())
        return np.polynomial.legendre.legvander(u.clip(-1, 1), seed_data.max_settings["terms"] - 1)

    return seed_data.get_cached(("legendre", split), (), compute_basis)


def compute_features(sweep_slice: SweepSlice, split: int) -> tuple[Array, float]:
    """Returns (matrix, scale), where the feature matrix is scale * matrix."""
    if sweep_slice["family"] == "random_features":
        feature_count = sweep_slice["features"]
        return get_fourier_features(sweep_slice, split)[:, :feature_count], (2 / feature_count) ** 0.5
    if sweep_slice["family"] == "series":
        return get_legendre_basis(sweep_slice, split)[:, : sweep_slice["terms"]], 1
    x = np.column_stack(
        [
            np.full(sweep_slice.get_sample_count(split), sweep_slice["offset"] ** 0.5),
            sweep_slice.get_inputs(split)[:, : count_used_features(sweep_slice)],
        ]
    )
    if sweep_slice["family"] == "linear":
        return x, 1
    factor_indices, weights = list_monomials(x.shape[1], sweep_slice["degree"])
    return (functools.reduce(np.multiply, (x.T[indices] for indices in factor_indices)) * weights[:, None]).T, 1


def evaluate_matern(z: Array, nu: float) -> Array:
    if nu == 1.5:
        return (1 + z) * np.exp(-z)
    z = np.maximum(z, 1e-30)
    return 2 ** (1 - nu) / special.gamma(nu) * z**nu * special.kv(nu, z)


def compute_kernel(sweep_slice: SweepSlice, split: int) -> Array:
    """Returns the kernel between `split` and the training set. EXPLICIT_FEATURE_FAMILIES support only TRAIN."""
    seed_data, family, d, nu = sweep_slice.seed_data, sweep_slice["family"], sweep_slice["d"], sweep_slice["nu"]
    input_scale = sweep_slice["scale"] / sweep_slice["length_scale"]
    if family == "random_features":
        fourier_features, feature_count = get_fourier_features(sweep_slice, TRAIN), sweep_slice["features"]
        return seed_data.get_inner_products(
            "fourier_kernel", fourier_features, fourier_features, feature_count, (d, input_scale)
        ) * (2 / feature_count)
    if family == "series":
        return seed_data.get_inner_products(
            "series_kernel",
            get_legendre_basis(sweep_slice, TRAIN),
            get_legendre_basis(sweep_slice, TRAIN),
            sweep_slice["terms"],
        )
    if family in ("linear", "polynomial"):
        base = (
            seed_data.get_inner_products(
                ("inner_products", split), seed_data.x[split], seed_data.x[TRAIN], count_used_features(sweep_slice)
            )
            * sweep_slice["scale"] ** 2
        )
        base += sweep_slice["offset"]
        result = base
        # Exponentiation by squaring, which is faster than pow().
        for bit in bin(sweep_slice["degree"] if family == "polynomial" else 1)[3:]:
            result = result * result
            if bit == "1":
                result *= base
        return result
    if family == "gaussian":
        result = seed_data.get_squared_distances(split, d) * (-0.5 * input_scale**2)
        return np.exp(result, out=result)
    distances = seed_data.get_cached(
        ("distances", split), d, lambda: np.sqrt(seed_data.get_squared_distances(split, d))
    )
    if family == "laplace":
        result = distances * -input_scale
        return np.exp(result, out=result)
    input_scale *= (2 * nu) ** 0.5
    if split == TRAIN and nu != 1.5:  # evaluate the Bessel function once per unordered pair
        return squareform(evaluate_matern(squareform(distances, checks=False) * input_scale, nu)) + np.eye(
            len(distances)
        )
    return evaluate_matern(distances * input_scale, nu)
