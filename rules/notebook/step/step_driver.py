"""Runs the cells of a notebook step in order, and stops at the first that fails.

The kernel's messages go to a file as they come, so that what ran is known even if this is killed.
What the cells print also goes to the step's log. It must run on Python 2.7 too.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import sys
import tempfile
from typing import Any

from driver import Kernel, send_line

COLOURS = re.compile("\x1b\\[[0-9;]*m")


class LoggingKernel(Kernel):
    def __init__(self, folder: str) -> None:
        Kernel.__init__(self, folder)
        self.errors: list[dict[str, Any]] = []
        self.language: dict[str, Any] = {}

    def receive(self, channel: Any) -> dict[str, Any] | None:  # type: ignore[override]
        message = Kernel.receive(channel)
        if message is None:
            return None
        kind, content = message["msg_type"], message["content"]
        if kind == "kernel_info_reply":
            self.language = content["language_info"]
        elif kind == "stream":
            log(content["text"])
        elif kind == "error":
            self.errors.append(content)
            log(COLOURS.sub("", "\n".join(content["traceback"])) + "\n")
        return message


def log(text: str) -> None:
    stream: Any = getattr(sys.stderr, "buffer", sys.stderr)
    stream.write(text.encode("utf-8", "replace"))
    stream.flush()


def failed_command(reply: dict[str, Any], harmless: str) -> str | None:
    for each in reply.get("payload") or []:
        if each.get("source") != "cmbuild" or not each["is_magic"]:
            continue
        parts = [part.strip() for part in re.split(r"&&|;|\n", each["command"])]
        if not all(re.match(harmless, part) or re.match(r"cd\s|$", part) for part in parts):
            return "`%s` ended with exit status %d" % (each["command"].strip(), each["status"])
    return None


def run_cells(kernel: LoggingKernel, request: dict[str, Any]) -> int:
    kernel.execute(request["setup"], True, None)
    for cell in request["cells"]:
        send_line(type="cell", index=cell["index"])
        del kernel.errors[:]
        end = kernel.execute(cell["source"], False, None)
        if end["type"] == "died":
            send_line(type="died", code=end["code"])
            return 1
        reply = end["reply"]
        # Magics such as %%capture, and widgets, show an exception and then report success.
        errors = kernel.errors or ([reply] if reply["status"] == "error" else [])
        texts = ["%s: %s" % (each.get("ename"), each.get("evalue")) for each in errors]
        error = texts[0] if texts else failed_command(reply, request["harmless"])
        if cell["may_raise"]:
            error = None
        exited = error in ("SystemExit: ", "SystemExit: 0", "SystemExit: None")
        send_line(type="done", count=reply.get("execution_count"), error=None if exited else error)
        if error:
            return 0 if exited else 1
    return 0


def run_step(request_path: str) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with open(request_path, "rb") as file:
        request = json.loads(file.read().decode("utf-8"))
    messages = os.path.abspath(request["messages"])
    if not os.path.isdir(request["folder"]):
        os.makedirs(request["folder"])
    os.chdir(request["folder"])
    os.environ["PWD"] = os.getcwd()
    # A socket's path has to be short, and the temporary folder of a batch job often is not.
    folder = tempfile.mkdtemp(prefix="kernel-", dir="/tmp")
    driver = os.getpid()
    # As under Jupyter, the kernel then prints no greeting, and ends with its parent.
    os.environ["JPY_PARENT_PID"] = str(driver)
    try:
        kernel = LoggingKernel(folder)
        if not kernel.wait_until_ready():
            return 1
        # `send_line` writes to standard output.
        with open(messages, "w") as sys.stdout:
            try:
                send_line(type="ready", language=kernel.language)
                status = run_cells(kernel, request)
                if not kernel.process.has_ended():
                    kernel.finish()
                send_line(type="ended")
                return status
            finally:
                sys.stdout = sys.stderr
    finally:
        # The kernel is a fork, so it also exits through here.
        if os.getpid() == driver:
            shutil.rmtree(folder, ignore_errors=True)
