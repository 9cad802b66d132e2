"""Keepaway beside VMAS's `football`, and beside the benchmark's own C++ players."""

import importlib.util
import shlex
from functools import partial

from benchmarks.row import LeftOutError, Row
from benchmarks.timing import in_turns, script, soccer
from soccer_agent.tasks import DRILLS
from training.keepaway.choosers import Lesson, learn

STEPS, LIVE_CYCLES = 1_000_000, 5000
OUR_WIDTHS, VMAS_WIDTHS = (512, 8192), (8192, 16384, 32768, 100_000, 200_000)
_SIGHT_IS_DEAR = (
    "Five players' sight, Kalman filters and necks take half a step, and VMAS has none."
)
_vector_work = f"Vector keepaway, {{:,}} wide, {STEPS:,} steps".format


def _side(player, team, count):
    """Its players join one after another, and find the server at port 6000."""
    start = f"{shlex.quote(player)} -k 3 -j 2 -t {team} -q hand -e 0"
    return shlex.quote(
        shlex.join(["sh", "-c", f"for _ in $(seq {count}); do {start} & sleep 0.2; done; wait"])
    )


def _live_seconds(sides, drill):
    arguments = f"--drill {drill} --server rcssserver --cycles {LIVE_CYCLES} --jobs 1"
    return soccer(f"evaluate {sides} {arguments}").result["seconds"]


def _vector_seconds(width):
    return STEPS / script("stepping.py", "keepaway", width, STEPS).result


def _vmas_seconds(width):
    return STEPS / script("vmas_football.py", width).result


def _beside_players(player):
    keepers, takers = _side(player, "keepers", 3), _side(player, "takers", 2)
    lineups = "champion --against champion", f"--command {keepers} --against-command {takers}"
    peer = "the benchmark's C++ players"
    for drill in ("keepaway-stock", "keepaway"):
        ours, theirs = in_turns(*(partial(_live_seconds, sides, drill) for sides in lineups))
        work = f"`{drill}`, five champions on one real server, {LIVE_CYCLES:,} cycles"
        yield Row(work, ours, peer, theirs, cause="Python parses each of their datagrams.")
    width, scaled_s = OUR_WIDTHS[0], theirs * STEPS / LIVE_CYCLES
    yield Row(_vector_work(width), _vector_seconds(width), f"{peer}, scaled", scaled_s, target=500)


def _beside_vmas():
    best = min(VMAS_WIDTHS, key=_vmas_seconds)
    sides = (partial(_vector_seconds, width) for width in OUR_WIDTHS)
    theirs, *ours = in_turns(partial(_vmas_seconds, best), *sides, turns=5)
    for width, seconds in zip(OUR_WIDTHS, ours, strict=True):
        peer = f"VMAS's `football` at its best width, {best:,}"
        yield Row(_vector_work(width), seconds, peer, theirs, cause=_SIGHT_IS_DEAR)


def rows(options):
    learn(Lesson("sarsa", DRILLS["keepaway"], 1, 0))
    sarsa_s = learn(Lesson("sarsa", DRILLS["keepaway"], 40, 0)).wall_seconds
    yield Row("Sarsa, 40 simulated hours, one core", sarsa_s, "the limit", 60, target=1)
    if options.keepaway_player:
        yield from _beside_players(options.keepaway_player)
    if not importlib.util.find_spec("vmas"):
        raise LeftOutError("VMAS is not installed")
    yield from _beside_vmas()
    if not options.keepaway_player:
        raise LeftOutError("--keepaway-player names no program")
