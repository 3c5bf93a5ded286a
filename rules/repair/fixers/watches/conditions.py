"""Functions that the catalogue's conditions (`when`, `shows`) can call, for questions too long for one line.

It is loaded after probe.py, and must also run on Python 2.7.
"""

from __future__ import annotations

import importlib
import numbers
import os
import re
import sys
from typing import Any

MAX_READ = 50 * 1024 * 1024


class Library:
    """A module that is imported only if a condition uses it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(importlib.import_module(self.name), attribute)


np: Any = Library("numpy")
pd: Any = Library("pandas")
plt: Any = Library("matplotlib.pyplot")


def is_column(frame: Any, key: Any) -> bool:
    """Whether `frame[key]` is one column, which was a view. A list or a mask always gave a copy."""
    if not isinstance(frame, pd.DataFrame) or not (pd.api.types.is_scalar(key) or isinstance(key, tuple)):
        return False
    return key in frame.columns and isinstance(frame.columns.get_loc(key), numbers.Integral)


def has_row_views(frame: Any) -> bool:
    """Whether a row was a view, as it was where all columns have one type."""
    return isinstance(frame, pd.DataFrame) and len(set(frame.dtypes)) == 1


def row_key(index: Any, key: Any) -> str:
    """How a Series' plain brackets took a key: as `positions`, as `labels`, or as a `new` label."""
    if isinstance(key, slice):
        whole = all(end is None or isinstance(end, numbers.Integral) for end in (key.start, key.stop))
        return "positions" if whole else "labels"
    if np.asarray(key).dtype.kind in "iu" and index.get_level_values(0).dtype.kind not in "iuf":
        return "positions"
    return "labels" if has_labels(index, key) else "new"


def has_labels(index: Any, key: Any) -> bool:
    """False for one label that is not there: assigning to it through a column added no row to the frame."""
    return not pd.api.types.is_scalar(key) or key in index


def missing_texts(data: Any) -> set[str]:
    """What `str` makes of the missing values of a Series, an Index or a frame."""
    columns = [column for _, column in data.items()] if isinstance(data, pd.DataFrame) else [data]
    return {str(value) for column in columns for value in column[column.isna()]}


def is_coarse_time(values: Any) -> bool:
    """Whether these are dates or lengths of time in a unit other than nanoseconds."""
    return bool(re.match(r"(datetime|timedelta)64\[(s|ms|us)\b", str(getattr(values, "dtype", ""))))


def has_empty_groups(data: Any, keys: Any) -> bool:
    """Whether grouping by these keys leaves out a category, or a combination, that has no rows."""
    given = keys if isinstance(keys, list) else [keys]
    columns = [data[key] if is_column(data, key) else key for key in given]
    columns += [data.index.get_level_values(name) for name in data.index.names if name is not None]
    if not any(str(getattr(column, "dtype", "")) == "category" for column in columns):
        return False
    return len(data.groupby(keys, observed=False).size()) > len(data.groupby(keys, observed=True).size())


def are_unaligned(tables: Any, axis: Any) -> bool:
    """Whether joining tables along an axis has to unite the labels of the other, and they come unsorted."""
    tables = list(tables.values()) if isinstance(tables, dict) else tables
    if not isinstance(tables, (list, tuple)):
        return False
    labels = [table.index if axis in (1, "columns") else table.columns for table in tables]
    united = list(dict.fromkeys(label for each in labels for label in each))
    return not all(each.equals(labels[0]) for each in labels) and united != sorted(united)


def has_field(path: Any, text: str) -> bool:
    """Whether a file of separated values has a field with just this text."""
    if not isinstance(path, (str, os.PathLike)) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        field = r'(?m)(^|[,;\t|])"?' + re.escape(text) + r'"?([,;\t|]|\r?$)'
        return bool(re.search(field.encode(), file.read(MAX_READ)))


def is_not_utf8(path: Any) -> bool:
    """Whether a file has bytes that are no text in UTF-8."""
    with open(path, "rb") as file:
        return any(line.decode("utf-8", "ignore").encode("utf-8") != line for line in file)


def has_one_place(figure: Any) -> bool:
    """Whether each of a figure's axes is a plain subplot that fills it, with no twin."""
    return all(
        axes.name == "rectilinear"
        and axes.get_subplotspec() is not None
        and axes.get_subplotspec().get_geometry() == (1, 1, 0, 0)
        and len(axes.get_shared_x_axes().get_siblings(axes)) == 1
        and len(axes.get_shared_y_axes().get_siblings(axes)) == 1
        for axes in figure.axes
    )


vars(sys.modules[len.__module__])["__cmbuild__"].helpers.update(
    np=np,
    pd=pd,
    plt=plt,
    is_column=is_column,
    has_row_views=has_row_views,
    row_key=row_key,
    has_labels=has_labels,
    missing_texts=missing_texts,
    is_coarse_time=is_coarse_time,
    has_empty_groups=has_empty_groups,
    are_unaligned=are_unaligned,
    has_field=has_field,
    is_not_utf8=is_not_utf8,
    has_one_place=has_one_place,
)
