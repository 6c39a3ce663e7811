"""Writes a traced model as C++. All that goes into the text is numbers and the graph's own operators."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .derivatives import TIME, differentiate
from .graph import FUNCTIONS, Graph
from .model import Model

Assignments = Sequence[tuple[str, int]]
"""Where each result goes, and its node."""

_LARGEST_PIVOTED = 6  # Without a pattern, such a model gets partial pivoting.
_MOST_INLINED = 600  # The stepper calls the slope in three places.
_NODES_IN_PART = 500  # A compiler's time grows faster than the length of a function.


def literal(value: float) -> str:
    if math.isfinite(value):
        return value.hex()
    return "kNotANumber" if math.isnan(value) else "kInfinity" if value > 0 else "-kInfinity"


def _expression(graph: Graph, number: int) -> str:
    operation, *details = graph.nodes[number]
    operands = [f"v{k}" for k in graph.operands(number)]
    if operation == "constant":
        return f"T(Real({literal(graph.constants[number])}))"
    if operation == "t":
        return "t"
    if not operands:
        return f"{operation}[{details[0]}]"
    if operation == "select" or operation in FUNCTIONS:
        return f"math::{operation}({', '.join(operands)})"
    if len(operands) == 1:
        return ("-" if operation == "negate" else operation) + operands[0]
    return f" {operation} ".join(operands)


def _statements(graph: Graph, assignments: Assignments) -> str:
    known: set[int] = set()
    lines = []
    for target, node in assignments:
        lines += [f"const auto v{k} = {_expression(graph, k)};" for k in graph.needed_for([node], known)]
        lines.append(f"{target} = v{node};")
    return "".join(f"    {line}\n" for line in lines)


def _preamble(real: str, *headers: str) -> str:
    return "".join(f"#include <lanewise/{header}>\n" for header in headers) + (
        "using namespace lanewise;\n"
        f"using Real = {real};\n"
        "#define kInfinity (Real(0x1p127) * Real(0x1p1000))\n"
        "#define kNotANumber (kInfinity - kInfinity)\n"
    )


@dataclass
class Linearisation:
    jacobian: dict[tuple[int, int], int]
    time_rates: list[int] | None
    """None if the model is autonomous."""
    pattern: list[tuple[int, int]]
    """Of the Jacobian and the mass together, by rows."""
    operations: int

    @staticmethod
    def of(model: Model) -> "Linearisation":
        rows = differentiate(model.graph, model.slopes)
        jacobian = {(i, j): row[j] for i, row in enumerate(rows) for j in sorted(row) if j != TIME}
        timed = any(TIME in row for row in rows)
        mass = [(i, i) for i in range(model.states)] if model.mass is None else [(i, j) for i, j, _ in model.mass]
        return Linearisation(
            jacobian,
            [row.get(TIME, model.graph.zero) for row in rows] if timed else None,
            sorted({*jacobian, *mass}),
            len(jacobian) + len(model.graph.needed_for([*model.slopes, *jacobian.values()], set())),
        )


def fused_source(model: Model, linearisation: Linearisation, real: str) -> str:
    """A module that exports the model to lanewise::ode::ModuleIntegrator."""

    def function(name: str, assignments: Assignments, output: str = "T* out") -> str:
        body = _statements(model.graph, assignments)
        inlining = (
            "__attribute__((noinline))" if name == "slope" and body.count("\n") > _MOST_INLINED else "LANEWISE_ANYWHERE"
        )
        head = f"template <class T> {inlining} static void {name}(T t, const T* y, const T* p, {output})"
        return f"  {head} {{\n{body}  }}\n"

    def vector(name: str, nodes: Sequence[int]) -> str:
        return function(name, [(f"out[{i}]", node) for i, node in enumerate(nodes)])

    n = model.states
    members = [
        f"  static constexpr int states = {n}, parameters = {model.parameters};\n",
        vector("slope", model.slopes),
        function(
            "jacobian", [(f"out({i}, {j})", node) for (i, j), node in linearisation.jacobian.items()], "auto& out"
        ),
    ]
    if linearisation.time_rates is None:
        members.append("  static constexpr bool autonomous = true;\n")
    else:
        members.append(vector("time_derivative", linearisation.time_rates))
    if n > _LARGEST_PIVOTED:
        members.append(
            "  static constexpr auto pattern = [] {\n"
            "    kernel::Pattern<states> made;\n"
            "    for (int i = 0; i < states; ++i) made.remove(i, i);\n"
            f"    const int entries[] = {{-1, {', '.join(str(i * n + j) for i, j in linearisation.pattern)}}};\n"
            "    for (const int k : entries) if (k >= 0) made.add(k / states, k % states);\n"
            "    return made;\n"
            "  }();\n"
        )
    if model.mass is not None:
        cases = "".join(f"      case {i * n + j}: return {literal(value)};\n" for i, j, value in model.mass)
        members.append(
            "  LANEWISE_ANYWHERE static constexpr double mass(int row, int column) {\n"
            f"    switch (row * states + column) {{\n{cases}      default: return 0;\n    }}\n  }}\n"
        )
    if model.events:
        events = ", ".join(f"{{ode::Direction({e.direction}), bool({e.terminal:d})}}" for e in model.events)
        members.append(f"  static constexpr ode::Event events[] = {{{events}}};\n")
        members.append(vector("event_values", [event.node for event in model.events]))
    return (
        _preamble(real, "ode/export_model.hpp")
        + f"struct Model {{\n{''.join(members)}}};\nLANEWISE_EXPORT_MODEL(Model, Real)\n"
    )


def _parts(graph: Graph, assignments: Assignments) -> Iterator[Assignments]:
    """Each part repeats what it shares with the others, so it is at least twice as long as its first result."""
    start = 0
    while start < len(assignments):
        known: set[int] = set()
        limit = max(_NODES_IN_PART, 2 * len(graph.needed_for([assignments[start][1]], known)))
        end = start + 1
        while end < len(assignments) and len(known) + end - start < limit:
            graph.needed_for([assignments[end][1]], known)
            end += 1
        yield assignments[start:end]
        start = end


def staged_source(
    model: Model, linearisation: Linearisation, places: Mapping[tuple[int, int], int], real: str
) -> tuple[str, dict[str, int]]:
    """A module of callbacks for the staged driver, and how many parts each has. `places` numbers the entries."""
    callbacks = {
        "slope": dict(enumerate(model.slopes)),
        "jacobian": {places[entry]: node for entry, node in linearisation.jacobian.items()},
        "time_derivative": dict(enumerate(linearisation.time_rates or ())),
        "event_values": {k: event.node for k, event in enumerate(model.events)},
    }
    source = _preamble(real, "kernel/math.hpp", "python/callback.hpp") + "using T = Real;\n"
    counts = {}
    for name, nodes in callbacks.items():
        if not nodes and name != "jacobian":
            continue
        parts = list(_parts(model.graph, [(f"out[{k}]", node) for k, node in nodes.items()]))
        counts[name] = max(len(parts), 1)
        for k, part in enumerate(parts):
            source += (
                f"__attribute__((noinline)) static void {name}_{k}(T t, const T* __restrict__ y, "
                f"Batch<const T>::Lane p, T* __restrict__ out) {{\n{_statements(model.graph, part)}}}\n"
            )
        cases = "".join(f"    case {k}: return {name}_{k}(t, y, p, out);\n" for k in range(len(parts)))
        source += (
            f"static void {name}(int part, T t, const T* y, Batch<const T>::Lane p, T* out) {{\n"
            f"  switch (part) {{\n{cases}  }}\n}}\n"
            f"LANEWISE_EXPORT_IN_PARTS({name}, T, {counts[name]})\n"
        )
    return source, counts
