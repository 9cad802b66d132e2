import os
import shutil
import tempfile

import pytest
from hypothesis import settings

from tests import helpers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("SOCCER_")]:
    if name != "SOCCER_CACHE_DIR":
        del os.environ[name]
# The tests already fill every core, so more threads would only spin.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def pytest_sessionstart(session):
    """Compile once, before parallel tests would each do it."""
    if getattr(session.config.option, "numprocesses", None):
        with tempfile.TemporaryDirectory() as folder:
            tiny = ("--server", "embedded", "--successes", 20, "--trials", 1, "--jobs", 1)
            with helpers.background("run", *tiny, "--json", cwd=folder) as live:
                helpers.soccer("evaluate", "planner", "champion", *tiny[:2], "--trials", 1)
                helpers.soccer("evolve", "--generations", 1, "--jobs", 1, cwd=folder)
                helpers.finished(live)


def pytest_collection_modifyitems(items):
    """A group is long and has one worker, so begin with the groups, or the others end up idle."""
    items.sort(key=lambda item: not item.get_closest_marker("xdist_group"))


_REAL = pytest.param("rcssserver", marks=helpers.needs_real_server)


@pytest.fixture(params=[pytest.param("embedded", marks=helpers.ON_OUR_SERVER), _REAL])
def server(request):
    """The name of each UDP server."""
    return request.param


@pytest.fixture(params=["embedded", _REAL])
def every_server(request):
    """The same, for a test that is about the servers themselves."""
    return request.param


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def browser():
    """For one test only, as Playwright keeps an event loop running in this thread."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
