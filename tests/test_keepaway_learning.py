"""Learning keepaway: its environments, Sarsa, evolution and the reproduction."""

import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import soccer_agent.gym  # noqa: F401
from soccer_agent.envs import as_policy, parallel_env, vector_env
from soccer_agent.errors import InputError
from tests.helpers import slow
from tests.in_process import printed_by
from tests.test_keepaway import DRILL, timed
from tests.test_onnx import export
from training.keepaway.choosers import Lesson, learn

pytestmark = pytest.mark.xdist_group("keepaway")

CLASSIC = "SoccerAgent/Keepaway-v0"


def hand_coded(variables):
    scores = 4 * variables[..., 9:11] + variables[..., 11:13]
    passes = (variables[..., 3] <= 5) & (scores.max(axis=-1) > 90)
    return passes * (1 + scores.argmax(axis=-1))


def chase(seen):
    """Run at the ball, and kick it on."""
    ahead, right = seen[..., 2], seen[..., 3]
    turn = np.arctan2(right, ahead) / np.pi
    zero, kicks = 0 * turn, np.hypot(ahead, right) < 1
    return np.stack([zero, np.sign(turn) * np.sqrt(abs(turn)), zero, kicks, zero], axis=-1)


@pytest.mark.filterwarnings("error")
def test_the_checkers_of_pettingzoo_and_gymnasium_pass():
    parallel_api_test(parallel_env("keepaway", roles="taker"), num_cycles=300)
    parallel_seed_test(lambda: parallel_env("keepaway-stock", against="champion"))
    env = gymnasium.make(CLASSIC, render_mode="rgb_array", length=25)
    assert (env.observation_space.shape, env.action_space.n) == ((13,), 3)
    check_env(env.unwrapped)


def test_the_classic_variables_are_those_of_the_true_state():
    env, errors = gymnasium.make(CLASSIC), []
    seen, info = env.reset(seed=0)
    for _ in range(300):
        places = info["players"][:, 0] + 1j * info["players"][:, 1]
        holder = places[abs(places[:3] - complex(*info["ball"][:2])).argmin()]
        mates, takers = (side[abs(side - holder).argsort()] for side in (places[:3], places[3:]))
        others, mates = np.r_[mates[1:], takers], mates[1:, None]
        open_deg = abs(np.angle((takers - holder) / (mates - holder), deg=True)).min(axis=1)
        nearest_m = abs(takers - mates).min(axis=1)
        errors.append(
            seen - np.r_[abs(holder), abs(others - holder), abs(others), nearest_m, open_deg]
        )
        seen, _, over, _, info = env.step(int(hand_coded(seen)))
        if over:
            seen, info = env.reset()
    assert (np.median(np.abs(errors), axis=0) < [0.6] * 11 + [3] * 2).all()


@pytest.mark.slow
def test_the_classic_return_is_the_time_that_the_same_choices_last():
    envs, seconds, endings = gymnasium.make_vec(CLASSIC, 32), 0, 0
    seen, _ = envs.reset(seed=0)
    for _ in range(1000):
        seen, rewards, terminated, _, _ = envs.step(hand_coded(seen))
        seconds, endings = seconds + rewards.sum(), endings + terminated.sum()
    built_in = timed("hand-coded", cycles=100_000)
    assert seconds / endings == pytest.approx(built_in.mean_seconds, rel=0.15)
    own = timed(as_policy(hand_coded, observations="classic"), cycles=2000)
    assert own.episodes == pytest.approx(timed("hand-coded", cycles=2000).episodes, abs=1)


def test_an_onnx_file_may_score_the_classic_actions(folder):
    scores = np.zeros((13, 3))
    scores[1] = 2, 3, 1  # Past 1, at which a move's values would be clipped.
    result = timed(export(folder / "nearest.onnx", scores), cycles=1000)
    expected = timed(as_policy(lambda _: 1, observations="classic"), cycles=1000)
    assert (result.episodes, result.passes) == (expected.episodes, expected.passes)
    assert result.passes > 50


def test_both_environments_run_live(server):
    with gymnasium.make(CLASSIC, server=server) as env:
        returns = []
        for episode in range(12):
            seen, info = env.reset()
            assert info["server"].startswith(server)
            assert info["ball"][:2] == pytest.approx((-6, -6), abs=1.5)
            over, total = episode == 3, 0  # One is left in mid-play.
            while not over:
                seen, reward, over, truncated, info = env.step(0)
                assert not truncated
                total += reward
            returns += [total] * (total > 0)
    assert 2 < np.median(returns) < 4
    game = parallel_env("keepaway", server, roles="taker")
    try:
        for _ in range(3):
            (seen, infos), cycles = game.reset(), 0
            assert (*infos["taker_0"]["ball"], seen["keeper_2"][0]) == (-6, -6, 0, 0, 1)
            while game.agents:
                seen, rewards, *_ = game.step({agent: chase(seen[agent]) for agent in game.agents})
                cycles += 1
                assert (rewards["keeper_0"], rewards["taker_1"]) == (0.1, -0.1)
            assert 4 < cycles < 60
    finally:
        game.close()


def test_the_full_vector_form_plays_the_episodes_of_the_single_one():
    envs, game = vector_env("keepaway", 3), parallel_env("keepaway")
    (many, _), (one, _) = envs.reset(seed=[1, 7, 2]), game.reset(seed=7)
    assert many["keeper_1"].shape == (3, 31)
    while game.agents:
        many, rewards, terminated, _, _ = envs.step({name: chase(many[name]) for name in many})
        one, reward, over, *_ = game.step({name: chase(one[name]) for name in one})
        for name in one:
            np.testing.assert_array_equal(many[name][1], one[name])
            assert (rewards[name][1], terminated[1]) == (reward[name], over[name])
    many, rewards, *_ = envs.step({name: chase(many[name]) for name in many})
    assert (many["keeper_0"][1, 0], rewards["keeper_0"][1]) == (1, 0)
    with pytest.raises(InputError, match="actions of each"):
        envs.step({"keeper_0": chase(many["keeper_0"])})


@pytest.mark.parametrize("action", [3, -1, 0.5, np.nan, "hold", [0, 1]], ids=str)
def test_a_classic_action_must_be_one_of_the_three(action):
    env = gymnasium.make(CLASSIC).unwrapped
    env.reset()
    with pytest.raises(InputError, match="from 0 to 2"):
        env.step(action)


def test_sarsa_learns_and_its_model_plays_as_well(folder):
    learned = learn(Lesson("sarsa", DRILL, hours=12, seed=0))
    first_s, last_s = learned.hourly_seconds[0], learned.hourly_seconds[-1]
    assert last_s > 1.3 * first_s
    learned.model.save(folder / "sarsa.json")
    assert timed("sarsa.json").mean_seconds > 0.75 * last_s
    with pytest.raises(InputError, match="other numbers of keepers"):
        timed("sarsa.json", {"extends": "keepaway", "takers": 3})


@pytest.mark.parametrize("role", ["takers", *slow("both")])
def test_evolve_writes_models_that_play(role, folder):
    arguments = ("evolve", "--drill", "keepaway", "--role", role, "--generations", 2, "--json")
    against = "hand-coded" if role == "takers" else "chasers"
    result = json.loads(printed_by(*arguments, "--against", against))
    takers = result.get("takers_model", result["model"])
    assert {path.name for path in folder.iterdir()} == {"model.json", takers}
    assert timed("hand-coded", against=takers).mean_seconds < 10
    if role == "both":
        assert timed("model.json").mean_seconds > 0.5 * result["held_out_seconds"]["chasers"]


@pytest.mark.slow
def test_a_short_evolution_passes_forty_seconds(folder):
    arguments = ("--drill", "keepaway", "--against", "chasers", "--generations", 10, "--json")
    assert json.loads(printed_by("evolve", *arguments))["held_out_seconds"]["chasers"] > 40


@pytest.mark.slow
def test_the_reproduction_sets_its_figures_beside_the_benchmarks(folder):
    sizes = ("--runs", 2, "--hours", 2, "--cycles", 20_000, "--server", "batch")
    document = json.loads(printed_by("reproduce", "keepaway", *sizes, "--out", "out", "--json"))
    assert np.shape([*document["curves"].values()]) == (3, 2, 2)
    assert document["verdicts"][0]["verdict"] == "reproduced"
    assert "11.8 s" in (folder / "out" / "summary.md").read_text()
    assert timed("out/network.json").episodes > 0
