"""Logistic regression on the powers of a point's coordinates."""

from __future__ import annotations

import json
import math
from pathlib import Path


def read_points(path: str) -> list[list[float]]:
    return [[float(cell) for cell in line.split(",")] for line in Path(path).read_text().splitlines()]


def features(x: float, y: float, degree: int) -> list[float]:
    return [1.0, *(value**power for power in range(1, degree + 1) for value in (x, y))]


def predict(weights: list[float], inputs: list[float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * value for weight, value in zip(weights, inputs))))


def accuracies(test: str, models: list[str]) -> dict[int, list[float]]:
    """For each degree, the share of the test points that each of its models gets right."""
    points = read_points(test)
    shares: dict[int, list[float]] = {}
    for path in models:
        model = json.loads(Path(path).read_text())
        degree, weights = model["degree"], model["weights"]
        right = [round(predict(weights, features(x, y, degree))) == ring for x, y, ring in points]
        shares.setdefault(degree, []).append(sum(right) / len(right))
    return shares
