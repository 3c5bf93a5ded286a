"""Prints a chart in SVG, with a bar for each model's accuracy."""

import sys

from model import accuracies

by_degree = accuracies(sys.argv[1], sys.argv[2:])
bars = [(degree, share) for degree, shares in by_degree.items() for share in shares]
print(f'<svg xmlns="http://www.w3.org/2000/svg" width="430" height="{24 * len(bars)}" font-size="13">')
for row, (degree, share) in enumerate(bars):
    top, width = 24 * row, round(300 * share)
    print(f'<text y="{top + 16}">degree {degree}</text>')
    print(f'<rect x="75" y="{top + 3}" width="{width}" height="18" fill="steelblue"/>')
    print(f'<text x="{width + 80}" y="{top + 16}">{share:.3f}</text>')
print("</svg>")
