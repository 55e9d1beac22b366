"""One input's evaluation: what is asked, and what comes back."""

import base64
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2

from traffic_perception.evaluation.figures import Figures
from traffic_perception.geometry import Image
from traffic_perception.replay.events import InputOptions
from traffic_perception.settings import ArbiterSettings, PerceptionSettings

PICTURES = 24  # of each kind of failure, per input
PICTURE_WIDTH = 720


@dataclass(frozen=True)
class Job:
    path: Path
    name: str  # unique among the run's inputs, and fit for a file
    perception: PerceptionSettings = PerceptionSettings()
    arbiter: ArbiterSettings = ArbiterSettings()
    options: InputOptions = InputOptions()
    labels: Path | None = None
    recorded: bool = False
    export: Path | None = None


@dataclass
class Failure:
    kind: str
    where: str
    detail: str
    weight: float = 1.0  # for ranking; a drive's failures weigh their seconds
    picture: str = ""  # a base64 JPEG


Run = tuple[float, float, str]  # from, to, state


@dataclass
class Outcome:
    name: str
    path: str
    frames: int = 0
    scored: int = 0
    truth: str = ""  # where it came from
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    figures: Figures = field(default_factory=Figures)
    failures: list[Failure] = field(default_factory=list)
    tracks: dict[str, list[Run]] = field(default_factory=dict)  # the timeline
    curves: dict[str, list[tuple[float, float]]] = field(default_factory=dict)  # precision over recall

    def wants_picture(self, kind: str) -> bool:
        return sum(failure.kind == kind for failure in self.failures) < PICTURES

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Outcome":
        stored = json.loads(text)
        nested = {"figures": Figures(**stored["figures"]), "failures": [Failure(**item) for item in stored["failures"]]}
        return cls(**{**stored, **nested})


def thumbnail(bgr: Image) -> str:
    scale = min(PICTURE_WIDTH / bgr.shape[1], 1)
    size = (round(bgr.shape[1] * scale), max(round(bgr.shape[0] * scale), 1))
    jpeg = cv2.imencode(".jpg", cv2.resize(bgr, size, interpolation=cv2.INTER_AREA), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return base64.b64encode(jpeg.tobytes()).decode()
