"""What the sign model is taught."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from traffic_perception.errors import InputError
from traffic_perception.geometry import Box, Image
from traffic_perception.settings import PerceptionSettings
from traffic_perception.sim.sign_faces import cut_out
from traffic_perception.sim.sprites import paste
from traffic_perception.training.crop_task import CropTask
from traffic_perception.training.networks import CropNetwork
from traffic_perception.training.recipe import Recipe, Source
from traffic_perception.training.sources import Crop, cut, distractions, load_crops, load_frames
from traffic_perception.training.synthetic import random_sign
from traffic_perception.vision.labels import SIGN_LABELS
from traffic_perception.vision.scene import SceneModel
from traffic_perception.vision.signs import SignModel

WORLDWIDE = ("stop", "yield", "no_entry")
SYMMETRIC = (
    "priority_at_next_junction", "priority_road", "yield", "no_vehicles", "no_entry", "general_danger", "uneven_road",
    "traffic_signals_ahead", "ice_or_snow", "ahead_only", "not_a_sign",
    # Countries that drive on the left mirror these.
    "double_curve", "slippery_road", "road_works", "pedestrians", "children", "cyclists", "wild_animals",
    "pedestrian_crossing",
)  # fmt: skip
MIRRORED = {label: label for label in SYMMETRIC} | {
    f"{name}_{side}": f"{name}_{other}"
    for name in ("curve", "turn", "ahead_or", "keep")
    for side, other in (("left", "right"), ("right", "left"))
}


class SignTask(CropTask):
    new_network = staticmethod(partial(CropNetwork, (24, 56, 88, 160), len(SIGN_LABELS)))
    stretch_contrast = True

    def __init__(self, recipe: Recipe, rng: Random) -> None:
        crops = [crop for source in recipe.sign_crops for crop in load_crops(source)]
        crops += [crop for source in recipe.frames for crop in _crops_from_frames(source, rng)]
        if unknown := {crop.label for crop in crops} - set(SIGN_LABELS):
            raise InputError(f"These are not sign labels: {', '.join(sorted(unknown))}")
        super().__init__(crops, SIGN_LABELS, margin=0.1, rng=rng)
        self.backgrounds = [crop for crop in crops if crop.label == "not_a_sign"] or crops
        self.network = self.new_network()

    def sample(self) -> tuple[Image, Crop]:
        rng, crop = self.rng, self.real_crop()
        if rng.random() < 0.13:
            crop = self._on_background(*random_sign(rng))
        elif crop.label not in ("other", "not_a_sign") and rng.random() < 0.2:
            crop = self._on_background(cut_out(crop.image[crop.box.slices()], crop.label), crop.label)
        if mirror := crop.label in MIRRORED and rng.random() < 0.5:
            crop = replace(crop, label=MIRRORED[crop.label])
        margin = rng.triangular(-0.07, 0.32, 0.08)
        image = self.shoot(crop, (margin, margin), mirror, smallest=20)
        if rng.random() < 0.2:  # a shadow's edge, or glare
            shade = np.ones(image.shape, np.float32)
            corners = np.array([(rng.randint(-20, 68), rng.randint(-20, 68)) for _ in range(3)])
            cv2.fillPoly(shade, [corners], (rng.uniform(0.35, 1.9),) * 3)
            image = cv2.multiply(image, shade, dtype=cv2.CV_8U)
        if rng.random() < 0.12:  # a sticker or a twig
            x, y, color = rng.randint(4, 44), rng.randint(4, 44), [rng.randint(0, 255)] * 3
            cv2.line(image, (x, y), (x + rng.randint(-12, 12), y + rng.randint(-12, 12)), color, rng.randint(1, 5))
        return image, crop

    def batch_loss(self, logits: Tensor, crops: list[Crop]) -> tuple[Tensor, float]:
        wanted = torch.tensor([SIGN_LABELS.index(crop.label) for crop in crops])
        return functional.cross_entropy(logits, wanted, label_smoothing=0.01), (
            logits.argmax(1) == wanted
        ).float().mean().item()

    def _on_background(self, sprite: Image, label: str) -> Crop:
        background = self.rng.choice(self.backgrounds)
        size = min(len(sprite), 56)
        image = cv2.resize(background.image, (size * 3 // 2, size * 3 // 2))
        box = Box.around(size * 0.75, size * 0.75, size, size)
        paste(image, sprite, box)
        return replace(background, image=image, box=box, label=label)


def _crops_from_frames(source: Source, rng: Random) -> Iterator[Crop]:
    # Only where a recipe vouches that the frames hold next to none of our signs are the scene model's finds false.
    scene = SceneModel(PerceptionSettings()) if source.sign_free else None
    signs = SignModel() if source.sign_free else None
    for image, frame in load_frames(source):
        for item in frame.boxes:
            if label := item.label if item.kind == "sign" else "not_a_sign":
                yield cut(image, item.box, label, source)
        for box in distractions(image, frame, rng, 4):
            yield cut(image, box, "not_a_sign", source)
        if scene and signs:
            for found in scene.detect(image).signs:
                read = signs.read([signs.cut(image, found.box)])[0]
                if read.label not in WORLDWIDE and (read.label != "other" or found.score < 0.5):
                    yield cut(image, found.box, "not_a_sign", replace(source, weight=3 * source.weight))
