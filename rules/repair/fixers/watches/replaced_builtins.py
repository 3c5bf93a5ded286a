"""Calls Python's own max, min and the like where NumPy 2 has replaced them, and notes if that matters.

It is loaded after probe.py, and must also run on Python 2.7.
"""

from __future__ import annotations

import sys
from typing import Any

OWN = vars(sys.modules[len.__module__])
MAX_COMPARED = 100


class ReplacedBuiltins:
    def __init__(self, probe: Any) -> None:
        self.probe = probe
        self.compared: dict[int, int] = {}

    def function(self, site: int, name: str, found: Any) -> Any:
        """Stands in for `found`, if that is NumPy's function of this name."""
        if found is OWN[name] or not is_from_numpy(found, name):
            return found

        def call(*given: Any, **named: Any) -> Any:
            try:
                old = OWN[name](*given, **named)
            except Exception:
                self.probe.note(site, "other")
                return found(*given, **named)
            self.compared[site] = self.compared.get(site, 0) + 1
            # NumPy takes a second value for an axis, so there it agrees only by chance.
            if len(given) > 1 and name in ("max", "min"):
                self.probe.note(site, "drift")
            elif self.compared[site] <= MAX_COMPARED:
                self.probe.note(site, "harmless" if agrees(old, found, given, named) else "drift")
            return old

        return call


def is_from_numpy(function: Any, name: str) -> bool:
    return function is vars(sys.modules.get("numpy", sys)).get(name)


def agrees(old: Any, function: Any, given: Any, named: Any) -> bool:
    try:
        return str(function(*given, **named)) == str(old)
    except Exception:
        return False


loaded_probe = OWN["__cmbuild__"]
loaded_probe.replaced = ReplacedBuiltins(loaded_probe)
