"""The examples, the manual's commands and links, and what a wheel holds."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from filelock import FileLock

from evaluation import evaluate
from soccer_agent.play.server import start_server
from soccer_agent.play.venue import Venue
from soccer_agent.sim.settings import ServerSettings
from tests.helpers import ROOT, agree, results

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_python_policy_plays_alike_live_and_in_batch(server):
    arguments = ("evaluate", ROOT / "examples" / "chaser.py", "--trials", 300, "--server")
    live, simulated = (results(*arguments, where)[0] for where in (server, "batch"))
    assert agree(live["success_rate"], simulated["success_rate"], 300)
    assert live["success_rate"] > 0.6
    assert live["false_starts"] == 0


def test_the_client_example_finds_the_ball(server):
    with start_server(Venue(server, exposed=True), ServerSettings()) as running:
        command = [sys.executable, ROOT / "examples" / "watcher.py", str(running.port)]
        assert "The ball is 36.6 m away" in subprocess.check_output(command, text=True)


@pytest.mark.parametrize(
    ("page", "language", "example"),
    [
        ("tutorial.md", "python", "chaser.py"),
        ("teams.md", "python", "watcher.py"),
        ("drills.md", "toml", "competition.toml"),
    ],
)
def test_the_manual_quotes_the_examples_as_they_are(page, language, example):
    text = (ROOT / "examples" / example).read_text()
    assert any(block in text for block in blocks(page, language))


def write_the_tutorials_policies():
    text = (ROOT / "docs" / "tutorial.md").read_text()
    Path("runs").mkdir()
    for path, code in re.findall(r"Save this as `(.*?)`:\n\n```python\n(.*?)```", text, re.DOTALL):
        Path(path).write_text(code)


def test_the_tutorials_second_policy_mends_the_miss_that_it_shows(folder):
    write_the_tutorials_policies()
    (trial,) = re.findall(r"--trial (\d+)", "".join(blocks("tutorial.md", "sh")))
    first, second = evaluate(["runs/first.py", "runs/second.py"], "stone", "batch", 300, rows=True)
    assert (first.rows["success"][int(trial)], second.rows["success"][int(trial)]) == (False, True)
    assert first.success_rate < 0.7 < 0.9 < second.success_rate


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_the_commands_run_as_written_and_write_only_to_runs(page, folder):
    """Those that install or need Docker are left out."""
    for name in ("examples", "tests"):
        (folder / name).symlink_to(ROOT / name)
    write_the_tutorials_policies()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for block in blocks(page.name, "sh"):
        lacks_server = " rcssserver " in block and not shutil.which("rcssserver")
        if not (lacks_server or re.search("^(docker|pip|make) ", block, re.MULTILINE)):
            with FileLock(Path(tempfile.gettempdir(), "soccer-port-6000.lock")):
                environment = os.environ | {"PATH": path, "BROWSER": "true"}
                subprocess.run(["bash", "-ec", f"{block}wait"], env=environment, check=True)
    assert {path.name for path in folder.iterdir()} == {"examples", "tests", "runs"}


def run_python_of(page):
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    return names


@pytest.mark.xdist_group("keepaway")
def test_the_environments_page_runs_as_written():
    names = run_python_of("environments.md")
    assert names["observations"].shape == (4096, 11)
    assert names["seen"]["keeper_0"].shape == (512, 31)


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_the_policies_page_runs_as_written(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = run_python_of("policies.md")
    quiet, *_, noisy = names["sweep"]
    assert quiet[1].success_rate > noisy[1].success_rate
    assert 0 < len(names["misses"]) < 1000
    tracks, cycles = names["tracks"], names["outcomes"]["cycles"]
    assert tracks.shape == (3, 51, 5)
    assert tracks[0].any(axis=1).sum() == cycles[0] + 1


@pytest.mark.slow
def test_the_other_pages_python_runs_as_written():
    assert run_python_of("training.md")["fitness"].argmax() > 10
    assert len(run_python_of("papers.md")["result"].scores) == 250
    assert run_python_of("drills.md")["Dribble"]().line_x_m == 10


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()


def test_a_wheel_holds_every_file_of_the_packages(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    held = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    for package in ("soccer_agent", "training", "evaluation", "soccer_cli"):
        files = [path for path in (ROOT / package).rglob("*.*") if path.suffix != ".pyc"]
        assert {str(path.relative_to(ROOT)) for path in files} <= held
