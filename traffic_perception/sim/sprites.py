"""Putting small pictures, and the light that they give off, into a frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from traffic_perception.geometry import Box, Floats, Image


def paste(canvas: Image, sprite: Image, box: Box) -> None:
    """Blend a BGRA sprite over `box`, which may reach outside the canvas."""
    window = box.clipped(canvas.shape[1], canvas.shape[0])
    if min(window.width, window.height) < 1:
        return
    rows, columns = window.slices()
    region = canvas[rows, columns]
    if box.size < max(sprite.shape[:2]) / 2:  # average first: warping alone would alias
        sprite = cv2.resize(sprite, (int(box.width) + 2, int(box.height) + 2), interpolation=cv2.INTER_AREA)
    x_scale, y_scale = box.width / sprite.shape[1], box.height / sprite.shape[0]
    left, top = box.x1 - columns.start + (x_scale - 1) / 2, box.y1 - rows.start + (y_scale - 1) / 2
    placed = cv2.warpAffine(sprite, np.array([[x_scale, 0, left], [0, y_scale, top]]), region.shape[1::-1])
    alpha = placed[..., 3] / np.float32(255)
    region[:] = cv2.blendLinear(placed[..., :3], region, alpha, 1 - alpha)


def glow(canvas: Image, center: tuple[float, float], radius: float, color: Sequence[float], strength: float) -> None:
    """Add a lamp's bloom. A strong one clips channel after channel, so its core turns white as on a real sensor."""
    reach = radius * (3 + 2 * strength**0.5)
    window = Box.around(*center, 2 * reach, 2 * reach).clipped(canvas.shape[1], canvas.shape[0])
    if min(window.width, window.height) < 1:
        return
    rows, columns = window.slices()
    region = canvas[rows, columns]
    x = (np.arange(region.shape[1], dtype=np.float32) + (columns.start + 0.5 - center[0])) / radius
    y = (np.arange(region.shape[0], dtype=np.float32) + (rows.start + 0.5 - center[1])) / radius
    falloff: Floats = 1 + x[None] ** 2 + y[:, None] ** 2
    light = np.maximum(1 / (falloff * np.sqrt(falloff)) - (1 + (reach / radius) ** 2) ** -1.5, 0)
    channels = [cv2.convertScaleAbs(light, alpha=255 * strength * share) for share in color]
    region[:] = cv2.add(region, cv2.merge(channels))
