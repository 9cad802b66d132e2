"""Keepaway beside VMAS's `football`, and beside the benchmark's own C++ players."""

import importlib.util
import shlex

from benchmarks.row import LeftOutError, Row
from benchmarks.timing import script, soccer
from soccer_agent.tasks import DRILLS
from training.keepaway.choosers import Lesson, learn

STEPS, LIVE_CYCLES = 1_000_000, 5000
OUR_WIDTHS, VMAS_WIDTHS = (512, 8192), (8192, 32768, 100_000)
_SIGHT_IS_DEAR = (
    "Five players' sight, Kalman filters and necks take two thirds of a step, and VMAS has none."
    " No part of that takes over a sixth. A tenth more goes to copying arrays on one thread."
)


def _side(player, team, count):
    """Its players join one after another, and find the server at port 6000."""
    start = f"{shlex.quote(player)} -k 3 -j 2 -t {team} -q hand -e 0"
    return shlex.quote(
        shlex.join(["sh", "-c", f"for _ in $(seq {count}); do {start} & sleep 0.2; done; wait"])
    )


def _live_seconds(sides, drill):
    arguments = f"--drill {drill} --server rcssserver --cycles {LIVE_CYCLES} --jobs 1"
    return soccer(f"evaluate {sides} {arguments}").result["seconds"]


def rows(options):
    ours = {
        width: STEPS / script("stepping.py", "keepaway", width, STEPS).result
        for width in OUR_WIDTHS
    }
    name = f"Vector keepaway, {{:,}} wide, {STEPS:,} steps".format
    learn(Lesson("sarsa", DRILLS["keepaway"], 1, 0))
    sarsa_s = learn(Lesson("sarsa", DRILLS["keepaway"], 40, 0)).wall_seconds
    yield Row("Sarsa, 40 simulated hours, one core", sarsa_s, "the limit", 60, target=1)
    if options.keepaway_player:
        keepers, takers = (
            _side(options.keepaway_player, *side) for side in (("keepers", 3), ("takers", 2))
        )
        peer, theirs = "the benchmark's C++ players", {}
        for drill in ("keepaway", "keepaway-stock"):
            theirs[drill] = _live_seconds(f"--command {keepers} --against-command {takers}", drill)
            seconds = _live_seconds("champion --against champion", drill)
            work = f"`{drill}` with five champions on one real server, {LIVE_CYCLES:,} cycles"
            yield Row(
                work, seconds, peer, theirs[drill], cause="Python parses each of their sights."
            )
        scaled_s = theirs["keepaway"] * STEPS / LIVE_CYCLES
        yield Row(name(OUR_WIDTHS[0]), ours[OUR_WIDTHS[0]], f"{peer}, scaled", scaled_s, target=500)
    if not importlib.util.find_spec("vmas"):
        raise LeftOutError("VMAS is not installed")
    rates = script("vmas_football.py", *VMAS_WIDTHS).result
    best = max(rates, key=rates.get)
    for width, seconds in ours.items():
        peer = f"VMAS's `football` at its best width, {int(best):,}"
        yield Row(name(width), seconds, peer, STEPS / rates[best], cause=_SIGHT_IS_DEAR)
    if not options.keepaway_player:
        raise LeftOutError("--keepaway-player names no program")
