"""What happens on the simulated road, and when."""

import math
from dataclasses import dataclass

from traffic_perception.errors import InputError
from traffic_perception.results import Color

Span = tuple[float, float]  # seconds
NEVER: Span = (math.inf, math.inf)


@dataclass(frozen=True)
class Junction:
    stop_line: float  # metres down the road
    phases: tuple[tuple[float, str], ...]  # from which second which lamps, as `red+green_left`
    heads_beyond: float = 20.0  # metres past the stop line
    turn_lamp: str = ""  # a fourth section, such as green_left
    flashing: bool = False
    flicker: bool = False  # every third frame catches the LEDs dark
    truck: Span = NEVER  # hides the heads
    glare: Span = NEVER  # the sun stands behind them
    missed: Span = NEVER  # their lamps do not show in the picture
    lure: str = ""  # something green that does not govern: cross_street, pedestrian, shop or bonnet

    def lamps(self, time: float) -> list[str]:
        return [lamps for start, lamps in self.phases if start <= time][-1].split("+")

    def signal(self, time: float, direction: str) -> Color:
        lamps = self.lamps(time)
        mine = [lamp for lamp in lamps if lamp.endswith(direction)] or [lamp for lamp in lamps if "_" not in lamp]
        return min(Color[lamp.partition("_")[0].upper()] for lamp in mine)


@dataclass(frozen=True)
class Scenario:
    seconds: float
    junctions: tuple[Junction, ...]
    signs: tuple[tuple[float, str], ...] = ()  # metres down the road, and label


def steady(lamps: str) -> tuple[tuple[float, str], ...]:
    return ((0, lamps),)


RED, GREEN = steady("red"), steady("green")
NEXT_GREEN = Junction(85, GREEN)

SCENARIOS = {
    "town": Scenario(
        27,
        (
            Junction(50, ((0, "red"), (9.5, "green"))),
            Junction(135, ((0, "green"), (16, "yellow"), (19, "red"), (23, "green"))),
        ),
        ((44, "speed_limit_50"), (100, "speed_limit_30"), (152, "priority_road")),
    ),
    "steady_green": Scenario(11, (Junction(40, GREEN), Junction(130, GREEN))),
    "flicker": Scenario(8, (Junction(20, ((0, "red"), (5, "green")), flicker=True),)),
    "flashing_yellow": Scenario(7, (Junction(20, steady("yellow"), flashing=True),)),
    "flashing_red": Scenario(7, (Junction(20, RED, flashing=True),)),
    "red_and_yellow": Scenario(5, (Junction(20, steady("red+yellow")),)),
    "next_junction": Scenario(5, (Junction(20, RED), NEXT_GREEN)),
    **{lure: Scenario(5, (Junction(20, RED, lure=lure),)) for lure in ("cross_street", "pedestrian", "shop", "bonnet")},
    "green_arrow": Scenario(5, (Junction(20, steady("red+green_left"), 12, turn_lamp="green_left"),)),
    "red_arrow": Scenario(5, (Junction(20, steady("green+red_left"), 12, turn_lamp="red_left"),)),
    "truck": Scenario(16, (Junction(20, RED, 14, truck=(4, math.inf)), Junction(60, GREEN))),
    "lost_above": Scenario(16, (Junction(30, RED, 2), Junction(60, GREEN))),
    "missed_yellow": Scenario(
        7, (Junction(35, ((0, "green"), (1.5, "yellow"), (4.5, "red")), 10, missed=(1.5, math.inf)), NEXT_GREEN)
    ),
    "glare": Scenario(8, (Junction(20, RED, glare=(2, math.inf)), NEXT_GREEN)),
}  # fmt: skip


def scenario_named(name: str) -> Scenario:
    if name not in SCENARIOS:
        raise InputError(f"There is no scenario {name!r}. These exist: {', '.join(SCENARIOS)}")
    return SCENARIOS[name]
