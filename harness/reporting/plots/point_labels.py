"""Labelling points directly, each label where it covers least. Distances are in points."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

_FONT_SIZE = 8
_MARKER_RADIUS = 5
_BESIDE = 7  # from a point to a label that needs no leader line
_LEADERS = (14, 22, 32, 44, 60, 80)  # lengths to try
_CROWDED = 16  # a point with another this near always gets a leader
_ANGLES = (0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250)

Vector = NDArray[np.float64]


class LabelledPoint(NamedTuple):
    """A point that has been drawn, in the units of the data."""

    x: float
    y: float
    text: str
    colour: str


class _Spot(NamedTuple):
    """A place for a label."""

    box: Bbox
    anchor: Vector  # the place on the box's edge that faces the point
    distance: float


def label_points(axes: Axes, points: Sequence[LabelledPoint]) -> None:
    """Call this once the layout is settled. The most crowded points choose first."""
    per_pixel = 72 / axes.figure.dpi
    centres = axes.transData.transform([(point.x, point.y) for point in points]) * per_pixel
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
    neighbours = (gaps < _CROWDED).sum(axis=1) - 1
    frame = Bbox(axes.bbox.get_points() * per_pixel)
    taken = [_around(centre, _MARKER_RADIUS) for centre in centres]
    for index in np.argsort(-neighbours, kind="stable"):
        point, centre = points[index], centres[index]
        label = axes.text(0, 0, point.text, size=_FONT_SIZE, color=point.colour)
        size = label.get_window_extent().size * per_pixel
        distances = _LEADERS if neighbours[index] else (_BESIDE, *_LEADERS)
        spot = _best(_spots(centre, size, distances), centre, np.array(taken), frame)
        to_data = axes.transData.inverted().transform
        label.set(position=to_data(spot.box.p0 / per_pixel), ha="left", va="bottom")
        taken.append(spot.box.padded(2).extents)
        if spot.distance > _BESIDE:
            path = _leader(centre, spot)
            taken += [_around(step, 1) for step in path]
            axes.plot(*to_data(path[[0, -1]] / per_pixel).T, color=point.colour, linewidth=0.5)


def _spots(centre: Vector, size: Vector, distances: Sequence[float]) -> Iterator[_Spot]:
    """Nearest first."""
    for distance in distances:
        for angle in map(math.radians, _ANGLES):
            direction = np.array([math.cos(angle), math.sin(angle)])
            anchor = centre + distance * direction
            corner = anchor + size * (np.clip(2 * direction, -1, 1) - 1) / 2
            yield _Spot(Bbox([corner, corner + size]), anchor, distance)


def _best(spots: Iterator[_Spot], centre: Vector, taken: Vector, frame: Bbox) -> _Spot:
    """The first spot that is clear of everything, or else the least bad."""
    tried = []
    for spot in spots:
        area = spot.box.width * spot.box.height
        outside = area - _overlap(spot.box.extents, frame.extents[None])
        crossed = sum(_overlap(_around(step, 0.5), taken) for step in _leader(centre, spot)[2:])
        cost = 10 * outside + 3 * _overlap(spot.box.extents, taken) + crossed
        if cost < 1e-6:
            return spot
        tried.append((cost, spot))
    return min(tried, key=lambda pair: pair[0])[1]


def _leader(centre: Vector, spot: _Spot) -> Vector:
    """Steps from the edge of a marker to just short of its label."""
    reach = np.arange(_MARKER_RADIUS - 1, spot.distance, 3.0)
    return np.asarray(centre + np.outer(reach / spot.distance, spot.anchor - centre))


def _around(centre: Vector, radius: float) -> Vector:
    return np.concatenate([centre - radius, centre + radius])


def _overlap(box: Vector, others: Vector) -> float:
    """The area that a box shares with others. Each is (left, bottom, right, top)."""
    sides = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    return float(sides.clip(0).prod(axis=1).sum())
