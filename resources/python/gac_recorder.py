"""Records a model's checkpoints for GAC Explorer. Part of GAC Explorer, licensed under the GPL, version 3 or later.

    from gac_recorder import record
    record("runs.csv", model, inputs, step=epoch, loss=train_loss, test_error=error, width=width, seed=seed)

Then drop runs.csv on the window, or run `gac-explorer measure --runs runs.csv`.

Each call writes a checkpoint file and appends a row to the table. It requires only NumPy and the model's framework.
"""

from __future__ import annotations

import contextlib
import copy
import csv
import io
import os
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["record", "record_stages"]

_SKETCH_COUNT = 16  # independent sketches; their variance estimates the error of their sum
_BUCKET_COUNT = 16381  # per sketch; prime, to avoid aliasing with the row length of a layer
_MAX_OUTPUTS = 100  # each output costs one backward pass per sample
_PROJECTION_COUNT = 64  # random output projections, used above _MAX_OUTPUTS
_MAX_EXACT_ENTRIES = 1 << 25  # total over all Jacobians (128 MB)
_LOCK_TIMEOUT_SECONDS = 30  # an older lock is treated as stale and removed

Array = NDArray[Any]


def record(
    table: str | os.PathLike[str],
    model: Any,
    inputs: Any,
    /,
    *,
    step: float | None = None,
    loss: Any = None,
    exact: bool | None = None,
    **columns: Any,
) -> Path:
    """Saves the kernel of `model` on `inputs`, appends a row to the CSV file `table`, and returns the checkpoint path.

    model:   A torch.nn.Module; for JAX a pair (apply, parameters), where apply(parameters, batch) returns the outputs;
             or a fitted decision tree, forest or boosting model from scikit-learn or XGBoost.
    inputs:  Training samples along the first axis. For a network, use the same 64 to 256 samples in every call.
    step:    The epoch or step. Also record step 0, before training, so that the first loss decrease is included.
    loss:    The training loss.
    exact:   Whether to use full Jacobians instead of sketches. By default, true for up to 2**25 Jacobian entries.
    columns: Any of seed, train_error, test_error, train_mse and test_mse, and the model's hyperparameters.
    """
    if isinstance(model, tuple) and len(model) == 2 and callable(model[0]):
        kind, arrays = "kernel", _compute_kernel_arrays(_adapt_jax_model(model[0], model[1], inputs), exact)
    elif "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
        with _adapt_torch_model(model, inputs) as network:
            kind, arrays = "kernel", _compute_kernel_arrays(network, exact)
    else:
        kind, arrays = "leaves", {"gac_leaves": _compute_leaf_indices(model, inputs)}
        step = step or 0  # recording the model again then replaces this row
    row = {"kind": kind, **_format_cells({"step": step, "loss": loss, **columns})}
    checkpoint_path = _save_checkpoint(Path(table), arrays)
    _append_rows(Path(table), [{"file": checkpoint_path, **row}])
    return Path(table).parent / checkpoint_path


def record_stages(table: str | os.PathLike[str], model: Any, inputs: Any, /, *, losses: Any, **columns: Any) -> None:
    """Records each boosting stage as one step, with the kernel of that stage's trees, as in the paper.

    losses:  The training loss before the first stage and after each stage.
    columns: As for record(). Error columns refer to the model after the last stage.
    """
    leaves = _compute_leaf_indices(model, inputs)
    stage_count = _count_stages(model)
    if len(losses) != stage_count + 1:
        raise ValueError(
            f"losses must have {stage_count + 1} values (initial loss and {stage_count} stages), got {len(losses)}"
        )
    common_cells = _format_cells(
        {name: value for name, value in columns.items() if not name.endswith(("_error", "_mse"))}
    )
    rows = [{"file": "", "kind": "leaves", **_format_cells({"step": 0, "loss": losses[0]}), **common_cells}]
    for stage, stage_leaves in enumerate(np.split(leaves, stage_count, axis=1), start=1):
        checkpoint_path = _save_checkpoint(Path(table), {"gac_leaves": stage_leaves})
        rows.append({**rows[0], "file": checkpoint_path, **_format_cells({"step": stage, "loss": losses[stage]})})
    rows[-1].update(_format_cells(columns))
    _append_rows(Path(table), rows)


# Networks


@dataclass
class _NetworkAdapter:
    """A framework-independent network interface. Arrays are float32, on the model's device."""

    sample_count: int
    output_count: int
    parameter_count: int
    # make_vjp(sample_index, padded_length) returns the vector-Jacobian product function of that sample, which maps a
    # cotangent of the outputs to the flattened gradient, zero-padded to padded_length.
    make_vjp: Callable[[int, int], Callable[[Array], Any]]
    to_device: Callable[[Array], Any]
    to_host: Callable[[Any], Array]


def _compute_kernel_arrays(network: _NetworkAdapter, exact: bool | None) -> dict[str, Array]:
    if network.parameter_count == 0:
        raise ValueError("the model has no trainable parameters")
    if network.sample_count < 2:
        raise ValueError(f"inputs must have at least 2 samples, got {network.sample_count}")
    if exact is None:
        exact = network.sample_count * network.output_count * network.parameter_count <= _MAX_EXACT_ENTRIES
    if exact:
        return {"gac_kernel": _compute_gram_matrix(_compute_jacobians(network))}
    return {
        "gac_sketches": np.stack([_compute_gram_matrix(sketch) for sketch in _compute_sketches(network)], -1).astype(
            np.float32
        )
    }


def _compute_jacobians(network: _NetworkAdapter) -> Array:
    jacobians = np.empty((network.sample_count, network.output_count, network.parameter_count), np.float32)
    for sample_index in range(network.sample_count):
        compute_vjp = network.make_vjp(sample_index, network.parameter_count)
        for output_index in range(network.output_count):
            jacobians[sample_index, output_index] = network.to_host(
                compute_vjp(np.eye(1, network.output_count, output_index)[0])
            )
    return jacobians.reshape(network.sample_count, -1)


def _compute_sketches(network: _NetworkAdapter) -> Array:
    """Returns CountSketch projections of the Jacobians, as sketches × samples × buckets.

    Each Jacobian entry is multiplied by a random sign and added to a bucket, which preserves inner products in
    expectation. The gradient is reshaped to rows of _BUCKET_COUNT entries, and an entry's sign is the product of a
    per-entry sign and a per-row sign. Only the row signs differ between sketches, so one matrix product computes all
    sketches. Each output uses a different permutation of the buckets.
    """
    rng = np.random.default_rng(0)  # a local generator with the same seed at every checkpoint

    def sample_signs(*shape: int) -> Array:
        return rng.integers(0, 2, shape, dtype=np.int8) * np.int8(2) - np.int8(1)

    row_count = -(-network.parameter_count // _BUCKET_COUNT)
    is_projected = network.output_count > _MAX_OUTPUTS
    cotangents = sample_signs(_PROJECTION_COUNT, network.output_count) if is_projected else np.eye(network.output_count)
    row_signs = sample_signs(len(cotangents), _SKETCH_COUNT, row_count).astype(np.float32)
    if is_projected:  # use each projection in only one sketch, so that the sketches stay independent
        row_signs *= np.eye(_SKETCH_COUNT, dtype=np.float32)[np.arange(len(cotangents)) % _SKETCH_COUNT, :, None]
    device_entry_signs = network.to_device(sample_signs(row_count, _BUCKET_COUNT))
    device_row_signs = network.to_device(row_signs)
    permutations = network.to_device(np.stack([rng.permutation(_BUCKET_COUNT) for _ in cotangents]))

    sketches = np.empty((_SKETCH_COUNT, network.sample_count, _BUCKET_COUNT), np.float32)
    for sample_index in range(network.sample_count):
        compute_vjp = network.make_vjp(sample_index, row_count * _BUCKET_COUNT)
        bucket_sums = 0
        for cotangent_index, cotangent in enumerate(cotangents):
            gradient = compute_vjp(cotangent).reshape(row_count, _BUCKET_COUNT)
            gradient *= device_entry_signs
            bucket_sums += (device_row_signs[cotangent_index] @ gradient)[:, permutations[cotangent_index]]
        sketches[:, sample_index] = network.to_host(bucket_sums)
    return sketches


def _compute_gram_matrix(rows: Array) -> Array:
    gram_matrix = np.zeros((len(rows), len(rows)))
    for start in range(0, rows.shape[1], _BUCKET_COUNT):
        block = rows[:, start : start + _BUCKET_COUNT].astype(np.float64)
        gram_matrix += block @ block.T
    return gram_matrix


@contextlib.contextmanager
def _adapt_torch_model(model: Any, inputs: Any) -> Iterator[_NetworkAdapter]:
    import torch

    if isinstance(model, (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)):
        model = model.module
    trainable_parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if not trainable_parameters:
        raise ValueError("the model has no trainable parameters")
    first_parameter = next(model.parameters())
    keyword_inputs = inputs if isinstance(inputs, Mapping) else None
    parameter_count = sum(parameter.numel() for parameter in trainable_parameters)

    def select_sample(batch: Any, sample_index: int) -> Any:
        tensor = torch.as_tensor(batch[sample_index : sample_index + 1]).detach().clone()
        return tensor.to(first_parameter.device, first_parameter.dtype if tensor.is_floating_point() else tensor.dtype)

    def compute_outputs(sample_index: int) -> Any:
        result = (
            model(**{k: select_sample(v, sample_index) for k, v in keyword_inputs.items()})
            if keyword_inputs
            else model(select_sample(inputs, sample_index))
        )
        result = getattr(result, "logits", result)
        return (result[0] if isinstance(result, (tuple, list)) else result).reshape(-1)

    def make_vjp(sample_index: int, padded_length: int) -> Callable[[Array], Any]:
        outputs = compute_outputs(sample_index)
        flat_gradient = torch.zeros(padded_length, dtype=torch.float32, device=first_parameter.device)
        gradient_views = flat_gradient[:parameter_count].split(
            [parameter.numel() for parameter in trainable_parameters]
        )

        def compute_vjp(cotangent: Array) -> Any:
            grad_outputs = torch.as_tensor(cotangent, dtype=outputs.dtype, device=outputs.device)
            gradients = torch.autograd.grad(
                outputs, trainable_parameters, grad_outputs, retain_graph=True, allow_unused=True
            )
            for view, gradient in zip(gradient_views, gradients):
                if gradient is not None:
                    view.copy_(gradient.to_dense().reshape(-1))
            return flat_gradient

        return compute_vjp

    # Set `training` directly, because some layers merge their weights in eval().
    training_modes = {module: module.training for module in model.modules()}
    has_rnn = any(isinstance(module, torch.nn.RNNBase) for module in training_modes)
    with contextlib.ExitStack() as stack:
        devices = [] if first_parameter.device.type == "cpu" else [first_parameter.device]
        stack.enter_context(
            torch.random.fork_rng(devices, device_type=first_parameter.device.type if devices else "cuda")
        )
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        if has_rnn:  # cuDNN supports RNN backward passes only in training mode
            stack.enter_context(torch.backends.cudnn.flags(enabled=False))
        for module, training in training_modes.items():
            stack.callback(setattr, module, "training", training)
            module.training = False
        yield _NetworkAdapter(
            sample_count=len(next(iter(keyword_inputs.values())) if keyword_inputs else inputs),
            output_count=len(compute_outputs(0)),
            parameter_count=parameter_count,
            make_vjp=make_vjp,
            to_device=lambda array: torch.as_tensor(array, device=first_parameter.device),
            to_host=lambda tensor: tensor.cpu().numpy(),
        )


def _adapt_jax_model(apply: Callable[[Any, Any], Any], parameters: Any, inputs: Any) -> _NetworkAdapter:
    import jax
    import jax.numpy as jnp

    leaves, tree_structure = jax.tree.flatten(parameters)
    trainable_parameters = {
        i: leaf for i, leaf in enumerate(leaves) if hasattr(leaf, "dtype") and jnp.issubdtype(leaf.dtype, jnp.floating)
    }
    parameter_count = sum(leaf.size for leaf in trainable_parameters.values())

    def compute_outputs(values: dict[int, Any], batch: Any) -> Any:
        all_parameters = tree_structure.unflatten([values.get(i, leaf) for i, leaf in enumerate(leaves)])
        return apply(all_parameters, batch).ravel().astype(jnp.float32)

    def select_sample(sample_index: int) -> Any:
        return jax.tree.map(lambda batch: batch[sample_index : sample_index + 1], inputs)

    def compute_padded_gradient(values: dict[int, Any], batch: Any, cotangent: Any, padded_length: int) -> Any:
        gradients = jax.grad(lambda trainable_values: jnp.sum(compute_outputs(trainable_values, batch) * cotangent))(
            values
        ).values()
        padding = jnp.zeros(padded_length - parameter_count, jnp.float32)
        return jnp.concatenate([*(gradient.ravel().astype(jnp.float32) for gradient in gradients), padding])

    compiled_gradient = jax.jit(compute_padded_gradient, static_argnums=3)

    def make_vjp(sample_index: int, padded_length: int) -> Callable[[Array], Any]:
        batch = select_sample(sample_index)
        return lambda cotangent: compiled_gradient(
            trainable_parameters, batch, cotangent.astype(np.float32), padded_length
        )

    return _NetworkAdapter(
        sample_count=len(jax.tree.leaves(inputs)[0]),
        output_count=jax.eval_shape(compute_outputs, trainable_parameters, select_sample(0)).size,
        parameter_count=parameter_count,
        make_vjp=make_vjp,
        to_device=jnp.asarray,
        to_host=np.asarray,
    )


# Trees


def _compute_leaf_indices(model: Any, inputs: Any) -> Array:
    """Returns the leaf indices as samples × trees, with the trees ordered by stage."""
    if hasattr(model, "steps"):  # a scikit-learn Pipeline
        return _compute_leaf_indices(model[-1], model[:-1].transform(inputs) if len(model) > 1 else inputs)
    if hasattr(model, "num_boosted_rounds"):
        import xgboost

        matrix = inputs if isinstance(inputs, xgboost.DMatrix) else xgboost.DMatrix(inputs, enable_categorical=True)
        leaves = model.predict(matrix, pred_leaf=True)
    elif hasattr(model, "_predictors"):
        leaves = _compute_histogram_leaf_indices(model, inputs)
    elif hasattr(model, "apply") and hasattr(model, "fit"):
        leaves = model.apply(inputs)
    elif hasattr(model, "estimators_"):  # bagging or AdaBoost
        feature_subsets = getattr(model, "estimators_features_", [slice(None)] * len(model.estimators_))
        leaves = np.hstack(
            [
                _compute_leaf_indices(estimator, np.asarray(inputs)[:, feature_indices])
                for estimator, feature_indices in zip(model.estimators_, feature_subsets)
            ]
        )
    else:
        raise TypeError(
            f"{type(model).__name__} is not a torch.nn.Module, a pair (apply, parameters) for JAX, "
            "or a fitted tree model from scikit-learn or XGBoost"
        )
    return np.asarray(leaves).reshape(len(leaves), -1).astype(np.int32)


def _compute_histogram_leaf_indices(model: Any, inputs: Any) -> Array:
    """Histogram boosting has no apply(), so this predicts with a copy whose node values are the node indices."""
    model_copy = copy.deepcopy(model)
    model_copy._baseline_prediction *= 0
    for stage in model_copy._predictors:
        for tree in stage:
            tree.nodes["value"] = np.arange(len(tree.nodes))
    cumulative_indices = np.stack(
        [raw_prediction.copy() for raw_prediction in model_copy._staged_raw_predict(inputs)], axis=1
    )
    return np.diff(cumulative_indices, axis=1, prepend=0)


def _count_stages(model: Any) -> int:
    if hasattr(model, "steps"):
        return _count_stages(model[-1])
    # After early stopping, apply() uses the stages up to best_iteration.
    if hasattr(model, "get_booster"):
        return int(getattr(model, "best_iteration", model.get_booster().num_boosted_rounds() - 1)) + 1
    if hasattr(model, "num_boosted_rounds"):
        return int(model.num_boosted_rounds())
    if not hasattr(model, "staged_predict"):
        raise TypeError(f"{type(model).__name__} is not a boosting model; use record()")
    return len(model._predictors if hasattr(model, "_predictors") else model.estimators_)


# Files


def _format_cells(values: Mapping[str, Any]) -> dict[str, str]:
    if {"file", "kind"} & {name.lower() for name in values}:
        raise ValueError("the column names 'file' and 'kind' are reserved; use a different keyword argument")
    scalars = {name: value.item() if hasattr(value, "item") else value for name, value in values.items()}
    return {name: "" if value is None else str(value) for name, value in scalars.items()}


def _save_checkpoint(table: Path, arrays: Mapping[str, Any]) -> str:
    """Saves `arrays` under a unique file name, and returns the path relative to the table's directory."""
    checkpoint_path = f"{table.stem}-checkpoints/{uuid.uuid4().hex[:16]}.npz"
    (table.parent / checkpoint_path).parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(table.parent / checkpoint_path, **arrays)
    return checkpoint_path


def _append_rows(table: Path, rows: Sequence[Mapping[str, str]]) -> None:
    with _lock_table(table):
        existing_text = table.read_text(encoding="utf-8-sig") if table.exists() else ""
        reader = csv.DictReader(io.StringIO(existing_text))
        header = list(reader.fieldnames or [])
        if header and "file" not in header:
            raise ValueError(f"{table} has no comma-separated column 'file'; the table was not modified")
        column_names = list(
            dict.fromkeys([*header, "file", *(name for row in rows for name, cell in row.items() if cell)])
        )
        buffer = io.StringIO()
        writer = csv.DictWriter(buffer, column_names, extrasaction="ignore", lineterminator="\n")
        if column_names == header:
            writer.writerows(rows)
            with table.open("a", encoding="utf-8", newline="") as file:
                file.write(("" if existing_text.endswith("\n") else "\n") + buffer.getvalue())
            return
        writer.writeheader()
        writer.writerows([*reader, *rows])
        temporary_path = table.with_name(table.name + ".new")
        temporary_path.write_bytes(buffer.getvalue().encode())
        temporary_path.replace(table)


@contextlib.contextmanager
def _lock_table(table: Path) -> Iterator[None]:
    """Locks `table` against jobs on any machine. The lock is a directory, as mkdir is atomic on any file system."""
    lock_directory = table.with_name(table.name + ".lock")
    while True:
        try:
            lock_directory.mkdir()
            break
        except FileExistsError:
            with contextlib.suppress(FileNotFoundError):
                if time.time() - lock_directory.stat().st_mtime > _LOCK_TIMEOUT_SECONDS:
                    lock_directory.rmdir()
            time.sleep(0.01)
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            lock_directory.rmdir()
