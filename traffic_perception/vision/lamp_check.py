"""A witness with no weights: the hue of what glows in a head, and where in the housing it is."""

from dataclasses import dataclass

import cv2
import numpy as np

from traffic_perception.geometry import Image
from traffic_perception.results import LAMP_COLORS, Color, Lamp, Shape
from traffic_perception.vision.crop_model import ranked
from traffic_perception.vision.labels import COLORS
from traffic_perception.vision.light_color import LightReading

SIDE = 18
# OpenCV's hue runs from 0 to 179. Bands 0 to 2 are red, yellow and green; 3 is the blue of the sky.
BAND_OF_HUE = np.array([0, 1, 2, 3, 0])[np.digitize(np.arange(180), (11, 38, 99, 140))]
_RAMP = np.sin(np.linspace(0.25, np.pi - 0.25, SIDE, dtype=np.float32))
CENTRAL = np.outer(_RAMP**0.5, _RAMP**0.5)  # the rim of a box is often background
TALL = 1.7  # a box this much higher than wide shows a whole vertical housing
FAINT = 0.002  # less glow than this is no lamp
CLEAR_HUE, CLEAR_POSITION = 12.0, 0.45


@dataclass(frozen=True)
class LampEvidence:
    glow: tuple[float, float, float]  # red, yellow, green
    thirds: tuple[float, float, float] | None  # brightness from the top down, in a vertical housing

    @property
    def contradicts_green(self) -> bool:
        """Only clear evidence counts: tinted glass and bloom mislead both cues too often for a vote."""
        red, yellow, green = self.glow
        warm = red + yellow > max(CLEAR_HUE * green, FAINT)
        warm &= red > yellow or self.lacks_green  # housings are yellow too
        lit_on_top = self.thirds is not None and self.thirds[0] > self.thirds[2] + CLEAR_POSITION
        return warm or lit_on_top

    @property
    def lacks_green(self) -> bool:
        """All that can be asked of a head that has red or yellow lit as well."""
        return self.glow[2] < FAINT / 10

    def reading(self) -> LightReading:
        """The best guess of this check alone."""
        votes = np.array(self.glow, np.float32)
        if votes.sum() < FAINT / 20:
            return LightReading(Color.OFF, 1.0, (), (("off", 1.0),))
        if self.thirds:
            votes *= np.exp(4 * np.array(self.thirds))
        top = ranked(COLORS, votes / votes.sum())
        color = LAMP_COLORS[COLORS.index(top[0][0])]
        if color is Color.GREEN and self.contradicts_green:
            return LightReading(Color.UNKNOWN, 0.0, (), top)
        return LightReading(color, top[0][1], (Lamp(color, Shape.UNKNOWN, top[0][1]),), top)


def check_lamps(crop: Image) -> LampEvidence:
    hsv = cv2.cvtColor(cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR), cv2.COLOR_BGR2HSV)
    saturation, value = hsv[..., 1] / np.float32(255), hsv[..., 2] / np.float32(255)
    # Brighter than the rest of the head: a yellow housing is colourful, but does not glow.
    glow = saturation * value * np.maximum(value - 0.85 * value.mean(), 0) * CENTRAL
    red, yellow, green = (np.bincount(BAND_OF_HUE[hsv[..., 0].ravel()], glow.ravel(), 3)[:3] / glow.size).tolist()
    if crop.shape[0] < TALL * crop.shape[1]:
        return LampEvidence((red, yellow, green), None)
    lenses = value[:, SIDE // 3 : -SIDE // 3].reshape(3, SIDE // 3, -1)[:, 1:-1]
    top, middle, bottom = lenses.mean((1, 2)).tolist()
    return LampEvidence((red, yellow, green), (top, middle, bottom))
