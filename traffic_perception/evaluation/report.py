"""The report folder: metrics.json, one self-contained page, and draft labels for drives that had none."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from traffic_perception.datasets.intervals import Interval, Timeline, write_intervals
from traffic_perception.datasets.names import STATES
from traffic_perception.evaluation.figures import per_class, show, wilson
from traffic_perception.evaluation.outcome import Run
from traffic_perception.evaluation.verdict import Verdict

BLIP = 0.4  # seconds; no real phase is shorter


def write_page(path: Path, template: str, **content: Any) -> None:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,  # file names and labels stay text
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(show=show, wilson=wilson, per_class=per_class, histogram=_histogram)
    path.write_text(pages.get_template(template).render(content), encoding="utf-8", errors="replace")


def write_report(folder: Path, verdict: Verdict) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    drafts = {
        item.name: _write_draft(folder / "draft_labels", item.name, item.tracks["proposal"])
        for item in verdict.outcomes
        if item.tracks and item.truth in ("", "reference")
    }
    (folder / "metrics.json").write_text(json.dumps(verdict.metrics(), indent=1))
    write_page(folder / "report.html", "report.html", verdict=verdict, drafts=drafts)
    return folder / "report.html"


def _write_draft(folder: Path, name: str, proposals: list[Run]) -> str:
    intervals: list[Interval] = []
    for start, end, state in proposals:
        if state in STATES and end - start >= BLIP:
            joined = intervals and start - intervals[-1].end < 2 * BLIP
            intervals.append(Interval(intervals[-1].end if joined else start, end, state))
    folder.mkdir(exist_ok=True)
    fresh = folder / ".draft"
    write_intervals(fresh, Timeline(intervals))
    # An earlier draft that differs may hold someone's corrections.
    files = (folder / (f"{name}.{number}.csv" if number > 1 else f"{name}.csv") for number in count(1))
    file = next(file for file in files if not file.exists() or file.read_bytes() == fresh.read_bytes())
    return str(fresh.replace(file).relative_to(folder.parent))


def _histogram(samples: list[float], bins: int = 40) -> tuple[list[float], float]:
    """Bar heights from 0 to 1, and the value at the right edge."""
    limit = float(np.percentile(samples, 99.5)) * 1.2 or 1.0
    counts = np.histogram(np.minimum(samples, limit), bins, (0, limit))[0]
    return (counts / counts.max()).tolist(), limit
