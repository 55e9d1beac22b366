import pytest
from timelines import GREEN, NONE, RED, UNKNOWN, colors, head, seen

from traffic_perception.results import Reason
from traffic_perception.safety.panel import Panel
from traffic_perception.settings import ArbiterSettings

FAILED = None


class Rig:
    """A head of 30 px in the wide camera is as far away as one of 120 px in the tele."""

    def __init__(self):
        self.panel, self.time = Panel(ArbiterSettings(cameras="wide=1000,tele=4000")), 100.0

    def show(self, seconds, wide, tele):
        decisions = []
        for _ in range(round(seconds * 10)):
            self.time += 0.1
            for camera, lights in (("wide", wide), ("tele", tele)):
                if lights is not FAILED:
                    self.panel.update(camera, seen(self.time, *lights), self.time)
            decisions.append(self.panel.decide(self.time))
        return decisions


@pytest.mark.parametrize(
    ("wide", "tele", "color"),
    [
        ([head("green", size=30)], [head("green", size=120)], GREEN),
        ([], [head("green", size=30)], GREEN),
        ([], [], NONE),
        ([head("red", size=60)], [head("green", size=60)], RED),
        ([head("green", size=60)], [head("red", size=60)], GREEN),
        ([head("green", size=30)], [head("red", size=120)], UNKNOWN),
        ([head("green", size=30, green_vetoed=True)], [head("green", size=120)], UNKNOWN),
    ],
)
def test_only_the_nearest_junction_governs(wide, tele, color):
    assert Rig().show(2, wide, tele)[-1].color is color


def test_each_camera_confirms_for_itself():
    rig = Rig()
    assert GREEN not in colors(
        rig.show(0.2, [head("green", size=30)], []) + rig.show(0.2, [], [head("green", size=120)])
    )


def test_a_red_lost_in_one_camera_is_not_replaced_by_a_further_green_in_another():
    rig, further = Rig(), [head("green", size=60)]
    rig.show(3, [head("red", size=60)], further)
    assert colors(rig.show(60, [], further)) == {RED, UNKNOWN}


def test_a_failed_camera_is_reported_and_its_red_is_held_but_not_for_good():
    rig = Rig()
    rig.show(3, [head("red", size=30)], [head("red", size=120)])
    decisions = rig.show(8, FAILED, [head("green", size=120)])
    assert GREEN not in colors(decisions[:49]) and colors(decisions[5:49]) == {RED}
    assert {(item.color, item.camera) for item in decisions[51:]} == {(GREEN, "tele")}
    assert rig.panel.failed == {"wide": Reason.STALE}


def test_a_camera_that_never_starts_blocks_nothing():
    assert Rig().show(1, FAILED, [head("green")])[-1].color is GREEN


def test_with_every_camera_failed_the_decision_is_unknown():
    rig = Rig()
    rig.show(1, [head("green", size=30)], [head("green", size=120)])
    assert colors(rig.show(1, FAILED, FAILED)[3:]) == {UNKNOWN}
