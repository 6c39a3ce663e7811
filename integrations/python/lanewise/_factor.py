"""Factors that are kept for many solves."""

import math
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Place, common_dtype, place_of, reshaped
from ._failures import REASON, warn_of_failures
from ._linalg import shape_of_matrices
from ._sides import Shape, Sides, common_lanes


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocoo")


class _Pattern:
    """The stored entries of a SciPy matrix, which are explicit zeros too."""

    def __init__(self, matrix: Any) -> None:
        if not is_sparse(matrix):
            raise TypeError(f"pattern is a {type(matrix).__name__}, expected a scipy.sparse matrix")
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"pattern has shape {matrix.shape}, expected (n, n)")
        self.n: int = matrix.shape[0]
        entries = (matrix if matrix.format in ("csr", "csc", "coo") else matrix.tocsr()).tocoo()
        self.rows, self.columns = entries.row.astype(np.int64), entries.col.astype(np.int64)
        by_rows = matrix.format != "csc"
        major, minor = (self.rows, self.columns) if by_rows else (self.columns, self.rows)
        self.order = np.argsort(major, kind="stable") if np.any(np.diff(major) < 0) else None
        starts = np.concatenate([[0], np.cumsum(np.bincount(major, minlength=self.n))])
        self.sparsity = _core.Sparsity.compressed(by_rows, starts, minor if self.order is None else minor[self.order])

    def values_of(self, name: str, matrix: Any) -> Any:
        if matrix.shape != (self.n, self.n):
            raise ValueError(f"{name} has shape {matrix.shape}, but the pattern has {(self.n, self.n)}")
        by_rows = matrix.tocsr(copy=True)
        values = np.asarray(by_rows[self.rows, self.columns]).ravel()
        if np.count_nonzero(values) != by_rows.count_nonzero():
            raise ValueError(f"{name} has entries outside the pattern: add them to it")
        return values


class Factorisation:
    """The factors of a batch, as `factor` makes them. They stay on the device that its arrays were on."""

    ok: Array
    """One bool a lane. The solutions of a lane that is not ok are NaN."""

    def __init__(
        self, factors: _core.Factors | None, place: Place, dtype: np.dtype[Any], batch: Shape, n: int, ok: Array
    ) -> None:
        self._factors = factors
        self._places = [place]  # The factors belong to the stream of the latest call, which must outlive them.
        self._dtype = dtype
        self._batch = batch
        self._n = n
        self.ok = ok

    def solve(self, b: Any, *, transpose: bool = False) -> Array:
        """Solves with each lane's matrix, or with its transpose, which is not conjugated.

        `b` is as in lanewise.solve, and is converted to the type of the factors. The call does not wait for a GPU.
        """
        place = place_of(factors=self.ok, b=b)
        if place.gpu != self._places[0].gpu:
            raise ValueError("b is on a GPU, but the factors are on the CPU")
        if common_dtype(place, b=b).kind == "c" and self._dtype.kind != "c":
            raise TypeError(
                "b is complex, but the factors are real. Solve for b.real and b.imag, or factor a complex a"
            )
        sides = Sides(place, self._batch, self._n, place.convert(b, self._dtype))
        x = sides.empty(self._n, self._dtype)
        if self._factors is not None and not sides.is_empty:
            place.run(self._factors.solve, sides.b, x, transpose)
            self._places = [place, self._places[0]]
        return sides.finish(x)

    def __del__(self) -> None:
        self._factors = None

    def __repr__(self) -> str:
        return f"<lanewise.Factorisation of {self._dtype} lanes {self._batch}, n = {self._n}>"


def factor(
    a: Any, gamma: Any = None, mass: Any = None, pattern: Any = None, method: str = "lu", *, check: bool = True
) -> Factorisation:
    """Factors each lane of `a`, or with a `gamma` each lane of mass - gamma*a, which is never stored.

    `a` is (..., n, n). With a `pattern`, which is a scipy.sparse matrix, it is (..., nnz): each lane has the values
    of the pattern's stored entries, in the order of `pattern.data` for CSR, CSC and COO, and else in that of
    `pattern.tocsr()`. A scipy.sparse `a` is one lane, and its own pattern.

    `gamma` is a number, or one for each lane. `mass` is like `a`, and defaults to the identity. The lanes of all
    three broadcast. `method` is "lu", "cholesky", which reads the lower triangle, or "qr". Failures and `check`
    are as in `solve`.
    """
    if method not in _core.Method.__members__:
        raise ValueError(f'method is {method!r}, expected "lu", "cholesky" or "qr"')
    if mass is not None and gamma is None:
        raise ValueError("mass is given, but gamma is not. The matrix is mass - gamma*a")
    sparse = None
    if pattern is not None or is_sparse(a):
        if pattern is None:
            pattern = abs(a.tocsr()) + abs(mass) if is_sparse(mass) and mass.shape == a.shape else a.tocsr()
        sparse = _Pattern(pattern)
        a, mass = (sparse.values_of(name, x) if is_sparse(x) else x for name, x in (("a", a), ("mass", mass)))
    elif is_sparse(mass):
        mass = mass.toarray()

    place = place_of(a=a, gamma=gamma, mass=mass)
    shared_gamma = complex(gamma) if np.isscalar(gamma) and not isinstance(gamma, str) else None  # type: ignore[arg-type]
    dtype = common_dtype(place, a=a, gamma=gamma, mass=mass)
    a, lane_gamma, mass = (
        None if x is None else place.convert(x, dtype) for x in (a, gamma if shared_gamma is None else None, mass)
    )
    n = shape_of_matrices(a.shape)[1] if sparse is None else sparse.n
    entries = (n, n) if sparse is None else (len(sparse.rows),)
    batch = common_lanes(a=(a, entries), gamma=(lane_gamma, ()), mass=(mass, entries))

    def in_lanes(array: Array, shape: Shape) -> Array:
        if array is None:
            return None
        if sparse is not None and sparse.order is not None and shape:
            array = array[..., place.convert(sparse.order, np.dtype(np.int32))]
        if tuple(array.shape) != batch + shape:
            array = place.xp.broadcast_to(array, batch + shape)
        return reshaped(place.xp, array, (math.prod(batch), *shape))

    reasons = place.empty(batch, REASON)
    if n == 0 or 0 in batch:
        reasons = place.finish(reasons)
        return Factorisation(None, place, dtype, batch, n, reasons == reasons)
    factors = place.run(
        _core.Factors,
        _core.Sparsity.dense(n) if sparse is None else sparse.sparsity,
        _core.Method[method],
        in_lanes(a, entries),
        shared_gamma,
        in_lanes(lane_gamma, ()),
        in_lanes(mass, entries),
        reasons,
    )
    reasons = place.finish(reasons)
    if check:
        warn_of_failures(reasons)
    return Factorisation(factors, place, dtype, batch, n, reasons == 0)
