"""A recipe's sources, read into memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from zlib import crc32

import cv2

from traffic_perception.camera.files import find_images, read_image
from traffic_perception.datasets.crops import read_crops
from traffic_perception.datasets.frames import read_frames
from traffic_perception.datasets.labelled import LabelledCrop, LabelledFrame
from traffic_perception.datasets.names import OTHER_WITH_NUMBER
from traffic_perception.geometry import Box, Image
from traffic_perception.training.augment import log_uniform
from traffic_perception.training.drives import label_drive
from traffic_perception.training.pseudo_labels import Labeller
from traffic_perception.training.recipe import Source

FRAMES_IN_A_PART = 2300  # 2.8 GB
HEAD_IN_SQUARE = (0.42, 0.88)  # the usual width and height of a head in a square crop


@dataclass(frozen=True)
class Crop:
    image: Image
    box: Box
    label: str
    source: Source
    weight: float = 1.0  # how much more often it is drawn than others of its source
    excluded: frozenset[str] = frozenset()  # if there are any, all that is known is that it is none of these


def load_frames(source: Source) -> Iterator[tuple[Image, LabelledFrame]]:
    for load in frame_parts(source):
        yield from load()


def frame_parts(source: Source) -> list[Callable[[], Iterator[tuple[Image, LabelledFrame]]]]:
    """A loader for each part of a source. Every part fits into memory, and is spread over the whole source."""
    if source.drive:
        return [partial(label_drive, source.path, source.every)]
    if source.unlabelled:
        frames = [LabelledFrame(path, (), frozenset()) for path in find_images(source.path)][:: source.every]
    else:
        frames = read_frames(source.path)[:: source.every]
    parts = max(math.ceil(len(frames) / FRAMES_IN_A_PART), 1)
    return [partial(_load, frames[part::parts], source) for part in range(parts)]


def _load(frames: list[LabelledFrame], source: Source) -> Iterator[tuple[Image, LabelledFrame]]:
    labeller = Labeller() if source.more_signs or not all(frame.kinds for frame in frames) else None
    for frame in frames:
        image = read_image(frame.path)
        yield image, labeller.label(frame, image) if labeller else frame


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


def cut(image: Image, box: Box, label: str, source: Source, weight: float = 1.0) -> Crop:
    """An object from a frame, with enough of its surroundings to vary the margin."""
    rows, columns = Box.around(*box.center, 2 * box.size, 2 * box.size).slices()
    return Crop(image[rows, columns].copy(), box.shifted(-columns.start, -rows.start), label, source, weight)


def distractions(image: Image, frame: LabelledFrame, rng: Random, count: int) -> list[Box]:
    """Unlabelled places: colourful ones such as tail lights and neon, and as many at random."""
    small = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    corners = cv2.goodFeaturesToTrack(small.max(2) - small.min(2), count, 0.1, 10)
    places = [] if corners is None else (corners[:, 0] * 4 + 2).tolist()
    places += [(rng.random() * image.shape[1], rng.random() * image.shape[0]) for _ in range(count)]
    boxes = [Box.around(x, y, *[log_uniform(rng, 14, 80)] * 2) for x, y in places]
    return [box for box in boxes if not any(box.intersection(item.box) for item in frame.boxes)]
