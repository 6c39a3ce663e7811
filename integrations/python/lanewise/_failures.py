"""The one warning that a call gives for its failed lanes."""

import sys
import warnings

import numpy as np

from . import _core
from ._arrays import Array, to_numpy

REASON = np.dtype(np.uint8)


class LaneWarning(RuntimeWarning):
    """Some lanes failed, and their results are NaN. The others are not affected."""


def warn_of_failures(reasons: Array) -> None:
    """It waits for the device."""
    if not reasons.any():
        return
    on_host = to_numpy(reasons)
    failed = np.argwhere(on_host)
    first = tuple(map(int, failed[0]))
    lane = first if len(first) > 1 else sum(first)
    warn(len(failed), on_host.size, f"The first is lane {lane}: {_core.reason_name(int(on_host[first]))}")


def warn(failed: int, lanes: int, about_first: str) -> None:
    """It points at the caller's line."""
    message = f"{failed} of {lanes} lanes failed, and their results are NaN. {about_first}"
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("lanewise", "torch"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, LaneWarning, stacklevel=level)
