"""The `soccer` command as users call it."""

import asyncio
import csv
import json
import os

import pytest

from soccer_agent.client import PlayerClient
from soccer_agent.play.server import start_server
from soccer_agent.play.venue import Venue
from soccer_agent.sim.settings import ServerSettings
from tests.helpers import agree, background, refusal, results, slow, soccer
from tests.test_files import TOML

pytestmark = pytest.mark.usefixtures("folder")

BATCH = ("--server", "batch")


def test_run_collects_trains_and_reports(folder, server):
    arguments = ("run", "--server", server, "--out", "first", "--successes", 150, "--trials", 200)
    straight, trained = results(*arguments)
    assert trained["server"].startswith(server)
    assert (trained["trials"], trained["false_starts"], trained["drill"]) == (200, 0, "stone")
    assert agree(straight["success_rate"], 0.327, 200, 10**6)
    assert trained["ci95"][1] > trained["success_rate"] > trained["ci95"][0] > 0.65
    rows = list(csv.DictReader((folder / "first" / "data.csv").read_text().splitlines()))
    assert sum(row["success"] == "1" for row in rows) == 150 < len(rows)
    model = json.loads((folder / "first" / "model.json").read_text())
    assert model["provenance"]["server"] == trained["server"]
    assert (folder / "first" / "report.html").exists()
    assert "exists already" in refusal(*arguments)


def test_a_default_run_beats_the_paper_and_never_reuses_a_folder(folder):
    first, second = (results("run", *BATCH, "--trials", 50_000, "--jobs", j)[1] for j in (1, 2))
    assert first["successes"] == second["successes"] > 0.91 * 50_000
    one, other = folder.glob("runs/*")
    for name in ("data.csv", "model.json"):
        assert (one / name).read_bytes() == (other / name).read_bytes()


@pytest.mark.parametrize("method", ["coco", *slow("hybrid", "ga", "bp")])
def test_collect_train_and_evaluate_chain(method):
    (collected,) = results("collect", *BATCH, "--paper", "--successes", 300, "--out", "d.csv")
    assert (collected["successes"], collected["explore_deg"]) == (300, 45)
    (trained,) = results("train", "d.csv", "--method", method, "--paper", "--out", "m.json")
    assert (trained["method"], trained["samples"]) == (method, 300)
    assert 50 < trained["mse"] < 400
    done = soccer("evaluate", "m.json", *BATCH, "--drill", "hard")
    assert "trained on drill 'stone', not on 'hard'" in done.stderr
    assert "on batch" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("drill", "protocol"), [("stone", 18), ("hard", 7), ("pass", 19)])
def test_live_trials_agree_with_batch(server, drill, protocol):
    arguments = ("evaluate", "straight", "champion", "--drill", drill, "--protocol", protocol)
    live = results(*arguments, "--server", server, "--trials", 250)
    for played, simulated in zip(live, results(*arguments, *BATCH, "--trials", 250), strict=True):
        assert agree(played["success_rate"], simulated["success_rate"], 250)
        assert played["mean_cycles"] == pytest.approx(simulated["mean_cycles"], abs=1)
        assert played["false_starts"] == 0
        assert played["voided"] <= 2
        assert played["server"].endswith(f"protocol {protocol}")


def test_every_server_honours_a_drills_settings(folder, server):
    (folder / "wide.toml").write_text(TOML + "[server]\nkickable_margin = 2\nball_rand = 0\n")
    arguments = ("evaluate", "straight", "--drill", "wide.toml", "--trials", 300, "--server")
    live, simulated = (results(*arguments, where)[0]["success_rate"] for where in (server, "batch"))
    assert agree(live, simulated, 300)
    assert min(live, simulated) > 0.45


async def use_up_numbers(port):
    for _ in range(10):
        async with PlayerClient("Defenders", port=port, join_timeout_s=120):
            pass


@pytest.mark.slow
def test_attaching_checks_the_server_and_outlasts_its_eleven_numbers(server):
    with start_server(Venue(server, exposed=True), ServerSettings()) as running:
        where = ("--server", f"127.0.0.1:{running.port}", "--trials", 5)
        asyncio.run(use_up_numbers(running.port))
        for _ in range(2):
            assert results("evaluate", "planner", *where)[0]["server"].startswith(server)
    with start_server(Venue(server, exposed=True), ServerSettings(kickable_margin=0.7)) as running:
        message = refusal("evaluate", "straight", "--server", f"127.0.0.1:{running.port}")
    assert "kickable_margin is 0.7 where the drill needs 1" in message


def test_three_agents_play_from_three_processes(server):
    with start_server(Venue(server, exposed=True), ServerSettings()) as running:
        port = ("--port", running.port)
        with (
            background("play", "shooter", *port),
            background("play", "defender", "planner", "--team", "Us", *port),
        ):
            trainer = ("play", "trainer", "--port", running.port + 1, "--team", "Us")
            (result,) = results(*trainer, "--trials", 100)
    assert (result["trials"], result["false_starts"]) == (100, 0)
    assert result["success_rate"] > 0.95


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate"], "name a policy"),
        (["evaluate", "chmapion"], "no policy is called 'chmapion'"),
        (["evaluate", "absent.json"], "cannot read absent.json"),
        (["evaluate", "straight", "--drill", "soft"], "no drill is called"),
        (["evaluate", "straight", "--server", "there"], "no server is called"),
        (["evaluate", "straight", "--protocol", "9"], "protocol 9"),
        (["evaluate", "straight", "--trials", "0"], "--trials"),
        (["evaluate", "--command", "true", *BATCH], "batch has no sockets"),
        (["evaluate", "broken.py", *BATCH], "broken.py, line 2: ZeroDivisionError"),
        (["evaluate", "broken.py:mute", *BATCH], "returned None, not an Action"),
        (["collect", "--drill", "weak.toml", *BATCH], "hardly ever succeeds"),
        (["collect", "--out", "weak.toml"], "exists already"),
        (["run", "--successes", "100", "--samples", "700"], "too few samples"),
        (["train"], "name a dataset"),
        (["play", "shooter", "--team", "a b"], "a team name"),
    ],
)
def test_bad_input_gets_one_sentence(folder, arguments, cause):
    (folder / "weak.toml").write_text(TOML.replace("100", "5"))
    (folder / "broken.py").write_text("def policy(seen):\n    1 / 0\ndef mute(seen): pass\n")
    assert cause in refusal(*arguments)
    assert {path.name for path in folder.iterdir()} == {"weak.toml", "broken.py"}


def test_a_missing_or_broken_server_is_named():
    arguments = ("evaluate", "straight", "--trials", 5)
    missing, broken = ({**os.environ, "RCSSSERVER": name} for name in ("/absent", "false"))
    assert "'/absent' was not found" in refusal(*arguments, env=missing)
    assert "the server exited with status 1" in refusal(*arguments, env=broken, status=1)


def test_help_loads_nothing_heavy():
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    imports = soccer("--help", env=environment).stderr
    assert "typer" in imports
    assert "numpy" not in imports
