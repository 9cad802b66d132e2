"""The defenders in `batch`, and the statistics that score them."""

import numpy as np
import pytest
from scipy import stats

from evaluation.scoring import score
from evaluation.statistics import paired_difference, wilson
from soccer_agent.play.venue import Venue
from soccer_agent.play.workers import Workers
from soccer_agent.policies.catalogue import load_policy
from soccer_agent.policies.network import Layer, Network
from soccer_agent.policies.policy import Policy
from soccer_agent.sim.batch import SteppedTrials, play_batch
from soccer_agent.tasks import Verdict
from soccer_agent.tasks.intercept import DRILLS
from tests.helpers import slow
from training.interceptor import train_on_success
from training.steering.evolve import Plan, evolve


def outcomes_of(policy, drill, trials=20_000):
    policy = load_policy(policy)[0] if isinstance(policy, str) else policy
    return play_batch(policy, DRILLS[drill].shots(5, 0, trials), DRILLS[drill].server)[0]


def test_the_untrained_defender_scores_what_the_paper_found():
    assert outcomes_of("straight", "stone")["success"].mean() == pytest.approx(0.327, abs=0.012)


@pytest.mark.parametrize(("drill", "floor"), [("stone", 0.997), ("hard", 0.85), ("pass", 0.995)])
def test_the_champion_is_at_least_as_good_as_the_planner(drill, floor):
    planner, champion = (outcomes_of(name, drill, 50_000) for name in ("planner", "champion"))
    assert champion["success"].mean() >= planner["success"].mean() >= floor
    assert champion["cycles"][champion["success"]].mean() <= 11.5


def test_the_compiled_network_turns_as_the_plain_one_predicts():
    rng = np.random.default_rng(0)
    layers = [
        Layer(rng.normal(size=shape).tolist(), rng.normal(size=shape[0]).tolist())
        for shape in [(6, 3), (4, 6), (1, 4)]
    ]
    network = Network("sigmoid", layers, [13.0, 15.0, 0.0], [1.0, 2.0, 3.0], 5.0, 20.0)
    outcomes = outcomes_of(Policy("net", "one_turn", network), "stone", 500)
    inputs = np.column_stack(
        [outcomes[name] for name in ("distance", "previous_distance", "angle")]
    )
    assert outcomes["decided"].all()
    assert outcomes["distance"].max() <= 14 < outcomes["previous_distance"].min()
    assert outcomes["turn"] == pytest.approx(network.predict(inputs)[:, 0], abs=1e-3)


@pytest.mark.slow
def test_a_short_evolution_overtakes_the_planner():
    with Workers(2) as workers:
        evolved = evolve(Plan(generations=80, drill=DRILLS["hard"]), workers)[0].policy("evolved")
    rates = [outcomes_of(policy, "hard")["success"].mean() for policy in (evolved, "planner")]
    assert rates[0] > rates[1] + 0.005


def test_beliefs_follow_the_truth():
    drill, count = DRILLS["hard"], 500
    trials, shots = SteppedTrials(count, drill.server), drill.shots(1, 0, count)
    for action in ((0, 0, 0), (80, 0, 0), (0, 100, 0), (0, 100, 10)):
        trials.step(
            np.tile(np.array(action, float), (count, 1)), np.full(count, not any(action)), shots
        )
    seen, movers = (
        a[trials.verdicts == Verdict.IN_PLAY] for a in (trials.observations, trials.movers)
    )
    ball, defender = (movers["x"][:, i] + 1j * movers["y"][:, i] for i in range(2))
    relative = (ball - defender) * np.exp(-1j * np.radians(movers["body_deg"][:, 1]))
    assert np.quantile(np.abs(seen[:, 2] + 1j * seen[:, 3] - relative), 0.9) < 0.5
    assert np.quantile(np.abs(seen[:, 8] + 1j * seen[:, 9] - defender), 0.9) < 0.5


@pytest.mark.slow
def test_fitting_on_success_passes_the_regression():
    model, _ = train_on_success(DRILLS["stone"], jobs=2)
    assert outcomes_of(model.policy("fitted"), "stone", 100_000)["success"].mean() > 0.925


@pytest.mark.parametrize("shots", ["uniform", *slow("schedule", "coevolved")])
def test_evolution_repeats_whatever_the_jobs(shots):
    models = []
    for jobs in (1, 3):
        with Workers(jobs) as workers:
            models.append(evolve(Plan(generations=3, shots=shots), workers)[0])
    assert models[0] == models[1]
    assert np.any(models[0].network.layers[-1].weights)


def test_a_seeded_evaluation_repeats_whatever_the_jobs_and_pairs_its_shots():
    policies = [load_policy(name)[0] for name in ("straight", "random", "straight")]
    runs = []
    for jobs, seed in ((1, 3), (4, 3), (1, 4)):
        with Workers(jobs) as workers:
            run = score(policies, DRILLS["stone"], Venue("batch"), workers, trials=9001, seed=seed)
        runs.append([(e.success_grid, e.replays, e.result.mean_cycles) for e in run])
    assert runs[0] == runs[1] != runs[2]
    straight, random, twin = (evaluation.result for evaluation in run)
    assert straight.trials == np.sum(run[0].trial_grid) == 9001
    assert random.versus.difference == pytest.approx(random.success_rate - straight.success_rate)
    assert twin.versus.ci95 == pytest.approx((0, 0), abs=3e-4)


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (10, 10), (981, 3000), (1, 2)])
def test_wilson_agrees_with_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson(successes, trials) == pytest.approx(tuple(expected))


def test_the_paired_interval_covers_the_truth():
    draws = np.random.default_rng(0).multinomial(400, [0.06, 0.02, 0.92], 4000)
    intervals = [paired_difference(wins, losses, 400) for wins, losses, _ in draws]
    assert np.mean([low < 0.04 < high for low, high in intervals]) == pytest.approx(0.95, abs=0.015)
