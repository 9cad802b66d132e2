"""A league that plays keepaway, on real Mosquitto and with its dashboard in a browser."""

from contextlib import ExitStack

import pytest

from tests.helpers import refusal, results
from tests.test_keepaway import DRILL
from tests.test_league import MOSQUITTO, League

pytestmark = [
    pytest.mark.skipif(not MOSQUITTO, reason="Mosquitto is not installed"),
    pytest.mark.xdist_group("keepaway"),
]


@pytest.mark.slow
def test_a_league_plays_each_jobs_own_sides_and_shows_them(tmp_path, browser):
    with ExitStack() as stack:
        league = League(stack, tmp_path, DRILL)  # Its takers start first, and must wait.
        evaluate = ("evaluate", "--drill", "keepaway", *league.where, "--cycles", 900)
        (hunted,) = results(*evaluate, "hand-coded", "--against", "champion")
        holding, passing = results(*evaluate, "hold", "hand-coded")
        assert passing["server"].startswith("embedded")
        assert passing["mean_seconds"] > 5 > max(holding["mean_seconds"], hunted["mean_seconds"])
        assert "plays keepaway" in refusal("evaluate", "planner", *league.where)

        page, errors = browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(league.url)
        page.get_by_text("takers online").wait_for()
        page.get_by_text("How long keepers last").wait_for()
        shown_s = float(page.inner_text("#rate").removesuffix(" s"))
        assert shown_s == pytest.approx(passing["mean_seconds"], abs=0.051)
        assert not errors
