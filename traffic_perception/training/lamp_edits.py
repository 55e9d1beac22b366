"""Real heads with their lamps changed, for what is rare: red and yellow arrows, and faint LEDs."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from traffic_perception.geometry import Box
from traffic_perception.training.sources import Crop

# How much of a green lamp's glow goes to blue, green and red.
TINTS = {"red": ((0, 0.25), (0, 0.2), (1, 1.3)), "yellow": ((0, 0.2), (0.6, 0.9), (1, 1.3))}


def recoloured(crop: Crop, rng: Random) -> Crop:
    """A head with one green arrow, as one with a red or yellow arrow."""
    color = rng.choice(("red", "red", "yellow"))
    blue, green, red = cv2.split(crop.image.astype(np.float32))
    # Sky is bluer than it is green, and foliage has as much red as blue.
    glow = np.maximum(green - red, 0) * np.clip((green - blue + 25) / 25, 0, 1) * np.clip((blue - red + 15) / 25, 0, 1)
    grey = np.dstack([blue - np.minimum(glow, np.maximum(blue - red, 0)), green - glow, red])
    image = np.clip(grey + glow[..., None] * [rng.uniform(*span) for span in TINTS[color]], 0, 255).astype(np.uint8)
    box = crop.box
    if color == "red" and "straight" not in crop.label:  # to the top, where red belongs
        image, box = image[::-1], Box(box.x1, len(image) - box.y2, box.x2, len(image) - box.y1)
    return replace(crop, image=np.ascontiguousarray(image), box=box, label=crop.label.replace("green", color))


def faded(crop: Crop, rng: Random) -> Crop:
    """As a short exposure shows a pulsed LED, or the sun a weak lamp: dimmer, while all that is grey stays."""
    blue, green, red = cv2.split(crop.image)
    chroma = cv2.max(cv2.max(blue, green), red) - cv2.min(cv2.min(blue, green), red)
    lamp = cv2.dilate(np.clip(chroma / np.float32(70) - 0.3, 0, 1), np.ones((3, 3), np.uint8))
    return replace(crop, image=(crop.image * (1 - rng.uniform(0.3, 0.7) * lamp[..., None])).astype(np.uint8))
