"""Changes one value in a notebook, for mutations.js. It is put beside the notebook."""

from __future__ import annotations

import json
import numbers
import random
import re
from typing import Any

np: Any = __import__("numpy")
pd: Any = __import__("pandas")
# What each site was given when it was first reached: table, array, number or text.
sites: dict[int, str] = {}


def changed_number(number: Any, step: float) -> Any:
    return number + max(1, int(step)) if isinstance(number, numbers.Integral) else number + step


def changed_array(array: Any, chance: random.Random, is_counted: bool) -> Any:
    """One element moves by 2% of the range. For a histogram it moves past the end, so that a bar changes."""
    if array.dtype.kind not in "iuf":
        return None
    copy = array.copy()
    places = np.flatnonzero(np.isfinite(copy).filled(False) if np.ma.isMA(copy) else np.isfinite(copy))
    if len(places) == 0:
        return None
    place = np.unravel_index(chance.choice(places.tolist()), copy.shape)
    values = np.asarray(copy).ravel()[places].astype(float)
    span = float(np.ptp(values)) or float(abs(values).max()) or 1.0
    size = abs(float(copy[place]))
    with np.errstate(over="ignore"):
        copy[place] = changed_number(copy[place], 2 * span if is_counted else 0.02 * max(span, size))
    return None if copy[place] == array[place] else copy


def changed(value: Any, chance: random.Random, is_counted: bool) -> tuple[str, Any]:
    """The kind of the value, and a changed copy. That is None if it cannot be changed."""
    if isinstance(value, (pd.DataFrame, pd.Series)):
        frame = value.to_frame() if isinstance(value, pd.Series) else value.copy()
        usable = [
            at for at, each in enumerate(frame.dtypes) if isinstance(each, np.dtype) and each.kind in "iuf"
        ]
        at = chance.choice(usable) if usable else None
        column = None if at is None else changed_array(frame.iloc[:, at].to_numpy(), chance, is_counted)
        if column is None:
            return "table", None
        frame.isetitem(at, column)
        return "table", frame.iloc[:, 0].rename(value.name) if isinstance(value, pd.Series) else frame
    if isinstance(value, np.ndarray) and value.ndim > 0:
        return "array", changed_array(value, chance, is_counted)
    if isinstance(value, list) and value and all(isinstance(each, numbers.Real) for each in value):
        array = changed_array(np.array(value), chance, is_counted)
        return "array", None if array is None else array.tolist()
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and np.isfinite(float(value)):
        return "number", changed_number(value, abs(float(value)) * 0.02 or 0.5)
    digit = re.search(r"(?<![\w.])\d", value) if isinstance(value, str) else None
    if digit is None:
        return "text", None
    return "text", value[: digit.start()] + str(int(digit.group()) % 9 + 1) + value[digit.end() :]


def survey(site: int, value: Any, is_counted: bool = False) -> Any:
    if site not in sites:
        kind, copy = changed(value, random.Random(site), is_counted)
        sites[site] = "" if copy is None else kind
        with open(__file__.replace("planted.py", "sites.json"), "w") as file:
            json.dump(sites, file)
    return value


def plant(site: int, value: Any, is_counted: bool = False) -> Any:
    """Only the first time that the site is reached, and never in the notebook's own variable."""
    if site in sites:
        return value
    sites[site], copy = changed(value, random.Random(site), is_counted)
    assert copy is not None
    return copy
