"""Keepaway: its rules, its scores on every server, its players' senses, and outside sides."""

import json
import math
import shlex
from collections import Counter
from contextlib import ExitStack

import numpy as np
import pytest

from evaluation import evaluate
from evaluation.statistics import duration_interval
from soccer_agent.errors import InputError
from soccer_agent.logs.reading import read_log
from soccer_agent.play import batch
from soccer_agent.play.loop import Limits
from soccer_agent.play.playing import play_batch
from soccer_agent.play.server import start_server
from soccer_agent.play.stretches import Played
from soccer_agent.play.venue import Venue
from soccer_agent.player.interface import Action
from soccer_agent.player.speech import spoken, understood
from soccer_agent.policies.catalogue import load_policy
from soccer_agent.sim import keepaway
from soccer_agent.tasks import DRILLS, Verdict, load_drill
from soccer_agent.tasks.rules import placed
from tests.helpers import SOCCER, refusal, results, soccer
from tests.in_process import printed_by
from tests.test_report import HOSTILE, open_page

pytestmark = pytest.mark.xdist_group("keepaway")  # So that it is compiled once.

DRILL, STOCK = DRILLS["keepaway"], DRILLS["keepaway-stock"]


def timed(keepers, drill="keepaway", server="batch", cycles=20_000, **options):
    return evaluate([keepers], drill, server, cycles=cycles, **options)[0]


def traced(drill, keepers, episodes=20):
    """Return the truth and the first keeper's agent, for the last cycles of some episodes."""
    keeper, taker = drill.task.roles
    outcomes, traces = play_batch(
        [load_policy(keepers, keeper).policy],
        drill,
        drill.starts(3, 0, episodes),
        range(episodes),
        18,
        episodes,
        rivals=[load_policy("chasers", taker).policy],
        limits=Limits(100_000, 100_000),  # Champions last for thousands, and 600 are traced.
    )
    played = [
        (movers[frames], agents[frames])
        for outcome, movers, agents in zip(outcomes, *traces, strict=True)
        if outcome["cycles"]
        for frames in [batch.played_frames(drill.task, outcome)]
    ]
    return map(np.concatenate, zip(*played, strict=True))


def stand(seen):
    return Action()


def test_a_start_follows_the_servers_rules():
    drill = load_drill("keepaway", length=30, width=24)
    movers = placed(drill, drill.starts(0, 0, 600))
    assert {*movers[["x", "y"]][:, 0].tolist()} == {(-11, -8)}
    x, y = movers["x"][:, 1:], movers["y"][:, 1:]
    for insets in (15 - abs(x), 12 - abs(y)):
        assert (insets.min(), insets.max()) == pytest.approx((0, 3), abs=0.02)
    corners = Counter(map(tuple, (np.sign(x) + 1j * np.sign(y)).tolist()))
    round_trip, takers = [-1 - 1j, 1 - 1j, 1 + 1j] * 2, [-1 + 1j] * 2
    assert corners.keys() == {(*round_trip[turn : turn + 3], *takers) for turn in range(3)}
    assert min(corners.values()) > 150


@pytest.mark.parametrize(
    ("near", "count"), [([], 2), ([0], 0), ([3], 3), ([0, 4], 3), ([3, 4], 3)], ids=str
)
def test_only_a_keeper_alone_clears_the_takers_count(near, count):
    (movers,) = placed(DRILL, DRILL.starts(0, 0, 1))
    ball, players = movers[0], movers[1:]
    players["x"], players["y"] = ball["x"] + 1.09, ball["y"]
    players["x"][near] -= 0.01
    assert keepaway.count_take(2.0, 3, ball, players) == count


@pytest.mark.parametrize(
    ("drill", "keepers", "benchmark_s"),
    [
        ("keepaway", "hold", 2.8),
        ("keepaway", "random", 5.2),
        ("keepaway", "hand-coded", 11.8),
        ("keepaway-stock", "hold", 3.0),
        ("keepaway-stock", "random", 4.4),
        ("keepaway-stock", "hand-coded", 4.8),
    ],
)
def test_the_baselines_last_about_as_long_as_the_benchmarks(drill, keepers, benchmark_s):
    assert timed(keepers, drill, cycles=100_000).mean_seconds == pytest.approx(benchmark_s, rel=0.2)


def test_the_champions_beat_the_baselines_by_passing():
    keepers = timed("champion", cycles=30_000)
    assert keepers.ci95[0] > 100
    assert keepers.passes > 1000
    assert timed("champion", "keepaway-stock").mean_seconds > 30
    assert timed("hand-coded", against="champion").mean_seconds < 5
    assert timed("champion", against="champion").mean_seconds > 15


def test_every_server_gives_the_time_that_batch_does(every_server):
    live, simulated = timed("random", server=every_server, cycles=3000, jobs=1), timed("random")
    assert live.server.startswith(every_server)
    assert (live.cycles, live.faults, live.taken + live.out) == (3000, 0, live.episodes)
    assert live.mean_seconds == pytest.approx(simulated.mean_seconds, rel=0.3)
    assert live.passes / live.cycles == pytest.approx(simulated.passes / simulated.cycles, rel=0.2)
    assert live.taken > live.out > 0


@pytest.mark.slow
def test_the_champions_speech_carries_them_through_a_narrow_view(server):
    assert timed("champion", "keepaway-stock", server, 3000, jobs=1).mean_seconds > 15


def test_workers_change_nothing_and_the_budget_is_exact():
    one, two = (timed("hand-coded", cycles=45_678, seed=4, jobs=jobs) for jobs in (1, 2))
    assert (one.episodes, one.ci95, one.passes) == (two.episodes, two.ci95, two.passes)
    assert one.mean_seconds == 4567.8 / one.episodes
    assert timed("hand-coded", cycles=45_678, seed=5).ci95 != one.ci95


def test_no_stretch_is_played_once_the_budget_is_met(monkeypatch):
    lengths = iter([10_000, 10_000, 90_000, 10_000])  # The first two promise eight more.

    def play_timed(sides, stretch, most_cycles, venue):
        outcomes = np.zeros(1, DRILL.task.outcome_type)
        outcomes["cycles"], outcomes["verdict"] = next(lengths), Verdict.MISS
        return Played(outcomes.tobytes(), 0, "batch", 0.0, 1.0, [])

    monkeypatch.setattr("soccer_agent.dispatch.play_timed", play_timed)
    assert timed("hold", cycles=100_000, jobs=1).episodes == 2
    assert [*lengths] == [10_000]


def test_an_episode_that_never_ends_gives_only_a_lower_bound():
    result = timed("hold", against=stand, cycles=700)
    assert (result.episodes, result.cycles, result.mean_seconds) == (0, 700, None)
    assert result.ci95 == (pytest.approx(70 / -math.log(0.025), rel=0.01), None)


@pytest.mark.parametrize("shape", [0.6, 1, 10], ids=["spread", "exponential", "regular"])
@pytest.mark.parametrize("episodes", [4, 30, 400])
def test_the_interval_covers_the_true_mean_though_the_last_episode_is_cut(shape, episodes):
    rng, mean, covered, runs = np.random.default_rng(0), 200, 0, 500
    for _ in range(runs):
        lengths = np.ceil(rng.gamma(shape, mean / shape, 3 * episodes + 50)).astype(int)
        ended = lengths[np.cumsum(lengths) <= episodes * mean]
        low, high = duration_interval(Counter(ended.tolist()), episodes * mean)
        covered += low <= mean + 0.5 <= high
    assert covered > 0.91 * runs
    if episodes > 100:
        assert high / low < 1 + 5.5 / math.sqrt(shape * episodes)


@pytest.mark.parametrize(("drill", "within_m"), [(DRILL, 0.8), (STOCK, 1.5)], ids=["wide", "stock"])
def test_a_keeper_knows_where_everybody_is(drill, within_m):
    movers, agents = traced(drill, "champion")
    off_m = np.hypot(*(agents["players"][axis] - movers[axis][:, 1:] for axis in "xy"))
    assert np.median(off_m[:, 1:]) > 0.01  # It is no true state.
    assert np.quantile(off_m, 0.9, axis=0).max() < within_m
    if drill is STOCK:  # Much of it is hearsay.
        assert (agents["players"]["age"][:, 1:] == 1).mean() > 0.2
        assert agents["sighting_count"].mean() < 3


def test_speech_fits_the_servers_limit_and_other_words_are_ignored():
    for first in range(0, 55, 9):
        levels = bytes(range(first, first + 10))
        assert understood(spoken(levels)) == levels
    assert [*map(understood, ("", "short", "0123456789a", "012345678?", "01234567é"))] == [None] * 5


def test_each_python_keeper_has_a_memory_of_its_own_and_sees_the_others(folder, server):
    (folder / "keeper.py").write_text(
        "import math, os\n"
        "from soccer_agent.policies.interface import Action\n"
        "def policy(seen):\n"
        "    if seen.cycle == 3:\n"
        "        mate_m = math.hypot(seen.mate_1_ahead_m, seen.mate_1_right_m)\n"
        "        facts = 12 < mate_m < 22, seen.opponent_2_unseen_cycles < 9\n"
        "        print('keeper', os.getpid(), *facts)\n"
        "    return Action()\n"
    )
    for where in ("batch", server):
        done = soccer(
            "evaluate", "keeper.py", "--drill", "keepaway", "--cycles", 200, "--server", where
        )
        said = [line.split()[1:] for line in done.stderr.splitlines() if line.startswith("keeper ")]
        assert len({pid for pid, *_ in said}) == 3
        assert [facts for _, *facts in said].count(["True", "True"]) > 0.8 * len(said)


def test_outside_programs_play_either_side_under_any_name(server):
    def side(*words):
        return shlex.join([*SOCCER, "play", *words, "--port", "{port}"])

    where = ("--drill", "keepaway", "--server", server, "--cycles", 1000, "--jobs", 1)
    keepers, takers = side("keepers", "hold", "--team", "Any"), side("takers", "chasers")
    (result,) = results("evaluate", "--command", keepers, "--against-command", takers, *where)
    assert 2.2 < result["mean_seconds"] < 4
    assert result["against"] == takers


@pytest.mark.slow
def test_a_side_with_too_many_players_is_refused(server, folder):
    (folder / "four.toml").write_text('extends = "keepaway"\nkeepers = 4\ntakers = 3\nlength = 25')
    four = shlex.join([*SOCCER, "play", "keepers", "--drill", "four.toml"])
    where = ("--server", server, "--cycles", 1000)
    (result,) = results("evaluate", "champion", "--drill", "four.toml", *where)
    assert result["passes"] > 20
    assert "4 keepers have joined" in refusal(
        "evaluate", "--command", four, "--drill", "keepaway", *where
    )


def test_an_attached_server_must_have_the_drills_rules(server):
    with ExitStack() as stack:
        venue, options = Venue(server, exposed=True), DRILL.referee_options()
        running = stack.enter_context(start_server(venue, DRILL.server, None, options))
        address = f"127.0.0.1:{running.port}"
        with pytest.raises(InputError, match="keepaway_length is 20 where the drill needs 25"):
            timed("hold", {"extends": "keepaway", "length": 25}, address)
        with pytest.raises(InputError, match="visible_angle is 360 where the drill needs 90"):
            timed("hold", "keepaway-stock", address)
        assert timed("hold", server=address, cycles=300).episodes > 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"drill": "keepaway", "trials": 5}, "give cycles, not trials"),
        ({"drill": "keepaway", "rows": True}, "no `rows`"),
        ({"drill": "keepaway", "protocol": 7}, "protocol 18 or 19"),
        ({"drill": "keepaway", "against": "hold"}, "hold is not a policy for a taker"),
        ({"drill": "keepaway", "against": "chaser"}, "did you mean `chasers`"),
        ({"drill": "keepaway", "cycles": 10**10}, "at most 1,000,000,000 cycles"),
        ({"drill": {"extends": "keepaway", "keepers": 12}}, "keepers"),
        ({"drill": {"extends": "keepaway", "width": 5}}, "width"),
        ({"drill": {"width": 25}}, 'extends = "keepaway"'),
        ({"drill": {"extends": "", "width": 25}}, "must name a drill"),
        ({"drill": {"extends": "keepaway", "server": {"commands": 7}}}, "speech of release 18"),
        ({"drill": "hard", "cycles": 5}, "cycles is for keepaway"),
        ({"drill": "hard", "against": "chasers"}, "against is for keepaway"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        evaluate("champion", server="batch", **arguments)


def test_a_model_with_a_wrong_weight_is_refused(folder):
    weights = load_policy("champion", DRILL.task.roles[1]).policy.weights
    for wrong, cause in (
        (weights | {"luck": 1}, "no weight `luck`"),
        ({"pounce_m": 1}, "`anticipation` is missing"),
        (weights | {"pounce_m": 1e9}, "past the limit"),
    ):
        model = {"format_version": 2, "kind": "takers", "weights": wrong}
        (folder / "takers.json").write_text(json.dumps(model))
        with pytest.raises(InputError, match=cause):
            timed("hold", against="takers.json")


def test_the_report_replays_episodes_that_watch_steps_through(folder, browser):
    (folder / "field.toml").write_text(
        f'extends = "keepaway"\nname = {json.dumps(HOSTILE)}\nwidth = 24'
    )
    printed_by(
        *("evaluate", "hold", "hand-coded", "--drill", "field.toml", "--server", "batch"),
        *("--cycles", 5000, "--seed", 2, "--out", "out"),
    )
    _, scored = json.loads((folder / "out" / "results.json").read_text())
    assert sum(scored["lengths"].values()) == scored["episodes"]
    assert len([*read_log(folder / "out" / "misses.rcg")]) > 100
    page, trouble = open_page(browser, folder / "out" / "report.html")
    assert HOSTILE in page.inner_text(".lead")
    assert f"{scored['mean_seconds']:.1f} s" in page.inner_text(".headlines")
    clip = page.locator(".replay").last
    length, command = clip.locator(".badge").inner_text(), clip.locator("code").text_content()
    printed = printed_by(*shlex.split(command)[1:], "--no-browser", "--out", "watch.html")
    assert f"lasts {length}" in printed
    page, trouble = open_page(browser, folder / "watch.html")
    assert page.inner_text("#verdict") == length
    assert len(json.loads(page.text_content("#data"))["trials"][0]["moments"][5]["others"]) == 4
    assert not trouble


def test_watch_shows_beliefs_from_a_live_server(server, folder):
    printed = printed_by(
        *("watch", "hold", "--drill", "keepaway", "--trial", 0, "--server", server, "--no-browser")
    )
    rows = [line.split() for line in printed.splitlines() if line.count(" m at ") == 3]
    assert len(rows) > 10
    assert np.median([abs(float(row[1]) - float(row[9])) for row in rows]) < 0.8
