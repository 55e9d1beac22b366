"""The one overlay, for debug/image, videos and reports. Every colour is also a word and a shape."""

import cv2
import numpy as np

from traffic_perception.geometry import Box, Image
from traffic_perception.results import Color, Decision, Observation

WIDTHS = (640, 1280)  # frames are scaled into this range, so that text stays legible and pictures small
FONT = cv2.FONT_HERSHEY_SIMPLEX
WHITE, BLACK, GREY, BLUE = (255, 255, 255), (24, 20, 18), (190, 190, 190), (233, 180, 86)
INK = {Color.RED: (60, 80, 255), Color.YELLOW: (66, 228, 240), Color.GREEN: (150, 215, 40)}
ADVICE = {Color.GREEN: "GO", Color.NONE: "NO LIGHT"}
CORNERS = {Color.RED: 8, Color.YELLOW: 3, Color.GREEN: 32}  # of the emblem; anything else is a square


def overlay(bgr: Image, seen: Observation, decision: Decision | None, caption: str = "") -> Image:
    scale = min(max(bgr.shape[1], WIDTHS[0]), WIDTHS[1]) / bgr.shape[1]
    picture: Image = cv2.resize(bgr, (round(bgr.shape[1] * scale), max(round(bgr.shape[0] * scale), 1)))
    taken = [light.box.scaled(scale, scale) for light in seen.lights if light.nearest]  # no tag may hide these
    for light in sorted(seen.lights, key=lambda light: not light.nearest):
        ink = INK.get(light.color, GREY) if light.nearest else GREY
        _mark(picture, light.box.scaled(scale, scale), f"{light.word} #{light.track}", ink, 1 + light.nearest, taken)
    for sign in seen.signs:
        _mark(picture, sign.box.scaled(scale, scale), f"{sign.label} #{sign.track}", BLUE, 1, taken)
    _banner(picture, seen, decision, caption)
    return picture


def write(picture: Image, text: str, x: int, y: int, ink: tuple[int, int, int] = WHITE, size: float = 0.45) -> None:
    cv2.putText(picture, text, (x, y), FONT, size, ink, 1 + (size > 0.6), cv2.LINE_AA)


def _mark(picture: Image, box: Box, text: str, ink: tuple[int, int, int], thickness: int, taken: list[Box]) -> None:
    left, top, right, bottom = (round(edge) for edge in box)
    cv2.rectangle(picture, (left - 2, top - 2), (right + 2, bottom + 2), ink, thickness)
    width = cv2.getTextSize(text, FONT, 0.45, 1)[0][0] + 8
    x = max(min(left - 2, picture.shape[1] - width), 0)
    for y in (top - 21, bottom + 4):  # above or below, or not at all: overlapping tags say nothing
        tag = Box(x, y, x + width, y + 17)
        if y >= 0 and not any(tag.intersection(other) for other in taken):
            taken.append(tag)
            picture[tag.slices()] = BLACK
            write(picture, text, x + 4, y + 13, ink)
            return


def _banner(picture: Image, seen: Observation, decision: Decision | None, caption: str) -> None:
    height, width = picture.shape[:2]
    picture[-52:] //= 4
    color = decision.color if decision else seen.state.color
    ink, corners = INK.get(color, GREY), CORNERS.get(color, 4)
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners + np.pi / 2
    emblem = np.stack([28 + 17 * np.cos(angles), height - 26 + 17 * np.sin(angles)], 1).round().astype(np.int32)
    cv2.fillPoly(picture, [emblem], ink, cv2.LINE_AA)
    if decision:
        title = ADVICE[color] if color is Color.NONE else f"{ADVICE.get(color, 'STOP')}: {color.name}"
        detail = f"{decision.reason.value} (proposed {decision.proposed.word}, going {decision.direction.word})"
    else:
        title, detail = f"state: {color.word}", "no decision from the arbiter"
    write(picture, title, 56, height - 27, ink, 0.7)
    write(picture, detail, 56, height - 9)
    write(picture, caption, width - 12 - cv2.getTextSize(caption, FONT, 0.55, 1)[0][0], height - 29, size=0.55)
