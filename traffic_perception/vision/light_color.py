"""The light colour model: which lamps of a head are lit."""

from collections.abc import Sequence
from dataclasses import dataclass

from traffic_perception.geometry import Image
from traffic_perception.results import LAMP_COLORS, Color, Lamp, Shape
from traffic_perception.settings import PerceptionSettings
from traffic_perception.vision.crop_model import CropModel, Ranking, ranked
from traffic_perception.vision.labels import LIGHT_KINDS, LIGHT_LABELS
from traffic_perception.vision.model import sigmoid, softmax

SHAPES = (Shape.CIRCLE, Shape.LEFT, Shape.STRAIGHT, Shape.RIGHT)  # in the order of the labels
LAMPS = [(color, shape) for color in LAMP_COLORS for shape in SHAPES]
LIT = 0.5
# Training shows the model more look-alikes than it meets in use, and a crop that someone cut out as a light is hardly
# ever one. These shift the logits of the kinds to suit.
PROPOSED_CROP, CHOSEN_CROP = (0.0, 0.0, 0.0, -0.5, -0.5, -1.5), (0.0, 0.0, 0.0, -1.0, -1.0, -4.0)
DOUBT = 0.25  # this much chance of red or yellow, against that of green, is too much to call a head green


@dataclass(frozen=True)
class LightReading:
    color: Color
    confidence: float
    lamps: tuple[Lamp, ...]
    top: Ranking

    @property
    def lit(self) -> float:
        """The chance that this is a lit vehicle head."""
        return sum(chance for kind, chance in self.top if kind in LIGHT_KINDS[:3])


class LightColorModel(CropModel):
    def __init__(self, settings: PerceptionSettings = PerceptionSettings()) -> None:
        super().__init__("light_color", settings)
        self.model.require_labels(LIGHT_LABELS)

    def read(self, crops: Sequence[Image], proposed: bool = False) -> list[LightReading]:
        """`proposed` crops come from the scene network; others from someone who takes them for lights."""
        logits = self.logits(crops)
        kinds, lamps = (
            softmax(logits[:, : len(LIGHT_KINDS)] + (PROPOSED_CROP if proposed else CHOSEN_CROP)),
            sigmoid(logits[:, len(LIGHT_KINDS) :]),
        )
        return [reading(ranked(LIGHT_KINDS, kind), lamp) for kind, lamp in zip(kinds, lamps.tolist(), strict=True)]


def reading(top: Ranking, lamp_chances: Sequence[float]) -> LightReading:
    kind, confidence = top[0]
    if kind == "green":
        stops = (item for item in top if item[0] in ("red", "yellow") and item[1] > DOUBT * top[0][1])
        kind, confidence = next(stops, top[0])
    color = Color[kind.upper()]
    if color not in LAMP_COLORS:
        return LightReading(color, confidence, (), top)
    chances = dict(zip(LAMPS, lamp_chances, strict=True))
    # The head's colour is always among its lamps, and no lamp is more restrictive than it.
    own = [chances[color, shape] for shape in SHAPES]
    likeliest = max(own)
    main = (color, SHAPES[own.index(likeliest)])
    lamps = [Lamp(*main, max(likeliest, confidence * likeliest / max(sum(own), 1e-9)))]
    lamps += [
        Lamp(*lamp, chance) for lamp, chance in chances.items() if chance > LIT and lamp != main and lamp[0] >= color
    ]
    return LightReading(color, confidence, tuple(lamps), top)
