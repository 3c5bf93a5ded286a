"""Tells the repair which files a notebook has around it, and what its paths evaluate to.

It is loaded after probe.py, and adds its questions to `__cmbuild__`. It must also run on Python 2.7.
"""

from __future__ import annotations

import os
import sys
import time
from typing import Any

MAX_LISTED = 50000
MAX_PATH = 1000
START_FOLDER = os.getcwd()
START_TIME = time.time()
probe: Any = vars(sys.modules[len.__module__])["__cmbuild__"]


def as_text(path: Any) -> Any:
    return path.decode("utf-8", "replace") if isinstance(path, bytes) else path


def listing(levels: int) -> dict[str, Any]:
    """What is in the folder that lies so many levels above the one that the kernel started in."""
    root = os.path.normpath(os.path.join(START_FOLDER, *[os.pardir] * levels))
    folders = [root]
    files: list[str] = []
    written: list[str] = []
    for folder in folders:
        if len(files) > MAX_LISTED or not os.access(folder, os.R_OK):
            continue
        for name in sorted(os.listdir(folder)):
            path = os.path.join(folder, name)
            if name.startswith("."):
                continue
            if os.path.isdir(path) and not os.path.islink(path):
                folders.append(path)
                continue
            files.append(path)
            if os.lstat(path).st_mtime > START_TIME:
                written.append(path)
    lists = {"folders": folders, "files": files, "written": written}
    found: dict[str, Any] = {
        kind: [as_text(os.path.relpath(path, root)) for path in paths] for kind, paths in lists.items()
    }
    return dict(found, root=as_text(root), cwd=as_text(os.getcwd()))


def path_value(expression: str, depth: int) -> dict[str, Any] | None:
    try:
        value = probe.evaluate(expression, depth)
        is_object = hasattr(value, "__fspath__")
        text = as_text(value.__fspath__() if is_object else value)
        if not isinstance(text, type(as_text(b""))) or len(text) > MAX_PATH:
            return None
        return {"text": text, "is_object": is_object, "exists": os.path.lexists(value)}
    except Exception:
        return None


def path_values(expressions: list[list[Any]]) -> list[Any]:
    return [path_value(expression, depth) for expression, depth in expressions]


probe.listing = listing
probe.path_values = path_values
