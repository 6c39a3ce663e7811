"""A linear solver for Lineax, and so for the Newton iterations of diffrax and Optimistix."""

from typing import Any, NamedTuple

try:
    import equinox
    import jax
    import lineax
except ImportError as error:
    raise ImportError("lanewise.jax needs JAX and Lineax: pip install jax lineax") from error
import jax.numpy as jnp
from jax.flatten_util import ravel_pytree

from ._xla import solve_vectors

__all__ = ["LU"]


class _Structure(equinox.Module):
    """The shapes of a tree of arrays, which jit must treat as constants."""

    leaves: tuple[Any, ...] = equinox.field(static=True)
    tree: Any = equinox.field(static=True)

    @staticmethod
    def of(structure: Any) -> "_Structure":
        leaves, tree = jax.tree.flatten(structure)
        return _Structure(tuple(leaves), tree)

    def unravel(self, vector: jax.Array) -> Any:
        pieces, start = [], 0
        for leaf in self.leaves:
            pieces.append(vector[start : start + leaf.size].reshape(leaf.shape).astype(leaf.dtype))
            start += leaf.size
        return jax.tree.unflatten(self.tree, pieces)


class _State(NamedTuple):
    matrix: jax.Array
    inputs: _Structure
    outputs: _Structure


class LU(lineax.AbstractLinearSolver[_State]):  # type: ignore[misc]
    """LU with partial pivoting, for square operators. It takes the place of lineax.LU().

    Under vmap, all the mapped systems are solved by one call. Each solve factors its matrix again, since up to
    n = 64 that happens on chip and reads no more memory than stored factors would.
    """

    def init(self, operator: lineax.AbstractLinearOperator, options: dict[str, Any]) -> _State:
        if operator.in_size() != operator.out_size():
            raise ValueError(f"the operator is {operator.out_size()} x {operator.in_size()}, expected a square one")
        return _State(
            operator.as_matrix(), _Structure.of(operator.in_structure()), _Structure.of(operator.out_structure())
        )

    def compute(self, state: _State, vector: Any, options: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
        b, _ = ravel_pytree(vector)
        dtype = jnp.result_type(state.matrix, b, jnp.float32)
        x = solve_vectors(state.matrix.astype(dtype), b.astype(dtype))
        return state.inputs.unravel(x), lineax.RESULTS.successful, {}  # Lineax itself reports a NaN as singular.

    def transpose(self, state: _State, options: dict[str, Any]) -> tuple[_State, dict[str, Any]]:
        return _State(state.matrix.T, state.outputs, state.inputs), {}

    def conj(self, state: _State, options: dict[str, Any]) -> tuple[_State, dict[str, Any]]:
        return state._replace(matrix=state.matrix.conj()), {}

    def assume_full_rank(self) -> bool:
        return True
