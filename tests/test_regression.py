import subprocess
import sys

import msgspec
import numpy as np
import pytest

from soccer_agent.errors import InputError
from training.regression import METHODS, Fit, fit, fit_success

NOISE_DEG = 8.0
RANGE_DEG = (-75.0, 75.0)


def curve(samples, seed=0):
    """Inputs in unequal units, a turn that no straight line fits, and a noisy copy of it."""
    rng = np.random.default_rng(seed)
    inputs = rng.normal((13, 15, 0), (0.5, 0.7, 3), (samples, 3))
    turns = 40 * np.tanh(inputs[:, 2] / 2) + 6 * (inputs[:, 0] - 13)
    return inputs, turns, turns + rng.normal(0, NOISE_DEG, samples)


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_each_trainer_learns_and_reports_in_the_users_units(method, paper):
    inputs, _, targets = curve(700)
    seen = []
    result = fit(
        method,
        inputs,
        targets,
        target_range=RANGE_DEG,
        seed=2**63 - 1,
        paper=paper,
        on_generation=seen.append,
    )
    unseen, turns, _ = curve(2000, seed=1)
    error_deg = np.std(result.network.predict(unseen)[:, 0] - turns)
    assert error_deg < (10 if paper and method != "bp" else 3)
    assert result.mse == pytest.approx(np.mean((result.network.predict(inputs).T - targets) ** 2))
    assert result.fitness == pytest.approx(150**2 / result.mse)
    assert seen == result.history
    assert [step.number for step in seen] == list(range(1, seen[0].total + 1))
    assert seen[-1].best_fitness == pytest.approx(result.fitness, rel=2e-3)
    assert seen[-1].best_mse == pytest.approx(result.mse / 150**2, rel=2e-3)
    assert all(step.mean_fitness <= step.best_fitness * (1 + 1e-9) for step in seen)
    assert msgspec.json.decode(msgspec.json.encode(result), type=Fit) == result


def test_back_propagation_reaches_the_noise_floor():
    inputs, turns, targets = curve(700)
    result = fit("bp", inputs, targets, target_range=RANGE_DEG, seed=0)
    assert result.network.structure == [4]
    assert result.mse <= np.mean((targets - turns) ** 2)


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_fixes_the_run_whatever_the_jobs(method):
    inputs, _, targets = curve(300)

    def run(seed, jobs):
        result = fit(
            method, inputs, targets, target_range=RANGE_DEG, seed=seed, jobs=jobs, generations=8
        )
        return result.network, result.history, result.flops

    assert run(5, 1) == run(5, 3)
    assert run(5, 1) != run(6, 1)


def test_elitist_operations_are_one_forward_pass_for_each_weight_vector():
    inputs, _, targets = curve(50)
    result = fit("ga", inputs, targets, target_range=RANGE_DEG, seed=0, generations=3, population=7)
    assert result.flops == 3 * 7 * 50 * 51


def test_success_is_learned_from_a_table():
    inputs, turns, _ = curve(1000)
    success = np.abs(np.linspace(-60, 90, 76) - turns[:, None]) < 10
    result, threaded = (
        fit_success(inputs, success, output_range=(-60, 90), seed=0, jobs=jobs) for jobs in (1, 2)
    )
    hits = np.abs(result.network.predict(inputs)[:, 0] - turns) < 10
    assert result.fitness > 0.95
    assert result.fitness == pytest.approx(hits.mean(), abs=0.02)
    assert (result.network, result.history) == (threaded.network, threaded.history)


@pytest.mark.parametrize("method", METHODS)
def test_constant_columns_and_targets_are_fitted(method):
    inputs, targets = np.full((20, 2), 0.1), np.full(20, 30.0)
    result = fit(method, inputs, targets, target_range=RANGE_DEG, seed=0)
    assert result.network.predict(inputs[:1]).item() == pytest.approx(30, abs=0.1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"method": "svm"}, "method must be one of"),
        ({"inputs": [1.0, 2.0]}, "inputs must be a non-empty array of 2"),
        ({"inputs": [["a"], ["b"]]}, "inputs must be an array of numbers"),
        ({"targets": []}, "targets must be a non-empty"),
        ({"targets": [1.0, np.nan]}, "targets must be finite"),
        ({"targets": [1.0]}, "2 rows but targets has 1"),
        ({"target_range": (1, 1)}, "target_range"),
        ({"seed": -1}, "seed"),
        ({"jobs": 0}, "jobs"),
        ({"generations": 0}, "generations"),
        ({"population": 2.5}, "population"),
        ({"method": "bp", "population": 9}, "no population"),
    ],
)
def test_bad_input_is_named(change, cause):
    good = {"method": "coco", "inputs": [[1.0], [2.0]], "targets": [1.0, 2.0], "seed": 0}
    with pytest.raises(InputError, match=cause):
        fit(**good | {"target_range": (0, 3)} | change)


def test_success_must_be_chances():
    with pytest.raises(InputError, match="between 0 and 1"):
        fit_success([[1.0]], [[0, 2]], output_range=(0, 1), seed=0)


def test_importing_the_package_loads_no_heavy_library():
    script = (
        "import sys, training.regression as r; print({'scipy', 'sklearn'} & set(sys.modules));"
        "r.fit; print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"set()", b"False"]
