"""Runs a program, and asserts what the patched one does and the buggy one does not.

Usage: python check.py PROGRAM. Exit status 1 means that the assertion failed.
"""

from __future__ import annotations

import json
import re
import runpy
import sys
import traceback
from typing import Any

EXPECTED = json.loads("{}")
MARK = "\ncmbuild check: "


class Copying:
    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.parts: list[str] = []

    def write(self, text: str) -> Any:
        self.parts.append(text)
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def plain(text: Any) -> str:
    """Addresses differ between any two runs."""
    decoded = text.decode("utf-8", "replace") if isinstance(text, bytes) else text
    return re.sub(r"\b0x[0-9a-f]{6,}", "0x", decoded)


def main(program: str) -> None:
    output = Copying(sys.stdout)
    sys.stdout, sys.argv = output, [program]
    names, crashed = {}, False
    try:
        names = runpy.run_path(program, run_name="__main__")
    except SystemExit as error:
        crashed = bool(error.code)
    except Exception:
        traceback.print_exc()
        crashed = True
    result = plain(repr(names["result"]))[:5000] if "result" in names else None
    lines = [line.rstrip() for line in plain("".join(output.parts)).splitlines()]
    if not EXPECTED:
        sys.stderr.write(MARK + json.dumps({"crashed": crashed, "result": result}) + "\n")
        return
    assert not crashed, "the program ends with an error"
    assert result == EXPECTED.get("result", result), "its result is not the patched one"
    assert "present" not in EXPECTED or EXPECTED["present"] in lines, "it lacks a line of the patched output"
    assert EXPECTED.get("absent") not in lines, "it prints a line of the buggy output"


main(sys.argv[1])
