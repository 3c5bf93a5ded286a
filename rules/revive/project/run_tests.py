"""Runs one file of a project's tests, and raises the exception of the first that fails, as a script would."""

import os
import sys
from typing import Any, List

# It is in the project's environment, and not among cmbuild's tools.
pytest: Any = __import__("pytest")


class Outcomes(object):
    """A plugin for pytest."""

    def __init__(self) -> None:
        self.errors: List[BaseException] = []

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        # pytest wraps the error of a file that cannot be imported.
        if type(error).__name__ in ("CollectError", "ConftestImportFailure"):
            error = getattr(error, "__cause__", None) or error
        self.errors.append(error)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[untyped-decorator]
    def pytest_load_initial_conftests(self) -> Any:
        outcome = yield
        if outcome.excinfo:
            self.errors.append(getattr(outcome.excinfo[1], "__cause__", None) or outcome.excinfo[1])


def run_tests(name: str, root: str) -> None:
    """Like `python -m pytest` in the project's root, with the project's own packages installed."""
    home, path, root = os.getcwd(), os.path.abspath(name), os.path.abspath(root)
    sys.path[:0] = [root, os.path.join(root, "src")]
    outcomes = Outcomes()
    options = ["-x", "-q", "--assert=plain", "--capture=sys", "-p", "no:cacheprovider", "-o", "addopts="]
    os.chdir(root)
    try:
        status = int(pytest.main(options + [path], plugins=[outcomes]))
    finally:
        os.chdir(home)
    if outcomes.errors:
        raise outcomes.errors[0]
    # 5 means that the file has no test, or skips them all.
    if status not in (0, 5):
        raise RuntimeError("pytest ended with the exit status %d" % status)
