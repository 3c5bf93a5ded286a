"""Describes a kernel's variables in a form that is the same for every version of every library.

It is reached as the built-in name `__cmbuild_variables__`. See portable.ts for what it may use.
"""

from __future__ import annotations

import hashlib
import importlib
import json
import math
import numbers
import random
import sys
import warnings
from typing import Any

MIME = "application/vnd.cmbuild+json"
SAMPLES = 200
BLOCKS = 64
MOST_VALUES = 1000000
MOST_COLUMNS = 200
TEXT: Any = type(b"".decode())


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except Exception:
        return None


numpy = optional("numpy")


def is_a(value: Any, *names: str) -> bool:
    return any(each.__name__ in names for each in type(value).__mro__)


def is_number(value: Any) -> bool:
    return value is None or isinstance(value, numbers.Real) or is_a(value, "bool_", "bool", "NAType")


def as_float(value: Any) -> float:
    return float("nan") if value is None or is_a(value, "NAType") else float(value)


def members(value: Any) -> Any:
    """What a container holds, in an order that is the same everywhere; None for anything else."""
    if is_a(value, "ndarray", "Series", "Index") and value.ndim > 0:
        return numpy.asarray(value).tolist()
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=as_text)
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda item: as_text(item[0]))
    return value if isinstance(value, (list, tuple)) else None


def as_text(value: Any, depth: int = 0) -> Any:
    if isinstance(value, (bytes, TEXT)):
        return value.decode("utf-8", "replace") if isinstance(value, bytes) else value
    if is_number(value):
        return str(int(value)) if isinstance(value, numbers.Integral) else "%.6g" % (as_float(value) + 0.0)
    within = members(value) if depth < 4 else None
    if within is not None:
        return "[" + ", ".join(as_text(each, depth + 1) for each in within) + "]"
    return value.isoformat() if is_a(value, "date", "time") else "?"


def leaves(value: Any, found: list[float], depth: int = 0) -> bool:
    """Adds the numbers of nested containers to `found`. False if anything else is among them."""
    if is_number(value):
        found.append(as_float(value))
        return True
    within = members(value) if depth < 4 else None
    return within is not None and all(
        len(found) > MOST_VALUES or leaves(each, found, depth + 1) for each in within
    )


def finite(number: float) -> Any:
    return str(number) if math.isnan(number) or math.isinf(number) else number


def blocks_of(values: Any) -> list[Any]:
    size = max(1, -(-len(values) // BLOCKS))
    return [values[start : start + size] for start in range(0, len(values), size)]


def sums(block: Any) -> list[Any]:
    """Weighted, so that an order counts; the sum of sizes; and how many values are not finite."""
    if numpy is None:
        weighted = [each * (1 + at % 7 / 7.0) for at, each in enumerate(block) if finite(each) is each]
        return [finite(sum(weighted, 0.0)), finite(sum(map(abs, weighted), 0.0)), len(block) - len(weighted)]
    sound = numpy.isfinite(block)
    scaled = (block * (1 + numpy.arange(len(block)) % 7 / 7.0))[sound]
    return [finite(float(scaled.sum())), finite(float(abs(scaled).sum())), len(block) - len(scaled)]


def column(values: Any) -> dict[str, Any]:
    """Evenly spaced values to show, and a check on every block of them."""
    values = values[:: 1 + len(values) // MOST_VALUES]
    found: list[float] = []
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind in "mM":
        values = values.astype(kind + "8[ms]").astype(str).tolist()
    elif kind == "c":
        values = numpy.stack([values.real, values.imag], 1).ravel()
    if kind in "biufc" or all(leaves(each, found) for each in values):
        values = values if kind in "biufc" else found
        values = values if numpy is None else numpy.asarray(values, dtype=float)
        step = 1 + len(values) // SAMPLES
        sample = [finite(float(each)) for each in values[::step]]
        return {
            "size": len(values),
            "step": step,
            "sample": sample,
            "blocks": [sums(each) for each in blocks_of(values)],
        }
    texts = [as_text(each) for each in values]
    step = 1 + len(texts) // SAMPLES
    digests = [hashlib.sha256(json.dumps(each).encode()).hexdigest()[:12] for each in blocks_of(texts)]
    return {
        "size": len(texts),
        "step": step,
        "sample": [each[:200] for each in texts[::step]],
        "blocks": digests,
    }


def describe(value: Any) -> Any:
    """A shape, and named columns. None for what is neither data nor a number."""
    if is_a(value, "Tensor") and hasattr(value, "detach"):
        value = value.detach().cpu().numpy()
    if is_a(value, "DataFrame"):
        parts = {"index": column(numpy.asarray(value.index))}
        named = sorted((as_text(name), at) for at, name in enumerate(value.columns))
        for name, at in named[:MOST_COLUMNS]:
            parts["column " + name] = column(numpy.asarray(value.iloc[:, at]))
        if len(named) > MOST_COLUMNS:
            rest = value.iloc[:, [at for _, at in named[MOST_COLUMNS:]]]
            parts["other columns"] = column(numpy.asarray(rest).ravel())
    elif is_a(value, "Series"):
        parts = {"": column(numpy.asarray(value)), "index": column(numpy.asarray(value.index))}
    elif is_a(value, "spmatrix", "sparray"):
        totals = [column(numpy.asarray(value.sum(axis)).ravel()) for axis in (0, 1)]
        parts = {"column totals": totals[0], "row totals": totals[1]}
    elif is_a(value, "ndarray", "Index"):
        parts = {"": column(numpy.asarray(value).ravel())}
    elif isinstance(value, dict):
        items = members(value)
        keys, values = [each[0] for each in items], [each[1] for each in items]
        return {"shape": [len(items)], "parts": {"keys": column(keys), "": column(values)}}
    elif members(value) is not None:
        return {"shape": [len(value)], "parts": {"": column(members(value))}}
    elif is_number(value) or isinstance(value, (bytes, TEXT)):
        return {"shape": [], "parts": {"": column([value])}}
    else:
        return None
    return {"shape": [int(each) for each in value.shape], "parts": parts}


class Variables:
    def __init__(self) -> None:
        self.shell = importlib.import_module("IPython").get_ipython()
        self.told: dict[str, Any] = {}

    def seed(self, seed: int) -> None:
        random.seed(seed)
        if numpy is not None:
            numpy.random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(seed)

    def tell(self) -> None:
        """Publishes those that have changed since the last call. One that is gone is null."""
        now = {}
        hidden = self.shell.user_ns_hidden
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name, value in list(self.shell.user_ns.items()):
                if name.startswith("_") or (name in hidden and hidden[name] is value):
                    continue
                try:
                    now[name] = describe(value)
                except Exception:
                    now[name] = None
        names = set(now) | set(self.told)
        changed = {name: now.get(name) for name in names if now.get(name) != self.told.get(name)}
        self.told = now
        self.shell.display_pub.publish({MIME: {"answer": json.dumps(changed)}})


vars(sys.modules[len.__module__])["__cmbuild_variables__"] = Variables()
