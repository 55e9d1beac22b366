"""Evaluation on a data set's own labels: frames with boxes or states, and crops."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from traffic_perception.camera.files import read_image
from traffic_perception.datasets.crops import kind_of, read_crops
from traffic_perception.datasets.frames import read_frames
from traffic_perception.datasets.labelled import LabelledCrop, LabelledFrame
from traffic_perception.datasets.names import OTHER_WITH_NUMBER
from traffic_perception.drawing import overlay
from traffic_perception.errors import InputError
from traffic_perception.evaluation.detection import Matches
from traffic_perception.evaluation.drive_score import size_group
from traffic_perception.evaluation.drives import Progress
from traffic_perception.evaluation.figures import calibration_error
from traffic_perception.evaluation.outcome import PICTURES, Failure, Job, Outcome, thumbnail
from traffic_perception.geometry import Image
from traffic_perception.pipeline import Perception
from traffic_perception.results import LAMP_COLORS, Observation
from traffic_perception.vision.labels import COLORS, light_kind
from traffic_perception.vision.light_color import LightColorModel, LightReading
from traffic_perception.vision.signs import SignModel, SignReading

SMALLEST_LIGHT = 12  # pixels
LIGHT_IOU, SIGN_IOU = 0.3, 0.5  # at night a housing is invisible, so light boxes vary
COSTLY_SIGNS = ("stop", "yield", "no_entry")
Item = TypeVar("Item", LabelledFrame, LabelledCrop)


def evaluate_frames(job: Job, outcome: Outcome, progress: Progress) -> None:
    perception, score = Perception(job.perception), Score(outcome)
    assert perception.lights
    frames = read_frames(job.labels, job.path) if job.labels else read_frames(job.path)
    for frame, image in _loaded(frames, outcome, progress):
        perception.reset()
        seen = perception.observe(image, 0.0)
        outcome.scored += bool(frame.kinds or frame.state)
        groups = [] if frame.night is None else ["night" if frame.night else "day"]
        if frame.state:
            score.state(frame, image, seen, groups)
        if "light" in frame.kinds:
            score.light_boxes(frame, image, seen, groups, perception.lights.model)
        if "sign" in frame.kinds:
            score.sign_boxes(frame, seen)
    score.finish()


def evaluate_crops(job: Job, outcome: Outcome, progress: Progress) -> None:
    crops, score = read_crops(job.path), Score(outcome)
    model = LightColorModel(job.perception) if kind_of(crops) == "light" else SignModel(job.perception)
    for crop, image in _loaded(crops, outcome, progress):
        outcome.scored += 1
        where = f"{crop.path.parent.name}/{crop.path.name}"
        if isinstance(model, LightColorModel):
            score.light(crop.label, model.read([image])[0], image, where)
        else:
            score.sign(crop.label, model.read([image])[0], image, where)
    score.finish()


def _loaded(items: Sequence[Item], outcome: Outcome, progress: Progress) -> Iterator[tuple[Item, Image]]:
    outcome.truth = "its own labels"
    for item in items:
        progress(len(items))
        try:
            image = read_image(item.path)
        except (InputError, OSError) as error:
            outcome.errors.append(str(error))
            continue
        outcome.frames += 1
        yield item, image


class Score:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome, self._figures = outcome, outcome.figures
        self._boxes = {"light": Matches(LIGHT_IOU), "sign": Matches(SIGN_IOU)}
        self._named_signs = Matches(SIGN_IOU)
        self._pictured: dict[str, list[Failure]] = {}
        self._answers: dict[str, list[tuple[float, bool]]] = {}

    def state(self, frame: LabelledFrame, image: Image, seen: Observation, groups: list[str]) -> None:
        truth, answer = str(frame.state), seen.state.color.word
        if truth != "yellow":  # as the public figures that we compare with are defined
            self._figures.count("light_state", answer == truth, groups)
        if truth in ("red", "yellow"):
            self._figures.count("stop_frames_called_green", answer == "green")
        self._judge(
            "light_state", truth, answer, seen.state.confidence, frame.path.name, lambda: overlay(image, seen, None)
        )

    def light_boxes(
        self, frame: LabelledFrame, image: Image, seen: Observation, groups: list[str], model: LightColorModel
    ) -> None:
        heads = [item for item in frame.boxes if item.kind == "light" and item.box.area > 0]
        # A set that labels no colours at all boxes lit heads.
        colored = any(item.label for item in heads) or frame.state is not None or frame.night is not None
        lit = [item for item in heads if not colored or light_kind(item.label or "") in COLORS]
        wanted = [item for item in lit if item.box.size >= SMALLEST_LIGHT]
        found = [(light.box, light.score) for light in seen.lights if light.color in LAMP_COLORS]
        ignored = [item.box for item in heads if item not in wanted]
        for item, hit in zip(
            wanted, self._boxes["light"].add(found, [item.box for item in wanted], ignored), strict=True
        ):
            self._figures.count("light_recall", hit, [*groups, size_group(item.box.size)])
            if item.label and (crop := image[item.box.slices()]).size:
                self.light(item.label, model.read([crop])[0], crop, frame.path.name)

    def sign_boxes(self, frame: LabelledFrame, seen: Observation) -> None:
        signs = [item for item in frame.boxes if item.kind == "sign"]
        labels = {item.label for item in signs}
        # Signs beyond GTSRB's are seldom labelled, so they count only where they are.
        found = [sign for sign in seen.signs if sign.gtsrb_class is not None or sign.label in labels or None in labels]
        self._boxes["sign"].add([(sign.box, sign.score) for sign in found], [item.box for item in signs])
        for label in set() if None in labels else labels | {sign.label for sign in found}:
            named = [(sign.box, sign.score) for sign in found if sign.label == label]
            for hit in self._named_signs.add(named, [item.box for item in signs if item.label == label]):
                self._figures.count("sign_recall", hit)

    def light(self, lamps: str, read: LightReading, crop: Image, where: str) -> None:
        truth, answer = light_kind(lamps), read.color.word
        self._figures.count("light_color", answer == truth)
        if truth in ("red", "yellow"):
            self._figures.count(f"{truth}_read_as_green", answer == "green")
        if "_" in lamps and truth in COLORS:
            self._figures.count("arrows", {lamp.word for lamp in read.lamps} == set(lamps.split("+")))
        self._judge("light_color", truth, answer, read.confidence, where, lambda: crop)

    def sign(self, label: str, read: SignReading, crop: Image, where: str) -> None:
        truth = "other" if label == OTHER_WITH_NUMBER else label
        self._figures.count("sign", read.label == truth, [truth] if truth in COSTLY_SIGNS else [])
        if label.startswith("speed_limit"):
            self._figures.count("speed_limit_right", read.label == truth)
        if label.startswith("speed_limit") or label == OTHER_WITH_NUMBER:
            self._figures.count("speed_limit_wrong", read.speed_limit is not None and read.label != truth)
        self._judge("sign", truth, read.label, read.confidence, where, lambda: crop)

    def finish(self) -> None:
        for kind, matches in self._boxes.items():
            if (average := matches.average_precision()) is not None:
                self._figures.values[f"{kind}_ap"] = average
                curve = matches.curve()
                self._outcome.curves[f"{kind} boxes"] = curve[:: max(len(curve) // 100, 1)] + curve[-1:]
        right, found = self._named_signs.precision
        if found:
            self._figures.count("sign_precision", right, of=found)
        for name, answers in self._answers.items():
            self._figures.values[f"{name}_calibration_error"] = calibration_error(answers)

    def _judge(
        self, name: str, truth: str, answer: str, confidence: float, where: str, draw: Callable[[], Image]
    ) -> None:
        self._figures.confuse(name, truth, answer)
        self._answers.setdefault(name, []).append((confidence, answer == truth))
        if answer != truth:
            grave = (answer == "green" and truth in ("red", "yellow")) or truth in COSTLY_SIGNS
            kind = f"{truth} called {answer}" if grave else f"wrong {name.replace('_', ' ')}"
            failure = Failure(kind, where, f"{truth}, but we said {answer} ({confidence:.0%})", confidence + 10 * grave)
            self._outcome.failures.append(failure)
            # Pictures are kept for the surest mistakes.
            pictured = sorted([*self._pictured.get(kind, []), failure], key=lambda item: -item.weight)
            if len(pictured) > PICTURES:
                pictured.pop().picture = ""
            if any(item is failure for item in pictured):
                failure.picture = thumbnail(draw())
            self._pictured[kind] = pictured
