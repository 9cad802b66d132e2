"""Every task on every server, and tasks and drills as users write them."""

import shutil
from contextlib import closing

import numpy as np
import pytest

from evaluation import evaluate
from soccer_agent.errors import InputError
from soccer_agent.play.batch import BatchEpisodes
from soccer_agent.play.live import LiveEpisodes
from soccer_agent.play.venue import Venue
from soccer_agent.player.interface import Action
from soccer_agent.tasks import DRILLS, Verdict, load_drill
from soccer_agent.tasks.rules import placed
from tests.helpers import ROOT, agree, results

EXAMPLE = ROOT / "examples" / "empty_goal.py"
TWO_ON_ONE = ROOT / "tests" / "tasks" / "two_on_one.py"
# A drill of each task, and a policy for it.
TASKS = {
    "interception": ("hard", ROOT / "examples" / "chaser.py"),
    "loose ball": ({"extends": "loose", "heading": 20}, ROOT / "examples" / "chaser.py"),
    "empty_goal": (EXAMPLE, EXAMPLE),
    "two_on_one": (TWO_ON_ONE, TWO_ON_ONE),
}
TRIALS = 60

pytestmark = pytest.mark.xdist_group("tasks")  # So that each task is compiled once.


def test_every_built_in_task_is_listed_here():
    """Keepaway has no trials, and test_keepaway.py plays it on every server."""
    assert {drill.task.name for drill in DRILLS.values()} <= {*TASKS, "keepaway"}


@pytest.mark.parametrize("task", TASKS)
def test_every_task_conforms_on_every_server(task, every_server):
    drill, policy = load_drill(TASKS[task][0]), TASKS[task][1]
    (live,) = evaluate([policy], drill, every_server, TRIALS, jobs=1, rows=True)
    (simulated,) = evaluate([policy], drill, "batch", 5 * TRIALS, jobs=1, rows=True)
    assert live.server.startswith(every_server)
    assert (live.trials, live.false_starts) == (TRIALS, 0)
    assert live.voided <= 2
    assert live.successes > TRIALS / 4
    assert agree(live.success_rate, simulated.success_rate, TRIALS, 5 * TRIALS)
    extra_cycles = live.rows["cycles"] - simulated.rows["cycles"][:TRIALS]
    assert abs(np.median(extra_cycles)) <= 1

    starts = drill.starts(0, 0, 1)
    with closing(LiveEpisodes(drill, Venue(every_server))) as on_server:
        ends = []
        for episodes in (on_server, BatchEpisodes(drill)):
            episodes.reset(starts)
            for name in ("x", "y"):  # One step of a ball's flight may lie between.
                assert episodes.movers[name] == pytest.approx(placed(drill, starts)[name], abs=3)
            outcome = episodes.outcomes[0]
            assert outcome["cycles"] == outcome["first_cycle"] + drill.task.opening_cycles
            actions = np.tile(Action(dash_power=100), (1, len(episodes.seats), 1))
            for _ in range(2):
                episodes.step(actions)
            assert (episodes.fault, episodes.outcomes["verdict"][0]) == (None, Verdict.IN_PLAY)
            ends.append((episodes.movers["x"][0, 1:], episodes.observe(0)[0, 0]))
    assert ends[0][0] == pytest.approx(ends[1][0], abs=1)
    assert ends[0][1] == ends[1][1]


def test_a_start_gives_each_player_its_own_type(every_server):
    for where in (every_server, "batch"):
        (result,) = evaluate([TWO_ON_ONE], TWO_ON_ONE, where, 20, jobs=1, rows=True)
        decays = result.rows["first_decay"]
        assert len(set(decays)) > 5
        assert np.abs(decays - 0.4).max() <= 0.1


def test_the_example_scores_and_reports_from_the_command_line(folder):
    arguments = ("--drill", EXAMPLE, "--server", "batch", "--trials", 200, "--out", "report")
    (result,) = results("evaluate", EXAMPLE, *arguments)
    assert (result["drill"], result["success_rate"] > 0.9) == ("empty_goal", True)
    assert "Success by ball_x_m" in (folder / "report" / "report.html").read_text()


def test_a_users_drill_reaches_a_worker_without_its_file(folder):
    shutil.copy(EXAMPLE, "mine.py")
    drill = load_drill("mine.py", ball_x_m=45, ball_y_m=0)
    (folder / "mine.py").unlink()
    (result,) = evaluate([EXAMPLE], drill, "batch", 20, jobs=1, rows=True)
    assert result.successes == 20
    assert set(result.rows["start_ball_x_m"]) == {45}


def test_an_edit_to_a_task_or_its_constants_is_never_played_from_the_cache(folder):
    source = EXAMPLE.read_text().replace("start.ball_x_m,", "SPOT_M,")
    for spot_m in (30.0, 40.0):
        (folder / "spot.txt").write_text(str(spot_m))
        (folder / f"{spot_m}").mkdir()
        (path := folder / f"{spot_m}" / "task.py").write_text(
            source + "SPOT_M = float(open('spot.txt').read())\n"
        )
        drill = load_drill(path)
        assert placed(drill, drill.starts(0, 0, 1))["x"][0, 0] == spot_m


@pytest.mark.slow
def test_a_copy_of_a_task_plays_in_another_process(folder):
    load_drill(EXAMPLE)
    shutil.copy(EXAMPLE, "twin.py")
    arguments = ("--drill", "twin.py", "--server", "batch", "--trials", 5)
    assert results("evaluate", "twin.py", *arguments)[0]["trials"] == 5


def test_a_drill_file_extends_another(folder):
    (folder / "drills").mkdir()
    (folder / "drills" / "near.toml").write_text('extends = "hard"\nA = 5\n[server]\nball_rand = 0')
    (folder / "drills" / "small.toml").write_text('Extends = "near.toml"\n[server]\nkick_rand = 0')
    small = load_drill("drills/small.toml")
    assert (small.name, small.aim, small.distance) == ("small", (-5, 5), DRILLS["hard"].distance)
    assert (small.server.ball_rand, small.server.kick_rand) == (0, 0)
    values = {"extends": "hard", "aim": np.float32(5), "server": {"ball_rand": 0, "kick_rand": 0}}
    assert load_drill(values).is_same(small)
    (folder / "far.toml").write_text(f"extends = '{EXAMPLE}'\ndistance_m = 9\n")
    assert load_drill("far.toml").distance_m == (9, 9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('extends = "hrad"', "did you mean `hard`"),
        ('extends = "mine.toml"', "more than 8 files"),
        ('extends = "hard"\nami = 3', "line 2: .*did you mean `aim`"),
        (f"extends = '{EXAMPLE}'\naim = 3", "valid keys are .*ball_x_m"),
        (f"extends = '{EXAMPLE}'\ndistance_m = 0.1", "the striker can start overlapping"),
    ],
)
def test_a_wrong_extension_is_refused(folder, text, cause):
    (folder / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_drill("mine.toml")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("task = Task(", "task = dict; print(", "TypeError"),
        ("@compiled\ndef judge", "def judge", "line \\d+: .*`judge` needs the decorator"),
        ("start.ball_x_m,", "start.ball_z_m,", "cannot compile task .*no field 'ball_z_m'"),
        ("start.ball_x_m,", "spot_m,", "cannot compile task .* in `place`: .*spot_m"),
        ("start.ball_x_m,", "[1] + 2,", "cannot compile task .*mine.py, line \\d+: "),
        ("observe=observe)]", "observe=observe), Role('keeper', 'B')]", "'keeper' needs either"),
        ("place_player(players[0]", "place_player(players[1]", "IndexError"),
        ("ball.vx <= 0", "players[0].stamina < 9", "no field 'stamina', only x, y"),
        ("return Verdict.IN_PLAY", "return None", "a `Verdict` on every path"),
        ('["crossing_y_m"]', '["cycles"]', "`measures` must be"),
        ("max_cycles=100", "charted=['ball']", "'ball' is none"),
        ("Range = (3, 6)", "Range = (6, 3)", "give the low first"),
    ],
)
def test_a_mistake_in_a_task_is_named(folder, old, new, cause):
    (folder / "mine.py").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_drill("mine.py")


def test_what_is_for_interception_is_refused_elsewhere():
    with pytest.raises(InputError, match="champion is not a policy for a striker"):
        evaluate(["champion"], EXAMPLE, "batch")
