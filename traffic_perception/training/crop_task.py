"""What the two crop classifiers have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from random import Random

import cv2
import numpy as np
from torch import Tensor, nn

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.training.augment import photograph
from traffic_perception.training.loop import Forward
from traffic_perception.training.networks import CropNetwork
from traffic_perception.training.sources import Crop
from traffic_perception.vision.inputs import fit_crop, view, warp

BATCH = 128


class CropTask(ABC):
    network: nn.Module
    weight_decay = 0.03
    stretch_contrast = False
    tilt = 5.0  # degrees

    def __init__(self, crops: list[Crop], labels: tuple[str, ...], margin: float, rng: Random) -> None:
        if not crops:
            raise InputError("The data holds nothing that this model could learn from")
        self.crops, self.rng = crops, rng
        self.metadata: dict[str, object] = {
            "labels": labels,
            "margin": margin,
            "stretch_contrast": self.stretch_contrast,
        }
        counts = self.counts()
        # Rare classes are drawn more often, but not so often that their few pictures are learnt by heart.
        shares = (crop.weight * crop.source.weight / (counts[crop.label] + 150) ** 0.4 for crop in crops)
        self.weights = list(accumulate(shares))

    @abstractmethod
    def sample(self) -> tuple[Image, Crop]:
        """A network input, and the crop whose label it has."""

    @abstractmethod
    def batch_loss(self, logits: Tensor, crops: list[Crop]) -> tuple[Tensor, float]:
        """The loss, and the accuracy."""

    def loss(self, forward: Forward, progress: float) -> tuple[Tensor, float]:
        images, crops = zip(*(self.sample() for _ in range(BATCH)), strict=True)
        return self.batch_loss(forward(np.stack(images)), list(crops))

    def examples(self) -> Iterator[Image]:
        for _ in range(16):
            yield np.stack([self.sample()[0] for _ in range(64)])

    def counts(self) -> dict[str, int]:
        return Counter(crop.label for crop in self.crops)

    def real_crop(self) -> Crop:
        return self.rng.choices(self.crops, cum_weights=self.weights)[0]

    def shoot(self, crop: Crop, margins: tuple[float, float], mirror: bool, smallest: int) -> Image:
        """The crop as a loose detector and another camera would give it, at no less than `smallest` pixels."""
        rng, box = self.rng, crop.box
        size = min(max(round(box.size), 24), 2 * CropNetwork.SIZE)
        width, height = (
            side * (1 + 2 * margin + rng.uniform(-0.06, 0.06))
            for side, margin in zip((box.width, box.height), margins, strict=True)
        )
        x, y = box.center
        center = (x + rng.gauss(0, 0.035) * width, y + rng.gauss(0, 0.035) * height)
        matrix = view(center, (size / width * (-1 if mirror else 1), size / height), rng.gauss(0, self.tilt), size)
        image = warp(crop.image, matrix, size, cv2.BORDER_REPLICATE)
        if size > smallest and rng.random() < 0.3:
            size = rng.randint(smallest, min(size, 2 * smallest))
            image = cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)
        image = photograph(image, rng, blur=max(size / 32, 0.5))
        return fit_crop(image, CropNetwork.SIZE, self.stretch_contrast)
