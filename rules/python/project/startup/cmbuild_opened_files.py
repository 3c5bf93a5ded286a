"""Reports the files outside a step's folder that a program opens, so that a change to one is noticed."""

from __future__ import annotations

import os
import sys

MOST_FILES = 1000
EVENTS = frozenset(["open", "sqlite3.connect", "os.listdir", "os.scandir"])
WRITING = os.O_WRONLY | os.O_RDWR


def report(log: str, step_folder: str) -> None:
    """Appends a line of JSON to `log` for each. It imports no `json`, which a project's module may hide."""
    own = [step_folder, sys.prefix, sys.base_prefix, sys.exec_prefix, os.path.dirname(__file__)]
    folders = own + [os.path.realpath(folder) for folder in own]
    skipped = (log, *(folder.rstrip("/") + "/" for folder in folders))
    seen: set[tuple[str, bool]] = set()

    def note(event: str, arguments: tuple[object, ...]) -> None:
        given = arguments[0]
        if not isinstance(given, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(given))
        written = event == "open" and isinstance(arguments[2], int) and bool(arguments[2] & WRITING)
        if (path + "/").startswith(skipped) or "-packages/" in path or (path, written) in seen:
            return
        # Looking for modules lists their folders. The modules that are found are opened.
        if event.startswith("os.") and path in sys.path_importer_cache:
            return
        seen.add((path, written))
        time = 0 if written else os.stat(path).st_mtime * 1000
        quoted = "".join(f"\\u{ord(each):04x}" if each < " " or each in '"\\' else each for each in path)
        line = f'{{"path": "{quoted}", "written": {str(written).lower()}, "time": {time}}}\n'
        descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, line.encode())
        finally:
            os.close(descriptor)

    def hook(event: str, arguments: tuple[object, ...]) -> None:
        if event in EVENTS and len(seen) < MOST_FILES:
            try:
                note(event, arguments)
            except Exception:  # noqa: S110
                # An error here would be raised in the program. The usual one is that the file does not exist.
                pass

    sys.addaudithook(hook)
