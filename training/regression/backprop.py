"""Plain back-propagation on one hidden layer, through scikit-learn."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from soccer_agent.policies.network import Layer
from training.regression.chromosome import epoch_flops
from training.regression.results import Progress
from training.regression.samples import Samples
from training.regression.settings import FIXED_HIDDEN_UNITS, BackPropagation


def back_propagate(
    samples: Samples, settings: BackPropagation, seed: int, progress: Progress
) -> list[Layer]:
    """Descend on the back-propagated gradient with L-BFGS, which has no learning rate to tune."""
    count, width = samples.inputs.shape
    model = MLPRegressor(
        hidden_layer_sizes=(FIXED_HIDDEN_UNITS,),
        activation="logistic",
        solver="lbfgs",
        alpha=0.0,
        tol=1e-7,
        max_iter=settings.iterations,
        warm_start=True,
        random_state=int(np.random.SeedSequence(seed).generate_state(1)[0]),
    )
    for _ in range(settings.generations):
        with warnings.catch_warnings():
            # Each round stops at its iteration limit on purpose.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(samples.inputs, samples.targets)
        errors = model.predict(samples.inputs) - samples.targets
        fitness = samples.fitness(float(np.mean(errors**2)))
        flops = model.n_iter_ * epoch_flops(width, np.array([[FIXED_HIDDEN_UNITS, 0]]), count)
        progress.record(settings.generations, fitness, fitness, flops)
    return [
        Layer(weights.T.tolist(), biases.tolist())
        for weights, biases in zip(model.coefs_, model.intercepts_, strict=True)
    ]
