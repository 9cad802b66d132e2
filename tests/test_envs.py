"""Every drill as an environment: PettingZoo, Gymnasium's v1, and Stable-Baselines3."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

import soccer_agent.gym  # noqa: F401
from evaluation import evaluate
from soccer_agent.envs import arrays, as_policy, parallel_env
from soccer_agent.errors import InputError
from soccer_agent.policies.encoding import MOVES, MOVES_AND_KICKS, TURN_OR_DASH
from soccer_agent.tasks import wrap_deg
from tests.helpers import ROOT, agree

V0, V1, ANY = (f"SoccerAgent/{name}" for name in ("Intercept-v0", "Intercept-v1", "Drill-v1"))
EXAMPLE, TEAMS = ROOT / "examples" / "empty_goal.py", ROOT / "tests" / "tasks" / "two_on_one.py"
QUIET = {"player_rand": 0, "ball_rand": 0, "kick_rand": 0}
each_task = pytest.mark.parametrize("drill", ["hard", EXAMPLE], ids=["interception", "example"])


def as_angle(degrees):
    return np.sign(degrees) * np.sqrt(np.abs(degrees) / 180)


def strike(seen):
    """The example's policy, on arrays."""
    knows_ball, distance_m, ball_deg, within_reach, goal_m, goal_deg = seen.T
    off_course = (np.abs(ball_deg) > 90) | (np.abs(distance_m * np.sin(np.radians(ball_deg))) > 0.8)
    turn_deg = np.where(knows_ball, ball_deg * off_course, 40)
    kick = within_reach * np.where(goal_m < 28, 1, 0.4)
    columns = [-1.0 * (turn_deg != 0), as_angle(turn_deg), 0 * kick, kick, as_angle(goal_deg)]
    return np.stack(columns, axis=-1)


def needs_sb3():
    return pytest.importorskip("stable_baselines3", reason="Stable-Baselines3 is not installed")


@each_task
@pytest.mark.parametrize("observations", ["beliefs", "sight"])
@pytest.mark.filterwarnings("error")
def test_the_checkers_of_pettingzoo_and_gymnasium_pass(drill, observations):
    parallel_api_test(parallel_env(drill, observations=observations), num_cycles=120)
    parallel_seed_test(lambda: parallel_env(drill, observations=observations))
    env = gymnasium.make(ANY, drill=drill, observations=observations, render_mode="rgb_array")
    check_env(env.unwrapped)


@each_task
def test_gymnasium_sees_what_the_one_agent_of_pettingzoo_does(drill):
    single, parallel = gymnasium.make(ANY, drill=drill), parallel_env(drill)
    (agent,) = parallel.possible_agents
    single.action_space.seed(0)
    ours, theirs = single.reset(seed=4), parallel.reset(seed=4)
    while True:
        assert data_equivalence(ours, tuple(part[agent] for part in theirs), exact=True)
        if not parallel.agents:
            break
        action = single.action_space.sample()
        ours, theirs = single.step(action), parallel.step({agent: action})
    assert ours[2]


@each_task
def test_the_vector_form_is_gymnasiums_own_with_the_true_state(drill):
    forms = [gymnasium.make_vec(ANY, 3, mode, drill=drill) for mode in (None, "sync")]
    assert data_equivalence(*(envs.reset(seed=[5, 6, 7]) for envs in forms), exact=True)
    forms[0].action_space.seed(0)
    for _ in range(110):
        actions = forms[0].action_space.sample()
        assert data_equivalence(*(envs.step(actions) for envs in forms), exact=True)


@pytest.mark.parametrize(
    ("action", "turned_deg", "course_deg"),
    [
        ([0, 0, 0], (0, 0), (0, 0)),
        ([-1, as_angle(70), 0], (70, 70), None),
        ([0, as_angle(-90), 1], (0, 0), (-90, -90)),
        ([0, as_angle(40), 0], (15, 60), (1, 90)),
    ],
    ids=["dash", "turn", "sidestep", "two legs"],
)
def test_v1_has_every_move_of_the_champion(action, turned_deg, course_deg):
    env = gymnasium.make(V1, drill="hard", **QUIET)
    before = env.reset(seed=0)[1]["players"][0]
    after = env.step(np.array(action))[4]["players"][0]
    assert turned_deg[0] <= round(wrap_deg(after[4] - before[4])) <= turned_deg[1]
    step = complex(*(after - before)[:2]) * np.exp(-1j * np.radians(before[4]))
    if course_deg:
        assert abs(step) > 0.2
        assert course_deg[0] <= round(np.angle(step, deg=True)) <= course_deg[1]
    else:
        assert step == 0


@pytest.mark.parametrize("actions", [TURN_OR_DASH, MOVES, MOVES_AND_KICKS])
def test_an_environment_reads_actions_as_a_policys_process_does(actions):
    given = np.random.default_rng(0).uniform(-1.5, 1.5, (200, actions.width))
    kept, compiled, plain = given.copy(), *np.zeros((2, 200, actions.fields))
    arrays.decode(actions, given, (200,), compiled)
    actions.decode(given, (200,), plain)
    assert plain.any(axis=0).all()
    assert np.array_equal(compiled, plain)
    assert np.array_equal(given, kept)


def test_a_users_task_is_won_with_kicks_on_a_udp_server(server):
    goals = 0
    with gymnasium.make(ANY, drill=EXAMPLE, server=server) as env:
        for seed in range(8):
            (seen, info), over = env.reset(seed=seed), False
            while not over:
                seen, reward, over, truncated, info = env.step(strike(seen))
                assert not truncated, info
            assert info["is_success"] == reward
            goals += reward and info["ball"][0] > 52.5
    assert goals >= 6


@pytest.mark.parametrize("where", ["batch", "embedded"])
def test_other_roles_are_driven_too_and_opponents_win_by_a_miss(where):
    env = parallel_env(TEAMS, where, roles=["chaser"], render_mode="rgb_array", ball_speed_m=0)
    assert env.possible_agents == ["passer_0", "passer_1", "chaser_0"]
    _, infos = env.reset(seed=0)
    start, image = infos["chaser_0"]["players"], env.render()
    for x, y, *_ in start:
        red, green, blue = image[round(216 + 6 * y), round(336 + 6 * x)]
        assert green < (red if x > 1 else blue)
    stand, run = np.array([-1, 0, 0, 0, 0]), np.zeros(5)
    for _ in range(5):
        *_, infos = env.step({"passer_0": stand, "passer_1": run, "chaser_0": stand})
    assert ((infos["passer_0"]["players"] - start)[:, 0] > 2).tolist() == [0, 1, 0, 0]
    assert abs(infos["passer_0"]["players"] - start)[2].max() < 0.01
    assert env.state() in env.state_space
    with pytest.raises(InputError, match="an action for each"):
        env.step({"passer_0": stand})
    while env.agents:
        _, rewards, *_ = env.step(dict.fromkeys(env.agents, stand))
    assert rewards == {"passer_0": 0, "passer_1": 0, "chaser_0": 1}
    env.close()


@each_task
def test_a_copy_plays_on_as_its_original_does(drill):
    env = parallel_env(drill)
    env.reset(seed=0)
    actions = {agent: np.zeros(env.action_space(agent).shape) + 0.1 for agent in env.agents}
    env.step(actions)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    while env.agents:
        step = env.step(actions)
        assert all(data_equivalence(step, twin.step(actions), exact=True) for twin in twins)


def test_drill_values_and_server_settings_are_arguments():
    envs = gymnasium.make_vec(V1, 50, drill="hard", distance=15, ball_speed_max=1, **QUIET)
    _, info = envs.reset(seed=0)
    assert np.hypot(*info["ball"][:, 2:].T) == pytest.approx(0.94)
    assert np.hypot(*(info["ball"] - info["players"][:, 0, :4]).T[:2]) == pytest.approx(14, abs=0.2)


@pytest.mark.parametrize(
    ("make", "sentence"),
    [
        (lambda: parallel_env(server={"ball_rand": 0}), "ball_rand=0.1"),
        (lambda: parallel_env(distanse=3), "distanse"),
        (lambda: parallel_env(roles=["shooter"]), "not 'shooter'"),
        (lambda: parallel_env(observations="truth"), "'beliefs' or 'sight'"),
        (lambda: parallel_env().step({"defender_0": np.zeros(3)}), "reset"),
        (lambda: gymnasium.make(ANY, drill=TEAMS), "parallel_env"),
        (lambda: gymnasium.make(V0, drill=EXAMPLE), "Drill-v1"),
        (lambda: gymnasium.make_vec(V1, 0), "num_envs"),
        (lambda: gymnasium.make_vec(V1, 2, server="embedded"), "async"),
        (lambda: as_policy("champion"), "a function"),
    ],
)
def test_unfit_arguments_are_refused(make, sentence):
    with pytest.raises(InputError, match=sentence):
        make()


def test_a_function_scores_as_a_policy_as_it_does_in_its_environment():
    envs = gymnasium.make_vec(ANY, 300, drill=EXAMPLE)
    seen, playing, goals = envs.reset(seed=0)[0], np.ones(300, bool), 0
    while playing.any():
        seen, rewards, over, _, _ = envs.step(strike(seen))
        goals, playing = goals + rewards[playing].sum(), playing & ~over

    def singly(seen):
        assert seen.shape == (6,)
        return strike(seen)

    policies = [as_policy(strike, batched=True), as_policy(singly)]
    one, other = evaluate(policies, EXAMPLE, "batch", 300, jobs=1)
    assert (one.policy, one.successes) == ("strike", other.successes)
    assert agree(one.success_rate, goals / 300, 300)
    assert one.success_rate > 0.85


@each_task
@pytest.mark.filterwarnings("error")
def test_the_checker_of_sb3_passes(drill):
    needs_sb3()
    from stable_baselines3.common.env_checker import check_env

    check_env(gymnasium.make(ANY, drill=drill))


def test_sb3s_vector_form_restarts_in_the_same_step():
    needs_sb3()
    from soccer_agent.envs.sb3 import Sb3VecEnv

    ours, plain = Sb3VecEnv(gymnasium.make_vec(V1, 8)), gymnasium.make_vec(V1, 8)
    ours.seed(3)
    assert (ours.reset() == plain.reset(seed=3)[0]).all()
    dones = np.zeros(8, bool)
    while not dones.any():
        seen, rewards, dones, infos = ours.step(np.zeros((8, 3)))
        last, plain_rewards, over, _, info = plain.step(np.zeros((8, 3)))
    assert (dones == over).all()
    assert (rewards == plain_rewards).all()
    assert (seen[dones, 0] <= 1).all()
    assert (seen == last)[~dones].all()
    for index, own in enumerate(infos):
        assert ("terminal_observation" in own) == dones[index]
        assert (own.get("terminal_observation", seen[index]) == last[index]).all()
        assert (own["ball"] == info["ball"][index]).all()


def test_a_model_of_sb3_plays_with_its_normalisation():
    sb3 = needs_sb3()
    from stable_baselines3.common.vec_env import VecNormalize

    from soccer_agent.envs.sb3 import Sb3VecEnv

    envs = VecNormalize(Sb3VecEnv(gymnasium.make_vec(V1, 256, drill="hard")))
    model = sb3.PPO("MlpPolicy", envs, 3e-3, 16, 512, 4, policy_kwargs={"log_std_init": -1}, seed=0)
    (result,) = evaluate(as_policy(model.learn(100_000).predict), "hard", "batch", 500, jobs=1)
    assert result.success_rate > 0.55  # Untrained, it has about 0.2.
