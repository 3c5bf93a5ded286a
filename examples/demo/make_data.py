"""Makes up a small competition in MLE-bench's layout: is a support ticket urgent?"""

from __future__ import annotations

import csv
import random
import sys
from pathlib import Path

URGENT = ["outage", "down", "crash", "blocked", "refund", "broken"]
ROUTINE = ["question", "invoice", "thanks", "feature", "docs", "address"]
NEUTRAL = ["account", "server", "please", "today", "login", "report", "team", "export"]
FEATURES = ["id", "subject", "hours_open", "replies", "attachments"]


def ticket(number: int, rng: random.Random) -> dict[str, object]:
    """Uses only `random()`, whose sequence is the same in every version of Python."""

    def below(limit: int) -> int:
        return int(rng.random() * limit)

    def word() -> str:
        roll = rng.random()
        own, other = (URGENT, ROUTINE) if urgent else (ROUTINE, URGENT)
        words = own if roll < 0.3 else other if roll < 0.38 else NEUTRAL
        return words[below(len(words))]

    urgent = rng.random() < 0.4
    return {
        "id": number,
        "subject": " ".join(f"{word()}_{below(90)}" for _ in range(5)),
        "hours_open": below(40) + (0 if urgent else below(30)),
        "replies": below(5) + (below(5) if urgent else 0),
        "attachments": below(3),
        "urgent": int(urgent),
    }


def write(path: Path, columns: list[str], rows: list[dict[str, object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    rng = random.Random(int(sys.argv[1]))
    rows = [ticket(number, rng) for number in range(3000)]
    train, test = rows[:2000], rows[2000:]
    write(Path("public/train.csv"), [*FEATURES, "urgent"], train)
    write(Path("public/test.csv"), FEATURES, test)
    write(Path("public/sample_submission.csv"), ["id", "urgent"], [{**row, "urgent": 0.5} for row in test])
    write(Path("private/test.csv"), ["id", "urgent"], test)


if __name__ == "__main__":
    main()
