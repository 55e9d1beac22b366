"""Regions in which a map expects lights."""

import math
from collections.abc import Sequence
from dataclasses import replace

from traffic_perception.geometry import Box, Image
from traffic_perception.results import NO_GROUP, Region
from traffic_perception.vision.scene import Detection, SceneModel, merged, same_object

WINDOW = (96, 192)  # least and most side, in pixels, of the network's input for a region
MOST_WINDOWS = 8
INSIDE = 0.6  # share of a head's box
LEAST_FILL = 0.15  # a head smaller than this against its region is another junction's, further off


def look_closer(model: SceneModel, bgr: Image, regions: Sequence[Region], found: list[Detection]) -> list[Detection]:
    """Add the lights that show only at full resolution, in regions where the whole frame showed none."""
    height, width = bgr.shape[:2]
    for region in regions[:MOST_WINDOWS]:
        if not _usable(region.box) or any(_holds(region.box, light.box) and light.score > 0.5 for light in found):
            continue
        side = max(1.5 * region.box.size, WINDOW[0])
        window = Box.around(*region.box.center, side, side).clipped(width, height)
        if min(window.width, window.height) < WINDOW[0] / 4:
            continue
        rows, columns = window.slices()
        lights = model.detect_at(bgr[rows, columns], min(round(window.area * 1.5), WINDOW[1] ** 2)).lights
        lights = [replace(light, box=light.box.shifted(columns.start, rows.start)) for light in lights]
        found = merged(found, [light for light in lights if _holds(region.box, light.box)], same_object)
    return found


def group_of(head: Box, regions: Sequence[Region]) -> int:
    """A head that fits the regions of two groups speaks for neither."""
    groups = {region.group for region in regions if _usable(region.box) and _holds(region.box, head)}
    return groups.pop() if len(groups) == 1 else NO_GROUP


def _usable(region: Box) -> bool:
    return all(map(math.isfinite, region)) and min(region.width, region.height) > 1


def _holds(region: Box, head: Box) -> bool:
    return region.intersection(head) >= INSIDE * head.area and head.size >= LEAST_FILL * region.size
