"""Turns a mechanism into a C++ header for lanewise::chemistry::Reactor, which then needs no Python."""

import argparse
import re
import sys
from pathlib import Path

import cantera

from ._header import standalone_header
from ._mechanism import Mechanism


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lanewise.chemistry", description=__doc__)
    parser.add_argument("mechanism", help="a YAML file, or the name of one that Cantera ships, such as gri30.yaml")
    parser.add_argument("header", type=Path, help="the file to write, such as gri30.hpp")
    parser.add_argument("--phase", default="", help="by default the first in the file")
    parser.add_argument("--name", default="Mechanism", help="of the C++ struct (default: %(default)s)")
    arguments = parser.parse_args()
    if not re.fullmatch(r"[A-Z][A-Za-z0-9_]*", arguments.name):
        parser.error(f"--name is {arguments.name!r}, expected a C++ name that starts with a capital")
    if arguments.header.suffix not in (".h", ".hh", ".hpp", ".hxx", ".cuh"):
        parser.error(f"the header is {arguments.header}, expected a name that ends in .hpp, .h or .cuh")
    try:
        gas = cantera.Solution(arguments.mechanism, arguments.phase, transport_model=None)
        arguments.header.write_text(standalone_header(Mechanism(gas), arguments.name, gas.species_names))
    except (cantera.CanteraError, OSError, ValueError) as error:
        sys.exit(f"{arguments.mechanism} was not converted: {str(error).strip()}")
    print(
        f"Wrote {arguments.name}, with {gas.n_species} species and {gas.n_reactions} reactions, to {arguments.header}"
    )


if __name__ == "__main__":
    main()
