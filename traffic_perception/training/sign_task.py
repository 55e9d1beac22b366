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
from traffic_perception.training.augment import log_uniform, relight
from traffic_perception.training.crop_task import CropTask
from traffic_perception.training.networks import CropNetwork
from traffic_perception.training.recipe import Recipe, Source
from traffic_perception.training.sources import Crop, cut, distractions, load_crops, load_frames
from traffic_perception.training.synthetic import random_sign
from traffic_perception.vision.labels import SIGN_LABELS
from traffic_perception.vision.scene import SceneModel
from traffic_perception.vision.signs import SignModel

SMOOTHING = 0.01
SURELY_LABELLED = 22  # pixels
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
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
        image = _worn(image, rng)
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
        allowed = functional.one_hot(wanted, len(SIGN_LABELS)).bool()
        for row, crop in enumerate(crops):
            if crop.excluded:
                allowed[row] = torch.tensor([label not in crop.excluded for label in SIGN_LABELS])
        logs = logits.log_softmax(1)
        loss = -logs.masked_fill(~allowed, -torch.inf).logsumexp(1).mean() - SMOOTHING * logs.mean()
        return loss, allowed.gather(1, logits.argmax(1, keepdim=True)).float().mean().item()

    def _on_background(self, sprite: Image, label: str) -> Crop:
        background = self.rng.choice(self.backgrounds)
        size = min(len(sprite), 56)
        image = cv2.resize(background.image, (size * 3 // 2, size * 3 // 2))
        box = Box.around(size * 0.75, size * 0.75, size, size)
        paste(image, sprite, box)
        return replace(background, image=image, box=box, label=label, excluded=frozenset())


def _worn(image: Image, rng: Random) -> Image:
    """How one sign differs from the next of its kind: by its angle, its print, and what the exposure leaves of it."""
    side = len(image)
    if rng.random() < 0.5:
        corners = np.array([(0, 0), (side, 0), (side, side), (0, side)], np.float32)
        moved = corners + np.array([(rng.gauss(0, 2), rng.gauss(0, 2)) for _ in corners], np.float32)
        matrix = cv2.getPerspectiveTransform(corners, moved)
        image = cv2.warpPerspective(image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:  # thinner or bolder strokes
        changed = (cv2.dilate if rng.random() < 0.6 else cv2.erode)(image, CROSS)
        share = rng.uniform(0.3, 1)
        image = cv2.addWeighted(image, 1 - share, changed, share, 0)
    if rng.random() < 0.15:
        image = relight(image, (log_uniform(rng, 1.2, 2.8),) * 3)
    if rng.random() < 0.1:  # motion
        image = cv2.blur(image, (rng.choice((3, 5)), 1)[:: rng.choice((1, 1, -1))])
    return image


def _crops_from_frames(source: Source, rng: Random) -> Iterator[Crop]:
    """Labelled boxes, backgrounds, and the scene model's false alarms where the recipe vouches that they are false."""
    scene = SceneModel(PerceptionSettings()) if source.borrow and (source.sign_free or source.exhaustive) else None
    signs = SignModel() if source.sign_free else None
    boxed, unboxed = set(), []
    for image, frame in load_frames(source):
        for item in frame.boxes:
            if label := item.label if item.kind == "sign" else "not_a_sign":
                boxed.add(label)
                yield cut(image, item.box, label, source)
        for box in distractions(image, frame, rng, 4):
            yield cut(image, box, "not_a_sign", source)
        for found in scene.detect(image).signs if scene else ():
            alarm = cut(image, found.box, "not_a_sign", source, weight=3)
            if signs:
                read = signs.read([signs.cut(image, found.box)])[0]
                if read.label not in WORLDWIDE and (read.label != "other" or found.score < 0.5):
                    yield alarm
            elif found.box.size >= SURELY_LABELLED and not any(found.box.iou(item.box) > 0.1 for item in frame.boxes):
                unboxed.append(alarm)
    # These may well be signs, but of no kind that the source boxes.
    if excluded := frozenset(boxed - {"not_a_sign", "other"}):
        yield from (replace(crop, label="other", excluded=excluded) for crop in unboxed)
