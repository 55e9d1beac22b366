"""The shipped models and the arbiter together, on drawn frames."""

import cv2
import numpy as np
import pytest
from pictures import film, street

from traffic_perception.errors import InputError
from traffic_perception.geometry import Box
from traffic_perception.pipeline import Pipeline
from traffic_perception.results import Color, Reason, Region
from traffic_perception.settings import PerceptionSettings
from traffic_perception.sim.heads import HeadStyle, draw_head

OVERHEAD = Box(450, 100, 510, 200)  # a region around the head over the lane


def decide(frames, pipeline=None, regions=None):
    pipeline, results = pipeline or Pipeline(), []
    for index, frame in enumerate(frames):
        if regions is not None:
            pipeline.cameras[""].expect(regions, index / 10)
        results.append(pipeline.process(frame, index / 10))
    return results


def colors(results):
    return [result.decision.color.word for result in results]


def test_a_whole_cycle():
    results = decide(film(("red", 4), ("green", 4), ("yellow", 2)))
    assert colors(results) == ["red"] * 4 + ["unknown"] * 2 + ["green"] * 2 + ["yellow"] * 2
    assert len({frozenset(light.track for light in result.lights if light.governs) for result in results}) == 1
    assert {(sign.label, sign.speed_limit, sign.gtsrb_class, len(sign.top)) for sign in results[-1].signs} == {
        ("speed_limit_50", 50, 2, 5)
    }


@pytest.mark.parametrize("size", [(640, 360), (1280, 720), (1920, 1080), (3840, 2160), (1024, 768)])
def test_boxes_are_in_the_cameras_pixels(size):
    result = Pipeline().process(cv2.resize(street("red"), size), 0.0)
    wanted = Box.around(480, 148, 18, 49).scaled(size[0] / 960, size[1] / 540)
    assert max(light.box.iou(wanted) for light in result.lights) > 0.5


def test_green_is_earned_again_when_the_resolution_changes():
    frames = film(("green", 12))
    results = decide(frames[:5] + [cv2.resize(frame, (1280, 720)) for frame in frames[5:]])
    assert colors(results)[4:8] == ["green", "unknown", "unknown", "green"]


def foliage(seed):
    rng = np.random.default_rng(seed)
    picture = np.full((540, 960, 3), (20, 40, 20), np.uint8)
    for x, y, radius, light in np.random.default_rng(0).uniform((0, 0, 2, 0.2), (960, 540, 12, 1), (3000, 4)):
        cv2.circle(picture, (int(x), int(y)), int(radius), (70 * light, 220 * light, 110 * light), -1)
    return cv2.add(picture, rng.integers(0, 4, picture.shape, np.uint8))


@pytest.mark.parametrize(
    "picture",
    [
        lambda index: np.random.default_rng(index).integers(0, 256, (540, 960, 3), np.uint8),
        foliage,
        lambda index: np.full((540, 960, 3), index, np.uint8),
        lambda index: street("green", index % 2)[..., [1, 1, 1]].copy(),
        lambda index: cv2.convertScaleAbs(street("green", index % 2), alpha=5),
        lambda index: street("green"),
        lambda index: np.full((8, 8, 3), 90, np.uint8),
        lambda index: street("green", index % 2)[:8],
    ],
    ids=["noise", "foliage", "black", "monochrome", "blinded", "frozen", "tiny", "a strip"],
)
def test_these_never_give_green(picture):
    assert "green" not in colors(decide(map(picture, range(8))))


@pytest.mark.parametrize(
    "frame", [None, np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3)), np.zeros((1, 4, 3), np.uint8)]
)
def test_a_bad_frame_raises_and_ends_green(frame):
    pipeline = Pipeline()
    assert colors(decide(film(("green", 4)), pipeline))[-1] == "green"
    with pytest.raises(InputError, match=r"uint8 BGR|4x1"):
        pipeline.process(frame, 0.4)
    assert pipeline.arbiter.decide(0.4).reason is Reason.BAD_FRAME


def test_a_late_frame_is_stale():
    assert Pipeline().process(street("green"), 10.0, now=10.5).decision.reason is Reason.STALE


def test_a_frame_full_of_greens_cannot_crowd_out_a_red():
    frames = [frame.copy() for frame in film(("red", 5))]
    for frame in frames:
        for x in (*range(40, 400, 45), *range(660, 940, 45)):
            draw_head(frame, Box.around(x, 60, 20, 56), ["green"], HeadStyle())
    results = decide(frames, Pipeline(PerceptionSettings(max_lights=4)))
    assert all(len(result.lights) <= 4 and Color.RED in {light.color for light in result.lights} for result in results)
    assert "green" not in colors(results)


@pytest.mark.parametrize("height", [150, 220, 330, 460])
@pytest.mark.parametrize(("near", "far"), [("red", "green"), ("green", "red")])
def test_a_head_that_fills_the_frame_governs(height, near, far):
    frames = [frame.copy() for frame in film((far, 4))]
    for frame in frames:
        draw_head(frame, Box.around(200, 250, height * 0.36, height), [near], HeadStyle())
    assert colors(decide(frames))[-1] == near


@pytest.mark.parametrize("lit", [["red", "green"], ["yellow", "green"], ["red", "yellow", "green"]])
@pytest.mark.parametrize("height", [30, 60, 120])
def test_a_faulty_head_that_shows_green_beside_a_stop_is_not_green(lit, height):
    frames = [frame.copy() for frame in film(("off", 5))]
    for frame in frames:
        draw_head(frame, Box.around(300, 150, height * 0.36, height), lit, HeadStyle())
    assert set(colors(decide(frames))) <= {"red", "yellow"}


def test_scene_scale_sees_further():
    frame = np.full((2160, 3840, 3), (200, 170, 140), np.uint8)
    draw_head(frame, Box.around(1900, 900, 7, 20), ["red"], HeadStyle())
    near, far = (Pipeline(PerceptionSettings(scene_scale=scale)).process(frame, 0.0) for scale in (0.5, 3))
    assert (near.state.color, far.state.color) == (Color.NONE, Color.RED)


def test_only_heads_inside_regions_govern():
    frames = [frame.copy() for frame in film(("green", 5))]
    for frame in frames:
        draw_head(frame, Box.around(300, 150, 20, 56), ["red"], HeadStyle())
    assert colors(decide(frames))[-1] != "green"
    assert colors(decide(frames, regions=[Region(OVERHEAD)]))[-1] == "green"
    assert colors(decide(frames, regions=[Region(Box(270, 100, 330, 200))]))[-1] == "red"


def test_a_distant_light_is_read_at_full_resolution():
    frames = [np.full((2160, 3840, 3), (200, 170, 140), np.uint8) for _ in range(4)]
    for index, frame in enumerate(frames):
        frame[1200:] = 70 + index
        draw_head(frame, Box.around(1900, 900, 7, 20), ["green"], HeadStyle())
    assert "green" not in colors(decide(frames))
    assert colors(decide(frames, regions=[Region(Box.around(1900, 900, 40, 60))]))[-1] == "green"


@pytest.mark.parametrize(
    "box",
    [Box(0, 0, 0, 0), Box(480, 148, 481, 149), Box(2000, 100, 2100, 200), Box(-90, -90, -9, -9), Box(9, 9, 1, np.nan)],
)
def test_useless_regions_give_unknown_and_spoil_no_others(box):
    assert set(colors(decide(film(("green", 8)), regions=[Region(box)]))) == {"unknown"}
    assert colors(decide(film(("green", 4)), regions=[Region(box), Region(OVERHEAD)]))[-1] == "green"


def test_a_head_in_the_regions_of_two_groups_speaks_for_neither():
    assert "green" not in colors(
        decide(film(("green", 5)), regions=[Region(OVERHEAD, 1), Region(OVERHEAD.padded(0.1), 2)])
    )


def test_regions_go_stale():
    pipeline = Pipeline()
    pipeline.cameras[""].expect([Region(OVERHEAD)], 0.0)
    results = decide(film(("green", 13)), pipeline)
    assert (colors(results)[9], results[-1].decision.reason) == ("green", Reason.REGIONS_STALE)
