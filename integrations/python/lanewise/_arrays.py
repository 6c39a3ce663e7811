"""Where a call's arrays live, and how they pass to C++ and back. Only this file knows the array libraries."""

import functools
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import array_api_compat as compat
import numpy as np

from . import _core
from ._threads import get_num_threads

Array = Any
"""An array of NumPy, CuPy, PyTorch or JAX."""

Result = TypeVar("Result")
CPU = -1
_DLPACK_GPUS = (2, 13)  # Plain and managed memory.


class Place:
    """NumPy's arrays, and the base for the others.

    A call converts its arguments, and may reshape them with `xp`. C++ takes what `export` makes of them, and
    of the results of `empty`, which `finish` then turns into the caller's kind of array.
    """

    xp: Any = np
    gpu = CPU
    stream: Any = None
    """It must outlive the work that is given to it."""

    def convert(self, value: Any, dtype: np.dtype[Any]) -> Array:
        array = np.asarray(to_numpy(value), dtype)
        is_aligned = not any(k % array.itemsize for k in (array.ctypes.data, *array.strides))
        return array if is_aligned else array.copy()

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
        return np.empty(shape, dtype)

    def export(self, array: Any) -> Any:
        return array

    def finish(self, output: Any) -> Array:
        return output

    def as_result(self, array: Array) -> Array:
        """The same for an array of `xp`."""
        return array

    def may_overwrite(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous and getattr(array.flags, "writeable", True))

    def narrow(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        """The type that the library has in place of this one."""
        return dtype

    def device(self) -> _core.Device:
        return _core.Device(self.gpu, self._stream_address(), get_num_threads())

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Calls C++ with the device, and then the arguments, of which it exports the arrays."""
        return function(self.device(), *(self.export(x) if hasattr(x, "__dlpack__") else x for x in arguments))

    def _stream_address(self) -> int:
        return 0


class _CuPy(Place):
    def __init__(self, gpu: int) -> None:
        self.xp = sys.modules["cupy"]
        self.gpu = gpu
        self.stream = self.xp.cuda.get_current_stream(gpu)

    def convert(self, value: Any, dtype: np.dtype[Any]) -> Array:
        with self.xp.cuda.Device(self.gpu):
            return self.xp.asarray(value, dtype)

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
        with self.xp.cuda.Device(self.gpu):
            return self.xp.empty(shape, dtype)

    def export(self, array: Any) -> Any:
        # CuPy 14 describes a negative stride wrongly.
        return (array.copy() if min(array.strides, default=0) < 0 else array).__dlpack__(stream=-1)

    def _stream_address(self) -> int:
        return int(self.stream.ptr)


class _Torch(Place):
    def __init__(self, gpu: int, tensor: Array) -> None:
        self._torch = sys.modules["torch"]
        self._device = tensor.device
        self.xp = compat.array_namespace(tensor)
        self.gpu = gpu
        self.stream = None if gpu == CPU else self._torch.cuda.current_stream(gpu)

    def convert(self, value: Any, dtype: np.dtype[Any]) -> Array:
        if not self._torch.is_tensor(value):
            value = self._torch.from_numpy(np.array(value, dtype))
        return value.to(self._device, getattr(self._torch, dtype.type.__name__)).resolve_conj().resolve_neg()

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
        return self._torch.empty(tuple(shape), dtype=getattr(self._torch, dtype.type.__name__), device=self._device)

    def export(self, array: Any) -> Any:
        return self._torch.utils.dlpack.to_dlpack(array.detach())

    def may_overwrite(self, array: Array) -> bool:
        return bool(array.is_contiguous())

    def _stream_address(self) -> int:
        return 0 if self.stream is None else int(self.stream.cuda_stream)


def _empty_on_gpu(gpu: int, shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
    return _core.empty_on_gpu(gpu, list(shape), np.empty(0, dtype))


class _Jax(Place):
    """JAX has no current stream, and its arrays cannot be written to. So a call waits, and has its own results."""

    def __init__(self, gpu: int, array: Array) -> None:
        self._jax = sys.modules["jax"]
        self._device = array.device
        self.gpu = gpu
        self.xp = np if gpu == CPU else self._jax.numpy

    def convert(self, value: Any, dtype: np.dtype[Any]) -> Array:
        if self.gpu == CPU:
            return super().convert(value, dtype)
        return self._jax.device_put(self.xp.asarray(value, dtype), self._device)

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
        return np.empty(shape, dtype) if self.gpu == CPU else _empty_on_gpu(self.gpu, shape, dtype)

    def export(self, array: Any) -> Any:
        return self._jax.block_until_ready(array)

    def finish(self, output: Any) -> Array:
        return self.as_result(output) if self.gpu == CPU else self.xp.from_dlpack(output)

    def as_result(self, array: Array) -> Array:
        return self._jax.device_put(array, self._device)

    def may_overwrite(self, array: Array) -> bool:
        return False

    def narrow(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        narrowed: np.dtype[Any] = self._jax.dtypes.canonicalize_dtype(dtype)
        return narrowed

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        result = super().run(function, *arguments)
        self.device().synchronize()
        return result


class _Away(Place):
    """Works on another device than the arrays are on. They travel through NumPy."""

    def __init__(self, gpu: int, home: Place) -> None:
        self.gpu = gpu
        self._home = home
        self._on_host: dict[int, np.ndarray[Any, Any]] = {}

    def empty(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
        if self.gpu == CPU:
            return np.empty(shape, dtype)
        output = _empty_on_gpu(self.gpu, shape, dtype)
        self._on_host[id(output)] = np.empty(shape, dtype)
        return output

    def export(self, array: Any) -> Any:
        if self.gpu == CPU or not isinstance(array, np.ndarray):
            return array
        copy = _empty_on_gpu(self.gpu, array.shape, array.dtype)
        self.device().copy(copy, np.ascontiguousarray(array))
        return copy

    def finish(self, output: Any) -> Array:
        on_host = output if self.gpu == CPU else self._on_host.pop(id(output))
        if self.gpu != CPU:
            self.device().copy(on_host, output)
        return self.as_result(on_host)

    def as_result(self, array: Array) -> Array:
        return self._home.as_result(self._home.convert(array, array.dtype))

    def narrow(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        return self._home.narrow(dtype)


def library_of(value: Any) -> str | None:
    """None for NumPy's arrays, and for all that is no array."""
    if compat.is_torch_array(value):
        return "PyTorch"
    if compat.is_cupy_array(value):
        return "CuPy"
    return "JAX" if "jax" in sys.modules and isinstance(value, sys.modules["jax"].Array) else None


def is_traced_by_jax(value: Any) -> bool:
    return "jax" in sys.modules and isinstance(value, sys.modules["jax"].core.Tracer)


def _gpu_of(name: str, array: Array) -> int:
    if is_traced_by_jax(array):
        raise TypeError(f"{name} is traced by JAX. Only solve and lanewise.jax work under jit, vmap and grad")
    if getattr(array, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
        raise TypeError(f"{name} requires a gradient, which only solve has. Pass {name}.detach()")
    kind, number = array.__dlpack_device__()
    if kind not in (1, 3, *_DLPACK_GPUS):
        raise ValueError(f"{name} is on {array.device}, expected the CPU or an NVIDIA GPU")
    return int(number) if kind in _DLPACK_GPUS else CPU


def place_of(device: Any = None, /, **named: Any) -> Place:
    """Lists, and arrays on the host, join those on a GPU. A `device` moves the work, and not the results."""
    arrays = {name: value for name, value in named.items() if library_of(value)}
    libraries = {name: library_of(array) for name, array in arrays.items()}
    if len(set(libraries.values())) > 1:
        raise TypeError(f"the arrays must be of one library, or of NumPy, but they are of {libraries}")
    gpus = {name: _gpu_of(name, array) for name, array in arrays.items()}
    if len(set(gpus.values()) - {CPU}) > 1:
        raise ValueError(f"the arrays must be on one GPU, but they are on {gpus}")

    home = Place()
    if arrays:
        name = max(gpus, key=gpus.__getitem__)
        if libraries[name] == "CuPy":
            home = _CuPy(gpus[name])
        else:
            home = (_Torch if libraries[name] == "PyTorch" else _Jax)(gpus[name], arrays[name])
    if device is None:
        return home
    match = re.fullmatch(r"cpu|(?:cuda|gpu)(?::(\d+))?", str(device))
    if match is None:
        raise ValueError(f'device is {device!r}, expected "cpu", "cuda" or "cuda:N"')
    gpu = CPU if match[0] == "cpu" else int(match[1] or max(home.gpu, 0))
    return home if gpu == home.gpu else _Away(gpu, home)


def to_numpy(value: Any) -> Any:
    if compat.is_torch_array(value):
        return value.numpy(force=True)
    return value.get() if compat.is_cupy_array(value) else np.asarray(value)


def common_dtype(place: Place, **named: Any) -> np.dtype[Any]:
    """As in numpy.linalg, integers count as float64. Python's own numbers and lists yield to the arrays."""
    kinds = []
    for name, value in named.items():
        if hasattr(value, "dtype"):
            kinds.append((name, value.dtype, True))
        elif value is not None:
            try:
                kinds.append((name, np.asarray(value).dtype, False))
            except ValueError as error:
                raise ValueError(f"{name} is no array: {error}") from None
    return place.narrow(_promoted(*kinds))


@functools.cache
def _promoted(*kinds: tuple[str, Any, bool]) -> np.dtype[Any]:
    """Each is an argument's name, its dtype in any library, and whether it is an array."""
    strong: list[np.dtype[Any]] = []
    weak: list[np.dtype[Any]] = []
    for name, kind, is_array in kinds:
        given = str(kind).removeprefix("torch.")
        dtype = np.dtype(given if re.fullmatch(r"bool|(u?int|float|complex)\d+|[<>]\w+", given) else object)
        if dtype.kind in "biu":
            dtype = np.dtype(float)
        if dtype.name not in ("float32", "float64", "complex64", "complex128"):
            raise TypeError(f"{name} holds {given}, expected integers, float32, float64, complex64 or complex128")
        (strong if is_array else weak).append(np.dtype(dtype.name))
    if strong:
        weak = [np.dtype("complex64" if dtype.kind == "c" else "float32") for dtype in weak]
    return np.result_type(*strong, *weak)


def reshaped(xp: Any, array: Array, shape: tuple[int, ...]) -> Array:
    """It spares JAX a copy where nothing changes."""
    return array if tuple(array.shape) == shape else xp.reshape(array, shape)


def namespace_of(array: Array) -> Any:
    """The functions of the array API standard, for this array's library."""
    return compat.array_namespace(array)
