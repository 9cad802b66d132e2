"""Check the input, run a trainer, and give its network back in the user's units."""

import math
import time
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from soccer_agent.errors import InputError
from training.genetic import require_count
from training.regression import settings as presets
from training.regression.bonding import Bonding
from training.regression.coco import CoCo
from training.regression.hybrid import search_structures
from training.regression.results import METHODS, Fit, Method, OnGeneration, Progress
from training.regression.samples import Samples, Scaling, checked_range, finite_array, spread

_Settings = TypeVar("_Settings", presets.Evolution, presets.Hybrid, presets.BackPropagation)

# The tuned trainers' output unit, in deviations of the targets.
_OUTPUT_DEVIATIONS = 2.0
_WARM_UP_SAMPLES = 1500


def fit(
    method: Method,
    inputs: ArrayLike,
    targets: ArrayLike,
    *,
    target_range: tuple[float, float],
    seed: int,
    paper: bool = False,
    jobs: int = 1,
    on_generation: OnGeneration | None = None,
    generations: int | None = None,
    population: int | None = None,
) -> Fit:
    """Fit a network that maps `inputs` (samples, columns) to `targets` (samples,).

    Args:
        target_range: the explored range, which the fitness scales to [0, 1].
        seed: fixes the run on a given machine, whatever `jobs` is.
        paper: take the published settings instead of the tuned ones.
        jobs: threads, which pay off from a few thousand samples.
        on_generation: called with each `Generation`.
        generations, population: override the size of the run.
    """
    if method not in METHODS:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
    inputs, targets = finite_array("inputs", inputs, 2), finite_array("targets", targets, 1)
    _check_run(len(inputs), "targets", len(targets), seed, jobs)
    low, high = checked_range("target_range", target_range)
    if paper and method != "bp":
        offset, scale = low, high - low
    else:
        offset, scale = float(targets.mean()), _OUTPUT_DEVIATIONS * float(spread(targets))
    scaling = Scaling.standardising(inputs, offset, scale)
    samples = Samples(scaling.scaled(inputs), (targets - offset) / scale, (high - low) / scale)
    progress = Progress(on_generation)

    settings: presets.Evolution | presets.Hybrid | presets.BackPropagation
    if method == "bp":
        from training.regression.backprop import back_propagate  # scikit-learn is slow to import.

        if population is not None:
            raise InputError("back-propagation has no population")
        settings = _resized(presets.BackPropagation(), generations)
        started = time.perf_counter()
        layers = back_propagate(samples, settings, seed, progress)
    elif method == "hybrid":
        hybrid = presets.PUBLISHED_HYBRID if paper else presets.TUNED_HYBRID
        settings = _resized(hybrid, generations, population)
        started = time.perf_counter()
        layers = search_structures(samples, settings, seed, jobs, progress)
    else:
        settings = _resized(presets.PUBLISHED if paper else presets.TUNED, generations, population)
        structure = (presets.FIXED_HIDDEN_UNITS, 0) if method == "ga" else None
        if structure:
            settings = replace(settings, structures=1, structure_generations=None)
        started = time.perf_counter()
        species = CoCo(inputs.shape[1], settings, seed, structure)
        layers = species.evolve(Bonding.on_error(samples), settings.generations, jobs, progress)
    seconds = time.perf_counter() - started

    network = scaling.network(layers)
    mse = float(np.mean((network.predict(inputs)[:, 0] - targets) ** 2))
    return Fit(
        network,
        mse,
        samples.fitness(mse / scale**2),
        progress.history,
        progress.flops,
        seconds,
        {"method": method, "paper": paper, **presets.described(settings)},
    )


def fit_success(
    inputs: ArrayLike,
    success: ArrayLike,
    *,
    output_range: tuple[float, float],
    seed: int,
    jobs: int = 1,
    on_generation: OnGeneration | None = None,
    generations: int | None = None,
    population: int | None = None,
) -> Fit:
    """Run the Co-Co GA on success itself instead of on an error.

    `success[i, j]` is the chance that sample i succeeds when the output is
    `linspace(*output_range, columns)[j]`. An output counts as the nearest of those, and fails if
    it is more than half a step outside the range. `fitness` is the mean success, and `mse` is 0.

    Success gives no direction far from the outputs that work, so 100 generations of regression on
    each row's mean successful output come first. They count in `flops` and `seconds`, and are not
    in `history`.
    """
    inputs, success = finite_array("inputs", inputs, 2), finite_array("success", success, 2)
    _check_run(len(inputs), "success", len(success), seed, jobs)
    if success.shape[1] < 2 or success.min() < 0 or success.max() > 1:
        raise InputError("success must have at least two columns, of chances between 0 and 1")
    low, high = checked_range("output_range", output_range)
    scaling = Scaling.standardising(inputs, (low + high) / 2, (high - low) / 2)
    settings = _resized(presets.TUNED_FOR_SUCCESS, generations, population)
    progress = Progress(on_generation, fitness_is_mse=False)
    started = time.perf_counter()
    inputs, species = scaling.scaled(inputs), CoCo(inputs.shape[1], settings, seed)
    warm_up = Progress(None)
    # Success is flat away from the bands, so a blind start can settle for the commonest band.
    solvable = np.flatnonzero(success.any(axis=1))
    if len(solvable) and settings.warm_up_generations:
        rows = solvable[:: math.ceil(len(solvable) / _WARM_UP_SAMPLES)]
        centres = success[rows] @ np.linspace(-1, 1, success.shape[1]) / success[rows].sum(axis=1)
        to_centres = Bonding.on_error(Samples(inputs[rows], centres, 2.0))
        species.evolve(to_centres, settings.warm_up_generations, jobs, warm_up)
    bonding = Bonding.on_success(inputs, success)
    layers = species.evolve(bonding, settings.generations, jobs, progress)
    return Fit(
        scaling.network(layers),
        0.0,
        progress.history[-1].best_fitness,
        progress.history,
        warm_up.flops + progress.flops,
        time.perf_counter() - started,
        {"method": "coco", "fitness": "success", **presets.described(settings)},
    )


def _check_run(samples: int, goal_name: str, goal_rows: int, seed: int, jobs: int) -> None:
    if goal_rows != samples:
        raise InputError(f"inputs has {samples} rows but {goal_name} has {goal_rows}")
    require_count("the seed", seed, 0)
    require_count("jobs", jobs, 1)


def _resized(
    settings: _Settings, generations: int | None, population: int | None = None
) -> _Settings:
    sizes = {}
    for name, size, minimum in (("generations", generations, 1), ("population", population, 2)):
        if size is not None:
            require_count(name, size, minimum)
            sizes[name] = int(size)
    return replace(settings, **sizes)
