import functools
import subprocess
import sys
from pathlib import Path

import cantera
import lanewise
import numpy as np
import pytest
import scipy.sparse
from gases import (
    AMMONIA,
    DODECANE,
    EVERY_RATE,
    FUELS,
    HEXANE,
    HYDROGEN,
    METHANE,
    SKELETAL,
    canteras_delay,
    canteras_slope,
    canteras_state,
    gas_of,
)
from lanewise import Outcome
from lanewise.chemistry import Reactor
from numpy.testing import assert_allclose, assert_array_equal


@functools.cache
def reactor_of(file, constant="pressure"):
    return Reactor(gas_of(file), constant)


def short(value):
    return Path(value).stem if isinstance(value, str) else None


def random_cells(gas, rng, lanes):
    fractions = 10 ** rng.uniform(-8, 0, (lanes, gas.n_species))
    fractions[::2] *= rng.random(fractions[::2].shape) < 0.7
    fractions[:, 0] += 0.1
    fractions /= fractions.sum(1, keepdims=True)
    return rng.uniform(300, 3000, lanes), 10 ** rng.uniform(3.1, 7, lanes), fractions


def mixtures(file, temperatures, atmospheres=10):
    states = cantera.SolutionArray(gas_of(file), len(temperatures))
    states.TP = temperatures, atmospheres * cantera.one_atm
    states.set_equivalence_ratio(1, FUELS[file], "O2:1,N2:3.76")
    return states


@pytest.mark.parametrize(
    ("file", "constant"),
    [
        (EVERY_RATE, "pressure"),
        (EVERY_RATE, "volume"),
        (HYDROGEN, "pressure"),
        (METHANE, "pressure"),
        (AMMONIA, "volume"),
        (HEXANE, "pressure"),
    ],
    ids=short,
)
def test_slopes_agree_with_cantera(file, constant, device, rng):
    gas, cells = gas_of(file), random_cells(gas_of(file), rng, 200)
    found = reactor_of(file, constant).slope(cells, device=device)
    for slope, gas.TPY in zip(found, zip(*cells, strict=True), strict=True):
        expected, gross = canteras_slope(gas, constant)
        assert (abs(slope - expected) <= 1e-10 * gross).all()


@pytest.mark.parametrize("constant", ["pressure", "volume"])
def test_the_jacobian_agrees_with_differences_of_canteras_slope(constant, device, rng):
    gas, reactor = gas_of(EVERY_RATE), reactor_of(EVERY_RATE, constant)
    cells = rng.uniform(600, 2500, 20), 10 ** rng.uniform(3.5, 7, 20), rng.dirichlet([4] * gas.n_species, 20)
    settings = reactor._settings({"device": device})
    found = reactor._evaluate(reactor._given(cells, None, None), settings, jacobian=True)
    starts, rows = reactor._reactors.bordered_pattern()

    for values, gas.TPY in zip(found, zip(*cells, strict=True), strict=True):
        y, held = np.r_[gas.T, gas.Y], gas.P if constant == "pressure" else gas.density

        def slope(at, held=held):
            gas.set_unnormalized_mass_fractions(at[1:])
            setattr(gas, "TP" if constant == "pressure" else "TD", (at[0], held))
            return canteras_slope(gas, constant)

        expected = np.array([slope(y + step)[0] - slope(y - step)[0] for step in np.diag(1e-6 * y)]).T / 2e-6
        bordered = scipy.sparse.csc_array((values, rows, starts)).toarray()[:-1]
        jacobian = bordered[:, :-1] + np.outer(bordered[:, -1], np.r_[0, 1 / gas.molecular_weights])
        assert (abs(jacobian * y - expected) <= 1e-6 * slope(y)[1][:, None]).all()


@pytest.mark.parametrize(
    ("file", "constant", "driver"),
    [
        (HYDROGEN, "pressure", "fused"),
        (HYDROGEN, "volume", "fused"),
        (HYDROGEN, "pressure", "staged"),
        (SKELETAL, "volume", "fused"),
        (METHANE, "pressure", "fused"),
        (DODECANE, "volume", "fused"),
    ],
    ids=short,
)
def test_delays_agree_with_cantera_and_elements_stay(file, constant, driver, device):
    gas, states = gas_of(file), mixtures(file, [900, 1100, 1600])
    delays, cells = reactor_of(file, constant).ignition_delay(
        states, 100, device=device, driver=driver, full_output=True
    )
    expected = [canteras_delay(gas, constant, state) for state in zip(*states.TPY, strict=True)]
    assert_allclose(delays, expected, rtol=1e-4)
    assert_allclose(cells.T, states.T + 400, rtol=1e-7)
    atoms = np.array([[gas.n_atoms(k, e) for e in gas.element_names] for k in gas.species_names])
    per_mass = atoms / gas.molecular_weights[:, None]
    assert_allclose(cells.Y @ per_mass, states.Y @ per_mass, rtol=1e-8, atol=1e-15)
    # With any error in the Jacobian, a Rosenbrock method would need far more.
    assert cells.steps.max() < 400


def test_hexane_ignites(device):
    gas, states = gas_of(HEXANE), mixtures(HEXANE, [1400])
    found = reactor_of(HEXANE).ignition_delay(states, 1, device=device)
    assert_allclose(found, canteras_delay(gas, "pressure", states[0].TPY), rtol=1e-4)


@pytest.mark.parametrize(("file", "constant"), [(HYDROGEN, "pressure"), (EVERY_RATE, "volume")], ids=short)
def test_each_cell_advances_by_its_own_span(file, constant, device):
    gas, states, spans = gas_of(file), mixtures(file, [1200, 1500, 1500, 300]), [1e-3, 1e-6, 0, 1]
    before = gas.state
    found = reactor_of(file, constant).advance(states, spans, device=device)
    assert_array_equal(gas.state, before)
    assert found.outcome.tolist() == ["success"] * 4
    for k, span in enumerate(spans):
        temperature, pressure, fractions = canteras_state(gas, constant, states[k].TPY, span or 1e-30)
        assert_allclose([found.T[k], found.P[k]], [temperature, pressure], rtol=1e-5)
        assert_allclose(found.Y[k], fractions, rtol=1e-4, atol=1e-10)


def test_plain_arrays_broadcast_and_keep_their_kind(library):
    states = mixtures(HYDROGEN, [1200])
    cells = library.put([[1200.0], [1300]]), library.put([1e5, 1e6, 2e6]), library.put(states.Y[0])
    found = reactor_of(HYDROGEN).advance(cells, 1e-4)
    assert library.get(found.Y).shape == (2, 3, 10)
    expected = canteras_state(gas_of(HYDROGEN), "pressure", (1300, 1e6, states.Y[0]), 2e-4)
    again = reactor_of(HYDROGEN).advance(found, 1e-4, first_step=found.next_step)
    assert_allclose(library.get(again.T)[1, 1], expected[0], rtol=1e-6)


def test_sources_and_multipliers(device, rng):
    gas, states = cantera.Solution(HYDROGEN), mixtures(HYDROGEN, [1100] * 3)
    sources, multipliers = np.zeros((3, 11)), 2 ** rng.normal(size=(3, gas.n_reactions))
    sources[2, [0, 1, 10]], multipliers[2] = (1e6, 10, -10), 0
    delays, cells = reactor_of(HYDROGEN).ignition_delay(
        states, 1, sources=sources, multipliers=multipliers, device=device, full_output=True
    )
    for lane in range(2):
        for reaction, multiplier in enumerate(multipliers[lane]):
            gas.set_multiplier(multiplier, reaction)
        assert_allclose(delays[lane], canteras_delay(gas, "pressure", states[lane].TPY), rtol=1e-4)
    assert_allclose(delays[2], 4e-4)
    assert_allclose(cells.Y[2], states.Y[2] + 4e-4 * sources[2, 1:], atol=1e-14)


def test_a_cell_that_does_not_ignite_is_nan_without_a_warning(device):
    delays = reactor_of(HYDROGEN).ignition_delay(mixtures(HYDROGEN, [300, 1200]), 1, device=device)
    assert np.isnan(delays).tolist() == [True, False]


def test_a_loose_tolerance_does_not_step_over_an_ignition(device):
    states = mixtures(HYDROGEN, np.linspace(780, 900, 200), 0.5)
    found = reactor_of(HYDROGEN).advance(states, 1000, rtol=1e-3, atol=1e-8, device=device)
    states.equilibrate("HP")
    assert_allclose(found.T, states.T, rtol=1e-2)


def test_fractions_as_cfd_gives_them(device):
    states = mixtures(HYDROGEN, [1300, 1300])
    fractions = states.Y * [[1.001], [0.999]] - 1e-7 * (states.Y == 0)
    found = reactor_of(HYDROGEN).advance((states.T, states.P, fractions), 1e-3, device=device)
    assert_allclose(found.Y.sum(1), fractions.sum(1), rtol=1e-10)
    assert_allclose(found.T, canteras_state(gas_of(HYDROGEN), "pressure", states[0].TPY, 1e-3)[0], rtol=1e-5)


@pytest.mark.parametrize("driver", ["fused", "staged"])
def test_a_bad_cell_fails_alone(driver, device):
    temperature, pressure, fractions = mixtures(HYDROGEN, [1300] * 7).TPY
    temperature[1:3], pressure[3], fractions[4], fractions[5, 2] = (np.nan, -5), 0, 0, -0.5
    advance = functools.partial(reactor_of(HYDROGEN).advance, dt=1e-4, device=device, driver=driver)
    with pytest.warns(lanewise.LaneWarning, match="5 of 7 lanes failed.*Lane 1 is no valid cell: its T is not finite"):
        found = advance((temperature, pressure, fractions))
    for cell, words in {2: "-5 K", 3: "its P is 0", 4: "no species", 5: "of O is -0.5"}.items():
        assert words in found.message(cell)
    assert np.isnan(found.Y[1:6]).all()
    assert found.status[6] == Outcome.SUCCESS
    assert_array_equal(found.Y[6], advance((temperature[0], pressure[0], fractions[0])).Y)


def with_reactions(*lines, **phase):
    reactions = [cantera.Reaction.from_yaml(line, gas_of(HYDROGEN)) for line in lines]
    species = phase.pop("species", gas_of(HYDROGEN).species())
    return cantera.Solution(thermo="ideal-gas", kinetics="gas", species=species, reactions=reactions)


def test_a_fuel_of_fractional_order_burns_out(device):
    gas = with_reactions("{equation: H2 + 0.5 O2 => H2O, rate-constant: [1.0e+8, 0, 8.0e+7], orders: {H2: 0.25}}")
    gas.TPX = 1200, 1e5, "H2:1,O2:1,N2:4"
    found = Reactor(gas).advance(gas, 1, device=device)
    gas.HPX = None, None, "H2O:1,O2:0.5,N2:4"
    assert_allclose(found.Y[0], gas.Y, atol=1e-8)


def test_what_it_cannot_take_is_named():
    line = "{equation: H2 + O <=> H + OH, type: Blowers-Masel, rate-constant: [4.0e+4, 2.7, 6000, 1.0e+9]}"
    with pytest.raises(ValueError, match=r"reaction 0, H2 \+ O <=> H \+ OH, is of the type 'Blowers-Masel'"):
        Reactor(with_reactions(line))
    with pytest.raises(ValueError, match="Redlich-Kwong"):
        Reactor(cantera.Solution(DODECANE, "nDodecane_RK"))
    species = cantera.Species.list_from_file(HYDROGEN)
    species[0].thermo = cantera.ConstantCp(200, 3000, cantera.one_atm, (300, 0, 0, 29000))
    with pytest.raises(ValueError, match="species H2 .* 'constant-cp'"):
        Reactor(with_reactions("{equation: H2 + O <=> H + OH, rate-constant: [1, 0, 0]}", species=species))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"dt": -1}, ValueError, "dt is -1"),
        ({"dt": [1, 2, 3]}, ValueError, "do not broadcast"),
        ({"states": (1000, 1e5, [1, 0])}, ValueError, r"Y has shape \(2,\), expected \(..., 10\)"),
        ({"states": np.ones(12)}, TypeError, r"the tuple \(T, P, Y\)"),
        ({"multipliers": [1, 2]}, ValueError, "multipliers has shape"),
        ({"tolerance": 1}, TypeError, "unknown arguments"),
    ],
)
def test_misuse_names_its_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        reactor_of(HYDROGEN).advance(**{"states": mixtures(HYDROGEN, [1000, 1100]), "dt": 1e-6, **arguments})


def convert(*arguments):
    return subprocess.run([sys.executable, "-m", "lanewise.chemistry", *arguments], capture_output=True, text=True)


def test_the_command_writes_a_header_that_compiles(tmp_path):
    assert convert(EVERY_RATE, tmp_path / "rates.hpp", "--name", "Rates").returncode == 0
    (tmp_path / "main.cpp").write_text("""
        #include <lanewise/chemistry/reactor.hpp>
        #include <cstdio>
        #include "rates.hpp"
        int main() {
          double y[13] = {1500}, p = 2e5, f[13];
          for (int k = 1; k < 13; ++k) y[k] = 1.0 / 12;
          lanewise::chemistry::Reactor<Rates>::slope(0.0, y, &p, f);
          std::printf("%s %.17g", Rates::species_names[11], f[0]);
        }""")
    headers = Path(lanewise.__file__).with_name("include")
    subprocess.run(["c++", "-std=c++20", "-Wall", "-Werror", f"-I{headers}", "main.cpp"], cwd=tmp_path, check=True)
    name, heating = subprocess.check_output([tmp_path / "a.out"], text=True).split()
    gas = gas_of(EVERY_RATE)
    gas.TPY = 1500, 2e5, np.ones(12)
    assert name == "NO"
    assert_allclose(float(heating), canteras_slope(gas, "pressure")[0][0], rtol=1e-10)


def test_the_command_leaves_the_header_alone_if_it_fails(tmp_path):
    (tmp_path / "old.hpp").write_text("kept")
    result = convert(DODECANE, tmp_path / "old.hpp")
    assert result.returncode == 1
    assert "expected 'ideal-gas'" in result.stderr
    assert (tmp_path / "old.hpp").read_text() == "kept"
