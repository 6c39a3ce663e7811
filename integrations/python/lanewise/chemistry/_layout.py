"""How a mechanism's sums are shared among the threads of a lane."""

import bisect
import itertools
from collections.abc import Sequence

import numpy as np

from ._mechanism import Mechanism, Row

LARGEST_FUSED = 128
"""In states, which are the species and the temperature."""

_MOST_THREAD_ENTRIES = 150  # The integrator gives a fuller matrix to a team.
_MOST_UNROLLED_REACTIONS = 64

Sum = list[tuple[float, int]]
"""The coefficient and the source of each term."""


def threads_for(mechanism: Mechanism, reacting: int) -> int:
    states = mechanism.species + 1
    entries = (reacting + 1) * states + mechanism.species - reacting
    if entries <= _MOST_THREAD_ENTRIES and states <= 32 and len(mechanism.couplings) <= _MOST_UNROLLED_REACTIONS:
        return 1
    return 32 if states <= 32 else 64 if states <= 80 else 128 if states <= LARGEST_FUSED else 256


def _shared_out(sums: Sequence[Sum], threads: int) -> tuple[list[Row], list[Row]]:
    """The interleaved terms, and the seam of each thread."""
    terms: list[tuple[float, int, int]] = []
    starts = []
    for result, of_one in enumerate(sums):
        *others, last = of_one or [(0.0, 0)]
        starts.append(len(terms))
        terms += [*((*term, 0) for term in others), (*last, result + 1)]
    length = -(-len(terms) // threads)
    terms += [(0.0, 0, 0)] * (length * threads - len(terms))
    seams = []
    for thread in range(threads):
        ended = next((term[2] for term in terms[thread * length : (thread + 1) * length] if term[2]), 0)
        seams.append((ended - 1, starts[ended - 1] // length) if ended else (0, thread))
    return [terms[thread * length + k] for k in range(length) for thread in range(threads)], seams


class Layout:
    def __init__(self, mechanism: Mechanism) -> None:
        species = mechanism.species
        production: list[Sum] = [[] for _ in range(species)]
        entries: dict[tuple[int, int], Sum] = {(k, k): [] for k in range(species)}
        partials = itertools.count()
        for reaction, (changes, reads) in enumerate(mechanism.couplings):
            for row, coefficient in changes.items():
                production[row].append((coefficient, reaction))
            for column, partial in zip(reads, partials, strict=False):
                for row, coefficient in changes.items():
                    entries.setdefault((column, row), []).append((coefficient, partial))
        by_columns = sorted(entries)

        self.reacts = [bool(terms) for terms in production]
        self.threads = threads_for(mechanism, sum(self.reacts))
        self.entries = len(entries)
        coefficients = {c for changes, _ in mechanism.couplings for c in changes.values()}
        self.has_short_terms = max(mechanism.partials, self.entries) < 2**16 - 1 and all(
            float(np.float32(c)) == c for c in coefficients
        )
        self.tables: dict[str, list[Row]] = {
            "column_start": [bisect.bisect_left(by_columns, (column, 0)) for column in range(species + 1)],
            "entry_row": [row for _, row in by_columns],
        }
        for name, sums in (("production", production), ("entry", [entries[key] for key in by_columns])):
            self.tables[f"{name}_term"], self.tables[f"{name}_seam"] = _shared_out(sums, self.threads)
        if species < LARGEST_FUSED:
            places = {key: k for k, key in enumerate(by_columns)}
            self.tables["entry_at"] = [
                places.get((column, row), self.entries) for column in range(species) for row in range(species)
            ]
