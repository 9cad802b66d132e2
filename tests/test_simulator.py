"""Physics and sight: on worked cases, and cycle by cycle against the real server."""

import asyncio
import cmath
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from soccer_agent.client import PlayerClient, TrainerClient
from soccer_agent.client.connection import udp_socket
from soccer_agent.play.server import start_server
from soccer_agent.play.venue import Venue
from soccer_agent.protocol import commands as c
from soccer_agent.sim import physics, sight
from soccer_agent.sim.settings import ServerSettings
from soccer_agent.sim.trigonometry import bearing_deg, cos_sin
from soccer_agent.tasks import Verdict
from soccer_agent.tasks.intercept import DRILLS, INTERCEPT
from soccer_agent.tasks.intercept.rules import lay_out
from soccer_agent.tasks.rules import placed, rules_of
from tests.helpers import needs_real_server

IN_PLAY, SUCCESS, MISS = Verdict
QUIET = ServerSettings(player_rand=0, ball_rand=0, kick_rand=0)


def world(ball=(30.0, 0.0, 0.0, 0.0)):
    movers = np.zeros(2, physics.MOVER)
    physics.place_ball(movers[0], *ball)
    physics.place_player(movers[1], 0.0, 0.0, 0.0, 0.0, 0.0)
    movers["type"][1] = QUIET.player_types()[0]
    physics.recover(movers[1], -1.0)
    return movers


def test_dashes_approach_one_metre_a_cycle_and_slow_a_turn():
    movers, settings = world(), QUIET.packed()[0]
    places = []
    for _ in range(3):
        physics.dash(movers[1], 100.0, 0.0, 100.0, 0.0, settings)
        physics.step(movers, settings, True)
        places.append(movers[1]["x"])
    assert places == pytest.approx([0.6, 1.44, 2.376])
    assert movers[1]["stamina"] == 8000 - 3 * 55
    physics.turn(movers[1], 90.0, settings)
    physics.step(movers, settings, True)
    assert movers[1]["body_deg"] == pytest.approx(90 / (1 + 5 * 0.936 * 0.4))


def test_noise_has_a_uniform_length_and_no_favourite_direction():
    movers, settings, kicks = world(), ServerSettings().packed()[0], []
    for _ in range(20_000):
        physics.place_ball(movers[0], 10.0, 0.0, 2.0, 0.0)
        physics.step(movers, settings, True)
        kicks.append((movers[0]["x"] - 12, movers[0]["y"]))
    assert np.quantile(np.hypot(*np.transpose(kicks)), [0.25, 0.5, 1]) == pytest.approx(
        [0.025, 0.05, 0.1], abs=0.002
    )
    assert np.cov(np.transpose(kicks)) == pytest.approx(np.eye(2) * 0.1**2 / 6, abs=1e-4)


@pytest.mark.parametrize("step", [sight.OBJECT_STEP, sight.LANDMARK_STEP])
def test_distances_are_seen_as_the_server_rounds_them(step):
    true_m = 250 * np.random.default_rng(0).random(50_000) ** 2
    rounded_m = np.rint(10 * np.exp(np.rint(np.log(true_m) / step) * step)) / 10
    assert [sight.seen_distance(one, step) for one in true_m] == rounded_m.tolist()


def test_far_sight_loses_its_changes_in_proportion():
    player = world()[1]
    levels = [sight.see_object(player, 30.0, 0.0, 0.0, 0.0, 0.1, 45.0)[0] for _ in range(4000)]
    assert levels.count(sight.SEEN) / 4000 == pytest.approx(0.5, abs=0.04)


def judge(outcome, ball_x, ball_y, x, y, _):
    shots = DRILLS["stone"].shots(0, 0, 1)
    seen = np.array([[ball_x, ball_y, 0, 0, 0], [x, y, 0, 0, 0], [0, 0, 0, 0, 0]])
    movers = placed(DRILLS["stone"], shots)[0]
    return rules_of(INTERCEPT).judge_sighted(shots, movers, seen, np.array([outcome]))


@pytest.mark.parametrize(
    ("ball_x", "cycles", "verdict"),
    [
        (52.59, 3, MISS),
        (52.58, 3, SUCCESS),
        (50.6, 3, IN_PLAY),
        (50.6, 49, MISS),
        (51, 49, SUCCESS),
    ],
)
def test_verdicts_come_in_the_drills_order(ball_x, cycles, verdict):
    outcome = np.zeros(1, INTERCEPT.outcome_type)[0]
    outcome["cycles"] = cycles
    assert judge(outcome, float(ball_x), 0.0, 52.0, 0.0, QUIET.packed()[0]) == verdict


def test_set_up_follows_the_drills_geometry():
    for shot in DRILLS["pass"].shots(1, 0, 50):
        ball_x, ball_y, x, y, heading_deg, facing_deg = lay_out(shot)
        bearing = math.radians(shot["bearing_deg"])
        assert ball_x == pytest.approx(-shot["distance_m"] * math.cos(bearing))
        assert ball_y == pytest.approx(shot["distance_m"] * math.sin(bearing))
        assert facing_deg == pytest.approx(math.degrees(math.atan2(ball_y, ball_x)))
        assert math.remainder(heading_deg - facing_deg - 180, 360) == pytest.approx(shot["aim_deg"])
        assert math.hypot(ball_x - x, ball_y - y) == pytest.approx(0.5)


def place(x, y, body_deg):
    return c.MovePlayer("A", 1, x, y, body_deg, 0, 0)


# Each cycle's commands of the player, and of the trainer.
SCRIPT = [
    ([], [place(30.2, 3.1, 20.3), c.MoveBall(30.8, 3.5)]),
    ([c.Kick(63, -14)], []),
    ([c.Dash(100), c.TurnNeck(-17.5)], []),
    ([c.Dash(80, 50)], []),
    ([c.Turn(71.3)], []),
    ([c.Dash(100, -130), c.TurnNeck(-120)], []),
    ([c.Dash(-50)], []),
    ([c.DashLegs(100, 21, 70, 130)], []),
    ([c.TurnNeck(101.7)], []),
    ([], [place(10.1, 0.2, 0.3), c.MoveBall(14.2, 0.3, -2, 0)]),  # Into the player.
    *[([], [])] * 3,
    ([], [place(45.1, 5.2, 10.2), c.MoveBall(49, 6.7, 2.5, 0.23)]),  # Into the post.
    *[([], [])] * 3,
    ([], [place(-20.3, 36.1, -70.4)]),  # Looking in from off the pitch.
    ([], [place(-50.3, -30.1, 31.2)]),
    *[([c.Dash(100)], [])] * 115,  # Until the effort drops.
    ([], [place(-30.3, 20.1, 1.2)]),
    *[([c.Dash(100)], [])] * 45,  # Until the stamina is gone, and the legs get unequal shares.
    *[
        ([dash], [])
        for dash in (c.Dash(95, 40), c.DashLegs(100, 0, 85, 10), c.DashLegs(90, 5, 100, 0))
    ],
]


async def follow_script(server, protocol):
    port, open_socket = server.port, server.network.open_socket if server.network else udp_socket
    frames = []
    async with (
        TrainerClient(port=port + 1, join_timeout_s=120, open_socket=open_socket) as trainer,
        PlayerClient("A", port=port, protocol=protocol, open_socket=open_socket) as player,
    ):
        warm_up = [([c.ChangeView("narrow", "high")], [c.ChangeMode("play_on")])] * 6
        await trainer.receive()
        for commands, moves in warm_up + SCRIPT:
            trainer.act(*moves)
            player.act(*commands)
            scene, senses = await trainer.receive(), await player.receive()
            while scene.cycle != senses.cycle:
                if scene.cycle < senses.cycle:
                    scene = await trainer.receive()
                else:  # One that came as the player joined.
                    senses = await player.receive()
            frames.append((scene.view, senses))
    return frames[len(warm_up) :]


@needs_real_server
@pytest.mark.parametrize("protocol", [7, 19])
def test_without_noise_the_embedded_server_repeats_the_real_one(protocol):
    runs = []
    for kind in ("rcssserver", "embedded"):
        with start_server(Venue(kind), QUIET) as server:
            runs.append(asyncio.run(follow_script(server, protocol)))

    def near(objects):
        """Changes are compared only where they are always sent."""
        return {
            seen.name: (seen.distance_m, seen.direction_deg)
            + (seen.distance_change_m, seen.direction_change_deg) * (seen.distance_m <= 20)
            for seen in objects
            if seen and seen.name.islower()
        }

    for (real_view, real), (our_view, ours) in zip(*runs, strict=True):
        for name in ("x_m", "y_m", "vx_m", "vy_m"):
            assert getattr(our_view.ball, name) == pytest.approx(
                getattr(real_view.ball, name), abs=1e-3
            )
        for name in ("x_m", "y_m", "vx_m", "vy_m", "body_deg", "neck_deg"):
            assert getattr(our_view.players[0], name) == pytest.approx(
                getattr(real_view.players[0], name), abs=1e-3
            )
        for name in ("stamina", "effort", "speed_m", "neck_deg", "kicks", "dashes", "turns"):
            assert getattr(ours.body, name) == pytest.approx(getattr(real.body, name), abs=0.011)
        seen = [near([s.see.ball, *s.see.landmarks, *s.see.lines]) for s in (ours, real)]
        assert seen[0] == seen[1]
    assert real.body.effort < 1
    assert real.body.stamina < 45


@given(st.floats(-2000, 2000), st.floats(-200, 200), st.floats(-200, 200))
def test_our_trigonometry_is_the_c_librarys(angle_deg, x, y):
    assert complex(*cos_sin(angle_deg)) == pytest.approx(
        cmath.rect(1, math.radians(angle_deg)), abs=1e-12
    )
    if math.hypot(x, y) > 1e-200:
        assert bearing_deg(x, y) == pytest.approx(math.degrees(math.atan2(y, x)), abs=1e-12)
