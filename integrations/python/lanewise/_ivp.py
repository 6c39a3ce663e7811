"""solve_ivp: a Python function, traced and compiled into the integrator."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Place, common_dtype, place_of, to_numpy
from ._factor import is_sparse
from ._integrate import CompiledModel, Problem, compile_module, integrate, make_options
from ._solution import Solution
from ._tracing.model import Function, Model, trace
from ._tracing.source import Linearisation, fused_source, staged_source

_LARGEST_FUSED = 128
_MOST_FUSED_OPERATIONS = 8000  # A longer model takes minutes to compile into the stepper.


def solve_ivp(
    fun: Function,
    t_span: Any,
    y0: Any,
    params: Any = None,
    *,
    t_eval: Any = None,
    rtol: float = 1e-6,
    atol: Any = 1e-9,
    method: str = "rodas5p",
    mass: Any = None,
    events: Function | Sequence[Function] | None = None,
    stops: Any = None,
    nonnegative: Any = None,
    first_step: Any = None,
    max_step: float = math.inf,
    max_steps: int = 100_000,
    device: Any = None,
    driver: str | None = None,
    progress: bool = True,
    check: bool = True,
) -> Solution:
    """Integrates mass @ y' = fun(t, y, p) in many lanes, each with its own steps and its own outcome.

    Args:
        fun: Returns the n slopes of one lane. It is called once, with symbols, so it uses NumPy's functions and
            np.where, and has no `if` on t, y or p. Without `params` it may leave out p.
        t_span: (t0, t1). Each is a number or (lanes,), and t1 may come before t0.
        y0: (n,) or (lanes, n). The work is in float32 if the arrays among y0 and params are, and else in float64.
        params: (m,) or (lanes, m).
        t_eval: The times to save at, in order: (k,) or (lanes, k).
        rtol: A step is accepted if the root mean square of error / (atol + rtol*|y|) is at most 1.
        atol: A number or (n,).
        method: "rodas5p", "rodas4p2", or for loose tolerances "rodas3p".
        mass: A constant (n, n) matrix, dense or sparse. If it is singular, the system is a DAE, which must have
            index 1, and the algebraic variables of y0 are only a guess.
        events: Functions like `fun` that return one number, whose zeros are found. As in SciPy, each may have the
            attributes `terminal` and `direction`.
        stops: The times at which `fun` jumps, which no step crosses: (k,), or in order (lanes, k).
        nonnegative: The states that must not go below zero: True for all, or their indices.
        first_step: A number or (lanes,), such as an earlier solution's `next_step`.
        max_step: The longest step.
        max_steps: A lane fails after so many steps, with the rejected ones.
        device: "cpu", "cuda" or "cuda:N". By default the work runs where the arrays are. The results return there.
        driver: "fused" is the faster to run, and takes up to 128 states. "staged" is the faster to compile. By
            default a model is fused unless it is too large.
        progress: Whether a run of more than a second shows a bar.
        check: Whether failed lanes give a LaneWarning.
    """
    try:
        t0, t1 = t_span
    except (TypeError, ValueError):
        raise ValueError(
            "t_span must be the pair (t0, t1), of which each is a number or has one for each lane"
        ) from None
    if driver not in (None, "fused", "staged"):
        raise ValueError(f'driver is {driver!r}, expected "fused", "staged" or None')
    given = {"y0": y0, "params": params, "t0": t0, "t1": t1, "t_eval": t_eval, "stops": stops, "first_step": first_step}
    place = place_of(device, **given)
    dtype = common_dtype(place, y0=y0, params=params)
    if y0 is None or common_dtype(place, **given).kind == "c":
        raise TypeError("y0, params and the times must be real numbers. Split a complex state into its two parts")

    lanes = Lanes(place, dtype)
    y0, params = lanes.rows("y0", y0), lanes.rows("params", params)
    n = y0.shape[1]
    if n == 0:
        raise ValueError("y0 has no states")
    first_step = lanes.number("first_step", 0 if first_step is None else first_step)
    shares_step = isinstance(first_step, float)
    times = lanes.number("t0", t0), lanes.number("t1", t1), lanes.times("t_eval", t_eval), lanes.times("stops", stops)
    options = make_options(
        n,
        rtol=rtol,
        atol=atol,
        method=method,
        max_steps=max_steps,
        first_step=first_step if shares_step else 0,
        max_step=max_step,
        nonnegative=nonnegative,
    )
    problem = Problem(place, dtype, lanes.count(), options, y0, params, *times, None if shares_step else first_step)

    events = () if events is None else [events] if callable(events) else events
    model = trace(fun, events, n, None if params is None else params.shape[1], _mass_entries(mass, n))
    compiled = _compile(model, "float" if dtype == np.float32 else "double", place.gpu, driver)
    return integrate(compiled, problem, progress=progress, check=check)


class Lanes:
    """Converts the arguments that may have a lane axis, and sees that they agree on its length."""

    def __init__(self, place: Place, dtype: np.dtype[Any]) -> None:
        self._place = place
        self._dtype = dtype
        self._counts: dict[str, int] = {}

    def rows(self, name: str, value: Any) -> Array:
        if value is None:
            return None
        array = self._convert(name, value, 2, "(entries,) or (lanes, entries)")
        return array if array.ndim == 2 else array[(None,) * (2 - array.ndim)]

    def number(self, name: str, value: Any) -> float | Array:
        return float(value) if np.ndim(value) == 0 else self._convert(name, value, 1, "a number or (lanes,)")

    def times(self, name: str, value: Any) -> list[float] | Array | None:
        if value is None:
            return None
        if np.ndim(value) < 2:
            return to_numpy(value).astype(float).ravel().tolist()
        return self._convert(name, value, 2, "(times,) or (lanes, times)")

    def count(self) -> int:
        counts = set(self._counts.values()) - {1}
        if len(counts) > 1:
            raise ValueError(f"the arguments disagree on the number of lanes: {self._counts}")
        return counts.pop() if counts else 1

    def _convert(self, name: str, value: Any, axes: int, expected: str) -> Array:
        array = self._place.convert(value, self._dtype)
        if array.ndim > axes:
            raise ValueError(f"{name} has shape {tuple(array.shape)}, expected {expected}")
        if array.ndim == axes:
            self._counts[name] = array.shape[0]
        return array


def _mass_entries(mass: Any, n: int) -> tuple[tuple[int, int, float], ...] | None:
    if mass is None:
        return None
    matrix = mass.tocsr() if is_sparse(mass) else to_numpy(mass)
    if matrix.shape != (n, n) or matrix.dtype.kind not in "biuf":
        raise ValueError(f"mass is {matrix.dtype} of shape {matrix.shape}, expected a real constant of {(n, n)}")
    rows, columns = matrix.nonzero()
    values = np.asarray(matrix[rows, columns], float).ravel() if len(rows) else np.empty(0)
    if not np.isfinite(values).all():
        raise ValueError("mass has an entry that is not finite")
    return tuple(sorted(set(zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True))))


def compressed_rows(n: int, entries: Sequence[tuple[int, int]]) -> _core.Sparsity:
    """The entries are in order."""
    rows, columns = np.array(entries, np.int64).reshape(-1, 2).T
    return _core.Sparsity.compressed(True, np.searchsorted(rows, np.arange(n + 1)), np.ascontiguousarray(columns))


@functools.lru_cache(maxsize=32)
def _compile(model: Model, real: str, gpu: int, driver: str | None) -> CompiledModel:
    n = model.states
    if driver == "fused" and n > _LARGEST_FUSED:
        raise ValueError(f'y0 has {n} states, but the driver "fused" takes at most {_LARGEST_FUSED}')
    linearisation = Linearisation.of(model)
    terminal = tuple(event.terminal for event in model.events)
    if driver == "fused" or (not driver and n <= _LARGEST_FUSED and linearisation.operations <= _MOST_FUSED_OPERATIONS):
        # Only the loops over a few states gain from being unrolled.
        module = compile_module(fused_source(model, linearisation, real), gpu, 3 if n <= 8 else 2)
        return CompiledModel(module, None, terminal)

    if 3 * len(linearisation.pattern) > n * n or not linearisation.pattern:
        sparsity, entries = _core.Sparsity.dense(n), [(i, j) for j in range(n) for i in range(n)]
    else:
        sparsity, entries = compressed_rows(n, linearisation.pattern), linearisation.pattern
    source, parts = staged_source(model, linearisation, {entry: k for k, entry in enumerate(entries)}, real)
    mass = {(i, j): value for i, j, value in model.mass or ()}
    staged = _core.StagedModule(
        sparsity,
        {name: _core.Launch(64, 64, count, 0) for name, count in parts.items()},
        [] if model.mass is None else [mass.get(entry, 0) for entry in entries],
        [_core.Event(event.direction, event.terminal) for event in model.events],
    )
    return CompiledModel(compile_module(source, gpu), staged, terminal)
