import lanewise
import numpy as np
import pytest
import scipy.sparse
from test_linalg import DTYPES, assert_close, judge, random, well_conditioned


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("method", ["lu", "qr"])
def test_plain_and_transposed_solves(library, rng, dtype, method):
    a, b = well_conditioned(rng, (2, 3), 9, dtype), random(rng, (2, 3, 9), dtype)
    factors = lanewise.factor(library.put(a), method=method)
    assert library.get(factors.ok).tolist() == [[True] * 3] * 2
    assert_close(library.get(factors.solve(library.put(b))), judge(a, b), dtype)
    assert_close(library.get(factors.solve(library.put(b), transpose=True)), judge(a.mT, b), dtype)


def test_cholesky_flags_a_lane_that_is_not_definite(arrays, rng):
    root, b = well_conditioned(rng, (4,), 6), random(rng, (4, 6))
    a = root @ root.mT
    a[3] *= -1
    with pytest.warns(lanewise.LaneWarning, match="1 of 4"):
        factors = lanewise.factor(arrays.put(np.tril(a)), method="cholesky")
    x = arrays.get(factors.solve(arrays.put(b)))
    assert arrays.get(factors.ok).tolist() == [True, True, True, False]
    assert_close(x[:3], judge(a, b)[:3])
    assert np.isnan(x[3]).all()


@pytest.mark.parametrize("gamma", [0, 0.1, 0.1j, np.float32(0.25), np.array([0.1, 0.05, -0.1])])
@pytest.mark.parametrize("lanes_of_a", [(), (3,)])
@pytest.mark.parametrize("lanes_of_mass", [None, (), (3,)])
def test_the_shift_broadcasts(arrays, rng, gamma, lanes_of_a, lanes_of_mass):
    a, b = random(rng, (*lanes_of_a, 5, 5)), random(rng, (3, 5))
    mass = None if lanes_of_mass is None else well_conditioned(rng, lanes_of_mass, 5)
    shifted = (np.eye(5) if mass is None else mass) - np.asarray(gamma)[..., None, None] * a
    assert_close(arrays.get(lanewise.factor(arrays.put(a), gamma, mass).solve(b)), judge(shifted, b))


def test_the_factors_outlive_their_matrix(arrays, rng):
    a, b = well_conditioned(rng, (3,), 5), random(rng, (3, 5))
    given = arrays.put(a)
    factors = lanewise.factor(given, 0.5)
    given[...] = 0
    assert_close(arrays.get(factors.solve(b)), judge(np.eye(5) - 0.5 * a, b))


@pytest.mark.parametrize("kind", ["csr", "csc", "coo"])
def test_values_follow_the_patterns_own_order(library, rng, kind):
    n = 30
    chosen = rng.permutation(np.flatnonzero((rng.random((n, n)) < 0.1) | np.eye(n, dtype=bool)))
    pattern = scipy.sparse.coo_array((np.ones(len(chosen)), np.divmod(chosen, n)), (n, n)).asformat(kind)
    values, b = random(rng, (4, pattern.nnz)), random(rng, (4, n))
    dense = []
    for lane in values:
        pattern.data[:] = lane
        dense.append(np.eye(n) - 0.2 * pattern.toarray())
    factors = lanewise.factor(library.put(values), 0.2, pattern=pattern)
    assert_close(library.get(factors.solve(library.put(b))), judge(np.array(dense), b))
    assert_close(library.get(factors.solve(library.put(b), transpose=True)), judge(np.array(dense).mT, b))


def test_one_sparse_matrix_with_a_shift_for_each_lane(rng):
    a = scipy.sparse.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(20, 20))
    mass = scipy.sparse.diags_array([2.0, 0.5], offsets=[0, 3], shape=(20, 20))
    gamma, b = np.array([0.1, 1, 10]), random(rng, 20)
    expected = judge(mass.toarray() - gamma[:, None, None] * a.toarray(), b)
    assert_close(lanewise.factor(a, gamma, mass).solve(b), expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: lanewise.factor(np.eye(2), method="svd"), ValueError, "method is 'svd'"),
        (lambda: lanewise.factor(np.eye(2), mass=np.eye(2)), ValueError, "gamma is not"),
        (lambda: lanewise.factor(np.ones((3, 2, 2)), np.ones(4)), ValueError, "do not broadcast"),
        (lambda: lanewise.factor(np.eye(2), 1, np.eye(3)), ValueError, r"mass has shape \(3, 3\)"),
        (lambda: lanewise.factor(np.ones(3), pattern=np.eye(3)), TypeError, "scipy.sparse"),
        (lambda: lanewise.factor(np.ones(4), pattern=scipy.sparse.eye(3)), ValueError, r"expected \(..., 3\)"),
        (lambda: lanewise.factor(np.ones(3), 1, scipy.sparse.eye(3, k=1), scipy.sparse.eye(3)), ValueError, "outside"),
        (lambda: lanewise.factor(np.eye(2)).solve([1j, 0]), TypeError, "b is complex"),
    ],
)
def test_misuse_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
