"""Figures that can be pooled over inputs, stored as JSON, and compared."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Confusion = dict[str, dict[str, int]]  # truth, then answer
Z = 1.96  # for 95% intervals


@dataclass
class Figures:
    rates: dict[str, list[int]] = field(default_factory=dict)  # how many, of how many
    samples: dict[str, list[float]] = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)  # such as AP, which cannot be pooled exactly
    confusions: dict[str, Confusion] = field(default_factory=dict)
    downgrades: dict[str, int] = field(default_factory=dict)

    def count(self, name: str, hit: bool | int, among: Iterable[str] = (), of: int = 1) -> None:
        """Add to a rate, and to its breakdown for each group in `among`."""
        for key in (name, *(f"{name}.{group}" for group in among)):
            rate = self.rates.setdefault(key, [0, 0])
            rate[0] += int(hit)
            rate[1] += of

    def sample(self, name: str, value: float) -> None:
        self.samples.setdefault(name, []).append(round(value, 3))

    def confuse(self, name: str, truth: str, answer: str, times: int = 1) -> None:
        row = self.confusions.setdefault(name, {}).setdefault(truth, {})
        row[answer] = row.get(answer, 0) + times

    def downgrade(self, reason: str, times: int = 1) -> None:
        self.downgrades[reason] = self.downgrades.get(reason, 0) + times

    def numbers(self) -> dict[str, float]:
        """Every figure as one number, under the name that gates and baselines use."""
        numbers = {name: count / total for name, (count, total) in self.rates.items() if total}
        for name, samples in self.samples.items():
            spread = np.percentile(samples, (50, 99, 100)).round(3).tolist()
            numbers |= dict(zip((name, f"{name}.p99", f"{name}.max"), spread, strict=True))
        return numbers | self.values

    def summary(self) -> dict[str, Any]:
        return {
            "figures": self.numbers(),
            "rates": {
                name: {"count": count, "total": total, "interval": wilson(count, total)}
                for name, (count, total) in self.rates.items()
            },
            "confusions": self.confusions,
            "classes": {name: per_class(confusion) for name, confusion in self.confusions.items()},
            "downgrades": self.downgrades,
        }


def pooled(parts: Sequence[Figures]) -> Figures:
    total = Figures()
    for part in parts:
        for name, (count, of) in part.rates.items():
            total.count(name, count, of=of)
        for name, samples in part.samples.items():
            total.samples.setdefault(name, []).extend(samples)
        for name in part.values:
            total.values[name] = float(np.mean([other.values[name] for other in parts if name in other.values]))
        for name, confusion in part.confusions.items():
            for truth, row in confusion.items():
                for answer, times in row.items():
                    total.confuse(name, truth, answer, times)
        for reason, times in part.downgrades.items():
            total.downgrade(reason, times)
    return total


def wilson(count: int, total: int) -> tuple[float, float]:
    """A rate's 95% interval, which stays honest near 0 and 1."""
    if not total:
        return 0.0, 1.0
    middle, spread = count + Z**2 / 2, Z * math.sqrt(count * (total - count) / total + Z**2 / 4)
    return max((middle - spread) / (total + Z**2), 0.0), min((middle + spread) / (total + Z**2), 1.0)


def per_class(confusion: Confusion) -> dict[str, dict[str, float | None]]:
    classes = {}
    for label, row in confusion.items():
        right, called = row.get(label, 0), sum(other.get(label, 0) for other in confusion.values())
        support = sum(row.values())
        classes[label] = {
            "precision": right / called if called else None,
            "recall": right / support,
            "support": support,
        }
    return classes


def calibration_error(answers: Sequence[tuple[float, bool]], bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, over equal ranges of confidence."""
    confidence, right = np.array(answers, float).T
    index = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(index, confidence - right)).sum() / len(answers))


def show(value: float, is_rate: bool) -> str:
    if is_rate:
        return f"{value:.2%}"
    return f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"
