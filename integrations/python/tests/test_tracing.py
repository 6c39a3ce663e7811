import math

import jax
import jax.numpy as jnp
import lanewise
import numpy as np
import pytest
import scipy.special
from lanewise._tracing.derivatives import TIME, differentiate
from lanewise._tracing.graph import EVALUATE
from lanewise._tracing.model import trace
from lanewise._tracing.source import Linearisation, fused_source
from numpy.testing import assert_allclose

MATRIX = np.array([[1.0, 0, 2], [0, 0, 3], [4, 5, 0]])
UNARY = [
    "abs",
    "sqrt",
    "cbrt",
    "exp",
    "expm1",
    "log",
    "log1p",
    "log10",
    "log2",
    "exp2",
    "sin",
    "cos",
    "tan",
    "arcsin",
    "arccos",
    "arctan",
    "sinh",
    "cosh",
    "tanh",
    "arcsinh",
    "arctanh",
    "square",
    "reciprocal",
    "negative",
    "floor",
    "ceil",
    "sign",
    "deg2rad",
]
BINARY = [
    "power",
    "minimum",
    "maximum",
    "fmin",
    "fmax",
    "hypot",
    "arctan2",
    "logaddexp",
    "remainder",
    "copysign",
    "heaviside",
]

# Each is written for NumPy and for JAX alike.
MODELS = {
    **{name: lambda xp, t, y, name=name: getattr(xp, name)(y * t) for name in UNARY},
    **{name: lambda xp, t, y, name=name: getattr(xp, name)(y, t - y[::-1]) for name in BINARY},
    "arccosh": lambda xp, t, y: xp.arccosh(1 + y),
    "powers": lambda xp, t, y: y**3 + y**-2 + y**0.5 + y**1.7 + 2**y + y**0,
    "where": lambda xp, t, y: xp.where((y > 0.4) & ~(y > 0.8) | (t < 0), y * y, -t),
    "untaken branch": lambda xp, t, y: xp.where(y > 0, y, 7.0) + xp.clip(y, 0.3, 0.6),
    "condition as a number": lambda xp, t, y: (y > 0.4) * y,
    "matrix": lambda xp, t, y: MATRIX @ y + y @ MATRIX + xp.dot(MATRIX, y * y),
    "sums": lambda xp, t, y: y * y.sum() + xp.prod(y) + xp.cumsum(y) + xp.mean(y) + y.max() + xp.min(y),
    "norm": lambda xp, t, y: y / xp.linalg.norm(y),
    "joins": lambda xp, t, y: xp.concatenate([xp.diff(y), y[:1]]) + xp.roll(y, 1) + xp.stack([t, y[0], y[0] * t]),
    "outer": lambda xp, t, y: xp.outer(y, y).T.sum(axis=0) + xp.cross(y, MATRIX[0]),
    "einsum": lambda xp, t, y: xp.einsum("ij,j->i", MATRIX, y),
    "interp": lambda xp, t, y: y * xp.interp(t, np.array([0, 0.5, 1]), np.array([1.0, 3, 2])),
    "polyval": lambda xp, t, y: xp.polyval(np.array([1.0, 2, 3]), y),
    "plain array": lambda xp, t, y: xp.exp(xp.array([y[1], t, y[0]])),
    "special": lambda xp, t, y: (scipy if xp is np else jax.scipy).special.erf(y),
}


def evaluate(graph, t, y):
    values = []
    for number, (operation, *details) in enumerate(graph.nodes):
        operands = [values[k] for k in graph.operands(number)]
        if operands:
            values.append({**EVALUATE, "select": np.where}[operation](*operands))
        else:
            values.append(
                graph.constants[number] if operation == "constant" else t if operation == "t" else y[details[0]]
            )
    return values


@pytest.mark.parametrize("name", MODELS)
def test_values_agree_with_numpy_and_derivatives_with_jax(name):
    t, y, function = 0.7, np.array([0.25, 0.55, 0.9]), MODELS[name]
    model = trace(lambda t, y: function(np, t, y), (), 3, None, None)
    rows = differentiate(model.graph, model.slopes)
    with np.errstate(all="ignore"):
        values = evaluate(model.graph, t, y)
    assert_allclose([values[k] for k in model.slopes], function(np, t, y), rtol=1e-13)
    by_time, by_states = jax.jacfwd(lambda t, y: function(jnp, t, y), (0, 1))(t, y)
    found = [[values[row.get(k, model.graph.zero)] for k in (0, 1, 2, TIME)] for row in rows]
    assert_allclose(found, np.column_stack([by_states, by_time]), rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("driver", ["fused", "staged"])
def test_every_operation_compiles_to_what_numpy_computes(device, driver):
    def terms(t, y):
        return sum(np.sum(function(np, t, y)) / (k + 1) for k, function in enumerate(MODELS.values()))

    params = np.array([0.7, 0.25, 0.55, 0.9])
    found = lanewise.solve_ivp(lambda t, y, p: terms(p[0], p[1:]), (0, 1), [0], params, device=device, driver=driver)
    assert_allclose(found.y_end, terms(params[0], params[1:]), rtol=1e-12)


def test_the_zeros_of_a_matrix_are_not_in_the_pattern():
    model = trace(lambda t, y: MATRIX @ y, (), 3, None, None)
    assert sorted(Linearisation.of(model).jacobian) == list(zip(*np.nonzero(MATRIX), strict=True))


def test_a_root_of_zero_does_not_spoil_the_jacobian():
    found = lanewise.solve_ivp(lambda t, y: [1, np.sqrt(y[0]) + y[0] ** 1.5], (0, 1), [0, 0], driver="staged")
    assert_allclose(found.y_end, [[1, 2 / 3 + 0.4]], rtol=1e-4)


def test_no_text_of_the_users_reaches_the_source():
    class Number(float):
        def hex(self):
            return "injected"

        __str__ = __repr__ = __format__ = lambda self, *_: "injected"

    def injected(t, y):
        """injected"""
        return Number(2) * y

    injected.terminal = Number(1)
    model = trace(injected, [injected], 1, None, None)
    assert "injected" not in fused_source(model, Linearisation.of(model), "double")


def fill_zeros(t, y):
    f = np.zeros(2)
    f[0] = y[1]
    return f


def clip_by_index(t, y):
    y[y < 0] = 0
    return y


@pytest.mark.parametrize(
    ("fun", "error", "message"),
    [
        (lambda t, y: y if y[0] > 0 else -y, lanewise.TraceError, "np.where"),
        (lambda t, y: [max(y[0], 0), 0], lanewise.TraceError, "np.maximum"),
        (lambda t, y: [math.exp(y[0]), 0], lanewise.TraceError, "np.exp in place of math.exp"),
        (fill_zeros, lanewise.TraceError, r"np.zeros_like\(y\)"),
        (clip_by_index, lanewise.TraceError, "cannot index"),
        (lambda t, y: scipy.special.gamma(y), lanewise.TraceError, "gamma cannot be traced"),
        (lambda t, y: np.linalg.solve(np.eye(2), y), lanewise.TraceError, "only plain numbers"),
        (lambda t, y: jnp.exp(y), lanewise.TraceError, "NumPy"),
        (lambda t, y: y * 1j, lanewise.TraceError, "real numbers"),
        (lambda t, y: ["y[1]", 0], lanewise.TraceError, "has a str"),
        (lambda t, y: [y[0]], ValueError, r"shape \(1,\), expected \(2,\)"),
        (lambda t, y: None, ValueError, "returned None"),
        (lambda t, y, p: y * p[0], IndexError, "a p of 0 entries"),
    ],
)
def test_what_cannot_be_traced_says_what_to_write(fun, error, message):
    with pytest.raises(error, match=message):
        lanewise.solve_ivp(fun, (0, 1), [1, 1])
