"""The number that a model is called with. Its arithmetic adds nodes to a graph."""

import numbers
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from .graph import Graph


class TraceError(TypeError):
    """A model did something that cannot be compiled. The message says what to write instead."""


_BRANCH = (
    "a model cannot branch on t, y or p, because it is traced once for all lanes. Write np.where(condition, "
    "a, b) in place of `if`; &, | and ~ in place of `and`, `or` and `not`; and np.minimum or np.maximum in "
    "place of min and max. To compare an array that you built, build it with np.stack and not np.array"
)
_CONVERSION = (
    "a model cannot turn t, y or p into a plain number, because it is traced once for all lanes. Write np.exp "
    "in place of math.exp, and likewise for the other functions of `math`. To collect results, use a list "
    "or np.zeros_like(y) in place of np.zeros(n)"
)


def _arithmetic(operation: str, *, reflected: bool = False) -> Callable[["Scalar", Any], Any]:
    def method(self: "Scalar", other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        return self.apply(operation, other, self) if reflected else self.apply(operation, self, other)

    return method


def _through_numpy(ufunc: np.ufunc, *, reflected: bool = False) -> Callable[..., Any]:
    return lambda self, *other: ufunc(*other, self) if reflected else ufunc(self, *other)


class Scalar:
    """A number or a condition that depends on the time, the state or the parameters."""

    __slots__ = ("graph", "node")

    def __init__(self, graph: Graph, node: int) -> None:
        self.graph = graph
        self.node = node

    def apply(self, operation: str, *operands: Any) -> "Scalar":
        as_node = condition_of if operation in ("&&", "||", "!") else number_of
        return Scalar(self.graph, self.graph.apply(operation, *(as_node(self.graph, x) for x in operands)))

    def select(self, condition: Any, yes: Any, no: Any) -> "Scalar":
        graph = self.graph
        return Scalar(graph, graph.select(condition_of(graph, condition), number_of(graph, yes), number_of(graph, no)))

    __add__ = _arithmetic("+")
    __radd__ = _arithmetic("+", reflected=True)
    __sub__ = _arithmetic("-")
    __rsub__ = _arithmetic("-", reflected=True)
    __mul__ = _arithmetic("*")
    __rmul__ = _arithmetic("*", reflected=True)
    __truediv__ = _arithmetic("/")
    __rtruediv__ = _arithmetic("/", reflected=True)
    __pow__ = _arithmetic("pow")
    __rpow__ = _arithmetic("pow", reflected=True)
    __lt__ = _arithmetic("<")
    __gt__ = _arithmetic("<", reflected=True)
    __le__ = _arithmetic("<=")
    __ge__ = _arithmetic("<=", reflected=True)
    __eq__ = _arithmetic("==")
    __ne__ = _arithmetic("!=")
    __and__ = __rand__ = _arithmetic("&&")
    __or__ = __ror__ = _arithmetic("||")
    __xor__ = __rxor__ = _through_numpy(np.logical_xor)
    __mod__ = _through_numpy(np.remainder)
    __rmod__ = _through_numpy(np.remainder, reflected=True)
    __floordiv__ = _through_numpy(np.floor_divide)
    __rfloordiv__ = _through_numpy(np.floor_divide, reflected=True)

    def __neg__(self) -> "Scalar":
        return self.apply("negate", self)

    def __pos__(self) -> "Scalar":
        return self

    def __abs__(self) -> "Scalar":
        return self.apply("abs", self)

    def __invert__(self) -> "Scalar":
        return self.apply("!", self)

    def __bool__(self) -> NoReturn:
        raise TraceError(_BRANCH)

    def __float__(self) -> NoReturn:
        raise TraceError(_CONVERSION)

    __int__ = __index__ = __complex__ = __round__ = __float__

    def __repr__(self) -> str:
        return f"<traced value {self.node}>"

    def __getattr__(self, name: str) -> Any:
        """NumPy computes np.exp of an array of objects by calling each one's `exp`, and so on."""
        ufunc = vars(np).get(name)
        if not isinstance(ufunc, np.ufunc):
            raise AttributeError(f"a traced number has no attribute {name!r}")
        return lambda *others: ufunc(self, *others)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from .arrays import apply_ufunc  # It is built on this class.

        return apply_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        from .arrays import apply_function

        return apply_function(function, arguments, options)


_OPERANDS = (Scalar, float, int, numbers.Number, np.bool_)


def _node_of(graph: Graph, value: Any) -> int:
    if isinstance(value, Scalar):
        if value.graph is not graph:
            raise TraceError("a model used a value that it kept from an earlier call. Keep nothing between calls")
        return value.node
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return _node_of(graph, value.item())
    if not isinstance(value, float | numbers.Real | np.bool_):
        raise TraceError(f"a model computes with real numbers, but this one has a {type(value).__name__}")
    return graph.constant(float(value))


def number_of(graph: Graph, value: Any) -> int:
    """The node for a value in arithmetic, where a condition is 1 or 0."""
    node = _node_of(graph, value)
    return graph.select(node, graph.one, graph.zero) if graph.is_condition(node) else node


def condition_of(graph: Graph, value: Any) -> int:
    node = _node_of(graph, value)
    return node if graph.is_condition(node) else graph.apply("!=", node, graph.zero)
