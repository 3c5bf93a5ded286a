"""Runs one file of a project's tests in turns, each in a cell of its own.

A turn raises the exception of the first test that fails, so that it can be repaired. Running the turn
again tries that test again, and the next turn goes on without it.
"""

import inspect
import json
import os
import re
import sys
import traceback
import unittest
from typing import Any, Dict, List, Optional

# It is in the project's environment, and not among cmbuild's tools.
pytest: Any = __import__("pytest")

OPTIONS = ["-q", "--tb=no", "--assert=plain", "--capture=sys", "-p", "no:cacheprovider", "-o", "addopts="]


class Turn(object):
    """A plugin for one run of pytest."""

    def __init__(self, tests: "Tests", earlier: List[Dict[str, str]], stops: bool) -> None:
        self.tests, self.earlier, self.stops = tests, earlier, stops
        self.failed: List[Dict[str, str]] = []
        self.error: Optional[BaseException] = None
        self.is_collected = False

    def pytest_pycollect_makeitem(self, name: str, obj: Any) -> None:
        """nose ran such a class, and pytest would pass over it in silence."""
        if name.startswith("test") and inspect.isclass(obj) and not issubclass(obj, unittest.TestCase):
            if any(each.startswith("test") for each in dir(obj)):
                raise TypeError("pytest does not collect the class " + name)

    def pytest_collection_modifyitems(self, items: List[Any]) -> None:
        done = set(self.tests.outcomes) | {each["name"] for each in self.earlier}
        items[:] = [item for item in items if item.nodeid not in done]

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.is_collected = True
        if report.failed:
            self.tests.outcomes.pop(report.nodeid, None)
        elif report.skipped or report.when == "call":
            self.tests.outcomes[report.nodeid] = report.outcome

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if self.note(node.nodeid, call.excinfo.value, call.excinfo.tb) and self.stops:
            node.session.shouldstop = "a test failed"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[untyped-decorator]
    def pytest_load_initial_conftests(self) -> Any:
        outcome = yield
        if outcome.excinfo:
            self.note("conftest.py", outcome.excinfo[1], outcome.excinfo[2])

    def note(self, name: str, error: BaseException, steps: Any) -> bool:
        """Whether no earlier turn has given up on the same exception."""
        # pytest wraps the error of a file that cannot be imported.
        if type(error).__name__ in ("CollectError", "ConftestImportFailure"):
            error = getattr(error, "__cause__", None) or error
        failure = {
            "name": name,
            "error": traceback.format_exception_only(type(error), error)[-1].strip()[:1000],
            "place": self.tests.place_of(getattr(error, "__traceback__", steps)),
        }
        self.failed.append(failure)
        is_new = not any(dict(each, name=name) == failure for each in self.earlier)
        if is_new and self.error is None:
            self.error = error
        return is_new


class Tests(object):
    """Like `python -m pytest` in the project's root, with the project's own packages installed."""

    def __init__(self, name: str, root: str, left_out: List[str]) -> None:
        self.path, self.root = os.path.abspath(name), os.path.abspath(root)
        sys.path[:0] = [self.root, os.path.join(self.root, "src")]
        self.outcomes = dict.fromkeys(left_out, "left out")
        self.turns: Dict[int, Turn] = {}

    def run(self, number: int, stops: bool = True) -> None:
        before = [self.turns[each] for each in sorted(self.turns) if each < number]
        if before and (before[-1].error is None or not before[-1].is_collected):
            return
        turn = self.turns[number] = Turn(self, [each for turn in before for each in turn.failed], stops)
        os.chdir(self.root)
        status = int(pytest.main(OPTIONS + self.options() + [self.path], plugins=[turn]))
        if turn.error is not None:
            raise turn.error
        # 5 means that no test was left to run.
        if status not in (0, 5) and not turn.failed:
            raise RuntimeError("pytest ended with the exit status %d" % status)

    def options(self) -> List[str]:
        """pytest refuses a setup.cfg with the old name of its section, which the patch corrects."""
        if not os.path.isfile("setup.cfg"):
            return []
        with open("setup.cfg", "rb") as file:
            is_old = (
                re.search(b"(?m)^\\[pytest\\]", file.read()) and int(pytest.__version__.split(".")[0]) > 3
            )
        return ["-c", os.devnull, "--rootdir", self.root] if is_old else []

    def place_of(self, steps: Any) -> str:
        """The innermost line of the project that was running."""
        for file, line, _, _ in reversed(traceback.extract_tb(steps)):
            path = os.path.join(self.root, file)
            if path.startswith(os.path.join(self.root, "")) and os.path.isfile(path):
                return "%s:%d" % (os.path.relpath(path, self.root), line)
        return ""

    def report(self) -> None:
        outcomes = list(self.outcomes.values())
        failed = {each["name"]: each for _, turn in sorted(self.turns.items()) for each in turn.failed}
        counts = {name: outcomes.count(name) for name in ("passed", "skipped")}
        print(json.dumps(dict(counts, failed=list(failed.values())), sort_keys=True))
