"""Runs a Jupyter kernel beside a notebook, and relays its messages as JSON lines.

Requests come on standard input, as {"code": ..., "silent": ..., "timeout": ...}. Each is answered
with any number of {"type": "message"} lines and then one {"type": "done"} or {"type": "died"}.
The kernel is reached through Unix sockets, so no network is needed. It must run on Python 2.7 too:
see portable-source.ts.
"""

from __future__ import annotations

import binascii
import importlib
import json
import logging
import os
import runpy
import shutil
import signal
import sys
import tempfile
import time
import warnings
from typing import Any, NoReturn

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

START_SECONDS = 300
POLL_SECONDS = 0.1
INTERRUPT_SECONDS = 5
MAX_LISTED = 100
SANDBOX_HOME = "/tmp/home"
FONT_NOTICE = "Matplotlib is building the font cache"
RELAYED = {"stream", "display_data", "update_display_data", "execute_result", "error", "clear_output"}

queue = importlib.import_module("Queue" if sys.version.startswith("2") else "queue")
now = getattr(time, "monotonic", time.time)


def send_line(**fields: Any) -> None:
    sys.stdout.write(json.dumps(fields, default=str) + "\n")
    sys.stdout.flush()


def launcher() -> str:
    try:
        return importlib.import_module("ipykernel_launcher").__name__
    except ImportError:
        return "ipykernel"


def become_kernel(folder: str, arguments: list[str]) -> NoReturn:
    """Runs in a fork of the driver, which saves time: a third of a kernel's imports are already done."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # The user's own IPython profile and start-up scripts must not affect the result.
    os.environ["IPYTHONDIR"] = os.path.join(folder, "ipython")
    # These libraries report their use, which would look like a download that the notebook needs.
    for name in ("YDATA_PROFILING_NO_ANALYTICS", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK"):
        os.environ.setdefault(name, "1")
    if sys.version_info[:2] < (3, 8):
        # The OpenBLAS in wheels for these Pythons can lose a thread's wake-up, and then spins for ever.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not sys.platform.startswith("linux"):
        # The system libraries of macOS do not work in a fork.
        os.execv(sys.executable, [sys.executable, "-m", launcher()] + arguments)
    skip_debugger()
    supply_font_list()
    sys.argv[1:] = arguments
    runpy.run_module(launcher(), run_name="__main__", alter_sys=True)
    sys.exit()


def skip_debugger() -> None:
    """Nothing attaches a debugger, and it is slow to load. A notebook can still import it."""
    modules: dict[str, Any] = sys.modules
    modules["debugpy"] = None
    try:
        importlib.import_module("ipykernel.debugger")
    except ImportError:
        return
    finally:
        del modules["debugpy"]


class FontNotice(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        return not str(record.msg).startswith(FONT_NOTICE)


def supply_font_list() -> None:
    """Each sandbox has an empty home. The notice about listing fonts is not the notebook's output."""
    logging.getLogger("matplotlib.font_manager").addFilter(FontNotice())
    warnings.filterwarnings("ignore", FONT_NOTICE)
    saved = os.path.join(sys.prefix, "font-cache")
    if os.environ.get("HOME") == SANDBOX_HOME and os.path.isdir(saved):
        shutil.copytree(saved, SANDBOX_HOME + "/.cache/matplotlib")


def kill(pid: int, number: int = signal.SIGKILL) -> None:
    try:
        os.kill(pid, number)
    except OSError:
        return


class Child:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.code: int | None = None

    def has_ended(self) -> bool:
        if self.code is None:
            try:
                pid, status = os.waitpid(self.pid, os.WNOHANG)
            except OSError:
                # The checkpoint driver has already reaped it, along with its other children.
                pid, status = self.pid, 0
            if pid:
                self.code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        return self.code is not None

    def stop(self, force: bool) -> None:
        if not self.has_ended():
            kill(self.pid, signal.SIGKILL if force else signal.SIGINT)


class Kernel:
    def __init__(self, folder: str) -> None:
        connection = os.path.join(folder, "kernel.json")
        key = binascii.hexlify(os.urandom(16))
        write_connection_file(connection, ip=os.path.join(folder, "k"), transport="ipc", key=key)
        # At a lower log level, the kernel prints advice on connecting to it.
        arguments = ["-f", connection, "--HistoryManager.enabled=False", "--log-level=CRITICAL"]
        self.process = Child(os.fork() or become_kernel(folder, arguments))
        self.client = BlockingKernelClient(connection_file=connection)
        self.client.load_connection_file()
        self.client.start_channels(stdin=False, hb=False)

    def wait_until_ready(self) -> bool:
        """Ready means that a message has come on the channel for output, so none will be missed."""
        deadline = now() + START_SECONDS
        while not self.process.has_ended() and now() < deadline:
            self.client.kernel_info()
            if self.receive(self.client.get_shell_msg) and self.receive(self.client.get_iopub_msg):
                return True
        return False

    def handle(self, request: dict[str, Any]) -> dict[str, Any]:
        return self.execute(request["code"], request.get("silent", False), request.get("timeout"))

    def execute(self, code: str, silent: bool, timeout: float | None) -> dict[str, Any]:
        request = self.client.execute(code, silent=silent, allow_stdin=False, stop_on_error=False)
        deadline = None if timeout is None else now() + timeout
        timed_out = idle = False
        reply = None
        while reply is None:
            message = self.receive(self.client.get_shell_msg if idle else self.client.get_iopub_msg)
            if message is None and self.process.has_ended():
                return {"type": "died", "code": self.process.code, "timed_out": timed_out}
            if message is not None:
                kind, content = message["msg_type"], message["content"]
                ours = message["parent_header"].get("msg_id") == request
                if kind in RELAYED:
                    send_line(type="message", kind=kind, content=content)
                elif ours and kind == "status":
                    idle = content["execution_state"] == "idle"
                elif ours and kind == "execute_reply":
                    reply = content
            if reply is None and deadline is not None and now() > deadline:
                self.process.stop(timed_out)
                timed_out = True
                deadline = now() + INTERRUPT_SECONDS
        return {"type": "done", "reply": reply, "timed_out": timed_out}

    def finish(self) -> None:
        """Lets the kernel exit as a script would, so that files left open are written out."""
        # ipykernel 7 flushes its streams after their thread has gone, and would wait ten seconds for it.
        self.execute('__import__("ipykernel.iostream").iostream.OutStream.flush_timeout = 0.02', True, 1)
        self.client.shutdown()
        deadline = now() + INTERRUPT_SECONDS
        while not self.process.has_ended() and now() < deadline:
            time.sleep(0.01)
        self.process.stop(True)

    @staticmethod
    def receive(channel: Any) -> dict[str, Any] | None:
        try:
            message: dict[str, Any] = channel(timeout=POLL_SECONDS)
        except queue.Empty:
            return None
        return message


def temporary_files(own: str, since: float) -> list[str]:
    """The files written to /tmp, except in the driver's own folder and in hidden folders of the home."""
    skipped = (own + "/", os.path.expanduser("~/."))
    found: list[Any] = []
    for parent, folders, names in os.walk("/tmp"):
        paths = {name: os.path.join(parent, name, "") for name in folders}
        # The environment may be mounted here, read-only.
        folders[:] = [
            name for name, path in paths.items() if os.access(path, os.W_OK) and not path.startswith(skipped)
        ]
        found += [os.path.join(parent, name) for name in names]
    written = [path for path in found if os.path.isfile(path) and os.lstat(path).st_ctime >= since]
    # Python 2 gives a name as bytes, which need not be UTF-8.
    return [
        path.decode("utf-8", "replace") if isinstance(path, bytes) else path
        for path in sorted(written)[:MAX_LISTED]
    ]


def main(kind: type[Kernel]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    # A socket's path has to be short, and the temporary folder of a batch job often is not.
    folder = tempfile.mkdtemp(prefix="kernel-", dir="/tmp")
    began = os.stat(folder).st_ctime
    driver = os.getpid()
    try:
        kernel = kind(folder)
        if not kernel.wait_until_ready():
            return
        send_line(type="ready")
        for line in iter(sys.stdin.readline, ""):
            request = json.loads(line)
            if request.get("finish"):
                if request.get("at_once"):
                    kernel.process.stop(True)
                kernel.finish()
                if request.get("list_temporary"):
                    send_line(type="temporary", files=temporary_files(folder, began))
                return
            send_line(**kernel.handle(request))
    finally:
        # The kernel is a fork, so it also exits through here.
        if os.getpid() == driver:
            shutil.rmtree(folder, ignore_errors=True)
