"""traffic-perception demo"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from traffic_perception.camera.files import write_image
from traffic_perception.cli import options as shared
from traffic_perception.cli import terminal
from traffic_perception.cli.evaluate import print_verdict
from traffic_perception.config_file import profile_path
from traffic_perception.drawing import overlay
from traffic_perception.evaluation.fleet import evaluate
from traffic_perception.evaluation.outcome import Job
from traffic_perception.evaluation.report import write_report
from traffic_perception.evaluation.verdict import Verdict
from traffic_perception.pipeline import Pipeline
from traffic_perception.replay.bag_writer import write_bag
from traffic_perception.results import Color, Decision
from traffic_perception.sim.logbook import Logbook, drive
from traffic_perception.sim.scenarios import SCENARIOS
from traffic_perception.sim.simulation import Simulation

PICTURE_TIME = 3.0  # seconds into the drive


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--scenario", choices=SCENARIOS, default="town", metavar="NAME", help=", ".join(SCENARIOS))
    parser.add_argument("--night", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="for the results (default: out)")
    parser.add_argument("--no-ros", action="store_true", help="run in one process even if ROS 2 is there")
    parser.add_argument("--config", metavar="FILE", help="the nodes' YAML, or the name of a shipped profile")


def execute(options: Namespace) -> int:
    perception, arbiter = shared.settings(options)
    pipeline, commentary = Pipeline(perception, arbiter), Commentary()
    folder = next(folder for number in count(1) if not (folder := options.out / f"demo_{number}").exists())
    folder.mkdir(parents=True)
    with write_bag(folder / "drive") as bag:
        logbook = Logbook(bag, commentary.hear)
        if not options.no_ros and find_spec("rclpy") and find_spec("traffic_perception.msg"):
            from traffic_perception.ros import demo

            print("Driving through ROS 2: simulator, perception_node and safety_arbiter_node, in three processes.\n")
            config = ["--params-file", str(profile_path(options.config))] if options.config else []
            demo.drive(options.scenario, options.night, logbook, config)
        else:
            print("Driving without ROS 2: the same simulator, models and arbiter, in one process.\n")
            simulation = Simulation(SCENARIOS[options.scenario], options.night, arbiter.direction)
            for bgr, result in drive(simulation, pipeline):
                logbook.frame(result.stamp, bgr, simulation)
                logbook.decision(result.stamp, result.decision, simulation)

    print(
        "\nThe drive's decisions against the simulator's truth. This shows that it works, not how well on real roads.\n"
    )
    verdict = Verdict([evaluate(Job(folder / "drive", "simulated_drive", recorded=True))])
    print_verdict(verdict)
    print(f"Picture: {_picture(folder / 'picture.png', options, pipeline)}")
    print(f"Report: {write_report(folder, verdict).absolute()}")
    return verdict.status


class Commentary:
    """A line whenever the decision changes, or the car stops or leaves."""

    def __init__(self) -> None:
        self._out = terminal.console()
        self._color: Color | None = None
        self._standing = False

    def hear(self, decision: Decision, simulation: Simulation) -> None:
        standing = simulation.vehicle.speed < (0.5 if self._standing else 0.05)
        event = "" if standing == self._standing else "the car stops" if standing else "the car pulls away"
        if event or decision.color is not self._color:
            terminal.print_decision(
                self._out, simulation.time, decision, f"{3.6 * simulation.vehicle.speed:3.0f} km/h  {event}"
            )
        self._color, self._standing = decision.color, standing


def _picture(path: Path, options: Namespace, pipeline: Pipeline) -> Path:
    """The approach to the first junction, as debug/image shows it."""
    simulation = Simulation(SCENARIOS[options.scenario], options.night)
    pipeline.reset()
    bgr, result = next(step for step in drive(simulation, pipeline, 10) if simulation.time >= PICTURE_TIME)
    write_image(path, overlay(bgr, result, result.decision, f"{3.6 * simulation.vehicle.speed:.0f} km/h"))
    return path.absolute()
