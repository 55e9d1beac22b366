"""The sign model, and the vote over a sign's frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from traffic_perception.geometry import Floats, Image
from traffic_perception.results import Sign
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.crop_model import CropModel, Ranking, ranked
from traffic_perception.vision.labels import GTSRB
from traffic_perception.vision.model import softmax
from traffic_perception.vision.scene import Detection
from traffic_perception.vision.tracking import Tracker

MEMORY = 0.85  # of earlier frames' votes; a sign grows clearer as it nears
SURE_OF_NUMBER = 0.6  # a wrong limit is worse than none


@dataclass(frozen=True)
class SignReading:
    label: str
    confidence: float
    top: Ranking

    @property
    def gtsrb_class(self) -> int | None:
        return GTSRB.index(self.label) if self.label in GTSRB else None

    @property
    def speed_limit(self) -> int | None:
        number = self.label.removeprefix("speed_limit_")
        return int(number) if number.isdecimal() and number != self.label else None


class SignModel(CropModel):
    def __init__(self, settings: PerceptionSettings = PerceptionSettings()) -> None:
        super().__init__("sign", settings)

    def read(self, crops: Sequence[Image], top: int = 5) -> list[SignReading]:
        return [self.reading(chances, top) for chances in softmax(self.logits(crops))]

    def reading(self, chances: Floats, top: int = 5) -> SignReading:
        ranking = ranked(self.model.labels, chances, top)
        label, confidence = ranking[0]
        if label.startswith("speed_limit") and confidence < SURE_OF_NUMBER:
            label, confidence = "other", 1 - confidence
        return SignReading(label, confidence, ranking)


class SignFollower:
    """Names the signs of a stream, each by a vote over the frames of its track."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self.model = SignModel(settings)
        self._most = settings.max_signs
        self.tracker = Tracker()
        self._votes: dict[int, Floats] = {}

    def update(self, bgr: Image, detections: list[Detection], stamp: float) -> tuple[Sign, ...]:
        detections = detections[: self._most]
        tracks = self.tracker.update([found.box for found in detections], stamp)
        self._votes = {track: votes for track, votes in self._votes.items() if track in self.tracker}
        frame_votes = softmax(self.model.logits([self.model.cut(bgr, found.box) for found in detections]))
        signs = []
        for found, track, chances in zip(detections, tracks, frame_votes, strict=True):
            votes = self._votes[track] = MEMORY * self._votes.get(track, 0) + found.box.size * chances
            read = self.model.reading(votes / votes.sum())
            if read.label != "not_a_sign":
                facts = (read.label, read.gtsrb_class, read.speed_limit, read.confidence, read.top)
                signs.append(Sign(found.box, found.score, *facts, track))
        return tuple(signs)
