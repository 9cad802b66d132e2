"""Interception as in a match: player types, the `loose` drill, and perception without resets."""

import asyncio
import math
import shlex

import numpy as np
import pytest

from evaluation import evaluate
from soccer_agent.client import TrainerClient
from soccer_agent.client.connection import Connection
from soccer_agent.errors import InputError
from soccer_agent.play.batch import play_whole
from soccer_agent.play.workers import Workers
from soccer_agent.player.agent import Move, Phase
from soccer_agent.policies.catalogue import load_policy
from soccer_agent.sim.settings import ServerSettings
from soccer_agent.tasks import DRILLS, load_drill
from tests.helpers import SOCCER, agree, background, refusal, results
from tests.open_play import chase
from tests.pitch import serving
from training.steering.evolve import Plan, evolve

LOOSE = DRILLS["loose"]

pytestmark = pytest.mark.xdist_group("loose")  # So that the task is compiled once.


def traced(drill, count=300, name="champion"):
    policy = load_policy(name).policy
    skill, starts = policy.skill_for(drill.task.scored), drill.starts(3, 0, count)
    return starts, *play_whole(
        drill, starts, skill, policy.tuning(), drill.protocol_for(None), count
    )


def places(movers):
    return movers["x"] + 1j * movers["y"]


@pytest.mark.parametrize(("seed", "margin", "kick_rand"), [(1, 0.7, 0.1), (2**31 - 1, 1, 0)])
def test_a_seed_gives_the_types_that_the_server_tells(every_server, seed, margin, kick_rand):
    async def told(port):
        async with TrainerClient(port=port + 1) as trainer:
            await trainer.receive()
            return trainer.player_types

    options = {"kickable_margin": margin, "kick_rand": kick_rand}
    with serving(every_server, f"player::random_seed={seed}", **options) as port:
        theirs = asyncio.run(told(port))
    ours = ServerSettings(**options, types_seed=seed).player_types()
    for name in ours.dtype.names:
        assert [theirs[number][name] for number in range(18)] == pytest.approx(ours[name], rel=1e-5)


def test_a_trial_follows_the_drills_definition():
    starts, outcomes, traces = traced(LOOSE)
    assert set(starts["lead_in"]) == {6, 7, 8, 9}
    assert set(starts["player_type"]) == set(range(18))
    for start, outcome, movers in zip(starts, outcomes, traces.movers, strict=True):
        ball, player, kick = places(movers[:, 0]), places(movers[:, 1]), int(start["lead_in"])
        assert abs(ball[0].real) < 52
        assert abs(ball[0].imag) < 33.5
        assert 11 <= abs(player[0] - ball[0]) <= 28
        assert ball[kick - 1] == ball[0]
        step = (ball[kick] - ball[0]) / (player[0] - ball[0]) * abs(player[0] - ball[0])
        assert abs(step) == pytest.approx(start["speed"], rel=0.05)
        assert np.angle(step, deg=True) == pytest.approx(start["aim"], abs=3)
        gaps_m = abs(ball - player)[kick : kick + outcome["cycles"]]
        reach_m = 0.385 + LOOSE.player_types()[int(start["player_type"])]["kickable_margin"]
        assert (gaps_m[:-1] > reach_m).all()
        assert gaps_m[-1] <= reach_m or not outcome["success"]


@pytest.mark.parametrize("name", ["champion", "planner"])
def test_the_built_in_defenders_catch_loose_balls(name):
    (result,) = evaluate(name, "loose", "batch", 20_000, rows=True)
    costs = np.where(result.rows["success"], result.rows["cycles"], 50)
    assert result.success_rate > 0.96
    assert result.cost == pytest.approx(costs.mean())
    assert result.cost < 16
    assert np.ptp(result.cost_ci95) == pytest.approx(3.92 * costs.std() / 20_000**0.5, rel=0.01)


def test_live_agrees_with_batch(server):
    (live,), (batch,) = (
        evaluate("champion", "loose", where, 200, jobs=1, rows=True) for where in (server, "batch")
    )
    assert (live.server.endswith("protocol 18"), live.two_legged_dash) == (True, True)
    assert live.voided <= 2
    assert agree(live.success_rate, batch.success_rate, 200)
    assert abs(live.rows["cycles"] - batch.rows["cycles"]).mean() < 4


@pytest.mark.slow
def test_a_player_that_is_told_nothing_does_as_well(folder, server):
    """As a guest it hears no cue, and is moved and substituted in mid-stride."""
    command = shlex.join([*SOCCER, "play", "defender", "--port", "{port}", "--protocol", "18"])
    options = ("--drill", "loose", "--server", server, "--trials", 60, "--jobs", 1)
    cued, guest = results("evaluate", "champion", "--command", command, *options)
    assert guest["voided"] <= 2
    assert guest["versus"]["cost_ci95"][0] < 1.5
    assert guest["cost"] - cued["cost"] == pytest.approx(guest["versus"]["cost"])


def test_it_knows_its_place_and_the_ball_while_it_runs():
    _, outcomes, traces = traced(load_drill("loose", aim=60, own_speed=(0, 0.4), own_course=180))
    frames = (
        np.arange(traces.agents.shape[1]) < (outcomes["cycles"] - outcomes["first_cycle"])[:, None]
    )
    playing = frames & (traces.agents["phase"] == Phase.PLAYING)
    agents, movers = traces.agents[playing], traces.movers[playing]
    assert np.quantile(abs(places(agents) - places(movers[:, 1])), 0.99) < 0.8
    offsets = places(movers[:, 0]) - places(movers[:, 1])
    errors = abs(agents["ball"][:, 0] + 1j * agents["ball"][:, 1] - offsets) / abs(offsets)
    assert np.quantile(errors, 0.95) < 0.1


def test_a_ball_that_nobody_kicks_is_fetched():
    resting = load_drill("loose", speed=0, distance=(5, 12), heading=(20, 180))
    assert traced(resting)[1]["success"].mean() > 0.9


@pytest.mark.parametrize("blind_share", [0, 0.35])
def test_it_follows_kicks_at_any_time_and_through_cycles_without_sight(blind_share):
    chases = [chase(seed, blind_share) for seed in range(40)]
    assert np.mean([cycles < 60 for cycles in chases]) > 0.9
    assert np.median(chases) < 22


def test_a_drill_file_sets_the_player(folder):
    text = 'extends = "loose"\nplayer_type = 5\nheading = [90, 90]\nown_speed = 0.4\nstamina = 300'
    (folder / "tired.toml").write_text(text)
    starts, outcomes, traces = traced(load_drill("tired.toml"))
    ball, player = traces.movers[:, 0, 0], traces.movers[:, 0, 1]
    fifth = LOOSE.player_types()[5]
    assert (player["type"] == fifth).all()
    assert np.remainder(player["body_deg"] - starts["bearing"], 360) == pytest.approx(90)
    assert np.hypot(player["vx"], player["vy"]) == pytest.approx(
        0.4 * fifth["player_decay"], rel=0.1
    )
    assert (ball["vx"] == 0).all()
    rested = traced(load_drill("tired.toml", stamina=8000))[1]
    assert LOOSE.task.costs(outcomes).mean() > LOOSE.task.costs(rested).mean() + 2
    options = ("--drill", "tired.toml", "--server", "embedded", "--jobs", 1)
    assert "lets no trainer" in refusal("evaluate", "champion", *options)


@pytest.mark.parametrize(
    ("values", "protocol", "cause"),
    [
        ({"extends": "loose"}, 7, "at protocol 18 or 19, not 7"),
        ({"extends": "stone-7"}, 18, "at protocol 7, not 18"),
        ({"extends": "loose", "player_type": 18}, None, "`player_type"),
        ({"extends": "loose", "lead_in": [6.5, 9]}, None, "without a decimal point"),
        ({"extends": "loose", "speed": 4}, None, "ball_speed_max"),
        ({"extends": "loose", "x": 0, "y": 0, "distance": 60, "bearing": 5}, None, "hardly ever"),
        ({"extends": "loose", "server": {"commands": 12}}, None, "7 or 18 or 19"),
        ({"extends": "hard", "player_type": 3}, None, 'extends = "loose"'),
    ],
)
def test_a_wrong_loose_drill_is_refused(values, protocol, cause):
    with pytest.raises(InputError, match=cause):
        evaluate("champion", values, "batch", protocol=protocol)


def test_an_attached_server_with_other_types_is_refused(server):
    options = {"synch_mode": "true", "stamina_capacity": -1}
    with serving(server, "player::random_seed=2", **options) as port:
        arguments = ("--drill", "loose", "--server", f"127.0.0.1:{port}")
        assert "player::random_seed=1" in refusal("evaluate", "champion", *arguments)


@pytest.mark.parametrize("name", ["champion", "planner"])
def test_older_releases_get_only_their_own_commands(name):
    def dashes(drill):
        commands = traced(drill, name=name)[2].agents["command"]
        return commands[commands["move"] == Move.DASH]

    without_legs = dashes(load_drill("hard", server={"commands": 18}))
    assert (without_legs["angle_deg"] == without_legs["right_leg_deg"]).all()
    oldest = dashes(DRILLS["stone-7"])
    assert len(oldest) > 1000
    assert not np.any(oldest[["angle_deg", "right_leg_deg"]].tolist())


def test_stone_7_is_held_to_on_the_wire(server, monkeypatch):
    sent, send = [], Connection.send_datagram
    monkeypatch.setattr(
        Connection, "send_datagram", lambda *call: (sent.append(call[1]), send(*call))
    )
    (result,) = evaluate("champion", "stone-7", server, 30, jobs=1)
    dashes = [datagram.partition(b")")[0] for datagram in sent if datagram.startswith(b"(dash")]
    assert result.successes >= 28
    assert len(dashes) > 100
    assert all(math.isfinite(float(dash.removeprefix(b"(dash "))) for dash in dashes)
    assert "release 7's commands" in refusal("evaluate", "--command", "true", "--drill", "stone-7")


def test_a_defender_on_its_own_mends_protocol_7s_late_sight(server):
    options = {"synch_mode": "true", "synch_offset": 20, "stamina_capacity": -1}
    with (
        serving(server, "player::random_seed=1", **options) as port,
        background("play", "defender", "--port", port) as defender,
    ):
        arguments = ("--port", port + 1, "--drill", "loose", "--trials", 60, "--protocol", 18)
        (result,) = results("play", "trainer", *arguments)
        defender.kill()
        assert "too late" not in defender.stderr.read()
    assert result["cost"] < 21


@pytest.mark.slow
def test_evolution_takes_a_loose_drill():
    with Workers(1) as workers:
        model, check = evolve(Plan(generations=2, drill=LOOSE, protocol=18), workers)
    assert (model.provenance.drill, check.success_rate > 0.9) == ("loose", True)
    with pytest.raises(InputError, match="has no shots"):
        Plan(generations=2, drill=LOOSE, shots="coevolved")
