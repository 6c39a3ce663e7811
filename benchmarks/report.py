"""Draws docs/cycle.svg from the tables of large batches and of the best peer in docs/performance.md.

Given the JSON that the GPU benchmark wrote, it first rewrites the former.
"""

import argparse
import json
import re
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
TABLE = re.compile(r"(?<=<!-- large batches -->\n)(?:\|.*\n)+")
BEST_PEER = re.compile(r"(?<=<!-- best peer -->\n)(?:\|.*\n)+")
COLUMNS = {
    "lanewise": "Lanewise",
    "lanewise_diagonal": "diagonal first",
    "lanewise_diagonal_single": "and 32-bit factors",
    "lanewise_single": "and 32-bit factors",
    "cublas": "cuBLAS",
    "magma": "MAGMA",
}


def figure_text(nanoseconds: float) -> str:
    return f"{nanoseconds:,.0f}" if nanoseconds >= 100 else f"{nanoseconds:#.3g}"


def table_from(results: Path) -> str:
    rows: dict[tuple[int, int], dict[str, float]] = {}
    for run in json.loads(results.read_text())["benchmarks"]:
        if not run["name"].startswith("large/"):
            continue
        if run.get("error_occurred"):
            raise SystemExit(f"{run['name']} failed: {run['error_message']}")
        _, _, n, lanes, contestant, *_ = run["name"].split("/")
        row = rows.setdefault((int(n), int(lanes)), {"floor": run["floor"]})
        if contestant in COLUMNS:
            row[COLUMNS[contestant]] = run["cycle"]
    if not rows:
        raise SystemExit(f"{results} has no case of the group 'large'")

    titles = [t for t in ["floor", *dict.fromkeys(COLUMNS.values())] if any(t in row for row in rows.values())]
    lines = [["n", "lanes", *titles], ["---:"] * (2 + len(titles))]
    for shape, row in sorted(rows.items()):
        lines.append([f"{size:,}" for size in shape] + [figure_text(row[t]) if t in row else "" for t in titles])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")[1:-1]]


def number(cell: str) -> float:
    return float(cell.replace(",", ""))


def draw(table: str, best_peer: str) -> None:
    titles, _, *lines = map(cells, table.splitlines())
    rows = [{t: number(cell) for t, cell in zip(titles, line, strict=True) if cell} for line in lines]
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for title in titles[3:]:
        having = [row for row in rows if title in row]
        axes.loglog([row["n"] for row in having], [row[title] / row["floor"] for row in having], "o-", label=title)
    peer = dict(zip(*[cells(line)[1:] for line in best_peer.splitlines()[0:3:2]], strict=True))
    ratios_of_peer = [number(peer[f"{row['n']:,.0f}"]) / row["floor"] for row in rows]
    axes.loglog([row["n"] for row in rows], ratios_of_peer, "o--", label="best peer, with MAGMA 2.10")
    axes.axhline(1, color="grey", linewidth=1)
    axes.set_xticks(sizes := [3, 8, 16, 32, 64, 128, 256, 512, 1024], map(str, sizes))
    axes.set_yticks(ratios := [1, 2, 5, 10, 25, 100], map(str, ratios))
    axes.minorticks_off()
    axes.set(xlabel="n", ylabel="time / floor", title="The Newton cycle on an H100 (lower is faster)")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lanewise"})
    figure.savefig(DOCS / "cycle.svg", metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="?", help="from --benchmark_out")
    results = parser.parse_args().results
    page = DOCS / "performance.md"
    text = page.read_text()
    if results:
        text = TABLE.sub(table_from(results), text)
        page.write_text(text)
    draw(TABLE.findall(text)[0], BEST_PEER.findall(text)[0])


if __name__ == "__main__":
    main()
