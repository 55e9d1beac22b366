"""The same number for the same object, frame after frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from traffic_perception.geometry import Box

LIFETIME = 1.0  # seconds unseen; outlasts the dark phase of a flashing light
MOST_MISSES = 120  # frames unseen, for cameras whose stamps stand still
REACH = 1.5  # box sizes from where the object was expected
SIZE_CHANGE = 1.7  # a further head must not inherit a nearer one's track

Place = tuple[tuple[float, float], float]  # centre and size


@dataclass
class Track:
    box: Box
    stamp: float
    velocity: tuple[float, float] = (0.0, 0.0)
    misses: int = 0

    def costs(self, places: list[Place], stamp: float) -> Iterator[tuple[float, int]]:
        """For each place that the object may have moved to, the cost and the index."""
        last, last_size, elapsed = self.box.center, self.box.size, stamp - self.stamp
        expected = (last[0] + self.velocity[0] * elapsed, last[1] + self.velocity[1] * elapsed)
        for index, (center, size) in enumerate(places):
            distance = min(math.dist(center, expected), math.dist(center, last)) / max(size, last_size)
            if distance < REACH and (growth := abs(math.log(size / last_size))) < math.log(SIZE_CHANGE):
                yield distance + growth, index

    def move(self, box: Box, stamp: float) -> None:
        if (elapsed := stamp - self.stamp) > 0:
            weight = min(elapsed / 0.15, 1)  # box jitter swamps the motion between close frames
            x, y = (
                speed + weight * ((new - old) / elapsed - speed)
                for speed, new, old in zip(self.velocity, box.center, self.box.center, strict=True)
            )
            self.velocity = (x, y)
        self.box, self.stamp, self.misses = box, stamp, 0


class Tracker:
    def __init__(self) -> None:
        self._tracks: dict[int, Track] = {}
        self._numbers = count(1)

    def __contains__(self, number: int) -> bool:
        return number in self._tracks

    def clear(self) -> None:
        """Forget every object. Their numbers are not used again."""
        self._tracks.clear()

    def update(self, boxes: list[Box], stamp: float) -> list[int]:
        """A track number for each box, the closest pairs matched first."""
        for number, track in list(self._tracks.items()):
            track.misses += 1
            if not abs(stamp - track.stamp) <= LIFETIME or track.misses > MOST_MISSES:
                del self._tracks[number]
        places = [(box.center, box.size) for box in boxes]
        pairs = [(*pair, number) for number, track in self._tracks.items() for pair in track.costs(places, stamp)]
        numbers = [0] * len(boxes)
        for _, index, number in sorted(pairs):
            if not numbers[index] and number not in numbers:
                numbers[index] = number
                self._tracks[number].move(boxes[index], stamp)
        for index, box in enumerate(boxes):
            if not numbers[index]:
                numbers[index] = next(self._numbers)
                self._tracks[numbers[index]] = Track(box, stamp)
        return numbers
