"""Freezes a kernel by forking it, and resumes copies of the frozen process. It runs in the kernel.

A fork has none of the threads that carry a kernel's messages, so a copy runs cells in the same shell
and sends JSON lines to checkpoint_driver.py over a socket of its own.
It must run on Python 2.7 too: see portable-source.ts.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import random
import re
import signal
import socket
import stat
import sys
import tempfile
import threading
import time
import warnings
from typing import Any

# Threads that a copy does not need, each with the number of system threads that it accounts for:
# tqdm's watchdog, and what pyzmq starts for the first large plot.
HARMLESS_THREADS = {"TMonitor": 1, "GarbageCollectorThread": 3}

shell = importlib.import_module("IPython").get_ipython()
streams = {"stdout": sys.stdout, "stderr": sys.stderr}


def read(path: str) -> str:
    try:
        with open(path) as file:
            return file.read()
    except EnvironmentError:
        return ""


def threads() -> set[str]:
    return set(os.listdir("/proc/self/task"))


def fork() -> int:
    """The child keeps its random state, which Python would otherwise seed again."""
    state = random.getstate()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        child = os.fork()
    random.setstate(state)
    return child


def detach() -> bool:
    """Forks twice, so that os.wait in the notebook never sees the new process. True in that process."""
    child = fork()
    if child:
        os.waitpid(child, 0)
        return False
    if fork():
        os._exit(0)
    return True


def offsets() -> dict[int, int]:
    """The position in each open file. Forks share it, so a copy would move it for the frozen process."""
    found = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        try:
            if descriptor > 2 and stat.S_ISREG(os.fstat(descriptor).st_mode):
                found[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
        except OSError:
            continue
    return found


class Connection:
    def __init__(self, address: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(address)
        self.reader = self.socket.makefile("rb")

    def send(self, **fields: Any) -> None:
        # An interrupt may have cut the last line short.
        self.socket.sendall(("\n" + json.dumps(fields, default=str) + "\n").encode())

    def receive(self) -> Any:
        text = self.reader.readline()
        return json.loads(text.decode()) if text else os._exit(0)

    def close(self) -> None:
        self.reader.close()
        self.socket.close()


class Forks:
    def __init__(self) -> None:
        self.own = threads() if os.path.isdir("/proc/self/task") else set()

    def freeze(self, address: str) -> None:
        if not self.fork_if_safe(address):
            return
        try:
            while True:
                self.stay_frozen(address)
                self.serve(address)
        finally:
            os._exit(1)

    def fork_if_safe(self, address: str) -> bool:
        """True in the frozen process. If forking is unsafe, sends the reason to the driver."""
        reason = self.why_unsafe()
        if reason is None:
            return detach()
        driver = Connection(address)
        driver.send(unsafe=reason)
        driver.close()
        return False

    def why_unsafe(self) -> str | None:
        maps = read("/proc/self/maps")
        if re.search(r" /dev/(nvidia|kfd|dri/|accel|dxg)", maps):
            return "a GPU is in use, and CUDA does not survive a fork"
        if self.other_threads() > 0:
            # OpenMP's idle threads end when asked to, and OpenBLAS's at any fork.
            for path in set(re.findall(r"/\S*/libgomp\S*", maps)):
                getattr(ctypes.CDLL(path), "omp_pause_resource_all", int)(1)
            if detach():
                os._exit(0)
        for _attempt in range(10):
            if self.other_threads() <= 0:
                return None
            time.sleep(0.002)
        return "threads are running, which a fork would lose"

    def other_threads(self) -> int:
        """The threads that are not the kernel's own, and whose loss would matter."""
        names = [read("/proc/self/task/" + each + "/comm") for each in threads() - self.own]
        harmless = sum(HARMLESS_THREADS.get(type(each).__name__, 0) for each in threading.enumerate())
        return len([name for name in names if not name.startswith("jemalloc")]) - harmless

    def stay_frozen(self, address: str) -> None:
        """Returns only in a copy."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Only now, since a library may close files as it is forked, as matplotlib does its fonts.
        frozen_at = offsets()
        driver = Connection(address)
        pages = int(read("/proc/self/statm").split()[1])
        driver.send(pid=os.getpid(), bytes=pages * os.sysconf("SC_PAGE_SIZE"))
        while driver.receive() and not detach():
            driver.send(forked=True)
        driver.close()
        self.own = threads()
        for descriptor in set(frozen_at).intersection(offsets()):
            os.lseek(descriptor, frozen_at[descriptor], os.SEEK_SET)

    def serve(self, address: str) -> None:
        """Returns only in a newly frozen process."""
        driver = Connection(address)
        # What C code and other programs print goes to a file, and is passed on after each cell.
        with tempfile.NamedTemporaryFile(dir=os.path.dirname(address)) as file:
            writer, printed = os.open(file.name, os.O_WRONLY | os.O_APPEND), os.open(file.name, os.O_RDONLY)
        os.dup2(writer, 1)
        os.dup2(writer, 2)
        os.close(writer)
        redirect(driver)
        driver.send(pid=os.getpid())
        while True:
            request = driver.receive()
            reply: dict[str, Any] = {}
            if "code" in request:
                reply = run(request["code"], request["silent"])
            elif self.fork_if_safe(address):
                driver.close()
                return
            text = os.read(printed, 1 << 20).decode("utf-8", "replace")
            if text:
                driver.send(kind="stream", content={"name": "stdout", "text": text})
            driver.send(reply=reply)


def redirect(driver: Connection) -> None:
    session = shell.kernel.session

    def send(_socket: Any, message: Any, content: Any = None, *_rest: Any, **_named: Any) -> None:
        if isinstance(message, dict):
            message, content = message["header"]["msg_type"], message["content"]
        driver.send(kind=message, content=json.loads(session.pack(content or {}).decode("utf-8")))

    def writer(name: str) -> Any:
        def write(text: Any) -> int:
            shown = text.decode("utf-8", "replace") if isinstance(text, bytes) else text
            if shown:
                driver.send(kind="stream", content={"name": name, "text": shown})
            return len(text)

        return write

    session.send = send
    for name, stream in streams.items():
        vars(stream).update(write=writer(name), flush=lambda: None)


def run(code: str, silent: bool) -> dict[str, Any]:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = shell.run_cell(code, store_history=not silent, silent=silent)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    error = result.error_in_exec if result.error_before_exec is None else result.error_before_exec
    reply = {"status": "ok", "execution_count": result.execution_count}
    if error is not None:
        reply.update(status="error", ename=type(error).__name__, evalue=message_of(error))
    return reply


def message_of(error: BaseException) -> str:
    try:
        return type(b"".decode())(error)
    except Exception:
        return repr(error.args)


vars(sys.modules[len.__module__])["__cmbuild_forks__"] = Forks()
