"""The shipped models on the sample of real data. docs/models.md has the figures on the whole test splits."""

import json

import pytest

from traffic_perception.geometry import Box
from traffic_perception.training.drives import label_drive


@pytest.fixture
def figures(cli, sample, tmp_path):
    def evaluate(path):
        assert cli("evaluate", sample / path, "--report", "report").status == 0
        return json.loads((tmp_path / "report/metrics.json").read_text())["figures"]

    return evaluate


@pytest.mark.parametrize("name", ["night_01", "night_13"])
def test_night_drives(figures, name):
    measured = figures(f"drives/val/{name}.mp4")
    assert measured["false_green"] == 0
    assert measured["availability"] >= 0.95


def test_light_state(figures):
    assert figures("frames/bdd/val.json")["light_state"] >= 0.89


def test_light_colour(figures):
    measured = figures("light_crops/mit/test")
    assert measured["light_color"] >= 0.99
    assert measured["red_read_as_green"] == 0


def test_signs(figures):
    assert figures("sign_crops/gtsrb/Test.csv")["sign"] >= 0.98


def test_signs_in_frames(figures):
    measured = figures("frames/gtsdb/val.json")
    assert min(measured["sign_precision"], measured["sign_recall"]) >= 0.8


def test_the_lamp_check_alone(cli, sample):
    answers = cli("classify", "light", sample / "light_crops/mit/test", "--method", "hsv", "--jsonl", "-").lines
    pairs = [(answer["source"].split("/")[-2], answer["color"]) for answer in answers]
    assert sum(truth == color for truth, color in pairs) >= 0.9 * len(pairs) > 0
    assert ("red", "green") not in pairs


def test_a_drive_is_boxed_by_its_states(sample):
    frames = [frame for _, frame in label_drive(sample / "drives/val/night_01.mp4", every=10)]
    assert {frame.state for frame in frames} == {"green", "yellow", "red"}
    for frame in frames:
        (head,) = (item for item in frame.boxes if item.label == frame.state)
        assert head.box.intersection(Box(600, 80, 720, 200)), "the one vehicle head, at the right of the frame"
