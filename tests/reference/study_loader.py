"""Loads a format 1 study and its tables. Rejects every setting that the generator does not implement."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpmath import mp

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Samples:
    """Features (sample_count x feature_count) and targets (sample_count x output_count)."""

    features: mp.matrix
    targets: mp.matrix


@dataclass(frozen=True)
class SweepPoint:
    """The model parameters at one sweep value. `label` has the form `model.ridge=0.01`."""

    label: str
    parameters: Parameters


@dataclass(frozen=True)
class Study:
    train: Samples
    test: Samples
    is_classification: bool
    is_standardized: bool
    sweep_points: list[SweepPoint]
    measure_keys: list[str]


def read_table(path: Path, target_column: str) -> tuple[mp.matrix, list[str]]:
    """Returns the features, rounded to float64 like the program's input, and the unparsed target cells."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    target_cells = [row.pop(target_column) for row in rows]
    return mp.matrix([[float(cell) for cell in row.values()] for row in rows]), target_cells


def find_class_labels(target_cells: list[str]) -> list[str]:
    """Returns the sorted class labels of a text target, or an empty list for a numeric target."""
    try:
        for cell in target_cells:
            float(cell)
    except ValueError:
        return sorted(set(target_cells))
    return []


def encode_targets(target_cells: list[str], class_labels: list[str]) -> mp.matrix:
    """Encodes numbers as one output, two classes as one 0/1 output, and more classes as one-hot outputs."""
    if not class_labels:
        return mp.matrix([float(cell) for cell in target_cells])
    output_labels = class_labels[1:] if len(class_labels) == 2 else class_labels
    return mp.matrix([[int(cell == label) for label in output_labels] for cell in target_cells])


def standardize_features(train_features: mp.matrix, test_features: mp.matrix) -> None:
    """Standardizes both matrices in place by the training mean and population standard deviation."""
    for column in range(train_features.cols):
        values = train_features.column(column)
        mean = mp.fsum(values) / len(values)
        deviation = mp.norm(values - mean) / mp.sqrt(len(values))
        for features in (train_features, test_features):
            features[:, column] = (features[:, column] - mean) / deviation


def load_study(path: Path) -> Study:
    document = json.loads(path.read_text(encoding="utf-8"))
    data, sweep = document["data"], document["sweep"]
    if document.get("format") != 1:
        raise ValueError(f"format must be 1, got {document.get('format')}")
    if unsupported_keys := data.keys() - {"source", "path", "test_path", "target_column", "standardize"}:
        raise ValueError(f"unsupported data keys: {sorted(unsupported_keys)}")
    section, _, swept_key = sweep["parameter"].partition(".")
    if section != "model":
        raise ValueError(f"sweep.parameter must start with 'model.', got {sweep['parameter']!r}")

    train_features, train_cells = read_table(path.parent / data["path"], data["target_column"])
    test_features, test_cells = read_table(path.parent / data["test_path"], data["target_column"])
    is_standardized = data.get("standardize", True)
    if is_standardized:
        standardize_features(train_features, test_features)
    class_labels = find_class_labels(train_cells + test_cells)
    return Study(
        train=Samples(train_features, encode_targets(train_cells, class_labels)),
        test=Samples(test_features, encode_targets(test_cells, class_labels)),
        is_classification=bool(class_labels),
        is_standardized=is_standardized,
        sweep_points=[
            SweepPoint(f"model.{swept_key}={value}", document["model"] | {swept_key: value})
            for value in sweep["values"]
        ],
        measure_keys=document["measures"],
    )
