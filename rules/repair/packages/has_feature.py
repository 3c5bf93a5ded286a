"""Prints whether the installed packages have a feature: `has`, `lacks`, or `broken` if an import fails.

Arguments: its full name, and perhaps a keyword that it must take.
"""

from __future__ import annotations

import importlib
import inspect
import sys
from typing import Any


def check(name: str, keyword: str = "") -> str:
    parts = name.split(".")
    found: Any = None
    for length, part in enumerate(parts, 1):
        path = ".".join(parts[:length])
        try:
            found = getattr(found, part)
            continue
        except Exception:
            if length > 1 and not inspect.ismodule(found):
                return "lacks"
        try:
            found = importlib.import_module(path)
        except ImportError as error:
            # Some libraries leave a module behind that only says what replaced it.
            is_gone = error.name == path or "deprecated" in str(error) or "removed" in str(error)
            return "lacks" if is_gone and length > 1 else "broken"
        except Exception:
            return "broken"
    return "has" if not keyword or keyword in inspect.signature(found).parameters else "lacks"


print("\n" + check(*sys.argv[1:]))
