"""Random heads and signs, for what the real data lacks: arrows, odd housings, heavy bloom, rare limits."""

from collections.abc import Sequence
from random import Random

from traffic_perception.geometry import Box, Image
from traffic_perception.sim.heads import HeadStyle, draw_head
from traffic_perception.sim.sign_faces import WHITE, YELLOW, SignStyle, sign_face
from traffic_perception.sim.sprites import glow
from traffic_perception.training.augment import log_uniform
from traffic_perception.vision.labels import COLORS, LIMIT_ENDS, SHAPES, SPEED_LIMITS

HOUSINGS = [(25, 25, 25)] * 4 + [(55, 55, 50), (35, 55, 30), (150, 150, 150), (30, 170, 215), (40, 140, 180)]
RIMS = [None] * 5 + [(230, 230, 230), (30, 200, 230), (20, 20, 20)]


def add_head(canvas: Image, center: tuple[float, float], size: float, rng: Random, arrows: float) -> tuple[Box, str]:
    """Draw a head, lit to suit the canvas. Returns its box, and its lamps or `off` or `pedestrian`."""
    sections, lit, label = _signal(rng, arrows)
    horizontal = label != "pedestrian" and rng.random() < 0.2
    if horizontal and rng.random() < 0.5:
        sections = sections[::-1]
    night = canvas[::8, ::8].mean() < 70 or rng.random() < 0.12
    # Bloom this strong would hide a symbol, and with it the answer.
    blooming = night and not any("_" in lamp for lamp in lit) and rng.random() < 0.75
    shade = rng.uniform(0.6, 1.3)
    style = HeadStyle(
        sections=sections,
        horizontal=horizontal,
        housing=[channel * shade + rng.uniform(-8, 8) for channel in rng.choice(HOUSINGS)],
        rim=rng.choice(RIMS),
        visors=rng.random() < 0.7,
        lens=rng.uniform(0.28, 0.44),
        stroke=rng.uniform(0.2, 0.38),
        unlit=rng.uniform(0, 0.2),
        ambient=rng.uniform(0.05, 0.6) if night else rng.uniform(0.7, 1.2),
        brightness=log_uniform(rng, 3, 16) if blooming else log_uniform(rng, 0.75, 2.5),
        bloom=log_uniform(rng, 1, 14) if blooming else log_uniform(rng, 0.02, 0.6),
        colors=_lamp_colors(rng, blooming),
    )
    across = size / len(sections) * rng.uniform(0.85, 1.25)
    box = Box.around(*center, *((size, across) if horizontal else (across, size)))
    if rng.random() < 0.6:
        top, bottom = (center[1], center[1] + 4 * size) if rng.random() < 0.7 else (center[1] - 2 * size, center[1])
        pole = Box(center[0] - across / 6, top, center[0] + across / 6, bottom)
        canvas[pole.slices()] = [channel * min(style.ambient, 1) for channel in rng.choice(HOUSINGS)]
    draw_head(canvas, box, lit, style)
    return box, label


def add_street_lamp(canvas: Image, center: tuple[float, float], size: float, rng: Random) -> None:
    """A white bloom, so that bloom alone does not make a signal."""
    warmth = rng.uniform(-0.25, 0.45)
    color = (min(1 - warmth, 1), 1 - abs(warmth) / 3, min(1 + warmth, 1))
    glow(canvas, center, size / 9, color, log_uniform(rng, 1, 10))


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


def _signal(rng: Random, arrows: float) -> tuple[Sequence[str], Sequence[str], str]:
    """A head's sections, the lit ones, and its label."""
    chance = rng.random()
    if chance < 0.07:
        return COLORS, [], "off"
    if chance < 0.14:
        figures = ["red_standing", "green_walking"]
        return figures, [rng.choice(figures)], "pedestrian"
    shape = rng.choice(SHAPES[1:]) if rng.random() < arrows else ""
    if shape and rng.random() < 0.35:  # circles with one more section for a turn
        turn = rng.choices(COLORS, [1, 1, 5])[0] + shape
        circle = rng.choice([color for color in COLORS if color != "green" or turn.startswith("green")])
        return [*COLORS, turn], [circle, turn], f"{circle}+{turn}"
    sections = [color + shape for color in COLORS]
    lit = sections[:2] if rng.random() < 0.04 else [rng.choice(sections)]
    return sections, lit, "+".join(lit)


def _lamp_colors(rng: Random, blooming: bool) -> dict[str, tuple[float, float, float]]:
    leak = rng.uniform(0.05, 0.13) if blooming else rng.uniform(0.03, 0.25)
    return {
        "red": (leak * rng.uniform(0.5, 1.6), leak * rng.uniform(0.6, 1.2), 1),
        "yellow": (leak * rng.uniform(0.3, 1), rng.uniform(0.38, 0.7) if blooming else rng.uniform(0.55, 0.95), 1),
        "green": (rng.uniform(0.45, 1.05) if rng.random() < 0.8 else rng.uniform(0.05, 0.45), 1, leak),
    }
