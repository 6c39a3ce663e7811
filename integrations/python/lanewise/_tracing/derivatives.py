"""Sparse forward differentiation of a graph: each node keeps a derivative for the leaves that it depends on."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .graph import Graph
from .scalar import Scalar, number_of

TIME = -1
"""Stands for t among the numbers of the states."""

# In terms of the argument and the result. As in C++, a root's infinite slope at zero is taken as zero, so that
# a species which is absent does not make the whole Jacobian infinite.
_SLOPES: dict[str, Callable[[Scalar, Scalar], Any]] = {
    "negate": lambda x, r: -1,
    "abs": lambda x, r: x.select(x < 0, -1, 1),
    "sqrt": lambda x, r: r.select(r == 0, 0, 0.5 / r),
    "cbrt": lambda x, r: r.select(r == 0, 0, 1 / (3 * r * r)),
    "exp": lambda x, r: r,
    "expm1": lambda x, r: r + 1,
    "log": lambda x, r: 1 / x,
    "log1p": lambda x, r: 1 / (1 + x),
    "log10": lambda x, r: math.log10(math.e) / x,
    "sin": lambda x, r: x.cos(),
    "cos": lambda x, r: -x.sin(),
    "tan": lambda x, r: 1 + r * r,
    "asin": lambda x, r: 1 / (1 - x * x).sqrt(),
    "acos": lambda x, r: -1 / (1 - x * x).sqrt(),
    "atan": lambda x, r: 1 / (1 + x * x),
    "sinh": lambda x, r: x.cosh(),
    "cosh": lambda x, r: x.sinh(),
    "tanh": lambda x, r: 1 - r * r,
    "asinh": lambda x, r: 1 / (x * x + 1).sqrt(),
    "acosh": lambda x, r: 1 / (x * x - 1).sqrt(),
    "atanh": lambda x, r: 1 / (1 - x * x),
    "erf": lambda x, r: 2 / math.sqrt(math.pi) * (-x * x).exp(),
    "floor": lambda x, r: 0,
}


def _partials(operation: str, result: Scalar, a: Scalar, b: Scalar | None = None) -> tuple[Any, ...]:
    if b is None:
        return (_SLOPES[operation](a, result),)
    match operation:
        case "+":
            return 1, 1
        case "-":
            return 1, -1
        case "*":
            return b, a
        case "/":
            return 1 / b, -result * (1 / b)
    by_base = a.select(a == 0, b == 1, b * result / a)
    return by_base, a.select(result == 0, 0, result * np.log(a))


def differentiate(graph: Graph, outputs: Sequence[int]) -> list[dict[int, int]]:
    """For each output, its derivatives by the states and by TIME. Those that are always zero are left out."""
    derivatives: dict[int, dict[int, int]] = {}
    for number in graph.needed_for(outputs, set()):
        operation, *details = graph.nodes[number]
        operands = graph.operands(number)
        found: dict[int, int] = {}
        if operation in ("t", "y"):
            found = {TIME if operation == "t" else details[0]: graph.one}
        elif operation == "select":
            yes, no = derivatives[operands[1]], derivatives[operands[2]]
            found = {k: graph.select(operands[0], yes.get(k, graph.zero), no.get(k, graph.zero)) for k in yes | no}
        elif not graph.is_condition(number) and any(derivatives[operand] for operand in operands):
            partials = _partials(operation, *(Scalar(graph, k) for k in (number, *operands)))
            for operand, partial in zip(operands, partials, strict=True):
                _add_chain(graph, found, number_of(graph, partial), derivatives[operand])
        derivatives[number] = found
    return [{k: node for k, node in derivatives[output].items() if node != graph.zero} for output in outputs]


def _add_chain(graph: Graph, total: dict[int, int], partial: int, inner: dict[int, int]) -> None:
    if partial == graph.one and not total:  # Long sums would otherwise take a time that grows with their square.
        total.update(inner)
        return
    for k, node in inner.items():
        total[k] = graph.apply("+", total.get(k, graph.zero), graph.apply("*", partial, node))
