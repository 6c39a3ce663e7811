"""Writes a mechanism's tables as a C++ struct."""

import math
import textwrap
from collections.abc import Sequence

from ._layout import Layout
from ._mechanism import Kind, Mechanism, Row

_TYPES = {
    "weight": "Weight",
    "range": "Range",
    "reaction": "Reaction",
    "power_law": "PowerLaw",
    "factor": "Factor",
    "collision": "Collision",
    "collider": "Collider",
    "plog": "Run",
    "level": "Level",
    "arrhenius_term": "Arrhenius",
    "chebyshev": "Chebyshev",
    "chebyshev_coefficient": "double",
    "production_term": "Summand",
    "production_seam": "Seam",
    "entry_term": "Summand",
    "entry_seam": "Seam",
    "column_start": "int",
    "entry_row": "Number",
    "entry_at": "Number",
}


def _text(row: Row) -> str:
    if isinstance(row, tuple):
        return "{" + ",".join(map(_text, row)) + "}"
    if isinstance(row, Kind):
        return f"Kind::{row.name}"
    if not math.isfinite(row):
        raise ValueError("the mechanism has a coefficient that is not finite")
    return str(int(row)) if row == int(row) and abs(row) < 1e6 else repr(float(row))


def _listed(items: Sequence[str]) -> str:
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > 104:
            lines.append("")
        lines[-1] += f" {item},"
    return "{\n" + "".join(f"     {line}\n" for line in lines) + "    }"


def tables_source(mechanism: Mechanism, layout: Layout, name: str, members: str = "") -> str:
    """Beside `name` and `members`, it holds only numbers."""
    tables = {**mechanism.tables, **layout.tables}
    sizes = (
        mechanism.species,
        len(mechanism.couplings),
        mechanism.ranges,
        max(mechanism.partials, 1),
        layout.entries,
        layout.threads,
        len(tables["production_term"]) // layout.threads,
        len(tables["entry_term"]) // layout.threads,
        sum(1 << kind for kind in mechanism.kinds),
        mechanism.has_nasa9,
        bool(tables.get("power_law")),
    )
    functions = "".join(
        f"  LANEWISE_PORTABLE static const {kind}& {table}(int k) {{\n"
        f"    static constexpr {kind} rows[] = {_listed([_text(row) for row in tables.get(table) or [()]])};\n"
        "    return rows[k];\n  }\n"
        for table, kind in _TYPES.items()
    )
    return (
        "#include <lanewise/chemistry/tables.hpp>\n\n"
        "namespace lanewise::chemistry::tables::mechanisms {\n"
        f"struct {name} {{\n"
        "  static constexpr int format = 1;\n"
        f"  static constexpr Sizes sizes{_text(sizes)};\n{members}"
        f"  static constexpr bool reacts[] = {_listed([_text(flag) for flag in layout.reacts])};\n"
        f"  using Summand = Term<{'float, Number' if layout.has_short_terms else 'double, int'}>;\n{functions}"
        "};\n}\n"
        f"using lanewise::chemistry::tables::mechanisms::{name};\n"
    )


def _string(text: str) -> str:
    return (
        '"' + "".join(chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in text.encode()) + '"'
    )


def standalone_header(mechanism: Mechanism, name: str, species_names: Sequence[str]) -> str:
    if name in {*_TYPES.values(), "Sizes", "Term", "Kind"}:
        raise ValueError(f"the name {name} is that of one of its own tables: choose another")
    about = (
        f"A mechanism of {mechanism.species} species and {len(mechanism.couplings)} reactions, for "
        "<lanewise/chemistry.hpp>. `python -m lanewise.chemistry` wrote it, so edit the mechanism and not this file."
    )
    names = f"  static constexpr const char* species_names[] = {_listed(list(map(_string, species_names)))};\n"
    return (
        textwrap.fill(about, 110, initial_indent="// ", subsequent_indent="// ")
        + "\n// clang-format off\n// NOLINTBEGIN\n#pragma once\n\n"
        + tables_source(mechanism, Layout(mechanism), name, names)
        + "// NOLINTEND\n"
    )
