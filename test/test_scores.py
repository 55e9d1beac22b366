"""The figures, on cases small enough to work out on paper."""

import pytest
from timelines import head, seen

from traffic_perception.datasets.intervals import Interval, Timeline
from traffic_perception.evaluation.detection import Matches
from traffic_perception.evaluation.drive_score import DriveScore
from traffic_perception.evaluation.figures import Figures, calibration_error, per_class, wilson
from traffic_perception.geometry import Box
from traffic_perception.results import Color, Decision, Reason, Result, Shape

LETTERS = {"G": Color.GREEN, "R": Color.RED, "?": Color.UNKNOWN}


def score(decisions):
    """One letter per 0.1 s, against a second each of red, green, green and red, and then no label."""
    figures = Figures()
    drive = DriveScore(Timeline([Interval(0, 1, "red"), Interval(1, 3, "green"), Interval(3, 4, "red")]), figures)
    for index, letter in enumerate(decisions.replace(" ", "")):
        decision = Decision(LETTERS[letter], Color.GREEN, Reason.CONFIRMING, 0, Shape.STRAIGHT)
        drive.add(index / 10, Result(**vars(seen(0, head("green", size=40))), decision=decision), night=False)
    drive.finish()
    return figures


def test_a_drives_figures():
    figures = score("RRRRRRRRRG ???GGGG??G GGGG?GGGGG GGGRRRRRRR GGGGG")
    assert figures.rates["false_green"] == [2, 20]  # at 0.9 s and 3.2 s; 3.0 and 3.1 are in the grace
    assert figures.rates["availability"] == figures.rates["availability.32_to_64px"] == [12, 15]
    assert figures.samples == {
        "first_detection_px": [40],
        "time_to_green_s": [0.3],
        "interruptions_per_green": [2],
        "time_to_stop_s": [0.3],
    }
    assert figures.confusions["after_arbiter"] == {"red": {"red": 16, "green": 4}, "green": {"unknown": 6, "green": 14}}
    assert figures.downgrades == {"confirming": 22}


def test_average_precision():
    first, second, third, ignored, nothing = (Box(100 * index, 0, 100 * index + 10, 10) for index in range(5))
    matches = Matches(0.5)
    found = [(first, 0.9), (ignored, 0.85), (nothing, 0.8), (first, 0.75), (second, 0.7)]
    assert matches.add(found, [first, second, third], [ignored]) == [True, True, False]
    assert matches.average_precision() == pytest.approx((1 + 2 / 4) / 3)


def test_intervals_classes_and_calibration():
    assert wilson(0, 100) == pytest.approx((0, 0.037), abs=0.001)
    assert wilson(50, 100) == pytest.approx((0.404, 0.596), abs=0.001)
    assert per_class({"red": {"red": 3, "green": 1}, "green": {"green": 1}})["green"] == {
        "precision": 0.5,
        "recall": 1,
        "support": 1,
    }
    assert calibration_error([(0.9, True), (0.9, False), (0.5, True), (0.5, False)]) == pytest.approx(0.2)
