"""Uses a name of an old release, and prints the warnings that it gives. It must also run on Python 2.7.

Its arguments are the full name and, if a parameter is of interest, that keyword. A call gets None for each
argument, since a library warns before it looks at them.
"""

from __future__ import annotations

import importlib
import sys
import warnings
from typing import Any


def use(name: str, keywords: list[str]) -> None:
    parts = name.split(".")
    found: Any = importlib.import_module(parts[0])
    for index, part in enumerate(parts[1:], 2):
        try:
            found = getattr(found, part)
        except AttributeError:
            found = importlib.import_module(".".join(parts[:index]))
    function: Any = found.fget if isinstance(found, property) else found
    for count in range(5):
        try:
            function(*[None] * count, **dict.fromkeys(keywords, True))
        except Exception:
            continue
        return


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    try:
        use(sys.argv[1], sys.argv[2:])
    finally:
        for each in caught:
            print(" ".join(str(each.message).split()))
