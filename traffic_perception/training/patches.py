"""Training patches for the scene network: around objects, around its own mistakes, and with objects pasted in."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from traffic_perception.datasets.labelled import LabelledBox
from traffic_perception.geometry import Box, Floats, Image
from traffic_perception.sim.sign_faces import cut_out
from traffic_perception.sim.sprites import paste
from traffic_perception.training import synthetic
from traffic_perception.training.augment import log_uniform, long_exposure, photograph
from traffic_perception.training.frame_pool import Frame, FramePool
from traffic_perception.training.lamp_edits import on_its_side, repainted
from traffic_perception.training.recipe import Recipe
from traffic_perception.training.sources import Crop, load_crops
from traffic_perception.vision.inputs import view, warp
from traffic_perception.vision.labels import COLORS

REMEMBERED_MISTAKES = 2500


@dataclass(frozen=True)
class Patch:
    image: Image
    boxes: list[LabelledBox]
    frame: Frame
    matrix: Floats
    pasted: bool


class Patches:
    def __init__(self, recipe: Recipe, rng: Random) -> None:
        self.rng = rng
        self.pools = [FramePool(source, rng) for source in recipe.frames]
        self.heads = [crop for source in recipe.light_crops for crop in load_crops(source)]
        signs = (crop for source in recipe.sign_crops for crop in load_crops(source))
        self.signs = [crop for crop in signs if crop.label not in ("other", "not_a_sign")]
        self.mistakes: dict[tuple[Frame, int, int], None] = {}  # an ordered set

    def remember_mistake(self, patch: Patch, x: float, y: float) -> None:
        """Note a place where the network saw a light or sign that is not there, to show it again."""
        if patch.frame.source.exhaustive and not patch.pasted:
            x, y = cv2.invertAffineTransform(patch.matrix) @ (x, y, 1)
            self.mistakes[patch.frame, round(x / 24) * 24, round(y / 24) * 24] = None
            if len(self.mistakes) > REMEMBERED_MISTAKES:
                del self.mistakes[next(iter(self.mistakes))]

    def sample(self, size: int) -> Patch:
        rng = self.rng
        pool = rng.choices(self.pools, [pool.source.weight for pool in self.pools])[0]
        zoom, chance, paste_chance = log_uniform(rng, 0.8, 1.5), rng.random(), 0.04
        if chance < 0.22 and len(self.mistakes) > 100:
            frame, *place = rng.choice(list(self.mistakes))
            x, y = map(float, place)
        elif chance < 0.66 and (drawn := pool.subject()):
            frame, subject = drawn
            x, y = subject.box.center
            if rng.random() < 0.15:
                zoom = min(log_uniform(rng, 1.4, 3.5), size / subject.box.size)
        else:
            frame = pool.frame()
            x, y = rng.random() * frame.image.shape[1], rng.random() * frame.image.shape[0] * 0.85
            zoom, paste_chance = log_uniform(rng, 0.8, 1.8), 0.55

        reach = size / 2 / zoom
        x, y = (
            min(max(value + rng.uniform(-0.7, 0.7) * reach, 0.9 * reach), side - 0.9 * reach)
            for value, side in zip((x, y), frame.image.shape[1::-1], strict=True)
        )
        mirror = -1 if rng.random() < 0.5 else 1
        across = zoom * rng.uniform(0.88, 1.14)
        matrix = view((x, y), (mirror * across, zoom), rng.gauss(0, 2.5), size)
        image = warp(frame.image, matrix, size)
        boxes = []
        for labelled in frame.labels.boxes:
            x, y = (matrix @ (*labelled.box.center, 1)).tolist()
            box = Box.around(x, y, labelled.box.width * across, labelled.box.height * zoom)
            if box.intersection(Box(0, 0, size, size)):
                # Magnified, a distant head looks like a near one.
                boxes.append(replace(labelled, box=box, governs=labelled.governs if zoom < 1.5 else None))
        if frame.dark and rng.random() < 0.25:
            image = long_exposure(image, rng)
        if pasted := rng.random() < paste_chance:
            image = self._paste_objects(image, boxes)
        return Patch(photograph(image, rng), boxes, frame, matrix, pasted)

    def _paste_objects(self, image: Image, boxes: list[LabelledBox]) -> Image:
        rng, side = self.rng, len(image)
        night = not boxes and rng.random() < (0.6 if image[::8, ::8].mean() < 60 else 0.3)
        if night:
            image = synthetic.street_lit(image, rng)
        for _ in range(rng.randint(1, 1 + side // 100)):
            size = log_uniform(rng, 18, min(0.9 * side, 200))
            center = (rng.uniform(0.12, 0.88) * side, rng.uniform(0.12, 0.88) * side)
            if any(Box.around(*center, size, size).intersection(other.box.padded(0.3)) for other in boxes):
                continue
            chance = rng.random()
            if night and chance < 0.65:
                boxes.append(LabelledBox("light", *synthetic.add_bloom(image, center, rng.uniform(25, 110), rng)))
            elif chance < 0.1 or (night and chance < 0.9):
                synthetic.add_decoy(image, center, min(size, 80), rng)
            elif chance < 0.48:
                boxes.append(LabelledBox("light", *synthetic.add_head(image, center, size, rng, arrows=0.45)))
            elif chance < 0.7 and self.heads:
                head = rng.choice(self.heads)
                head = repainted(head, rng) if rng.random() < 0.3 else head
                head = on_its_side(head, rng) if head.label in COLORS and rng.random() < 0.35 else head
                boxes.append(_paste_head(image, head, center, size))
            else:
                boxes.append(self._paste_sign(image, center, size * 0.75))
        return image

    def _paste_sign(self, image: Image, center: tuple[float, float], size: float) -> LabelledBox:
        if self.signs and self.rng.random() < 0.75:
            crop = self.rng.choice(self.signs)
            sprite, label = cut_out(crop.image[crop.box.slices()], crop.label), crop.label
        else:
            sprite, label = synthetic.random_sign(self.rng)
        box = Box.around(*center, size * self.rng.uniform(0.8, 1.05), size)
        paste(image, sprite, box)
        return LabelledBox("sign", box, label)


def _paste_head(image: Image, crop: Crop, center: tuple[float, float], size: float) -> LabelledBox:
    height, width = crop.image.shape[:2]
    scale = size / crop.box.size
    # A soft edge leaves no seam for the network to learn.
    fade = [np.minimum(np.minimum(ramp, ramp[::-1]) * 9, 1) for ramp in (np.linspace(0, 1, n) for n in (height, width))]
    alpha = (255 * np.outer(*fade)).astype(np.uint8)
    paste(image, np.dstack([crop.image, alpha]), Box.around(*center, width * scale, height * scale))
    return LabelledBox("light", Box.around(*center, crop.box.width * scale, crop.box.height * scale), crop.label)
