"""Runs a compiled model over the lanes."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Place, namespace_of, to_numpy
from ._failures import warn
from ._jit.cache import load
from ._jit.compilers import compiler_for
from ._solution import Solution

_SECONDS_WITHOUT_BAR = 1.0
_INT = np.dtype(np.int32)


@dataclass(frozen=True)
class CompiledModel:
    module: _core.Module
    staged: _core.StagedModule | None
    terminal: tuple[bool, ...]
    """For each event."""


def compile_module(source: str, gpu: int, optimisation: int = 2) -> _core.Module:
    """`optimisation` is the level of the CPU's compiler."""
    device = _core.Device(gpu, 0, 1)
    return load(source, compiler_for(device, optimisation), lambda path: _core.Module(device, str(path)))


def make_options(
    states: int,
    *,
    rtol: float,
    atol: Any,
    method: str,
    max_steps: int,
    first_step: float = 0,
    max_step: float = math.inf,
    nonnegative: Any = None,
) -> _core.Options:
    """C++ checks the values. This checks what it cannot see, or would see only after a model has been compiled."""
    if str(method).lower() not in _core.OdeMethod.__members__:
        raise ValueError(f'method is {method!r}, expected "rodas5p", "rodas4p2" or "rodas3p"')
    atol = to_numpy(atol).astype(float)
    if atol.shape not in ((), (1,), (states,)):
        raise ValueError(f"atol has shape {atol.shape}, expected a number or ({states},)")
    if not float(max_steps).is_integer() or not 0 < max_steps < 2**31:
        raise ValueError(f"max_steps is {max_steps}, expected a whole number from 1 to {2**31 - 1}")
    chosen = np.zeros(states, bool)
    if nonnegative is not None and np.size(nonnegative) > 0:
        try:
            chosen[to_numpy(nonnegative)] = True
        except IndexError as error:
            raise ValueError(f"nonnegative must be True, a mask, or indices of the {states} states: {error}") from None
    return _core.Options(
        float(rtol),
        atol.ravel().tolist(),
        _core.OdeMethod[method.lower()],
        float(first_step),
        float(max_step),
        int(max_steps),
        np.flatnonzero(chosen).tolist(),
    )


@dataclass
class Problem:
    """Each array has the lane axis first, with one entry or `lanes`. Numbers and lists serve all lanes."""

    place: Place
    dtype: np.dtype[Any]
    lanes: int
    options: _core.Options
    y0: Array
    parameters: Array | None
    t0: float | Array
    t1: float | Array
    save_times: list[float] | Array | None = None
    stops: list[float] | Array | None = None
    first_steps: Array | None = None


@contextlib.contextmanager
def _progress(shown: bool) -> Iterator[Callable[[float], bool]]:
    """It is called even without a bar, because Python notices Ctrl-C only while it runs."""
    start = time.monotonic()
    bars: list[Any] = []

    def report(share: float) -> bool:
        if shown and not bars and time.monotonic() - start > _SECONDS_WITHOUT_BAR:
            from tqdm.auto import tqdm

            bars.append(
                tqdm(total=1.0, initial=share, leave=False, desc="Lanes", bar_format="{l_bar}{bar}| {remaining} left")
            )
        for bar in bars:
            bar.update(share - bar.n)
        return True

    try:
        yield report
    finally:
        for bar in bars:
            bar.close()


def integrate(model: CompiledModel, problem: Problem, *, progress: bool, check: bool) -> Solution:
    # A lane takes the same steps in every run, so if a log is too short, one more run fills a longer one.
    room = len(model.terminal)
    if not all(model.terminal):
        room = max(room, min(256, 2**24 // max(problem.lanes * problem.y0.shape[1], 1)))
    while True:
        outputs, mapping = _run(model, problem, room, progress)
        most = int(outputs["events"].max()) if room and problem.lanes else 0
        if most <= room:
            break
        room = most

    events = [_events_of(outputs, k, most) for k in range(len(model.terminal))]
    place, times = problem.place, problem.save_times
    solution = Solution(
        y_end=outputs["y"],
        t_end=outputs["time"],
        status=outputs["outcome"],
        steps=outputs["steps"],
        rejected=outputs["rejected"],
        next_step=outputs["step"],
        t=place.as_result(place.convert([] if times is None else times, problem.dtype)),
        y=outputs["saves"],
        t_events=[times for times, _ in events],
        y_events=[states for _, states in events],
        mapping=mapping,
    )
    if check and not solution.success.all():
        failed = np.flatnonzero(~to_numpy(solution.success))
        warn(len(failed), problem.lanes, solution.message(int(failed[0])))
    return solution


def _run(model: CompiledModel, problem: Problem, room: int, progress: bool) -> tuple[dict[str, Array], str]:
    place, real, n = problem.place, problem.dtype, problem.y0.shape[1]
    times = problem.save_times
    saves = 0 if times is None else len(times) if isinstance(times, list) else times.shape[1]
    shapes: dict[str, tuple[tuple[int, ...], np.dtype[Any]]] = {
        "y": ((n,), real),
        "saves": ((saves, n), real),
        "outcome": ((), np.dtype(np.uint8)),
        **dict.fromkeys(("steps", "rejected", "events"), ((), _INT)),
        **dict.fromkeys(("time", "step"), ((), real)),
    }
    if room:
        shapes |= {"event_times": ((room,), real), "event_numbers": ((room,), _INT), "event_states": ((room, n), real)}
    outputs = {name: place.empty((problem.lanes, *shape), dtype) for name, (shape, dtype) in shapes.items()}

    mapping = "no lanes"
    if problem.lanes:
        run = _core.Run()
        run.options = problem.options
        for name in ("y0", "parameters", "t0", "t1", "save_times", "stops", "first_steps"):
            value = getattr(problem, name)
            if isinstance(value, float | list):
                setattr(run, name, value)
            elif value is not None and 0 not in value.shape:
                setattr(run, name, place.export(value))
        for name, output in outputs.items():
            if 0 not in shapes[name][0]:
                setattr(run, name, place.export(output))
        with _progress(progress) as run.progress:
            mapping = place.run(_core.integrate, model.module, model.staged, run)
    return {name: place.finish(output) for name, output in outputs.items()}, mapping


def _events_of(outputs: dict[str, Array], event: int, logged: int) -> tuple[Array, Array]:
    """Moves one event's times and states to the front of each lane's log."""
    times, states = outputs["event_times"][:, :logged], outputs["event_states"][:, :logged]
    if logged == 0:
        return times, states
    xp = namespace_of(times)
    matches = outputs["event_numbers"][:, :logged] == event
    order = xp.argsort(xp.astype(~matches, xp.int8), axis=1, stable=True)[:, : int(matches.sum(1).max())]
    found = xp.take_along_axis(matches, order, axis=1)
    order_of_states = xp.broadcast_to(order[..., None], (*order.shape, states.shape[2]))
    return (
        xp.where(found, xp.take_along_axis(times, order, axis=1), math.nan),
        xp.where(found[..., None], xp.take_along_axis(states, order_of_states, axis=1), math.nan),
    )
