"""Matches the lanes of arguments, and right-hand sides to their matrices, by NumPy's broadcasting."""

import math
from typing import Any

import numpy as np

from ._arrays import Array, Place, namespace_of, reshaped

Shape = tuple[int, ...]


def common_lanes(**arguments: tuple[Array, Shape]) -> Shape:
    """Each argument comes with the shape of one lane of it."""
    batches = {}
    for name, (array, entries) in arguments.items():
        if array is None:
            continue
        shape = tuple(array.shape)
        batches[name] = shape[: len(shape) - len(entries)]
        if batches[name] + entries != shape:
            raise ValueError(f"{name} has shape {shape}, expected (..., {', '.join(map(str, entries))})")
    try:
        return np.broadcast_shapes(*batches.values())
    except ValueError:
        raise ValueError(f"the lanes do not broadcast: their shapes are {batches}") from None


def _broadcasts(a: Shape, b: Shape) -> bool:
    return all(i == j or 1 in (i, j) for i, j in zip(reversed(a), reversed(b), strict=False))


def holds_vectors(batch: Shape, rows: int, b: Shape) -> bool:
    """Whether b is (..., rows), and not (..., rows, k). Where both fit, it is if it has fewer axes than a."""
    as_vectors = b[-1:] == (rows,) and _broadcasts(batch, b[:-1])
    as_matrices = b[-2:-1] == (rows,) and _broadcasts(batch, b[:-2])
    if not as_vectors and not as_matrices:
        raise ValueError(
            f"b has shape {b}, expected (..., {rows}) or (..., {rows}, k) with lanes that broadcast against {batch}"
        )
    return as_vectors and (not as_matrices or len(b) <= len(batch) + 1)


class Sides:
    """C++ takes `b`, which is (lanes, each, rows). The axes along which a matrix is shared go into `each`."""

    def __init__(self, place: Place, batch: Shape, rows: int, b: Array) -> None:
        xp, lanes = place.xp, math.prod(batch)
        self._place = place
        self._vectors = holds_vectors(batch, rows, tuple(b.shape))
        self._order: list[int] | None = None
        if self._vectors and tuple(b.shape[:-1]) == batch:
            self._shape = batch
            self.b = reshaped(xp, b, (lanes, rows))
            return
        b = b[..., None, :] if self._vectors else b.mT
        if tuple(b.shape[:-2]) == batch:
            self._order, self._shape = [], tuple(b.shape[:-1])
            self.b = reshaped(xp, b, (lanes, b.shape[-2], rows))
            return
        whole = np.broadcast_shapes(batch, tuple(b.shape[:-2]))
        padded = (1,) * (len(whole) - len(batch)) + batch
        self._order = sorted(range(len(whole)), key=lambda axis: padded[axis] != whole[axis])
        b = xp.moveaxis(xp.broadcast_to(b, (*whole, *b.shape[-2:])), self._order, list(range(len(whole))))
        self._shape = tuple(b.shape[:-1])
        self.b = reshaped(xp, b, (lanes, math.prod(self._shape) // max(lanes, 1), rows))

    @property
    def is_empty(self) -> bool:
        return 0 in self.b.shape

    @property
    def is_as_given(self) -> bool:
        return self._order is None

    def empty(self, length: int, dtype: np.dtype[Any]) -> Any:
        """Room for a solution of this length for each right-hand side."""
        return self._place.empty((*self._shape, length), dtype)

    def finish(self, solutions: Any) -> Array:
        """Arranges them as b was."""
        x = self._place.finish(solutions)
        if self._order is None:
            return x
        if self._order:
            x = namespace_of(x).moveaxis(x, list(range(len(self._order))), self._order)
        return x[..., 0, :] if self._vectors else x.mT
