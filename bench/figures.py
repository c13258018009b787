"""Turns paired measurements into ratios with their spread, and prints them."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

# Student's t for a two-sided 95% interval, by degrees of freedom.
STUDENT = {
    1: 12.71,
    2: 4.3,
    3: 3.18,
    4: 2.78,
    5: 2.57,
    6: 2.45,
    7: 2.36,
    9: 2.26,
    14: 2.14,
    30: 2.04,
}


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% confidence interval, which one sample does not have."""

    value: float
    interval: tuple[float, float] | None

    def text(self, form: str) -> str:
        ends = (
            " ({:{form}} to {:{form}})".format(*self.interval, form=form) if self.interval else ""
        )
        return f"{self.value:{form}}{ends}"


def mean_of(samples: Sequence[float]) -> Estimate:
    mean = statistics.fmean(samples)
    if len(samples) < 2:
        return Estimate(mean, None)
    factor = STUDENT[max(degrees for degrees in STUDENT if degrees < len(samples))]
    margin = factor * statistics.stdev(samples) / math.sqrt(len(samples))
    return Estimate(mean, (mean - margin, mean + margin))


def ratio_of(ratios: Sequence[float]) -> Estimate:
    """The geometric mean, so that half and double cancel."""
    logs = mean_of([math.log(ratio) for ratio in ratios])
    ends = logs.interval and (math.exp(logs.interval[0]), math.exp(logs.interval[1]))
    return Estimate(math.exp(logs.value), ends)


def verdict(estimate: Estimate, limit: float) -> str:
    """Says so too when the interval reaches across the limit."""
    low, high = estimate.interval or (estimate.value, estimate.value)
    word = "holds" if estimate.value <= limit else "MISSED"
    return f"at most {limit:g}: {word}" + (", within the noise" if low <= limit < high else "")


def print_row(name: str, figure: str, remark: str = "") -> None:
    print(f"  {name:<24}{figure:<30}{remark}".rstrip(), flush=True)


def print_heading(text: str) -> None:
    print(f"\n{text}", flush=True)
