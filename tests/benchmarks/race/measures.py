"""Computes the measures from the functions that a fitted model family provides."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from data import TEST, TRAIN, Array, SweepSlice

# Lazily evaluated results. Each function returns one value per sweep point of the slice, or one value to broadcast.
# "predict" takes TRAIN or TEST and returns samples × points × outputs, "leverage" returns ‖S*‖² as test samples ×
# points, and the other keys are measure names.
FitFunctions = dict[str, Callable[..., Any]]
FamilyFitter = Callable[[SweepSlice], FitFunctions]


def compute_gac(squared_norm: Any, n: Any) -> Any:
    """Returns the GAC of `n` samples, where `squared_norm` is the sum of all K̄ᵢⱼ²."""
    return 1 - (squared_norm - n) / (n * n - n)


def sum_squares(a: Array) -> float:
    return float(np.vdot(a, a))


def normalize_kernel(kernel: Array) -> Array:
    diagonal = kernel.diagonal()
    if (diagonal == 1).all():
        return kernel
    if not diagonal.all():
        return normalize_kernel(kernel[np.ix_(diagonal > 0, diagonal > 0)])
    result = kernel * diagonal**-0.5
    result *= diagonal[:, None] ** -0.5
    return result


def compute_vne(normalized_kernel: Array, n: int, symmetric: bool = True) -> float:
    spectrum = (
        abs(np.linalg.eigvalsh(normalized_kernel))
        if symmetric
        else abs(np.linalg.eigvalsh(normalized_kernel.T @ normalized_kernel)) ** 0.5
    )
    return special.entr(spectrum / spectrum.sum()).sum() / np.log(n)


def average_over_samples(sweep_slice: SweepSlice, split: int, values: Array) -> Array:
    """Averages `values` (samples × points) over the samples, using each sweep point's own sample count."""
    if sweep_slice.swept_key != ("n", "n_test")[split] and (
        sweep_slice.swept_key != "n" or "n_test" in sweep_slice.settings
    ):
        return values.sum(0) / len(values)
    sums = np.broadcast_to(values.cumsum(0), (len(values), len(sweep_slice.values)))
    return sums[sweep_slice.values - 1, np.arange(len(sweep_slice.values))] / sweep_slice.values


def compute_error(sweep_slice: SweepSlice, fit: FitFunctions, split: int, is_classification: bool = False) -> Array:
    y, predicted = sweep_slice.get_targets(split), fit["predict"](split)
    if not is_classification:
        return average_over_samples(sweep_slice, split, np.square(predicted - y).sum(2)) / y.shape[2]
    is_misclassified = predicted.argmax(2) != y.argmax(2) if y.shape[2] > 1 else (predicted > 0.5)[..., 0] != y[..., 0]
    return average_over_samples(sweep_slice, split, is_misclassified)


def compute_measure(
    name: str, sweep_slice: SweepSlice, get_fit: Callable[[], FitFunctions], fit_family: FamilyFitter
) -> Any:
    match name:
        case "train_mse" | "test_mse" | "train_error" | "test_error":
            return compute_error(
                sweep_slice, get_fit(), TEST if name.startswith("test") else TRAIN, name.endswith("error")
            )
        case "genp_v" | "variance":
            return average_over_samples(sweep_slice, TEST, get_fit()["leverage"]()) * (
                name == "genp_v" or sweep_slice.get_values("noise") ** 2
            )
        case "bias2":
            noiseless_slice = replace(sweep_slice, settings=sweep_slice.settings | {"noise": 0})
            return compute_error(noiseless_slice, fit_family(noiseless_slice), TEST)
        case "genp_rx":
            noise_slice = (
                sweep_slice
                if sweep_slice["target"] == "noise"
                else replace(sweep_slice, settings=sweep_slice.settings | {"target": "noise"})
            )
            noise_fit = get_fit() if noise_slice is sweep_slice else fit_family(noise_slice)
            n = sweep_slice.get_values("n")
            optimism = (
                np.maximum(
                    compute_error(noise_slice, noise_fit, TEST) - compute_error(noise_slice, noise_fit, TRAIN), 0
                )
                / sweep_slice.get_values("noise") ** 2
            )
            b = 2 * n - 1 + n * optimism
            return 2 * (n - 1) * optimism / (b + np.sqrt(abs(b * b - 4 * (n - 1) * n * optimism)))
    return get_fit()[name]()
