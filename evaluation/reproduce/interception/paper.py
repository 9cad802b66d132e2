"""The figures that the paper prints. They are shown beside ours, and never stand in for them."""

from msgspec import Struct

from training.regression import Method


class Fitness(Struct, frozen=True):
    """A row of Table 3."""

    best: float
    worst: float
    mean: float
    deviation: float | None
    flops: float
    seconds: float | None = None


# The hidden units and the success rate, by the number of samples.
TABLE1 = {
    100: ([5, 3], 0.825),
    300: ([6, 3], 0.855),
    500: ([6, 4], 0.87),
    700: ([6, 4], 0.895),
    800: ([8, 3], 0.864),
}
TABLE2 = {"coco": 0.895, "hybrid": 0.88, "ga": 0.862, "bp": 0.86, "untrained": 0.32}
TABLE3: dict[Method, Fitness] = {
    "coco": Fitness(88, 79, 84.05, 2.99, 1_790_025_750),
    "hybrid": Fitness(68, 48, 53.8, 3.1, 150_262_895),
    "ga": Fitness(52.4, 40, 50.3, 3.64, 13_152_123),
}
NAMES = {
    "coco": "Co-Co GA",
    "hybrid": "Hybrid GA/BP",
    "ga": "Elitist GA",
    "bp": "Back-propagation",
    "untrained": "Untrained",
}
