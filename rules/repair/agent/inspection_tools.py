"""What the agent's tools see in a kernel. Each prints its answer. It must also run on Python 2.7."""

from __future__ import annotations

import difflib
import inspect
import os
import pydoc
import sys
from typing import Any

builtins: Any = sys.modules[len.__module__]
MOST_FILES = 200


def find(name: str) -> Any:
    """A variable of the code that raised the exception, or else a name in an installed package."""
    probe = builtins.__cmbuild__
    own = [frame["depth"] for error in probe.failure()[:1] for frame in error["frames"] if "run" in frame]
    gone = None
    try:
        return probe.evaluate(name, own[0] if own else -1)
    except NameError:
        gone = probe.missing_part(name)
        if gone is None:
            return probe.lookup(name)
    except AttributeError:
        gone = name
    owner, _dot, last = gone.rpartition(".")
    names = dir(find(owner)) if owner else list(builtins.get_ipython().user_ns)
    near = difflib.get_close_matches(last, [each for each in names if not each.startswith("_")], 5, 0.5)
    raise LookupError("There is no " + gone + "." + (" Similar names: " + ", ".join(near) if near else ""))


def describe(name: str) -> list[str]:
    value = find(name)
    kind = type(value)
    lines = [name + " is a " + kind.__module__ + "." + kind.__name__]
    if isinstance(getattr(value, "shape", None), tuple):
        lines.append("shape: " + str(value.shape))
    elif hasattr(kind, "__len__"):
        lines.append("length: " + str(len(value)))
    if hasattr(value, "columns") and hasattr(value, "dtypes"):
        lines.append("columns: " + ", ".join("%r (%s)" % pair for pair in zip(value.columns, value.dtypes)))
    elif hasattr(value, "dtype"):
        lines.append("dtype: " + str(value.dtype))
    if isinstance(value, (list, tuple)):
        value = value[:20]
    return lines + [repr(value.head() if hasattr(value, "iloc") else value)]


def lookup(name: str, part: str) -> list[str]:
    value = find(name)
    if part == "source":
        return [inspect.getsource(getattr(value, "fget", value))]
    try:
        lines = [name + str(inspect.signature(value))]
    except Exception:
        lines = [name + " has no signature"]
    text = pydoc.getdoc(value)
    return lines + [text if part == "doc" else text.split("\n\n")[0]]


def files(root: str) -> list[str]:
    lines = []
    for folder, folders, names in os.walk(root):
        folders.sort()
        for name in sorted(names)[:20]:
            path = os.path.join(folder, name)
            size = os.path.getsize(path) if os.path.exists(path) else 0
            lines.append("%s (%d bytes)" % (os.path.relpath(path), size))
        if len(names) > 20:
            lines.append("and %d more in %s" % (len(names) - 20, os.path.relpath(folder)))
        if len(lines) > MOST_FILES:
            return lines + ["and more"]
    return lines


def look(tool: str, arguments: list[str]) -> None:
    try:
        lines = globals()[tool](*arguments)
    except Exception as error:
        lines = [str(error)]
    sys.stdout.write("\n".join(lines) + "\n")


vars(builtins)["__cmbuild_look__"] = look
