"""solve as an operation of JAX."""

import ctypes
import functools
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import jaxlib
import numpy as np

from . import _core
from ._arrays import Place, common_dtype
from ._jit.cache import load
from ._jit.compilers import HostCompiler
from ._linalg import shape_of_matrices
from ._sides import holds_vectors
from ._threads import get_num_threads


@functools.cache
def _target() -> str:
    source = Path(__file__).with_name("xla_solve.cpp").read_text() + f"// jaxlib {jaxlib.__version__}\n"
    library = load(source, HostCompiler(Path(jax.ffi.include_dir())), lambda path: ctypes.CDLL(str(path)))
    library.lanewise_set_solve(ctypes.c_void_p(_core.SOLVE_FOR_XLA))
    for platform, handler in (("cpu", library.lanewise_on_cpu), ("CUDA", library.lanewise_on_gpu)):
        jax.ffi.register_ffi_target("lanewise_solve", jax.ffi.pycapsule(handler), platform=platform)
    return "lanewise_solve"


def solve_vectors(a: jax.Array, b: jax.Array) -> jax.Array:
    """Both have the same type and the same lanes. It has no derivative."""
    call = jax.ffi.ffi_call(_target(), jax.ShapeDtypeStruct(b.shape, b.dtype), vmap_method="broadcast_all")
    x: Any = call(a, b, threads=np.int32(get_num_threads()))
    return jnp.asarray(x)


def differentiable_solve(a: Any, b: Any) -> jax.Array:
    dtype = jax.dtypes.canonicalize_dtype(common_dtype(Place(), a=a, b=b))
    a, b = jnp.asarray(a, dtype), jnp.asarray(b, dtype)
    batch, n, _ = shape_of_matrices(a.shape)
    vectors = holds_vectors(batch, n, b.shape)
    if not vectors:
        a, b = a[..., None, :, :], b.mT
    lanes = jnp.broadcast_shapes(a.shape[:-2], b.shape[:-1])
    a, b = jnp.broadcast_to(a, (*lanes, n, n)), jnp.broadcast_to(b, (*lanes, n))
    constant = jax.lax.stop_gradient(a)
    x: jax.Array = jax.lax.custom_linear_solve(
        lambda x: (a * x[..., None, :]).sum(-1),
        b,
        solve=lambda _, side: solve_vectors(constant, side),
        transpose_solve=lambda _, side: solve_vectors(constant.mT, side),
    )
    return x if vectors else x.mT
