"""A driver that also keeps checkpoints: frozen forks of the kernel (forks.py), each with its files.

The further requests are {"freeze": N, "roots": ..., "skipped": ...}, {"resume": N} and {"drop": N}. Each
is answered with {"type": "kept"}, and with "unsafe" if it could not be done. It must run on
Python 2.7 too: see portable-source.ts.
"""

from __future__ import annotations

import ctypes
import json
import os
import socket
import sys
from typing import Any

from driver import INTERRUPT_SECONDS, POLL_SECONDS, RELAYED, Child, Kernel, kill, now, send_line
from snapshots import Snapshots

PR_SET_CHILD_SUBREAPER = 36
FORK_SECONDS = 120


def descendants() -> set[int]:
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open("/proc/" + name + "/stat", "rb") as file:
                state, parent = file.read().rpartition(b")")[2].split()[:2]
        except (EnvironmentError, ValueError):
            continue
        if state != b"Z":
            parents[int(name)] = int(parent)
    found = [os.getpid()]
    for pid in found:
        found += [child for child, parent in parents.items() if parent == pid]
    return set(found[1:])


class Fork:
    """The driver's end of the connection to a forked kernel."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.socket.settimeout(POLL_SECONDS)
        self.lines = [b""]
        self.closed = False
        self.hello = self.wait()
        self.pid = int(self.hello.get("pid", 0))

    def wait(self) -> dict[str, Any]:
        """Its next message."""
        deadline = now() + FORK_SECONDS
        while not self.closed and now() < deadline:
            message: dict[str, Any] | None = self.poll()
            if message:
                return message
        raise EnvironmentError("the fork did not answer")

    def send(self, **fields: Any) -> None:
        self.socket.settimeout(None)
        self.socket.sendall((json.dumps(fields) + "\n").encode())
        self.socket.settimeout(POLL_SECONDS)

    def poll(self) -> Any:
        """None if no whole message has come."""
        if len(self.lines) == 1:
            try:
                received = self.socket.recv(1 << 20)
            except EnvironmentError:
                return None
            self.closed = not received
            self.lines = (self.lines[0] + received).split(b"\n")
        try:
            return json.loads(self.lines.pop(0).decode()) if len(self.lines) > 1 else None
        except ValueError:
            return {}


class CheckpointDriver(Kernel):
    def __init__(self, folder: str) -> None:
        # Orphans become its children, so it can end whatever a copy leaves running.
        self.is_subreaper = sys.platform.startswith("linux") and (
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
        )
        Kernel.__init__(self, folder)
        self.folder = folder
        self.address = os.path.join(folder, "forks")
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.address)
        self.listener.listen(4)
        self.listener.settimeout(POLL_SECONDS)
        self.frozen: dict[int, Fork] = {}
        self.copy: Fork | None = None
        self.snapshots: Snapshots | None = None

    def handle(self, request: dict[str, Any]) -> dict[str, Any]:
        if "code" in request:
            return dict(Kernel.handle(self, request), kept=bool(self.frozen))
        try:
            if "freeze" in request:
                return dict(self.freeze(request), type="kept")
            (self.resume if "resume" in request else self.drop)(request.get("resume", request.get("drop")))
        except EnvironmentError as error:
            return {"type": "kept", "unsafe": "a checkpoint failed: " + str(error.strerror or error)}
        return {"type": "kept"}

    def freeze(self, request: dict[str, Any]) -> dict[str, Any]:
        if not self.is_subreaper:
            return {"unsafe": "forks are safe only on Linux"}
        if len(self.unfrozen()) > 1:
            return {"unsafe": "other processes are running, which a fork would lose"}
        if self.copy:
            self.copy.send(freeze=True)
            end = self.relay_until_done(self.copy, FORK_SECONDS)
        else:
            end = self.execute("__cmbuild_forks__.freeze(" + repr(self.address) + ")", True, FORK_SECONDS)
        if end["type"] != "done" or end["reply"].get("status") == "error":
            return {"unsafe": "the kernel could not fork"}
        fork = self.accept_fork(1)
        if not fork.pid:
            return fork.hello
        if self.snapshots is None:
            # Python 2 would give the names in a folder as text, and then fail on those that are not.
            roots, skipped = ([native(path) for path in request[each]] for each in ("roots", "skipped"))
            self.snapshots = Snapshots(roots, skipped, self.folder)
        name, taken = request["freeze"], False
        self.frozen[name] = fork
        try:
            taken = self.snapshots.take(name)
        finally:
            if not taken:
                self.drop(name)
        return fork.hello if taken else {"unsafe": "the working folder holds over 2 GiB"}

    def resume(self, name: Any) -> None:
        self.end_unfrozen()
        if self.snapshots:
            self.snapshots.restore(name)
        self.frozen[name].send(resume=True)
        self.frozen[name].wait()
        self.copy = self.accept_fork(0)

    def accept_fork(self, others: int) -> Fork:
        """Connects to the fork that has just been made. `others` is how many other unfrozen processes run."""
        deadline = now() + FORK_SECONDS
        alive = True
        while True:
            try:
                return Fork(self.listener.accept()[0])
            except socket.timeout:
                if not alive or now() > deadline:
                    break
                # One more try follows, since it may connect and end between the two checks.
                alive = len(self.unfrozen()) > others
        raise EnvironmentError("the fork did not connect")

    def drop(self, name: Any) -> None:
        fork = self.frozen.pop(name)
        kill(fork.pid)
        os.waitpid(fork.pid, 0)
        if self.snapshots:
            self.snapshots.drop(name)

    def execute(self, code: str, silent: bool, timeout: float | None) -> dict[str, Any]:
        if not self.copy:
            return Kernel.execute(self, code, silent, timeout)
        self.copy.send(code=code, silent=silent)
        return self.relay_until_done(self.copy, timeout)

    def relay_until_done(self, copy: Fork, timeout: float | None) -> dict[str, Any]:
        deadline = None if timeout is None else now() + timeout
        timed_out = False
        process = Child(copy.pid)
        while True:
            message = copy.poll()
            if message is None:
                if process.has_ended():
                    return {"type": "died", "code": process.code, "timed_out": timed_out}
            elif "reply" in message:
                return {"type": "done", "reply": message["reply"], "timed_out": timed_out}
            elif message.get("kind") in RELAYED:
                send_line(type="message", kind=message["kind"], content=message["content"])
            if deadline is not None and now() > deadline:
                process.stop(timed_out)
                timed_out = True
                deadline = now() + INTERRUPT_SECONDS

    def finish(self) -> None:
        while self.frozen:
            kill(self.frozen.popitem()[1].pid)
        if self.copy:
            self.end_unfrozen()
        else:
            Kernel.finish(self)

    def unfrozen(self) -> set[int]:
        return descendants() - {fork.pid for fork in self.frozen.values()}

    def end_unfrozen(self) -> None:
        while self.unfrozen():
            for pid in self.unfrozen():
                kill(pid)
        # Frozen forks are children too, so there is always one to wait for.
        while self.frozen and os.waitpid(-1, os.WNOHANG)[0]:
            pass


def native(path: Any) -> Any:
    return path if isinstance(path, str) else path.encode("utf-8")
