"""A car that obeys decisions the way that a planner should. Like a planner, it knows where the stop lines are."""

import math
from dataclasses import dataclass

from traffic_perception.results import Color, Decision

CRUISE = 10.0  # m/s
ACCELERATION, GENTLE_BRAKING, HARD_BRAKING = 2.5, 2.5, 6.0  # m/s²
SHORT_OF_LINE = 1.5  # m


@dataclass
class Vehicle:
    position: float = 0.0
    speed: float = 8.0
    braking: bool = False  # for a light; only green lets go of this

    def drive(self, decision: Decision | None, now: float, stop_line: float, elapsed: float) -> None:
        color = decision.color if decision and now <= decision.valid_until else Color.UNKNOWN
        room = stop_line - self.position
        allowed = math.sqrt(2 * GENTLE_BRAKING * max(room - SHORT_OF_LINE, 0))
        can_stop = self.speed**2 <= 2 * HARD_BRAKING * room
        if color is Color.GREEN or not can_stop:
            self.braking = False
        elif color is not Color.NONE and allowed <= self.speed:
            self.braking = True
        target = min(CRUISE, allowed) if self.braking else CRUISE
        self.speed += min(max(target - self.speed, -HARD_BRAKING * elapsed), ACCELERATION * elapsed)
        self.position += self.speed * elapsed
