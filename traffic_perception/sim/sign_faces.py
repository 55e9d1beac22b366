"""Drawn signs, for the simulator and for training."""

from dataclasses import dataclass

import cv2
import numpy as np

from traffic_perception.geometry import Floats, Image
from traffic_perception.vision.labels import GTSRB

SIZE = 128
WHITE, BLACK = (235, 235, 235), (25, 25, 25)
RED, BLUE, YELLOW = (35, 30, 200), (170, 80, 15), (20, 190, 240)
WARNINGS = {GTSRB[11], *GTSRB[18:32]}


def _arc(x: float, y: float, x_radius: float, y_radius: float, start: float, end: float) -> list[tuple[float, float]]:
    return [(x + x_radius * np.cos(a), y + y_radius * np.sin(a)) for a in np.radians(np.linspace(start, end, 12))]


# Road-sign lettering as strokes, 1 wide and 2 high, so that signs do not depend on installed fonts.
GLYPHS: dict[str, list[list[tuple[float, float]]]] = {
    "0": [_arc(0.5, 0.6, 0.5, 0.6, 180, 360) + _arc(0.5, 1.4, 0.5, 0.6, 0, 180) + [(0, 0.6)]],
    "1": [[(0.2, 0.35), (0.65, 0), (0.65, 2)]],
    "2": [_arc(0.5, 0.48, 0.48, 0.48, 195, 390) + [(0, 2), (1, 2)]],
    "3": [_arc(0.48, 0.47, 0.46, 0.47, 200, 450) + _arc(0.48, 1.47, 0.52, 0.53, 270, 520)],
    "4": [[(0.6, 0), (0, 1.55), (1.05, 1.55)], [(0.78, 0.95), (0.78, 2)]],
    "5": [[(0.92, 0), (0.12, 0)] + _arc(0.47, 1.36, 0.53, 0.64, 222, 515)],
    "6": [[(0.7, 0), (0.06, 1.2)], _arc(0.5, 1.44, 0.5, 0.56, 0, 360)],
    "7": [[(0, 0), (1, 0), (0.3, 2)]],
    "8": [_arc(0.5, 0.46, 0.44, 0.46, 0, 360), _arc(0.5, 1.46, 0.5, 0.54, 0, 360)],
    "9": [[(0.3, 2), (0.94, 0.8)], _arc(0.5, 0.56, 0.5, 0.56, 0, 360)],
    ".": [[(0.45, 2), (0.55, 2)]],
    "t": [[(0.4, 0.6), (0.4, 1.85), (0.75, 2)], [(0.1, 1), (0.8, 1)]],
    "m": [[(0, 2), (0, 1.1), (1, 1.1), (1, 2)], [(0.5, 1.1), (0.5, 2)]],
    "S": [_arc(0.5, 0.5, 0.5, 0.5, 330, 100) + _arc(0.5, 1.5, 0.5, 0.5, 280, 510)],
    "T": [[(0, 0), (1, 0)], [(0.5, 0), (0.5, 2)]],
    "P": [[(0, 2), (0, 0)] + _arc(0.45, 0.55, 0.55, 0.55, 270, 450) + [(0, 1.1)]],
}
GLYPHS["O"] = GLYPHS["0"]


@dataclass(frozen=True)
class SignStyle:
    ring: float = 0.22  # of the radius
    text_width: float = 1.0
    text_height: float = 1.0
    stroke: int = 7
    field: tuple[int, int, int] = WHITE


def outline(label: str) -> Floats:
    """The corners of a sign's plate, from -1 to 1."""
    if label in WARNINGS or label == "yield":
        return np.array([(0, -1), (1, 1), (-1, 1)], np.float32) * np.float32(-1 if label == "yield" else 1)
    corners = {"stop": 8, "priority_road": 4, "pedestrian_crossing": 4}.get(label, 40)
    angles = (np.arange(corners) + (label != "priority_road") / 2) * 2 * np.pi / corners
    points = np.stack([np.cos(angles), np.sin(angles)], 1)
    return np.asarray(points / np.abs(points).max(), np.float32)


def cut_out(bgr: Image, label: str) -> Image:
    """A tight picture of a sign as a sprite of its shape."""
    alpha = np.zeros(bgr.shape[:2], np.uint8)
    cv2.fillPoly(alpha, [((outline(label) + 1) / 2 * alpha.shape[::-1]).astype(np.int32)], (255,))
    return np.dstack([bgr, alpha])


def sign_face(label: str, style: SignStyle = SignStyle()) -> Image:
    """A sprite of a speed limit or its end, stop, yield, no_entry, priority_road, `minimum_60` or `load_7.5t`."""
    face = np.full((SIZE, SIZE, 3), WHITE, np.uint8)
    kind, _, number = label.rpartition("_")

    def plate(scale: float, color: tuple[int, int, int]) -> None:
        middle = outline(label).mean(0)
        corners = (outline(label) - middle) * scale + middle
        cv2.fillPoly(face, [((corners + 1) * SIZE / 2).astype(np.int32)], color)

    if label == "stop":
        plate(0.93, RED)
        _write(face, "STOP", WHITE, 92, 36, style.stroke - 1)
    elif label == "yield":
        plate(0.96, RED)
        plate(0.6, style.field)
    elif label == "no_entry":
        plate(0.96, RED)
        cv2.rectangle(face, (16, 53), (112, 75), WHITE, cv2.FILLED)
    elif label == "priority_road":
        plate(0.6, YELLOW)
    else:
        ink = BLACK
        if kind == "minimum":
            plate(0.96, BLUE)
            ink = WHITE
        elif kind == "end_of_speed_limit":
            plate(0.98, BLACK)
            plate(0.98 - style.ring / 3, style.field)
            ink = (90, 90, 90)
        else:
            plate(0.97, RED)
            plate(0.97 - style.ring, style.field)
        width = min(28 * len(number), 70) * style.text_width
        _write(face, number, ink, width, (44 if len(number) < 3 else 38) * style.text_height, style.stroke)
        if kind == "end_of_speed_limit":
            for offset in range(-10, 11, 5):
                cv2.line(face, (22 + offset, 106 + offset), (106 + offset, 22 + offset), BLACK, 2)
    return cut_out(face, label)


def _write(face: Image, text: str, ink: tuple[int, int, int], width: float, height: float, stroke: int) -> None:
    pitch = 1.55
    span = pitch * (len(text) - 1) + 1
    strokes = [
        ((np.array(line) + (index * pitch - span / 2, -1)) * (width / span, height / 2) + SIZE / 2).astype(np.int32)
        for index, character in enumerate(text)
        for line in GLYPHS[character]
    ]
    cv2.polylines(face, strokes, False, ink, stroke - (len(text) > 2), cv2.LINE_AA)
