"""A benchmark's result."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """The target holds when measured / baseline is at most `target`."""
    name: str
    measured: float
    baseline: float
    unit: str
    target: float

    @property
    def ratio(self) -> float:
        return self.measured / self.baseline
