"""What the arbiter makes of failing cameras and clocks."""

import math

import pytest
from timelines import GREEN, RED, UNKNOWN, Camera, colors, far, head, on_green, seen

from traffic_perception.results import Health, Reason, Shape
from traffic_perception.safety.arbiter import Arbiter
from traffic_perception.settings import ArbiterSettings

EPOCH = 1.8e9


def test_before_any_frame_the_decision_is_unknown():
    decision = Arbiter().decide(5.0)
    assert (decision.color, decision.reason) == (UNKNOWN, Reason.NO_INPUT)


@pytest.mark.parametrize(
    ("health", "reason"),
    [
        (Health.COVERED, Reason.CAMERA_COVERED),
        (Health.BLINDED, Reason.CAMERA_BLINDED),
        (Health.MONOCHROME, Reason.CAMERA_MONOCHROME),
        (Health.BAD_FRAME, Reason.BAD_FRAME),
        (Health.MODEL_FAULT, Reason.MODEL_FAULT),
        (Health.UNKNOWN, Reason.CAMERA_UNKNOWN),
    ],
)
def test_an_unhealthy_camera_ends_green_at_once(health, reason):
    camera = on_green()
    assert {(item.color, item.reason) for item in camera.show(1, head("green"), health=health)} == {(UNKNOWN, reason)}
    assert [item.color for item in camera.show(0.3, head("green"))] == [UNKNOWN, UNKNOWN, GREEN]


def test_frozen_frames_are_dropouts():
    assert GREEN not in colors(Camera().show(2, head("green"), health=Health.FROZEN))
    decisions = on_green().show(10, head("green"), health=Health.FROZEN)
    assert {(item.color, item.reason) for item in decisions[2:]} == {(UNKNOWN, Reason.CAMERA_FROZEN)}


@pytest.mark.parametrize(
    ("stamp_at", "now_at", "reason"),
    [
        (lambda t: 0.0, lambda t: EPOCH + t, Reason.ZERO_STAMP),
        (lambda t: 0.0, lambda t: 0.0, Reason.ZERO_STAMP),
        (lambda t: EPOCH, lambda t: EPOCH + t, Reason.REPEATED_STAMP),
        (lambda t: EPOCH - t / 100, lambda t: EPOCH + t / 100, Reason.BACKWARD_STAMP),
        (lambda t: EPOCH + t + 0.2, lambda t: EPOCH + t, Reason.FUTURE_STAMP),
        (lambda t: EPOCH + t - 0.4, lambda t: EPOCH + t, Reason.STALE),
        (lambda t: EPOCH + t, lambda t: 10 + t, Reason.CLOCK_MISMATCH),
        (lambda t: 10 + t, lambda t: EPOCH + t, Reason.CLOCK_MISMATCH),
        (lambda t: EPOCH + t, lambda t: 0.0, Reason.CLOCK_MISSING),
        (lambda t: 50.0, lambda t: 50.0, Reason.CLOCK_PAUSED),
        (lambda t: 50.0 + t, lambda t: 50.0, Reason.CLOCK_PAUSED),
        (lambda t: math.nan, lambda t: EPOCH + t, Reason.CLOCK_MISMATCH),
    ],
)
def test_bad_stamps_confirm_nothing_and_the_reason_names_them(stamp_at, now_at, reason):
    arbiter = Arbiter()
    decisions = [
        arbiter.update(seen(stamp_at(step / 10), head("green")), now_at(step / 10), step / 10) for step in range(30)
    ]
    assert GREEN not in colors(decisions)
    assert decisions[-1].reason is reason


def test_stamps_150_ms_ahead_are_tolerated():
    assert Camera(latency=-0.15).show(1, head("green"))[-1].color is GREEN


def test_one_far_future_stamp_does_not_block_later_ones():
    camera = on_green()
    assert camera.arbiter.update(seen(camera.time + 500, head("green")), camera.time).color is UNKNOWN
    assert camera.show(0.3, head("green"))[-1].color is GREEN


def test_green_ends_when_its_stamp_is_300_ms_old():
    camera = on_green(max_silence=10)
    decision = camera.arbiter.decide(camera.time + 0.29)
    assert (decision.color, decision.valid_until) == (GREEN, pytest.approx(camera.time + 0.3))
    decision = camera.arbiter.decide(camera.time + 0.31)
    assert (decision.color, decision.reason) == (UNKNOWN, Reason.STALE)


def test_green_ends_under_a_paused_clock():
    camera = on_green()
    decision = camera.arbiter.decide(camera.time, steady=camera.time + 0.31)
    assert (decision.color, decision.reason) == (UNKNOWN, Reason.CLOCK_PAUSED)


def test_after_an_outage_green_is_earned_again():
    camera = on_green()
    camera.time += 0.5
    assert [item.color for item in camera.show(0.3, head("green"))] == [UNKNOWN, UNKNOWN, GREEN]


@pytest.mark.parametrize("last", ["green", "red"])
def test_after_a_bag_loops_green_is_earned_again(last):
    camera = Camera()
    camera.show(10, head(last))
    camera.time = 100.0
    decisions = camera.show(0.4, far("green"))
    assert (decisions[0].color, decisions[0].reason) == (UNKNOWN, Reason.BACKWARD_STAMP)
    assert [item.color for item in decisions[1:]] == [UNKNOWN, UNKNOWN, GREEN]


@pytest.mark.parametrize("late", [0.15, 2.0, 50.0])
def test_one_late_frame_does_not_wipe_a_hold(late):
    camera = Camera()
    camera.show(3, head("red"))
    camera.arbiter.update(seen(camera.time - late, far("green")), camera.time)
    assert colors(camera.show(3, far("green"))) == {RED}


@pytest.mark.parametrize(("max_silence", "color"), [(0.3, UNKNOWN), (3.0, GREEN)])
def test_a_slow_simulator_needs_its_profile(max_silence, color):
    arbiter = Arbiter(ArbiterSettings(max_silence=max_silence))
    decisions = [arbiter.update(seen(1 + step / 10, head("green")), 1 + step / 10, steady=step) for step in range(10)]
    assert colors(decisions[2:]) == {color}


def test_new_settings_confirm_afresh():
    camera = on_green()
    camera.arbiter.configure(ArbiterSettings(direction="left"))
    assert camera.arbiter.decide(camera.time).color is UNKNOWN


def test_a_hold_survives_a_change_of_resolution():
    camera, larger = Camera(), {"width": 3840, "height": 2160}
    camera.show(2, head("red"))
    assert GREEN not in colors(camera.show(20, head("green", track=2, y=290), **larger))
    assert camera.show(0.3, head("green", track=3, x=1920, y=600, size=180), **larger)[-1].color is GREEN


def test_frames_that_were_stale_on_arrival_do_not_count():
    camera = Camera(latency=0.35)
    camera.show(1, head("green"))
    camera.latency = 0.29
    assert [item.color for item in camera.show(0.3, head("green"))] == [UNKNOWN, UNKNOWN, GREEN]


def test_a_fresh_hint_of_no_known_direction_gives_unknown():
    camera = on_green()
    for _ in range(10):
        camera.arbiter.hint(Shape.UNKNOWN, camera.time)
        assert camera.frame(head("green")).reason is Reason.DIRECTION_STALE


def test_a_repeated_stamp_ends_green_only_if_its_frame_contradicts_it():
    camera = on_green()
    assert camera.arbiter.update(seen(camera.time, head("green")), camera.time + 0.02).color is GREEN
    decision = camera.arbiter.update(seen(camera.time, head("red")), camera.time + 0.04)
    assert (decision.color, decision.reason) == (UNKNOWN, Reason.REPEATED_STAMP)
