"""Describes the data that a matplotlib figure draws, without its style, alike on every version.

seaborn and pandas draw through matplotlib. It must also run on Python 2.7.
"""

from __future__ import annotations

import sys
import zlib
from typing import Any

from plot_calls import artists_of, floats
from shown_values import describe_array, printed
from values import as_text, is_a, numpy

DAYS_BEFORE_1970 = 719163
NO_STYLE = ("None", "none", "", " ")
# pandas and seaborn now write these on an axis that used to have the column's name, or none.
AUTOMATIC_LABELS = ["", "count", "proportion", "density", "none"]


def in_fixed_order(rows: Any) -> Any:
    """Sorted, without letting rounding errors decide between rows."""
    scale = numpy.abs(numpy.where(numpy.isfinite(rows), rows, 0)).max(axis=0)
    return rows[numpy.lexsort(numpy.round(rows / numpy.where(scale > 0, scale, 1), 6).T[::-1])]


class Drawing:
    """What one set of axes draws. Points and bars are pooled, since versions group them differently."""

    def __init__(self, axes: Any) -> None:
        self.axes = axes
        self.rows: dict[str, list[Any]] = {}
        self.items: dict[str, list[Any]] = {}
        self.calls: list[Any] = []
        self.offset = numpy.array([days_to_subtract(axes.xaxis), days_to_subtract(axes.yaxis)])
        # Only Matplotlib 1 drew caps on error bars unless told to.
        bars = [each for each in axes.containers if is_a(each, "ErrorbarContainer")]
        caps = {cap for each in bars for cap in each.lines[1]}
        drawn = [each for each in artists_of(axes) if each.get_visible() and each not in caps]
        calls = [getattr(each, "cmbuild_call", None) for each in drawn]
        self.is_heatmap = any(call and call["kind"] == "mesh" and call["by_seaborn"] for call in calls)
        # seaborn used to turn a heatmap's rows over, and now turns its axis over.
        self.is_flipped = self.is_heatmap and not axes.yaxis_inverted()
        for artist, call in zip(drawn, calls):
            if call is None:
                self.add_artist(artist)
            elif call["kind"] and not any(call is each for each in self.calls):
                self.add_call(call)

    def add(self, group: str, item: Any) -> None:
        self.items.setdefault(group, []).append(item)

    def add_call(self, call: dict[str, Any]) -> None:
        self.calls.append(call)
        if call["arrays"] is None:
            return self.add(call["kind"], {"kind": "unread", "name": call["kind"]})
        self.add(
            call["kind"], [describe_array(each[::-1] if self.is_flipped else each) for each in call["arrays"]]
        )

    def positions(self, points: Any, transform: Any) -> Any:
        """Where only one coordinate is data, as in a line across the axes, the other is style."""
        test = getattr(transform, "contains_branch_separately", None) or transform.contains_branch_seperately
        is_data = numpy.array(test(self.axes.transData))
        points = floats(points).reshape(-1, 2)
        return (points - self.offset) * is_data if is_data.any() else points

    def add_artist(self, artist: Any) -> None:
        if is_a(artist, "Line2D"):
            self.add_line(artist)
        elif is_a(artist, "Collection"):
            self.add_collection(artist)
        elif is_a(artist, "Patch"):
            self.add_patch(artist)
        elif is_a(artist, "AxesImage"):
            self.add(
                "image",
                [describe_array(floats(artist.get_array())), describe_array(floats(artist.get_extent()))],
            )
        elif is_a(artist, "Text"):
            self.add_text(artist)
        elif is_a(artist, "AnchoredText"):
            self.add("text", [printed(artist.txt.get_text())])
        elif is_a(artist, "Table"):
            self.add(
                "table",
                [printed(cell.get_text().get_text()) for _, cell in sorted(artist.get_celld().items())],
            )
        elif not is_a(artist, "Legend"):
            self.add("other", {"kind": "unread", "name": type(artist).__name__})

    def add_text(self, text: Any) -> None:
        place = getattr(text, "_position3d", None)
        if place is None and hasattr(text, "get_position_3d"):
            place = text.get_position_3d()
        if place is None and is_a(text, "Annotation"):
            place = self.converted(text.xy) if text.xycoords == "data" else None
        elif place is None and text.get_transform() is self.axes.transData and not self.is_heatmap:
            place = self.converted(text.get_position())
        if text.get_text().strip() or getattr(text, "arrow_patch", None):
            # Some versions place a pie's labels with 32-bit floats.
            where = [] if place is None else [describe_array(floats(place).astype("f4"))]
            self.add("text", [printed(text.get_text())] + where)

    def converted(self, point: Any) -> Any:
        return (
            floats([self.axes.convert_xunits(point[0]), self.axes.convert_yunits(point[1])]).ravel()
            - self.offset
        )

    def add_points(self, points: Any, artist: Any, values: Any = 0, sizes: Any = 1) -> None:
        label = label_of(artist)
        if getattr(artist, "cmbuild_by_seaborn", False) and len(points) > 1:
            # Where a swarm puts a point within its category depends on the size of the figure.
            is_swarm = [
                bool(named_ticks(axis)) and 0 < numpy.ptp(points[:, at]) < 1
                for at, axis in enumerate([self.axes.xaxis, self.axes.yaxis])
            ]
            points = numpy.where(is_swarm, numpy.round(points), points) if points.shape[1] == 2 else points
        extra = [values, sizes, zlib.crc32(label.encode("utf-8")) % 9973]
        rows = numpy.column_stack([points] + [numpy.resize(floats(each), len(points)) for each in extra])
        self.rows.setdefault("points" if points.shape[1] == 2 else "3D points", []).append(
            rows[numpy.isfinite(points).all(axis=1)]
        )

    def add_line(self, line: Any) -> None:
        if hasattr(line, "_verts3d"):
            points = numpy.column_stack(
                [floats(each).ravel() for each in numpy.broadcast_arrays(*line._verts3d)]
            )
        else:
            points = self.positions(line.get_xydata(), line.get_transform())
        if line.get_linestyle() not in NO_STYLE:
            self.add_path(points, label_of(line))
        if line.get_linestyle() in NO_STYLE or str(line.get_marker()) not in NO_STYLE:
            self.add_points(points, line)

    def add_path(self, points: Any, label: str = "") -> None:
        if numpy.isfinite(points).all(axis=1).sum() > 1:
            self.add(
                "line",
                {"kind": "map", "entries": [["label", printed(label)], ["point", describe_array(points)]]},
            )

    def add_collection(self, collection: Any) -> None:
        values = collection.get_array()
        if is_a(collection, "PathCollection"):
            if hasattr(collection, "_offsets3d"):
                points = numpy.column_stack([floats(each) for each in collection._offsets3d])
            else:
                points = self.positions(collection.get_offsets(), collection.get_offset_transform())
            if len(points):
                sizes = floats(collection.get_sizes())
                varies = len(sizes) == len(points) and points.shape[1] == 2 and sizes.min() < sizes.max()
                values = colour_groups(collection, points) if values is None else values
                self.add_points(points, collection, values, sizes / sizes.max() if varies else 1)
            return
        if hasattr(collection, "_segments3d"):
            for segment in collection._segments3d:
                self.add_path(floats(segment))
        elif is_a(collection, "LineCollection"):
            for path in collection.get_paths():
                self.add_path(self.positions(path.vertices, collection.get_transform()))
        elif is_a(collection, "PolyCollection", "PatchCollection") and not hasattr(
            collection, "do_3d_projection"
        ):
            for path in collection.get_paths():
                self.add_area(path, collection.get_transform())
        else:
            self.add("other", {"kind": "unread", "name": type(collection).__name__})
        if values is not None:
            self.add("colour values", describe_array(floats(values).ravel()))

    def add_patch(self, patch: Any) -> None:
        if is_a(patch, "Wedge"):
            self.add(
                "wedge", describe_array(floats([patch.theta1, patch.theta2, patch.r] + list(patch.center)))
            )
        elif is_a(patch, "Ellipse"):
            self.add(
                "ellipse",
                describe_array(floats(list(patch.center) + [patch.width, patch.height, patch.angle])),
            )
        elif getattr(patch, "_posA_posB", None) is not None:
            self.add_path(floats(patch._posA_posB))
        elif hasattr(patch, "_segment3d"):
            self.add("area", describe_array(floats(patch._segment3d)))
        elif not is_a(patch, "Shadow"):
            path = patch.get_patch_transform().transform_path(patch.get_path())
            self.add_area(path, patch.get_data_transform(), getattr(patch, "cmbuild_by_edge", None))

    def add_area(self, path: Any, transform: Any, by_edge: int | None = None) -> None:
        corners = path.vertices if path.codes is None else path.vertices[path.codes != path.CLOSEPOLY]
        corners = self.positions(corners, transform)
        corners = corners[numpy.isfinite(corners).all(axis=1)]
        if len(corners) == 0 or (corners == corners[0]).all():
            return
        low, high = corners.min(axis=0), corners.max(axis=0)
        if (
            len(corners) >= 4
            and ((corners == low) | (corners == high)).all()
            and len(set(map(tuple, corners))) != 3
        ):
            shift = numpy.array([by_edge == 0, by_edge == 1]) * (high - low) / 2
            self.rows.setdefault("bars", []).append(numpy.concatenate([low - shift, high - shift])[None])
        else:
            self.add("area", describe_array(in_fixed_order(numpy.array(list(set(map(tuple, corners)))))))

    def labels(self) -> list[Any]:
        """Those that only one version writes are not compared."""
        axes, found = self.axes, []
        for name in "xyz":
            axis = getattr(axes, name + "axis", None)
            label = as_text(axis.get_label_text()).strip() if axis else ""
            if label.lower() not in AUTOMATIC_LABELS:
                found.append([name + " label", printed(label)])
            for position, text in named_ticks(axis) if axis else []:
                place = max(axes.get_ylim()) - position if self.is_flipped and name == "y" else position
                found.append(["%s tick at %.6g" % (name, place), printed(text)])
        legend = axes.get_legend()
        return found + ([["legend", legend_of(legend)]] if legend else [])

    def describe(self) -> Any:
        axes = self.axes
        pooled = [(name, numpy.concatenate(rows)) for name, rows in self.rows.items()]
        entries = [
            [name, {"kind": "marks", "rows": describe_array(in_fixed_order(rows))}]
            for name, rows in pooled
            if len(rows)
        ]
        entries += [[name, {"kind": "set", "items": items}] for name, items in self.items.items()]
        title = " ".join(as_text(axes.get_title(side)) for side in ["left", "center", "right"]).strip()
        if not entries and not title:
            return None
        entries += [["title", printed(title)], ["scales", [axes.get_xscale(), axes.get_yscale()]]]
        labels = {"kind": "settings", "name": "", "entries": self.labels(), "defaults": []}
        return {"kind": "map", "entries": entries + [["", labels]]}


def label_of(artist: Any) -> Any:
    """Only where a legend shows it."""
    legends = [artist.axes.get_legend()] + list(artist.axes.figure.legends)
    label = as_text(artist.get_label() or "")
    is_shown = any(as_text(text.get_text()) == label for each in legends if each for text in each.get_texts())
    return label if is_shown and label.lower() not in AUTOMATIC_LABELS else ""


def legend_of(legend: Any) -> Any:
    """seaborn used to put the title among the entries."""
    texts = {as_text(each.get_text()) for each in list(legend.get_texts()) + [legend.get_title()]}
    return {
        "kind": "set",
        "items": [printed(each) for each in sorted(texts) if each.lower() not in AUTOMATIC_LABELS],
    }


def named_ticks(axis: Any) -> list[Any]:
    if not is_a(axis.get_major_formatter(), "FixedFormatter", "FuncFormatter", "StrCategoryFormatter"):
        return []
    ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels())
    return [(position, label.get_text()) for position, label in ticks if label.get_text()]


def colour_groups(collection: Any, points: Any) -> Any:
    """Which points share a colour, whatever the colours are."""
    # Points in three dimensions are shaded by their distance, and put in its order.
    colours = collection.get_facecolor()
    if len(colours) != len(points) or points.shape[1] == 3:
        return 0
    groups: dict[Any, int] = {}
    return [groups.setdefault(tuple(each), len(groups)) for each in colours.tolist()]


def days_to_subtract(axis: Any) -> float:
    """Matplotlib before 3.3 counted days from the year 1."""
    if hasattr(sys.modules.get("matplotlib.dates"), "get_epoch"):
        return 0.0
    is_date = is_a(axis.converter, "DateConverter") and not is_a(axis.converter, "PeriodConverter")
    return float(DAYS_BEFORE_1970 * is_date)


def describe_figure(figure: Any) -> Any:
    """None if it draws nothing."""
    found = [each for axes in figure.axes for each in [axes] + list(getattr(axes, "child_axes", []))]
    drawn = [
        Drawing(axes).describe()
        for axes in found
        if axes.get_visible() and not hasattr(axes, "cmbuild_colorbar")
    ]
    entries: list[Any] = [["plot %d" % (at + 1), each] for at, each in enumerate(filter(None, drawn))]
    texts = [printed(text.get_text()) for text in figure.texts if text.get_text().strip()]
    entries += [["text", {"kind": "set", "items": texts}]] if texts else []
    entries += (
        [["image", [describe_array(floats(each.get_array())) for each in figure.images]]]
        if figure.images
        else []
    )
    legends = [["legend %d" % (at + 1), legend_of(each)] for at, each in enumerate(figure.legends)]
    labels = {"kind": "settings", "name": "", "entries": legends, "defaults": []}
    return {"kind": "map", "entries": entries + [["", labels]]} if entries else None
