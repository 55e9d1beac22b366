"""What the readers return."""

from dataclasses import dataclass
from pathlib import Path

from traffic_perception.geometry import Box


@dataclass(frozen=True)
class LabelledBox:
    kind: str  # light or sign
    box: Box
    label: str | None = None  # a light's lamps or a sign's name
    governs: bool | None = None


@dataclass(frozen=True)
class LabelledFrame:
    path: Path
    boxes: tuple[LabelledBox, ...]
    kinds: frozenset[str]  # what was looked for; other kinds may be in the picture, unboxed
    state: str | None = None
    night: bool | None = None


@dataclass(frozen=True)
class LabelledCrop:
    path: Path
    label: str
    box: Box | None = None  # the object, where the crop has a known margin
