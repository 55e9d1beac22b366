"""The way of a frame. Nodes, command line and simulator all call this, so a replay decides as the vehicle would."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from traffic_perception.camera.decoding import check_size
from traffic_perception.camera.health import HealthCheck
from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.results import Color, Health, LightState, MapUse, Observation, Region, Result
from traffic_perception.safety.panel import Panel
from traffic_perception.settings import ArbiterSettings, PerceptionSettings
from traffic_perception.vision.lights import LightFollower
from traffic_perception.vision.model import ModelFault
from traffic_perception.vision.regions import look_closer
from traffic_perception.vision.scene import Detection, SceneModel
from traffic_perception.vision.signs import SignFollower

SMALLEST_SIDE = 8


class Perception:
    """Camera health, lights, light state and signs. Leaving lights or signs out skips their crop model."""

    def __init__(self, settings: PerceptionSettings = PerceptionSettings(), lights: bool = True, signs: bool = True):
        self._settings = settings
        self._regions: tuple[tuple[Region, ...], float] | None = None
        self.health = HealthCheck(settings.detect_frozen)
        self.scene = SceneModel(settings)
        self.lights = LightFollower(settings) if lights else None
        self.signs = SignFollower(settings, self.scene) if signs else None
        self.reset()

    def reset(self) -> None:
        """Forget earlier frames."""
        self.health.forget()
        self._size = (0, 0)
        for follower in (self.lights, self.signs):
            if follower:
                follower.tracker.clear()

    def expect(self, regions: Sequence[Region], stamp: float) -> None:
        """Where a map expects lights, the governing group first. Once given, regions must keep coming."""
        self._regions = (tuple(regions), stamp)

    def observe(self, bgr: Image, stamp: float, early: Callable[[Observation], None] | None = None) -> Observation:
        """`early` gets all but the signs, so that a decision need not wait for them."""
        size = _size_of(bgr)
        if size != self._size:
            self.reset()
            self._size = size
        observation = Observation(stamp, *size, LightState(Color.UNKNOWN, 0.0, self.health.check(bgr)))
        scene = self.scene.detect(bgr)
        observation = self._with_lights(observation, bgr, scene.lights)
        if early:
            early(observation)
        return replace(observation, signs=self.signs.update(bgr, scene.signs, stamp)) if self.signs else observation

    def _with_lights(self, observation: Observation, bgr: Image, detections: list[Detection]) -> Observation:
        if self.lights is None:
            return observation
        stamp, health = observation.stamp, observation.state.health
        use, regions = self._map_at(stamp)
        if regions is not None:
            detections = look_closer(self.scene, bgr, regions, detections)
        lights, color, confidence = self.lights.update(bgr, detections, stamp, regions)
        unseen = bool(regions) and color is Color.NONE
        if health in (Health.OK, Health.FROZEN) and use is not MapUse.STALE and not unseen:
            observation = replace(observation, state=LightState(color, confidence, health))
        groups = tuple(dict.fromkeys(region.group for region in regions or ()))
        return replace(observation, lights=lights, map=use, groups=groups)

    def _map_at(self, stamp: float) -> tuple[MapUse, tuple[Region, ...] | None]:
        if self._regions is None:
            return MapUse.UNUSED, None
        regions, given = self._regions
        return (MapUse.FRESH, regions) if abs(stamp - given) <= self._settings.region_timeout else (MapUse.STALE, None)


class Pipeline:
    """Perception and the arbiter in one process, for one camera or those that the arbiter's settings name."""

    def __init__(
        self, perception: PerceptionSettings = PerceptionSettings(), arbiter: ArbiterSettings = ArbiterSettings()
    ) -> None:
        self.cameras = {camera: Perception(perception) for camera in arbiter.focal_lengths}
        self.arbiter = Panel(arbiter)

    def reset(self) -> None:
        """Start afresh, as for an unrelated picture."""
        for perception in self.cameras.values():
            perception.reset()
        self.arbiter = Panel(self.arbiter.settings)

    def process(self, bgr: Image, stamp: float, now: float | None = None, camera: str = "") -> Result:
        """Read a BGR frame taken at `stamp` seconds, and decide as of `now`. A frame that raises also ends green."""
        if camera not in self.cameras:
            raise InputError(f"There is no camera {camera!r}; the settings name {list(self.cameras)}")
        try:
            observation = self.cameras[camera].observe(bgr, stamp)
        except InputError as error:
            self.decide(Observation.failed(stamp, health_after(error)), now, camera)
            raise
        return self.decide(observation, now, camera)

    def decide(self, observation: Observation, now: float | None = None, camera: str = "") -> Result:
        decision = self.arbiter.update(camera, observation, observation.stamp if now is None else now)
        return Result(**vars(observation), decision=decision)


def health_after(error: InputError) -> Health:
    return Health.MODEL_FAULT if isinstance(error, ModelFault) else Health.BAD_FRAME


def _size_of(bgr: Image) -> tuple[int, int]:
    if not isinstance(bgr, np.ndarray) or bgr.dtype != np.uint8 or bgr.shape[2:] != (3,):
        found = f"{bgr.dtype} of shape {bgr.shape}" if isinstance(bgr, np.ndarray) else type(bgr).__name__
        raise InputError(f"A frame must be a uint8 BGR array of shape (height, width, 3), not {found}")
    check_size(bgr.shape[1], bgr.shape[0])
    if min(bgr.shape[:2]) < SMALLEST_SIDE:
        raise InputError(f"The frame is {bgr.shape[1]}x{bgr.shape[0]}, and each side needs {SMALLEST_SIDE} pixels")
    return bgr.shape[1], bgr.shape[0]
