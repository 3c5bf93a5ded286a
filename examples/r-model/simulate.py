"""Prints a table in which the response is 1 + 2 * dose, with noise."""

import random

noise = random.Random(1)
print("dose,response")
for dose in range(50):
    print(f"{dose},{1 + 2 * dose + noise.gauss(0, 3):.3f}")
