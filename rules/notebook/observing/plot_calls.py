"""Notes on matplotlib's artists what cannot be told from them afterwards, for figures.py.

It must also run on Python 2.7.
"""

from __future__ import annotations

import math
import sys
from typing import Any

from patching import package_of, replace_function, replace_method
from values import as_array, as_text, is_a, numpy

# What these draw depends on defaults that have changed, so the data that they are given is described instead.
BY_ARGUMENTS = {"pcolor": "mesh", "pcolormesh": "mesh", "pcolorfast": "mesh", "clabel": None}
BY_ARGUMENTS.update({name: "contours" for name in ["contour", "contourf", "contour3D", "contourf3D"]})
BY_ARGUMENTS.update({name: "contours" for name in ["tricontour", "tricontourf", "tripcolor"]})
BY_ARGUMENTS.update({name: "surface" for name in ["plot_surface", "plot_wireframe", "plot_trisurf"]})
BY_ARGUMENTS.update({name: "arrows" for name in ["quiver", "quiver3D", "barbs", "streamplot"]})
BY_ARGUMENTS.update({"hexbin": "hexagons", "bar3d": "3D bars", "voxels": "voxels"})
DATA_KEYWORDS = ["x", "y", "z", "X", "Y", "Z", "C", "u", "v", "levels"]


def floats(values: Any) -> Any:
    return numpy.asarray(as_array(numpy.ma.asarray(values)), dtype=float)


def artists_of(axes: Any) -> list[Any]:
    groups = [axes.lines, axes.patches, axes.collections, axes.images, axes.texts, axes.tables, axes.artists]
    return [artist for group in groups for artist in group]


def watch_axes(axes_class: Any) -> None:
    for name, kind in BY_ARGUMENTS.items():
        if name in vars(axes_class):
            replace_method(axes_class, name, recording(kind))


def recording(kind: str | None) -> Any:
    def draw(original: Any, caller: Any, axes: Any, *arguments: Any, **keywords: Any) -> Any:
        before = set(artists_of(axes))
        result = original(axes, *arguments, **keywords)
        given = list(arguments) + [keywords[name] for name in DATA_KEYWORDS if name in keywords]
        call: dict[str, Any] = {"kind": kind, "by_seaborn": package_of(caller) == "seaborn", "arrays": []}
        try:
            parts = [
                part
                for each in given
                for part in ([each.x, each.y] if is_a(each, "Triangulation") else [each])
            ]
            table = keywords.get("data")
            parts = [table[each] if table is not None and isinstance(each, str) else each for each in parts]
            call["arrays"] = [
                floats(each).copy() for each in parts if kind and (numpy.ndim(each) > 0 or kind == "3D bars")
            ]
        except Exception:
            call["arrays"] = None
        # A call that is made of other calls comes last, and so replaces them.
        for artist in set(artists_of(axes)) - before:
            artist.cmbuild_call = call
        return result

    return draw


def watch_matplotlib(matplotlib: Any) -> None:
    def mark_colorbar(
        original: Any, _caller: Any, colorbar: Any, ax: Any, *rest: Any, **keywords: Any
    ) -> None:
        ax.cmbuild_colorbar = True
        original(colorbar, ax, *rest, **keywords)

    def mark_bars(original: Any, _caller: Any, *arguments: Any, **keywords: Any) -> Any:
        bars = original(*arguments, **keywords)
        for bar in [] if "align" in keywords else bars:
            bar.cmbuild_by_edge = 1 if keywords.get("orientation") == "horizontal" else 0
        return bars

    def mark_points(original: Any, caller: Any, *arguments: Any, **keywords: Any) -> Any:
        points = original(*arguments, **keywords)
        points.cmbuild_by_seaborn = package_of(caller) == "seaborn"
        return points

    watch_axes(matplotlib.axes.Axes)
    replace_method(matplotlib.axes.Axes, "scatter", mark_points)
    replace_method(sys.modules["matplotlib.colorbar"].ColorbarBase, "__init__", mark_colorbar)
    # Matplotlib 1 put a bar's edge at its position, and not its centre.
    if matplotlib.__version__.startswith("1."):
        replace_method(matplotlib.axes.Axes, "bar", mark_bars)


def watch_networkx(networkx: Any) -> None:
    """Where the notebook gives no positions for a graph's nodes, they are only style."""

    def lay_out(original: Any, caller: Any, graph: Any, *rest: Any, **keywords: Any) -> Any:
        if package_of(caller) != "networkx":
            return original(graph, *rest, **keywords)
        turn = 2 * math.pi / max(1, len(graph))
        nodes = enumerate(sorted(graph, key=as_text))
        return {node: numpy.array([math.cos(at * turn), math.sin(at * turn)]) for at, node in nodes}

    if hasattr(networkx, "drawing"):
        replace_function(networkx.drawing, "spring_layout", lay_out)
