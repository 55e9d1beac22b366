"""What the arbiter makes of the things that happen at junctions."""

from dataclasses import replace

import pytest
from timelines import GREEN, NONE, RED, UNKNOWN, YELLOW, Camera, colors, far, head, on_green

from traffic_perception.geometry import Box
from traffic_perception.results import Color, Health, MapUse, Reason, Shape


@pytest.mark.parametrize(("rate", "frames"), [(10, 3), (20, 4), (30, 6), (60, 10)])
def test_green_needs_three_frames_and_150_ms(rate, frames):
    camera = Camera(rate)
    camera.show(2, head("red"))
    decisions = camera.show(1, head("green"))
    assert {(item.color, item.proposed, item.reason) for item in decisions[: frames - 1]} == {
        (UNKNOWN, GREEN, Reason.CONFIRMING)
    }
    assert colors(decisions[frames - 1 :]) == {GREEN}


def test_two_frames_are_not_enough_however_far_apart():
    assert [item.color for item in Camera(rate=4).show(0.75, head("green"))] == [UNKNOWN, UNKNOWN, GREEN]


def test_the_first_contradicting_frame_ends_green_and_it_is_earned_again():
    camera = on_green()
    assert camera.frame(head("yellow")).color is YELLOW
    assert [item.color for item in camera.show(0.3, head("green"))] == [UNKNOWN, UNKNOWN, GREEN]


@pytest.mark.parametrize("pattern", ["rrrrgrrrr", "gr" * 20, "ggr" * 20])
def test_green_among_red_is_never_confirmed(pattern):
    camera = Camera()
    assert GREEN not in {camera.frame(head("green" if letter == "g" else "red")).color for letter in pattern}


@pytest.mark.parametrize(("rate", "latency"), [(10, 0), (10, 0.1), (30, 0), (30, 0.14)])
@pytest.mark.parametrize(("lamp", "color"), [("green", GREEN), ("red", RED), ("yellow", YELLOW)])
def test_led_flicker_changes_nothing(rate, latency, lamp, color):
    camera = Camera(rate, latency)
    decisions = [camera.frame(*[head(lamp)] * (index % 3 != 2)) for index in range(60)]
    assert colors(decisions[8:]) == {color}
    assert not any(item.flashing for item in decisions)


def test_dropouts_do_not_count_towards_green():
    camera = Camera()
    assert [camera.frame(*lights).color for lights in ([head("green")], [], [head("green")], [head("green")])] == [
        *[UNKNOWN] * 3,
        GREEN,
    ]


def test_a_dropout_is_bridged_for_150_ms():
    decisions = on_green(rate=50).show(0.3)
    assert {(item.color, item.reason) for item in decisions[:8]} == {(GREEN, Reason.BRIDGING)}
    assert {(item.color, item.reason) for item in decisions[8:]} == {(UNKNOWN, Reason.LIGHT_LOST)}


@pytest.mark.parametrize(("lamp", "color"), [("yellow", YELLOW), ("red", RED)])
@pytest.mark.parametrize("behind", [[], [far("green")]])
def test_a_flashing_light_is_reported_as_flashing(lamp, color, behind):
    camera, decisions = Camera(), []
    for _ in range(10):
        decisions += camera.show(0.5, head(lamp)) + camera.show(0.5, *behind)
    assert colors(decisions) <= {color, RED}
    assert {(item.color, item.flashing) for item in decisions[20:]} == {(color, True)}
    assert not camera.show(4, head(lamp))[-1].flashing


def test_red_with_yellow_is_red():
    assert colors(Camera().show(1, head("red+yellow"))) == {RED}


@pytest.mark.parametrize("state", [GREEN, RED])
def test_red_ahead_outranks_a_larger_green_on_the_cross_street(state):
    camera, cross = Camera(), head("green", track=2, x=200, size=80)
    assert GREEN not in colors(camera.show(3, head("red"), cross, state=state))
    assert GREEN not in colors(camera.show(60, cross)), "nor when the red is hidden"
    assert camera.show(0.3, head("green", track=3))[-1].color is GREEN


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize(("lit", "held"), [(0.2, False), (0.4, True)])
def test_a_weaker_stop_beside_a_green_ends_it_at_once_but_is_held_only_if_it_lasts(rate, lit, held):
    camera, lamp = on_green(rate=rate), head("red", track=2, x=300, size=40)
    for _ in range(3):
        assert GREEN not in colors(camera.show(lit, head("green"), lamp, state=GREEN))
        assert (GREEN not in colors(camera.show(0.5, head("green")))) == held


def test_a_governing_head_that_turns_yellow_is_held_though_greens_outvote_it():
    camera, other = Camera(), head("green", track=2, x=300, size=70)
    camera.show(1, head("green"), other)
    camera.frame(head("yellow"), other, state=GREEN)
    assert GREEN not in colors(camera.show(4, other))


def test_a_green_that_does_not_govern_is_ignored():
    assert colors(Camera().show(1, head("red"), far("green", nearest=False))) == {RED}


def test_a_pedestrian_head_gives_no_green():
    walking = replace(head("green"), color=Color.PEDESTRIAN, lamps=())
    assert colors(Camera().show(2, walking)) == {UNKNOWN}


@pytest.mark.parametrize(
    ("light", "state", "reason"),
    [
        (head("green", scene_color=RED), GREEN, Reason.MODELS_DISAGREE),
        (head("green", scene_green=0.6), GREEN, Reason.LOW_CONFIDENCE),
        (head("green", confidence=0.6), GREEN, Reason.LOW_CONFIDENCE),
        (head("green", confidence=float("nan")), GREEN, Reason.LOW_CONFIDENCE),
        (head("green", green_vetoed=True), GREEN, Reason.LAMP_CHECK),
        (head("green"), RED, Reason.STATE_DISAGREES),
        (head("green"), NONE, Reason.STATE_DISAGREES),
    ],
)
def test_each_witness_can_withhold_green(light, state, reason):
    assert {(item.color, item.reason) for item in Camera().show(2, light, state=state)} == {(UNKNOWN, reason)}


def test_an_unconfirmed_green_can_be_red():
    assert Camera(unconfirmed_is_red=True).frame(head("green")).color is RED


BESIDE, APART = {"track": 2, "x": 700}, {"track": 2, "x": 1000}


@pytest.mark.parametrize(
    ("lights", "allowed"),
    [
        ([head("green")], "straight left right"),
        ([head("red+green_left")], "left"),
        ([head("red+green_straight")], "straight"),
        ([head("green+red_left")], "straight"),
        ([head("green_left")], "left"),
        ([head("red_left")], ""),
        ([head("yellow_left+green_straight")], "straight"),
        ([head("green"), head("red_left", **APART)], "straight"),
        ([head("red"), head("green_left", **BESIDE)], "left"),
        ([head("red"), head("green_left", **APART)], ""),
        ([head("red_left"), head("green_left", **BESIDE)], ""),
    ],
)
def test_arrows_free_only_their_direction(lights, allowed):
    for direction in ("straight", "left", "right"):
        decision = Camera(direction=direction).show(1, *lights)[-1]
        assert (decision.color is GREEN) == (direction in allowed), direction
        assert decision.color is not NONE


@pytest.mark.parametrize(
    ("lamp", "place", "allowed"),
    [
        ("red_left", {"x": 610}, ["straight"]),
        ("red", {"x": 400}, ["straight"]),  # an arrow, misread
        ("red_straight", {"x": 400}, []),
        ("red", {"x": 400, "y": 240}, ["straight", "left"]),
        ("red", {"x": 400, "size": 35}, ["straight", "left"]),
        ("red", {"x": 100}, ["straight", "left"]),
    ],
)
def test_a_doubtful_stop_abreast_of_a_green_may_be_our_arrow(lamp, place, allowed):
    lights = head("green"), head(lamp, track=2, nearest=False, **place)
    for direction in ("straight", "left"):
        assert (GREEN in colors(Camera(direction=direction).show(1, *lights))) == (direction in allowed), direction


def test_a_map_overrules_a_stop_abreast_of_its_green():
    lights = head("green", group=1), head("red", track=2, x=400, nearest=False)
    assert Camera(direction="left").show(1, *lights, map=MapUse.FRESH, groups=(1,))[-1].color is GREEN


@pytest.mark.parametrize("where", [{}, {"y": 20}], ids=["behind a truck", "above the frame"])
@pytest.mark.parametrize("lamp", ["red", "yellow"])
def test_a_lost_stop_is_held_and_no_further_green_ever_replaces_it(lamp, where):
    camera = Camera()
    camera.show(2, head(lamp, **where))
    decisions = camera.show(120, far("green"))
    assert colors(decisions[2:49]) == {RED}
    assert {(item.color, item.reason) for item in decisions[51:]} == {(UNKNOWN, Reason.FURTHER_LIGHT)}


@pytest.mark.parametrize("lamp", ["red", "yellow"])
def test_a_further_yellow_does_not_soften_the_hold(lamp):
    camera = Camera()
    camera.show(2, head(lamp))
    assert colors(camera.show(4, far("yellow"))) == {RED}


def test_the_next_junction_turning_from_red_to_green_does_not_end_the_wait():
    camera = Camera()
    camera.show(2, head("red"))
    assert GREEN not in colors(camera.show(20, far("red")) + camera.show(20, far("green")))


@pytest.mark.parametrize("hidden_for", [1, 30])
def test_green_in_the_lost_heads_place_ends_the_hold_at_once(hidden_for):
    camera = Camera()
    camera.show(2, head("red"))
    camera.show(hidden_for)
    assert camera.show(0.3, head("green", track=5, x=650))[-1].color is GREEN


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize(("afterglow", "color"), [(0, GREEN), (0.1, GREEN), (0.3, RED)])
def test_a_whole_heads_green_takes_over_from_its_own_fading_red_lamp(rate, afterglow, color):
    camera, lamp, whole = Camera(rate), head("red", y=180, size=25), head("green", track=5)
    camera.show(2, lamp)
    camera.show(afterglow, lamp, whole)
    assert camera.show(0.3, whole)[-1].color is color


@pytest.mark.parametrize("other", [{"x": 655}, {"size": 80}], ids=["beside it", "far too large"])
def test_a_larger_green_that_is_not_the_lost_lamps_head_does_not_end_the_hold(other):
    camera = Camera()
    camera.show(2, head("red", y=180, size=25))
    assert colors(camera.show(4, head("green", track=5, **other))[2:]) <= {RED}


def test_a_smaller_green_behind_the_lost_red_does_not_end_the_hold():
    camera = Camera()
    camera.show(2, head("red"))
    assert colors(camera.show(4, far("green", box=Box.around(640, 200, 34, 34)))[2:]) == {RED}


def test_only_the_same_head_is_allowed_an_afterglow():
    camera, beside = Camera(), head("green", **BESIDE)
    camera.show(2, head("red"))
    camera.frame(head("red"), beside)
    assert GREEN not in colors(camera.show(4, beside))


def test_a_reused_track_number_does_not_end_the_hold():
    camera = Camera()
    camera.show(2, head("red"))
    camera.show(2)
    assert GREEN not in colors(camera.show(10, far("green", track=1)))


def test_either_head_of_the_junction_ends_the_hold():
    camera = Camera()
    camera.show(2, head("red"), head("red", **APART))
    assert camera.show(0.3, head("green", **APART))[-1].color is GREEN


def test_after_driving_on_the_next_green_counts():
    camera = Camera()
    camera.show(2, head("red", size=120))
    camera.show(10)
    assert [camera.frame(far("green", size=20 + step / 2)) for step in range(40)][-1].color is GREEN


def test_a_green_that_vanishes_mid_frame_is_not_replaced_by_the_next_junctions():
    decisions = on_green().show(4.8, far("green"))
    assert {(item.color, item.reason) for item in decisions[2:]} == {(UNKNOWN, Reason.LIGHT_LOST)}


def test_a_standing_green_near_the_edge_has_not_been_passed():
    camera = Camera()
    camera.show(2, head("green", y=40))
    assert colors(camera.show(4, far("green"))[2:]) == {UNKNOWN}


def test_a_green_that_leaves_by_the_edge_has_been_passed():
    camera = Camera()
    approach = [camera.frame(head("green", y=300 - 9 * step, size=20 + 2 * step)) for step in range(30)]
    after = camera.show(1)
    assert colors(approach[2:]) == {GREEN}
    assert colors(after) == {GREEN, NONE} and after[-1].reason is Reason.PASSED
    assert camera.show(0.3, far("green"))[-1].color is GREEN


def test_none_takes_a_while_and_a_healthy_camera():
    assert [item.color for item in Camera().show(0.7)] == [UNKNOWN] * 5 + [NONE] * 2
    assert colors(Camera().show(3, health=Health.COVERED)) == {UNKNOWN}


def test_a_one_frame_red_starts_no_hold():
    camera = on_green()
    camera.frame(head("green"), head("red", **APART))
    assert camera.show(0.3, head("green"))[-1].color is GREEN


def test_a_new_direction_is_confirmed_afresh_and_a_stale_one_gives_unknown():
    camera = on_green()
    camera.arbiter.hint(Shape.LEFT, camera.time)
    decisions = camera.show(2, head("green"))
    assert [item.color for item in decisions[:3]] == [UNKNOWN, UNKNOWN, GREEN]
    assert {(item.color, item.reason) for item in decisions[11:]} == {(UNKNOWN, Reason.DIRECTION_STALE)}


def test_an_expected_light_that_is_not_seen_is_never_none():
    decisions = Camera().show(10, map=MapUse.FRESH, groups=(7,))
    assert {(item.color, item.reason) for item in decisions} == {(UNKNOWN, Reason.EXPECTED_UNSEEN)}
    assert Camera().show(1, map=MapUse.FRESH)[-1].color is NONE


def test_stale_regions_end_green():
    decision = on_green().frame(head("green"), map=MapUse.STALE)
    assert (decision.color, decision.reason) == (UNKNOWN, Reason.REGIONS_STALE)


def test_another_mapped_junction_is_confirmed_afresh():
    camera = Camera()
    assert camera.show(1, head("green"), map=MapUse.FRESH, groups=(1,))[-1].color is GREEN
    assert camera.frame(head("green"), map=MapUse.FRESH, groups=(2,)).color is UNKNOWN


def test_a_head_that_is_not_of_the_nearest_junction_has_no_say():
    assert GREEN not in colors(Camera().show(1, far("green", nearest=False), state=GREEN))
    assert Camera().show(1, head("green"), far("red", nearest=False))[-1].color is GREEN


def test_green_frames_seconds_apart_do_not_add_up():
    camera, decisions = Camera(), []
    for _ in range(5):
        decisions += camera.show(0.1, head("green")) + camera.show(0.8)
    assert GREEN not in colors(decisions)


def test_a_green_right_beside_our_red_does_not_take_its_place():
    camera, beside = Camera(), head("green", **BESIDE)
    camera.show(3, head("red"), beside)
    assert GREEN not in colors(camera.show(30, beside))


@pytest.mark.parametrize("lamps", ["green", "red+green_left", "yellow+green_left"])
def test_a_green_that_does_not_govern_is_no_witness_for_a_turn(lamps):
    lights = head("green", confidence=0.5), head(lamps, track=2, x=400, nearest=False)
    assert GREEN not in colors(Camera(direction="left").show(1, *lights))


def test_a_stop_is_named_where_no_green_or_the_light_state_backs_it():
    assert Camera(direction="left").frame(head("red_left")).color is RED
    assert Camera().frame(head("red"), head("green", track=2, x=300)).color is RED


def test_a_green_light_state_without_a_head_is_not_none():
    assert colors(Camera().show(2, state=GREEN)) == {UNKNOWN}


def test_unconfirmed_is_red_touches_nothing_but_an_unconfirmed_green():
    assert RED not in colors(Camera(unconfirmed_is_red=True).show(2))
