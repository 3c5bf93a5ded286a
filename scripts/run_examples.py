"""Runs the catalogue's examples for prove-catalogue.js, on any Python from 2.7 on.

It reads examples.json, and prints a line of JSON for each piece of code as soon as it has run.
"""

from __future__ import annotations

import ast
import json
import os
import signal
import sys
import warnings
from typing import Any

SECONDS = 20


def time_out(*_given: Any) -> None:
    raise RuntimeError("it took too long")


def run(code: Any, scope: dict[str, Any]) -> str | None:
    signal.alarm(SECONDS)
    try:
        exec(compile(code, "<example>", "exec", dont_inherit=True), scope)
        return None
    except BaseException as error:
        return type(error).__name__ + ": " + repr(error.args)[:300]
    finally:
        signal.alarm(0)


def run_example(setup: str, code: str) -> str | None:
    scope = {"__name__": "__main__"}
    # What the setup cannot do on this release matters only to the examples that use it.
    for statement in ast.parse(setup).body:
        module = ast.parse("")
        module.body = [statement]
        run(module, scope)
    error = run(code, scope)
    if "matplotlib.pyplot" in sys.modules:
        run("import matplotlib.pyplot as plt; plt.close('all'); plt.rcdefaults()", {})
    return error


def main() -> None:
    results = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, time_out)
    with open("examples.json") as file:
        examples = json.load(file)
    for setup, code in examples:
        results.write(json.dumps(run_example(setup, code)) + "\n")
        results.flush()


main()
