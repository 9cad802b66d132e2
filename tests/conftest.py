import os
import shutil

import pytest
from hypothesis import settings

from tests import helpers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("SOCCER_")]:
    if name != "SOCCER_CACHE_DIR":
        del os.environ[name]


@pytest.fixture(params=["embedded", pytest.param("rcssserver", marks=helpers.needs_real_server)])
def server(request):
    """The name of each UDP server."""
    return request.param


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
