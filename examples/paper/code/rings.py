"""Writes the data set to a folder: points on two noisy rings."""

import math
import random
import sys
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
chance = random.Random(0)
for name, count in [("train", 2000), ("test", 200)]:
    with open(folder / f"{name}.csv", "w") as file:
        for index in range(count):
            ring = index % 2
            angle, radius = chance.uniform(0, math.tau), chance.gauss(0.6 + 0.6 * ring, 0.2)
            file.write(f"{radius * math.cos(angle):.3f},{radius * math.sin(angle):.3f},{ring}\n")
