"""Reads a Python value as numbers, text and containers of them, whichever library version made it.

It is loaded together with variables.py. It must also run on Python 2.7.
"""

from __future__ import annotations

import binascii
import importlib
import numbers
from typing import Any

MOST_NESTED_VALUES = 1000000
DEEPEST = 8
LARGEST_EXACT = 2**53
TEXT: Any = type(b"".decode())


class Unreadable(Exception):
    pass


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


def is_long(value: Any) -> bool:
    """Whether it is an integer that a float cannot hold."""
    return isinstance(value, numbers.Integral) and abs(int(value)) > LARGEST_EXACT


def as_array(value: Any) -> Any:
    """With NaN where it is masked."""
    return numpy.asarray(value.astype(float).filled(numpy.nan) if is_a(value, "MaskedArray") else value)


def bytes_of(array: Any) -> Any:
    """NumPy before 1.9 has only `tostring`."""
    return array.tobytes() if hasattr(array, "tobytes") else array.tostring()


def members(value: Any) -> Any:
    """What a container holds, in an order that is the same everywhere; None for anything else."""
    if is_a(value, "ndarray", "Series", "Index") and value.ndim > 0:
        if value.size > MOST_NESTED_VALUES:
            raise Unreadable
        array = as_array(value)
        values = (times_as_text(array) if array.dtype.kind in "mM" else array).tolist()
        return [members(value.index), values] if is_a(value, "Series") else values
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=as_text)
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda item: as_text(item[0]))
    if is_a(value, "range", "xrange", "deque", "dict_keys", "dict_values", "dict_items"):
        if len(value) > MOST_NESTED_VALUES:
            raise Unreadable
        return list(value)
    return value if isinstance(value, (list, tuple)) else None


def times_as_text(array: Any) -> Any:
    """In nanoseconds where that loses nothing, since the usual unit has changed."""
    fine = array.astype(array.dtype.kind + "8[ns]")
    texts = (fine if bytes_of(fine.astype(array.dtype)) == bytes_of(array) else array).astype(str)
    # NumPy before 1.11 ends a time with its zone.
    return numpy.char.replace(numpy.char.rstrip(texts, "Z"), "+0000", "") if texts.size else texts


def as_text(value: Any, depth: int = 0) -> Any:
    """For showing and sorting. It can be the same for two different values."""
    if isinstance(value, (bytes, TEXT)):
        return value.decode("utf-8", "replace") if isinstance(value, bytes) else value
    if is_number(value):
        return str(int(value)) if isinstance(value, numbers.Integral) else "%.6g" % (as_float(value) + 0.0)
    within = members(value) if depth < DEEPEST else None
    if within is not None:
        return "[" + ", ".join(as_text(each, depth + 1) for each in within) + "]"
    if is_a(value, "date", "time"):
        return value.isoformat()
    return str(value) if is_a(value, "Decimal", "timedelta") else "?"


def in_full(value: Any, form: str, depth: int = 0) -> Any:
    """As JSON that no other value has, with `form` for the numbers that are not integers."""
    if isinstance(value, TEXT):
        return value
    if isinstance(value, bytes):
        text = as_text(value)
        return text if text.encode("utf-8") == value else {"bytes": binascii.hexlify(value).decode()}
    if is_number(value):
        whole = isinstance(value, numbers.Integral) or as_float(value).is_integer()
        return int(value) if whole else {"number": form % as_float(value)}
    if is_a(value, "date", "time", "Decimal", "timedelta"):
        return {"text": as_text(value)}
    within = members(value) if depth < DEEPEST else None
    if within is None:
        raise Unreadable
    return [in_full(each, form, depth + 1) for each in within]


def leaves(value: Any, found: list[Any], nesting: list[int], depth: int = 0) -> bool:
    """Adds the numbers of nested containers to `found`. False if anything else is among them."""
    if is_number(value):
        found.append(value)
        return not is_long(value)
    within = members(value) if depth < DEEPEST else None
    if within is None:
        return False
    if len(found) > MOST_NESTED_VALUES:
        raise Unreadable
    nesting.extend([len(found), len(within)])
    return all(leaves(each, found, nesting, depth + 1) for each in within)
