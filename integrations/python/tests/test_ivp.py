import functools
import math
import signal
import subprocess
import sys

import lanewise
import numpy as np
import problems
import pytest
import scipy.integrate
import scipy.sparse
from lanewise import Outcome
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(params=["fused", "staged"])
def solve(request, device):
    return functools.partial(lanewise.solve_ivp, device=device, driver=request.param)


def decay(t, y, p):
    return -p[0] * y


def event(function, **attributes):
    vars(function).update(attributes)
    return function


@pytest.mark.parametrize("method", ["rodas5p", "rodas4p2", "rodas3p"])
def test_robertson(solve, method):
    found = solve(problems.robertson, (0, 1e11), [1, 0, 0], [0.04], rtol=1e-7, atol=1e-20, method=method)
    assert_allclose(found.y_end, [problems.ROBERTSON_END], rtol=1e-5)


def test_a_sweep_of_pollu(solve, rng):
    rates = problems.POLLU_RATES * 2 ** rng.uniform(-1, 1, (50, 25))
    rates[0] = problems.POLLU_RATES
    found = solve(problems.pollu, (0, 60), problems.POLLU_START, rates, t_eval=[1, 30], rtol=1e-8, atol=1e-14)
    assert found.success.all()
    assert_allclose(found.y_end[0], problems.POLLU_END, rtol=1e-7, atol=1e-13)
    judge = scipy.integrate.solve_ivp(
        problems.pollu, (0, 60), problems.POLLU_START, "LSODA", [1, 30], args=(rates[-1],), rtol=1e-11, atol=1e-17
    )
    assert_allclose(found.y[-1], judge.y.T, rtol=1e-7, atol=1e-13)


def test_akzo_nobel(solve):
    mass = scipy.sparse.diags_array([1.0, 1, 1, 1, 1, 0])
    found = solve(problems.akzo_nobel, (0, 180), problems.AKZO_NOBEL_START, mass=mass, rtol=1e-8, atol=1e-12)
    assert_allclose(found.y_end, [problems.AKZO_NOBEL_END], rtol=1e-6)


def test_a_large_model_written_with_slices(device):
    n = 200
    mode = np.sin(np.pi * np.arange(1, n + 1) / (n + 1))

    def heat(t, y, p):
        f = -2 * y
        f[1:] += y[:-1]
        f[:-1] += y[1:]
        return p[0] * f

    rates = np.array([[1e3], [1e4]])
    found = lanewise.solve_ivp(heat, (0, 1), mode, rates, device=device)
    assert_allclose(found.y_end, np.exp(-4 * rates * np.sin(np.pi / (2 * n + 2)) ** 2) * mode, rtol=1e-5)


def test_each_lane_has_its_own_arguments(library, rng):
    y0, rate, t0, t1 = rng.random((5, 2)), rng.random((5, 1)), rng.random(5), np.array([2, 3, -1, 2, 5.0])
    times = np.stack([t0, (t0 + t1) / 2], 1)
    span, given = (library.put(t0), library.put(t1)), library.put(y0.T).T
    found = lanewise.solve_ivp(decay, span, given, library.put(rate), t_eval=library.put(times), rtol=1e-9)
    assert_allclose(library.get(found.y_end), y0 * np.exp(-rate * (t1 - t0)[:, None]), rtol=1e-7)
    assert_allclose(library.get(found.y), y0[:, None] * np.exp(-rate * (times - t0[:, None]))[..., None], rtol=1e-7)
    assert_array_equal(library.get(found.t_end), t1)
    assert library.get(found.success).all()
    assert library.get(found.steps).min() > 0
    assert_array_equal(library.get(given), y0)


def test_float32_stays_float32(solve):
    found = solve(decay, (0, 1), np.float32([1, 2]), [3], rtol=1e-4)
    assert found.y_end.dtype == np.float32
    assert_allclose(found.y_end, [np.array([1, 2]) * math.exp(-3)], rtol=1e-3)


def test_no_lanes_and_empty_spans(solve):
    assert solve(decay, (0, 1), np.ones((0, 2)), [1], t_eval=[1]).y.shape == (0, 1, 2)
    found = solve(decay, (2, [2, np.nextafter(2, 3), 3]), [5, 5], [1], t_eval=[2, 3])
    assert found.success.all()
    assert_allclose(found.y_end[:, 0], [5, 5, 1.839397205857], rtol=1e-5)
    assert_allclose(found.y[..., 0], [[5, np.nan], [5, np.nan], [5, 1.839397205857]], rtol=1e-5)


def test_the_options_reach_the_integrator(solve):
    run = functools.partial(solve, decay, (0, 1), [1, 1], [1])
    assert run(max_step=0.01).steps[0] >= 100
    assert run(rtol=1e-2, first_step=1).steps[0] == 1
    assert (run(rtol=1e-2, first_step=[1, 1e-6]).steps > 1).tolist() == [False, True]
    assert run(rtol=1e-12, atol=[1e-12, 1]).steps[0] > 5 * run(rtol=1e-12, atol=1e-3).steps[0]
    assert run(max_steps=1, check=False).status[0] == Outcome.TOO_MANY_STEPS


def test_a_bad_lane_fails_alone(solve):
    def fun(t, y, p):
        return p[0] * y**2 + p[1] * np.cos(p[1] * t)

    params = np.array([[-1, 0], [1, 0], [np.nan, 0], [0, 1e7], [0.25, 0]])
    with pytest.warns(lanewise.LaneWarning, match="3 of 5 lanes failed.*Lane 1 at t = 1") as caught:
        found = solve(fun, (0, 2), [1], params, t_eval=[0.5, 1.5], max_steps=2000)
    assert [warning.filename for warning in caught] == [__file__]
    assert found.success.tolist() == [True, False, False, False, True]
    assert found.status[2:4].tolist() == [Outcome.NOT_FINITE, Outcome.TOO_MANY_STEPS]
    assert_allclose(found.y_end[:, 0], [1 / 3, np.nan, np.nan, np.nan, 2], rtol=1e-5)
    assert_allclose(found.y[1, :, 0], [2, np.nan], rtol=1e-5)
    assert_array_equal(found.y_end[4:], solve(fun, (0, 2), [1], params[4], t_eval=[0.5, 1.5]).y_end)
    assert "max_steps" in found.message(3)
    assert "success: 2" in repr(found)
    assert "too many steps: 1" in repr(found)


def test_a_model_that_depends_on_time(solve):
    found = solve(lambda t, y, p: -p * (y - np.sin(3 * t)) + 3 * np.cos(3 * t), (0, 2), [0], [[0], [1], [1e6]])
    assert_allclose(found.y_end, math.sin(6), atol=1e-5)
    assert found.steps.max() < 200


def test_algebraic_variables_are_right_between_steps(solve):
    times = np.arange(0, 5, 0.25)
    found = solve(
        lambda t, y: [-y[0] / 100, y[1] - y[0] - np.sin(20 * t)], (0, 5), [1, 7], t_eval=times, mass=np.diag([1, 0])
    )
    assert_allclose(found.y[0, :, 1], np.exp(-times / 100) + np.sin(20 * times), atol=2e-5)


def test_a_pulse_between_stops(solve):
    def fun(t, y):
        return -y / 100 + np.where((t > 500) & (t <= 500.001), 1000, 0)

    assert_allclose(solve(fun, (0, 1000), [0], stops=[500, 500.001]).y_end, 0.006737980689, rtol=1e-5)


def test_events_in_backward_time(solve):
    events = [lambda t, y: t - 1.000001, event(lambda t, y: t - 1, terminal=True)]
    found = solve(lambda t, y: 2 * t * y, (2, [-1, 1.5]), [1], events=events, rtol=1e-8)
    assert found.status.tolist() == [Outcome.EVENT, Outcome.SUCCESS]
    assert_allclose(found.t_events, [[[1.000001], [np.nan]], [[1], [np.nan]]], rtol=1e-12)
    assert_allclose(found.y_events[1], [[[math.exp(-3)]], [[np.nan]]], rtol=1e-6)


def test_every_event_is_kept(library):
    events = [event(lambda t, y, p: y[0], direction=1), lambda t, y, p: y[1]]
    start = library.put([0.0, 1])
    found = lanewise.solve_ivp(
        lambda t, y, p: [p[0] * y[1], -p[0] * y[0]], (0, 300.2), start, [[np.pi], [0.5]], events=events, rtol=1e-9
    )
    rising, either = map(library.get, found.t_events)
    assert_allclose(rising[0], np.arange(2, 301, 2), rtol=1e-6)
    assert_allclose(either[0], np.arange(0.5, 300), rtol=1e-6)
    assert_allclose(rising[1, :24], [*(4 * np.pi * np.arange(1, 24)), np.nan], rtol=1e-6)


def test_nonnegative(solve):
    def fun(t, y):
        return [-1e6 * y[0] ** 2, 1e6 * y[0] ** 2]

    found = solve(fun, (0, 1e6), [1, 0], rtol=1e-3, atol=1e-6, nonnegative=True)
    assert found.y_end.min() >= 0
    assert_allclose(found.y_end.sum(), 1, rtol=1e-13)
    with pytest.warns(lanewise.LaneWarning):
        assert solve(fun, (0, 1), [[0, -1], [-1, 0]], nonnegative=[0], max_steps=99).status.tolist() == [0, 9]


def test_a_changed_constant_is_a_new_model():
    def fun(t, y):
        return [rate]

    for rate in (1.0, 2.0):
        assert_allclose(lanewise.solve_ivp(fun, (0, 1), [0], driver="staged").y_end, rate)


def test_tables_and_plots(arrays):
    rates = np.array([[1.0], [2.0], [3.0]])
    found = lanewise.solve_ivp(decay, (0, 1), arrays.put([1.0, 2.0]), rates, t_eval=[0, 0.5])
    table = found.to_pandas(["a", "b"])
    assert table["outcome"].tolist() == ["success"] * 3
    assert_allclose(table["b"], 2 * np.exp(-rates[:, 0]), rtol=1e-5)
    assert_allclose(found.to_pandas(saves=True).loc[(2, 0.5)], np.array([1, 2]) * math.exp(-1.5), rtol=1e-5)
    axes = found.plot(states=[1], names=["a", "b"])
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["b"]
    assert_allclose([line.get_ydata()[1] for line in axes.lines], 2 * np.exp(-rates[:, 0] / 2), rtol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"t_span": (0, 1, 2)}, ValueError, "t_span must be the pair"),
        ({"t_span": (0, [1, 2]), "params": [[1], [2], [3]]}, ValueError, "disagree.*'params': 3, 't1': 2"),
        ({"t_span": (0, math.nan)}, ValueError, "finite"),
        ({"y0": np.ones((2, 2, 2))}, ValueError, r"y0 has shape \(2, 2, 2\)"),
        ({"y0": []}, ValueError, "no states"),
        ({"y0": [1j, 0]}, TypeError, "real numbers"),
        ({"rtol": -1}, ValueError, "rtol"),
        ({"atol": [1, 2, 3]}, ValueError, r"atol has shape \(3,\)"),
        ({"method": "RK45"}, ValueError, "method is 'RK45'"),
        ({"t_eval": [0.5, 0.2, 0.7]}, ValueError, "must ascend or descend"),
        ({"mass": np.eye(3)}, ValueError, "mass is"),
        ({"nonnegative": [2]}, ValueError, "nonnegative"),
        ({"max_steps": 0}, ValueError, "max_steps is 0"),
        ({"device": "tpu"}, ValueError, "device is 'tpu'"),
        ({"device": "cuda:99"}, (ValueError, RuntimeError), "GPU|CUDA"),
        ({"events": lambda t, y, p: y[0] > 1}, ValueError, "returned a condition"),
    ],
)
def test_misuse_names_its_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        lanewise.solve_ivp(**{"fun": decay, "t_span": (0, 1), "y0": [1, 1], "params": [1], **arguments})


@pytest.mark.parametrize("driver", ["fused", "staged"])
def test_a_long_run_shows_a_bar_and_stops_on_ctrl_c(device, driver):
    program = f"""
import signal, lanewise
signal.signal(signal.SIGINT, signal.default_int_handler)
options = dict(max_steps=2**31 - 1, device="{device}", driver="{driver}")
try:
    lanewise.solve_ivp(lambda t, y: [y[1], -y[0]], (0, 1e9), [0, 1], **options)
except KeyboardInterrupt:
    print("stopped")
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            shown = b""
            while b"0%|" not in shown and child.poll() is None:
                shown += child.stderr.read1()
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == b"stopped\n", shown
        finally:
            child.kill()
