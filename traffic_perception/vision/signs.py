"""The sign model, and the vote over a sign's frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from traffic_perception.geometry import Box, Floats, Image
from traffic_perception.results import Sign
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.crop_model import CropModel, Ranking, ranked
from traffic_perception.vision.labels import GTSRB
from traffic_perception.vision.model import softmax
from traffic_perception.vision.scene import Detection, SceneModel, merged, same_object
from traffic_perception.vision.tracking import Tracker

SETTLED, SETTLED_FRAMES = 0.9, 3
MEMORY = 0.85  # of earlier frames' votes; a sign grows clearer as it nears
STEADY = 0.5  # least IoU of a box with the one that had the second look
SURE_OF_NUMBER = 0.5  # a wrong limit is worse than none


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


@dataclass
class Ballot:
    votes: Floats
    reading: SignReading
    frames: int = 0

    @property
    def resting(self) -> bool:
        """A sign does not change, so one that is settled is read on only some frames."""
        return self.frames >= SETTLED_FRAMES and self.reading.confidence > SETTLED and self.frames % SETTLED_FRAMES > 0


@dataclass
class Look:
    """A second look, which serves for a few frames."""

    at: Box
    found: Detection | None
    uses: int = 0

    def moved_to(self, box: Box) -> Detection | None:
        x, y = (new - old for new, old in zip(box.center, self.at.center, strict=True))
        return self.found and replace(self.found, box=self.found.box.shifted(x, y))


class SignFollower:
    """Names the signs of a stream, each by a vote over the frames of its track."""

    def __init__(self, settings: PerceptionSettings, scene: SceneModel) -> None:
        self.model, self._scene = SignModel(settings), scene
        self.tracker = Tracker()
        self._most = settings.max_signs
        self._ballots: dict[int, Ballot] = {}
        self._looks: dict[int, Look] = {}

    def update(self, bgr: Image, detections: list[Detection], stamp: float) -> tuple[Sign, ...]:
        tracked = self._checked(bgr, detections[: self._most], stamp)
        ballots = self._ballots = {track: ballot for track, ballot in self._ballots.items() if track in self.tracker}
        due = [track for track in tracked if track not in ballots or not ballots[track].resting]
        logits = self.model.logits([self.model.cut(bgr, tracked[track].box) for track in due])
        for track, chances in zip(due, softmax(logits), strict=True):
            earlier = ballots.get(track)
            votes = tracked[track].box.size * chances + (MEMORY * earlier.votes if earlier else 0)
            ballots[track] = Ballot(votes, self.model.reading(votes / votes.sum()), earlier.frames if earlier else 0)
        signs = []
        for track, found in tracked.items():
            ballots[track].frames += 1
            if (read := ballots[track].reading).label != "not_a_sign":
                facts = (read.label, read.gtsrb_class, read.speed_limit, read.confidence, read.top)
                signs.append(Sign(found.box, found.score, *facts, track))
        return tuple(signs)

    def _checked(self, bgr: Image, detections: list[Detection], stamp: float) -> dict[int, Detection]:
        """What a second look leaves of them, by track."""
        tracks = self.tracker.update([found.box for found in detections], stamp)
        looks, self._looks, checked = self._looks, {}, {}
        for track, found in zip(tracks, detections, strict=True):
            look = looks.get(track)
            if look is None or look.uses >= SETTLED_FRAMES or look.at.iou(found.box) < STEADY:
                look = Look(found.box, self._scene.second_look(bgr, found))
            look.uses += 1
            self._looks[track] = look
            if (sign := look.moved_to(found.box)) and (box := sign.box.clipped(*bgr.shape[1::-1])).area:
                checked[replace(sign, box=box)] = track
        return {checked[sign]: sign for sign in merged([], checked, same_object)}
