"""A Cantera gas as rows of numbers. include/lanewise/chemistry/tables.hpp says what each field means."""

import collections
import enum
import math
from typing import Any, NamedTuple

import cantera

Row = Any
"""A number, or a tuple of rows."""

_MOST_NUMBERED = 65534
_MOST_MOLECULES = 3


class Kind(enum.IntEnum):
    elementary = 0
    three_body = 1
    lindemann = 2
    troe = 3
    sri = 4
    plog = 5
    chebyshev = 6


_KINDS = {
    "Arrhenius": Kind.elementary,
    "three-body-Arrhenius": Kind.three_body,
    **{
        f"{form}-{blending}": Kind[blending.lower()]
        for form in ("falloff", "chemically-activated")
        for blending in ("Lindemann", "Troe", "SRI")
    },
    "pressure-dependent-Arrhenius": Kind.plog,
    "Chebyshev": Kind.chebyshev,
}


class Coupling(NamedTuple):
    """How a reaction ties the species together."""

    changes: dict[int, float]
    """The net coefficient of each species that it makes or uses."""
    reads: list[int]
    """The species of each of its partial derivatives."""


def _arrhenius(rate: Any, scale: float = 1) -> tuple[float, float, float]:
    return rate.temperature_exponent, rate.activation_energy / cantera.gas_constant, scale * rate.pre_exponential_factor


def _spectator(reaction: Any) -> str | None:
    """Cantera takes a species on both sides of a PLOG or Chebyshev reaction for its third body."""
    body = reaction.third_body
    if body is None or reaction.rate.type not in _KINDS or _KINDS[reaction.rate.type] < Kind.plog:
        return None
    is_one_species = body.default_efficiency == 0 and list(body.efficiencies.values()) == [1]
    return next(iter(body.efficiencies)) if is_one_species and body.mass_action else None


def _kind_of(number: int, reaction: Any) -> Kind:
    name = reaction.rate.type if _spectator(reaction) else reaction.reaction_type
    if name not in _KINDS:
        raise ValueError(
            f"reaction {number}, {reaction.equation}, is of the type {name!r}. Lanewise takes elementary, "
            "three-body, Lindemann, Troe, SRI, PLOG and Chebyshev rates"
        )
    return _KINDS[name]


def _bounded(value: float, bound: float) -> float:
    """Mechanisms switch a term off with 1e-30 or 1e30. These bounds do too, and keep its exponent in range."""
    return max(-bound, min(value, bound))


def _per_kelvin(temperature: float) -> float:
    return _bounded(1 / temperature, 1e3) if temperature else 1e3


class Mechanism:
    def __init__(self, gas: Any) -> None:
        if not isinstance(gas, cantera.Solution):
            raise TypeError(f"gas is a {type(gas).__name__}, expected a cantera.Solution")
        if gas.thermo_model != "ideal-gas":
            raise ValueError(
                f"the phase {gas.name!r} is of the type {gas.thermo_model!r}, expected 'ideal-gas'. If its file has "
                "such a phase too, name that one"
            )
        if gas.kinetics_model == "none" or not 0 < gas.n_reactions <= _MOST_NUMBERED:
            raise ValueError(f"the phase {gas.name!r} must have from 1 to {_MOST_NUMBERED} reactions")
        self.species: int = gas.n_species
        self.tables: dict[str, list[Row]] = collections.defaultdict(list)
        self.couplings: list[Coupling] = []
        self.kinds: set[Kind] = set()
        self.partials = 0
        self._numbers = {name: k for k, name in enumerate(gas.species_names)}
        self.tables["weight"] = [(weight, 1 / weight) for weight in gas.molecular_weights.tolist()]
        self._add_thermodynamics(gas)

        reactions = list(enumerate(gas.reactions()))
        # The costly ones come first, so that the last threads of a team are not left with them.
        for number, reaction in sorted(reactions, key=lambda pair: (-_kind_of(*pair), pair[1].reversible)):
            self._add_reaction(number, reaction, gas.multiplier(number))

    def _add_thermodynamics(self, gas: Any) -> None:
        reference = math.log(gas.reference_pressure / cantera.gas_constant)
        of_species = []
        for species in gas.species():
            model, c = species.thermo.input_data.get("model"), species.thermo.coeffs.tolist()
            if model == "NASA7":
                of_species.append([(0.0, [0.0, 0.0, *c[8:]]), (math.nextafter(c[0], math.inf), [0.0, 0.0, *c[1:8]])])
            elif model == "NASA9":
                of_species.append([(c[k], c[k + 2 : k + 11]) for k in range(1, len(c), 11)])
            else:
                raise ValueError(
                    f"species {species.name} has thermodynamics of the type {model!r}, expected NASA7 or NASA9"
                )
        self.ranges = max(map(len, of_species))
        self.has_nasa9 = any(a[0] or a[1] for ranges in of_species for _, a in ranges)
        for ranges in of_species:
            padded = ranges + ranges[-1:] * (self.ranges - len(ranges))
            self.tables["range"] += [(start, (*a[:8], a[8] + reference)) for start, a in padded]

    def _append(self, table: str, *rows: Row) -> int:
        """Returns the place of the first."""
        self.tables[table] += rows
        return len(self.tables[table]) - len(rows)

    def _numbered(self, amounts: dict[str, float]) -> dict[int, float]:
        return {self._numbers[name]: amount for name, amount in amounts.items() if amount and name in self._numbers}

    def _add_reaction(self, number: int, reaction: Any, multiplier: float) -> None:
        kind = _kind_of(number, reaction)
        slots, power_law, reads = self._add_mass_action(reaction)
        rate, detail = (0.0, 0.0, multiplier), 0
        if kind == Kind.plog:
            detail = self._add_plog(reaction.rate)
        elif kind == Kind.chebyshev:
            detail = self._add_chebyshev(reaction.rate)
        elif kind == Kind.elementary:
            rate = _arrhenius(reaction.rate, multiplier)
        else:
            usual = reaction.third_body.default_efficiency
            extra = self._numbered({name: e - usual for name, e in reaction.third_body.efficiencies.items()})
            first = self._append("collider", *((e, k) for k, e in extra.items()))
            rate, falloff = self._falloff(kind, reaction.rate, multiplier)
            detail = self._append("collision", (usual, first, first + len(extra), *falloff))
            reads += extra

        self._append("reaction", (rate, self.partials, number, detail, slots, power_law, kind, reaction.reversible))
        self.kinds.add(kind)
        self.partials += len(reads)
        made, used = reaction.products, reaction.reactants
        changes = self._numbered({name: made.get(name, 0) - used.get(name, 0) for name in {**used, **made}})
        self.couplings.append(Coupling(changes, reads))

    def _add_mass_action(self, reaction: Any) -> tuple[tuple[int, ...], int, list[int]]:
        forward = self._numbered({**reaction.reactants, **reaction.orders})
        backward = self._numbered(reaction.products) if reaction.reversible else {}
        sides = forward, backward
        if spectator := _spectator(reaction):
            for side in sides[: 1 + reaction.reversible]:
                side[self._numbers[spectator]] = side.get(self._numbers[spectator], 0) + 1
        if all(sum(side.values()) <= _MOST_MOLECULES and all(a in (1, 2, 3) for a in side.values()) for side in sides):
            molecules = [[k for k, order in side.items() for _ in range(int(order))] for side in sides]
            slots = tuple(k for side in molecules for k in side + [self.species] * (_MOST_MOLECULES - len(side)))
            return slots, 0, molecules[0] + molecules[1]
        starts = [self._append("factor", *((order, k) for k, order in side.items())) for side in sides]
        place = self._append("power_law", (*starts, len(self.tables["factor"])))
        return (self.species,) * (2 * _MOST_MOLECULES), place + 1, [*forward, *backward]

    @staticmethod
    def _falloff(kind: Kind, rate: Any, multiplier: float) -> tuple[tuple[float, float, float], tuple[Row, ...]]:
        """The reaction's own rate, and the rest of its row of collisions."""
        if kind == Kind.three_body:
            return _arrhenius(rate, multiplier), ((), False, ())
        low, high = _arrhenius(rate.low_rate), _arrhenius(rate.high_rate)
        reduced = low[0] - high[0], low[1] - high[1], low[2] / high[2] if high[2] else 0.0
        c = rate.falloff_coeffs.tolist()
        blending: tuple[float, ...] = ()
        if kind == Kind.troe:
            t2 = c[3] if c[3:] else 0.0
            blending = c[0], _per_kelvin(c[1]), _per_kelvin(c[2]), _bounded(t2, 1e8), float(t2 != 0)
        elif kind == Kind.sri:
            d, e = c[3:] or (1.0, 0.0)
            blending, multiplier = (c[0], _bounded(c[1], 1e8), _per_kelvin(c[2]), d, e), multiplier * d
        activated = bool(rate.chemically_activated)
        own = _arrhenius(rate.low_rate if activated else rate.high_rate, multiplier if high[2] else 0.0)
        return own, (reduced, activated, blending)

    def _add_plog(self, rate: Any) -> int:
        terms = collections.defaultdict(list)
        for pressure, term in rate.rates:
            terms[math.log(pressure)].append(_arrhenius(term))
        logs = sorted(terms)
        first = len(self.tables["level"])
        for k, log in enumerate(logs):
            below, rise = (logs[k - 1], 1 / (log - logs[k - 1])) if k else (-1e4, 0.0)
            above, fall = (logs[k + 1], 1 / (logs[k + 1] - log)) if logs[k + 1 :] else (1e4, 0.0)
            begin = self._append("arrhenius_term", *terms[log])
            self._append("level", (below, log, above, rise, fall, (begin, begin + len(terms[log]))))
        return self._append("plog", (first, first + len(logs)))

    def _add_chebyshev(self, rate: Any) -> int:
        ends = [[1 / t for t in rate.temperature_range], [math.log(p) for p in rate.pressure_range]]
        centre, scale = tuple((a + b) / 2 for a, b in ends), tuple(2 / (b - a) for a, b in ends)
        first = self._append("chebyshev_coefficient", *(rate.data * math.log(10)).ravel().tolist())
        return self._append("chebyshev", (centre, scale, *rate.data.shape, first))
