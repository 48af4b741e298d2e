"""Labelling points directly, each label where it covers least. Distances are in points."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

_FONT_SIZE = 8
_MARKER_RADIUS = 5
_PADDING = (-2, -1, 2, 1)  # around a label
_BESIDE = 7  # from a point to a label that needs no leader line
_LEADERS = (14, 22, 32, 44, 60, 80)  # lengths to try
_CROWDED = 16  # a point with another this near always gets a leader
_ANGLES = (0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250)

Vector = NDArray[np.float64]
Boxes = NDArray[np.float64]  # each is (left, bottom, right, top)


class _Spot(NamedTuple):
    """A place for a label."""

    box: Boxes
    leader: Vector  # steps from the edge of the marker to just short of the box
    distance: float


def label_points(axes: Axes) -> None:
    """Write each lone marker's label, once the layout is settled. The most crowded choose first."""
    points = [line for line in axes.lines if line.get_linestyle() == "None"]
    per_pixel, to_data = 72 / axes.figure.dpi, axes.transData.inverted().transform
    places = np.reshape([point.get_xydata() for point in points], (-1, 2))
    centres = axes.transData.transform(places) * per_pixel
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
    neighbours = (gaps < _CROWDED).sum(axis=1) - 1
    frame = axes.bbox.get_points().reshape(1, 4) * per_pixel
    _nest_markers(points, gaps)
    taken = np.vstack([_around(centres, _MARKER_RADIUS), *_along_strokes(axes, per_pixel)])
    for index in np.argsort(-neighbours, kind="stable"):
        text, colour = str(points[index].get_label()), points[index].get_color()
        label = axes.text(0, 0, text, size=_FONT_SIZE, color=colour, va="bottom")
        size = np.array(label.get_window_extent().size) * per_pixel
        distances = _LEADERS if neighbours[index] else (_BESIDE, *_LEADERS)
        spot = _best(list(_spots(centres[index], size, distances)), taken, frame)
        label.set(position=to_data(spot.box[0, :2] / per_pixel))
        taken = np.vstack([taken, spot.box + _PADDING])
        if spot.distance > _BESIDE:
            taken = np.vstack([taken, _around(spot.leader[2:], 1)])
            x, y = to_data(spot.leader[[0, -1]] / per_pixel).T
            axes.plot(x, y, color=colour, linewidth=0.5)


def _nest_markers(points: Sequence[Line2D], gaps: NDArray[np.float64]) -> None:
    """A marker that would lie on earlier ones is drawn larger, around them."""
    for index, point in enumerate(points):
        beneath = int((gaps[index, :index] < _MARKER_RADIUS / 2).sum())
        point.set_markersize(point.get_markersize() + 5 * min(beneath, 3))


def _along_strokes(axes: Axes, per_pixel: float) -> Iterator[Boxes]:
    """A row of small boxes on each stretch of a curve, and on each interval's bar."""
    strokes = [line.get_xydata() for line in axes.lines if line.get_marker() == "none"]
    strokes += [bar.vertices for bars in axes.collections for bar in bars.get_paths()]
    for stroke in strokes:
        for start, end in pairwise(axes.transData.transform(stroke) * per_pixel):
            if np.isfinite(length := np.linalg.norm(end - start)):
                yield _around(np.linspace(start, end, int(length / 3)), 1.5)


def _spots(centre: Vector, size: Vector, distances: Sequence[float]) -> Iterator[_Spot]:
    """Nearest first. A box turns the side or corner that faces its point towards it."""
    for distance in distances:
        for angle in map(math.radians, _ANGLES):
            direction = np.array([math.cos(angle), math.sin(angle)])
            corner = centre + distance * direction + size * (np.clip(2 * direction, -1, 1) - 1) / 2
            leader = centre + np.outer(np.arange(_MARKER_RADIUS - 1, distance, 3.0), direction)
            yield _Spot(np.array([[*corner, *(corner + size)]]), leader, distance)


def _best(spots: Sequence[_Spot], taken: Boxes, frame: Boxes) -> _Spot:
    """The first spot that is clear of everything, or else the least bad."""
    boxes = np.vstack([spot.box for spot in spots])
    outside = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) - _overlaps(boxes, frame)
    costs = (10 * outside + 3 * _overlaps(boxes, taken)).round(6)
    best, least = spots[0], math.inf
    for index in np.argsort(costs, kind="stable"):
        if costs[index] >= least:  # leaders are slow to check, and can only add to a cost
            break
        cost = costs[index] + _overlaps(_around(spots[index].leader[2:], 0.5), taken).sum()
        if cost < least:
            best, least = spots[index], cost
    return best


def _around(centres: Vector, radius: float) -> Boxes:
    return np.hstack([centres - radius, centres + radius])


def _overlaps(boxes: Boxes, others: Boxes) -> Vector:
    """For each box, the area that it shares with the others."""
    left, bottom, right, top = boxes.T[:, :, None]
    widths = np.minimum(right, others[:, 2]) - np.maximum(left, others[:, 0])
    heights = np.minimum(top, others[:, 3]) - np.maximum(bottom, others[:, 1])
    return np.asarray((np.maximum(widths, 0) * np.maximum(heights, 0)).sum(axis=1))
