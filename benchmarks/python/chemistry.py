"""lanewise.chemistry on a GPU, and beside a loop of Cantera on one core. tests/data/README.md defines the cells."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cantera
import gases
import numpy as np
from lanewise.chemistry import Reactor
from measure import Array, checked, loosest, report, run, seconds, tolerances

RTOL, ATOL, BOUND = 1e-6, 1e-12, 10
DATA = Path(__file__).resolve().parents[2] / "tests" / "data"


def flame_cells(file: str) -> Array:
    return np.load(DATA / f"{Path(file).stem}.flame.npy")


def ignition_sweep(file: str) -> Array:
    states = cantera.SolutionArray(gases.gas_of(file), 4096)
    axes = np.linspace(900, 1600, 16), np.geomspace(1, 40, 16) * cantera.one_atm, np.linspace(0.5, 2, 16)
    temperature, pressure, ratio = (axis.ravel() for axis in np.meshgrid(*axes, indexing="ij"))
    states.set_equivalence_ratio(ratio, gases.FUELS[file], "O2:1,N2:3.76")
    return np.column_stack([pressure, temperature, states.Y])


@dataclass(frozen=True)
class Job:
    """`kind` is "flame", "burn" for the sweep's final states, or "delay" for its ignition delays."""

    file: str
    kind: str
    span: float
    lanes: int
    judged: int

    @property
    def name(self) -> str:
        return f"{Path(self.file).stem}/{self.kind}/{self.span:g}/{self.lanes}"

    @functools.cached_property
    def rows(self) -> Array:
        """Each holds P, T and Y."""
        base = flame_cells(self.file) if self.kind == "flame" else ignition_sweep(self.file)
        rng = np.random.default_rng(1)
        if self.lanes < len(base):
            return rng.permutation(base)[: self.lanes]
        rows = np.resize(base, (self.lanes, base.shape[1]))
        rows[len(base) :, 1] += rng.uniform(-5, 5, self.lanes - len(base))
        return rows

    @functools.cached_property
    def sample(self) -> Array:
        return np.random.default_rng(2).choice(self.lanes, self.judged, replace=False)

    @functools.cached_property
    def reactor(self) -> Reactor:
        return Reactor(gases.gas_of(self.file), progress=False)

    def by_lanewise(self, rows: Array, factor: float = 1) -> Any:
        call = self.reactor.ignition_delay if self.kind == "delay" else self.reactor.advance
        options: dict[str, Any] = {"full_output": True} if self.kind == "delay" else {}
        found = call(
            (rows[:, 1], rows[:, 0], rows[:, 2:]), self.span, rtol=factor * RTOL, atol=factor * ATOL, **options
        )
        return found[1] if self.kind == "delay" else found

    def answers(self, cells: Any, lanes: Array) -> Array:
        columns = [cells.t_end] if self.kind == "delay" else [cells.T, cells.Y]
        return np.column_stack([column[lanes].tolist() for column in columns])

    def by_cantera(self, factor: float) -> Array:
        """One network serves all cells, which is the fastest way to loop."""
        gas, found = gases.gas_of(self.file), []
        reactor = cantera.IdealGasConstPressureReactor(gas, clone=False)
        network = cantera.ReactorNet([reactor])
        network.rtol, network.atol, network.max_steps = factor * RTOL, factor * ATOL, 10**6
        for row in self.rows[self.sample]:
            gas.TPY = row[1], row[0], row[2:]
            reactor.syncState()
            network.initial_time = 0
            network.advance(self.span)
            found.append(np.r_[reactor.T, reactor.phase.Y])
        return np.array(found)

    @functools.cached_property
    def expected(self) -> Array:
        if self.kind != "delay":
            return self.by_cantera(1e-5)
        gas, rows = gases.gas_of(self.file), self.rows[self.sample]
        return np.array([[gases.canteras_delay(gas, "pressure", (row[1], row[0], row[2:]))] for row in rows])

    def error(self, found: Array) -> float:
        return tolerances(found, self.expected, RTOL, 0 if self.kind == "delay" else ATOL)


def on_gpu(job: Job) -> None:
    import cupy

    rows, start = cupy.asarray(job.rows), time.perf_counter()
    cells = job.by_lanewise(rows)
    first = time.perf_counter() - start
    error = checked(job.error(job.answers(cells, job.sample)), 100 if job.kind == "delay" else BOUND)
    whole = seconds(lambda: (job.by_lanewise(rows), cupy.cuda.Device().synchronize()), 3 if job.kind == "flame" else 1)
    steps = float(cells.steps.mean())
    report(f"gpu/{job.name}", us=1e6 * whole / job.lanes, whole_s=whole, steps=steps, error=error, first_call_s=first)


def on_cpu(job: Job) -> None:
    """Each contestant's tolerances are as loose as the bound on the error allows."""
    judged = job.rows[job.sample]
    ours = loosest(lambda factor: job.error(job.answers(job.by_lanewise(judged, factor), slice(None))), BOUND)
    theirs = loosest(lambda factor: job.error(job.by_cantera(factor)), BOUND)
    us = 1e6 * seconds(lambda: job.by_lanewise(job.rows, ours), 3) / job.lanes
    cantera_us = 1e6 * seconds(lambda: job.by_cantera(theirs), 3) / job.judged
    figures = {"rtol": ours * RTOL, "cantera_rtol": theirs * RTOL, "speed_up": cantera_us / us}
    report(f"cpu/{job.name}", us=us, cantera_us=cantera_us, **figures)


GPU_JOBS = [
    Job(gases.HYDROGEN, "flame", 1e-6, 262144, 256),
    Job(gases.HYDROGEN, "flame", 1e-5, 262144, 256),
    Job(gases.HYDROGEN, "burn", 10, 262144, 32),
    Job(gases.HYDROGEN, "burn", 10, 4096, 32),
    Job(gases.HYDROGEN, "delay", 10, 262144, 32),
    Job(gases.HYDROGEN, "delay", 10, 4096, 32),
    Job(gases.METHANE, "flame", 1e-6, 32768, 64),
    Job(gases.METHANE, "burn", 100, 32768, 8),
    Job(gases.METHANE, "delay", 100, 32768, 8),
    Job(gases.DODECANE, "delay", 100, 4096, 4),
    Job(gases.HEXANE, "delay", 100, 128, 1),
]
CPU_JOBS = [
    Job(gases.HYDROGEN, "flame", 1e-5, 4096, 512),
    Job(gases.HYDROGEN, "burn", 10, 512, 64),
    Job(gases.METHANE, "flame", 1e-6, 1024, 256),
    Job(gases.METHANE, "burn", 100, 64, 16),
]

if __name__ == "__main__":
    run(
        {f"cpu/{job.name}": functools.partial(on_cpu, job) for job in CPU_JOBS}
        | {f"gpu/{job.name}": functools.partial(on_gpu, job) for job in GPU_JOBS}
    )
