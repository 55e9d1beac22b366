from dataclasses import replace

import numpy as np
import pytest

from traffic_perception.geometry import Box
from traffic_perception.pipeline import Perception
from traffic_perception.sim.sign_faces import sign_face
from traffic_perception.sim.sprites import paste
from traffic_perception.vision.scene import Detection
from traffic_perception.vision.signs import SignModel
from traffic_perception.vision.tracking import Tracker

BOX = Box(30, 30, 80, 80)


def picture(face):
    frame = np.full((110, 110, 3), (150, 130, 110), np.uint8)
    paste(frame, sign_face(face), BOX)
    return frame


@pytest.mark.parametrize("margin", [0, 0.2])
def test_every_limit_is_read_with_its_number_tight_or_loose(margin):
    limits = list(range(5, 135, 5))
    readings = SignModel().read([picture(f"speed_limit_{limit}")[BOX.padded(margin).slices()] for limit in limits])
    assert [reading.speed_limit for reading in readings] == limits


@pytest.mark.parametrize("face", ["end_of_speed_limit_60", "minimum_60", "load_30t", "load_4.5m"])
def test_other_numbers_are_no_limits(face):
    assert SignModel().read([picture(face)[BOX.slices()]])[0].speed_limit is None


def test_a_label_is_voted_over_the_track():
    follower, found = Perception().signs, [Detection(BOX, 0.9, (0, 0, 0), 0)]
    faces = ["speed_limit_50"] * 3 + ["speed_limit_80"] + ["speed_limit_50"] * 3 + ["speed_limit_80"] * 15
    signs = [follower.update(picture(face), found, index / 10)[0] for index, face in enumerate(faces)]
    assert [sign.speed_limit for sign in signs[:7]] == [50] * 7
    assert (signs[-1].speed_limit, {sign.track for sign in signs}) == (80, {1})


def test_a_second_look_mends_a_small_signs_box_and_drops_a_phantom():
    frame, truth = np.full((1080, 1920, 3), (150, 130, 110), np.uint8), Box.around(900, 400, 36, 36)
    paste(frame, sign_face("speed_limit_50"), truth)
    loose, phantom = (Detection(box, 0.3, (0, 0, 0), 0) for box in (truth.padded(0.2).shifted(9, 7), BOX))
    follower = Perception().signs
    for step in range(5):
        moved = replace(loose, box=loose.box.shifted(4 * step, 0))
        (sign,) = follower.update(np.roll(frame, 4 * step, 1), [moved, phantom], step / 30)
        assert sign.box.iou(truth.shifted(4 * step, 0)) > 0.7 > loose.box.iou(truth)


def test_tracks_follow_motion_and_gaps_but_not_to_a_smaller_object():
    tracker = Tracker()
    for step in (*range(10), 14):
        moving, standing = Box.around(100 + 25 * step, 100, 20, 20), Box.around(300, 200, 20, 20)
        assert tracker.update([moving, standing], step / 10) == [1, 2]
    assert tracker.update([Box.around(300, 200, 8, 8)], 1.5) == [3]
    assert tracker.update([standing], 3.0) == [4]
