"""A drive: the camera's view, the truth, and a vehicle that moves on decisions."""

import math

import cv2
import numpy as np

from traffic_perception.geometry import Box, Image
from traffic_perception.results import Color, Decision
from traffic_perception.sim.lens import HEIGHT, HORIZON, WIDTH, Lens
from traffic_perception.sim.scenarios import Scenario
from traffic_perception.sim.signals import head_boxes, signal_props
from traffic_perception.sim.street import draw_road, roadside
from traffic_perception.sim.vehicle import Vehicle

# The sky overhead and at the horizon, and the light that falls on everything else.
DAYLIGHT = ((214, 160, 104), (238, 226, 214), (1.0, 1.0, 1.0))
DARKNESS = ((26, 12, 8), (52, 36, 34), (0.25, 0.25, 0.29))
GRASS = (84, 122, 104)
SIGHT = 260.0  # metres


class Simulation:
    def __init__(self, scenario: Scenario, night: bool = False, direction: str = "straight") -> None:
        self.scenario, self.vehicle, self.time = scenario, Vehicle(), 0.0
        self._night, self.direction, self._frame = night, direction, 0
        zenith, self._haze, self._ambient = DARKNESS if night else DAYLIGHT
        self._backdrop = np.empty((HEIGHT, WIDTH, 3), np.uint8)
        self._backdrop[:] = np.multiply(GRASS, self._ambient)
        self._backdrop[: int(HORIZON)] = np.linspace(zenith, self._haze, int(HORIZON))[:, None]
        self._roadside = list(roadside(scenario, night))
        self._noise = np.random.default_rng(0).integers(0, 5, (HEIGHT + 61, WIDTH, 3), np.uint8)

    @property
    def finished(self) -> bool:
        return self.time >= self.scenario.seconds

    @property
    def truth(self) -> Color:
        """The signal of the first junction whose line is still ahead, or whose heads are still in the picture."""
        lens, frame = self._lens(self._backdrop), Box(0, 0, WIDTH, HEIGHT)
        for junction in self.scenario.junctions:
            if self.vehicle.position < junction.stop_line or any(map(frame.intersection, head_boxes(lens, junction))):
                return junction.signal(self.time, self.direction)
        return Color.NONE

    def advance(self, elapsed: float, decision: Decision | None, now: float) -> None:
        ahead = (item.stop_line for item in self.scenario.junctions if item.stop_line > self.vehicle.position)
        self.vehicle.drive(decision, now, min(ahead, default=math.inf), elapsed)
        self.time += elapsed

    def render(self) -> Image:
        lens = self._lens(self._backdrop.copy())
        draw_road(lens, self.scenario)
        props = list(self._roadside)
        for junction in self.scenario.junctions:
            props += signal_props(junction, self.time, self._frame, self._night)
        for distance, draw in sorted(props, key=lambda prop: -prop[0]):
            if 0 < distance - lens.position < SIGHT:
                draw(lens)
        self._frame += 1
        # A little softness and noise, as from a real sensor.
        return cv2.add(cv2.GaussianBlur(lens.canvas, (3, 3), 0.55), self._noise[self._frame % 61 :][:HEIGHT])

    def _lens(self, canvas: Image) -> Lens:
        return Lens(canvas, self.vehicle.position, self._ambient, self._haze)
