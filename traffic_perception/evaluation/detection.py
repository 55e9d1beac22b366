"""Average precision of boxes."""

from collections.abc import Sequence

import numpy as np

from traffic_perception.geometry import Box


class Matches:
    def __init__(self, least_iou: float) -> None:
        self._least_iou = least_iou
        self._hits: list[tuple[float, bool]] = []
        self._wanted = 0

    def add(self, found: Sequence[tuple[Box, float]], wanted: Sequence[Box], ignored: Sequence[Box] = ()) -> list[bool]:
        """Match a frame's scored boxes, the best first, and return which wanted boxes were found."""
        matched = [False] * len(wanted)
        self._wanted += len(wanted)
        for box, score in sorted(found, key=lambda item: -item[1]):
            overlaps = ((box.iou(other), index) for index, other in enumerate(wanted) if not matched[index])
            overlap, index = max(overlaps, default=(0.0, 0))
            if overlap >= self._least_iou:
                matched[index] = True
                self._hits.append((score, True))
            elif not any(box.iou(other) >= self._least_iou for other in ignored):
                self._hits.append((score, False))
        return matched

    @property
    def precision(self) -> tuple[int, int]:
        return sum(hit for _, hit in self._hits), len(self._hits)

    def curve(self) -> list[tuple[float, float]]:
        """Recall and precision at each true box, the precision being the best at that recall or beyond."""
        hits = np.array([hit for _, hit in sorted(self._hits, key=lambda item: -item[0])], bool)
        found = hits.cumsum()
        precision = np.maximum.accumulate((found / np.arange(1, len(hits) + 1))[::-1])[::-1]
        return list(zip((found[hits] / max(self._wanted, 1)).tolist(), precision[hits].tolist(), strict=True))

    def average_precision(self) -> float | None:
        return sum(precision for _, precision in self.curve()) / self._wanted if self._wanted else None
