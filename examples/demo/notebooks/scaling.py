"""The module of 2019-append.ipynb. It is written for the pandas of 2019, on purpose."""

from typing import Any


def scale_together(train: Any, test: Any) -> Any:
    both = train.append(test)
    return (both - both.mean()) / both.std()
