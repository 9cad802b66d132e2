"""Learning: datasets, genetic operators, trainers and coevolution."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from training.estimators import CoCoRegressor, ElitistGARegressor, HybridRegressor

__all__ = ["CoCoRegressor", "ElitistGARegressor", "HybridRegressor"]


def __getattr__(name: str) -> object:
    # scikit-learn is slow to import, and most commands never need it.
    if name in __all__:
        return getattr(importlib.import_module("training.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
