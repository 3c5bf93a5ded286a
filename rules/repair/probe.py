"""Looks around inside a notebook's kernel on behalf of the repair.

It is reached as the built-in name `__cmbuild__`, and answers by publishing JSON.
It must also run on Python 2.7.
"""

from __future__ import annotations

import ast
import importlib
import inspect
import itertools
import linecache
import os
import pkgutil
import re
import sys
import warnings
from typing import Any

MIME = "application/vnd.cmbuild+json"
# These reuse well-known names for other things, or are not for users.
UNSEARCHED = re.compile(
    r"\.(_\w*|tests?|testing|conftest|setup|distutils|f2py|ma|matlib|char|strings|rec|emath|polynomial"
    r"|mstats\w*|pylab|backends|sphinxext|externals|vendor\w*|src|legacy|sandbox)(\.|$)"
)
LAZY: tuple[type[Any], ...] = (map, filter, zip, range, type({}.keys()), type({}.values()), type({}.items()))
MISSING = object()
STRING = re.compile(r"""(['"])(\\.|(?!\1).)*(\1|$)""")
# A site whose values failed its condition this often is no longer tested, so that loops stay fast.
MAX_MISSES = 100
# A common word is in thousands of modules, and each takes time to import.
MAX_SEARCHED = 40
builtins = sys.modules[len.__module__]
# The notebook's folder, since this file is loaded before any cell runs.
HOME = os.getcwd()


def shell() -> Any:
    return importlib.import_module("IPython").get_ipython()


def lookup(name: str) -> Any:
    """What a full name stands for, importing what it takes."""
    found: Any = builtins
    for index, part in enumerate(name.split(".")):
        try:
            found = getattr(found, part)
        except Exception:
            try:
                found = importlib.import_module(".".join(name.split(".")[: index + 1]))
            except Exception:
                return MISSING
    return found


def is_a(value: Any, *names: str) -> bool:
    """Whether the value's class, or one that it derives from, has one of these names."""
    return any(each.__name__ in names for each in type(value).__mro__)


def is_integral(value: Any) -> bool:
    """Whether Python 2 divided it without a remainder. pandas never did."""
    return isinstance(value, int) or (is_a(value, "ndarray", "generic") and value.dtype.kind in "iub")


def by_position(axis: Any, key: Any) -> bool:
    """Whether pandas took this key as positions: it is whole numbers, and the labels are not."""
    labels = axis.get_level_values(0)
    keys = [key.start, key.stop] if isinstance(key, slice) else key
    keys = [each for each in keys if each is not None] if hasattr(keys, "__len__") else [keys]
    whole = all(isinstance(each, int) or is_a(each, "integer") for each in keys)
    flags = any(isinstance(each, bool) for each in keys)
    return len(keys) > 0 and whole and not flags and labels.dtype.kind not in "iuf"


def imported_at(frame: Any, line: int, error: ImportError) -> tuple[str, list[str]]:
    """The module and the full names of the import that failed on a line."""
    for node in ast.walk(ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))):
        if isinstance(node, ast.ImportFrom) and node.lineno == line and node.module and not node.level:
            return node.module, [(node.module + "." + each.name).rstrip(".*") for each in node.names]
        if isinstance(node, ast.Import) and node.lineno == line:
            failed = [each.name for each in node.names if (each.name + ".").startswith(str(error.name) + ".")]
            return "".join(failed[:1]), failed[:1]
    return "", []


def steps_of(traceback: Any) -> list[Any]:
    steps = [traceback]
    while steps[-1] is not None:
        steps.append(steps[-1].tb_next)
    return steps[:-1]


def steps_of_last_traceback() -> list[Any]:
    return steps_of(getattr(sys, "last_traceback", None))


def semicolons_before(step: Any) -> int | None:
    """How many statements come before the failing one on its line. Python tells since 3.11."""
    code = step.tb_frame.f_code
    if not hasattr(code, "co_positions"):
        return None
    line, _, column, _ = next(itertools.islice(code.co_positions(), step.tb_lasti // 2, None))
    before = linecache.getline(code.co_filename, line or 0).encode()[: column or 0].decode(errors="ignore")
    return STRING.sub("", before).count(";") if before or column == 0 else None


def run_of(filename: str) -> int | None:
    """The execution count of the cell that a file's name stands for."""
    known: int | None = getattr(shell().compile, "_filename_map", {}).get(filename)
    named = re.match(r"<ipython-input-(\d+)-", filename)
    if known is not None or named:
        return int(named.group(1)) if named else known
    # For a year, ipykernel named cells by their text alone.
    text = "".join(linecache.getlines(filename)).strip()
    runs = [run for run, cell in enumerate(shell().history_manager.input_hist_parsed) if cell.strip() == text]
    return runs[-1] if text and runs else None


def from_home(filename: str) -> str:
    return os.path.relpath(os.path.abspath(filename), HOME)


class Key:
    """`key[1:3]` is the slice itself."""

    def __getitem__(self, key: Any) -> Any:
        return key


HELPERS = {"is_a": is_a, "is_integral": is_integral, "by_position": by_position, "key": Key(), "re": re}


class Probe:
    def __init__(self) -> None:
        self.key = Key()
        self.lookup = lookup
        self.helpers = HELPERS
        self.compiled: dict[str, Any] = {}
        self.frames: list[Any] = []
        # Other modules still hold the functions and classes from before every earlier edit.
        self.reloaded: dict[Any, Any] = {}
        self.held: dict[int, dict[str, Any]] = {}
        self.misses: dict[int, int] = {}
        self.seen: dict[int, set[str]] = {}

    def answer(self, question: str, arguments: list[Any]) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            shell().display_pub.publish({MIME: {"answer": getattr(self, question)(*arguments)}})

    def failure(self) -> list[dict[str, Any]]:
        """The last exception, and then those that led to it."""
        error, traceback = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
        self.frames = []
        chain: list[dict[str, Any]] = []
        while error is not None and len(chain) < 5:
            said = (type(error).__name__ + ": " + str(error))[:20000]
            chain.append({"frames": self.places_of(error, traceback), "said": said})
            error = getattr(error, "__cause__", None) or getattr(error, "__context__", None)
            traceback = getattr(error, "__traceback__", None)
        return chain

    def places_of(self, error: BaseException, traceback: Any) -> list[dict[str, Any]]:
        """Innermost first. Each frame is kept, at its `depth`."""
        places = []
        if isinstance(error, SyntaxError) and error.filename:
            places.append(
                {"file": from_home(error.filename), "line": error.lineno, "depth": len(self.frames)}
            )
            self.frames.append(None)
        for step in steps_of(traceback)[::-1]:
            name = step.tb_frame.f_code.co_filename
            place: dict[str, Any] = {"line": step.tb_lineno, "depth": len(self.frames)}
            if step.tb_frame.f_globals is shell().user_global_ns:
                place["run"] = run_of(name)
            else:
                place["file"] = from_home(name)
            if "-packages/" not in name:
                place["semicolons"] = semicolons_before(step)
            self.frames.append(step.tb_frame)
            places.append(place)
        return places

    def wanted(self) -> dict[str, Any] | None:
        """The names that a module asked another package for, where it raised the last exception."""
        error = sys.last_value
        name = str(getattr(error, "name", ""))
        owner = getattr(error, "obj", None)
        for step in reversed(steps_of_last_traceback()):
            frame, line = step.tb_frame, step.tb_lineno
            if frame.f_globals is shell().user_global_ns:
                break
            by = str(frame.f_globals.get("__name__"))
            module, names = "", [name] if isinstance(error, NameError) else []
            if isinstance(error, ImportError):
                module, names = imported_at(frame, line, error)
            elif inspect.ismodule(owner):
                names = [owner.__name__ + "." + name]
            if names and names[0].split(".")[0] != by.split(".")[0]:
                return {"by": by, "module": module, "names": names}
        return None

    def holds(self, condition: str, values: dict[str, str], depth: int) -> bool:
        """Whether a condition is true in a frame of the last exception. `values` are its holes."""
        try:
            held = {name: self.evaluate(text, depth) for name, text in values.items()}
            return bool(eval(condition, dict(HELPERS, **held)))
        except Exception:
            return False

    def keywords(self, callee: str, given: int, depth: int) -> list[str]:
        """The names for the last of so many positional arguments, where a library takes fewer."""
        try:
            function = self.evaluate(callee, depth)
            parameters = inspect.signature(function).parameters.values()
        except Exception:
            return []
        kinds = [each.kind for each in parameters]
        if inspect.Parameter.VAR_POSITIONAL in kinds or getattr(function, "__module__", "") == "__main__":
            return []
        named = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
        extra = given - sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
        return named[:extra] if 0 < extra <= len(named) else []

    def evaluate(self, text: str, depth: int) -> Any:
        frame = self.frames[depth] if 0 <= depth < len(self.frames) else None
        scope = dict(frame.f_globals if frame else shell().user_global_ns, __key__=Key())
        scope.update(frame.f_locals if frame else {})
        return eval("__key__[" + text + "]", scope)

    def update_module(self, path: str, text: str) -> None:
        """Saves a module's new text. If it is loaded, its functions and classes are changed in place."""
        file = os.path.normpath(os.path.join(HOME, path))
        os.remove(file)
        with open(file, "wb") as saved:
            saved.write(text if isinstance(text, bytes) else text.encode("utf-8"))
        linecache.checkcache()
        autoreload = importlib.import_module("IPython.extensions.autoreload")
        for module in list(sys.modules.values()):
            source = vars(module).get("__file__") if inspect.ismodule(module) else None
            if source and os.path.abspath(source) == file:
                autoreload.superreload(module, old_objects=self.reloaded)

    def hold_figures(self, holds: bool) -> None:
        """IPython closes all figures after each cell, but a script's must outlast a statement."""
        events = shell().events
        vars(events).pop("trigger", None)
        trigger = events.trigger
        if holds:
            events.trigger = lambda event, *given: event == "post_execute" or trigger(event, *given)

    def missing_part(self, name: str) -> str | None:
        """The shortest start of a full name that does not exist."""
        parts = name.split(".")
        starts = (".".join(parts[: index + 1]) for index in range(len(parts)))
        return next((start for start in starts if lookup(start) is MISSING), None)

    def search(self, name: str) -> str | None:
        """The one place in the installed package where a name that is gone can now be found."""
        top, last = name.split(".")[0], name.split(".")[-1]
        if name.count(".") > 1 and last in ("joblib", "six") and lookup(last) is not MISSING:
            return last
        if inspect.isclass(lookup(name.rsplit(".", 1)[0])):
            return None
        homes: dict[str, Any] = {}
        modules = sorted(self.modules_naming(top, last), key=lambda module: module.count("."))
        for module in modules[:MAX_SEARCHED]:
            found = lookup(module + "." + last)
            exported = getattr(sys.modules.get(module), "__all__", None)
            maker = str(getattr(found, "__module__", None) or top)
            own = maker.split(".")[0].startswith(top) and not is_a(found, "module")
            if found is not MISSING and (own if exported is None else last in exported):
                homes[module + "." + last] = found

        def rank(home: str) -> tuple[int, int]:
            shared = os.path.commonprefix([home.split(".")[:-1], name.split(".")[:-1]])
            return (-len(shared), home.count("."))

        ranked = sorted(homes, key=lambda home: (rank(home), home))
        rivals = [home for home in ranked if rank(home) == rank(ranked[0])]
        if not ranked or any(homes[home] is not homes[ranked[0]] for home in rivals):
            return None
        return min(
            (home for home in ranked if homes[home] is homes[ranked[0]]), key=lambda home: home.count(".")
        )

    def search_private(self, name: str) -> str | None:
        """For a name whose module is gone: the one private module beside that which defines it."""
        parts = name.split(".")
        package = ".".join(parts[:-2])
        beside = pkgutil.iter_modules(getattr(lookup(package), "__path__", []) if package else [])
        modules = [package + "." + each[1] for each in beside if re.match("_[a-z]", each[1])]
        homes = [
            each for each in modules if getattr(lookup(each + "." + parts[-1]), "__module__", "") == each
        ]
        return homes[0] + "." + parts[-1] if len(homes) == 1 else None

    @staticmethod
    def modules_naming(top: str, word: str) -> list[str]:
        """Public modules whose source has the word. Reading them first spares importing them all."""
        modules = []
        wanted = re.compile((r"\b" + re.escape(word) + r"\b").encode())
        for root in getattr(lookup(top), "__path__", []):
            for folder, folders, files in os.walk(root):
                package = (top + folder[len(root) :]).replace(os.sep, ".")
                folders[:] = [] if package.count(".") >= 3 else folders
                folders[:] = [each for each in folders if not UNSEARCHED.search("." + each)]
                for file in (each for each in files if each.endswith(".py")):
                    with open(os.path.join(folder, file), "rb") as source:
                        if wanted.search(source.read()):
                            modules += [package, package + "." + file[:-3]]
        return [each for each in dict.fromkeys(modules) if not UNSEARCHED.search(each)]

    def sightings(self) -> dict[int, list[str]]:
        return {site: sorted(kinds) for site, kinds in self.seen.items()}

    def note(self, site: int, kind: str) -> None:
        self.seen.setdefault(site, set()).add(kind)

    def see(self, site: int, hole: str, value: Any, holes: int, when: str, shows: str = "True") -> Any:
        """Passes a value on, and tests the conditions once the site's other holes have come too."""
        seen = self.seen.get(site, set())
        if "other" in seen and ("drift" in seen or self.misses.get(site, 0) > MAX_MISSES):
            return value
        held = self.held.setdefault(site, {})
        held[hole] = value
        if len(held) == holes:
            del self.held[site]
            if not self.test(when, held):
                self.note(site, "other")
                self.misses[site] = self.misses.get(site, 0) + 1
            elif "drift" not in seen:
                self.note(site, "drift" if self.test(shows, held) else "harmless")
        return value

    def test(self, condition: str, values: dict[str, Any]) -> bool:
        try:
            if condition not in self.compiled:
                self.compiled[condition] = compile(condition, "<condition>", "eval")
            return bool(eval(self.compiled[condition], dict(HELPERS, **values)))
        except Exception:
            return False

    def divide(self, site: int, left: Any, right: Any) -> Any:
        """Divides as Python 2 did."""
        if not (is_integral(left) and is_integral(right)):
            self.note(site, "other")
            return left / right
        rest = left % right
        self.note(site, "drift" if (rest.any() if hasattr(rest, "any") else rest) else "harmless")
        return left // right

    def divisor(self, site: int, left: Any, right: Any) -> Any:
        """For `/=`, which has to stay as it is, since it may work in place."""
        self.divide(site, left, right)
        return right

    def listed(self, site: int, value: Any) -> Any:
        """Gives a list where Python 2 did."""
        lazy = isinstance(value, LAZY) and not (isinstance(value, range) and len(value) > 10**7)
        self.note(site, "harmless" if lazy else "other")
        return list(value) if lazy else value


vars(builtins)["__cmbuild__"] = Probe()
