"""What flows from the camera to the decision. The files in msg/ describe each field."""

from dataclasses import dataclass
from enum import Enum, IntEnum

from traffic_perception.geometry import Box


class Named(IntEnum):
    """A number in messages, a lower-case word everywhere else."""

    @property
    def word(self) -> str:
        return self.name.lower()


class Color(Named):
    UNKNOWN = 0
    RED = 1
    YELLOW = 2
    GREEN = 3
    NONE = 4
    OFF = 5
    PEDESTRIAN = 6
    NOT_A_LIGHT = 7


STOP_COLORS = (Color.RED, Color.YELLOW)
LAMP_COLORS = (*STOP_COLORS, Color.GREEN)  # the most restrictive first, so min() picks it


class Shape(Named):
    UNKNOWN = 0
    CIRCLE = 1
    LEFT = 2
    RIGHT = 3
    STRAIGHT = 4


DIRECTIONS = {shape.word: shape for shape in (Shape.STRAIGHT, Shape.LEFT, Shape.RIGHT)}


class Health(Named):
    UNKNOWN = 0
    OK = 1
    COVERED = 2
    BLINDED = 3
    MONOCHROME = 4
    FROZEN = 5
    BAD_FRAME = 6
    MODEL_FAULT = 7


class MapUse(Named):
    UNUSED = 0
    FRESH = 1
    STALE = 2


NO_GROUP = -1


class Reason(str, Enum):
    """Why a decision is what it is. docs/safety.md explains each."""

    CONFIRMED = "confirmed"
    BRIDGING = "bridging"
    STOP_LIGHT = "stop_light"
    FLASHING = "flashing"
    NO_LIGHT = "no_light"
    PASSED = "passed"

    CONFIRMING = "confirming"
    LOOKING = "looking"
    LOW_CONFIDENCE = "low_confidence"
    MODELS_DISAGREE = "models_disagree"
    STATE_DISAGREES = "state_disagrees"
    LAMP_CHECK = "lamp_check"
    CONFLICT = "conflict"
    OTHER_DIRECTION = "other_direction"
    LIGHT_LOST = "light_lost"
    FURTHER_LIGHT = "further_light"
    EXPECTED_UNSEEN = "expected_unseen"
    REGIONS_STALE = "regions_stale"
    DIRECTION_STALE = "direction_stale"
    CAMERAS_DISAGREE = "cameras_disagree"

    CAMERA_UNKNOWN = "camera_unknown"
    CAMERA_COVERED = "camera_covered"
    CAMERA_BLINDED = "camera_blinded"
    CAMERA_MONOCHROME = "camera_monochrome"
    CAMERA_FROZEN = "camera_frozen"
    BAD_FRAME = "bad_frame"
    MODEL_FAULT = "model_fault"

    NO_INPUT = "no_input"
    STALE = "stale"
    ZERO_STAMP = "zero_stamp"
    REPEATED_STAMP = "repeated_stamp"
    BACKWARD_STAMP = "backward_stamp"
    FUTURE_STAMP = "future_stamp"
    CLOCK_MISMATCH = "clock_mismatch"
    CLOCK_MISSING = "clock_missing"
    CLOCK_PAUSED = "clock_paused"


@dataclass(frozen=True)
class Lamp:
    color: Color
    shape: Shape
    confidence: float

    @property
    def word(self) -> str:
        arrow = self.shape not in (Shape.CIRCLE, Shape.UNKNOWN)
        return f"{self.color.word}_{self.shape.word}" if arrow else self.color.word


@dataclass(frozen=True)
class Light:
    box: Box
    score: float
    color: Color
    confidence: float
    lamps: tuple[Lamp, ...]
    scene_color: Color
    scene_green: float
    green_vetoed: bool
    track: int
    nearest: bool = False
    group: int = NO_GROUP

    def signal(self, direction: Shape) -> Lamp | None:
        """The lamp that speaks to a direction: its own arrow if one is lit, else the circle."""
        for shape in (direction, Shape.CIRCLE):
            if lamps := [lamp for lamp in self.lamps if lamp.shape is shape]:
                return min(lamps, key=lambda lamp: lamp.color)
        return None

    @property
    def word(self) -> str:
        """Such as `red+green_left` or `off`."""
        return "+".join(lamp.word for lamp in self.lamps) or self.color.word

    @property
    def governs(self) -> bool:
        """Whether it governs a vehicle going straight on."""
        return self.nearest and self.signal(Shape.STRAIGHT) is not None


@dataclass(frozen=True)
class LightState:
    color: Color
    confidence: float
    health: Health


@dataclass(frozen=True)
class Sign:
    box: Box
    score: float
    label: str
    gtsrb_class: int | None
    speed_limit: int | None
    confidence: float
    top: tuple[tuple[str, float], ...]
    track: int


@dataclass(frozen=True)
class Region:
    box: Box
    group: int = 0


@dataclass(frozen=True)
class Observation:
    """All that perception saw in one frame."""

    stamp: float
    width: int
    height: int
    state: LightState
    lights: tuple[Light, ...] = ()
    signs: tuple[Sign, ...] = ()
    map: MapUse = MapUse.UNUSED
    groups: tuple[int, ...] = ()

    @classmethod
    def failed(cls, stamp: float, health: Health) -> "Observation":
        return cls(stamp, 0, 0, LightState(Color.UNKNOWN, 0.0, health))


@dataclass(frozen=True)
class Decision:
    color: Color
    proposed: Color
    reason: Reason
    valid_until: float
    direction: Shape
    track: int = 0
    lamp: Shape = Shape.UNKNOWN
    camera: str = ""

    @property
    def flashing(self) -> bool:
        return self.reason is Reason.FLASHING


@dataclass(frozen=True)
class Result(Observation):
    """An observation with the decision that followed from it."""

    decision: Decision = Decision(Color.UNKNOWN, Color.UNKNOWN, Reason.NO_INPUT, 0.0, Shape.STRAIGHT)
