"""Drawn signal heads, for the simulator and for training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from traffic_perception.geometry import Box, Image
from traffic_perception.sim.sprites import glow, paste
from traffic_perception.vision.labels import COLORS

CELL = 48  # sprite pixels per lamp
LAMP_COLORS = {"red": (0.14, 0.12, 1.0), "yellow": (0.06, 0.66, 1.0), "green": (0.62, 1.0, 0.08)}

# Strokes within a lens of radius 1.
_UP: list[list[tuple[float, float]]] = [[(0, 0.8), (0, -0.7)], [(-0.6, -0.1), (0, -0.75), (0.6, -0.1)]]
SYMBOLS: dict[str, Sequence[Sequence[tuple[float, float]]]] = {
    "straight": _UP,
    "left": [[(y, x) for x, y in stroke] for stroke in _UP],
    "right": [[(-y, x) for x, y in stroke] for stroke in _UP],
    "walking": [
        [(0.05, -0.8), (0, 0.1), (-0.4, 0.8)],
        [(0, 0.1), (0.35, 0.8)],
        [(-0.4, 0), (0, -0.45), (0.4, -0.05)],
    ],
    "standing": [
        [(0, -0.8), (0, 0), (-0.12, 0.8)],
        [(0, 0), (0.12, 0.8)],
        [(-0.22, 0.1), (-0.18, -0.45), (0.18, -0.45), (0.22, 0.1)],
    ],
}


@dataclass(frozen=True)
class HeadStyle:
    sections: Sequence[str] = COLORS  # from the top, or from the left
    horizontal: bool = False
    housing: Sequence[float] = (32, 32, 30)
    rim: Sequence[float] | None = None
    visors: bool = True
    lens: float = 0.38  # radius, in cells
    stroke: float = 0.3  # of symbols, in lens radii
    unlit: float = 0.15  # how much colour a dark lens shows
    ambient: float = 1.0
    brightness: float = 1.2  # above 1, the lamp overexposes
    bloom: float = 0.25
    colors: Mapping[str, Sequence[float]] = field(default_factory=LAMP_COLORS.copy)


def draw_head(canvas: Image, box: Box, lit: Sequence[str], style: HeadStyle) -> None:
    """Draw a head whose sections named in `lit`, such as `red` or `green_left`, are on."""
    paste(canvas, _sprite(lit, style), box)
    count = len(style.sections)
    for index, section in enumerate(style.sections):
        if section in lit:
            along = (index + 0.5) / count
            x, y = (along, 0.5) if style.horizontal else (0.5, along)
            center = (box.x1 + x * box.width, box.y1 + y * box.height)
            color = style.colors[section.partition("_")[0]]
            glow(canvas, center, box.size / count * style.lens, color, style.bloom)


def _sprite(lit: Sequence[str], style: HeadStyle) -> Image:
    def shaded(color: Sequence[float], factor: float) -> tuple[float, ...]:
        return (*(channel * factor for channel in color), 255)

    length = CELL * len(style.sections)
    width, height = (length, CELL) if style.horizontal else (CELL, length)
    sprite = np.empty((height, width, 4), np.uint8)
    cv2.rectangle(sprite, (0, 0), (width, height), shaded(style.housing, style.ambient), cv2.FILLED)
    if style.rim:
        cv2.rectangle(sprite, (0, 0), (width - 1, height - 1), shaded(style.rim, style.ambient), 5)
    radius = round(style.lens * CELL)
    for index, section in enumerate(style.sections):
        name, _, symbol = section.partition("_")
        color = style.colors[name]
        along = index * CELL + CELL // 2
        x, y = (along, CELL // 2) if style.horizontal else (CELL // 2, along)
        if style.visors:
            cv2.circle(sprite, (x, y - 2), radius + 3, shaded(style.housing, 0.35 * style.ambient), cv2.FILLED)
        lens = [25 + 255 * style.unlit * channel for channel in color]
        cv2.circle(sprite, (x, y), radius, shaded(lens, style.ambient * (0.5 if symbol else 1)), cv2.FILLED)
        if section not in lit:
            continue
        if symbol:
            strokes = [(np.array(stroke) * radius + (x, y)).astype(np.int32) for stroke in SYMBOLS[symbol]]
            cv2.polylines(sprite, strokes, False, shaded(color, 255 * style.brightness), round(style.stroke * radius))
        else:
            for share, gain in ((1.0, 0.7), (0.85, 0.85), (0.6, 1.0)):  # lenses are brightest in the middle
                shade = shaded(color, 255 * style.brightness * gain)
                cv2.circle(sprite, (x, y), round(radius * share), shade, cv2.FILLED)
    return sprite
