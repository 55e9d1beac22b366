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

SETTLED, SETTLED_READINGS = 0.9, 3
TURNS = 3  # frames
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
class FollowedSign:
    looked_at: Box
    look: Detection | None  # what the second look found there
    votes: Floats | float = 0.0
    reading: SignReading | None = None
    readings: int = 0

    @property
    def settled(self) -> bool:
        return self.reading is not None and self.readings >= SETTLED_READINGS and self.reading.confidence > SETTLED

    def moved_to(self, box: Box) -> Detection | None:
        x, y = (new - old for new, old in zip(box.center, self.looked_at.center, strict=True))
        return self.look and replace(self.look, box=self.look.box.shifted(x, y))


class SignFollower:
    """Names the signs of a stream, each by a vote over the frames of its track."""

    def __init__(self, settings: PerceptionSettings, scene: SceneModel) -> None:
        self.model, self._scene = SignModel(settings), scene
        self.tracker = Tracker()
        self._most = settings.max_signs
        self._followed: dict[int, FollowedSign] = {}
        self._frames = 0

    def update(self, bgr: Image, detections: list[Detection], stamp: float) -> tuple[Sign, ...]:
        self._frames += 1
        tracked = self._checked(bgr, detections[: self._most], stamp)
        due = [track for track in tracked if self._turn_of(track) or not self._followed[track].settled]
        logits = self.model.logits([self.model.cut(bgr, tracked[track].box) for track in due])
        for track, chances in zip(due, softmax(logits), strict=True):
            sign = self._followed[track]
            votes = sign.votes = tracked[track].box.size * chances + MEMORY * sign.votes
            sign.reading, sign.readings = self.model.reading(votes / votes.sum()), sign.readings + 1
        return tuple(
            Sign(
                found.box, found.score, read.label, read.gtsrb_class, read.speed_limit, read.confidence, read.top, track
            )
            for track, found in tracked.items()
            if (read := self._followed[track].reading) and read.label != "not_a_sign"
        )

    def _turn_of(self, track: int) -> bool:
        """A sign does not change, so signs take turns at being looked at and read again."""
        return (self._frames + track) % TURNS == 0

    def _needs_a_look(self, track: int, box: Box) -> bool:
        sign = self._followed.get(track)
        return sign is None or self._turn_of(track) or sign.looked_at.iou(box) < STEADY

    def _checked(self, bgr: Image, detections: list[Detection], stamp: float) -> dict[int, Detection]:
        """What a second look leaves of them, by track."""
        tracks = self.tracker.update([found.box for found in detections], stamp)
        self._followed = {track: sign for track, sign in self._followed.items() if track in self.tracker}
        tracked = dict(zip(tracks, detections, strict=True))
        due = {track: found for track, found in tracked.items() if self._needs_a_look(track, found.box)}
        for (track, found), look in zip(due.items(), self._scene.second_look(bgr, list(due.values())), strict=True):
            sign = self._followed.setdefault(track, FollowedSign(found.box, look))
            sign.looked_at, sign.look = found.box, look
        checked = {}
        for track, found in tracked.items():
            moved = self._followed[track].moved_to(found.box)
            if moved and (box := moved.box.clipped(*bgr.shape[1::-1])).area:
                checked[replace(moved, box=box)] = track
        return {checked[sign]: sign for sign in merged([], checked, same_object)}
