"""A recipe's sources, read into memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from zlib import crc32

import cv2

from traffic_perception.camera.files import read_image
from traffic_perception.datasets.crops import read_crops
from traffic_perception.datasets.frames import read_frames
from traffic_perception.datasets.labelled import LabelledBox, LabelledCrop, LabelledFrame
from traffic_perception.datasets.names import OTHER_WITH_NUMBER
from traffic_perception.geometry import Box, Image
from traffic_perception.pipeline import Perception
from traffic_perception.training.augment import log_uniform
from traffic_perception.training.recipe import Source

HEAD_IN_SQUARE = (0.42, 0.88)  # the usual width and height of a head in a square crop


@dataclass(frozen=True)
class Crop:
    image: Image
    box: Box
    label: str
    source: Source


def load_frames(source: Source) -> Iterator[tuple[Image, LabelledFrame]]:
    frames = read_frames(source.path)[:: source.every]
    perception = None if all(frame.kinds for frame in frames) else Perception(signs=False)
    for frame in frames:
        image = read_image(frame.path)
        yield image, _boxed(frame, image, perception) if perception and not frame.kinds else frame


def _boxed(frame: LabelledFrame, image: Image, perception: Perception) -> LabelledFrame:
    """A frame labelled only with its state takes the shipped models' boxes, and that state for the governing ones."""
    perception.reset()
    lights = () if frame.state == "none" else perception.observe(image, 0.0).lights
    boxes = tuple(LabelledBox("light", light.box, frame.state if light.governs else None) for light in lights)
    # If its light was missed, the frame must not teach that there is none.
    known = frame.state == "none" or any(box.label for box in boxes)
    return replace(frame, boxes=boxes, kinds=frozenset(["light"] if known else []))


def held_out(crop: LabelledCrop) -> bool:
    """One crop in 25 is kept for validation. GTSRB's 30 views of one sign stay together."""
    name = crop.path.stem.rpartition("_")[0] if crop.box else crop.path.stem
    return crc32(name.encode()) % 25 == 0


def load_crops(source: Source) -> Iterator[Crop]:
    for crop in read_crops(source.path)[:: source.every]:
        if (source.hold_out and held_out(crop)) or (source.leave_out and source.leave_out in crop.path.name):
            continue
        image = read_image(crop.path)
        height, width = image.shape[:2]
        across, down = HEAD_IN_SQUARE if source.square else (1, 1)
        box = crop.box or Box.around(width / 2, height / 2, width * across, height * down)
        yield Crop(image, box, "other" if crop.label == OTHER_WITH_NUMBER else crop.label, source)


def cut(image: Image, box: Box, label: str, source: Source) -> Crop:
    """An object from a frame, with enough of its surroundings to vary the margin."""
    rows, columns = Box.around(*box.center, 2 * box.size, 2 * box.size).slices()
    return Crop(image[rows, columns].copy(), box.shifted(-columns.start, -rows.start), label, source)


def distractions(image: Image, frame: LabelledFrame, rng: Random, count: int) -> list[Box]:
    """Unlabelled places: colourful ones such as tail lights and neon, and as many at random."""
    small = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    corners = cv2.goodFeaturesToTrack(small.max(2) - small.min(2), count, 0.1, 10)
    places = [] if corners is None else (corners[:, 0] * 4 + 2).tolist()
    places += [(rng.random() * image.shape[1], rng.random() * image.shape[0]) for _ in range(count)]
    boxes = [Box.around(x, y, *[log_uniform(rng, 14, 80)] * 2) for x, y in places]
    return [box for box in boxes if not any(box.intersection(item.box) for item in frame.boxes)]
