"""A drive's truth: `start,end,state`, in seconds from its first frame."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from traffic_perception.datasets.names import STATES, state_named, tidy
from traffic_perception.datasets.table import Row, read_table

COLUMNS = ("start", "end", "state")
UNLABELLED = ("", "unknown")
ROUNDING = 0.0005  # times are written to the millisecond


@dataclass(frozen=True, order=True)
class Interval:
    start: float
    end: float
    state: str


class Timeline:
    """Intervals in order, with touching ones of one state joined."""

    def __init__(self, intervals: Iterable[Interval] = ()) -> None:
        self.intervals: list[Interval] = []
        for item in sorted(intervals):
            if self.intervals and (last := self.intervals[-1]).state == item.state and item.start <= last.end + 0.002:
                self.intervals[-1] = Interval(last.start, max(last.end, item.end), last.state)
            else:
                self.intervals.append(item)
        self._starts = [item.start for item in self.intervals]

    @classmethod
    def of_marks(cls, marks: Sequence[tuple[float, str | None]], lasting: float) -> "Timeline":
        """From states at moments, each of which holds until the next, but for at most `lasting` seconds."""
        marks = sorted(marks, key=lambda mark: mark[0])
        ends = [*(time for time, _ in marks[1:]), float("inf")]
        return cls(
            Interval(time, min(end, time + lasting), state)
            for (time, state), end in zip(marks, ends, strict=False)
            if state and end > time
        )

    def at(self, time: float) -> Interval | None:
        index = bisect_right(self._starts, time + ROUNDING) - 1
        return self.intervals[index] if index >= 0 and time + ROUNDING < self.intervals[index].end else None


def read_intervals(path: Path) -> Timeline:
    table = read_table(path, COLUMNS)
    times = [row.cells[column] for row in table.rows for column in COLUMNS[:2]]
    found: list[tuple[Interval, Row]] = []
    for row in table.rows:
        start, end = (_seconds(row, column, table.delimiter, times) for column in COLUMNS[:2])
        if end <= start:
            raise row.error(f"the end, {row.cells['end']}, is not after the start, {row.cells['start']}")
        if state := state_named(row.cells["state"]):
            found.append((Interval(start, end, state), row))
        elif tidy(row.cells["state"]) not in UNLABELLED:
            raise row.error(f"the state {row.cells['state']!r} is none of {', '.join(STATES)} and unknown")
    longest: tuple[Interval, Row] | None = None
    for item, row in sorted(found, key=lambda pair: pair[0]):
        if longest and item.start < longest[0].end - 2 * ROUNDING and item.state != longest[0].state:
            raise row.error(f"{item.state} overlaps the {longest[0].state} of line {longest[1].line}")
        if not longest or item.end > longest[0].end:
            longest = (item, row)
    return Timeline(item for item, _ in found)


def write_intervals(path: Path, timeline: Timeline) -> None:
    with path.open("w", newline="") as file:
        rows = [(f"{item.start:.3f}", f"{item.end:.3f}", item.state) for item in timeline.intervals]
        csv.writer(file).writerows([COLUMNS, *rows])


def _seconds(row: Row, column: str, delimiter: str, all_times: list[str]) -> float:
    """`4.25`, `4,25`, `4.25 s` or `1:04.25`."""
    text = row.cells[column]
    # 1,234 could be about one or about a thousand. The file's other numbers, or its separator, must tell which.
    if match := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", text):
        mark, other = match[1], "." if match[1] == "," else ","
        usual = mark == "." or delimiter != "," or any(re.search(r"^0,|,(\d\d?|\d{4,})$", time) for time in all_times)
        if not usual or any(other in time for time in all_times):
            raise row.error(f"the {column} {text} is ambiguous. Use one decimal mark, and no thousands separator")
    parts = re.sub(r"\s*s(ec)?$", "", text).lstrip("'+").replace(",", ".").split(":")
    if len(parts) > 3 or not all(re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", part) for part in parts):
        raise row.error(f"the {column} {text!r} is not a number of seconds from the first frame")
    return float(sum(float(part) * 60**power for power, part in enumerate(reversed(parts))))
