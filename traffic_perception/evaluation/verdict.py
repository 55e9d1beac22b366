"""Whether a run passes: no false green, something scored, no bad input, and the user's own gates."""

import json
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from traffic_perception.errors import InputError
from traffic_perception.evaluation.figures import Figures, pooled
from traffic_perception.evaluation.outcome import Failure, Outcome

FORMAT_VERSION = 1
COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
GATE = re.compile(r"([\w.]+)(>=|<=|>|<)(baseline)?([-+]?(?:\d+\.?\d*|\.\d+))?(%?)")
HEADLINES = ("false_green", "availability", "interruptions_per_green", "time_to_green_s", "time_to_stop_s")


@dataclass(frozen=True)
class Gate:
    text: str
    figure: str
    comparison: str
    relative: bool
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Gate":
        match = GATE.fullmatch(text.replace(" ", ""))
        if not match or not (match[3] or match[4]):
            raise InputError(f"A gate looks like 'availability>=95%' or 'availability>=baseline-0.01', not {text!r}")
        return cls(text, match[1], match[2], bool(match[3]), float(match[4] or 0) / (100 if match[5] else 1))

    def problem(self, numbers: dict[str, float], baseline: dict[str, float]) -> str | None:
        if self.figure not in numbers:
            return f"{self.text}: that was not measured. These were: {', '.join(numbers) or 'none'}"
        if self.relative and self.figure not in baseline:
            return f"{self.text}: no baseline has that figure"
        bound = self.bound + (baseline[self.figure] if self.relative else 0)
        met = COMPARISONS[self.comparison](numbers[self.figure], bound)
        return None if met else f"{self.text}: it is {numbers[self.figure]:.4g}"


@dataclass(frozen=True)
class Line:
    """A figure, ready to be shown."""

    name: str
    value: float
    rate: list[int] | None
    baseline: float | None


class Verdict:
    def __init__(
        self, outcomes: Sequence[Outcome], gates: Sequence[Gate] = (), baseline: dict[str, float] | None = None
    ):
        self.outcomes, self.baseline = outcomes, baseline or {}
        self.total = pooled([outcome.figures for outcome in outcomes])
        self.errors = [error for outcome in outcomes for error in outcome.errors]
        self.problems = [problem for gate in gates if (problem := gate.problem(self.total.numbers(), self.baseline))]
        if false_greens := self.total.rates.get("false_green", [0])[0]:
            self.problems.insert(0, f"{false_greens} frames of false green")
        if not any(outcome.scored for outcome in outcomes):
            self.problems.append("no frame was scored: there are no labels, or they cover none of the input")
        elif unscored := [item.name for item in outcomes if item.truth and not item.scored and not item.errors]:
            self.problems.append(f"the labels cover no frame of {', '.join(unscored)}")

    @property
    def status(self) -> int:
        return 2 if self.errors else 1 if self.problems else 0

    def lines(self, figures: Figures | None = None) -> list[Line]:
        """False greens first, and each breakdown under its figure."""
        baseline, figures = self.baseline if figures is None else {}, figures or self.total
        numbers = figures.numbers()
        order = list(dict.fromkeys((*HEADLINES, *(name.partition(".")[0] for name in numbers))))
        names = sorted(numbers, key=lambda name: (order.index(name.partition(".")[0]), name))
        return [Line(name, numbers[name], figures.rates.get(name), baseline.get(name)) for name in names]

    def ranked_failures(self) -> list[tuple[str, Failure]]:
        failures = [(outcome.name, failure) for outcome in self.outcomes for failure in outcome.failures]
        return sorted(failures, key=lambda item: (item[1].kind != "false green", -item[1].weight))

    def metrics(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "passed": self.status == 0,
            "problems": self.errors + self.problems,
            **self.total.summary(),
            "baseline": self.baseline,
            "inputs": [
                {
                    **{
                        key: getattr(item, key)
                        for key in ("name", "path", "frames", "scored", "truth", "errors", "warnings")
                    },
                    **item.figures.summary(),
                }
                for item in self.outcomes
            ],
            "failures": [
                {
                    "input": name,
                    "kind": item.kind,
                    "where": item.where,
                    "detail": item.detail,
                    "weight": round(item.weight, 3),
                }
                for name, item in self.ranked_failures()
            ],
        }


def read_baseline(path: Path) -> dict[str, float]:
    file = path / "metrics.json" if path.is_dir() else path
    try:
        return {name: float(value) for name, value in json.loads(file.read_bytes())["figures"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{file} is not the metrics.json of an earlier report") from None
