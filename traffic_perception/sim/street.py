"""The road and what stands beside it."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from traffic_perception.sim.lens import Lens, Paint
from traffic_perception.sim.scenarios import Scenario
from traffic_perception.sim.sign_faces import sign_face
from traffic_perception.sim.sprites import glow, paste

LEFT_KERB, RIGHT_KERB, PAVEMENT = -5.4, 1.9, 3.4
CROSSING = (5.0, 14.0)  # the cross street, in metres past the stop line
LENGTH = 420
ASPHALT, PAVING, MARKING, STEEL = (82, 80, 80), (150, 156, 160), (222, 226, 226), (72, 70, 66)
WALLS = ((150, 180, 205), (110, 125, 170), (190, 200, 205), (140, 150, 155), (160, 195, 215), (170, 160, 150))

Prop = tuple[float, Callable[[Lens], None]]  # how far down the road, and how to draw it


def draw_road(lens: Lens, scenario: Scenario) -> None:
    ground, whole = (0.0, 0.0), (0.0, 3.0 * LENGTH)
    lens.slab((LEFT_KERB - PAVEMENT - 2, RIGHT_KERB + PAVEMENT + 2), ground, whole, PAVING)
    lens.slab((LEFT_KERB, RIGHT_KERB), ground, whole, ASPHALT)
    for z in range(int(lens.position) // 6 * 6, int(lens.position) + 120, 6):
        if not _in_junction(z, z + 3, scenario):
            lens.slab((-1.82, -1.68), ground, (z, z + 3), MARKING)
    for junction in scenario.junctions:
        line = junction.stop_line
        lens.slab((-60, 60), ground, (line + CROSSING[0], line + CROSSING[1]), ASPHALT)
        lens.slab((-1.75, RIGHT_KERB - 0.1), ground, (line, line + 0.4), MARKING)
        for stripe in range(7):
            left = LEFT_KERB + 0.4 + stripe
            for start in (line + 1.5, line + CROSSING[1] + 0.5):
                lens.slab((left, left + 0.5), ground, (start, start + 3), MARKING)


def roadside(scenario: Scenario, night: bool) -> Iterator[Prop]:
    rng = Random(3)
    for side, kerb in ((-1, LEFT_KERB), (1, RIGHT_KERB)):
        for z in range(0, LENGTH, 15):
            if not _in_junction(z, z + 14, scenario):
                front, height = kerb + side * (PAVEMENT + rng.uniform(1, 2)), rng.choice((7, 10, 10, 13))
                lit = [night and rng.random() < 0.3 for _ in range(40)]
                # Walls go behind everything that stands in front of their whole length.
                yield z + 60, partial(_house, x=front, z=z, height=height, paint=rng.choice(WALLS), lit=lit)
        for z in range(12 + 5 * side, LENGTH, 26):
            if not _in_junction(z - 8, z + 8, scenario):
                yield z, partial(_tree, x=kerb + side * 2.6, z=z)
        for z in range(25 + 9 * side, LENGTH, 44):
            if not _in_junction(z, z, scenario):
                yield z, partial(_street_lamp, x=kerb + side * 1.2, z=z, night=night)
    for place, label in scenario.signs:
        yield place, partial(_sign, z=place, label=label)


def pole(lens: Lens, x: float, z: float, height: float, radius: float = 0.06) -> None:
    lens.slab((x - radius, x + radius), (0, height), (z, z), STEEL)


def _in_junction(start: float, end: float, scenario: Scenario) -> bool:
    return any(start < item.stop_line + CROSSING[1] + 3 and end > item.stop_line + 1 for item in scenario.junctions)


def _house(lens: Lens, x: float, z: float, height: int, paint: Paint, lit: list[bool]) -> None:
    outward = 1 if x > 0 else -1
    lens.slab((x, x + outward * 14), (0, height), (z, z), paint)
    lens.slab((x, x), (0, height), (z, z + 14), [channel * (0.72 if x > 0 else 0.9) for channel in paint])
    if not -14 < z - lens.position < 110:
        return
    lights = iter(lit)
    for floor in range(1, height - 1, 3):
        ys = (floor + 0.2, floor + 1.8)
        for along in (1.4, 4.6, 7.8, 11.0):
            across = (x + outward * along, x + outward * (along + 1.4))
            for xs, zs in (((x, x), (z + along, z + along + 1.6)), (across, (z, z))):
                on = next(lights)
                lens.slab(xs, ys, zs, (105, 140, 160) if on else (105, 85, 68), glowing=on)


def _tree(lens: Lens, x: float, z: float) -> None:
    lens.slab((x - 0.13, x + 0.13), (0, 3.4), (z, z), (45, 62, 84))
    for right, up, radius, light in (
        (0.5, 3.9, 1.0, 0.8),
        (-0.6, 4.0, 1.0, 0.9),
        (0, 4.8, 1.1, 1),
        (-0.3, 4.6, 0.7, 1.15),
    ):
        lens.disc(x + right, up, z, radius, (52 * light, 108 * light, 72 * light))


def _street_lamp(lens: Lens, x: float, z: float, night: bool) -> None:
    tip = x - 1.3 * (1 if x > 0 else -1)
    pole(lens, x, z, 8)
    lens.slab((x, tip), (7.9, 8.02), (z, z), STEEL)
    if night and lens.sees(z):
        glow(lens.canvas, lens.project(tip, 7.8, z), 0.14 * lens.scale(z), (0.85, 0.93, 1), 3)


def _sign(lens: Lens, z: float, label: str) -> None:
    if lens.sees(z):
        pole(lens, RIGHT_KERB + 0.8, z, 2.4, 0.035)
        paste(lens.canvas, sign_face(label), lens.box(RIGHT_KERB + 0.8, 2.5, z, 0.8, 0.8))
