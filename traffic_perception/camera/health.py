"""Whether a frame can show a light at all."""

import cv2
import numpy as np

from traffic_perception.geometry import Image
from traffic_perception.results import Health

THUMBNAIL = (240, 136)  # fine enough that the few lamps of a dark road still show
LEAST_CONTRAST = 40
LEAST_CHROMA = 5  # JPEG leaves this much colour in a grey picture
WHITE, MOSTLY = 245, 0.85


class HealthCheck:
    def __init__(self, detect_frozen: bool) -> None:
        self._detect_frozen = detect_frozen
        self._previous: Image | None = None

    def forget(self) -> None:
        self._previous = None

    def check(self, bgr: Image) -> Health:
        thumbnail = cv2.resize(bgr, THUMBNAIL, interpolation=cv2.INTER_LINEAR)
        previous, self._previous = self._previous, thumbnail
        blue, green, red = cv2.split(thumbnail)
        brightest, darkest = cv2.max(cv2.max(blue, green), red), cv2.min(cv2.min(blue, green), red)
        if np.count_nonzero(darkest >= WHITE) > MOSTLY * darkest.size:
            return Health.BLINDED
        if np.ptp(brightest) < LEAST_CONTRAST:
            return Health.COVERED
        if cv2.subtract(brightest, darkest).max() < LEAST_CHROMA:
            return Health.MONOCHROME
        if self._detect_frozen and previous is not None and np.array_equal(previous, thumbnail):
            return Health.FROZEN
        return Health.OK
