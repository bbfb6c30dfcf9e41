"""Multilayer perceptrons in JAX. The training loop is JIT-compiled, with its bounds and rates as arguments."""

import functools
import itertools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from data import TRAIN, SweepSlice
from measures import FitFunctions, compute_gac

Layers = list[tuple[Any, Any]]  # weights and biases


def compute_activations(layers: Layers, x: Any) -> list[Any]:
    """Returns the input of each layer, followed by the network's output."""
    activations = [x]
    for weights, bias in layers[:-1]:
        activations.append(jax.nn.relu(activations[-1] @ weights + bias))
    return [*activations, activations[-1] @ layers[-1][0] + layers[-1][1]]


def compute_loss(layers: Layers, x: Any, y: Any) -> Any:
    return jnp.mean((compute_activations(layers, x)[-1] - y) ** 2)


def compute_tangent_gac(layers: Layers, x: Any) -> Any:
    """Accumulates the tangent kernel layer by layer, without materialising the gradients, and returns its GAC."""
    *inputs, output = compute_activations(layers, x)
    output_jacobians, kernel = jnp.tile(jnp.eye(output.shape[1]), (len(x), 1, 1)), jnp.zeros(())
    for (weights, _), layer_input in zip(layers[::-1], inputs[::-1]):
        kernel += (layer_input @ layer_input.T + 1) * jnp.einsum("iou,jou->ij", output_jacobians, output_jacobians)
        output_jacobians = (output_jacobians @ weights.T) * (layer_input > 0)[:, None]
    return compute_gac(jnp.sum(kernel**2 / jnp.outer(jnp.diag(kernel), jnp.diag(kernel))), len(x))


@functools.partial(jax.jit, static_argnames="batch_count")
def train_network(
    state: Any, x: Any, y: Any, sample_indices: Any, interval_range: Any, optimizer_settings: Any, batch_count: int
) -> Any:
    (start_interval, end_interval, epochs_per_interval), (learning_rate, momentum) = interval_range, optimizer_settings
    minibatches = x.reshape(batch_count, -1, x.shape[1]), y.reshape(batch_count, -1, y.shape[1])

    def apply_sgd_step(optimizer_state: Any, batch: Any) -> Any:
        velocity = jax.tree.map(
            lambda v, g: momentum * v + g, optimizer_state[1], jax.grad(compute_loss)(optimizer_state[0], *batch)
        )
        return (jax.tree.map(lambda p, v: p - learning_rate * v, optimizer_state[0], velocity), velocity), None

    def train_interval(index: Any, carry: Any) -> Any:
        optimizer_state, weighted_sums, previous_loss = carry
        optimizer_state = jax.lax.fori_loop(
            0,
            epochs_per_interval,
            lambda _, current_state: jax.lax.scan(apply_sgd_step, current_state, minibatches)[0],
            optimizer_state,
        )
        current_loss = compute_loss(optimizer_state[0], x, y)
        interval_gac = compute_tangent_gac(optimizer_state[0], x[sample_indices[index]])
        return (
            optimizer_state,
            weighted_sums + jnp.maximum(previous_loss - current_loss, 0) * jnp.array([interval_gac, 1]),
            current_loss,
        )

    initial_carry = (*state, compute_loss(state[0][0], x, y))
    return jax.lax.fori_loop(start_interval, end_interval, train_interval, initial_carry)[:2]


compute_outputs = jax.jit(lambda layers, x: compute_activations(layers, x)[-1])


def fit_mlp(sweep_slice: SweepSlice) -> FitFunctions:
    """Trains once and keeps a checkpoint for each swept epoch count. Warm starts require ascending widths."""
    seed_data = sweep_slice.seed_data
    epochs_per_interval = sweep_slice["gac_every"]
    gac_sample_count = sweep_slice["gac_samples"]
    x, y = jax.device_put(
        (sweep_slice.get_inputs(TRAIN).astype(np.float32), sweep_slice.get_targets(TRAIN)[:, 0].astype(np.float32))
    )
    layer_shapes = itertools.pairwise([x.shape[1], *[sweep_slice["width"]] * sweep_slice["depth"], y.shape[1]])
    layers = [
        (seed_data.rng.standard_normal((a, b), np.float32) / a**0.5, np.zeros(b, np.float32)) for a, b in layer_shapes
    ]
    if sweep_slice["warm_start_widths"] and sum(w.size + b.size for w, b in layers) < y.size:
        for new_parameter, previous_parameter in zip(
            jax.tree.leaves(layers), jax.tree.leaves(seed_data.cache.get("trained_layers"))
        ):
            new_parameter[tuple(map(slice, previous_parameter.shape))] = previous_parameter
    shape = seed_data.max_settings["epochs"] // epochs_per_interval, len(y)
    sample_indices = seed_data.get_cached(
        "sample_indices",
        (shape, gac_sample_count),
        lambda: seed_data.rng.random(shape).argpartition(gac_sample_count - 1)[:, :gac_sample_count],
    )
    state: Any = (layers, jax.tree.map(np.zeros_like, layers)), np.zeros(2, np.float32)
    checkpoints = []
    weighted_sums = []
    optimizer_settings = (float(sweep_slice["learning_rate"]), float(sweep_slice["momentum"]))
    for start_interval, end_interval in itertools.pairwise(
        [0, *(sweep_slice.get_values("epochs") // epochs_per_interval).tolist()]
    ):
        state = train_network(
            jax.device_put(state),
            x,
            y,
            sample_indices,
            (start_interval, end_interval, epochs_per_interval),
            optimizer_settings,
            sweep_slice["batches"],
        )
        checkpoints.append(state[0][0])
        weighted_sums.append(state[1])
    seed_data.cache["trained_layers"] = checkpoints[-1]

    def predict(split: int) -> Any:
        inputs = x if split == TRAIN else jax.device_put(sweep_slice.get_inputs(split).astype(np.float32))
        return np.stack([compute_outputs(network, inputs) for network in checkpoints], axis=1)

    return {"predict": predict, "gac": lambda: np.divide(*np.array(weighted_sums).T)}
