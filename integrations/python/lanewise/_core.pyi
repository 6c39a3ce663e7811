"""The extension. An array is anything that DLPack can import."""

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any

RANK_DEFICIENT: int
SOLVE_FOR_XLA: int

class Device:
    def __init__(self, gpu: int, stream: int, threads: int, /) -> None: ...
    @property
    def gpu(self) -> int: ...
    def synchronize(self) -> None: ...
    def copy(self, to: Any, source: Any, /) -> None: ...

def architecture(gpu: int, /) -> int: ...
def empty_on_gpu(gpu: int, shape: Sequence[int], like: Any, /) -> Any: ...
def usual_threads() -> int: ...
def vector_flags() -> list[str]: ...

class Sparsity:
    @staticmethod
    def dense(n: int, /) -> Sparsity: ...
    @staticmethod
    def compressed(by_rows: bool, starts: Any, indices: Any, /) -> Sparsity: ...

class Method(enum.Enum):
    lu = 0
    cholesky = 1
    qr = 2

class Factors:
    def __init__(
        self,
        device: Device,
        sparsity: Sparsity,
        method: Method,
        a: Any,
        gamma: complex | None,
        lane_gamma: Any,
        mass: Any,
        reasons: Any,
    ) -> None: ...
    def solve(self, device: Device, b: Any, x: Any, transposed: bool, /) -> None: ...

def solve(device: Device, a: Any, b: Any, x: Any, reasons: Any, /) -> None: ...
def invert(device: Device, a: Any, inverse: Any, reasons: Any, /) -> None: ...
def qr(device: Device, a: Any, q: Any, r: Any, reasons: Any) -> None: ...
def least_squares(device: Device, a: Any, b: Any, x: Any, reasons: Any, /) -> None: ...
def eigh(device: Device, a: Any, upper: bool, values: Any, vectors: Any, reasons: Any, /) -> None: ...
def reason_name(reason: int, /) -> str: ...

class OdeMethod(enum.Enum):
    rodas5p = 0
    rodas4p2 = 1
    rodas3p = 2

class Options:
    def __init__(
        self,
        rtol: float,
        atol: Sequence[float],
        method: OdeMethod,
        first_step: float,
        max_step: float,
        max_steps: int,
        non_negative: Sequence[int],
        /,
    ) -> None: ...

class Event:
    def __init__(self, direction: int, terminal: bool, /) -> None: ...

class Module:
    def __init__(self, device: Device, path: str, /) -> None: ...

class Launch:
    def __init__(self, threads: int, points_in_block: int, parts: int, scratch: int, /) -> None: ...

class StagedModule:
    def __init__(
        self, sparsity: Sparsity, callbacks: Mapping[str, Launch], mass: Sequence[float], events: Sequence[Event], /
    ) -> None: ...

class Run:
    """Its other members are arrays, which src/ode.cpp lists."""

    options: Options
    progress: Callable[[float], bool]

def integrate(device: Device, module: Module, staged: StagedModule | None, run: Run, /) -> str: ...
def evaluate(
    device: Device, module: Module, staged: StagedModule, jacobian: bool, y: Any, parameters: Any, out: Any, /
) -> None: ...
def advice(outcome: int, /) -> str: ...
