"""lanewise.solve_ivp beside SciPy and diffrax, on the sweeps of the C++ benchmark."""

import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lanewise
import numpy as np
import problems
import scipy.integrate
from measure import Array, checked, loosest, report, run, seconds, tolerances

RTOL, ATOL, JUDGED = 1e-6, 1e-10, 16


@dataclass(frozen=True, eq=False)
class Sweep:
    name: str
    fun: Callable[..., Any]
    jacobian: Callable[..., Any]
    end: float
    y0: Array
    params: Array

    def by_scipy(self, method: str, factor: float) -> Array:
        options = {"rtol": factor * RTOL, "atol": factor * ATOL}
        return np.array([self._one_lane(method, p, options) for p in self.params[:JUDGED]])

    def _one_lane(self, method: str, p: Array, options: dict[str, Any]) -> Array:
        """At some tolerances LSODA never notices that POLLU is stiff, and solve_ivp has no limit on its steps."""
        fun, jacobian = functools.partial(self.fun, p=p), functools.partial(self.jacobian, p=p)
        solver = getattr(scipy.integrate, method)(fun, 0, self.y0, self.end, jac=jacobian, **options)
        for _ in range(20_000):
            solver.step()
            if solver.status != "running":
                break
        return solver.y if solver.status == "finished" else solver.y * np.nan

    def by_lanewise(self, params: Array, factor: float = 1) -> Array:
        options: dict[str, Any] = {"rtol": factor * RTOL, "atol": factor * ATOL, "progress": False}
        return lanewise.solve_ivp(self.fun, (0, self.end), self.y0, params, **options).y_end

    @functools.cached_property
    def expected(self) -> Array:
        return self.by_scipy("Radau", 1e-3)

    def error(self, found: Array) -> float:
        return tolerances(np.array(found[:JUDGED].tolist()), self.expected, RTOL, ATOL)


def robertson_jacobian(t: float, y: Array, p: Array) -> Array:
    first, last = np.array([-p[0], 1e4 * y[2], 1e4 * y[1]]), np.array([0, 6e7 * y[1], 0])
    return np.array([first, -first - last, last])


def pollu_jacobian(t: float, y: Array, p: Array) -> Array:
    by_species, reactions = np.zeros((25, 21)), np.arange(25)
    by_species[reactions, problems.POLLU_FIRST] = p * np.append(y, 1)[problems.POLLU_SECOND]
    by_species[reactions, problems.POLLU_SECOND] += p * y[problems.POLLU_FIRST]
    return problems.POLLU_NET @ by_species[:, :20]


RNG = np.random.default_rng(1)
FIRST_RATES = 0.04 * 10 ** RNG.uniform(-1, 1, (2**20, 1))
RATES = problems.POLLU_RATES * 2 ** RNG.uniform(-1, 1, (2**18, 25))
ROBERTSON = Sweep("robertson", problems.robertson, robertson_jacobian, 1e5, [1.0, 0, 0], FIRST_RATES)
POLLU = Sweep("pollu", problems.pollu, pollu_jacobian, 60, problems.POLLU_START, RATES)


def beside_scipy(sweep: Sweep) -> None:
    """Each contestant's tolerances are as loose as an error of 3 tolerances allows."""

    def per_lane(solve: Callable[[float], Array], lanes: int) -> float:
        factor = loosest(lambda factor: sweep.error(solve(factor)), 3)
        return 1e6 * seconds(lambda: solve(factor), 3) / lanes

    ours = per_lane(functools.partial(sweep.by_lanewise, sweep.params[:8192]), 8192)
    theirs = {name: per_lane(functools.partial(sweep.by_scipy, name), JUDGED) for name in ("LSODA", "BDF", "Radau")}
    report(f"cpu/scipy/{sweep.name}", us=ours, **theirs, speed_up=min(theirs.values()) / ours)


def alone(sweep: Sweep, device: str) -> None:
    params = sweep.params[:8192]
    if device == "gpu":
        import cupy

        params = cupy.asarray(sweep.params)
    error = checked(sweep.error(sweep.by_lanewise(params)), 3)
    ns = 1e9 * seconds(lambda: sweep.by_lanewise(params)) / len(params)
    report(f"{device}/ivp/{sweep.name}/{len(params)}", ns=ns, error=error)


def diffrax_on_pollu(device: str) -> None:
    """Kvaerno5, with its own linear solver and with ours."""
    import diffrax
    import jax
    import lineax

    jax.config.update("jax_enable_x64", True)
    params = jax.device_put(POLLU.params[: 16384 if device == "gpu" else 256], jax.devices(device)[0])

    def measure(name: str, linear_solver: Any) -> None:
        def one_lane(p: Array) -> Array:
            term: Any = diffrax.ODETerm(functools.partial(POLLU.fun, xp=jax.numpy))
            solver = diffrax.Kvaerno5(root_finder=diffrax.VeryChord(RTOL, ATOL, linear_solver=linear_solver))
            controller = diffrax.PIDController(RTOL, ATOL)
            y0 = jax.numpy.array(POLLU.y0)
            return diffrax.diffeqsolve(term, solver, 0, POLLU.end, None, y0, p, stepsize_controller=controller).ys

        solve = jax.jit(jax.vmap(one_lane))
        error = checked(POLLU.error(solve(params)[:, 0]), 10)
        ns = 1e9 * seconds(lambda: solve(params).block_until_ready(), 1) / len(params)
        report(f"{device}/diffrax/{name}/{len(params)}", ns=ns, error=error)

    measure("lineax.LU", lineax.LU())
    measure("lanewise.jax.LU", lanewise.jax.LU())


def first_calls(device: str) -> None:
    program = (
        "import time, lanewise, problems as p; start = time.perf_counter();"
        f"lanewise.solve_ivp(p.pollu, (0, 60), p.POLLU_START, p.POLLU_RATES, device='{device}');"
        "print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "LANEWISE_CACHE_DIR": cache}
        first, later = (float(subprocess.check_output([sys.executable, "-c", program], env=environment)) for _ in "12")
    report(f"{device}/first_call/pollu", s=first, later_process_s=later)


if __name__ == "__main__":
    cases: dict[str, Callable[[], None]] = {}
    for where in ("cpu", "gpu"):
        cases |= {f"{where}/ivp/{sweep.name}": functools.partial(alone, sweep, where) for sweep in (ROBERTSON, POLLU)}
        cases[f"{where}/first_call"] = functools.partial(first_calls, where)
        cases[f"{where}/diffrax"] = functools.partial(diffrax_on_pollu, where)
    run(cases | {f"cpu/scipy/{sweep.name}": functools.partial(beside_scipy, sweep) for sweep in (ROBERTSON, POLLU)})
