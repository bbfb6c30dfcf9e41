"""Generates tests/fixtures/cases/NAME.expected.csv from NAME.json in 200-digit arithmetic. Requires mpmath.

The values follow the definitions in docs/reference.md and are independent of the C++ implementation. Table cells and
model parameters are rounded to float64 first, because that is the input that the program receives.
"""

import argparse
import csv
import math
import sys
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from model_families import KERNEL_FACTORIES, fit_model
from mpmath import mp
from study_loader import Parameters, Study, load_study

CASE_DIRECTORY = Path(__file__).resolve().parents[1] / "fixtures" / "cases"
DECIMAL_DIGITS = 200
# A smaller magnitude is the rounding error of an exact 0, such as the training MSE of an interpolating fit.
ZERO_THRESHOLD = 1e-150
# The --check bounds for stored values that contain float64 rounding error; see matches_row.
CHECK_RELATIVE_TOLERANCE = 1e-12
CHECK_ABSOLUTE_TOLERANCE = 1e-14


class ExpectedRow(NamedTuple):
    """The cells of one CSV row. The field names are the column names."""

    point: str
    at: str
    measure: str
    value: str
    tolerance: str
    may_be_empty: str


def has_float64_reference(study: Study, measure_key: str) -> bool:
    """Returns whether a fixture value may come from a float64 computation, so that its last digits are inexact."""
    is_kernel_ridge = study.sweep_points[0].parameters["family"] in KERNEL_FACTORIES
    return measure_key == "vne" or study.is_classification or not is_kernel_ridge


def compute_tolerance(case_name: str, study: Study, measure_key: str, value: float) -> float:
    """Returns the absolute error allowed in the program's result. Cases named hard-* are ill-conditioned."""
    relative_tolerance = 1e-4 if case_name.startswith("hard-") and measure_key != "gac" else 1e-7
    if has_float64_reference(study, measure_key):
        absolute_tolerance = 1e-9
    else:
        absolute_tolerance = 1e-13 if measure_key == "gac" else 1e-18
    return relative_tolerance * abs(value) + absolute_tolerance


def allows_missing_value(parameters: Parameters, measure_key: str) -> bool:
    """An unregularized Gaussian kernel can be too ill-conditioned for every solver. GAC requires no solver."""
    return parameters["family"] == "gaussian" and parameters["ridge"] == 0 and measure_key != "gac"


def compute_rows(case_name: str, study: Study) -> list[ExpectedRow]:
    rows = []
    for index, point in enumerate(study.sweep_points):
        measure_functions = fit_model(study.train, study.test, point.parameters)
        for key in study.measure_keys:
            if key not in measure_functions:
                raise ValueError(f"unsupported measure {key!r} for model.family {point.parameters['family']!r}")
            value = float(mp.chop(measure_functions[key](), ZERO_THRESHOLD))
            tolerance = compute_tolerance(case_name, study, key, value)
            may_be_empty = int(allows_missing_value(point.parameters, key))
            rows.append(ExpectedRow(str(index), point.label, key, repr(value), f"{tolerance:.2e}", str(may_be_empty)))
    return rows


def matches_row(study: Study, stored_cells: list[str], computed: ExpectedRow) -> bool:
    """Requires identical cells, except for values that may have been computed or standardized in float64."""
    if len(stored_cells) != len(computed):
        return False
    stored = ExpectedRow(*stored_cells)
    if stored._replace(value=computed.value) != computed:
        return False
    if study.is_standardized or has_float64_reference(study, stored.measure):
        return math.isclose(
            float(stored.value),
            float(computed.value),
            rel_tol=CHECK_RELATIVE_TOLERANCE,
            abs_tol=CHECK_ABSOLUTE_TOLERANCE,
        )
    return stored.value == computed.value


def find_differences(path: Path, study: Study, computed_rows: list[ExpectedRow]) -> list[str]:
    """Returns one message for each line of the file at `path` that differs from `computed_rows`."""
    if not path.exists():
        return [f"{path.name}: file not found"]
    header, *stored_rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines())) or [[]]
    differences = [] if tuple(header) == ExpectedRow._fields else [f"{path.name}:1: invalid header {header}"]
    for line_number, (stored, computed) in enumerate(zip_longest(stored_rows, computed_rows), start=2):
        if stored is None or computed is None or not matches_row(study, stored, computed):
            stored_text, computed_text = (",".join(cells or ["no row"]) for cells in (stored, computed))
            differences.append(f"{path.name}:{line_number}: stored {stored_text}; computed {computed_text}")
    return differences


def write_rows(path: Path, rows: list[ExpectedRow]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([ExpectedRow._fields, *rows])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="NAME", help="a case name, such as kernel-linear (default: all)")
    parser.add_argument("--check", action="store_true", help="compare instead of writing; exit with 1 on a difference")
    arguments = parser.parse_args()
    case_names = sorted(path.stem for path in CASE_DIRECTORY.glob("*.json"))
    if unknown_names := sorted(set(arguments.cases) - set(case_names)):
        parser.error(f"unknown cases: {', '.join(unknown_names)}; available cases: {', '.join(case_names)}")

    mp.dps = DECIMAL_DIGITS
    exit_status = 0
    for case_name in arguments.cases or case_names:
        study = load_study(CASE_DIRECTORY / f"{case_name}.json")
        rows = compute_rows(case_name, study)
        expected_path = CASE_DIRECTORY / f"{case_name}.expected.csv"
        if not arguments.check:
            write_rows(expected_path, rows)
            print(f"{case_name}: wrote {len(rows)} values", flush=True)
        elif differences := find_differences(expected_path, study, rows):
            print(*differences, sep="\n", flush=True)
            exit_status = 1
        else:
            print(f"{case_name}: {len(rows)} values match", flush=True)
    return exit_status


if __name__ == "__main__":
    sys.exit(main())
