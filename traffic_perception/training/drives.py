"""Boxes for a video of one junction that has only its states."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from traffic_perception.datasets.intervals import read_intervals
from traffic_perception.datasets.labelled import LabelledBox, LabelledFrame
from traffic_perception.geometry import Image
from traffic_perception.pipeline import Perception
from traffic_perception.replay.inputs import open_input
from traffic_perception.results import Color, Light
from traffic_perception.settings import PerceptionSettings
from traffic_perception.training.pseudo_labels import FAINTEST
from traffic_perception.vision.labels import COLORS

CHANGE = 0.25  # seconds around a change of state, in which lamps fade and labels may be early or late
MAIN = 0.85  # least size against the largest head; a smaller one may be for pedestrians


def label_drive(video: Path, every: int) -> Iterator[tuple[Image, LabelledFrame]]:
    """The frames of a video, beside which lies its `start,end,state` CSV."""
    truth = read_intervals(video.with_suffix(".csv"))
    perception = Perception(PerceptionSettings(min_score=FAINTEST), signs=False)
    with open_input(video) as recording:
        for frame in islice(recording.frames(), 0, None, every):
            phase = truth.at(frame.stamp)
            if phase and phase.state in COLORS and phase.start + CHANGE < frame.stamp < phase.end - CHANGE:
                image = frame.load()
                boxes = _boxes(perception.observe(image, frame.stamp).lights, phase.state)
                if boxes:  # or the frame would teach that a missed head is none
                    yield image, LabelledFrame(video, boxes, frozenset(["light"]), phase.state)


def _boxes(lights: tuple[Light, ...], state: str) -> tuple[LabelledBox, ...]:
    """What defies the state is no head for us. Red and yellow count as one, since bloom makes them alike."""

    def agrees(light: Light) -> bool:
        return (light.scene_color is Color.GREEN) == (state == "green")

    heads = [light.box for light in lights if light.governs and agrees(light)]
    heads = [head for head in heads if head.size >= MAIN * max(other.size for other in heads)]
    others = [light for light in lights if heads and not any(map(light.box.intersection, heads))]
    return (
        *(LabelledBox("light", box, state, governs=True) for box in heads),
        *(LabelledBox("light", light.box, None if agrees(light) else "not_a_light") for light in others),
    )
