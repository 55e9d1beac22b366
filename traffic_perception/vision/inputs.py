"""How pixels are prepared for the networks, in training and on the road alike."""

import math

import cv2
import numpy as np

from traffic_perception.geometry import Image

FRAME_PIXELS = 832 * 480
STRIDE = 8  # of the scene network's output
ALIGNMENT = 32  # its coarsest stride


def fit_frame(bgr: Image, pixels: int = FRAME_PIXELS) -> Image:
    """Scale a frame to about `pixels`, so that every camera costs the same."""
    height, width = bgr.shape[:2]
    scale = math.sqrt(pixels / (width * height))
    size = [max(round(side * scale / ALIGNMENT), 1) * ALIGNMENT for side in (width, height)]
    return cv2.resize(bgr, size, interpolation=cv2.INTER_LINEAR)


def magnify(bgr: Image, corner: tuple[float, float], step: float, size: int) -> Image:
    """A square of `size` pixels, each of which is `step` of the frame's."""
    left, top = (edge + step / 2 - 0.5 for edge in corner)  # OpenCV counts from the middle of the first pixel
    matrix, flags = np.array([[step, 0, left], [0, step, top]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(bgr, matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def fit_crop(bgr: Image, size: int, stretch_contrast: bool) -> Image:
    if min(bgr.shape[:2]) > 2 * size:  # linear sampling alone would skip pixels
        bgr = cv2.resize(bgr, (2 * size, 2 * size), interpolation=cv2.INTER_LINEAR)
    crop = cv2.resize(bgr, (size, size), interpolation=cv2.INTER_LINEAR)
    return cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX) if stretch_contrast else crop
