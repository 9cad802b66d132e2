"""A drill can be set up, and a dataset knows which drill it comes from."""

import csv
import json

import msgspec
import numpy as np
import pytest

from soccer_agent.errors import InputError
from soccer_agent.play.venue import Venue
from soccer_agent.play.workers import Workers
from soccer_agent.policies.model import load_model
from soccer_agent.sim.settings import ServerSettings
from soccer_agent.tasks import load_drill
from soccer_agent.tasks.intercept import DRILLS, InterceptDrill
from soccer_agent.tasks.intercept.rules import lay_out
from tests.helpers import refusal, soccer
from tests.test_files import model_text
from training.collect import collect
from training.dataset import read_dataset
from training.interceptor import train_on_turns


def drill_of(*values):
    keys = ("name", "defender", "distance", "bearing", "aim", "power")
    return InterceptDrill(**dict(zip(keys, values, strict=True)))


pytestmark = pytest.mark.usefixtures("folder")

ON_A_POST = {
    "defender": drill_of("a", (-52.2, -7.2), (5, 9), (170, 180), (0, 0), (90, 90)),
    "ball": drill_of("b", (42.44, 7.07), (5, 10), (-180, -175), (0, 0), (90, 90)),
    "shooter": drill_of("c", (-42.44, -7.07), (5, 9.4), (-20, 20), (-5, 5), (90, 90)),
}


@pytest.mark.parametrize("who", ON_A_POST)
def test_a_start_on_a_post_is_refused(who):
    with pytest.raises(InputError, match=f"the {who} can start on the goal post"):
        load_drill(ON_A_POST[who])


@pytest.mark.parametrize("where", ["batch", "embedded"])
def test_a_start_on_a_post_is_refused_on_any_server(folder, where):
    text = "defender = [52.4, -6.9]\ndistance = 9\nbearing = 5\naim = 5\npower = 70\n"
    (folder / "post.toml").write_text(text)
    message = refusal("evaluate", "planner", "--drill", "post.toml", "--server", where)
    assert "post.toml" in message
    assert "goal post at (52.44, -7.07)" in message


def test_drills_are_refused_when_drawn_shots_touch_a_post_and_only_then():
    random, verdicts = np.random.default_rng(1), []
    for _ in range(80):
        bearing, aim = random.uniform([160, -180], [178, 150]).tolist()
        spans = (8.0, random.uniform(9, 10)), (bearing, bearing + 2), (aim, aim + 30)
        drill = drill_of("near", (42.5, 5.0), *spans, (90, 90))
        starts = np.array([lay_out(shot)[:4] for shot in drill.shots(0, 0, 1000)]).reshape(-1, 2, 2)
        gap_m = (np.linalg.norm(starts - (52.44, 7.07), axis=2) - (0.145, 0.36)).min()
        if gap_m < 0:
            with pytest.raises(InputError, match="goal post"):
                load_drill(drill)
        elif gap_m > 0.15:
            assert load_drill(drill) == drill
        verdicts.append(gap_m < 0)
    assert 5 < sum(verdicts) < 60


def test_a_model_that_was_trained_on_a_post_still_opens(folder):
    document = json.loads(model_text(folder)[1])
    document["provenance"]["drill"] = msgspec.to_builtins(ON_A_POST["defender"])
    (folder / "old.json").write_text(json.dumps(document))
    assert load_model(folder / "old.json").provenance.drill == ON_A_POST["defender"]


def like_stone(**changes):
    return msgspec.structs.replace(DRILLS["stone"], **changes)


def collected(path, drill, *, defined=True):
    collect(path, drill, Venue("batch"), Workers(1), successes=60, explore_deg=75.0)
    if not defined:  # As release 0.1.0 wrote it.
        rows = [row[:13] for row in csv.reader(path.read_text().splitlines())]
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


@pytest.mark.slow
def test_a_model_inherits_the_content_of_its_datasets_drill(folder):
    drill = like_stone(defender=(-1 / 3, 1e-5), server=ServerSettings(ball_rand=0.0))
    collected(folder / "data.csv", drill)
    for fitness in ("mse", "success"):
        soccer("train", "data.csv", "--fitness", fitness, "--out", fitness, "--jobs", 1)
        assert load_model(folder / fitness).provenance.drill == drill


@pytest.mark.parametrize("changes", [{"power": (90, 90)}, {"bearing": (-20, 20)}], ids=str)
def test_a_name_alone_is_not_believed_against_the_rows(folder, changes):
    path = collected(folder / "data.csv", like_stone(**changes), defined=False)
    model, _ = train_on_turns(read_dataset(path), "bp")
    assert not DRILLS["stone"].is_same(model.provenance.drill)
    assert "--drill" in refusal("train", "data.csv", "--fitness", "success")


@pytest.mark.parametrize("name", ["stone", "hard", "pass", "stone-7"])
def test_a_name_alone_is_believed_where_the_rows_agree(folder, name):
    path = collected(folder / "data.csv", DRILLS[name], defined=False)
    assert train_on_turns(read_dataset(path), "bp")[0].provenance.drill == DRILLS[name]


def test_two_drills_of_one_name_are_not_taken_for_one(folder):
    one = collected(folder / "one.csv", DRILLS["stone"])
    other = collected(folder / "other.csv", like_stone(defender=(0.0, 0.0)))
    one.write_text(one.read_text() + other.read_text())
    assert "does not define one drill" in refusal("train", "one.csv", "--fitness", "success")


def test_a_dataset_is_the_start_of_every_larger_one_and_ends_in_a_success(folder):
    def lines(successes):
        path, drill = folder / f"{successes}.csv", DRILLS["stone"]
        made = collect(path, drill, Venue("batch"), Workers(1), successes=successes, explore_deg=75)
        header, *rows = (line.split(",") for line in path.read_text().splitlines())
        verdicts = [row[header.index("success")] == "1" and row[0] != "" for row in rows]
        assert (len(rows), sum(verdicts), verdicts[-1]) == (made.trials, successes, True)
        return rows

    largest = lines(3000)
    for rows in map(lines, (20, 400, 1500)):
        assert rows == largest[: len(rows)]
