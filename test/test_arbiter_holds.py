"""The edges of a hold: which heads may take over from a lost one, and when."""

from dataclasses import replace

import pytest
from timelines import GREEN, NONE, RED, UNKNOWN, YELLOW, Camera, colors, far, head, on_green

from traffic_perception.results import Color, Reason

ELSEWHERE = {"track": 2, "x": 300}


def unlit(light):
    return replace(light, color=Color.OFF, lamps=(), scene_green=0.0)


def reasons(decisions):
    return {decision.reason for decision in decisions}


@pytest.mark.parametrize("own", [[], [unlit(head("green"))]], ids=["gone", "dark"])
def test_an_equal_green_elsewhere_waits_out_the_hold_of_a_lost_green(own):
    decisions = on_green().show(6, *own, head("green", **ELSEWHERE))
    assert GREEN not in colors(decisions[2:48])
    assert decisions[-1].color is GREEN


def test_only_a_head_as_near_may_vouch_for_a_doubtful_green():
    doubtful = head("green", confidence=0.5)
    assert on_green().show(1, doubtful, head("green", **ELSEWHERE))[-1].color is GREEN
    assert GREEN not in colors(on_green().show(1, doubtful, far("green"))[2:])


def test_a_green_elsewhere_cannot_vouch_for_the_end_of_a_red():
    camera = Camera()
    camera.show(2, head("red"))
    assert GREEN not in colors(camera.show(2, head("green", confidence=0.5), head("green", **ELSEWHERE)))


@pytest.mark.parametrize(("red_for", "green"), [(0.5, far("green")), (2, head("green", **ELSEWHERE))])
def test_after_the_hold_a_green_counts_if_the_stop_was_brief_or_it_is_as_near(red_for, green):
    camera = Camera()
    camera.show(red_for, head("red"))
    decisions = camera.show(6, green)
    assert GREEN not in colors(decisions[:48])
    assert decisions[-1].color is GREEN


def test_a_long_green_before_a_brief_yellow_is_no_long_stop():
    camera = on_green()
    camera.show(0.5, head("yellow"))
    assert camera.show(6, far("green"))[-1].color is GREEN


def test_growth_before_the_stop_was_lost_is_no_sign_of_having_driven_on():
    camera = Camera()
    for size in range(10, 30):
        camera.show(0.2, head("red"), far("green", size=size, nearest=False))
    assert GREEN not in colors(camera.show(20, far("green", size=30)))


def test_a_further_green_that_first_shows_after_the_hold_must_grow_too():
    camera = Camera()
    camera.show(2, head("red"))
    camera.show(10)
    assert GREEN not in colors(camera.show(10, far("green")))


def test_a_head_keeps_governing_as_it_moves_fast():
    camera = Camera()
    camera.show(2, head("red"))
    camera.show(0.5)
    assert camera.show(0.3, head("green", x=200))[-1].color is GREEN


def test_a_further_red_after_a_lost_green_is_held_in_its_turn():
    camera = on_green()
    camera.show(6)
    camera.show(1, far("red"))
    assert colors(camera.show(4)) == {RED}


def test_a_stop_is_held_from_its_first_frame_in_the_place_of_a_green():
    camera = on_green()
    camera.frame(head("yellow", track=2))
    assert colors(camera.show(4)[2:]) == {RED}


def test_a_further_yellow_is_yellow_unless_a_lost_stop_is_held():
    assert colors(on_green().show(1, far("yellow"))) == {YELLOW}
    camera = Camera()
    camera.show(2, head("red"))
    decisions = camera.show(7, far("yellow"))
    assert (colors(decisions[:48]), colors(decisions[52:])) == ({RED}, {YELLOW})


@pytest.mark.parametrize(("last_y", "passed"), [(40, True), (120, False)])
def test_a_green_is_passed_only_if_it_left_by_the_edge(last_y, passed):
    camera = on_green()
    for y in range(200, last_y - 1, -20):
        camera.frame(head("green", y=y))
    assert camera.show(2)[-1].color is (NONE if passed else UNKNOWN)


def test_a_green_at_the_edge_that_turns_dark_is_not_passed():
    camera = on_green()
    for y in range(200, 39, -20):
        camera.frame(head("green", y=y))
    assert GREEN not in colors(camera.show(3, unlit(head("green", y=40)), far("green"))[2:])


def blink(camera, *phases):
    return [item for lamp, lit in phases for item in camera.show(lit, head(lamp)) + camera.show(0.5)]


@pytest.mark.parametrize(
    "phases", [[("red", 3)] * 4, [("red", 0.5), ("yellow", 0.5)] * 3, [("green", 0.5)] * 5], ids=str
)
def test_gaps_without_a_stop_lights_rhythm_are_no_flashing(phases):
    assert Reason.FLASHING not in reasons(blink(Camera(), *phases))


def test_flashing_ends_a_second_after_the_last_flash():
    camera = Camera()
    assert blink(camera, *[("yellow", 0.5)] * 4)[-1].flashing
    assert reasons(camera.show(2)[6:]) == {Reason.LIGHT_LOST}
