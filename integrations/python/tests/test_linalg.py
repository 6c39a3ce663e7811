import threading
import time

import lanewise
import numpy as np
import pytest
import scipy.linalg
from conftest import Library
from numpy.testing import assert_allclose, assert_array_equal

DTYPES = [np.float64, np.float32, np.complex128, np.complex64]


def random(rng, shape, dtype=np.float64):
    values = rng.standard_normal(shape)
    return (values + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def well_conditioned(rng, lanes, n, dtype=np.float64):
    """The large entries are off the diagonal, so that the pivots matter."""
    return (random(rng, (*lanes, n, n), dtype) + 3 * n**0.5 * np.roll(np.eye(n), 1, 0)).astype(dtype)


def judge(a, b):
    return np.linalg.solve(a.astype(complex), b[..., None].astype(complex))[..., 0]


def assert_close(found, expected, dtype=np.float64):
    assert found.shape == expected.shape
    assert_allclose(found, expected, rtol=0, atol=300 * np.finfo(dtype).eps * np.abs(expected).max(initial=0))


@pytest.mark.parametrize("dtype", DTYPES)
def test_solve_at_every_size(arrays, rng, dtype):
    for n in [*range(1, 35), 40, 41, 48, 49, 56, 57, 64, 65, 170]:
        a, b = well_conditioned(rng, (37,), n, dtype), random(rng, (37, n), dtype)
        x = arrays.get(lanewise.solve(arrays.put(a), arrays.put(b)))
        assert x.dtype == dtype
        assert_close(x, judge(a, b), dtype)


@pytest.mark.parametrize("n", [2, 5, 13, 33, 70])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_solve_does_not_depend_on_the_scale(arrays, rng, n, scale):
    a, b = well_conditioned(rng, (9,), n), random(rng, (9, n))
    columns = 10.0 ** rng.integers(-30, 30, n)
    x = arrays.get(lanewise.solve(arrays.put(a * scale * columns), arrays.put(b * scale)))
    assert_close(x * columns, judge(a, b))


def test_many_lanes_on_all_threads(arrays, rng):
    for n, lanes in ((6, 50_001), (70, 301)):
        a, b = well_conditioned(rng, (lanes,), n), random(rng, (lanes, n))
        assert_close(arrays.get(lanewise.solve(arrays.put(a), arrays.put(b))), judge(a, b))


@pytest.mark.parametrize(
    ("lanes", "shape_of_b", "holds_vectors"),
    [
        ((), (4,), True),
        ((), (4, 3), False),
        ((), (4, 4), False),
        ((), (700, 4), True),
        ((5,), (4,), True),
        ((4,), (4, 4), True),
        ((4,), (4, 4, 4), False),
        ((5,), (4, 2), False),
        ((2, 5), (5, 4), True),
        ((2, 1), (3, 4, 2), False),
        ((1, 5), (3, 1, 4), True),
        ((0,), (0, 4), True),
        ((3,), (3, 4, 0), False),
    ],
)
def test_solve_broadcasts(library, rng, lanes, shape_of_b, holds_vectors):
    a, b = well_conditioned(rng, lanes, 4), random(rng, shape_of_b)
    expected = judge(a, b) if holds_vectors else np.linalg.solve(a, b)
    assert_close(library.get(lanewise.solve(library.put(a), library.put(b))), expected)
    assert_close(library.get(lanewise.factor(library.put(a)).solve(library.put(b))), expected)


@pytest.mark.parametrize("n", [5, 70])
def test_any_strides_and_the_inputs_stay(library, rng, n):
    whole, sides = well_conditioned(rng, (12,), n), random(rng, (n, 12))
    a, b = library.put(whole), library.put(sides)
    views = [lambda a, b: (a[::2].mT, b.T[1::2])]
    if library.name != "torch":
        views.append(lambda a, b: (a[::-1, ::-1, ::-1], b.T[::-1, ::-1]))
    for view in views:
        matrices = view(whole, sides)[0]
        assert_close(library.get(lanewise.solve(*view(a, b))), judge(*view(whole, sides)))
        assert_close(library.get(lanewise.inv(view(a, b)[0])), np.linalg.inv(matrices))
    assert_array_equal(library.get(a), whole)
    assert_array_equal(library.get(b), sides)


def test_lists_integers_and_odd_memory_are_converted():
    assert_allclose(lanewise.solve([[2, 0], [1, 4]], [2, 9]), [1, 2])
    assert lanewise.solve(np.eye(2, dtype=np.float32), [1, 2]).dtype == np.float32
    assert lanewise.solve(np.eye(2, dtype=np.float32), np.arange(2)).dtype == np.float64
    assert_allclose(lanewise.solve(np.eye(2, dtype=">f8"), [1j, 2]), [1j, 2])
    packed = np.zeros((2, 2), [("pad", "u1"), ("value", "f8")])
    packed["value"] = [[2, 0], [0, 4]]
    assert_allclose(lanewise.inv(packed["value"]), [[0.5, 0], [0, 0.25]])
    assert_allclose(lanewise.solve(np.broadcast_to(2 * np.eye(2), (3, 2, 2)), [2, 4]), [[1, 2]] * 3)


def test_b_is_overwritten_on_request(arrays, rng):
    for n in (3, 40, 70):
        a, b = well_conditioned(rng, (6,), n), random(rng, (6, n))
        given = arrays.put(b)
        assert lanewise.solve(arrays.put(a), given, overwrite_b=True) is given
        assert_close(arrays.get(given), judge(a, b))


@pytest.mark.parametrize("n", [3, 20, 50, 70])
def test_a_failed_lane_is_nan_with_one_warning(library, rng, n):
    a, b = well_conditioned(rng, (8,), n), random(rng, (8, n))
    good = judge(a, b)
    a[2, :, 1], a[5, 0, 0] = 0, np.inf
    with pytest.warns(lanewise.LaneWarning, match="2 of 8 lanes failed.*lane 2: singular") as caught:
        x = library.get(lanewise.solve(library.put(a), library.put(b)))
    assert [warning.filename for warning in caught] == [__file__]
    assert np.isnan(x[[2, 5]]).all()
    assert_close(np.delete(x, [2, 5], 0), np.delete(good, [2, 5], 0))
    assert_array_equal(library.get(lanewise.solve(library.put(a), library.put(b), check=False)), x)


@pytest.mark.parametrize("shape", [(4, 4), (5, 3), (3, 5)])
def test_a_nan_stays_in_its_lane_in_every_function(arrays, rng, shape):
    a = random(rng, (3, *shape))
    a[1, -1, -1] = np.nan
    functions = [lanewise.qr, lambda a: [lanewise.lstsq(a, np.ones(shape[0]))]]
    if shape[0] == shape[1]:
        functions += [lanewise.eigh, lambda a: [lanewise.inv(a)]]
    for function in functions:
        with pytest.warns(lanewise.LaneWarning, match="1 of 3 lanes.*lane 1") as caught:
            results = [arrays.get(result) for result in function(arrays.put(a))]
        assert len(caught) == 1
        assert all(np.isnan(x[1]).any() and np.isfinite(x[[0, 2]]).all() for x in results)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(6, 6), (9, 4), (4, 9), (1, 1), (3, 0), (0, 3)])
def test_qr_has_numpys_shapes(library, rng, dtype, shape):
    a = random(rng, (2, 3, *shape), dtype)
    for mode in ("reduced", "complete"):
        q, r = map(library.get, lanewise.qr(library.put(a), mode))
        expected = np.linalg.qr(a, mode)
        assert (q.shape, r.shape, q.dtype) == (expected.Q.shape, expected.R.shape, dtype)
        assert_close(q @ r, a, dtype)
        assert_close(q.conj().mT @ q, expected.Q.conj().mT @ expected.Q, dtype)
        assert_array_equal(r, np.triu(r))
    assert_close(abs(library.get(lanewise.qr(library.put(a), "r"))), abs(np.linalg.qr(a, "r")), dtype)


def test_qr_of_a_deficient_matrix_is_no_failure(arrays):
    a = np.stack([np.ones((5, 3)), np.zeros((5, 3))])
    q, r = map(arrays.get, lanewise.qr(arrays.put(a)))
    assert_close(q @ r, a)
    assert_close(q.mT @ q, np.stack([np.eye(3)] * 2))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(12, 4), (4, 12)])
def test_lstsq(library, rng, dtype, shape):
    a, b = random(rng, (3, *shape), dtype), random(rng, (3, shape[0], 2), dtype)
    expected = np.linalg.pinv(a.astype(complex)) @ b
    assert_close(library.get(lanewise.lstsq(library.put(a), library.put(b))), expected, dtype)
    assert_close(library.get(lanewise.lstsq(library.put(a), library.put(b[..., 0]))), expected[..., 0], dtype)


@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
def test_lstsq_fails_without_full_rank(arrays, shape):
    with pytest.warns(lanewise.LaneWarning, match="rank"):
        assert np.isnan(arrays.get(lanewise.lstsq(arrays.put(np.ones(shape)), np.ones(shape[0])))).all()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("triangle", "LU")
def test_eigh_reads_one_triangle(library, rng, dtype, triangle):
    a = random(rng, (4, 7, 7), dtype)
    values, vectors = map(library.get, lanewise.eigh(library.put(a), triangle))
    expected = np.linalg.eigh(a, triangle)
    assert values.dtype == expected.eigenvalues.dtype
    assert_close(values, expected.eigenvalues, dtype)
    rebuilt = [(v * w[..., None, :]) @ v.conj().mT for w, v in ((values, vectors), expected)]
    assert_close(*rebuilt, dtype)


def test_the_inverse_of_hilberts_matrix(library):
    found = library.get(lanewise.inv(library.put(scipy.linalg.hilbert(6))))
    assert_allclose(found, scipy.linalg.invhilbert(6), rtol=1e-8)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: lanewise.solve(np.ones((2, 3)), np.ones(2)), np.linalg.LinAlgError, r"\(2, 3\), expected \(..., n, n"),
        (lambda: lanewise.inv(np.ones(3)), np.linalg.LinAlgError, r"a has shape \(3,\)"),
        (lambda: lanewise.solve(np.eye(3), np.ones(2)), ValueError, r"b has shape \(2,\), expected \(..., 3\)"),
        (lambda: lanewise.solve(np.ones((2, 3, 3)), np.ones((5, 3))), ValueError, "broadcast"),
        (lambda: lanewise.solve([[1, 2], [3]], [1, 2]), ValueError, "a is no array"),
        (lambda: lanewise.solve(np.eye(2, dtype=np.float16), [1, 2]), TypeError, "a holds float16"),
        (lambda: lanewise.solve(np.eye(2), ["1", "2"]), TypeError, "b holds"),
        (lambda: lanewise.solve(np.eye(2), None), TypeError, "b is None"),
        (lambda: lanewise.qr(np.eye(2), "raw"), ValueError, "mode is 'raw'"),
        (lambda: lanewise.eigh(np.eye(2), "X"), ValueError, "UPLO is 'X'"),
        (lambda: lanewise.set_num_threads(0), ValueError, "count is 0"),
    ],
)
def test_misuse_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_other_threads_run_during_a_solve(rng):
    a = np.broadcast_to(well_conditioned(rng, (), 120), (2000, 120, 120))
    ticks, solver = [], threading.Thread(target=lanewise.solve, args=(a, np.ones(120)))
    solver.start()
    while solver.is_alive():
        ticks.append(time.sleep(1e-4))
    assert len(ticks) > 10


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["cupy-gpu", "torch-gpu"])
def test_work_follows_the_current_stream(name, rng):
    """The right-hand side is written late on a stream of its own, so work on any other would read zeros."""
    library = Library(name)
    cuda = library.module.cuda
    a, b = well_conditioned(rng, (64,), 8), random(rng, (64, 8))
    given_a, given_b, busy = library.put(a), library.put(b), library.put(np.ones((4096, 4096)))
    factors = lanewise.factor(given_a)
    for solve in (lambda late: lanewise.solve(given_a, late, check=False), factors.solve):
        late = library.put(0 * b)
        stream = cuda.Stream(non_blocking=True) if library.name == "cupy" else cuda.Stream()
        library.get(busy @ busy)
        with stream if library.name == "cupy" else cuda.stream(stream):
            for _ in range(10):
                busy @ busy
            late[...] = given_b
            x = solve(late)
        stream.synchronize()
        assert_close(library.get(x), judge(a, b))
