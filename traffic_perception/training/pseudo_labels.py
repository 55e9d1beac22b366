"""Boxes from the shipped models, where frames lack them."""

from dataclasses import replace

from traffic_perception.datasets.labelled import LabelledBox, LabelledFrame
from traffic_perception.geometry import Box, Image
from traffic_perception.pipeline import Perception
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.labels import COLORS, LIGHT_KINDS
from traffic_perception.vision.light_color import LightColorModel
from traffic_perception.vision.model import softmax

FAINTEST = 0.15  # least score of a place that might hold a light
SURE_SCORE, SURE_SIGN, SURE_READING = 0.6, 0.45, 0.9
# On BDD100K's validation frames, readings this sure of a vouched-for box agree with 98% of the labels.
SURE_OF_KIND, LEGIBLE = 0.75, 7  # a chance, and pixels
# Shares of the largest lit head's size. On BDD100K's training frames, each rule holds for 8 or 9 heads in 10.
GOVERNS, FURTHER = 0.85, 0.6
SMALL = 0.03  # of the frame's height


class Labeller:
    def __init__(self) -> None:
        self._by_state = Perception(signs=False)
        self._searching = Perception(PerceptionSettings(min_score=FAINTEST))

    def label(self, frame: LabelledFrame, image: Image) -> LabelledFrame:
        if frame.kinds:
            return self._with_more_signs(frame, image)
        return self._with_state(frame, image) if frame.state else self._unlabelled(frame, image)

    def _with_more_signs(self, frame: LabelledFrame, image: Image) -> LabelledFrame:
        """Or a set that boxes only GTSRB's classes would teach that no other sign is one."""
        self._searching.reset()
        more = tuple(
            LabelledBox("sign", sign.box, sign.label)
            for sign in self._searching.observe(image, 0.0).signs
            if sign.gtsrb_class is None and sign.score > SURE_SIGN and sign.confidence > SURE_READING
            if not any(sign.box.iou(item.box) > 0.1 for item in frame.boxes)
        )
        return replace(frame, boxes=frame.boxes + more)

    def _with_state(self, frame: LabelledFrame, image: Image) -> LabelledFrame:
        """The governing heads take the frame's state."""
        self._by_state.reset()
        lights = () if frame.state == "none" else self._by_state.observe(image, 0.0).lights
        boxes = tuple(LabelledBox("light", light.box, frame.state if light.governs else None) for light in lights)
        # If its light was missed, the frame must not teach that there is none.
        known = frame.state == "none" or any(box.label for box in boxes)
        return replace(frame, boxes=boxes, kinds=frozenset(["light"] if known else []))

    def _unlabelled(self, frame: LabelledFrame, image: Image) -> LabelledFrame:
        """Where both networks are sure, their word counts. A box without a label is neither taught nor forbidden."""
        assert self._searching.lights
        model = self._searching.lights.model
        found = self._searching.scene.detect(image).lights
        boxes = []
        for item, read in zip(found, model.read([model.cut(image, item.box) for item in found], True), strict=True):
            word, sure = read.color.word, read.confidence > SURE_READING
            if (word != "green" and _on_the_road(item.box, len(image))) or (sure and word == "not_a_light"):
                continue
            sure &= word not in COLORS or (item.score > SURE_SCORE and item.color is read.color)
            boxes.append(LabelledBox("light", item.box, word if sure else None))
        return replace(frame, boxes=tuple(boxes), kinds=frozenset(["light"]))


def read_boxes(model: LightColorModel, image: Image, boxes: list[Box]) -> list[LabelledBox]:
    """What is lit in boxes that are known to be lights, and which of them govern."""
    kinds = [_kind(model, image, box) if box.size >= LEGIBLE else None for box in boxes]
    largest = max((box.size for box, kind in zip(boxes, kinds, strict=True) if kind in COLORS), default=0)

    def governs(box: Box) -> bool | None:
        if box.size < min(FURTHER * largest, SMALL * len(image)):
            return False
        return box.size >= GOVERNS * largest or None

    return [
        LabelledBox("light", box, kind, governs(box) if kind in COLORS else None)
        for box, kind in zip(boxes, kinds, strict=True)
    ]


def _kind(model: LightColorModel, image: Image, box: Box) -> str | None:
    crops = [image[box.padded(margin).slices()][:, ::mirror] for margin in (0.05, 0.25) for mirror in (1, -1)]
    chances = softmax(model.logits(crops)[:, : LIGHT_KINDS.index("not_a_light")].mean(0))
    return LIGHT_KINDS[chances.argmax()] if chances.max() > SURE_OF_KIND else None


def _on_the_road(box: Box, height: int) -> bool:
    """Through a level dashcam, a head hangs above the horizon, and the further above the larger it looks."""
    return box.center[1] + 3 * min(box.size, 0.08 * height) > 0.72 * height
