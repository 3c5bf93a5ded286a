"""Writes each degree's accuracy over its seeds, as JSON and as a LaTeX table."""

import json
import sys
from pathlib import Path
from statistics import mean, stdev

from model import accuracies

results = {
    f"degree {degree}": {"mean": mean(shares), "deviation": stdev(shares)}
    for degree, shares in accuracies(sys.argv[1], sys.argv[2:]).items()
}
rows = [rf"{name} & {each['mean']:.3f} & {each['deviation']:.3f} \\" for name, each in results.items()]
lines = [r"\begin{tabular}{lrr}", r"Model & Accuracy & Deviation \\", *rows, r"\end{tabular}"]
Path("table.tex").write_text("\n".join(lines) + "\n")
Path("results.json").write_text(json.dumps(results, indent=2) + "\n")
