"""Describes a value that a notebook shows, in full, and alike on every version of every library.

compare/data/data.ts reads the descriptions. It must also run on Python 2.7.
"""

from __future__ import annotations

import base64
import hashlib
import inspect
import json
import math
import numbers
import re
import zlib
from typing import Any

from values import TEXT, as_array, as_text, bytes_of, is_a, is_long, numpy

MOST_VALUES = 1000000
SAMPLED_VALUES = 1000
DEEPEST_VALUE = 12
PLOT_PART = {"kind": "plot"}
PLOT_PACKAGES = ("matplotlib", "mpl_toolkits", "seaborn")
PLOT_CLASSES = [
    "Artist",
    "Container",
    "ContourSet",
    "ColorbarBase",
    "Colorbar",
    "StreamplotSet",
    "silent_list",
]
PLOT_CLASSES += ["Grid", "JointGrid", "_BaseGrid"]
TYPE_KINDS = {"i": "integer", "u": "integer", "f": "float", "b": "bool", "c": "complex"}
TYPE_KINDS.update({"M": "datetime", "m": "timedelta", "O": "text", "U": "text", "S": "text", "T": "text"})
CONTAINERS = ("list", "tuple", "range", "xrange", "deque", "dict_values", "odict_values")


def printed(text: Any) -> dict[str, Any]:
    """Text whose numbers are compared as numbers."""
    return {"kind": "printed", "text": as_text(text)}


def is_plot_part(value: Any) -> bool:
    return any(
        each.__name__ in PLOT_CLASSES and str(each.__module__).startswith(PLOT_PACKAGES)
        for each in inspect.getmro(type(value))
    )


def describe_number(value: Any) -> Any:
    if is_a(value, "bool_", "bool"):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return {"kind": "integer", "text": str(int(value))}
    number = float(value)
    return {"kind": "float", "text": repr(number)} if math.isnan(number) or math.isinf(number) else number


def describe_time(value: Any) -> Any:
    if is_a(value, "NaTType") or (is_a(value, "generic") and value.astype("int64") == -(2**63)):
        return "NaT"
    if is_a(value, "timedelta", "timedelta64"):
        is_plain = is_a(value, "timedelta")
        return "%r s" % float(value.total_seconds() if is_plain else value / numpy.timedelta64(1, "s"))
    # NumPy before 1.11 ends a time with its zone, which is UTC in the sandbox.
    text = (
        re.sub(r"(Z|\+0000)$", "", str(value.astype("M8[us]")))
        if is_a(value, "datetime64")
        else value.isoformat()
    )
    return re.sub(r"T00:00:00$", "", re.sub(r"\.0+$", "", text))


def too_large(size: int, sample: Any, exact: bytes, rounded: bytes) -> dict[str, Any]:
    digests = [hashlib.sha256(each).hexdigest() for each in (exact, rounded)]
    return {"kind": "large", "size": size, "sample": sample, "digest": digests[0], "rounded": digests[1]}


def describe_array(array: Any, limit: int = MOST_VALUES, depth: int = 0) -> Any:
    kind = array.dtype.kind
    if kind == "c":
        return describe_array(numpy.concatenate([array.real[..., None], array.imag[..., None]], -1), limit)
    if kind not in "biuf" or (kind in "iu" and array.size and (is_long(array.min()) or is_long(array.max()))):
        if array.ndim == 0:
            return describe_value(array[()], limit, depth + 1)
        return describe_items(list(array) if kind in "mM" else array.tolist(), limit, depth)
    # Zero and NaN each have more than one pattern of bits.
    floats = numpy.array(array, dtype="<f8", order="C", ndmin=1) + 0.0
    floats[numpy.isnan(floats)] = float("nan")
    if array.size > limit:
        sample = [list(array.shape), describe_array(array.ravel()[:: (array.size // SAMPLED_VALUES) | 1])]
        rounded = floats.astype("<f4") if kind == "f" else floats
        return too_large(array.size, sample, bytes_of(floats), bytes_of(rounded))
    packed = base64.b64encode(zlib.compress(bytes_of(floats), 1)).decode()
    return {"kind": "array", "shape": list(map(int, array.shape)), "type": TYPE_KINDS[kind], "packed": packed}


def describe_items(items: list[Any], limit: int, depth: int) -> Any:
    described = [each if type(each) is TEXT else describe_value(each, limit, depth + 1) for each in items]
    if described and all(each is PLOT_PART for each in described):
        return PLOT_PART
    if len(described) <= limit:
        return described
    whole = json.dumps(described, sort_keys=True).encode()
    return too_large(len(items), described[:: (len(items) // SAMPLED_VALUES) | 1], whole, whole)


def describe_column(column: Any, limit: int, depth: int) -> Any:
    if getattr(column, "nlevels", 1) > 1:
        return describe_items(list(column), limit, depth)
    # pandas' own types, such as times in a zone, become different arrays in different versions.
    is_plain = isinstance(column.dtype, numpy.dtype) and not is_a(column, "PeriodIndex")
    return (
        describe_array(numpy.asarray(column), limit, depth)
        if is_plain
        else describe_items(list(column), limit, depth)
    )


def describe_table(table: Any, limit: int, depth: int) -> dict[str, Any]:
    if is_a(table, "Series"):
        columns, names = [("", table)], [table.name]
    else:
        columns, names = [(name, table.iloc[:, at]) for at, name in enumerate(table.columns)], []
        names += list(table.columns.names)
    each = max(SAMPLED_VALUES, limit // (len(columns) + 1))
    return {
        "kind": "table",
        "names": [as_text(name) for name in names + list(table.index.names) if name is not None],
        "rows": describe_column(table.index, each, depth),
        "columns": [[describe_value(name), describe_column(values, each, depth)] for name, values in columns],
    }


def describe_estimator(estimator: Any, limit: int, depth: int) -> dict[str, Any]:
    """It used to print all of its parameters, and now prints those that were set."""
    signature = getattr(inspect, "signature", None)
    if signature:
        defaults = {
            name: each.default for name, each in signature(type(estimator).__init__).parameters.items()
        }
    else:
        names, _, _, given = vars(inspect)["getargspec"](type(estimator).__init__)
        defaults = dict(zip(names[::-1], (given or ())[::-1]))
    values = estimator.get_params(deep=False)
    return {
        "kind": "settings",
        "name": type(estimator).__name__,
        "entries": [[name, describe_value(values[name], limit, depth + 1)] for name in sorted(values)],
        "defaults": [
            name for name in values if name in defaults and repr(defaults[name]) == repr(values[name])
        ],
    }


def describe_known(value: Any, limit: int, depth: int) -> Any:
    """NotImplemented for a value that is known only by how it prints."""
    if value is None or isinstance(value, (bytes, TEXT)):
        return None if value is None else as_text(value)
    if is_a(value, "datetime", "date", "timedelta", "datetime64", "timedelta64", "NaTType"):
        return describe_time(value)
    if str(type(value).__module__).startswith("sympy") and not inspect.isclass(value):
        return printed(str(value))
    if isinstance(value, numbers.Real) or is_a(value, "bool_", "bool"):
        return describe_number(value)
    if isinstance(value, numbers.Complex):
        return [describe_number(value.real), describe_number(value.imag)]
    if is_plot_part(value):
        return PLOT_PART
    if is_a(value, "dtype", "ExtensionDtype") and not getattr(value, "names", None):
        return "category" if str(value) == "category" else TYPE_KINDS.get(value.kind, str(value))
    if is_a(value, "Interval", "Period", "NAType"):
        return str(value)
    if is_a(value, "DataFrame", "Series") and str(type(value).__module__).startswith(("pandas", "geopandas")):
        return describe_table(value, limit, depth)
    if is_a(value, "Index", "ExtensionArray", "Categorical") and hasattr(value, "dtype"):
        return describe_column(value, limit, depth)
    if is_a(value, "ndarray"):
        return describe_array(as_array(value), limit, depth)
    if is_a(value, "Tensor", "EagerTensor") and hasattr(value, "numpy"):
        return describe_array(
            numpy.asarray((value.detach().cpu() if hasattr(value, "detach") else value).numpy()), limit
        )
    if is_a(value, "spmatrix", "sparray"):
        rows = value.tocsr().copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return describe_items([rows.shape, rows.indptr, rows.indices, rows.data], limit, depth)
    if is_a(value, "BaseEstimator") and hasattr(value, "get_params"):
        return describe_estimator(value, limit, depth)
    if isinstance(value, dict):
        entries = [describe_items(list(item), limit, depth) for item in value.items()]
        is_plot = entries and all(entry is PLOT_PART or entry[1] in (PLOT_PART, []) for entry in entries)
        return PLOT_PART if is_plot and "plot" in json.dumps(entries) else {"kind": "map", "entries": entries}
    if is_a(value, "set", "frozenset", "dict_keys", "dict_items"):
        return {"kind": "set", "items": describe_items(sorted(value, key=as_text), len(value), depth)}
    if is_a(value, *CONTAINERS) and len(value) <= 10 * MOST_VALUES:
        return describe_items(list(value), limit, depth)
    return NotImplemented


def describe_value(value: Any, limit: int = MOST_VALUES, depth: int = 0) -> Any:
    described = describe_known(value, limit, depth) if depth < DEEPEST_VALUE else NotImplemented
    return printed(repr(value)) if described is NotImplemented else described
