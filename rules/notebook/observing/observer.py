"""Adds to a kernel's outputs a full description of each value that is shown or printed, and of each figure.

It is reached as the built-in name `__cmbuild_observer__`, and observed-outputs.ts reads what it adds.
It must also run on Python 2.7.
"""

from __future__ import annotations

import ast
import base64
import importlib
import io
import json
import numbers
import os
import sys
import tempfile
import warnings
from typing import Any

from clock import Clock
from figures import describe_figure
from patching import ImportWatcher, builtins, is_notebook_code, replace_function, replace_method
from plot_calls import watch_axes, watch_matplotlib, watch_networkx
from seeds import Seeds
from shown_values import MOST_VALUES, describe_known
from values import TEXT, as_text, is_a

VALUE_TYPE = "application/vnd.cmbuild.value"
FIGURE_TYPE = "application/vnd.cmbuild.figure"
DIRECT_OUTPUT_TYPE = "application/vnd.cmbuild.direct"
# A printed value goes out as: start, its description, middle, its text, end.
PRINTED_FORM = "\x02%s\x1f%s\x03"
MOST_PICTURES = 20
MOST_DIRECT_BYTES = 4 * 1024 * 1024


def quietly(work: Any, *arguments: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return work(*arguments)


def description_of(value: Any) -> str | None:
    """None for a value that is compared by how it prints."""
    try:
        described = quietly(describe_known, value, MOST_VALUES, 0)
    except Exception:
        return None
    return None if described is NotImplemented else json.dumps(described, sort_keys=True)


class PrintStatements(ast.NodeTransformer):
    """Passes the values of Python 2's `print` through the observer."""

    def visit_FunctionDef(self, node: Any) -> Any:
        # A decorator such as numba's may compile the function.
        return node if node.decorator_list else self.generic_visit(node)

    def visit_Print(self, node: Any) -> Any:
        if node.dest is not None:
            return node
        # `print(a, b)` shows a tuple here, and two values on Python 3.
        is_call = len(node.values) == 1 and isinstance(node.values[0], ast.Tuple)
        values, node.values = node.values[0].elts if is_call else node.values, []
        for value in values:
            call: Any = ast.parse("__cmbuild_observer__.for_print(0)", mode="eval").body
            for part in ast.walk(call):
                ast.copy_location(part, value)
            call.args = [value]
            node.values.append(call)
        return node


class Figures:
    def __init__(self, shell: Any, imports: ImportWatcher) -> None:
        self.shell = shell
        self.pictures = 0
        self.is_rendering = False
        imports.when_imported("matplotlib.figure", self.watch)
        imports.when_imported("networkx", watch_networkx)
        imports.when_imported("mpl_toolkits.mplot3d.axes3d", lambda module: watch_axes(module.Axes3D))

    def watch(self, module: Any) -> None:
        watch_matplotlib(sys.modules["matplotlib"])
        replace_method(module.Figure, "savefig", self.saving)

    def saving(self, original: Any, _caller: Any, figure: Any, *arguments: Any, **keywords: Any) -> Any:
        result = original(figure, *arguments, **keywords)
        target = arguments[0] if arguments else keywords.get("fname")
        name = (
            getattr(getattr(target, "_file", target), "name", None)
            if hasattr(target, "write") or is_a(target, "PdfPages")
            else target
        )
        name = getattr(target, "_filename", name)
        if not self.is_rendering and name is not None and not isinstance(name, int):
            self.publish(
                self.bundle(figure, as_text(os.path.abspath(str(name) if is_a(name, "PurePath") else name)))
            )
        return result

    def picture(self, figure: Any) -> dict[str, Any]:
        """Drawing it also places its ticks and points."""
        picture = io.BytesIO()
        self.is_rendering = True
        try:
            figure.savefig(picture, format="png", dpi=72, bbox_inches="tight")
        except Exception:
            return {}
        finally:
            self.is_rendering = False
        self.pictures += 1
        return (
            {"image/png": base64.b64encode(picture.getvalue()).decode()}
            if self.pictures <= MOST_PICTURES
            else {}
        )

    def bundle(self, figure: Any, file: str | None = None) -> dict[str, Any]:
        """Empty if it draws nothing, or was last shown just as it is."""
        picture = quietly(self.picture, figure)
        try:
            drawn = quietly(describe_figure, figure)
        except Exception as error:
            drawn = {"kind": "unread", "name": repr(error)[:200]}
        text = json.dumps({"drawn": drawn, "file": file}, sort_keys=True)
        figure.stale = False
        if file is None:
            if drawn is None or text == getattr(figure, "cmbuild_shown", None):
                return {}
            figure.cmbuild_shown = text
        return dict(picture, **{FIGURE_TYPE: text, "text/plain": "<Figure>"})

    def publish(self, bundle: dict[str, Any]) -> None:
        if bundle:
            self.shell.display_pub.publish(bundle, {})

    def end_cell(self) -> None:
        """Shows and closes the figures that are still open, as today's Jupyter does by itself."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot is not None:
            for manager in sys.modules["matplotlib._pylab_helpers"].Gcf.get_all_fig_managers():
                figure = manager.canvas.figure
                if figure.stale or not hasattr(figure, "cmbuild_shown"):
                    self.publish(self.bundle(figure))
            if "inline" in pyplot.get_backend():
                pyplot.close("all")
        self.pictures = 0


class Observer:
    def __init__(self) -> None:
        self.shell = importlib.import_module("IPython").get_ipython()
        self.stdout = sys.stdout
        self.imports = ImportWatcher()
        self.seeds = Seeds(self.imports)

    def fix_clock(self, start: float, step: float) -> None:
        self.clock = Clock(start, step)

    def record_outputs(self) -> None:
        self.figures = Figures(self.shell, self.imports)
        self.format = self.shell.display_formatter.format
        self.shell.display_formatter.format = self.formatted
        replace_function(builtins, "print", self.printing)
        if sys.version_info[0] == 2:
            self.shell.ast_transformers.append(PrintStatements())
        # Only newer kernels pass on what compiled code and other programs write.
        self.direct = tempfile.TemporaryFile()
        self.direct_read = 0
        os.dup2(self.direct.fileno(), 1)

    def begin_cell(self, seed: int, number: int) -> None:
        self.imports.act()
        self.seeds.begin_cell(seed)
        self.clock.begin_cell(number)

    def end_cell(self) -> None:
        self.figures.end_cell()
        size = os.fstat(1).st_size
        if size > self.direct_read:
            os.lseek(self.direct.fileno(), self.direct_read, os.SEEK_SET)
            text = as_text(os.read(self.direct.fileno(), MOST_DIRECT_BYTES))
            self.direct_read = os.lseek(self.direct.fileno(), 0, os.SEEK_END)
            self.shell.display_pub.publish({DIRECT_OUTPUT_TYPE: text}, {})

    def formatted(self, value: Any, *arguments: Any, **keywords: Any) -> Any:
        if is_a(value, "Figure") and hasattr(value, "savefig"):
            return self.figures.bundle(value), {}
        data, metadata = self.format(value, *arguments, **keywords)
        description = description_of(value) if data and not isinstance(value, (bytes, TEXT)) else None
        return data if description is None else dict(data, **{VALUE_TYPE: description}), metadata

    def for_print(self, value: Any) -> Any:
        is_simple = (
            value is None or isinstance(value, (bytes, TEXT, numbers.Number)) or is_a(value, "generic")
        )
        if is_simple or sys.stdout is not self.stdout or (is_a(value, "ndarray") and value.ndim == 0):
            return value
        description = description_of(value)
        return value if description is None else PRINTED_FORM % (description, str(value))

    def printing(self, original: Any, caller: Any, *values: Any, **keywords: Any) -> Any:
        if is_notebook_code(caller) and keywords.get("file") in (None, self.stdout):
            values = tuple(self.for_print(value) for value in values)
        return original(*values, **keywords)


vars(builtins)["__cmbuild_observer__"] = Observer()
