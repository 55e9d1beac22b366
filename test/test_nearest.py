"""Which heads govern, when boxes and beliefs jitter."""

from dataclasses import replace

import pytest
from timelines import head

from traffic_perception.results import Color
from traffic_perception.vision.nearest import NearestJunction

GREEN = (head("green"), 0.9)


def governing(*frames):
    """The tracks that govern in the last of these frames, at 30 Hz."""
    junction = NearestJunction()
    for index, frame in enumerate(frames):
        marked = junction.mark(dict(frame), 360, index / 30)
    return {light.track for light in marked if light.nearest}


def other(lamps, belief, **changes):
    return head(lamps, **{"track": 2, "x": 300, **changes}), belief


DARK = (replace(other("red", 0)[0], color=Color.OFF, lamps=()), 0.0)


@pytest.mark.parametrize("usual", [other("red", 0.3), other("red", 0.9, size=20)], ids=["doubtful", "small"])
def test_one_odd_frame_does_not_make_a_red_govern_but_a_lasting_change_does(usual):
    before, odd = [[GREEN, usual]] * 10, [GREEN, other("red", 0.9, size=40)]
    assert governing(*before, odd) == {1}
    assert governing(*before, *[odd] * 6) == {1, 2}


def test_one_weak_frame_does_not_hand_the_junction_to_a_further_green():
    far = other("green", 0.9, size=20)
    assert governing(*[[(head("red"), 0.9), far]] * 10, [(head("red"), 0.3), far]) == {1}


@pytest.mark.parametrize("before", [[], [other("green", 0.2)], [DARK]])
def test_a_red_that_appears_or_lights_up_governs_at_once(before):
    assert governing(*[[GREEN, *before]] * 10, [GREEN, other("red", 0.9)]) == {1, 2}


def test_a_dark_frame_neither_governs_nor_weakens_the_next_lit_one():
    lit = [[GREEN, other("red", 0.6)]] * 5
    assert governing(*lit, [GREEN, DARK]) == {1}
    assert governing(*lit, *[[GREEN, DARK]] * 10, lit[0]) == {1, 2}
