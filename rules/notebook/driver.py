"""Runs a Jupyter kernel beside a notebook, and speaks JSON lines for it.

Requests come on standard input, as {"code": ..., "silent": ..., "timeout": ...}. Each is answered
with any number of {"type": "message"} lines and then one {"type": "done"} or {"type": "died"}.
The kernel is reached through Unix sockets, so no network is needed. See portable.ts for what this
file may use.
"""

from __future__ import annotations

import binascii
import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

START_SECONDS = 300
POLL_SECONDS = 0.1
INTERRUPT_SECONDS = 5
RELAYED = {"stream", "display_data", "update_display_data", "execute_result", "error", "clear_output"}

queue = importlib.import_module("Queue" if sys.version.startswith("2") else "queue")
now = getattr(time, "monotonic", time.time)


def say(**fields: Any) -> None:
    sys.stdout.write(json.dumps(fields, default=str) + "\n")
    sys.stdout.flush()


def launcher() -> str:
    try:
        return importlib.import_module("ipykernel_launcher").__name__
    except ImportError:
        return "ipykernel"


class Kernel:
    def __init__(self, folder: str) -> None:
        connection = os.path.join(folder, "kernel.json")
        key = binascii.hexlify(os.urandom(16))
        write_connection_file(connection, ip=os.path.join(folder, "k"), transport="ipc", key=key)
        # The user's own IPython profile and start-up scripts must have no say in the result.
        variables = dict(os.environ, IPYTHONDIR=os.path.join(folder, "ipython"))
        if sys.version_info[:2] < (3, 8):
            # The OpenBLAS in wheels of those years can lose a thread's wake-up, and then spins for ever.
            variables.setdefault("OPENBLAS_NUM_THREADS", "1")
        command = [sys.executable, "-m", launcher(), "-f", connection, "--HistoryManager.enabled=False"]
        with open(os.devnull) as nothing:
            self.process = subprocess.Popen(command, stdin=nothing, stdout=sys.stderr, env=variables)
        self.client = BlockingKernelClient(connection_file=connection)
        self.client.load_connection_file()
        self.client.start_channels(stdin=False, hb=False)

    def wait_until_ready(self) -> bool:
        """Ready means that a message has come on the channel for output, so none will be missed."""
        deadline = now() + START_SECONDS
        while self.process.poll() is None and now() < deadline:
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
            if message is None and self.process.poll() is not None:
                return {"type": "died", "code": self.process.returncode, "timed_out": timed_out}
            if message is not None:
                kind, content = message["msg_type"], message["content"]
                ours = message["parent_header"].get("msg_id") == request
                if kind in RELAYED:
                    say(type="message", kind=kind, content=content)
                elif ours and kind == "status":
                    idle = content["execution_state"] == "idle"
                elif ours and kind == "execute_reply":
                    reply = content
            if reply is None and deadline is not None and now() > deadline:
                self.process.send_signal(signal.SIGKILL if timed_out else signal.SIGINT)
                timed_out = True
                deadline = now() + INTERRUPT_SECONDS
        return {"type": "done", "reply": reply, "timed_out": timed_out}

    def finish(self) -> None:
        """Lets the kernel exit as a script would, so that files left open are written out."""
        # ipykernel 7 flushes its streams after their thread has gone, and would wait ten seconds for it.
        self.execute('__import__("ipykernel.iostream").iostream.OutStream.flush_timeout = 0.02', True, 1)
        self.client.shutdown()
        deadline = now() + INTERRUPT_SECONDS
        while self.process.poll() is None and now() < deadline:
            time.sleep(0.01)
        if self.process.poll() is None:
            self.process.kill()

    @staticmethod
    def receive(channel: Any) -> dict[str, Any] | None:
        try:
            message: dict[str, Any] = channel(timeout=POLL_SECONDS)
        except queue.Empty:
            return None
        return message


def main(kind: type[Kernel]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    # A socket's path has to be short, and the temporary folder of a batch job often is not.
    folder = tempfile.mkdtemp(prefix="kernel-", dir="/tmp")
    try:
        kernel = kind(folder)
        if not kernel.wait_until_ready():
            return
        say(type="ready")
        for line in iter(sys.stdin.readline, ""):
            request = json.loads(line)
            if request.get("finish"):
                kernel.finish()
                return
            say(**kernel.handle(request))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
