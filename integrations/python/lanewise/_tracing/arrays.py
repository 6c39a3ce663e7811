"""NumPy's functions on traced values.

An array of them is an ndarray of objects, so NumPy itself slices, stacks and multiplies it. Only what would
ask an element for its truth or its value is defined here.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .graph import FUNCTIONS
from .scalar import Scalar, TraceError


class Traced(np.ndarray[Any, Any]):
    """An array of Scalars and constants."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return apply_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return apply_function(function, arguments, options)

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(_constant_index(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(_constant_index(index), value)


def _constant_index(index: Any) -> Any:
    if isinstance(index, Traced | Scalar):
        raise TraceError("a model cannot index with t, y or p. Write y = np.where(y < 0, 0, y) for y[y < 0] = 0")
    return index


def _where(condition: Any, yes: Any, no: Any) -> Any:
    if isinstance(condition, Scalar):
        return condition.select(condition, yes, no)
    return yes if condition else no


def _arctan2(y: Any, x: Any) -> Any:
    half_turn = _where(y < 0, -math.pi, math.pi)
    is_flat = abs(y) <= abs(x)
    slope = np.arctan(_where(is_flat, y, x) / _where(is_flat, _where(x == 0, 1, x), y))
    return _where(is_flat, slope + _where(x < 0, half_turn, 0), half_turn / 2 - slope)


def _primitive(operation: str) -> Callable[..., Any]:
    return lambda *operands: next(x for x in operands if isinstance(x, Scalar)).apply(operation, *operands)


# By the name of the ufunc. At least one operand is a Scalar. As in NumPy, minimum and maximum pass on a NaN.
_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    **{function.__name__: _primitive(name) for name, function in FUNCTIONS.items()},
    "add": _primitive("+"),
    "subtract": _primitive("-"),
    "multiply": _primitive("*"),
    "divide": _primitive("/"),
    "negative": operator.neg,
    "positive": operator.pos,
    "conjugate": operator.pos,
    "fabs": abs,
    "float_power": _primitive("pow"),
    "less": _primitive("<"),
    "less_equal": _primitive("<="),
    "greater": lambda a, b: _primitive("<")(b, a),
    "greater_equal": lambda a, b: _primitive("<=")(b, a),
    "equal": _primitive("=="),
    "not_equal": _primitive("!="),
    **dict.fromkeys(("logical_and", "bitwise_and"), _primitive("&&")),
    **dict.fromkeys(("logical_or", "bitwise_or"), _primitive("||")),
    **dict.fromkeys(("logical_not", "invert"), _primitive("!")),
    **dict.fromkeys(("logical_xor", "bitwise_xor"), lambda a, b: (a != 0) != (b != 0)),
    "minimum": lambda a, b: _where((b < a) | (b != b), b, a),
    "maximum": lambda a, b: _where((b > a) | (b != b), b, a),
    "fmin": lambda a, b: _where((b < a) | (a != a), b, a),
    "fmax": lambda a, b: _where((b > a) | (a != a), b, a),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "sign": lambda x: _where(x > 0, 1, _where(x < 0, -1, x - x)),
    "heaviside": lambda x, at_zero: _where(x > 0, 1, _where(x == 0, at_zero, x - x)),
    "copysign": lambda x, sign: _where(sign < 0, -abs(x), abs(x)),
    "isnan": lambda x: x != x,
    "isfinite": lambda x: abs(x) < math.inf,
    "ceil": lambda x: -np.floor(-x),
    "trunc": lambda x: _where(x < 0, np.ceil(x), np.floor(x)),
    "floor_divide": lambda a, b: np.floor(a / b),
    "remainder": lambda a, b: a - b * np.floor(a / b),
    "fmod": lambda a, b: a - b * np.trunc(a / b),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "hypot": lambda a, b: np.sqrt(a * a + b * b),
    "exp2": lambda x: 2**x,
    "log2": lambda x: np.log(x) / math.log(2),
    "logaddexp": lambda a, b: _where(a > b, a + np.log1p(np.exp(b - a)), b + np.log1p(np.exp(a - b))),
    "arctan2": _arctan2,
    **dict.fromkeys(("deg2rad", "radians"), lambda x: x * (math.pi / 180)),
    **dict.fromkeys(("rad2deg", "degrees"), lambda x: x * (180 / math.pi)),
    "expit": lambda x: _where(x > 0, 1 / (1 + np.exp(-x)), np.exp(x) / (1 + np.exp(x))),
}


def _objects(value: Any) -> Any:
    """A plain array, so that NumPy does not hand the call back."""
    return np.asarray(value, dtype=object)


def _traced(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return type(result)(map(_traced, result))
    if isinstance(result, np.ndarray) and result.dtype == object:
        return result.view(Traced) if result.ndim else result.item()
    return result


def _constant_times_vector(matrix: Any, vector: Any) -> Any:
    """Skipping the zeros matters, since every call traces its model. None if these are no such operands."""
    is_constant = type(matrix) is np.ndarray and matrix.dtype.kind in "iuf" and matrix.ndim == 2
    if not is_constant or not isinstance(vector, Traced) or vector.shape != matrix.shape[1:]:
        return None
    sums, entries = np.zeros(len(matrix), object), vector.tolist()
    rows, columns = matrix.nonzero()
    for row, column, factor in zip(rows.tolist(), columns.tolist(), matrix[rows, columns].tolist(), strict=True):
        sums[row] += factor * entries[column]
    return _traced(sums)


def apply_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if ufunc is np.matmul and not options and (product := _constant_times_vector(*inputs)) is not None:
        return product
    if "out" in options:
        if options["out"][0].dtype != object:
            raise TraceError("a model cannot add t, y or p into an array of numbers. Start from np.zeros_like(y)")
        options["out"] = tuple(map(_objects, options["out"]))
    if options.pop("where", True) is not True:
        raise TraceError(f"a model cannot give np.{ufunc.__name__} a `where`. Use np.where")
    options.pop("dtype", None)
    if method == "at":
        inputs = (_objects(inputs[0]), inputs[1], *map(_objects, inputs[2:]))
    else:
        inputs = tuple(map(_objects, inputs))
    if ufunc.signature is not None or (ufunc in (np.add, np.multiply) and method != "__call__"):
        return _traced(getattr(ufunc, method)(*inputs, **options))

    rule = _ELEMENTWISE.get(ufunc.__name__)
    if rule is None:
        raise TraceError(f"{ufunc.__name__} cannot be traced. Write it with arithmetic, np.exp, np.where and the like")

    def one(*operands: Any) -> Any:
        return rule(*operands) if any(isinstance(x, Scalar) for x in operands) else ufunc(*operands)

    if method == "reduce" and options.get("axis", 0) is None:
        inputs, options = (inputs[0].ravel(),), {**options, "axis": 0}
    with np.errstate(all="ignore"):
        return _traced(getattr(np.frompyfunc(one, ufunc.nin, 1), method)(*inputs, **options))


def _where_in_arrays(condition: Any, *choices: Any) -> Any:
    if len(choices) != 2:
        raise TraceError("a model must give np.where three arguments")
    return np.frompyfunc(_where, 3, 1)(_objects(condition), *map(_objects, choices))


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where_in_arrays(condition, choice, default)
    return default


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    result = fp[-1] if right is None else np.where(x > xp[-1], right, fp[-1])
    for k in reversed(range(len(xp) - 1)):
        slope = np.divide(fp[k + 1] - fp[k], xp[k + 1] - xp[k])
        result = np.where(x < xp[k + 1], fp[k] + slope * (x - xp[k]), result)
    return np.where(x < xp[0], fp[0] if left is None else left, result)


def _norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    if ord not in (None, 2) or (ord == 2 and axis is None and np.ndim(x) != 1):
        raise TraceError("a model can take only the Euclidean np.linalg.norm")
    return np.sqrt(np.sum(x * x, axis=axis))


def _filled_like(value: float) -> Callable[..., Any]:
    return lambda a, dtype=None, shape=None: np.full(np.shape(a) if shape is None else shape, value, object)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: _where_in_arrays,
    np.select: _select,
    np.interp: _interp,
    np.linalg.norm: _norm,
    np.zeros_like: _filled_like(0),
    np.ones_like: _filled_like(1),
    np.empty_like: _filled_like(math.nan),
}


def apply_function(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if function in _FUNCTIONS:
        return _traced(_FUNCTIONS[function](*arguments, **options))
    arguments = tuple(_objects(x).view(Traced) if isinstance(x, Scalar) else x for x in arguments)
    return _traced(np.ndarray.__array_function__(np.empty(0), function, (np.ndarray,), arguments, options))
