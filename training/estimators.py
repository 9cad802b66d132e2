"""The three evolutionary trainers as scikit-learn regressors."""

from typing import ClassVar, Self

import loky
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from training.regression import Method, fit


class _EvolvedRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    _method: ClassVar[Method]

    def __init__(
        self,
        *,
        generations: int | None = None,
        population: int | None = None,
        paper: bool = False,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.generations = generations
        self.population = population
        self.paper = paper
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `network_`, `structure_` and `history_`. The scaling is learned from the data."""
        inputs, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        low, high = float(targets.min()), float(targets.max())
        jobs = 1 if self.n_jobs is None else self.n_jobs
        result = fit(
            self._method,
            inputs,
            targets,
            target_range=(low, high if high > low else low + max(1.0, abs(low))),
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            paper=self.paper,
            jobs=max(1, loky.cpu_count() + 1 + jobs) if jobs < 0 else jobs,
            generations=self.generations,
            population=self.population,
        )
        self.network_ = result.network
        self.structure_ = result.network.structure
        self.history_ = result.history
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.network_.predict(validate_data(self, X, dtype=np.float64, reset=False))[:, 0]


class CoCoRegressor(_EvolvedRegressor):
    """Evolves a network's weights and its structure as two cooperating species.

    `generations` defaults to 250 and `population` to 100 weight vectors. `paper` selects the
    published settings instead of the tuned ones. `n_jobs` never changes the result.
    """

    _method = "coco"


class HybridRegressor(_EvolvedRegressor):
    """Evolves a network's structure, and trains its weights by back-propagation.

    `generations` defaults to 30 and `population` to 40 structures; otherwise as `CoCoRegressor`.
    """

    _method = "hybrid"


class ElitistGARegressor(_EvolvedRegressor):
    """Evolves the weights of a network with four hidden units; otherwise as `CoCoRegressor`."""

    _method = "ga"
