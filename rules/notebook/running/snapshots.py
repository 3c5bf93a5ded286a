"""Saves and restores folders. It runs in the sandbox, where no link can lead to the user's files.

Only what has changed since the last snapshot is copied.
It must run on Python 2.7 too: see portable-source.ts.
"""

from __future__ import annotations

import os
import re
import shutil
import stat
import time
from typing import Any

MAX_BYTES = 2 << 30
# A file's times move in steps of up to this, so a write within it could go unseen.
TICK_SECONDS = 0.02


def signature(status: os.stat_result) -> tuple[float, ...]:
    return (status.st_ino, status.st_size, status.st_mtime, status.st_ctime)


def mount_points() -> set[str]:
    with open("/proc/self/mountinfo") as table:
        paths = [line.split(" ")[4] for line in table]
    return {re.sub(r"\\([0-7]{3})", lambda match: chr(int(match.group(1), 8)), path) for path in paths}


class Snapshots:
    def __init__(self, roots: list[str], skipped: list[str], store: str) -> None:
        self.roots = roots
        self.skipped = mount_points().union(skipped, [store])
        self.store = store
        self.made = 0
        # For each path: its status, and the copy of a file or the target of a link.
        self.taken: dict[int, dict[str, tuple[os.stat_result, Any]]] = {}
        self.copies: dict[tuple[float, ...], str] = {}

    def scan(self, unlock: bool) -> dict[str, os.stat_result]:
        found = {}
        folders = list(self.roots)
        for folder in folders:
            if unlock and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
                os.chmod(folder, 0o700)
            for path in (os.path.join(folder, name) for name in os.listdir(folder)):
                if path not in self.skipped:
                    found[path] = os.lstat(path)
                    folders += [path] if stat.S_ISDIR(found[path].st_mode) else []
        return found

    def take(self, name: int) -> bool:
        """False if there is too much to copy."""
        found = self.scan(False)
        files = {path: status for path, status in found.items() if stat.S_ISREG(status.st_mode)}
        if sum(status.st_size for status in files.values()) > MAX_BYTES:
            return False
        fresh = [path for path, status in files.items() if signature(status) not in self.copies]
        for path in fresh:
            self.made += 1
            copy = os.path.join(self.store, "saved-" + str(self.made))
            shutil.copyfile(path, copy)
            self.copies[signature(files[path])] = copy
        self.taken[name] = {
            path: (
                status,
                os.readlink(path) if stat.S_ISLNK(status.st_mode) else self.copies.get(signature(status)),
            )
            for path, status in found.items()
        }
        if fresh:
            time.sleep(TICK_SECONDS)
        return True

    def restore(self, name: int) -> None:
        wanted = self.taken[name]
        found = self.scan(True)
        for path in sorted(found, reverse=True):
            mode = found[path].st_mode
            kept = path in wanted and stat.S_IFMT(wanted[path][0].st_mode) == stat.S_IFMT(mode)
            if not kept or stat.S_ISLNK(mode) or found[path].st_nlink > wanted[path][0].st_nlink == 1:
                (os.rmdir if stat.S_ISDIR(mode) else os.unlink)(path)
                del found[path]
        rewritten = False
        for path, (status, content) in sorted(wanted.items()):
            if stat.S_ISLNK(status.st_mode):
                os.symlink(content, path)
            elif stat.S_ISDIR(status.st_mode) and path not in found:
                os.mkdir(path)
            elif content and (path not in found or self.copies.get(signature(found[path])) != content):
                # In place, since the frozen kernel may have the file open.
                if path in found:
                    os.chmod(path, 0o600)
                shutil.copyfile(content, path)
                os.chmod(path, stat.S_IMODE(status.st_mode))
                os.utime(path, (status.st_atime, status.st_mtime))
                self.copies[signature(os.lstat(path))] = content
                rewritten = True
        for path, (status, _content) in wanted.items():
            if stat.S_ISDIR(status.st_mode) and os.lstat(path).st_mode != status.st_mode:
                os.chmod(path, stat.S_IMODE(status.st_mode))
        if rewritten:
            time.sleep(TICK_SECONDS)

    def drop(self, name: int) -> None:
        self.taken.pop(name, None)
        used = {content for snapshot in self.taken.values() for _status, content in snapshot.values()}
        for copy in set(self.copies.values()) - used:
            if os.path.exists(copy):
                os.unlink(copy)
        self.copies = {known: copy for known, copy in self.copies.items() if copy in used}
