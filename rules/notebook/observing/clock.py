"""Gives a notebook the same date and the same timings in every run.

The clock moves by a fixed step each time that the notebook's own code reads it, and when that code sleeps.
Libraries get its date too, but measure durations by the real clock, so that their timeouts still work.
It must also run on Python 2.7.
"""

from __future__ import annotations

import ctypes
import datetime
import gc
import importlib
import sys
import time
import timeit
from typing import Any

from patching import is_notebook_code, package_of, replace_function, replace_method

COUNTERS = ["perf_counter", "monotonic", "process_time", "clock"]
# These stamp the kernel's messages, and check certificates and signatures.
NEED_REAL_DATE = ["jupyter_client", "ipykernel", "IPython", "tornado", "ssl", "urllib3", "botocore", "google"]


class Clock:
    def __init__(self, start: float, step: float) -> None:
        self.start, self.step, self.elapsed = start, step, 0.0
        for name, origin in [("time", start)] + [(name, 0.0) for name in COUNTERS]:
            replace_function(time, name, self.reader(origin, lambda seconds: seconds))
            replace_function(time, name + "_ns", self.reader(origin, lambda seconds: int(seconds * 1e9)))
        replace_function(timeit, "default_timer", self.reader(0.0, lambda seconds: seconds))
        replace_function(time, "sleep", self.sleep)
        self.replace_calendar()
        self.replace_datetime()
        magics = importlib.import_module("IPython.core.magics.execution")
        replace_method(magics.Timer, "timeit", self.time_once)

    def begin_cell(self, number: int) -> None:
        """Each cell starts at its own time, so that a changed cell does not affect the others."""
        self.elapsed = max(self.elapsed, 60.0 * number)

    def reader(self, origin: float, convert: Any) -> Any:
        def read(original: Any, caller: Any) -> Any:
            if not is_notebook_code(caller):
                return original()
            self.elapsed += self.step
            return convert(origin + self.elapsed)

        return read

    def sleep(self, original: Any, caller: Any, seconds: float) -> None:
        original(seconds)
        if is_notebook_code(caller):
            self.elapsed += seconds

    def moment_for(self, caller: Any) -> float | None:
        """None if the caller gets the real date."""
        if package_of(caller) in NEED_REAL_DATE:
            return None
        if is_notebook_code(caller):
            self.elapsed += self.step
        return self.start + self.elapsed

    def replace_calendar(self) -> None:
        localtime = time.localtime

        def from_seconds(original: Any, caller: Any, seconds: Any = None) -> Any:
            return original(self.moment_for(caller) if seconds is None else seconds)

        def from_fields(given: int) -> Any:
            def read(original: Any, caller: Any, *arguments: Any) -> Any:
                now = () if len(arguments) > given else (localtime(self.moment_for(caller)),)
                return original(*(arguments + now))

            return read

        for name in ["localtime", "gmtime", "ctime"]:
            replace_function(time, name, from_seconds)
        replace_function(time, "strftime", from_fields(1))
        replace_function(time, "asctime", from_fields(0))

    def replace_datetime(self) -> None:
        """The classes are changed in place. Subclasses would upset pandas, pickle and `type(x) is`."""
        real_time = vars(time.time)["__wrapped__"]

        def moment() -> float:
            return self.moment_for(sys._getframe(2)) or float(real_time())

        def now(cls: Any, tz: Any = None) -> Any:
            return cls.fromtimestamp(moment(), tz)

        def utcnow(cls: Any) -> Any:
            return cls(1970, 1, 1) + datetime.timedelta(seconds=moment())

        def today(cls: Any) -> Any:
            return cls.fromtimestamp(moment())

        methods: list[Any] = [(datetime.datetime, now), (datetime.datetime, utcnow), (datetime.date, today)]
        for owner, method in methods:
            gc.get_referents(vars(owner))[0][method.__name__] = classmethod(method)
            ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))

    @staticmethod
    def time_once(original: Any, _caller: Any, timer: Any, number: int = 1) -> float:
        """%timeit would repeat its code as often as the machine's speed allows, drawing random numbers."""
        if not hasattr(timer, "has_run"):
            timer.has_run = True
            original(timer, 1)
        return float(number)
