"""What weather, glass and cameras do to a picture."""

import math
from random import Random

import cv2
import numpy as np

from traffic_perception.geometry import Image

LEVELS = np.linspace(0, 1, 256, dtype=np.float32)[:, None]
NOISE = np.random.default_rng(0).normal(0, 1, (768, 768, 3)).astype(np.float32)


def log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def relight(bgr: Image, gains: tuple[float, ...], gamma: float = 1.0, haze: float = 0.0, veil: float = 0.0) -> Image:
    table = np.minimum(LEVELS**gamma * gains, 1) * (1 - haze) + haze * veil
    return cv2.LUT(bgr, (table * 255).astype(np.uint8)[None])


def long_exposure(bgr: Image, rng: Random) -> Image:
    """A dashcam's night as a phone shows it, where street lamps and tail lights bloom just as signals do."""
    warmth, gain = rng.uniform(0, 0.25), rng.uniform(1.4, 3)
    return relight(bgr, (gain * (1 - warmth), gain, gain * (1 + warmth)), rng.uniform(0.9, 1.4))


def glare(bgr: Image, rng: Random) -> Image:
    """Facing the sun: overexposed, and veiled more on one side than on the other."""
    corners = np.array([rng.uniform(0, 130) for _ in range(4)], np.float32).reshape(2, 2, 1)
    veil = (corners * [rng.uniform(0.75, 1) for _ in range(3)]).astype(np.uint8)
    exposed = cv2.convertScaleAbs(bgr, alpha=rng.uniform(0.9, 1.6))
    return cv2.add(exposed, cv2.multiply(255 - exposed, cv2.resize(veil, bgr.shape[1::-1]), scale=1 / 255))


def photograph(bgr: Image, rng: Random, blur: float = 1.0) -> Image:
    """The same scene through another camera. Hues move too little to turn one lamp colour into another."""
    exposure, cast = log_uniform(rng, 0.65, 1.5), 0.2 if rng.random() < 0.25 else 0.06
    if rng.random() < 0.15 and bgr[::4, ::4].mean() > 50:  # exposed for the sky
        exposure *= rng.uniform(0.35, 0.7)
    elif rng.random() < 0.12 and 50 < bgr[::4, ::4].mean() < 140:
        bgr, exposure = glare(bgr, rng), min(exposure, 1)
    gains = tuple(exposure * (1 + rng.uniform(-cast, cast)) for _ in range(3))
    haze = rng.uniform(0, 0.55) if rng.random() < 0.18 else 0.0
    bgr = relight(bgr, gains, log_uniform(rng, 0.7, 1.4), haze, rng.uniform(0.3, 1))
    if rng.random() < 0.6:
        saturation = log_uniform(rng, 0.55, 1.6)
        bgr = cv2.transform(bgr, np.eye(3) * saturation + (1 - saturation) / 3)
    if rng.random() < 0.2:
        bgr = cv2.GaussianBlur(bgr, (7, 7), rng.uniform(0.3, blur), sigmaY=rng.uniform(0.3, blur))
    if rng.random() < 0.2:
        top, left = rng.randrange(256), rng.randrange(256)
        noise = NOISE[top : top + bgr.shape[0], left : left + bgr.shape[1]]
        bgr = cv2.addWeighted(bgr, 1, noise, rng.uniform(1, 7), 0, dtype=cv2.CV_8U)
    if rng.random() < 0.12:
        _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 85)])
        bgr = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
    return bgr
