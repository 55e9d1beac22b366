"""traffic-perception run"""

import json
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from rich.console import Console

from traffic_perception.cli import options as shared
from traffic_perception.cli import terminal
from traffic_perception.drawing import overlay
from traffic_perception.pipeline import Pipeline
from traffic_perception.replay.inputs import open_input
from traffic_perception.replay.playback import Step, play, record
from traffic_perception.replay.video_writer import VideoWriter
from traffic_perception.results import Color

MOST_LINES, MOST_ERRORS = 40, 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="a bag, a video, an image or a folder of images")
    shared.add_input(parser)
    parser.add_argument(
        "--jsonl", type=Path, metavar="FILE", help="write one JSON line per frame; - for standard output"
    )
    parser.add_argument("--video", type=Path, metavar="FILE", help="write an annotated video (.mp4 or .avi)")
    parser.add_argument("--bag", type=Path, metavar="DIR", help="write a bag of the images and our messages")


def execute(options: Namespace) -> int:
    perception, arbiter = shared.settings(options)
    for output in (options.jsonl, options.video):
        shared.protect([options.input], output)
    pipeline, summary = Pipeline(perception, arbiter), Summary(options.stills)
    with ExitStack() as stack:
        recording = stack.enter_context(open_input(options.input, shared.input_options(options, arbiter)))
        bag = video = None
        if options.bag:
            from traffic_perception.replay.bag_writer import write_bag  # rosbags is slow to import

            bag = stack.enter_context(write_bag(options.bag))
        if options.video:
            video = stack.enter_context(closing(VideoWriter(options.video, recording.fps)))
        lines = stack.enter_context(shared.open_lines(options.jsonl))
        bar = stack.enter_context(terminal.progress_bar())
        for step in bar.track(
            play(recording, pipeline, options.stills), recording.frame_count or 1, description="frames"
        ):
            summary.add(step)
            if lines:
                print(json.dumps(record(step)), file=lines)
            if bag:
                bag.write_result(step.frame, step.image, step.result)
            if video and step.image is not None and step.frame.camera == next(iter(pipeline.cameras)):
                video.write(overlay(step.image, step.result, None if options.stills else step.result.decision))
    terminal.complain("warning", recording.warnings)
    terminal.complain("error", summary.errors[:MOST_ERRORS])
    if summary.frames > len(summary.errors):
        summary.print(terminal.console(stderr=str(options.jsonl) == "-"))
    return 2 if summary.errors else 0


class Summary:
    def __init__(self, stills: bool) -> None:
        self._stills, self._started = stills, time.perf_counter()
        self.frames, self._busy = 0, 0.0
        self.errors: list[str] = []
        self._first = 0.0
        self._changes: list[tuple[str, ...]] = []
        self._colors: Counter[Color] = Counter()
        self._signs: dict[int, str] = {}

    def add(self, step: Step) -> None:
        result, decision = step.result, step.result.decision
        self._first = self._first if self.frames else result.stamp
        self.frames += 1
        self._busy += step.seconds
        self.errors += filter(None, [step.error])
        self._signs |= {sign.track: sign.label for sign in result.signs}
        self._colors[result.state.color if self._stills else decision.color] += 1
        if len(self._changes) > MOST_LINES:
            return
        if self._stills:
            self._changes.append((step.frame.source, result.state.color.word, f"{result.state.confidence:.0%}"))
        elif not self._changes or self._changes[-1][1] != decision.color.word:
            when = f"{result.stamp - self._first:.2f} s"
            self._changes.append((when, decision.color.word, decision.reason.value, result.state.color.word))

    def print(self, out: Console) -> None:
        columns = (
            ("Image", "Light state", "Confidence") if self._stills else ("From", "Decision", "Reason", "Light state")
        )
        out.print(terminal.table(columns, self._changes[:MOST_LINES]))
        if len(self._changes) > MOST_LINES:
            out.print("... and more; --jsonl writes them all")
        shares = (f"{color.word} {count / self.frames:.0%}" for color, count in self._colors.most_common())
        out.print(f"\n{'States' if self._stills else 'Decisions'}: {', '.join(shares)}")
        signs = (f"{label} ({count})" for label, count in Counter(self._signs.values()).most_common())
        out.print(f"Signs: {', '.join(signs) or 'none'}")
        rate = self.frames / (time.perf_counter() - self._started)
        unread = f", {len(self.errors)} unreadable" if self.errors else ""
        out.print(
            f"Frames: {self.frames}{unread}; {1000 * self._busy / self.frames:.1f} ms each, {rate:.0f} a second overall"
        )
