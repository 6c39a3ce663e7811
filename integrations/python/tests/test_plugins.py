import subprocess
import sys

import diffrax
import jax
import jax.numpy as jnp
import lanewise
import lanewise.jax
import lineax
import numpy as np
import optimistix
import problems
import pytest
from conftest import Library, on_gpu
from numpy.testing import assert_allclose
from test_linalg import DTYPES, assert_close, judge, random, well_conditioned


@pytest.fixture
def on_device(device):
    with jax.default_device(jax.devices("gpu" if device == "cuda" else "cpu")[0]):
        yield


def through_lineax(a, b, **options):
    return lineax.linear_solve(lineax.MatrixLinearOperator(a), b, lanewise.jax.LU(), **options).value


def test_importing_needs_no_framework():
    program = "import sys, lanewise; print({'jax', 'torch', 'cupy', 'scipy', 'cantera', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("solve", [through_lineax, lanewise.solve])
@pytest.mark.parametrize("dtype", DTYPES)
def test_under_jit_and_vmap(on_device, rng, solve, dtype):
    a, b = well_conditioned(rng, (2, 3), 5, dtype), random(rng, (3, 5), dtype)
    assert_close(np.asarray(jax.jit(jax.vmap(jax.vmap(solve), (0, None)))(a, b)), judge(a, b), dtype)


@pytest.mark.parametrize("solve", [through_lineax, lanewise.solve])
@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("derivative", [jax.grad, lambda f, k: jax.grad(lambda *x: abs(jax.grad(f)(*x)).sum(), k)])
def test_derivatives_agree_with_jaxs_own(on_device, rng, solve, dtype, derivative):
    a, b = well_conditioned(rng, (3,), 4, dtype), random(rng, (3, 4), dtype)
    found, expected = (
        jax.jit(jax.vmap(derivative(lambda a, b, f=f: jnp.sum(abs(f(a, b)) ** 3), (0, 1))))(a, b)
        for f in (solve, jnp.linalg.solve)
    )
    for one, other in zip(found, expected, strict=True):
        assert_allclose(one, other, rtol=1e-9)


def test_lineax_reports_a_singular_lane(on_device):
    def solve(a):
        return lineax.linear_solve(lineax.MatrixLinearOperator(a), jnp.ones(2), lanewise.jax.LU(), throw=False)

    found = jax.vmap(solve)(jnp.stack([jnp.eye(2), jnp.ones((2, 2))]))
    assert (found.result == lineax.RESULTS.successful).tolist() == [True, False]


def test_optimistix_finds_roots_of_a_tree(on_device):
    def root(c):
        newton = optimistix.Newton(1e-12, 1e-12, linear_solver=lanewise.jax.LU())

        def equations(y, _):
            return y["a"] ** 2 - c, y["b"] - y["a"]

        return optimistix.root_find(equations, newton, {"a": jnp.array(1.0), "b": jnp.zeros(2)}).value["b"][1]

    assert_allclose(jax.vmap(jax.value_and_grad(root))(jnp.array([4.0, 16])), [[2, 4], [0.25, 0.125]], rtol=1e-10)


def test_diffrax_integrates_pollu(on_device):
    def end(rates):
        chord = diffrax.VeryChord(1e-7, 1e-12, linear_solver=lanewise.jax.LU())
        return diffrax.diffeqsolve(
            diffrax.ODETerm(lambda t, y, p: problems.pollu(t, y, p, jnp)),
            diffrax.Kvaerno5(root_finder=chord),
            *(0.0, 60.0, None, problems.POLLU_START, rates),
            stepsize_controller=diffrax.PIDController(1e-7, 1e-12),
        ).ys[0]

    assert_allclose(jax.vmap(end)(np.stack([problems.POLLU_RATES] * 2))[1], problems.POLLU_END, rtol=1e-5, atol=1e-11)


@pytest.mark.parametrize("name", ["torch", on_gpu("torch-gpu")])
@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize(("lanes", "shape_of_b"), [((2,), (2, 3)), ((), (3, 2)), ((2, 1), (1, 2, 3, 2)), ((2,), (3,))])
def test_torch_derivatives_agree_with_differences(name, rng, dtype, lanes, shape_of_b):
    library = Library(name)
    autograd = library.module.autograd
    given = [
        library.put(x).requires_grad_()
        for x in (well_conditioned(rng, lanes, 3, dtype), random(rng, shape_of_b, dtype))
    ]
    assert autograd.gradcheck(lanewise.solve, given, check_forward_ad=True, fast_mode=True)
    assert autograd.gradgradcheck(lanewise.solve, given, fast_mode=True)
    with pytest.raises(TypeError, match="detach"):
        lanewise.inv(given[0])
