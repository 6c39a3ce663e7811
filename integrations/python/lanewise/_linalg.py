"""The functions of numpy.linalg. All axes before a matrix's last two are lanes."""

import math
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, Place, common_dtype, is_traced_by_jax, library_of, namespace_of, place_of, reshaped
from ._failures import REASON, warn_of_failures
from ._sides import Sides, holds_vectors


class QRResult(NamedTuple):
    Q: Array
    R: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def shape_of_matrices(shape: tuple[int, ...], *, square: bool = True) -> tuple[tuple[int, ...], int, int]:
    if len(shape) < 2 or (square and shape[-1] != shape[-2]):
        raise np.linalg.LinAlgError(f"a has shape {tuple(shape)}, expected (..., {'n' if square else 'm'}, n)")
    return tuple(shape[:-2]), shape[-2], shape[-1]


class _Matrices:
    """The argument `a`, as (lanes, rows, cols), and what became of each lane."""

    def __init__(self, a: Any, *, square: bool = True, **others: Any) -> None:
        for name, value in {"a": a, **others}.items():
            if value is None:
                raise TypeError(f"{name} is None, expected an array")
        self.place: Place = place_of(a=a, **others)
        self.dtype = common_dtype(self.place, a=a, **others)
        a = self.place.convert(a, self.dtype)
        self.batch, self.rows, self.cols = shape_of_matrices(a.shape, square=square)
        self.a = reshaped(self.place.xp, a, (math.prod(self.batch), self.rows, self.cols))
        self._reasons: Any = None

    def empty(self, *shape: int) -> Any:
        return self.place.empty((*self.batch, *shape), self.dtype)

    def run(self, function: Any, *arguments: Any) -> None:
        if 0 not in self.a.shape:
            self._reasons = self.place.empty(self.batch, REASON)
            self.place.run(function, self.a, *arguments, self._reasons)

    def check(self, wanted: bool, *, harmless: int | None = None) -> None:
        if wanted and self._reasons is not None:
            reasons = self.place.finish(self._reasons)
            warn_of_failures(reasons if harmless is None else reasons * (reasons != harmless))


def solve(a: Any, b: Any, *, check: bool = True, overwrite_b: bool = False) -> Array:
    """Solves a @ x = b in each lane, by LU with partial pivoting. It keeps no factors.

    `a` is (..., n, n). `b` is (..., n), or (..., n, k) for several right-hand sides, and the lanes broadcast.
    A lane that fails is NaN, and the call then gives one LaneWarning. With `check=False` there is no warning,
    and the call does not wait for a GPU. `overwrite_b` lets the solution take b's memory.

    It is differentiable in PyTorch, and works under JAX's jit, vmap and grad, where it gives no warning.
    """
    if is_traced_by_jax(a) or is_traced_by_jax(b):
        from ._xla import differentiable_solve

        return differentiable_solve(a, b)
    if "PyTorch" in (library_of(a), library_of(b)):
        from ._torch import differentiable_solve as solve_tensors

        return solve_tensors(a, b, check, overwrite_b)
    return plain_solve(a, b, check, overwrite_b)


def plain_solve(a: Any, b: Any, check: bool, overwrite_b: bool) -> Array:
    matrices = _Matrices(a, b=b)
    b = matrices.place.convert(b, matrices.dtype)
    sides = Sides(matrices.place, matrices.batch, matrices.rows, b)
    in_place = overwrite_b and sides.is_as_given and matrices.place.may_overwrite(b)
    x = b if in_place else sides.empty(matrices.rows, matrices.dtype)
    if not sides.is_empty:
        matrices.run(_core.solve, sides.b, x)
    matrices.check(check)
    return sides.finish(x)


def inv(a: Any, *, check: bool = True) -> Array:
    """The inverse of each lane of (..., n, n). Failures and `check` are as in `solve`."""
    matrices = _Matrices(a)
    inverse = matrices.empty(matrices.rows, matrices.rows)
    matrices.run(_core.invert, inverse)
    matrices.check(check)
    return matrices.place.finish(inverse)


def qr(a: Any, mode: str = "reduced", *, check: bool = True) -> Any:
    """Q and R of each lane of (..., m, n), as numpy.linalg.qr gives them.

    `mode` is "reduced", "complete", or "r" for R alone. A lane fails only if it is not finite.
    """
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f'mode is {mode!r}, expected "reduced", "complete" or "r"')
    matrices = _Matrices(a, square=False)
    place, batch, rows, cols = matrices.place, matrices.batch, matrices.rows, matrices.cols
    if rows < cols:
        return _wide_qr(_as_callers(matrices), mode, check)
    q = None if mode == "r" else matrices.empty(rows, rows if mode == "complete" else cols)
    r = matrices.empty(cols, cols)
    matrices.run(_core.qr, q, r)
    matrices.check(check, harmless=_core.RANK_DEFICIENT)
    r = place.finish(r)
    if mode == "r":
        return r
    q = place.finish(q)
    if mode == "complete" and rows > cols:
        xp = namespace_of(r)
        r = xp.concat([r, xp.zeros_like(q[..., cols:, :cols])], axis=-2)
        if cols == 0:
            q = xp.broadcast_to(place.convert(np.eye(rows), matrices.dtype), (*batch, rows, rows))
    return QRResult(q, r)


def _as_callers(matrices: _Matrices) -> Array:
    """With its own lane axes, and in the caller's library."""
    place = matrices.place
    return place.as_result(place.xp.reshape(matrices.a, (*matrices.batch, matrices.rows, matrices.cols)))


def _wide_qr(a: Array, mode: str, check: bool) -> Any:
    xp, rows = namespace_of(a), a.shape[-2]
    is_finite = xp.all(xp.isfinite(a), axis=(-2, -1), keepdims=True)
    q, r = qr(xp.where(is_finite, a[..., :rows], math.nan), check=check)
    r = xp.concat([r, _product(xp.conj(q).mT, a[..., rows:])], axis=-1)
    return r if mode == "r" else QRResult(q, r)


def _product(a: Array, b: Array) -> Array:
    """On a GPU, JAX would otherwise round float32 to ten bits."""
    return namespace_of(a).matmul(a, b, **({"precision": "highest"} if library_of(a) == "JAX" else {}))


def lstsq(a: Any, b: Any, *, check: bool = True) -> Array:
    """The x that minimises |a @ x - b| in each lane, and the shortest such x if a is wide.

    `a` is (..., m, n), and `b` is as in `solve`. Unlike numpy.linalg.lstsq it returns only x, and a lane that
    does not have full rank fails.
    """
    matrices = _Matrices(a, square=False, b=b)
    b = matrices.place.convert(b, matrices.dtype)
    if matrices.rows < matrices.cols:
        return _shortest_solution(matrices, b, check)
    sides = Sides(matrices.place, matrices.batch, matrices.rows, b)
    x = sides.empty(matrices.cols, matrices.dtype)
    if not sides.is_empty:
        matrices.run(_core.least_squares, sides.b, x)
    matrices.check(check)
    return sides.finish(x)


def _shortest_solution(matrices: _Matrices, b: Array, check: bool) -> Array:
    """It is adjoint(c) @ b, where c is the left inverse of adjoint(a)."""
    vectors = holds_vectors(matrices.batch, matrices.rows, tuple(b.shape))
    a = _as_callers(matrices)
    xp = namespace_of(a)
    q, r = qr(xp.conj(a).mT, check=False)
    left_inverse = lstsq(r, xp.conj(q).mT, check=check)
    x = _product(xp.conj(left_inverse).mT, b[..., None] if vectors else b)
    return x[..., 0] if vectors else x


def eigh(a: Any, UPLO: str = "L", *, check: bool = True) -> EighResult:
    """The ascending eigenvalues, and the eigenvectors in columns, of each symmetric or Hermitian lane.

    It reads the lower triangle, or with `UPLO="U"` the upper. Failures and `check` are as in `solve`.
    """
    if UPLO not in ("L", "U", "l", "u"):
        raise ValueError(f'UPLO is {UPLO!r}, expected "L" or "U"')
    matrices = _Matrices(a)
    values = matrices.place.empty((*matrices.batch, matrices.rows), np.finfo(matrices.dtype).dtype)
    vectors = matrices.empty(matrices.rows, matrices.rows)
    matrices.run(_core.eigh, UPLO.upper() == "U", values, vectors)
    matrices.check(check)
    return EighResult(matrices.place.finish(values), matrices.place.finish(vectors))
