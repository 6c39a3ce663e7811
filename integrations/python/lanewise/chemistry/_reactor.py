"""The reactor that users call."""

from dataclasses import dataclass
from typing import Any, Literal, overload

import cantera
import numpy as np

from .. import _core
from .._arrays import Array, Place, namespace_of, place_of, to_numpy
from .._failures import warn
from .._integrate import CompiledModel, Problem, integrate, make_options
from .._solution import Outcome
from ._cells import DOUBLE, Cells, Given, as_solution_array
from ._compile import Reactors, Setup
from ._layout import LARGEST_FUSED
from ._mechanism import Mechanism


@dataclass
class _Start:
    """What the compiled reactor is given."""

    place: Place
    model: CompiledModel
    y: Array
    parameters: Array


class Reactor:
    """Adiabatic reactors of an ideal gas, each of which takes its own steps.

    Args:
        gas: A cantera.Solution. Its mechanism and multipliers are read now, and later changes are not seen.
        constant: "pressure" or "volume".
        rtol, atol, method, max_steps: As in lanewise.solve_ivp, for the temperature and the mass fractions.
        device: "cpu", "cuda" or "cuda:N". By default the work runs where the arrays are, which for a
            SolutionArray is the CPU.
        driver: "fused" takes up to 127 species, and is their default. "staged" takes any number.
        progress: Whether a run of more than a second shows a bar.
        check: Whether failed cells give a lanewise.LaneWarning.

    Each method also takes any of these, from `rtol` on, for that call alone.
    """

    def __init__(
        self,
        gas: Any,
        constant: str = "pressure",
        *,
        rtol: float = 1e-6,
        atol: Any = 1e-15,
        method: str = "rodas5p",
        max_steps: int = 100_000,
        device: Any = None,
        driver: str | None = None,
        progress: bool = True,
        check: bool = True,
    ) -> None:
        if constant not in ("pressure", "volume"):
            raise ValueError(f'constant is {constant!r}, expected "pressure" or "volume"')
        self._reactors = Reactors(Mechanism(gas))
        self._gas = gas
        self._constant = "pressure" if constant == "pressure" else "volume"
        self._per_mass = 1 / gas.molecular_weights
        self._reactions: int = gas.n_reactions
        self._defaults: dict[str, Any] = {
            "rtol": rtol,
            "atol": atol,
            "method": method,
            "max_steps": max_steps,
            "device": device,
            "driver": driver,
            "progress": progress,
            "check": check,
        }
        self._options(self._settings({}), has_sources=False)

    def advance(
        self,
        states: Any,
        dt: Any,
        *,
        sources: Any = None,
        multipliers: Any = None,
        first_step: Any = None,
        **settings: Any,
    ) -> Any:
        """Lets each cell react for `dt` seconds. The lanes of all arguments broadcast.

        Args:
            states: A cantera.SolutionArray or Solution, for which it returns a new SolutionArray with the column
                `outcome`. Or the arrays (T, P, Y) in K, Pa and mass fractions, for which it returns Cells.
            dt: A number, or one for each cell.
            sources: (..., 1 + species): constants that are added to dT/dt and to each dY/dt.
            multipliers: (..., reactions): a factor on each reaction's rate, in both directions.
            first_step: Such as the `next_step` of the call before.

        A negative mass fraction reacts as zero, and is added back at the end. So each element's mass is kept as it
        was given, and so is the sum of the fractions.
        """
        given = self._given(states, sources, multipliers, dt=dt, first_step=first_step)
        cells = self._run(given, "dt", self._settings(settings))
        is_canteras = isinstance(states, cantera.SolutionArray | cantera.Solution)
        return as_solution_array(self._gas, cells, states) if is_canteras else cells

    @overload
    def ignition_delay(
        self, states: Any, t_max: Any, rise: Any = ..., *, full_output: Literal[True], **others: Any
    ) -> tuple[Array, Cells]: ...
    @overload
    def ignition_delay(self, states: Any, t_max: Any, rise: Any = ..., **others: Any) -> Array: ...
    def ignition_delay(
        self,
        states: Any,
        t_max: Any,
        rise: Any = 400,
        *,
        sources: Any = None,
        multipliers: Any = None,
        full_output: bool = False,
        **settings: Any,
    ) -> Any:
        """The seconds until each cell is `rise` kelvin hotter, or NaN if that is not within `t_max`.

        The other arguments are as in `advance`. A cell that fails is NaN too. With `full_output` the call also
        returns the Cells, which tell the two apart and hold the states at ignition.
        """
        given = self._given(states, sources, multipliers, t_max=t_max, rise=rise)
        cells = self._run(given, "t_max", self._settings(settings))
        delays = namespace_of(cells.t_end).where(cells.status == int(Outcome.EVENT), cells.t_end, np.nan)
        return (delays, cells) if full_output else delays

    def slope(self, states: Any, *, sources: Any = None, multipliers: Any = None, **settings: Any) -> Array:
        """(..., 1 + species): dT/dt and each dY/dt, which are NaN for a cell that is not valid."""
        given = self._given(states, sources, multipliers)
        return given.shaped(self._evaluate(given, self._settings(settings), jacobian=False)[:, :-1])

    def _settings(self, changes: dict[str, Any]) -> dict[str, Any]:
        if unknown := set(changes) - set(self._defaults):
            raise TypeError(f"unknown arguments {sorted(unknown)}, expected some of {list(self._defaults)}")
        settings, states = {**self._defaults, **changes}, len(self._per_mass) + 1
        if settings["driver"] not in (None, "fused", "staged"):
            raise ValueError(f'driver is {settings["driver"]!r}, expected "fused", "staged" or None')
        if settings["driver"] == "fused" and states > LARGEST_FUSED:
            raise ValueError(f'the gas has {states - 1} species, but the driver "fused" takes {LARGEST_FUSED - 1}')
        return {**settings, "staged": settings["driver"] == "staged" or states > LARGEST_FUSED}

    def _options(self, settings: dict[str, Any], *, has_sources: bool) -> _core.Options:
        states, atol = len(self._per_mass) + 1, to_numpy(settings["atol"])
        # At a loose atol, a step could pass over a whole ignition. Only its negative radicals would show that.
        nonnegative = None if has_sources else np.arange(1, states)
        if settings["staged"] and atol.shape == (states,):
            states, atol = states + 1, np.append(atol, 1)
        others = {name: settings[name] for name in ("rtol", "method", "max_steps")}
        return make_options(states, atol=atol, nonnegative=nonnegative, **others)

    def _given(self, states: Any, sources: Any, multipliers: Any, **numbers: Any) -> Given:
        for name in set(numbers) - {"first_step"}:
            value = numbers[name]
            if value is None or (np.ndim(value) == 0 and not 0 <= float(value) < np.inf):
                raise ValueError(f"{name} is {value}, expected a finite number that is not negative")
        return Given(
            self._gas,
            states,
            sources=(sources, (len(self._per_mass) + 1,)),
            multipliers=(multipliers, (self._reactions,)),
            **{name: (value, ()) for name, value in numbers.items()},
        )

    def _moles(self, given: Given, fractions: Array) -> Array:
        return given.xp.sum(fractions * given.home.convert(self._per_mass, DOUBLE), axis=1)

    @np.errstate(all="ignore")
    def _start(self, given: Given, device: Any, staged: bool) -> _Start:
        xp, arrays = given.xp, given.arrays
        temperature, fractions = arrays["T"][:, None], xp.where(arrays["Y"] < 0, 0.0, arrays["Y"])
        held = xp.where(given.faults(), np.nan, arrays["P"])[:, None]
        if self._constant == "volume":
            held = held / (cantera.gas_constant * temperature * self._moles(given, fractions)[:, None])
        ignition = [temperature + arrays["rise"][:, None]] if "rise" in arrays else []
        parameters = [held, *ignition, *(arrays[name] for name in ("sources", "multipliers") if name in arrays)]
        y = [temperature, fractions, *[xp.ones_like(held)] * staged]
        place = place_of(device, T=given.home.as_result(temperature))
        setup = Setup(self._constant, bool(ignition), "sources" in arrays, "multipliers" in arrays)
        joined = [place.convert(xp.concatenate(columns, axis=1), DOUBLE) for columns in (y, parameters)]
        return _Start(place, self._reactors.get(setup, place.gpu, staged), *joined)

    def _evaluate(self, given: Given, settings: dict[str, Any], *, jacobian: bool) -> Array:
        start = self._start(given, settings["device"], True)
        entries = len(self._reactors.bordered_pattern()[1]) if jacobian else start.y.shape[1]
        out = start.place.empty((given.lanes, entries), DOUBLE)
        if given.lanes:
            start.place.run(
                _core.evaluate, start.model.module, start.model.staged, jacobian, start.y, start.parameters, out
            )
        return start.place.finish(out)

    def _run(self, given: Given, span: str, settings: dict[str, Any]) -> Cells:
        options = self._options(settings, has_sources="sources" in given.arrays)
        start = self._start(given, settings["device"], settings["staged"])
        place, home, xp = start.place, given.home, given.xp
        end, first = (
            place.convert(given.arrays[k], DOUBLE) if k in given.arrays else None for k in (span, "first_step")
        )
        problem = Problem(place, DOUBLE, given.lanes, options, start.y, start.parameters, 0.0, end, first_steps=first)
        solution = integrate(start.model, problem, progress=settings["progress"], check=False)

        y, held = home.convert(solution.y_end, DOUBLE), home.convert(start.parameters[:, 0], DOUBLE)
        temperature, fractions = y[:, 0], y[:, 1 : 1 + len(self._per_mass)]
        if self._constant == "volume":
            held = held * cantera.gas_constant * temperature * self._moles(given, fractions)
        deficit = xp.where(given.arrays["Y"] < 0, given.arrays["Y"], 0.0)
        states = [home.as_result(x) for x in (temperature, held + 0 * temperature, fractions + deficit)]
        facts = [solution.t_end, solution.status, solution.steps, solution.next_step]
        cells = Cells(*map(given.shaped, [*states, *facts]), solution, given)  # type: ignore[call-arg]
        if settings["check"] and not solution.success.all():
            failed = np.argwhere(~np.atleast_1d(to_numpy(cells.success)))
            warn(len(failed), given.lanes, cells.message(tuple(failed[0])))
        return cells
