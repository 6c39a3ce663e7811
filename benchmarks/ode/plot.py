"""Draws docs/work_precision.svg from the JSON that the integrator's benchmark wrote."""

import argparse
import json
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

PLOT = Path(__file__).resolve().parents[2] / "docs" / "work_precision.svg"
LABELS = {"cvode": "CVODE, lane by lane", "rodas3p": "Rodas3P", "rodas4p2": "Rodas4P2", "rodas5p": "Rodas5P"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="from --benchmark_out")
    runs = json.loads(parser.parse_args().results.read_text())["benchmarks"]

    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, label in LABELS.items():
        own = [run for run in runs if run["name"].startswith(f"precision/pollu/one_core/{name}/")]
        if not own or any(run.get("error_occurred") for run in own):
            raise SystemExit(f"the cases precision/pollu/one_core/{name} are missing, or failed")
        axes.loglog([run["error"] for run in own], [run["ns_a_lane"] / 1000 for run in own], "o-", label=label)
    axes.invert_xaxis()
    axes.set(xlabel="worst relative error", ylabel="µs a lane", title="POLLU on one core (lower is faster)")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lanewise"})
    figure.savefig(PLOT, metadata={"Date": None})


if __name__ == "__main__":
    main()
