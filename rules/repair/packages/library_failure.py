"""Says which installed libraries the last exception came through, and what it missed in them.

It is loaded after probe.py, and must also run on Python 2.7.
"""

from __future__ import annotations

import inspect
import os
import re
import sys
from typing import Any

INSTALLED = re.compile(r"/(?:site|dist)-packages/(\w+)")


def is_installed(module: Any) -> bool:
    return INSTALLED.search(str(vars(module).get("__file__"))) is not None


def public_name(name: str, value: Any) -> str | None:
    """The shortest full name of a library's class or function: the likeliest to be in every release."""
    parts = str(getattr(value, "__module__", "")).split(".")
    for length in range(1, len(parts) + 1):
        module = sys.modules.get(".".join(parts[:length]))
        if module is not None and is_installed(module) and vars(module).get(name) is value:
            return ".".join(parts[:length]) + "." + name
    return None


def missing_member(error: Any) -> list[dict[str, str]]:
    owner = getattr(error, "obj", None)
    if not isinstance(error, AttributeError) or owner is None or inspect.ismodule(owner):
        return []
    classes = (owner if isinstance(owner, type) else type(owner)).__mro__
    # A property that raises AttributeError is there, and no older release would help.
    if any(error.name in vars(each) for each in classes):
        return []
    names = [name for name in (public_name(each.__name__, each) for each in classes) if name]
    return [{"name": name + "." + str(error.name)} for name in names[:1]]


def takes(function: Any, keyword: str) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except Exception:
        return False
    return any(each.name == keyword or each.kind is each.VAR_KEYWORD for each in parameters)


def missing_keyword(error: Any) -> list[dict[str, str]]:
    said = re.match(r"(\w+)([\w.]*)\(\) got an unexpected keyword argument '(\w+)'", str(error))
    # Matplotlib's `set` takes any keyword that has a setter, so its signature shows nothing.
    if not said or said.group(2) == ".set":
        return []
    first, rest, keyword = said.groups()
    values = [vars(module).get(first) for module in list(sys.modules.values()) if inspect.ismodule(module)]
    # Several libraries may have a function of that name.
    refusing = [each for each in values if callable(each) and (rest or not takes(each, keyword))]
    names = sorted(set(filter(None, [public_name(first, each) for each in refusing])))
    return [{"name": name + rest, "keyword": keyword} for name in names[:2]]


def library_failure() -> dict[str, Any]:
    """The libraries are listed innermost first, up to the project's own module that called them."""
    error = getattr(sys, "last_value", None)
    libraries: list[str] = []
    step = getattr(sys, "last_traceback", None)
    while step is not None:
        frame, step = step.tb_frame, step.tb_next
        file = str(frame.f_globals.get("__file__"))
        found = INSTALLED.search(file)
        if not found and file.endswith(".py") and not file.startswith(os.path.dirname(inspect.__file__)):
            libraries = []
        if found and found.group(1) != "IPython":
            libraries = [found.group(1)] + [each for each in libraries if each != found.group(1)]
    return {"libraries": libraries, "features": missing_member(error) + missing_keyword(error)}


vars(sys.modules[len.__module__])["__cmbuild__"].library_failure = library_failure
