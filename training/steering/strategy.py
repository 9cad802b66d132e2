"""An evolution strategy with mirrored samples and Adam steps, as ask and tell."""

import numpy as np
from numpy.typing import NDArray

from training.steering.rollouts import Genes

_SIGMA = 0.12
_LEARNING_RATE = 0.025
_MOMENTUM, _SPREAD_MEMORY = 0.9, 0.99
_WEIGHT_DECAY = 0.002


class MirroredStrategy:
    def __init__(
        self, genes: Genes, pairs: int, generations: int, rng: np.random.Generator
    ) -> None:
        self.genes = genes
        self._pairs, self._generations, self._rng = pairs, generations, rng
        self._mean, self._spread = np.zeros_like(genes), np.zeros_like(genes)
        self._generation = 0

    def ask(self) -> Genes:
        """Return candidates in the shape (pairs, 2, genes)."""
        self._noise = self._rng.standard_normal((self._pairs, len(self.genes)), np.float32)
        step = np.float32(_SIGMA * (1 - 0.5 * self._generation / self._generations)) * self._noise
        return np.stack([self.genes + step, self.genes - step], axis=1)

    def tell(self, rewards: NDArray[np.float64]) -> None:
        """Take rewards in the shape (pairs, 2), and climb."""
        gains = (rewards[:, 0] - rewards[:, 1]).astype(np.float32)
        # Not a matrix product, whose rounding may depend on the number of threads.
        slope = (gains[:, None] * self._noise).sum(axis=0)
        self._generation += 1
        self._mean += (1 - _MOMENTUM) * (slope - self._mean)
        self._spread += (1 - _SPREAD_MEMORY) * (slope * slope - self._spread)
        mean = self._mean / (1 - _MOMENTUM**self._generation)
        spread = np.sqrt(self._spread / (1 - _SPREAD_MEMORY**self._generation))
        rate = _LEARNING_RATE * (1.02 - self._generation / self._generations)
        self.genes = self.genes + rate * (mean / (spread + 1e-12) - _WEIGHT_DECAY * self.genes)
