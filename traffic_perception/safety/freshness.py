"""Whether evidence is recent, by its stamp and by a steady clock."""

import math

from traffic_perception.results import Reason
from traffic_perception.settings import ArbiterSettings

TICK = 1e-6  # stamps as floats are no finer, so 0.15 s must not fail on rounding
OTHER_CLOCK = 3600.0  # seconds of offset that no latency explains


def stamp_fault(stamp: float, previous: float | None, now: float, settings: ArbiterSettings) -> Reason | None:
    """Why a stamp cannot confirm anything, if it cannot."""
    age = now - stamp
    if stamp == 0 and (now != 0 or previous == 0):  # a recording may start at zero, together with its clock
        return Reason.ZERO_STAMP if previous is None or previous == 0 else Reason.BACKWARD_STAMP
    if now == 0 and age < -settings.max_future:
        return Reason.CLOCK_MISSING
    if not abs(age) < OTHER_CLOCK:
        return Reason.CLOCK_MISMATCH
    if age < -settings.max_future - TICK:
        return Reason.FUTURE_STAMP
    if previous is not None and stamp <= previous:
        return Reason.REPEATED_STAMP if stamp == previous else Reason.BACKWARD_STAMP
    return Reason.STALE if age > settings.max_age + TICK else None


class Moment:
    """When a frame was taken, and when it arrived."""

    def __init__(self, stamp: float = -math.inf, steady: float = -math.inf) -> None:
        self.stamp, self.steady = stamp, steady

    def fresh(self, now: float, steady: float, settings: ArbiterSettings) -> bool:
        on_time = -settings.max_future - TICK <= now - self.stamp <= settings.max_age + TICK
        return on_time and steady - self.steady <= settings.max_silence + TICK
