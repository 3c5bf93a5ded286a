"""Describes a notebook's live objects, so that they can be found in an old release of their library.

It is loaded after probe.py. It must also load on Python 2.7, though it is asked only on 3.8 and later.
"""

from __future__ import annotations

import importlib
import inspect
import sys
from typing import Any


class Describer:
    def __init__(self, probe: Any) -> None:
        self.probe = probe
        self.packages: dict[str, list[str]] | None = None
        probe.describe_callee = self.callee
        probe.describe_owner = self.owner
        probe.packages_with = self.packages_with

    @staticmethod
    def classes(value: Any) -> list[str]:
        own = value if inspect.isclass(value) else type(value)
        return [str(each.__module__) + "." + each.__name__ for each in own.__mro__]

    def callee(self, text: str, depth: int) -> dict[str, Any] | None:
        try:
            value = self.probe.evaluate(text, depth)
            parameters = [
                {"name": each.name, "kind": each.kind.name, "default": self.default(each)}
                for each in inspect.signature(value).parameters.values()
            ]
            if inspect.isclass(value):
                return {"classes": self.classes(value), "parameters": parameters}
            if inspect.ismethod(value):
                classes = self.classes(value.__self__)
                return {"classes": classes, "member": value.__name__, "parameters": parameters}
            if not hasattr(value, "__name__"):
                return {"classes": self.classes(value), "member": "__call__", "parameters": parameters}
            return {"name": value.__module__ + "." + value.__name__, "parameters": parameters}
        except Exception:
            return None

    @staticmethod
    def default(parameter: Any) -> str | None:
        if parameter.default is parameter.empty:
            return None
        is_plain = parameter.default is None or type(parameter.default) in (bool, int, float, str)
        return repr(parameter.default) if is_plain else "..."

    def owner(self, text: str, attribute: str, depth: int) -> dict[str, Any] | None:
        """The object that lacks an attribute. Where the exception holds it, no code is run again."""
        error = getattr(sys, "last_value", None)
        try:
            value = getattr(error, "obj", None) if getattr(error, "name", None) == attribute else None
            value = self.probe.evaluate(text, depth) if value is None else value
            if inspect.ismodule(value):
                return None
            return {"classes": self.classes(value), "members": [str(each) for each in dir(value)]}
        except Exception:
            return None

    def packages_with(self, module: str) -> list[str]:
        if self.packages is None:
            metadata = importlib.import_module("importlib.metadata")
            self.packages = getattr(metadata, "packages_distributions", dict)()
        return (self.packages or {}).get(module, [])


Describer(vars(sys.modules[len.__module__])["__cmbuild__"])
