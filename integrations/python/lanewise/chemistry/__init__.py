"""Ignition sweeps and the chemistry of CFD cells, for a mechanism that Cantera has read."""

try:
    import cantera  # noqa: F401
except ImportError as error:
    raise ImportError("lanewise.chemistry needs Cantera to read a mechanism: pip install cantera") from error

from ._cells import Cells
from ._reactor import Reactor

__all__ = ["Cells", "Reactor"]
