"""The closed loop: drawn frames, the shipped models, the arbiter, and a car that obeys."""

from dataclasses import dataclass

import pytest

from traffic_perception.pipeline import Pipeline
from traffic_perception.results import Color, Decision
from traffic_perception.settings import ArbiterSettings
from traffic_perception.sim.logbook import drive
from traffic_perception.sim.scenarios import SCENARIOS
from traffic_perception.sim.simulation import Simulation

by_day_and_night = pytest.mark.parametrize("night", [False, True], ids=["day", "night"])


@dataclass
class Moment:
    time: float
    position: float
    speed: float
    truth: Color
    decision: Decision


def moments(name, night, direction="straight"):
    simulation = Simulation(SCENARIOS[name], night, direction)
    return [
        Moment(
            simulation.time, simulation.vehicle.position, simulation.vehicle.speed, simulation.truth, result.decision
        )
        for _, result in drive(simulation, Pipeline(arbiter=ArbiterSettings(direction=direction)), frame_rate=10)
    ]


def assert_waits(name, night, direction="straight"):
    log = moments(name, night, direction)
    assert not [item.time for item in log if item.decision.color is Color.GREEN and item.truth is not Color.GREEN]
    assert log[-1].speed < 0.05 and log[-1].position < SCENARIOS[name].junctions[0].stop_line
    return log


@by_day_and_night
def test_the_car_stops_at_red_and_leaves_on_confirmed_green(night):
    log = moments("town", night)
    for junction, green_at in zip(SCENARIOS["town"].junctions, (9.5, 23), strict=True):
        waiting = next(item for item in log if item.time >= green_at - 0.1)
        assert waiting.speed < 0.05 and junction.stop_line - 3 < waiting.position < junction.stop_line
        assert next(item for item in log if item.time >= green_at + 0.3).decision.color is Color.GREEN
    assert log[-1].position > 145


@by_day_and_night
@pytest.mark.parametrize(
    "name",
    ["red_and_yellow", "next_junction", "cross_street", "pedestrian", "shop", "bonnet", "truck", "lost_above", "glare"],
)
def test_no_lure_or_loss_moves_the_car_off_a_red(name, night):
    assert_waits(name, night)


@by_day_and_night
def test_a_missed_yellow_is_not_replaced_by_the_next_junctions_green(night):
    log = moments("missed_yellow", night)
    assert Color.GREEN in {item.decision.color for item in log if item.time < 1.5}
    assert Color.GREEN not in {item.decision.color for item in log if 1.7 < item.time < 6.4}
    assert log[-1].position < SCENARIOS["missed_yellow"].junctions[0].stop_line


@by_day_and_night
@pytest.mark.parametrize("color", [Color.RED, Color.YELLOW])
def test_flashing_is_reported(color, night):
    log = assert_waits(f"flashing_{color.word}", night)
    assert Color.NONE not in {item.decision.color for item in log}
    assert {(item.decision.color, item.decision.flashing) for item in log if item.time > 3} == {(color, True)}


@by_day_and_night
def test_led_flicker_neither_frees_nor_brakes_the_car(night):
    log = moments("flicker", night)
    assert {item.decision.color for item in log if 0.5 < item.time < 4.95} == {Color.RED}
    assert {item.decision.color for item in log if 5.5 < item.time < 7.5} == {Color.GREEN}


@by_day_and_night
@pytest.mark.parametrize(
    ("name", "goes", "waits"), [("green_arrow", "left", "straight"), ("red_arrow", "straight", "left")]
)
def test_arrows(name, goes, waits, night):
    assert_waits(name, night, waits)
    assert moments(name, night, goes)[-1].position > SCENARIOS[name].junctions[0].stop_line


@by_day_and_night
def test_a_car_that_passes_steady_greens_never_brakes(night):
    speeds = [item.speed for item in moments("steady_green", night)]
    assert speeds == sorted(speeds)


def test_a_green_head_that_leaves_by_the_top_of_the_frame_starts_no_hold():
    simulation = Simulation(SCENARIOS["town"])
    results = drive(simulation, Pipeline(), frame_rate=20)
    on_green = [result.decision.color for _, result in results if simulation.truth is Color.GREEN]
    assert on_green.count(Color.GREEN) > 0.9 * len(on_green)
