"""Compiles a mechanism's reactors, each when it is first needed."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._integrate import CompiledModel, compile_module
from ._header import tables_source
from ._layout import Layout
from ._mechanism import Mechanism


class Setup(NamedTuple):
    """As lanewise::chemistry::Setup."""

    constant: str
    ignition: bool
    sources: bool
    multipliers: bool

    @property
    def source(self) -> str:
        flags = ", ".join(str(flag).lower() for flag in self[1:])
        return f"lanewise::chemistry::Setup{{lanewise::chemistry::Constant::{self.constant}, {flags}}}"


class Reactors:
    def __init__(self, mechanism: Mechanism) -> None:
        self._mechanism = mechanism
        self._layout = Layout(mechanism)
        self._tables = tables_source(mechanism, self._layout, "Mechanism")
        self._compiled: dict[tuple[Setup, int, bool], CompiledModel] = {}

    def get(self, setup: Setup, gpu: int, staged: bool) -> CompiledModel:
        key = setup, gpu, staged
        if key not in self._compiled:
            source, contents = self._staged(setup) if staged else (self._fused(setup), None)
            self._compiled[key] = CompiledModel(compile_module(source, gpu), contents, (True,) * setup.ignition)
        return self._compiled[key]

    def bordered_pattern(self) -> tuple[np.ndarray, np.ndarray]:
        """The starts and the rows of the compressed columns that chemistry/detail/bordered.hpp fills."""
        states, starts, rows = self._mechanism.species + 2, *map(self._layout.tables.get, ("column_start", "entry_row"))
        of_species = np.split(np.array(rows) + 1, np.array(starts)[1:-1])
        columns = [np.arange(states), *(np.r_[0, column, states - 1] for column in of_species), np.arange(states)]
        return np.cumsum([0, *map(len, columns)]), np.concatenate(columns)

    def _fused(self, setup: Setup) -> str:
        return (
            f"#include <lanewise/chemistry/reactor.hpp>\n#include <lanewise/ode/export_model.hpp>\n{self._tables}"
            f"using Model = lanewise::chemistry::Reactor<Mechanism, {setup.source}>;\n"
            "LANEWISE_EXPORT_MODEL(Model, double)\n"
        )

    def _staged(self, setup: Setup) -> tuple[str, _core.StagedModule]:
        mechanism, layout = self._mechanism, self._layout
        scratch = 2 * (4 * mechanism.species + 2 * len(mechanism.couplings) + 8)
        scratch += 2 * ((mechanism.partials + layout.entries + layout.threads) // 2)
        names = ["slope", "jacobian", *["event_values"] * setup.ignition]
        source = (
            f"#include <lanewise/python/reactor.hpp>\n{self._tables}"
            f"using Model = lanewise::chemistry::detail::Bordered<Mechanism, {setup.source}>;\n"
            f"static_assert(sizeof(Model::Storage) <= {scratch} * sizeof(double));\n"
        ) + "".join(f"LANEWISE_EXPORT_REACTOR(Model, {name})\n" for name in names)
        return source, _core.StagedModule(
            _core.Sparsity.compressed(False, *self.bordered_pattern()),
            dict.fromkeys(names, _core.Launch(max(layout.threads, 32), 1, 1, scratch)),
            [],
            [_core.Event(1, True)] * setup.ignition,
        )
