"""Calls a user's functions once, with traced arguments."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .arrays import Traced
from .graph import Graph, Node
from .scalar import Scalar, TraceError, number_of

Function = Callable[..., Any]


@dataclass(frozen=True)
class Event:
    node: int
    direction: int
    terminal: bool


@dataclass(frozen=True)
class Model:
    """Two models are equal if they compute the same. It holds only numbers, and nothing that the user named."""

    graph: Graph = field(compare=False)
    nodes: tuple[Node, ...]
    parameters: int
    slopes: tuple[int, ...]
    events: tuple[Event, ...]
    mass: tuple[tuple[int, int, float], ...] | None
    """The row, column and value of each entry that is not zero."""

    @property
    def states(self) -> int:
        return len(self.slopes)


def trace(
    fun: Function,
    events: Sequence[Function],
    states: int,
    parameters: int | None,
    mass: tuple[tuple[int, int, float], ...] | None,
) -> Model:
    """`parameters` is None if the caller gave none."""
    graph = Graph()
    slopes = _call(graph, fun, "fun", states, parameters)
    if slopes.shape != (states,) and (slopes.ndim > 0 or states != 1):
        raise ValueError(
            f"fun returned shape {slopes.shape}, expected ({states},) as y has. It is written for one lane. To give "
            "each lane its own y0 or params, pass them with two axes: (lanes, states) and (lanes, parameters)"
        )
    slope_nodes = tuple(number_of(graph, slope) for slope in slopes.flat)
    traced_events = tuple(_trace_event(graph, g, f"events[{k}]", states, parameters) for k, g in enumerate(events))
    return Model(graph, tuple(graph.nodes), parameters or 0, slope_nodes, traced_events, mass)


def _trace_event(graph: Graph, event: Function, name: str, states: int, parameters: int | None) -> Event:
    value = _call(graph, event, name, states, parameters)
    if value.size != 1:
        raise ValueError(f"{name} returned shape {value.shape}, expected one number")
    if isinstance(value.item(), Scalar) and graph.is_condition(value.item().node):
        raise ValueError(f"{name} returned a condition, expected a number that crosses zero: write a - b for a > b")
    terminal = getattr(event, "terminal", False)
    if terminal not in (False, True):
        raise ValueError(f"{name}.terminal is {terminal!r}, expected True or False")
    direction = getattr(event, "direction", 0)
    if not isinstance(direction, int | float | np.number) or np.isnan(direction):
        raise ValueError(f"{name}.direction is {direction!r}, expected -1, 0 or 1")
    return Event(number_of(graph, value.item()), int(np.sign(direction)), bool(terminal))


def _call(graph: Graph, function: Function, name: str, states: int, parameters: int | None) -> Any:
    def leaves(kind: str, count: int) -> Any:
        return np.array([Scalar(graph, graph.leaf(kind, k)) for k in range(count)], object).view(Traced)

    if not callable(function):
        raise TypeError(f"{name} is a {type(function).__name__}, expected a function of (t, y, p)")
    arguments = [Scalar(graph, graph.leaf("t")), leaves("y", states)]
    if parameters is not None or not _takes_two(function):
        arguments.append(leaves("p", parameters or 0))
    try:
        result = function(*arguments)
    except IndexError as error:
        raise IndexError(f"{error}: {name} is given a y of {states} and a p of {parameters or 0} entries") from error
    except (TypeError, ValueError) as error:
        raise _explained(error) from error.__cause__
    if result is None:
        raise ValueError(f"{name} returned None. Return its values, in a list or an array")
    return np.asarray(result, dtype=object)


def _takes_two(function: Function) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    return True


def _explained(error: Exception) -> Exception:
    """Other libraries word these in terms of their own, and do not say what to write."""
    if isinstance(error.__cause__, TraceError):
        return error.__cause__
    if "loop of ufunc does not support" in str(error):
        return TraceError("a model's array mixes constants with t, y or p. Build it with np.stack and not np.array")
    if "as an abstract array" in str(error) or "must be Tensor" in str(error):
        return TraceError("a model called a function of JAX or PyTorch. Write it with NumPy's, whatever the arrays are")
    if "dtype('O')" in str(error) or "not supported for the input types" in str(error):
        return TraceError(
            f"a model called a routine that takes only plain numbers ({error}). Write it with NumPy's elementwise "
            "functions and dense matrices, whose zeros cost nothing"
        )
    return error
