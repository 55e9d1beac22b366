"""A junction's heads, and the things that hide or mimic them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import cv2

from traffic_perception.geometry import Box
from traffic_perception.sim.heads import LAMP_COLORS, HeadStyle, draw_head
from traffic_perception.sim.lens import HEIGHT, WIDTH, Lens
from traffic_perception.sim.scenarios import Junction, Span
from traffic_perception.sim.sprites import glow
from traffic_perception.sim.street import LEFT_KERB, RIGHT_KERB, STEEL, Prop, pole
from traffic_perception.vision.labels import COLORS

SECTION = 0.4  # metres
MAST = RIGHT_KERB + 0.7
HEADS = ((0.0, 5.6), (MAST, 3.7))  # x and y: over the lane, and on the mast
DAY = HeadStyle(rim=(200, 200, 200))
NIGHT = HeadStyle(rim=(200, 200, 200), ambient=0.3, brightness=2.2, bloom=0.7)


def head_boxes(lens: Lens, junction: Junction) -> list[Box]:
    z, sections = junction.stop_line + junction.heads_beyond, 3 + bool(junction.turn_lamp)
    return [lens.box(x, y, z, SECTION * 1.1, SECTION * sections) for x, y in HEADS] if lens.sees(z) else []


def signal_props(junction: Junction, time: float, frame: int, night: bool) -> Iterator[Prop]:
    def during(span: Span) -> bool:
        return span[0] <= time < span[1]

    style = NIGHT if night else DAY
    dark = during(junction.missed) or (junction.flashing and time % 1 >= 0.5) or (junction.flicker and frame % 3 == 2)
    z = junction.stop_line + junction.heads_beyond
    yield z, partial(_mast, junction=junction, lit=[] if dark else junction.lamps(time), style=style)
    if during(junction.glare):
        yield z - 0.1, partial(_glare, junction=junction)
    if during(junction.truck):
        yield z - 0.2, partial(_truck, junction=junction)
    if junction.lure:
        yield z - 4, partial(LURES[junction.lure], z=z - 4, style=style)


def _mast(lens: Lens, junction: Junction, lit: list[str], style: HeadStyle) -> None:
    z = junction.stop_line + junction.heads_beyond
    pole(lens, MAST, z, 6.0, 0.08)
    lens.slab((0, MAST), (5.7, 5.82), (z, z), STEEL)
    sections = (*COLORS, junction.turn_lamp) if junction.turn_lamp else COLORS
    for box in head_boxes(lens, junction):
        draw_head(lens.canvas, box, lit, replace(style, sections=sections))


def _glare(lens: Lens, junction: Junction) -> None:
    for box in head_boxes(lens, junction):
        glow(lens.canvas, box.center, box.size * 0.6, (0.9, 0.97, 1), 2.2)


def _truck(lens: Lens, junction: Junction) -> None:
    """Its load hides this junction's heads, and leaves the view down the road open."""
    if boxes := head_boxes(lens, junction):
        left, top = min(box.x1 for box in boxes) - 25, min(box.y1 for box in boxes) - 15
        lens.canvas[Box(left, top, WIDTH, boxes[0].y2 + 12).slices()] = lens.shade((190, 185, 180), lens.position)
        lens.canvas[Box(boxes[1].x1 - 12, top, WIDTH, 390).slices()] = lens.shade((190, 185, 180), lens.position)


def _cross_street(lens: Lens, z: float, style: HeadStyle) -> None:
    """Nearer than our heads, so larger, and turned partly away."""
    if lens.sees(z := z - 4):
        pole(lens, LEFT_KERB + 0.4, z, 3.2)
        draw_head(lens.canvas, lens.box(LEFT_KERB + 0.4, 3.7, z, SECTION * 0.85, SECTION * 3), ["green"], style)


def _pedestrian(lens: Lens, z: float, style: HeadStyle) -> None:
    if lens.sees(z):
        pole(lens, MAST + 1, z, 2.3)
        figures = replace(style, sections=("red_standing", "green_walking"))
        draw_head(lens.canvas, lens.box(MAST + 1, 2.6, z, SECTION * 1.1, SECTION * 2), ["green_walking"], figures)


def _shop(lens: Lens, z: float, style: HeadStyle) -> None:
    """A pharmacy's cross."""
    x, y, neon = MAST + 2, 4.2, [255 * channel for channel in LAMP_COLORS["green"]]
    if lens.sees(z):
        lens.slab((x - 0.6, x + 0.6), (y - 0.6, y + 0.6), (z, z), (30, 30, 30))
        for across, down in ((0.45, 0.15), (0.15, 0.45)):
            lens.slab((x - across, x + across), (y - down, y + down), (z, z), neon, glowing=True)
        glow(lens.canvas, lens.project(x, y, z), 0.3 * lens.scale(z), LAMP_COLORS["green"], style.bloom)


def _bonnet(lens: Lens, z: float, style: HeadStyle) -> None:
    cv2.ellipse(lens.canvas, (WIDTH // 2, HEIGHT + 30), (520, 110), 0, 0, 360, (45, 32, 28), cv2.FILLED, cv2.LINE_AA)
    glow(lens.canvas, (WIDTH * 0.55, HEIGHT - 45), 9, LAMP_COLORS["green"], 2)


LURES = {"cross_street": _cross_street, "pedestrian": _pedestrian, "shop": _shop, "bonnet": _bonnet}
