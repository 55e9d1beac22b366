"""What the scene network is taught."""

import math
from collections import Counter
from collections.abc import Iterator
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from traffic_perception.geometry import Box, Floats, Image
from traffic_perception.training.loop import Forward
from traffic_perception.training.networks import SceneNetwork
from traffic_perception.training.patches import Patch, Patches
from traffic_perception.training.recipe import Recipe
from traffic_perception.vision.inputs import FRAME_PIXELS, STRIDE
from traffic_perception.vision.labels import COLORS, SCENE_CHANNELS

KINDS = SCENE_CHANNELS[:2]
HEAT, BOX, COLOR, GOVERNS = slice(0, 2), slice(2, 6), slice(6, 9), 9
NOT_SOUGHT = ("off", "pedestrian", "not_a_light", "not_a_sign")
BATCH_PIXELS = 30 * 192 * 192
SMALLEST = 6  # pixels; a smaller box is neither demanded nor forbidden
FAR = 14  # pixels
# How far an unboxed place counts as empty, where the source boxes some of that kind or none of it.
PARTLY_BOXED, NOT_BOXED = 0.5, 0.04


class SceneTask:
    new_network = SceneNetwork
    weight_decay = 0.008  # it is too small to learn its data by heart

    def __init__(self, recipe: Recipe, rng: Random) -> None:
        self.network: nn.Module = self.new_network()
        self.metadata: dict[str, object] = {"labels": SCENE_CHANNELS, "pixels": FRAME_PIXELS}
        self.patches = Patches(recipe, rng)

    def loss(self, forward: Forward, progress: float) -> tuple[Tensor, float]:
        # Small patches hold more objects per pixel; large ones teach context, and look like whole frames.
        size = self.patches.rng.choice((128, 160, 192) if progress < 0.6 else (160, 192, 256))
        patches = [self.patches.sample(size) for _ in range(BATCH_PIXELS // size**2)]
        target, weight = torch.from_numpy(np.stack([targets(patch) for patch in patches], axis=1))
        maps = forward(np.stack([patch.image for patch in patches]))

        heat = maps[..., HEAT].sigmoid()
        surprise = functional.binary_cross_entropy_with_logits(maps[..., HEAT], target[..., HEAT], reduction="none")
        heat_loss = (surprise * (heat - target[..., HEAT]) ** 2 * weight[..., HEAT]).sum()
        false_heat = heat.detach() * ((target[..., HEAT] == 0) & (weight[..., HEAT] == 1))
        false_heat[..., 0] *= ~_far_green(maps.detach())
        self._remember_mistakes(patches, false_heat.amax(-1))

        found = heat[target[..., HEAT] == 1] > 0.4  # the share of objects found stands for accuracy
        occupied = weight[..., BOX.start] > 0
        maps, target, weight = maps[occupied], target[occupied], weight[occupied]
        box_loss = (functional.smooth_l1_loss(maps, target, beta=0.1, reduction="none") * weight)[:, BOX].sum()
        answers = functional.binary_cross_entropy_with_logits(maps, target, reduction="none") * weight
        color_loss, governs_loss = answers[:, COLOR].sum(), answers[:, GOVERNS].sum()
        total: Tensor = (heat_loss + 0.55 * box_loss + 0.35 * color_loss + 0.3 * governs_loss) / len(patches)
        return total, found.sum().item() / max(len(found), 1)

    def examples(self) -> Iterator[Image]:
        for _ in range(24):
            yield np.stack([self.patches.sample(256).image for _ in range(8)])

    def counts(self) -> dict[str, int]:
        return sum((pool.counts() for pool in self.patches.pools), Counter())

    def _remember_mistakes(self, patches: list[Patch], false_heat: Tensor) -> None:
        scores, cells = false_heat.flatten(1).max(1)
        for patch, score, cell in zip(patches, scores.tolist(), cells.tolist(), strict=True):
            if score > 0.35:
                row, column = divmod(cell, false_heat.shape[2])
                self.patches.remember_mistake(patch, (column + 0.5) * STRIDE, (row + 0.5) * STRIDE)


def _far_green(maps: Tensor) -> Tensor:
    """An unboxed speck of green is more often a light that the labels missed than a mistake."""
    small = maps[..., 4:6].amax(-1) < math.log(FAR / STRIDE)
    return small & (maps[..., COLOR].argmax(-1) == COLORS.index("green"))


def targets(patch: Patch) -> Floats:
    """The wanted output map, stacked on the weight of each of its values."""
    cells = len(patch.image) // STRIDE
    stacked = np.zeros((2, cells, cells, len(SCENE_CHANNELS)), np.float32)
    target, weight = stacked
    boxed = 1 if patch.frame.source.exhaustive else PARTLY_BOXED
    weight[..., HEAT] = [boxed if kind in patch.frame.labels.kinds else NOT_BOXED for kind in KINDS]
    middles = np.arange(cells, dtype=np.float32) + 0.5

    for item in sorted(patch.boxes, key=lambda item: item.label not in NOT_SOUGHT):
        box = item.box.scaled(1 / STRIDE, 1 / STRIDE)
        x, y = box.center
        covered = Box(box.x1 - 0.5, box.y1 - 0.5, box.x2 + 1, box.y2 + 1).slices()
        weight[covered][..., HEAT] = 1
        if item.label in NOT_SOUGHT:
            continue
        channel = KINDS.index(item.kind)
        if (
            item.box.size < SMALLEST
            or not (0 < x < cells and 0 < y < cells)
            or (patch.frame.source.faint and item.label is None and item.kind == "light")
        ):
            weight[covered][..., channel] = target[covered][..., channel] > 0
            continue
        dx, dy = x - middles, y - middles
        spread_x, spread_y = max(box.width / 5, 0.55), max(box.height / 5, 0.55)
        bell = np.outer(np.exp(-((dy / spread_y) ** 2) / 2), np.exp(-((dx / spread_x) ** 2) / 2))
        bell /= bell.max()
        bell[bell < 0.05] = 0
        rows, columns = np.nonzero(bell > np.maximum(target[..., HEAT].max(2), 0.3))
        target[..., channel] = np.maximum(target[..., channel], bell)
        if not len(rows):
            continue
        share = bell[rows, columns] / bell[rows, columns].sum()
        wanted = np.zeros((len(rows), len(SCENE_CHANNELS)), np.float32)
        wanted[:, 2], wanted[:, 3], wanted[:, 4:6] = dx[columns], dy[rows], (math.log(box.width), math.log(box.height))
        matters = np.zeros(len(SCENE_CHANNELS), np.float32)
        matters[BOX] = (*[min(2 / box.size, 1)] * 2, 1, 1)
        if item.kind == "light" and item.label:
            wanted[:, COLOR] = [color in item.label for color in COLORS]  # several may be lit
            matters[COLOR] = 1
            # Which way an arrow points is the colour model's business; a head with no verdict most likely governs.
            known = item.governs is not None and "_" not in item.label
            wanted[:, GOVERNS], matters[GOVERNS] = (bool(item.governs), 1) if known else (1, 0.15)
        target[rows, columns, BOX.start :] = wanted[:, BOX.start :]
        weight[rows, columns, BOX.start :] = np.outer(share, matters[BOX.start :])
    return stacked
