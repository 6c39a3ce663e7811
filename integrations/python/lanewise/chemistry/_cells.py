"""The states that a reactor is given, and those that it gives back."""

import math
from dataclasses import dataclass
from typing import Any

import cantera
import numpy as np

from .._arrays import Array, common_dtype, namespace_of, place_of, to_numpy
from .._sides import common_lanes
from .._solution import Outcome, Solution, summarise

DOUBLE = np.dtype(np.float64)
_LEAST_FRACTION = -0.01


class Given:
    """A call's arrays, broadcast against each other, with one lane axis in front."""

    def __init__(self, gas: Any, states: Any, **others: tuple[Any, tuple[int, ...]]) -> None:
        """Each of the others is a value or None, with the shape of one lane of it."""
        temperature, pressure, fractions = _unpacked(gas, states)
        named = {"T": (temperature, ()), "P": (pressure, ()), "Y": (fractions, (gas.n_species,)), **others}
        values = {name: value for name, (value, _) in named.items() if value is not None or name in "TPY"}
        self.home = place_of(**values)
        if self.home.narrow(DOUBLE) != DOUBLE:
            raise TypeError('chemistry needs float64: call jax.config.update("jax_enable_x64", True) first')
        if any(value is None for value in values.values()) or common_dtype(self.home, **values).kind == "c":
            raise TypeError(f"{', '.join(values)} must all be real numbers")
        arrays = {name: self.home.convert(value, DOUBLE) for name, value in values.items()}
        self.batch = common_lanes(**{name: (array, named[name][1]) for name, array in arrays.items()})
        self.lanes = math.prod(self.batch)
        self.xp = xp = self.home.xp
        self.arrays = {
            name: xp.reshape(xp.broadcast_to(array, self.batch + named[name][1]), (self.lanes, *named[name][1]))
            for name, array in arrays.items()
        }
        self._names = gas.species_names

    def faults(self) -> Array:
        """Whether each cell has a value that the integrator would not refuse by itself."""
        found = self.xp.any(self.arrays["Y"] < _LEAST_FRACTION, axis=1)
        for name in {"dt", "t_max"} & set(self.arrays):
            found = found | (self.arrays[name] < 0)
        return found | (self.arrays["rise"] <= 0) if "rise" in self.arrays else found

    def fault_of(self, lane: int) -> str | None:
        cell = {name: to_numpy(array[lane]) for name, array in self.arrays.items()}
        for name, value in cell.items():
            if not np.isfinite(value).all():
                return f"its {name} is not finite"
            if name in ("dt", "t_max") and value < 0 or name in ("P", "rise") and value <= 0:
                return f"its {name} is {value:g}"
        if not 1 <= cell["T"] <= 1e6:
            return f"its T is {cell['T']:g} K"
        if cell["Y"].min() < _LEAST_FRACTION:
            return f"its mass fraction of {self._names[cell['Y'].argmin()]} is {cell['Y'].min():g}"
        return None if cell["Y"].max() > 0 else "it has no species"

    def shaped(self, array: Array) -> Array:
        return namespace_of(array).reshape(array, (*self.batch, *array.shape[1:]))


def _unpacked(gas: Any, states: Any) -> tuple[Any, Any, Any]:
    if isinstance(states, cantera.SolutionArray | cantera.Solution):
        if states.species_names != gas.species_names:
            raise ValueError("the states have other species than the reactor's gas, or have them in another order")
        return states.T, states.P, states.Y
    if isinstance(states, Cells):
        return states.T, states.P, states.Y
    if not isinstance(states, tuple | list) or len(states) != 3:
        raise TypeError(f"states is a {type(states).__name__}, expected a cantera.SolutionArray or the tuple (T, P, Y)")
    return states[0], states[1], states[2]


@dataclass(frozen=True, repr=False, eq=False)
class Cells:
    """Where a call left each cell, in arrays of the caller's kind. It may be the `states` of another call."""

    T: Array
    """In K. This and the next two are NaN in a cell that failed."""
    P: Array
    """In Pa."""
    Y: Array
    t_end: Array
    status: Array
    """The value of a lanewise.Outcome, which is EVENT for a cell that stopped at its ignition."""
    steps: Array
    next_step: Array
    """It suits the `first_step` of the next call."""
    _solution: Solution
    _given: Given

    @property
    def success(self) -> Array:
        return self.status <= int(Outcome.EVENT)

    def message(self, cell: int | tuple[int, ...]) -> str:
        """How one cell ended, and if it failed, why."""
        return self._about(np.arange(self._given.lanes).reshape(self._given.batch or 1)[cell].item())

    def _about(self, lane: int) -> str:
        fault = None if self._solution.success[lane] else self._given.fault_of(lane)
        return f"Lane {lane} is no valid cell: {fault}" if fault else self._solution.message(lane)

    def __repr__(self) -> str:
        return summarise(f"Cells of shape {self._given.batch}", self._solution, self._about)


def as_solution_array(gas: Any, cells: Cells, given: Any) -> Any:
    """Cantera cannot hold a temperature that is NaN, so a failed cell has 1 K."""
    temperature, pressure, fractions, success = map(to_numpy, (cells.T, cells.P, cells.Y, cells.success))
    density = pressure / (cantera.gas_constant * temperature * (fractions @ (1 / gas.molecular_weights)))
    leading = np.where(success[..., None], np.stack([temperature, density], -1), 1.0)
    outcomes = np.array([outcome.words for outcome in Outcome])[to_numpy(cells.status)]
    shape = success.shape or (1,)
    kept = isinstance(given, cantera.SolutionArray) and given.shape == shape
    extra = {name: getattr(given, name) for name in given.extra} if kept else {}
    extra["outcome"] = outcomes.reshape(shape)
    if not success.size:
        return cantera.SolutionArray(gas, shape)
    before = gas.state
    try:
        rows = np.concatenate([leading, fractions], -1).reshape(*shape, -1)
        return cantera.SolutionArray(gas, states=rows, extra=extra)
    finally:
        gas.state = before
