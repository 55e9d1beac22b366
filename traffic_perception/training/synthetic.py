"""Random heads and signs, for what the real data lacks: arrows, odd housings, heavy bloom, rare limits."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from string import ascii_uppercase

import cv2
import numpy as np

from traffic_perception.geometry import Box, Image
from traffic_perception.sim.heads import HeadStyle, draw_head
from traffic_perception.sim.sign_faces import WHITE, YELLOW, SignStyle, sign_face
from traffic_perception.sim.sprites import glow
from traffic_perception.training.augment import log_uniform, relight
from traffic_perception.vision.labels import COLORS, LIMIT_ENDS, SHAPES, SPEED_LIMITS

HOUSINGS = [(25, 25, 25)] * 4 + [(55, 55, 50), (35, 55, 30), (150, 150, 150), (30, 170, 215), (40, 140, 180)]
RIMS = [None] * 5 + [(230, 230, 230), (30, 200, 230), (20, 20, 20)]


def add_head(canvas: Image, center: tuple[float, float], size: float, rng: Random, arrows: float) -> tuple[Box, str]:
    """Draw a head, lit to suit the canvas. Returns its box, and its lamps or `off` or `pedestrian`."""
    sections, lit, label = _signal(rng, arrows)
    horizontal = label != "pedestrian" and rng.random() < 0.2
    if horizontal and rng.random() < 0.5:
        sections = sections[::-1]
    night = canvas[::8, ::8].mean() < 60
    style = replace(
        _style(rng, night, blooming=False),
        sections=sections,
        horizontal=horizontal,
        brightness=log_uniform(rng, 0.75, 2.8),
        bloom=log_uniform(rng, 0.02, 0.6),
    )
    across = size / len(sections) * rng.uniform(0.85, 1.25)
    box = Box.around(*center, *((size, across) if horizontal else (across, size)))
    _mount(canvas, center, size, style, rng)
    draw_head(canvas, box, lit, style)
    return box, label


def add_bloom(canvas: Image, center: tuple[float, float], size: float, rng: Random) -> tuple[Box, str]:
    """A head at night whose lamp outshines its housing. The box is centred on the lamp: nothing else shows."""
    color, style = rng.choice(COLORS), _style(rng, night=True, blooming=True)
    housing = Box.around(*center, size / 3, size).shifted(0, (1 - COLORS.index(color)) * size / 3)
    _mount(canvas, housing.center, size, style, rng)
    draw_head(canvas, housing, [], style)
    radius, (blue, green, red) = size * rng.uniform(0.1, 0.19), style.colors[color]
    pure = rng.uniform(0, 0.6)  # cameras that boost saturation leave the halo none of the other channels
    halo = [channel * (pure if channel < 0.2 else 1) for channel in (blue, green, red)]
    glow(canvas, center, radius * rng.uniform(1.2, 2.2), halo, log_uniform(rng, 1.5, 9))
    _core(canvas, center, radius, (1, 1, 1) if color == "green" else (rng.uniform(0.3, 1), rng.uniform(0.7, 1), 1), rng)
    return Box.around(*center, size * 0.55, size * 0.8), color


def add_decoy(canvas: Image, center: tuple[float, float], size: float, rng: Random) -> None:
    """Something that glows and is no signal: a street lamp, a lens ghost, or neon."""
    chance, color = rng.random(), _lamp_colors(rng, blooming=False)[rng.choice(("red", "green", "green"))]
    if chance < 0.45:
        warmth = rng.uniform(-0.25, 0.5)
        white = (min(1 - warmth, 1), 1 - abs(warmth) / 3, min(1 + warmth, 1))
        glow(canvas, center, size / 9, white, log_uniform(rng, 1, 8))
        _core(canvas, center, size * rng.uniform(0.06, 0.14), (1, 1, 1), rng)
        return
    layer, (x, y) = np.zeros_like(canvas), map(round, center)
    if chance < 0.7:
        axes = (round(size * rng.uniform(0.12, 0.25)), round(size * rng.uniform(0.08, 0.14)))
        cv2.ellipse(
            layer, (x, y), axes, rng.uniform(0, 180), 0, 360, [rng.uniform(90, 170) * part for part in color], -1
        )
        softness = size / 18
    else:
        text = "+" if rng.random() < 0.3 else "".join(rng.choices(ascii_uppercase, k=rng.randint(3, 6)))
        scale = size / (22 if text == "+" else 70)
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 2)
        ink = [rng.uniform(250, 330) * part for part in color]
        cv2.putText(layer, text, (x - width // 2, y + height // 2), cv2.FONT_HERSHEY_SIMPLEX, scale, ink, 2)
        layer = cv2.dilate(layer, np.ones((1 + round(scale * 2),) * 2))
        softness = 0.7
    cv2.add(canvas, cv2.GaussianBlur(layer, (0, 0), softness), canvas)


def street_lit(bgr: Image, rng: Random) -> Image:
    """Any scene as a phone shows it at night: contrasty, and often orange with sodium light."""
    gain = rng.uniform(1, 2.5) if bgr[::8, ::8].mean() < 60 else rng.uniform(0.8, 1.4)
    tint = (rng.uniform(0.1, 0.6), rng.uniform(0.55, 0.8), 1.1) if rng.random() < 0.55 else (0.9, 0.95, 1)
    return relight(
        bgr, tuple(gain * part for part in tint), rng.uniform(1.3, 3) if gain < 1.4 else rng.uniform(0.8, 1.3)
    )


def random_sign(rng: Random) -> tuple[Image, str]:
    """A sprite and its label."""
    numbered = f"load_{rng.choice([2, 3, 3.5, 4.5, 5, 7.5, 10, 20, 30, 40, 55])}{rng.choice('tm')}"
    unknown = [numbered, numbered, f"minimum_{rng.randrange(30, 120, 10)}"]
    plain = ["stop", "yield", "no_entry", "priority_road"]
    face = rng.choice(rng.choices([SPEED_LIMITS, LIMIT_ENDS, unknown, plain], [62, 18, 12, 8])[0])
    style = SignStyle(
        ring=rng.uniform(0.15, 0.26),
        text_width=rng.uniform(0.82, 1.12),
        text_height=rng.uniform(0.85, 1.2),
        stroke=rng.randint(5, 10),
        field=YELLOW if rng.random() < 0.07 else WHITE,
    )
    return sign_face(face, style), "other" if face in unknown else face


def _style(rng: Random, night: bool, blooming: bool) -> HeadStyle:
    shade = rng.uniform(0.6, 1.3)
    return HeadStyle(
        housing=[channel * shade + rng.uniform(-8, 8) for channel in rng.choice(HOUSINGS)],
        rim=rng.choice(RIMS),
        visors=rng.random() < 0.7,
        lens=rng.uniform(0.28, 0.44),
        stroke=rng.uniform(0.2, 0.38),
        unlit=rng.uniform(0, 0.2),
        ambient=rng.uniform(0.03, 0.3 if blooming else 0.6) if night else rng.uniform(0.7, 1.2),
        colors=_lamp_colors(rng, blooming),
    )


def _mount(canvas: Image, center: tuple[float, float], size: float, style: HeadStyle, rng: Random) -> None:
    if rng.random() < 0.6:
        x, y = center
        top, bottom = (y, y + 4 * size) if rng.random() < 0.7 else (y - 2 * size, y)
        paint = [channel * min(style.ambient * 1.5, 1) for channel in rng.choice(HOUSINGS)]
        canvas[Box(x - size / 18, top, x + size / 18, bottom).slices()] = paint


def _core(canvas: Image, center: tuple[float, float], radius: float, color: Sequence[float], rng: Random) -> None:
    """The overexposed disc in the middle of a bloom."""
    region = canvas[Box.around(*center, 4 * radius, 4 * radius).slices()]
    if region.size:
        disc = np.zeros_like(region)
        middle = [round(min(value, 2 * radius)) for value in center]
        axes = [round(radius * rng.uniform(0.88, 1.12)) for _ in range(2)]
        cv2.ellipse(disc, middle, axes, 0, 0, 360, [255 * part for part in color], cv2.FILLED)
        region[:] = cv2.add(region, cv2.GaussianBlur(disc, (0, 0), max(radius * rng.uniform(0.06, 0.3), 0.4)))


def _signal(rng: Random, arrows: float) -> tuple[Sequence[str], Sequence[str], str]:
    """A head's sections, the lit ones, and its label."""
    chance = rng.random()
    if chance < 0.07:
        return COLORS, [], "off"
    if chance < 0.14:
        figures = ["red_standing", "green_walking"]
        return figures, [rng.choice(figures)], "pedestrian"
    shape = rng.choice(SHAPES[1:]) if rng.random() < arrows else ""
    if shape and rng.random() < 0.55:  # circles with one more section for a turn
        turn = rng.choices(COLORS, [2, 1, 3])[0] + shape
        circle = rng.choice(("red", "red", "yellow", "green", "green"))
        lit = [circle, turn] if rng.random() < 0.85 else [circle]
        return [*COLORS, turn] if rng.random() < 0.75 else [turn, *COLORS], lit, "+".join(lit)
    sections = [color + shape for color in COLORS]
    # Green with red is a fault, or the sun in every lens. It must not read as green.
    together = [sections[:2], sections, sections, sections[::2], sections[1:]]
    lit = rng.choice(together) if rng.random() < 0.14 else [rng.choice(sections)]
    return sections, lit, "+".join(lit)


def _lamp_colors(rng: Random, blooming: bool) -> dict[str, tuple[float, float, float]]:
    leak = rng.uniform(0.05, 0.13) if blooming else rng.uniform(0.03, 0.25)
    return {
        "red": (leak * rng.uniform(0.5, 1.6), leak * rng.uniform(0.6, 1.2), 1),
        "yellow": (leak * rng.uniform(0.3, 1), rng.uniform(0.25, 0.6) if blooming else rng.uniform(0.55, 0.95), 1),
        "green": (rng.uniform(0.45, 1.05) if rng.random() < 0.8 else rng.uniform(0.05, 0.45), 1, leak),
    }
