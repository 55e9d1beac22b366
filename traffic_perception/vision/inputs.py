"""How pixels are prepared for the networks, in training and on the road alike."""

import math

import cv2
import numpy as np

from traffic_perception.geometry import Floats, Image

FRAME_PIXELS = 832 * 480
STRIDE = 8  # of the scene network's output
ALIGNMENT = 32  # its coarsest stride


def fit_frame(bgr: Image, pixels: int = FRAME_PIXELS) -> Image:
    """Scale a frame to about `pixels`, so that every camera costs the same."""
    height, width = bgr.shape[:2]
    scale = math.sqrt(pixels / (width * height))
    size = [max(round(side * scale / ALIGNMENT), 1) * ALIGNMENT for side in (width, height)]
    return cv2.resize(bgr, size, interpolation=cv2.INTER_LINEAR)


def view(center: tuple[float, float], zoom: tuple[float, float], degrees: float, size: int) -> Floats:
    """The affine map that puts `center` in the middle of a square. A negative zoom mirrors."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    linear = np.diag(zoom) @ np.array([[cos, -sin], [sin, cos]])
    return np.column_stack([linear, size / 2 - linear @ center]).astype(np.float32)


def warp(bgr: Image, matrix: Floats, size: int, border: int = cv2.BORDER_CONSTANT) -> Image:
    # OpenCV counts from the middle of the first pixel, boxes from its corner.
    shifted = matrix.copy()
    shifted[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
    return cv2.warpAffine(bgr, shifted, (size, size), borderMode=border)


def fit_crop(bgr: Image, size: int, stretch_contrast: bool) -> Image:
    if min(bgr.shape[:2]) > 2 * size:  # linear sampling alone would skip pixels
        bgr = cv2.resize(bgr, (2 * size, 2 * size), interpolation=cv2.INTER_LINEAR)
    crop = cv2.resize(bgr, (size, size), interpolation=cv2.INTER_LINEAR)
    return cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX) if stretch_contrast else crop
