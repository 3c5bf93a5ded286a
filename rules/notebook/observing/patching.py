"""Replaces functions of Python and of libraries in a kernel, each library as soon as it is imported.

It is loaded together with observer.py. It must also run on Python 2.7.
"""

from __future__ import annotations

import functools
import os
import sys
from typing import Any

builtins: Any = sys.modules[len.__module__]
LIBRARY_FOLDERS = (os.path.dirname(os.__file__) + os.sep, "<frozen", "<cmbuild", "<__array_function__")


def is_notebook_code(frame: Any) -> bool:
    """Whether a frame is of a cell, or of a module beside the notebook."""
    name = frame.f_code.co_filename
    return not (name.startswith(LIBRARY_FOLDERS) or "/site-packages/" in name or "/dist-packages/" in name)


def package_of(frame: Any) -> str:
    return str(frame.f_globals.get("__name__")).split(".")[0]


class Replacement:
    """Takes the place of a module's function, and calls `body(original, calling_frame, ...)`.

    Like a built-in function, it does not become a method in a class, and is pickled by its name.
    """

    def __init__(self, module: Any, name: str, body: Any) -> None:
        self.__wrapped__, self.body = getattr(module, name), body
        self.__module__, self.__doc__ = module.__name__, self.__wrapped__.__doc__
        self.__name__ = self.__qualname__ = name

    def __call__(*arguments: Any, **keywords: Any) -> Any:
        # The original may itself take a keyword named `self`.
        own = arguments[0]
        return own.body(own.__wrapped__, sys._getframe(1), *arguments[1:], **keywords)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


def replace_function(module: Any, name: str, body: Any) -> None:
    if hasattr(module, name):
        setattr(module, name, Replacement(module, name, body))


def replace_method(owner: Any, name: str, body: Any) -> None:
    """The method becomes `body(original, calling_frame, self, ...)`."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def method(*arguments: Any, **keywords: Any) -> Any:
        return body(original, sys._getframe(1), *arguments, **keywords)

    setattr(owner, name, method)


class ImportWatcher:
    def __init__(self) -> None:
        self.waiting: dict[str, Any] = {}
        self.depth = 0
        replace_function(builtins, "__import__", self.importing)

    def when_imported(self, name: str, action: Any) -> None:
        self.waiting[name] = action
        self.act()

    def importing(self, original: Any, _caller: Any, *arguments: Any, **keywords: Any) -> Any:
        self.depth += 1
        try:
            module = original(*arguments, **keywords)
        finally:
            self.depth -= 1
        # Within another import, a module may be only half loaded.
        if self.depth == 0:
            self.act()
        return module

    def act(self) -> None:
        for name in [name for name in self.waiting if sys.modules.get(name) is not None]:
            is_loading = getattr(getattr(sys.modules[name], "__spec__", None), "_initializing", False)
            if name in self.waiting and not is_loading:
                self.waiting.pop(name)(sys.modules[name])
