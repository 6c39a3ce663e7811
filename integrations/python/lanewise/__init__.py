"""Stiff ODEs and small linear systems, thousands to millions at once, on a GPU or a CPU.

Each independent system is a lane, and the lane axes come first. Arrays may be those of NumPy, CuPy, PyTorch or
JAX. The work runs where they live, and the results are of the same kind.
"""

import importlib
import importlib.metadata
from types import ModuleType

from ._factor import Factorisation, factor
from ._failures import LaneWarning
from ._ivp import solve_ivp
from ._linalg import EighResult, QRResult, eigh, inv, lstsq, qr, solve
from ._solution import Outcome, Solution
from ._threads import get_num_threads, set_num_threads
from ._tracing.scalar import TraceError

__version__ = importlib.metadata.version("lanewise")

__all__ = [
    "EighResult",
    "Factorisation",
    "LaneWarning",
    "Outcome",
    "QRResult",
    "Solution",
    "TraceError",
    "eigh",
    "factor",
    "get_num_threads",
    "inv",
    "lstsq",
    "qr",
    "set_num_threads",
    "solve",
    "solve_ivp",
]


def __getattr__(name: str) -> ModuleType:
    """These need optional libraries, so they are imported on first use."""
    if name in ("chemistry", "jax"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
