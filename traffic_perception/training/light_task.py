"""What the light colour model is taught."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from traffic_perception.errors import InputError
from traffic_perception.geometry import Box, Image
from traffic_perception.settings import PerceptionSettings
from traffic_perception.training import synthetic
from traffic_perception.training.augment import log_uniform, long_exposure, relight
from traffic_perception.training.crop_task import CropTask
from traffic_perception.training.lamp_edits import cut_off, faded, recoloured, repainted
from traffic_perception.training.networks import CropNetwork
from traffic_perception.training.recipe import Recipe, Source
from traffic_perception.training.sources import Crop, cut, distractions, load_crops, load_frames
from traffic_perception.vision.labels import COLORS, LAMPS, LIGHT_KINDS, LIGHT_LABELS, SHAPES, light_kind
from traffic_perception.vision.lamp_check import CLEAR_HUE, check_lamps
from traffic_perception.vision.scene import SceneModel

SMALLEST, SURELY_LABELLED = 8, 16  # pixels
SAME_HEAD = 0.4  # IoU
MADE, RECOLOURED = Source(Path("made"), shapes=True), Source(Path("recoloured"), square=True)
GREEN = LIGHT_KINDS.index("green")


class LightTask(CropTask):
    new_network = staticmethod(partial(CropNetwork, (16, 32, 64, 96), len(LIGHT_LABELS)))
    tilt = 3.0

    def __init__(self, recipe: Recipe, rng: Random) -> None:
        crops = [crop for source in recipe.light_crops for crop in load_crops(source) if not _mislabelled(crop)]
        crops += [crop for source in recipe.frames for crop in _crops_from_frames(source, rng)]
        if unknown := {name for crop in crops for name in crop.label.split("+")} - {*LIGHT_KINDS, *LAMPS}:
            raise InputError(f"These are not light labels: {', '.join(sorted(unknown))}")
        super().__init__(crops, LIGHT_LABELS, margin=0.2, rng=rng)
        self.backgrounds = [crop for crop in crops if crop.label == "not_a_light"] or crops
        self.green_arrows = [crop for crop in crops if crop.label in LAMPS[-3:]]
        self.shaped = {(MADE, color) for color in COLORS} | {
            (crop.source, light_kind(lamp))
            for crop in crops
            for lamp in crop.label.split("+")
            if crop.source.shapes and lamp in LAMPS and lamp not in COLORS
        }
        self.network = self.new_network()

    def sample(self) -> tuple[Image, Crop]:
        rng, chance = self.rng, self.rng.random()
        if chance < 0.05 and self.green_arrows:
            crop = replace(recoloured(rng.choice(self.green_arrows), rng), source=RECOLOURED)
        else:
            crop = self._drawn() if chance < 0.26 else self.real_crop()
        night = crop.image[::3, ::3].mean() < 70
        if night and crop.label in ("not_a_light", "red", "green") and rng.random() < 0.15:
            crop = replace(crop, image=long_exposure(crop.image, rng))
        elif crop.box.size > 20 and rng.random() < 0.1:
            crop = faded(crop, rng)
        elif not night and crop.box.size > 20 and crop.label != "not_a_light" and rng.random() < 0.1:
            crop = repainted(crop, rng)
        if crop.label == "green" and crop.box.height > max(1.8 * crop.box.width, 24) and rng.random() < 0.07:
            crop = cut_off(crop, rng)
        if mirror := rng.random() < 0.5:
            crop = replace(crop, label=crop.label.replace("left", "@").replace("right", "left").replace("@", "right"))
        margin = rng.triangular(-0.08, 0.4, 0.14)
        margins = (margin + rng.uniform(-0.05, 0.15), margin)
        if rng.random() < (0.5 if crop.source.square else 0.1):  # a square with the head's surroundings
            side = 1.14 * crop.box.size
            margins = ((side / crop.box.width - 1) / 2, (side / crop.box.height - 1) / 2)
        image = self.shoot(crop, margins, mirror, smallest=24 if "_" in crop.label else 12)
        # A mirrored straight arrow is straight, but a rotated one is not: only plain heads are laid on their side.
        turned = crop.source.shapes and crop.label in LIGHT_KINDS and crop.label != "pedestrian" and rng.random() < 0.1
        return np.rot90(image, rng.choice((1, 3))) if turned else image, crop

    def batch_loss(self, logits: Tensor, crops: list[Crop]) -> tuple[Tensor, float]:
        kind_logits, lamp_logits = logits.split([len(LIGHT_KINDS), len(LAMPS)], dim=1)
        kinds = torch.tensor([LIGHT_KINDS.index(light_kind(crop.label)) for crop in crops])
        lit = torch.tensor([[lamp in crop.label.split("+") for lamp in LAMPS] for crop in crops]).float()
        trust = torch.tensor([[self._trust(crop, color) for color in COLORS] for crop in crops])
        lamp_loss = functional.binary_cross_entropy_with_logits(lamp_logits, lit, reduction="none")
        lamp_loss = (lamp_loss * trust.repeat_interleave(len(SHAPES), 1)).sum(1)
        # Reading a red or yellow as green is the one mistake that must not happen, so it costs extra.
        false_green = -torch.log1p(-0.999 * kind_logits.softmax(1)[:, GREEN]) * (kinds < GREEN)
        kind_loss = functional.cross_entropy(kind_logits, kinds, label_smoothing=0.01)
        accuracy = (kind_logits.argmax(1) == kinds).float().mean().item()
        return kind_loss + (0.6 * lamp_loss + 2 * false_green).mean(), accuracy

    def _trust(self, crop: Crop, color: str) -> float:
        """How far the label holds for the lamps of one colour."""
        if (crop.source, color) in self.shaped or crop.source is RECOLOURED:
            return 1
        if color in crop.label:  # most likely a circle, which is a safe guess for a stop but not for a green
            return 0 if color == "green" else 0.1
        # A label that gives only the colour may leave out a less restrictive lamp.
        return 1 if crop.source.shapes or COLORS.index(color) < LIGHT_KINDS.index(light_kind(crop.label)) else 0.1

    def _drawn(self) -> Crop:
        rng, background = self.rng, self.rng.choice(self.backgrounds)
        size = log_uniform(rng, 26, 64)
        image = cv2.resize(background.image, (round(size * 1.8),) * 2)
        center, chance = (size * 0.9,) * 2, rng.random()
        if chance < 0.3:
            image = synthetic.street_lit(image, rng)
        if chance < 0.22:
            box, label = synthetic.add_bloom(image, center, size, rng)
            box = box.padded(rng.uniform(-0.1, 0.15)).shifted(0, rng.gauss(0, 0.06) * size)
        elif chance < 0.33:
            synthetic.add_decoy(image, center, size, rng)
            box, label = Box.around(*center, size * rng.uniform(0.35, 0.7), size * rng.uniform(0.5, 0.9)), "not_a_light"
        else:
            box, label = synthetic.add_head(image, center, size, rng, arrows=0.45)
        return Crop(image, box, label, MADE)


def _mislabelled(crop: Crop) -> bool:
    if not crop.source.suspect or "green" in crop.label:
        return False
    red, yellow, green = check_lamps(crop.image).glow
    return green > CLEAR_HUE * (red + yellow)


def _crops_from_frames(source: Source, rng: Random) -> Iterator[Crop]:
    """Labelled boxes, and the scene model's own: its false alarms are what this model must learn to turn down."""
    scene = SceneModel(PerceptionSettings()) if source.borrow else None
    for image, frame in load_frames(source):
        found = [light.box for light in scene.detect(image).lights] if scene else []
        for item in frame.boxes:
            label = item.label if item.kind == "light" else "not_a_light"
            if label and item.box.size >= SMALLEST and item.box.area > 0:
                for box in (item.box, *[box for box in found if box.iou(item.box) > SAME_HEAD][:1]):
                    yield cut(image, box, label, source)
        if source.exhaustive and "light" in frame.kinds:
            if scene and not source.unlabelled:  # it has seen these frames, but errs afresh on a brighter one
                found += [light.box for light in scene.detect_at(relight(image, (1.7,) * 3), 640 * 352).lights]
            # The smallest are often real lights that were too far away to be labelled.
            alarms = [box for box in found if not any(box.intersection(item.box) for item in frame.boxes)]
            yield from (cut(image, box, "not_a_light", source, 2.5) for box in alarms if box.size >= SURELY_LABELLED)
            yield from (cut(image, box, "not_a_light", source) for box in distractions(image, frame, rng, 1))
