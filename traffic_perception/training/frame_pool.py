"""A source's frames in memory, at the size that the scene network sees them."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random

from traffic_perception.datasets.labelled import LabelledBox, LabelledFrame
from traffic_perception.geometry import Image
from traffic_perception.training.recipe import Source
from traffic_perception.training.sources import frame_parts
from traffic_perception.vision.inputs import fit_frame
from traffic_perception.vision.labels import light_kind

# How often a box is the subject of a patch. Reds are scarce, and missing one costs most.
INTEREST = {"red": 2.2, "yellow": 1.5, "green": 1.0, "pedestrian": 0.6, "off": 0.15, "": 0.3}
DRAWS = 20  # per frame, before a source's next part takes its place


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    labels: LabelledFrame
    source: Source
    dark: bool


class FramePool:
    """Holds one part of a large source at a time."""

    def __init__(self, source: Source, rng: Random) -> None:
        self.source, self._rng = source, rng
        self._parts = frame_parts(source)
        self._counts: dict[int, Counter[str]] = {}
        self._load(rng.randrange(len(self._parts)))

    def frame(self) -> Frame:
        self._count_draw()
        return self._rng.choice(self._frames)

    def subject(self) -> tuple[Frame, LabelledBox] | None:
        self._count_draw()
        return self._rng.choices(self._subjects, cum_weights=self._interest)[0] if self._subjects else None

    def counts(self) -> Counter[str]:
        """Of the boxes in the parts held so far, by label."""
        return sum(self._counts.values(), Counter())

    def _count_draw(self) -> None:
        self._draws += 1
        if len(self._parts) > 1 and self._draws > DRAWS * len(self._frames):
            self._load((self._part + 1) % len(self._parts))

    def _load(self, part: int) -> None:
        self._part, self._draws = part, 0
        self._frames = [_fitted(*frame, self.source) for frame in self._parts[part]()]
        self._subjects = [(frame, box) for frame in self._frames for box in frame.labels.boxes]
        self._interest = list(accumulate(_interest(box, self.source) for _, box in self._subjects))
        self._counts[part] = Counter(box.label or box.kind for _, box in self._subjects)


def _interest(box: LabelledBox, source: Source) -> float:
    return 0.02 if source.faint and not box.label else INTEREST.get(light_kind(box.label or ""), 1.0)


def _fitted(image: Image, labels: LabelledFrame, source: Source) -> Frame:
    fitted = fit_frame(image)
    factors = fitted.shape[1] / image.shape[1], fitted.shape[0] / image.shape[0]
    boxes = tuple(replace(item, box=item.box.scaled(*factors)) for item in labels.boxes if item.box.area > 0)
    return Frame(fitted, replace(labels, boxes=boxes), source, bool(fitted[::16, ::16].mean() < 55))
