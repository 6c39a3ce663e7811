"""The expression graph. A node is known by its number, and its operands have smaller ones."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Node = tuple[Any, ...]
"""An operation and its operands. A leaf has an index instead, or a constant's value in hexadecimal."""

LEAVES = frozenset({"constant", "t", "y", "p"})

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "cbrt": np.cbrt,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "erf": math.erf,
    "floor": np.floor,
    "pow": np.power,
}
"""Those of lanewise::math, and how to evaluate each for constants."""

CONDITIONS: dict[str, Callable[..., Any]] = {
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "&&": np.logical_and,
    "||": np.logical_or,
    "!": np.logical_not,
}

EVALUATE = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "negate": np.negative}
EVALUATE |= FUNCTIONS | CONDITIONS  # type: ignore[arg-type]


class Graph:
    """Equal expressions share a node, and constant ones are evaluated at once."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.constants: dict[int, float] = {}
        self._numbers: dict[Node, int] = {}
        self.zero = self.constant(0.0)
        self.one = self.constant(1.0)

    def leaf(self, kind: str, index: int = 0) -> int:
        return self._add((kind, index))

    def constant(self, value: float) -> int:
        number = self._add(("constant", value.hex()))
        self.constants[number] = value
        return number

    def apply(self, operation: str, *operands: int) -> int:
        if all(operand in self.constants for operand in operands):
            with np.errstate(all="ignore"):
                return self.constant(float(EVALUATE[operation](*(self.constants[k] for k in operands))))
        simpler = self._simplify(operation, *operands)
        return self._add((operation, *operands)) if simpler is None else simpler

    def select(self, condition: int, yes: int, no: int) -> int:
        if condition in self.constants:
            return yes if self.constants[condition] else no
        return yes if yes == no else self._add(("select", condition, yes, no))

    def is_condition(self, number: int) -> bool:
        return self.nodes[number][0] in CONDITIONS

    def operands(self, number: int) -> tuple[int, ...]:
        node = self.nodes[number]
        return () if node[0] in LEAVES else node[1:]

    def needed_for(self, outputs: Iterable[int], known: set[int]) -> list[int]:
        """The nodes that are not `known` yet, and become so. Each comes shortly before its first use."""
        order = []
        for output in outputs:
            stack = [(output, False)]
            while stack:
                number, has_operands = stack.pop()
                if has_operands:
                    order.append(number)
                elif number not in known:
                    known.add(number)
                    stack.append((number, True))
                    stack.extend((operand, False) for operand in reversed(self.operands(number)))
        return order

    def _add(self, node: Node) -> int:
        number = self._numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
        return number

    def _simplify(self, operation: str, a: int, b: int = -1) -> int | None:
        """A product with a constant zero is dropped, which keeps a product with a sparse matrix sparse."""
        left, right = self.constants.get(a), self.constants.get(b)
        match operation:
            case "+" if left == 0:
                return b
            case "+" | "-" if right == 0:
                return a
            case "-" if left == 0:
                return self.apply("negate", b)
            case "*" if left == 0 or right == 0:
                return self.zero
            case "*" if right is not None:
                return self.apply("*", b, a)
            case "*" if left == 1:
                return b
            case "*" if left == -1:
                return self.apply("negate", b)
            case "/" if right == 1:
                return a
            case "negate" if self.nodes[a][0] == "negate":
                return self.operands(a)[0]
            case "&&" | "||" if right is not None:
                return self.apply(operation, b, a)
            case "&&" if left is not None:
                return b if left else self.zero
            case "||" if left is not None:
                return self.one if left else b
            case "pow" if right == 0.5:
                return self.apply("sqrt", a)
            case "pow" if right is not None and right.is_integer() and abs(right) <= 16:
                return self._whole_power(a, int(right))
        return None

    def _whole_power(self, base: int, exponent: int) -> int:
        if exponent < 0:
            return self.apply("/", self.one, self._whole_power(base, -exponent))
        if exponent == 0:
            return self.one
        root = self._whole_power(base, exponent // 2)
        square = self.apply("*", root, root)
        return self.apply("*", square, base) if exponent % 2 else square
