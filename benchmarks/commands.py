"""Interception through each interface, beside the last release and an outside judge."""

import importlib.util
import shlex
import statistics
import tempfile

from benchmarks.row import LeftOutError, Row
from benchmarks.timing import RELEASE, ROOT, released_code, script, soccer, timed

_STEPS = 8_000_000
_NO_SLOWER = 0.95  # Two timings of the same code differ by about this much.


def _beside_release(name, seconds_with, target, cause="", turns=3):
    """The two take turns, so that the machine's changing load falls on both."""
    pairs = [(seconds_with(ROOT), seconds_with(released_code())) for _ in range(turns)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    return Row(name, ours, f"release {RELEASE}", theirs, target, cause)


def _cold_run(code):
    with tempfile.TemporaryDirectory() as cache:
        return soccer("run", code, SOCCER_CACHE_DIR=cache).seconds


def _in_batch(policy, trials):
    arguments = f"evaluate {policy} --drill hard --server batch --trials {trials}"
    return lambda code: soccer(arguments, code).result["seconds"]


def rows(options):
    for code in (ROOT, released_code()):
        soccer("run --successes 20 --trials 1", code)
    cause = "Every live trial now passes through a task's general rules."
    yield _beside_release("The first `soccer run`, which compiles", _cold_run, _NO_SLOWER, cause, 1)
    yield _beside_release(
        "A later one", lambda code: soccer("run", code).seconds, _NO_SLOWER, cause
    )
    yield _beside_release(
        "`champion` in `batch`, a million trials", _in_batch("champion", 10**6), 1 / 1.1
    )
    yield _beside_release(
        "A Python policy in `batch`, 100,000 trials",
        _in_batch(ROOT / "examples" / "chaser.py", 10**5),
        _NO_SLOWER,
        "Its variables and generators are put back before each trial, and each call is watched for"
        " a hang. The release did neither, so one trial could sway the next.",
    )
    yield _beside_release(
        f"Vector `Intercept-v0`, 4,096 wide, {_STEPS:,} steps",
        lambda code: (
            _STEPS
            / script("stepping.py", "SoccerAgent/Intercept-v0", 4096, _STEPS, code=code).result
        ),
        2,
        "A quarter of a step passes on one thread, in checking actions and copying arrays.",
    )
    if options.referee:
        rate = timed([*shlex.split(options.referee), "stone", 3000]).result["trials_per_second"]
        seconds = soccer("evaluate straight --server rcssserver").result["seconds"]
        cause = "It has one process to our two, and the server takes the same time for each cycle."
        peer = "an outside judge in plain Python"
        yield Row("`straight`, 3,000 trials, real server", seconds, peer, 3000 / rate, cause=cause)
    if not importlib.util.find_spec("stable_baselines3"):
        raise LeftOutError("Stable-Baselines3 is not installed")
    ppo = script("ppo_share.py").result
    name = f"Our SB3 adapter with its environments, {ppo['steps']:,} steps"
    cause = "SB3 wants a dictionary for each environment in each step."
    yield Row(name, ppo["adapter"], "all of `examples/ppo.py`'s training", ppo["all"], 10, cause)
