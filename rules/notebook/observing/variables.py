"""Describes a kernel's variables in a form that is the same for every version of every library.

It is reached as the built-in name `__cmbuild_variables__`. It must also run on Python 2.7.
"""

from __future__ import annotations

import hashlib
import importlib
import inspect
import json
import math
import numbers
import re
import struct
import sys
import warnings
from typing import Any

from values import (
    TEXT,
    Unreadable,
    as_array,
    as_float,
    as_text,
    bytes_of,
    in_full,
    is_a,
    is_long,
    leaves,
    members,
    numpy,
    times_as_text,
)

MIME = "application/vnd.cmbuild+json"
SAMPLES = 200
BLOCKS = 64
MOST_COLUMNS = 200
IPYTHON_NAME = re.compile(r"_(_*|i+|i?\d+|[iod]h|exit_code|_\w+__)$")


def finite(number: float) -> Any:
    return str(number) if math.isnan(number) or math.isinf(number) else number


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def blocks_of(values: Any) -> list[Any]:
    size = max(1, -(-len(values) // BLOCKS))
    return [values[start : start + size] for start in range(0, len(values), size)]


def summary(block: Any) -> tuple[list[Any], bytes, bytes]:
    """Its statistics as variables.ts lists them, its bytes, and its bytes when rounded to 21 bits."""
    if numpy is None:
        block = [float("nan") if math.isnan(each) else each + 0.0 for each in block]
        sound = [each for each in block if finite(each) is each]
        weighted = [each * (1 + at % 7 / 7.0) for at, each in enumerate(block) if finite(each) is each]
        figures = [sum(weighted), sum(map(abs, weighted)), min(sound or [0]), max(sound or [0])]
        rounded = [
            math.ldexp(math.floor(part * 2**21 + 0.5) / 2.0**21, power) if finite(part) is part else part
            for part, power in map(math.frexp, block)
        ]
        exact, near = [struct.pack("%dd" % len(block), *each) for each in (block, rounded)]
    else:
        # Zero and NaN each have more than one pattern of bits.
        block = numpy.asarray(block, dtype=float) + 0.0
        block[numpy.isnan(block)] = float("nan")
        is_sound = numpy.isfinite(block)
        sound = block[is_sound]
        scaled = (block * (1 + numpy.arange(len(block)) % 7 / 7.0))[is_sound]
        figures = [scaled.sum(), abs(scaled).sum()] + ([sound.min(), sound.max()] if len(sound) else [0, 0])
        exact = bytes_of(block)
        part, power = numpy.frexp(sound)
        block[is_sound] = numpy.ldexp(numpy.floor(part * 2**21 + 0.5) / 2**21, power)
        near = bytes_of(block)
    shown = [finite(float(each)) for each in figures]
    return shown[:2] + [len(block) - len(sound)] + shown[2:], exact, near


def number_column(values: Any, whole: bool, nesting: list[int]) -> dict[str, Any]:
    exact, rounded, blocks = hashlib.sha256(), hashlib.sha256(), []
    for block in blocks_of(values):
        figures, own, near = summary(block)
        blocks.append(figures)
        exact.update(own)
        rounded.update(near)
    return {
        "kind": "whole" if whole else "real",
        "size": len(values),
        "sample": [finite(float(each)) for each in values[:: 1 + len(values) // SAMPLES]],
        "blocks": blocks,
        "digest": exact.hexdigest()[:32],
        "rounded": rounded.hexdigest()[:32],
        "nesting": digest_of(nesting),
    }


def converted(values: Any, convert: Any, *arguments: str) -> list[Any]:
    """A column repeats its texts and its NaN, so each is converted once."""
    known: dict[Any, Any] = {}
    results = []
    for value in values:
        kind = type(value)
        if kind is TEXT:
            results.append(value)
        elif kind is bytes or (kind is float and math.isnan(value)):
            key = value if kind is bytes else None
            if key not in known:
                known[key] = convert(value, *arguments)
            results.append(known[key])
        else:
            results.append(convert(value, *arguments))
    return results


def text_column(values: Any) -> dict[str, Any]:
    values = values.tolist() if is_a(values, "ndarray") else values
    texts = converted(values, as_text)
    try:
        exact = digest_of(converted(values, in_full, "%.16e"))
        rounded = digest_of(converted(values, in_full, "%.6e"))
    except Unreadable:
        exact = rounded = ""
    return {
        "kind": "text",
        "size": len(texts),
        "sample": [each[:200] for each in texts[:: 1 + len(texts) // SAMPLES]],
        "blocks": [digest_of(each)[:12] for each in blocks_of(texts)],
        "digest": exact,
        "rounded": rounded,
    }


def column(values: Any) -> dict[str, Any]:
    """Evenly spaced values to show, statistics of every block of values, and digests of them all."""
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind == "c":
        values = numpy.stack([values.real, values.imag], 1).ravel()
    elif kind in "mM":
        values = times_as_text(values).tolist()
    elif kind == "V" or (kind in "iu" and len(values) and (is_long(values.min()) or is_long(values.max()))):
        kind, values = "O", values.tolist()
    found: list[Any] = []
    nesting: list[int] = []
    if kind in "biufc":
        described = number_column(values, kind in "biu", nesting)
    elif all(leaves(each, found, nesting) for each in values):
        whole = all(isinstance(each, numbers.Integral) for each in found)
        described = number_column([as_float(each) for each in found], whole, nesting)
    else:
        described = text_column(values)
    return dict(described, step=1 + described["size"] // SAMPLES)


def frame_parts(frame: Any) -> dict[str, Any]:
    parts = {"index": column(numpy.asarray(frame.index))}
    named = sorted((as_text(name), at) for at, name in enumerate(frame.columns))
    parts["names of columns"] = column([frame.columns[at] for _, at in named])
    for name, at in named[:MOST_COLUMNS]:
        while "column " + name in parts:
            name += " again"
        parts["column " + name] = column(numpy.asarray(frame.iloc[:, at]))
    if len(named) > MOST_COLUMNS:
        rest = frame.iloc[:, [at for _, at in named[MOST_COLUMNS:]]]
        parts["other columns"] = column(numpy.asarray(rest).ravel())
    return parts


def sparse_parts(matrix: Any) -> dict[str, Any]:
    rows = matrix.tocsr().copy()
    rows.sum_duplicates()
    rows.eliminate_zeros()
    rows.sort_indices()
    return {"values": column(rows.data), "columns": column(rows.indices), "row starts": column(rows.indptr)}


def describe(value: Any) -> dict[str, Any]:
    """A shape, and named columns."""
    if is_a(value, "Tensor") and hasattr(value, "detach"):
        value = value.detach().cpu().numpy()
    if is_a(value, "DataFrame"):
        parts = frame_parts(value)
    elif is_a(value, "Series"):
        parts = {"": column(numpy.asarray(value)), "index": column(numpy.asarray(value.index))}
    elif is_a(value, "spmatrix", "sparray"):
        parts = sparse_parts(value)
    elif is_a(value, "ndarray", "Index", "Categorical"):
        parts = {"": column(as_array(value).ravel())}
    elif isinstance(value, dict):
        items = members(value)
        keys, values = [each[0] for each in items], [each[1] for each in items]
        return {"shape": [len(items)], "parts": {"keys": column(keys), "": column(values)}}
    elif members(value) is not None:
        return {"shape": [len(value)], "parts": {"": column(members(value))}}
    else:
        return {"shape": [], "parts": {"": column([value])}}
    return {"shape": [int(each) for each in value.shape], "parts": parts}


def holds_no_data(value: Any) -> bool:
    is_code = inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)
    is_file = is_a(value, "_IOBase", "file") and not hasattr(value, "getvalue")
    return is_code or is_file or is_a(value, "ufunc", "_ArrayFunctionDispatcher", "_Feature")


class Variables:
    def __init__(self) -> None:
        self.shell = importlib.import_module("IPython").get_ipython()
        self.told: dict[str, Any] = {}

    def tell(self) -> None:
        """Publishes those that have changed since the last call. One that is gone, or is code, is null."""
        now = {}
        hidden = self.shell.user_ns_hidden
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name, value in list(self.shell.user_ns.items()):
                if IPYTHON_NAME.match(name) or (name in hidden and hidden[name] is value):
                    continue
                try:
                    now[name] = None if holds_no_data(value) else describe(value)
                except Exception:
                    now[name] = {"shape": [], "parts": {}}
        names = set(now) | set(self.told)
        changed = {name: now.get(name) for name in names if now.get(name) != self.told.get(name)}
        self.told = now
        self.shell.display_pub.publish({MIME: {"answer": json.dumps(changed)}})


vars(sys.modules[len.__module__])["__cmbuild_variables__"] = Variables()
