"""Benchmarks gac-explorer against the same sweeps in Python. The two run sequentially, each on all cores.

gac-explorer is timed as a whole process. The Python baseline's time excludes start-up, file reading and compilation. A
run is valid if it outputs every row, at least 99% of the values, and a mean GAC within 0.1 of the baseline's.
"""

import argparse
import csv
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path

from baseline import BaselineRunner
from survey import generate_survey_workloads
from workloads import NAMED_WORKLOADS, Settings, Workload

AVX2_ENVIRONMENT = {
    "OPENBLAS_CORETYPE": "Haswell",
    # The Haswell kernels crash with the block sizes chosen for a larger L2 cache.
    "OPENBLAS_L2_SIZE": "512",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}


def time_program(program: Path, workload: Workload, baseline_gac: float | None) -> float:
    # The directory is also GAC_HOME, so that every run starts with an empty cache.
    with tempfile.TemporaryDirectory() as temporary_directory:
        experiment_path = Path(temporary_directory, "experiment.json")
        environment = os.environ | {"GAC_HOME": temporary_directory}
        experiment_path.write_text(json.dumps(workload.build_experiment()))
        start_time = time.perf_counter()
        process = subprocess.run(
            [program, "sweep", experiment_path, "--raw", "-"], capture_output=True, text=True, env=environment
        )
        elapsed_seconds = time.perf_counter() - start_time
    if process.returncode:
        raise ValueError(f"exit code {process.returncode}: {' '.join(process.stderr.split())[-150:]}")
    rows = list(csv.DictReader(process.stdout.splitlines()))
    if len(rows) != (expected_row_count := workload.seed_count * len(workload.list_points())):
        raise ValueError(f"expected {expected_row_count} CSV rows, got {len(rows)}")
    if (present_fraction := statistics.fmean(bool(row.get(name)) for name in workload.measures for row in rows)) < 0.99:
        raise ValueError(f"expected at least 99% non-missing values, got {present_fraction:.0%}")
    if baseline_gac is not None:
        mean_gac = statistics.fmean(float(row["gac"]) for row in rows if row["gac"])
        if not abs(mean_gac - baseline_gac) <= 0.1:
            raise ValueError(f"mean GAC {mean_gac:.3f} differs from the baseline's {baseline_gac:.3f} by more than 0.1")
    return elapsed_seconds


def time_baseline(baseline: BaselineRunner, workload: Workload, run_count: int) -> Settings:
    elapsed_seconds, results = zip(*(baseline.run_workload(workload) for _ in range(run_count)))
    mean_gac = results[0][:, workload.measures.index("gac")].mean() if "gac" in workload.measures else None
    return {"seconds": statistics.median(elapsed_seconds), "gac": mean_gac}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench race", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="workloads to run, such as 'gaussian/*/n2000/*'")
    parser.add_argument("--survey", action="store_true", help="run the generated workloads instead of the named ones")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="report the median of N runs")
    parser.add_argument("--program", type=Path, required=True, metavar="PATH", help="the gac-explorer executable")
    parser.add_argument("--peer-times", type=Path, metavar="FILE", help="cache the Python baseline's results in FILE")
    parser.add_argument("--avx2", action="store_true", help="restrict the Python libraries to AVX2")
    return parser.parse_intermixed_args()


def main() -> int:
    arguments = parse_arguments()
    workloads = generate_survey_workloads() if arguments.survey else NAMED_WORKLOADS
    names = [name for name in workloads if any(fnmatch(name, pattern) for pattern in arguments.patterns)]
    if not names:
        sys.exit(f"No workload name matches {' '.join(arguments.patterns)}")
    if arguments.avx2:
        os.environ.update(AVX2_ENVIRONMENT)  # inherited by the worker processes, which import the libraries again
    cache_path, baseline, speedups = arguments.peer_times, BaselineRunner(), {}
    cached_results = json.loads(cache_path.read_text()) if cache_path and cache_path.exists() else {}
    print(f"{'workload':42}{'program s':>10}{'Python s':>9}{'ratio':>8}")
    for name in names:
        workload = workloads[name]
        cache_key = f"{name} {hashlib.sha256(repr((workload, arguments.avx2)).encode()).hexdigest()[:8]}"
        try:
            baseline_result = cached_results[cache_key] = cached_results.get(cache_key) or time_baseline(
                baseline, workload, arguments.runs
            )
            if cache_path:
                cache_path.write_text(json.dumps(cached_results, indent=1))
            durations = [
                time_program(arguments.program, workload, baseline_result["gac"]) for _ in range(arguments.runs)
            ]
            speedups[name] = baseline_result["seconds"] / (program_seconds := statistics.median(durations))
            print(f"{name:42}{program_seconds:10.3f}{baseline_result['seconds']:9.3f}{speedups[name]:8.2f}", flush=True)
        except Exception as error:
            print(f"{name:42}failed: {error}", flush=True)
    if speedups:
        worst_name, best_name = (select(speedups, key=speedups.__getitem__) for select in (min, max))
        print(
            f"Geometric mean {statistics.geometric_mean(speedups.values()):.2f}× over {len(speedups)} workloads,",
            end=" ",
        )
        print(f"from {speedups[worst_name]:.2f}× ({worst_name}) to {speedups[best_name]:.2f}× ({best_name})")
    if failed_names := [name for name in names if name not in speedups]:
        print("Failed:", *failed_names)
    return bool(failed_names)


if __name__ == "__main__":
    sys.exit(main())
