"""Interception through each interface, beside the last release and an outside judge."""

import functools
import importlib.util
import shlex
import tempfile

from benchmarks.row import LeftOutError, Row
from benchmarks.timing import RELEASE, ROOT, in_turns, released_code, script, soccer, timed

_STEPS = 8_000_000
_NO_SLOWER = 0.95  # Two timings of the same code differ by about this much.


def _beside_release(name, seconds_with, target, cause="", turns=3):
    sides = (functools.partial(seconds_with, code) for code in (ROOT, released_code()))
    ours, theirs = in_turns(*sides, turns=turns)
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
    yield _beside_release("The first `soccer run`, which compiles", _cold_run, _NO_SLOWER)
    cause = "Every live trial now passes through a task's general rules."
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
        "It starts in a process of its own, its variables and generators are put back before each"
        " trial, and each call is watched for a hang. The release did none of that, so one trial"
        " could sway the next.",
    )
    yield _beside_release(
        f"Vector `Intercept-v0`, 4,096 wide, {_STEPS:,} steps",
        lambda code: (
            _STEPS
            / script("stepping.py", "SoccerAgent/Intercept-v0", 4096, _STEPS, code=code).result
        ),
        2,
        "A fifth of a step passes on one thread, in drawing starts and copying arrays.",
        turns=5,
    )
    if options.referee:
        judge = [*shlex.split(options.referee), "stone", 3000]
        ours, theirs = in_turns(
            lambda: soccer("evaluate straight --server rcssserver").result["seconds"],
            lambda: 3000 / timed(judge).result["trials_per_second"],
        )
        cause = (
            "The server takes two fifths of our time. The rest is spread thinly over Python that"
            " reads and audits each datagram, which that judge does not."
        )
        peer = "an outside judge in plain Python"
        yield Row("`straight`, 3,000 trials, real server", ours, peer, theirs, cause=cause)
    if not importlib.util.find_spec("stable_baselines3"):
        raise LeftOutError("Stable-Baselines3 is not installed")
    ppo = script("ppo_share.py").result
    name = f"Our SB3 adapter with its environments, {ppo['steps']:,} steps"
    cause = "SB3 wants a dictionary for each environment in each step."
    yield Row(name, ppo["adapter"], "all of `examples/ppo.py`'s training", ppo["all"], 10, cause)
