"""The mechanisms that the tests and the benchmark use, and Cantera as their judge."""

import functools
from pathlib import Path

import cantera
import numpy as np

EVERY_RATE = str(Path(__file__).with_name("every_rate.yaml"))
HYDROGEN, METHANE, DODECANE = "h2o2.yaml", "gri30.yaml", "nDodecane_Reitz.yaml"
HEXANE = "example_data/n-hexane-NUIG-2015.yaml"
AMMONIA = "example_data/ammonia-CO-H2-Alzueta-2023.yaml"
SKELETAL = "skeletal"  # A part of GRI-Mech, of the size that CFD codes use and that one warp takes.
FUELS = {HYDROGEN: "H2", METHANE: "CH4", SKELETAL: "CH4", DODECANE: "c12h26", HEXANE: "NC6H14", EVERY_RATE: "H2"}


def part_of(gas, names):
    """With the reactions that need no other species."""
    reactions = [r for r in gas.reactions() if {*r.reactants, *r.products} <= set(names)]
    reactions = [r for r in reactions if r.third_body_name in (None, "M", *names)]
    species = [gas.species(name) for name in names]
    return cantera.Solution(thermo="ideal-gas", kinetics="gas", species=species, reactions=reactions)


@functools.cache
def gas_of(file):
    if file == SKELETAL:
        return part_of(gas_of(METHANE), "H2 H O O2 OH H2O HO2 CH2 CH3 CH4 CO CO2 HCO CH2O CH3O C2H4 C2H6 N2".split())
    return cantera.Solution(file, "nDodecane_IG" if file == DODECANE else "", transport_model=None)


def canteras_slope(gas, constant):
    """And each entry's gross rate."""
    energies = gas.partial_molar_enthalpies if constant == "pressure" else gas.partial_molar_int_energies
    heating = -energies / (gas.cp_mass if constant == "pressure" else gas.cv_mass)
    net, gross = gas.net_production_rates, abs(gas.creation_rates) + abs(gas.destruction_rates)
    weights = gas.molecular_weights
    return np.r_[heating @ net, weights * net] / gas.density, np.r_[abs(heating) @ gross, weights * gross] / gas.density


def canteras_network(gas, constant, state):
    gas.TPY = state
    kind = cantera.IdealGasConstPressureMoleReactor if constant == "pressure" else cantera.IdealGasMoleReactor
    reactor = kind(gas, clone=False)
    network = cantera.ReactorNet([reactor])
    network.rtol, network.atol, network.max_steps = 1e-10, 1e-20, 10**6
    if gas.n_species > 200:  # It would otherwise take minutes.
        network.rtol, network.atol = 1e-8, 1e-15
        network.derivative_settings = {"skip-third-bodies": True, "skip-falloff": True}
        network.preconditioner = cantera.AdaptivePreconditioner()
    return reactor, network


def canteras_delay(gas, constant, state, rise=400):
    reactor, network = canteras_network(gas, constant, state)
    history = []
    while reactor.T < state[0] + rise:
        history.append((network.step(), reactor.T))
    times, temperatures = np.array(history[-4:]).T
    return np.polynomial.Polynomial.fit(temperatures, times, 3)(state[0] + rise)


def canteras_state(gas, constant, state, span):
    reactor, network = canteras_network(gas, constant, state)
    network.advance(span)
    return reactor.phase.TPY
