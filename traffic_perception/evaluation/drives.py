"""Evaluation of a bag, a video or a folder of frames."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from traffic_perception.datasets.intervals import Timeline, read_intervals
from traffic_perception.drawing import overlay
from traffic_perception.errors import InputError
from traffic_perception.evaluation.drive_score import DriveScore
from traffic_perception.evaluation.exporting import Exporter
from traffic_perception.evaluation.figures import Figures
from traffic_perception.evaluation.outcome import Failure, Job, Outcome, Run, thumbnail
from traffic_perception.pipeline import Pipeline
from traffic_perception.replay.inputs import open_input
from traffic_perception.replay.playback import Step, play, published

NIGHT = 70  # mean brightness of a frame's upper third
REFERENCE_LASTS = 1.0  # seconds, as for Autoware's planner
MOST_ERRORS = 5
# A reference is no truth, so its failures get neutral names. Where we go and it stops matters most.
DISAGREEMENTS = {
    "false green": ("we go, the reference stops", 10),
    "missed stop": ("we see no light, the reference stops", 3),
    "missed green": ("we stop, the reference goes", 1),
}
Progress = Callable[[int | None], None]  # called per frame, with their total


def labels_beside(path: Path) -> Path | None:
    names = {f"{path.name}.csv".lower(), f"{path.name if path.is_dir() else path.stem}.csv".lower()}
    return next((file for file in sorted(path.absolute().parent.iterdir()) if file.name.lower() in names), None)


def evaluate_drive(job: Job, outcome: Outcome, progress: Progress) -> None:
    with open_input(job.path, job.options, need_images=not job.recorded) as recording:
        outcome.warnings = recording.warnings
        labels = job.labels or labels_beside(job.path)
        marks, reference = [] if labels else recording.truth(), []
        if job.options.reference_topic or not (labels or marks):
            labels, marks, reference = None, [], recording.reference()
        outcome.truth = str(labels or ("truth topic" if marks else "reference" if reference else ""))

        pipeline = None if job.recorded else Pipeline(job.perception, job.arbiter)
        steps = play(recording, pipeline, job.options.stills) if pipeline else published(recording)
        truth = read_intervals(labels) if labels else None
        drive = None
        for step in steps:
            if drive is None:
                start = step.result.stamp if recording.start is None else recording.start
                relative = [(stamp - start, state) for stamp, state in marks or reference]
                truth = truth or Timeline.of_marks(relative, REFERENCE_LASTS if reference else float("inf"))
                drive = Drive(job, outcome, truth, start, against_reference=bool(reference))
            drive.add(step)
            progress(None if job.recorded else recording.frame_count)
    if drive is None:
        raise InputError(f"{job.path} holds no {'decisions' if job.recorded else 'frames'}")
    drive.finish()


class Drive:
    """Collects a drive's figures, timeline and failures."""

    def __init__(self, job: Job, outcome: Outcome, truth: Timeline, start: float, against_reference: bool) -> None:
        self._outcome, self._truth, self._start, self._against_reference = outcome, truth, start, against_reference
        self._figures = Figures() if against_reference else outcome.figures
        self._score = DriveScore(truth, self._figures)
        self._exporter = Exporter(job.export, job.name) if job.export else None
        self._failing: tuple[str, Failure] | None = None
        self._time, self._period, self._rewound = 0.0, 0.0, 0.0
        self._bad_frames = 0
        outcome.tracks = {"reference" if against_reference else "truth": [], "proposal": [], "decision": []}

    def add(self, step: Step) -> None:
        outcome, result = self._outcome, step.result
        time = result.stamp - self._start
        if time + self._rewound < self._time - 1:  # the stamps start again, but the recording goes on
            self._rewound = self._time + self._period - time
            outcome.warnings.append(f"{outcome.path}: the stamps jump back at {self._time:.1f} s")
        time += self._rewound
        self._period = min(time - self._time, 1) if time > self._time else self._period
        self._time = time
        night = None if step.image is None else step.image[: len(step.image) // 3 + 1 : 16, ::16].mean() < NIGHT
        phase = self._truth.at(time)
        failure = self._score.add(time, result, night)
        outcome.frames += 1
        outcome.scored += phase is not None
        if step.seconds:
            outcome.figures.sample("latency_ms", step.seconds * 1000)
        if step.error:
            self._bad_frames += 1
            outcome.errors += [step.error] if self._bad_frames <= MOST_ERRORS else []
        states = (phase.state if phase else "", result.decision.proposed.word, result.decision.color.word)
        for runs, state in zip(outcome.tracks.values(), states, strict=True):
            _extend(runs, time, state)
        if failure and phase:
            self._fail(failure, step, phase.state)
        else:
            self._failing = None

    def finish(self) -> None:
        outcome = self._outcome
        self._score.finish()
        for runs in outcome.tracks.values():
            runs[-1] = (runs[-1][0], self._time + (self._period or 0.1), runs[-1][2])
        if self._against_reference:
            outcome.figures.downgrades = self._figures.downgrades
            for state, row in self._figures.confusions.get("after_arbiter", {}).items():
                outcome.figures.confusions.setdefault("against_reference", {})[state] = row
                outcome.figures.count("agreement", row.get(state, 0), of=sum(row.values()))
        if self._bad_frames > MOST_ERRORS:
            outcome.errors.append(f"{outcome.path}: {self._bad_frames} frames in all could not be read")
        if self._truth.intervals and self._truth.intervals[-1].start > self._time:
            outcome.warnings.append(f"{outcome.path} ends at {self._time:.1f} s, before some of its labels start")
        if self._exporter:
            self._exporter.close()

    def _fail(self, kind: str, step: Step, state: str) -> None:
        """Consecutive frames that fail alike are one failure."""
        decision = step.result.decision
        kind, weight = DISAGREEMENTS[kind] if self._against_reference else (kind, DISAGREEMENTS[kind][1])
        if not self._failing or self._failing[0] != kind:
            detail = f"{state}, but we said {decision.color.word} ({decision.reason.value})"
            failure = Failure(kind, f"{self._time:.2f} s", detail, 0.0)
            with suppress(InputError):
                if self._outcome.wants_picture(kind) or self._exporter:
                    image = step.frame.load() if step.image is None else step.image
                    if self._outcome.wants_picture(kind):
                        failure = replace(failure, picture=thumbnail(overlay(image, step.result, decision)))
                    if self._exporter:
                        self._exporter.add(image, self._time, step.result, state)
            self._failing = (kind, failure)
            self._outcome.failures.append(failure)
        self._failing[1].weight += weight * (self._period or 0.1)


def _extend(runs: list[Run], time: float, state: str) -> None:
    if runs:
        runs[-1] = (runs[-1][0], round(time, 3), runs[-1][2])
    if not runs or runs[-1][2] != state:
        runs.append((round(time, 3), round(time, 3), state))
