"""Game logs in and out.

tests/logs holds the first 45 cycles of open play of matches that we recorded on rcssserver 19.0.0
and 18.1.3, between two teams of helios-base.
"""

import gzip
import json
import re
import shutil
import subprocess

import numpy as np
import pytest

from evaluation import evaluate
from soccer_agent.errors import InputError
from soccer_agent.logs import reading
from soccer_agent.logs.reading import read_log
from soccer_agent.logs.records import Show
from soccer_agent.play.batch import BatchEpisodes
from soccer_agent.tasks import load_drill
from tests.helpers import ROOT, results

LOGS = ROOT / "tests" / "logs"
FORMS = ["version4", "version5", "version6", "json18", "json19"]

pytestmark = pytest.mark.xdist_group("loose")  # So that the task is compiled once.


def text_of(form):
    return gzip.decompress((LOGS / f"{form}.rcg.gz").read_bytes()).decode()


def shows_of(path):
    return {record.time: record for record in read_log(path) if isinstance(record, Show)}


@pytest.mark.parametrize("form", FORMS)
def test_a_start_is_the_logged_moment_and_ends_with_the_receiver_on_the_ball(form):
    path = LOGS / f"{form}.rcg.gz"
    drill, shows = load_drill(path, server={"ball_rand": 0, "player_rand": 0}), shows_of(path)
    assert drill.passes
    assert not drill.packed_types  # The log's seed gives its types.
    episodes = BatchEpisodes(drill, len(drill.passes), 18)
    episodes.reset(drill.starts(0, 0, len(drill.passes)))
    for one, (ball, ours) in zip(drill.passes, episodes.movers, strict=True):
        first, last = shows[one.time], shows[one.time + one.cycles - 1]
        shirt = one.team[0].lower(), one.number
        before, after = (
            next(p for p in s.players if (p.side, p.unum) == shirt) for s in (first, last)
        )
        for mover, logged in ((ball, first.ball), (ours, before)):
            motion = logged.x, logged.y, logged.vx, logged.vy
            assert mover[["x", "y", "vx", "vy"]].item() == pytest.approx(motion, abs=1e-6)
        assert (ours["body_deg"], ours["type"]["id"]) == pytest.approx((before.body, before.type))
        reach_m = 0.385 + ours["type"]["kickable_margin"]
        assert np.hypot(after.x - last.ball.x, after.y - last.ball.y) <= reach_m
        assert np.hypot(before.x - first.ball.x, before.y - first.ball.y) > reach_m


@pytest.mark.parametrize("form", ["version6", "json19"])
def test_a_log_reads_the_same_however_it_was_saved(folder, monkeypatch, form):
    monkeypatch.setattr("soccer_agent.files.reading._PIECE_BYTES", 50_000)
    text, clean = text_of(form), load_drill(LOGS / f"{form}.rcg.gz")
    variants = [text.encode(), text.replace("\n", "\r\n\r\n").encode("utf-8-sig")]
    variants.append(text.encode("utf-16"))
    if form == "json19":
        records = json.loads(text.rstrip(",\n") + "]")
        variants += [json.dumps(records, indent=indent).encode() for indent in (None, 1)]
    for content in variants:
        (folder / "MATCH.RCG").write_bytes(content)
        assert load_drill("MATCH.RCG").is_same(clean)


@pytest.mark.parametrize("form", ["version5", "json18", "json19"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_log_that_was_cut_anywhere_gives_the_cycles_before(folder, form, pack):
    content, whole = pack(text_of(form).encode()), shows_of(LOGS / f"{form}.rcg.gz")
    for end in range(len(content) // 2, len(content) // 2 + 24):
        (path := folder / "cut.rcg").write_bytes(content[:end])
        shows = shows_of(path)
        assert 10 < len(shows) < len(whole)
        assert all(show == whole[time] for time, show in shows.items())


@pytest.mark.parametrize(
    ("form", "change", "cause"),
    [
        ("version6", lambda text: "", "is empty"),
        ("version6", lambda text: "distance,angle\n1,2\n", "does not start as a game log"),
        ("version6", lambda text: "ULG\x03\0\0", "rcgverconv"),
        ("version6", lambda text: text.replace("play_on", "kick_in_l"), "in its 0 cycles of open"),
        ("version6", lambda text: text[: text.index("(show")], "nothing to play"),
        ("version6", lambda text: text.replace("((l 7)", "((l", 1), r"line 2\d: .*'\(show"),
        ("version6", lambda text: re.sub(r"\(b\) \S+", "(b) nan", text), r"line 2\d: "),
        ("version6", lambda text: text.replace("ball_rand 0.05", "ball_rand 7"), "`ball_rand`"),
        ("version6", lambda text: "ULG6\n" + "(show " * 200_000, "over 1,000,000 characters"),
        ("json19", lambda text: text.replace('"unum":7', '"unum":', 1), r"line 2\d: "),
        ("json19", lambda text: "[" * 100_000, "line 1: .* is damaged"),
    ],
)
def test_a_log_that_cannot_be_played_says_why(folder, form, change, cause):
    (folder / "match.rcg").write_text(change(text_of(form)))
    with pytest.raises(InputError, match=cause):
        load_drill("match.rcg")


def test_a_log_is_held_to_its_limits(folder, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LOG_BYTES", 3_000_000)
    (folder / "blank.rcg.gz").write_bytes(gzip.compress(b"ULG6\n" + b"\n" * 9_000_000))
    with pytest.raises(InputError, match="limit of 3,000,000 bytes"):
        load_drill("blank.rcg.gz")
    (folder / "chatty.rcg").write_text("ULG6\n" + "(msg 1 1 a)\n" * 200_001)
    with pytest.raises(InputError, match="limit of 200,000 records"):
        load_drill("chatty.rcg")
    packed = (LOGS / "version6.rcg.gz").read_bytes()
    (folder / "broken.rcg.gz").write_bytes(packed[:-8] + bytes(8))
    with pytest.raises(InputError, match="gzip compression is damaged"):
        load_drill("broken.rcg.gz")


def test_a_log_plays_live_as_in_batch(server):
    log = LOGS / "version6.rcg.gz"
    (live,), (batch,) = (
        evaluate("champion", log, where, 60, jobs=1) for where in (server, "batch")
    )
    assert live.voided <= 2
    assert live.logged_cycles == batch.logged_cycles > 4
    assert live.cost == pytest.approx(batch.cost, abs=1.5)


def test_types_that_no_seed_gives_play_only_in_batch(folder, server):
    (folder / "old.rcg").write_text(
        re.sub(r"random_seed \d+", "random_seed -5", text_of("version6"))
    )
    (seeded,), (old,) = (
        evaluate("champion", log, "batch", 300) for log in (LOGS / "version6.rcg.gz", "old.rcg")
    )
    assert old.cost == pytest.approx(seeded.cost, abs=0.02)
    with pytest.raises(InputError, match="play it with --server batch"):
        evaluate("champion", "old.rcg", server, 20, jobs=1)


def test_the_report_sets_each_pass_beside_the_logged_player(folder):
    (folder / "match.rcg").write_text(text_of("version5").replace("Left", "<b>L</b>"))
    passes = load_drill("match.rcg").passes
    options = ("--drill", "match.rcg", "--server", "batch", "--trials", 10 * len(passes))
    (result,) = results("evaluate", "champion", *options, "--out", "report")
    assert result["logged_cycles"] == pytest.approx(np.mean([one.cycles for one in passes]))
    (stored,) = json.loads((folder / "report" / "results.json").read_text())
    assert [one["logged_cycles"] for one in stored["by_pass"]] == [one.cycles for one in passes]
    assert np.mean([one["cost"] for one in stored["by_pass"]]) == pytest.approx(result["cost"])
    page = (folder / "report" / "report.html").read_text()
    assert "Beside the logged players" in page
    assert "<b>L" not in page


def logged_misses(path):
    """Return each miss's trial number and policy, and its frames."""
    takes = []
    for record in read_log(path):
        if hasattr(record, "left"):
            takes.append((int(record.left.name.removeprefix("trial_")), record.right.name, []))
        elif isinstance(record, Show):
            takes[-1][2].append(record)
    return takes


@pytest.mark.slow
def test_the_first_hundred_misses_of_each_policy_are_logged(folder):
    policies, options = (
        ("champion", "planner"),
        {"drill": "loose", "server": "batch", "trials": 7000},
    )
    results("evaluate", *policies, *(f"--{k}={v}" for k, v in options.items()), "--out", "report")
    takes = logged_misses(folder / "report" / "misses.rcg")
    for result in evaluate(policies, **options, rows=True):
        misses = result.rows[~result.rows["success"]][:100]
        own = [take for take in takes if take[1] == result.policy]
        assert [trial for trial, _, _ in own] == misses["trial"].tolist()
        for (_, _, frames), row in zip(own, misses, strict=True):
            (player,) = (one for one in frames[0].players if one.state)
            start = row[["start_x", "start_y", "start_player_type"]].item()
            assert (player.x, player.y, player.type) == pytest.approx(start, abs=0.01)
            assert len(frames[0].players) == 22


def test_live_misses_are_logged(folder, server):
    options = ("--drill", "hard", "--server", server, "--trials", 20, "--jobs", 1)
    (result,) = results("evaluate", "straight", *options, "--out", "report")
    takes = logged_misses(folder / "report" / "misses.rcg")
    assert len(takes) == 20 - result["successes"] > 3
    for _, _, frames in takes:
        # A ball that a post sends back stays in, until the trial's 50 cycles are over.
        assert abs(frames[-1].ball.x) > 52.5 or len(frames) > 50


@pytest.mark.skipif(not shutil.which("rcg2txt"), reason="librcsc's rcg2txt is not on PATH")
def test_librcsc_reads_our_logs(folder):
    results("evaluate", "planner", "--drill", "loose", "--server", "batch", "--out", "report")
    log = folder / "report" / "misses.rcg"
    done = subprocess.run(["rcg2txt", log], capture_output=True, text=True, check=True)
    assert done.stderr.splitlines()[1:] == []  # The first names the version.
    assert done.stdout.count("(Info ") == len(shows_of(log))
