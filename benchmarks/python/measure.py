"""What the Python benchmarks share."""

import argparse
import re
import shutil
import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any

import lanewise
import numpy as np

Array = Any


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median of the runs after a first one. `work` must wait for its GPU."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def tolerances(found: Array, expected: Array, rtol: float, atol: float) -> float:
    """The worst entry's error."""
    return float(np.max(abs(found - expected) / (atol + rtol * abs(expected))))


def checked(error: float, bound: float) -> float:
    if not error <= bound:
        raise SystemExit(f"The error is {error:.3g}, expected at most {bound:.3g}")
    return error


def loosest(error_at: Callable[[float], float], bound: float) -> float:
    """The largest factor on a contestant's tolerances, in steps of a quarter decade, that keeps within the bound."""
    for factor in np.logspace(2, -5, 29).tolist():
        if error_at(factor) <= bound:
            return float(factor)
    raise SystemExit(f"No tolerance brings the error under {bound:.3g}")


def report(case: str, **figures: float) -> None:
    print(f"{case:48}", *(f"{name}={value:.3g}" for name, value in figures.items()), flush=True)


def run(cases: Mapping[str, Callable[[], None]]) -> None:
    parser = argparse.ArgumentParser(epilog=f"The cases are: {', '.join(cases)}")
    default = "" if shutil.which("nvidia-smi") else "^cpu"
    parser.add_argument("filter", nargs="?", default=default, help="a regular expression for the cases to run")
    wanted = re.compile(parser.parse_args().filter)
    lanewise.set_num_threads(1)
    for name, case in cases.items():
        if wanted.search(name):
            case()
