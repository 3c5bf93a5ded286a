"""Stands in for a long run: it saves a checkpoint after each epoch, and goes on from one."""

import json
import random
import sys
from pathlib import Path

from model import features, predict, read_points

points, degree, seed = read_points(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
saved, draft = Path("checkpoint/last.json"), Path("checkpoint/draft")
done, weights = json.loads(saved.read_text()) if saved.exists() else (0, [0.0] * (1 + 2 * degree))
for epoch in range(done, 10):
    for x, y, ring in random.Random(f"{seed} {epoch}").sample(points, len(points)):
        inputs = features(x, y, degree)
        error = predict(weights, inputs) - ring
        weights = [weight - 0.1 * error * value for weight, value in zip(weights, inputs)]
    draft.write_text(json.dumps([epoch + 1, weights]))
    draft.replace(saved)
Path("model.json").write_text(json.dumps({"degree": degree, "weights": weights}))
