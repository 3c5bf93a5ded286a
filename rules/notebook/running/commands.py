"""Reports the shell commands of a notebook that fail, which IPython lets pass without an exception.

Each goes into the payload of the cell's reply. It must also run on Python 2.7.
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
from typing import Any

shell = importlib.import_module("IPython").get_ipython()
# These run `x = !command` and `%%bash`.
MAGIC_MODULES = ("IPython.utils._process_common", "IPython.core.magics.script")
WRAPPING_MODULES = ("subprocess", "os", "commands")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def report(command: Any, status: int, is_magic: bool) -> None:
    if status:
        words = command if isinstance(command, (list, tuple)) else [command]
        texts = [
            each.decode("utf-8", "replace") if isinstance(each, bytes) else "%s" % each for each in words
        ]
        payload = {"source": "cmbuild", "command": " ".join(texts), "status": status, "is_magic": is_magic}
        shell.payload_manager.write_payload(payload, single=False)


def report_unless_by_library(command: Any, status: int) -> None:
    """A library may try a program that it does not need."""
    frame: Any = sys._getframe(2)
    while frame.f_back is not None and frame.f_globals.get("__name__") in WRAPPING_MODULES:
        frame = frame.f_back
    file = frame.f_code.co_filename
    if frame.f_globals.get("__name__") in MAGIC_MODULES:
        report(command, status, True)
    elif not file.startswith(STANDARD_LIBRARY) and "-packages/" not in file:
        report(command, status, False)


def watch_escapes(module: Any) -> None:
    original = module.system

    def system(command: Any) -> Any:
        status = original(command)
        report(command, status, True)
        return status

    module.system = system


def watch_processes() -> None:
    process: Any = subprocess.Popen
    create, wait, run = process.__init__, process.wait, os.system

    def __init__(self: Any, args: Any, *rest: Any, **keywords: Any) -> None:
        self.cmbuild_command = args
        create(self, args, *rest, **keywords)

    def waiting(self: Any, *rest: Any, **keywords: Any) -> Any:
        status = wait(self, *rest, **keywords)
        if "cmbuild_command" in vars(self):
            report_unless_by_library(vars(self).pop("cmbuild_command"), status)
        return status

    def system(command: Any) -> int:
        status = run(command)
        report_unless_by_library(command, status >> 8 or status)
        return status

    # So that it can still be pickled, for another process.
    system.__module__, system.__qualname__ = "os", "system"
    process.__init__, process.wait = __init__, waiting
    vars(os)["system"] = system


for name in ["IPython.core.interactiveshell", "ipykernel.zmqshell"]:
    if hasattr(sys.modules.get(name), "system"):
        watch_escapes(sys.modules[name])
watch_processes()
