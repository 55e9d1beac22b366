"""What a recording holds, in the order in which it happened."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from traffic_perception.geometry import Image
from traffic_perception.results import Decision, Region, Shape


@dataclass(frozen=True)
class InputOptions:
    topic: str | None = None
    fps: float | None = None
    stills: bool = False
    cameras: tuple[str, ...] = ("",)
    truth_topic: str | None = None
    reference_topic: str | None = None
    group: int | None = None  # of the reference
    direction: str = "straight"


@dataclass(frozen=True)
class Frame:
    source: str
    stamp: float
    load: Callable[[], Image]
    camera: str = ""
    topic: str = "/image"
    message: Any = None  # as the bag holds it


@dataclass(frozen=True)
class DirectionHint:
    direction: Shape


@dataclass(frozen=True)
class RegionHint:
    camera: str
    stamp: float
    regions: list[Region]


@dataclass(frozen=True)
class PublishedDecision:
    stamp: float
    decision: Decision


Event = Frame | DirectionHint | RegionHint | PublishedDecision
Marks = list[tuple[float, str | None]]  # stamps and states


@dataclass
class Recording:
    events: Iterator[Event]
    frame_count: int | None
    fps: float
    start: float | None = 0.0  # the first frame's stamp
    truth: Callable[[], Marks] = list
    reference: Callable[[], Marks] = list
    warnings: list[str] = field(default_factory=list)

    def frames(self) -> Iterator[Frame]:
        return (event for event in self.events if isinstance(event, Frame))
