"""A recording through the pipeline, frame by frame and dropping none."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from traffic_perception.errors import InputError
from traffic_perception.geometry import Image
from traffic_perception.pipeline import Pipeline, health_after
from traffic_perception.replay.events import DirectionHint, Frame, PublishedDecision, Recording, RegionHint
from traffic_perception.results import Health, LightState, Observation, Result


@dataclass(frozen=True)
class Step:
    frame: Frame
    image: Image | None  # None if it could not be read
    result: Result
    seconds: float = 0.0  # that the pipeline took
    error: str | None = None


def play(recording: Recording, pipeline: Pipeline, stills: bool = False) -> Iterator[Step]:
    now, hint = 0.0, None
    for event in recording.events:
        if isinstance(event, DirectionHint):
            hint = event.direction  # it has no stamp, so it counts as of the next frame
        elif isinstance(event, RegionHint):
            pipeline.cameras[event.camera].expect(event.regions, event.stamp)
        elif isinstance(event, Frame):
            if stills:
                pipeline.reset()
            # One camera's stamps may trail another's a little; a long way back is a rewind.
            trailing = len(pipeline.cameras) > 1 and 0 < now - event.stamp < 1
            now = now if trailing else event.stamp
            if hint is not None:
                pipeline.arbiter.hint(hint, now)
                hint = None
            yield _step(event, pipeline, now)


def _step(frame: Frame, pipeline: Pipeline, now: float) -> Step:
    try:
        image = frame.load()
        started = time.perf_counter()
        result = pipeline.process(image, frame.stamp, now, frame.camera)
        return Step(frame, image, result, time.perf_counter() - started)
    except InputError as error:
        result = pipeline.decide(Observation.failed(frame.stamp, health_after(error)), now, frame.camera)
        where = "" if frame.source in str(error) else f"{frame.source} at {frame.stamp:.3f} s: "
        return Step(frame, None, result, error=f"{where}{error}")


def published(recording: Recording) -> Iterator[Step]:
    """The decisions that the vehicle itself made, each with the frame before it."""
    frame = Frame("", 0.0, _no_picture)
    for event in recording.events:
        if isinstance(event, Frame):
            frame = event
        elif isinstance(event, PublishedDecision) and (frame.source or not recording.frame_count):
            state = LightState(event.decision.proposed, 0.0, Health.UNKNOWN)
            yield Step(frame, None, Result(event.stamp, 0, 0, state, decision=event.decision))


def _no_picture() -> Image:
    raise InputError("The bag holds no images")


def record(step: Step) -> dict[str, Any]:
    """A frame's JSON line."""
    result, decision = step.result, step.result.decision

    def located(item: Any) -> dict[str, Any]:
        return {"box": [round(edge, 1) for edge in item.box], "score": round(item.score, 3)}

    return {
        "source": step.frame.source,
        "stamp": round(result.stamp, 6),
        **({"camera": step.frame.camera} if step.frame.camera else {}),
        **({"error": step.error} if step.error else {}),
        "state": {
            "color": result.state.color.word,
            "confidence": round(result.state.confidence, 3),
            "health": result.state.health.word,
        },
        "lights": [
            {
                **located(light),
                "color": light.color.word,
                "lamps": [lamp.word for lamp in light.lamps],
                "confidence": round(light.confidence, 3),
                "governs": light.governs,
                "track": light.track,
            }
            for light in result.lights
        ],
        "signs": [
            {
                **located(sign),
                "label": sign.label,
                "gtsrb_class": sign.gtsrb_class,
                "speed_limit": sign.speed_limit,
                "confidence": round(sign.confidence, 3),
                "track": sign.track,
            }
            for sign in result.signs
        ],
        "decision": {"color": decision.color.word, "proposed": decision.proposed.word, "reason": decision.reason.value},
    }
