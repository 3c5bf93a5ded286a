"""Does arithmetic on NumPy's small scalars as NumPy 1 did, and notes where NumPy 2 gives another value.

It is loaded after probe.py, and must also run on Python 2.7.
"""

from __future__ import annotations

import itertools
import operator
import sys
from typing import Any

MAX_FOLLOWED = 10000


def kind_of(value: Any) -> str:
    """`integer` or `float` for a number of Python or NumPy, and otherwise `other`."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic):
        return {"i": "integer", "u": "integer", "f": "float"}.get(value.dtype.kind, "other")
    return {int: "integer", float: "float"}.get(type(value), "other")


def is_small(value: Any) -> bool:
    return kind_of(value) != "other" and getattr(value, "itemsize", 8) < 8


def widened(value: Any) -> Any:
    """A Python number as the scalar that NumPy 1 took it for."""
    numpy = sys.modules["numpy"]
    if type(value) is int and abs(value) < 2**63:
        return numpy.int64(value)
    return numpy.float64(value) if type(value) is float else value


class Promotion:
    def __init__(self, probe: Any) -> None:
        self.probe = probe
        self.operator = operator
        self.plans: dict[tuple[int, type[Any], type[Any]], str] = {}
        # A value may overflow long after it failed to widen. So each widened result is kept, by its id,
        # with what it would be today and the sites that widened it.
        self.followed: dict[int, tuple[Any, Any, frozenset[int]]] = {}

    def operate(self, site: int, function: Any, left: Any, right: Any, container: Any = None) -> Any:
        """`container` is what `a[i] += x` stores its result in."""
        key = (site, type(left), type(right))
        plan = self.plans.get(key) or self.plans.setdefault(key, self.plan(site, left, right))
        # An array's element was cut to the array's type under NumPy 1 too.
        if plan == "plain" or type(container).__name__ == "ndarray":
            return function(left, right)
        result = function(widened(left), widened(right)) if plan == "widen" else function(left, right)
        sites = {site} if plan == "widen" else set()
        operands = []
        for value in (left, right):
            _, today, origins = self.followed.get(id(value), (value, value, frozenset()))
            operands.append(today)
            sites |= origins
        if any("drift" not in self.probe.seen[each] for each in sites):
            self.compare(result, function, operands, frozenset(sites))
        return result

    def plan(self, site: int, left: Any, right: Any) -> str:
        """Notes the types at a site, and says whether to widen them, to follow them, or neither."""
        kinds = [kind_of(left), kind_of(right)]
        if "other" in kinds or (is_small(left) and is_small(right)):
            self.probe.note(site, "other")
            return "plain"
        self.probe.note(site, "left " + kinds[0])
        self.probe.note(site, "right " + kinds[1])
        own = [type(each) in (int, float) for each in (left, right)]
        if all(own):
            return "plain"
        if is_small(left):
            self.probe.note(site, "small left")
        return "widen" if any(own) and (is_small(left) or is_small(right)) else "follow"

    def compare(self, result: Any, function: Any, operands: list[Any], sites: frozenset[int]) -> None:
        try:
            with sys.modules["numpy"].errstate(all="ignore"):
                today = function(*operands)
        except OverflowError:
            self.blame(sites)
            raise
        if today.item() != result.item() and (today == today or result == result):
            self.blame(sites)
        elif type(today) is not type(result):
            if len(self.followed) > MAX_FOLLOWED:
                self.followed.clear()
            self.followed[id(result)] = (result, today, sites)

    def blame(self, sites: frozenset[int]) -> None:
        for site in sites:
            self.probe.note(site, "drift")

    def summing(self, site: int, function: Any) -> Any:
        """Stands in for `sum`, if that is still Python's own."""

        def add_up(items: Any, start: Any = 0) -> Any:
            rest = iter(items)
            first = list(itertools.islice(rest, 1))
            if not any(is_small(each) for each in first):
                if first:
                    self.plan(site, start, first[0])
                return sum(itertools.chain(first, rest), start)
            for item in itertools.chain(first, rest):
                start = self.operate(site, operator.add, start, item)
            return start

        return add_up if function is sum else function


loaded_probe = vars(sys.modules[len.__module__])["__cmbuild__"]
loaded_probe.promotion = Promotion(loaded_probe)
