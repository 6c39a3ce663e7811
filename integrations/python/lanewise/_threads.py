"""How many threads a call on the CPU may use."""

import operator
import os

from . import _core

_threads = _core.usual_threads()


def get_num_threads() -> int:
    """How many threads a call on the CPU may use. At first that is OMP_NUM_THREADS, or else all cores."""
    return _threads


def set_num_threads(count: int) -> None:
    """Limits the threads of every later call on the CPU."""
    global _threads
    if operator.index(count) < 1:
        raise ValueError(f"count is {count}, expected 1 or more")
    _threads = operator.index(count)


# A forked process would wait for ever for OpenMP's threads, which only its parent has.
os.register_at_fork(after_in_child=lambda: set_num_threads(1))
