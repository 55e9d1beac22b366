"""Real heads changed into what is rare: red and yellow arrows, faint LEDs, pale housings, half out of the frame."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from traffic_perception.geometry import Box
from traffic_perception.training.sources import Crop

# How much of a green lamp's glow goes to blue, green and red.
TINTS = {"red": ((0, 0.25), (0, 0.2), (1, 1.3)), "yellow": ((0, 0.2), (0.6, 0.9), (1, 1.3))}
PAINTS = [(20, 150, 200)] * 2 + [(40, 125, 170), (60, 175, 200), (130, 130, 130)]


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


def repainted(crop: Crop, rng: Random) -> Crop:
    """A dark housing in yellow or grey, which must not pass for a lit lamp. Its unlit lenses stay dark."""
    height, width = crop.image.shape[:2]
    housing = np.zeros((height, width), np.float32)
    housing[crop.box.slices()] = 1
    across = min(crop.box.width, crop.box.height)
    x, y = crop.box.center
    for step in (-1, 0, 1):
        lens = (x + step * (crop.box.width - across) * 0.46, y + step * (crop.box.height - across) * 0.46)
        cv2.circle(housing, [round(value) for value in lens], round(crop.box.size * rng.uniform(0.11, 0.16)), 0, -1)
    dark = np.clip((150 - crop.image.max(2).astype(np.float32)) / 70, 0, 1)
    coat = cv2.GaussianBlur(housing, (0, 0), 0.5 + across / 30) * dark * rng.uniform(0.35, 1)
    return replace(crop, image=np.clip(crop.image + coat[..., None] * rng.choice(PAINTS), 0, 255).astype(np.uint8))


def cut_off(crop: Crop, rng: Random) -> Crop:
    """An upright green head as it leaves by the top of the frame."""
    return replace(crop, box=crop.box._replace(y1=crop.box.y1 + rng.uniform(0.15, 0.65) * crop.box.height))


def on_its_side(crop: Crop, rng: Random) -> Crop:
    """An upright head of circles, in the middle of its crop, as a horizontal one with its red at either end."""
    image = np.ascontiguousarray(np.rot90(crop.image, rng.choice((1, 3))))
    center = image.shape[1] / 2, image.shape[0] / 2
    return replace(crop, image=image, box=Box.around(*center, crop.box.height, crop.box.width))
