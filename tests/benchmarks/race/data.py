"""The dataset of one seed, and the slices of a sweep that are evaluated on it."""

import functools
import gzip
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workloads import Settings

Array = NDArray[Any]
T = TypeVar("T")
TRAIN, TEST = 0, 1


@functools.cache
def read_images(path: str, labels_path: str, image_size: int | None) -> tuple[Array, Array]:
    with gzip.open(path) as images, gzip.open(labels_path) as labels:
        x = np.frombuffer(images.read(), np.uint8, offset=16).reshape(-1, 28, 28) / 255
        y = np.eye(10)[np.frombuffer(labels.read(), np.uint8, offset=8)]
    if image_size:
        pixel_centres = (np.arange(image_size) + 0.5) * 28 / image_size - 0.5
        weights = np.maximum(0, 1 - abs(pixel_centres[:, None] - np.arange(28)))
        x = weights @ x @ weights.T
    return x.reshape(len(x), -1), y


class SeedData:
    """The samples of one seed, generated at the sweep's maximum sizes, and a cache that its sweep points share."""

    def __init__(self, max_settings: Settings, seed: int) -> None:
        self.max_settings, self.rng = max_settings, np.random.default_rng(seed)
        self.cache: dict[object, Any] = {}
        n, sample_count = max_settings["n"], max_settings["n"] + max_settings.get("n_test", max_settings["n"])
        if "path" in max_settings:
            x, y = read_images(max_settings["path"], max_settings["labels_path"], max_settings["resize"])
            order = self.rng.permutation(len(x))[:sample_count]
            x, self.labels = x[order], (y[order[:n]], y[order[n:]])
        else:
            x = self.rng.standard_normal((sample_count, max_settings["d"]))
            noise, flip_uniforms = self.rng.standard_normal((sample_count, 1)), self.rng.random((sample_count, 1))
            self.noise, self.flip_uniforms = (noise[:n], noise[n:]), (flip_uniforms[:n], flip_uniforms[n:])
        if max_settings["standardize"]:
            x = (x - x[:n].mean(0)) / x[:n].std(0)
        self.x = x[:n], x[n:]

    def get_cached(self, name: object, key: object, compute: Callable[[], T]) -> T:
        """Returns the value cached under `name`, and calls `compute` first if `key` has changed."""
        if name not in self.cache or self.cache[name][0] != key:
            self.cache[name] = key, compute()
        return self.cache[name][1]

    def get_inner_products(self, name: object, a: Array, b: Array, column_count: int, key: object = None) -> Array:
        """Returns a bᵀ over the first `column_count` columns.

        The cached product is updated incrementally if it has the same `key` and at most `column_count` columns.
        """
        cached_key, cached_column_count, product = self.cache.get(name, (None, 0, None))
        if product is None or cached_key != key or cached_column_count > column_count:
            product = a[:, :column_count] @ b[:, :column_count].T
        elif cached_column_count < column_count:
            product += a[:, cached_column_count:column_count] @ b[:, cached_column_count:column_count].T
        self.cache[name] = key, column_count, product
        return product

    def get_squared_distances(self, split: int, d: int) -> Array:
        """Returns the unscaled squared distances from the samples of `split` to the training samples."""

        def compute_distances() -> Array:
            a, b = self.x[split][:, :d], self.x[TRAIN][:, :d]
            is_incremental = "d" in self.max_settings["swept_keys"]
            result = self.get_inner_products(("inner_products", split), a, b, d) if is_incremental else a @ b.T
            result = np.multiply(result, -2, out=None if is_incremental else result)
            result += np.einsum("ij,ij->i", a, a)[:, None]
            result += np.einsum("ij,ij->i", b, b)
            if split == TRAIN:
                np.fill_diagonal(result, 0)
            return np.abs(result, out=result)

        return self.get_cached(("squared_distances", split), d, compute_distances)


@dataclass
class SweepSlice:
    """Sweep points that differ only in `swept_key` and are fitted together. `settings` has that key's maximum."""

    seed_data: SeedData
    settings: Settings
    swept_key: str | None
    values: Array

    def __getitem__(self, key: str) -> Any:
        return self.settings[key]

    def get_values(self, key: str) -> Array:
        return self.values if key == self.swept_key else np.array([self[key]])

    def get_sample_count(self, split: int) -> int:
        return self["n"] if split == TRAIN else self.settings.get("n_test", self["n"])

    def get_inputs(self, split: int) -> Array:
        x = self.seed_data.x[split][: self.get_sample_count(split), : self["d"]]
        return x if self["scale"] == 1 else x * self["scale"]

    def get_targets(self, split: int) -> Array:
        """Returns samples × noise levels × outputs. The synthetic targets are "noise", "halves" and "fading"."""
        sample_count, d = self.get_sample_count(split), self["d"]
        if "path" in self.settings:
            return self.seed_data.labels[split][:sample_count, None]
        noise = self.seed_data.noise[split][:sample_count] * self.get_values("noise")
        if self["target"] == "noise":
            return noise[..., None]
        x, weights = self.seed_data.x[split][:sample_count, :d], 1 / np.arange(1, d + 1)[:, None]
        signal = self.seed_data.get_cached(
            ("signal", split), (sample_count, d), lambda: x @ weights / np.linalg.norm(weights)
        )
        if self["target"] == "halves":
            return (
                (signal > 0) ^ (self.seed_data.flip_uniforms[split][:sample_count] < self.get_values("label_noise"))
            )[..., None] * 1.0
        return (signal * self["scale"] + noise)[..., None]
