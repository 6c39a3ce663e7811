"""Draws the pictures of the README and of the chemistry page, by running the code that those show."""

import contextlib
import re
import tempfile
from pathlib import Path
from typing import Any

import gases
from matplotlib import pyplot, rcParams

ROOT = Path(__file__).resolve().parents[2]


def run_first_block(page: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[0], names)
    return names


def save(name: str) -> None:
    pyplot.savefig(ROOT / "docs" / name, metadata={"Date": None})
    pyplot.close()


def draw_ignition() -> None:
    names = run_first_block("docs/chemistry.md")
    for row, delays in enumerate(names["delays"]):
        states = names["states"][row]
        (line,) = pyplot.semilogy(1000 / states.T, delays, label=f"Lanewise, {states.P[0] / 101325:g} atm")
        few = list(zip(*states.TPY, strict=True))[::18]
        judged = [gases.canteras_delay(gases.gas_of(gases.HYDROGEN), "pressure", state) for state in few]
        pyplot.plot([1000 / state[0] for state in few], judged, "o", color=line.get_color(), fillstyle="none")
    pyplot.plot([], [], "ko", fillstyle="none", label="Cantera")
    pyplot.gca().set(xlabel="1000 K / T", ylabel="delay, s", title="Stoichiometric hydrogen in air")
    pyplot.legend(frameon=False)
    save("ignition.svg")


if __name__ == "__main__":
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lanewise", "figure.figsize": (7, 3.2)})
    rcParams["figure.constrained_layout.use"] = True
    run_first_block("README.md")
    save("sweep.svg")
    draw_ignition()
