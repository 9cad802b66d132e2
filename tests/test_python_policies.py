"""Users' policies in plain Python: whatever one does, its score is its own."""

import shutil
import signal
from contextlib import closing

import pytest

from soccer_agent.errors import InputError
from soccer_agent.play.server import start_server
from soccer_agent.play.venue import Venue
from soccer_agent.policies.catalogue import load_policy
from soccer_agent.policies.interface import Observation
from soccer_agent.policies.python import host
from soccer_agent.policies.python.hosted import Hosted
from soccer_agent.sim.batch import play_batch
from soccer_agent.sim.settings import ServerSettings
from soccer_agent.tasks.intercept import DRILLS
from tests.helpers import ROOT, agree, background, refusal, results, soccer, wait_for

pytestmark = pytest.mark.usefixtures("folder")

HEAD = "from soccer_agent.policies.interface import Action\n"
CHASER = (ROOT / "examples" / "chaser.py").read_text()
STONE = DRILLS["stone"]


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def first_turns(policy, trials=3):
    """Return the turn that it asks for in each trial's first cycle."""
    with closing(host.Host(policy)) as hosting:
        return [
            hosting.call(Hosted.act, [0.0] * len(Observation._fields), 1, trial, 100 * trial)[0]
            for trial in range(trials)
        ]


def test_two_policies_keep_their_own_helpers(folder):
    for name, power in (("strong", 100), ("weak", 5)):
        policy = CHASER.replace("=100", "=tuning.POWER") + "import tuning\n"
        save(folder, {f"{name}/policy.py": policy, f"{name}/tuning.py": f"POWER = {power}\n"})
    arguments = ("strong/policy.py", "weak/policy.py", "--trials", 200, "--server", "batch")
    strong, weak = results("evaluate", *arguments)
    assert strong["success_rate"] > 0.85 > 0.5 > weak["success_rate"]


COUNTERS = {
    "global": "n = 0\ndef count():\n    global n\n    n += 1\n    return n",
    "list": "seen = []\ndef count():\n    seen.append(0)\n    return len(seen)",
    "new global": "def count():\n    globals()['n'] = globals().get('n', 0) + 1\n    return n",
    "class": "class C:\n    n = 0\ndef count():\n    C.n += 1\n    return C.n",
    "default": "def count(seen=[]):\n    seen.append(0)\n    return len(seen)",
    "function": "def count():\n    count.n = getattr(count, 'n', 0) + 1\n    return count.n",
    "closure": "def make(n=0):\n    def count():\n        nonlocal n\n        n += 1\n"
    "        return n\n    return count\ncount = make()",
    "array": "import numpy\nn = numpy.zeros(1)\ndef count():\n    n[0] += 1\n    return n[0]",
    "library's object": "import collections\nq = collections.deque()\n"
    "def count():\n    q.append(0)\n    return len(q)",
    "beside a lock": "import threading\nclass A:\n    def __init__(a):\n"
    "        a.lock, a.seen = threading.Lock(), []\n    def count(a):\n"
    "        a.seen.append(0)\n        return len(a.seen)\nagent = A()\ncount = agent.count",
    "view": "import numpy\nwhole = numpy.zeros(4)\npart = whole[:2]\n"
    "def count():\n    part[0] += 1\n    return whole[0]",
    "bound method": "class A:\n    __slots__ = ('n', 'log')\n    def __init__(a):\n"
    "        a.n, a.log = 0, open('log', 'w')\n    def count(a):\n"
    "        a.n += 1\n        return a.n\nimport functools\ncount = functools.partial(A().count)",
    "thread's own": "import threading\nown = threading.local()\n"
    "def count():\n    own.n = getattr(own, 'n', 0) + 1\n    return own.n",
    "generator": "def numbers():\n    yield from range(1, 99)\ncount = numbers().__next__",
    "helper by its path": "import importlib.util as u\n"
    "spec = u.spec_from_file_location('h', 'helper.py')\n"
    "h = u.module_from_spec(spec)\nspec.loader.exec_module(h)\n"
    "def count():\n    h.seen.append(0)\n    return len(h.seen)",
    "helper": "import helper\ndef count():\n    helper.seen.append(0)\n    return len(alias)\n"
    "from helper import seen as alias",
    "late helper": "def count():\n    import helper\n    helper.seen.append(0)\n"
    "    return len(helper.seen)",
}


@pytest.mark.parametrize("kind", COUNTERS)
def test_every_trial_begins_as_the_policy_was_loaded(folder, kind):
    policy = f"{HEAD}{COUNTERS[kind]}\ndef policy(seen):\n    return Action(count())\n"
    save(folder, {"policy.py": policy, "helper.py": "seen = []\n"})
    assert first_turns(load_policy("policy.py")[0]) == [1, 1, 1]


def test_what_it_writes_to_an_open_file_is_kept(folder):
    log = "log = open('log', 'w')\ndef policy(seen):\n    log.write('.')\n    return Action()"
    save(folder, {"policy.py": HEAD + log})
    first_turns(load_policy("policy.py")[0])
    assert (folder / "log").read_text() == "..."


def test_it_is_loaded_once_and_its_generators_differ_by_trial_but_repeat(folder):
    policy = (
        f"{HEAD}import random, numpy\nprint(file=open('loads', 'a'))\nseen = []\n"
        "own, other = numpy.random.default_rng(0), random.Random(0)\n"
        "def draws():\n    seen.append(0)\n"
        "    return own.random(), other.random(), random.random(), numpy.random.rand()\n"
    )
    names = [f"draw{index}" for index in range(4)]
    policy += "".join(f"{n} = lambda _: Action(draws()[{i}])\n" for i, n in enumerate(names))
    save(folder, {"policy.py": policy})
    for name in names:
        loaded = load_policy(f"policy.py:{name}")[0]
        assert len(set(turns := first_turns(loaded))) == 3
        assert first_turns(loaded) == turns
    assert (folder / "loads").read_text() == "\n" * 3 * len(names)


def test_module_state_scores_the_same_on_every_server(folder, server):
    tiring = CHASER + "calls, chase = [], policy\ndef policy(seen):\n    calls.append(0)\n"
    save(folder, {"p.py": tiring + "    return chase(seen) if len(calls) < 20 else Action()\n"})
    arguments = ("evaluate", "p.py", "--trials", 100, "--server")
    rates = [results(*arguments, where)[0]["success_rate"] for where in (server, "batch")]
    assert agree(*rates, 100)
    assert min(rates) > 0.8


STALLS_ONCE = f"""{CHASER}
import os, time
chase = policy
def policy(seen):
    # Before the first trial is set up, it may be asked about the ball on the centre spot.
    if seen.cycle == 3 and seen.ball_ahead_m < 30:
        print(file=open("trials", "a"))
        if os.path.getsize("trials") == 1:
            time.sleep(1.5)
    return chase(seen)
"""


def test_a_stall_changes_nothing_on_a_server_of_ours(folder, server):
    save(folder, {"p.py": STALLS_ONCE, "sure.toml": 'extends = "stone"\naim = 0\npower = 70'})
    where = ("--drill", "sure.toml", "--server", server)
    (result,) = results("evaluate", "p.py", "--trials", 3, *where)
    assert (result["voided"], (folder / "trials").stat().st_size) == (0, 3)
    assert result["successes"] == 3


def test_a_stall_is_a_miss_on_an_attached_server(folder, server):
    save(folder, {"p.py": STALLS_ONCE})
    with start_server(Venue(server, exposed=True), ServerSettings()) as running:
        where = ("--server", f"127.0.0.1:{running.port}")
        (result,) = results("evaluate", "p.py", "--trials", 1, *where)
    assert (result["successes"], result["voided"]) == (0, 0)


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ("1 / 0", r"line 4, in policy.*helper.py, line 3: ZeroDivisionError.* trial 0, cycle 4"),
        ("sys.exit()", "helper.py, line 3: SystemExit, in trial 0, cycle 4"),
        ("os._exit(0)", "exited with status 0 in trial 0, cycle 4"),
        ("ctypes.string_at(0)", "helper.py.*ended by SIGSEGV in trial 0, cycle 4"),
        ("sum(range(10**18))", "helper.py, line 3: it was stuck for 1 s in trial 0, cycle 4"),
    ],
)
def test_a_failure_is_placed(folder, monkeypatch, deed, message):
    policy = f"{HEAD}import helper\ndef policy(seen):\n    seen.cycle < 4 or helper.fail()\n"
    helper = f"import ctypes, os, sys\ndef fail():\n    {deed}\n"
    save(folder, {"p.py": policy + "    return Action()\n", "helper.py": helper})
    monkeypatch.setattr(host, "CALL_DEADLINE_S", 1)
    with pytest.raises(InputError, match=f"(?s){message}"):
        play_batch(load_policy("p.py")[0], STONE.shots(0, 0, 1), STONE.server)


def test_a_syntax_error_names_its_line(folder):
    save(folder, {"p.py": "import helper\n", "helper.py": "\nx = (\n"})
    assert "helper.py, line 2: SyntaxError" in refusal("evaluate", "p.py", "--server", "batch")


def test_the_first_sigterm_ends_a_run_whose_policy_hangs(folder):
    hang = "def policy(seen):\n    while seen.cycle > 2:\n        open('stuck', 'w')\n"
    save(folder, {"p.py": f"{HEAD}{hang}    return Action()\n"})
    with background("evaluate", "p.py", "--server", "embedded", "--trials", 1) as process:
        wait_for((folder / "stuck").exists)
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 130
        assert "Traceback" not in process.stderr.read()


def test_what_it_prints_stays_out_of_the_results(folder):
    noisy = "import os\nprint()\ndef policy(seen):\n    os.write(1, b'<raw>')\n    return Action()"
    save(folder, {"p.py": HEAD + noisy})
    done = soccer("evaluate", "p.py", "--server", "batch", "--trials", 2, "--json")
    assert done.stdout.startswith('{"policy"')
    assert done.stdout.count("\n") == 1
    assert "<raw>" in done.stderr


PROJECT = {
    "p/policy.py": f"{HEAD}import pathlib\nfrom parts import early\ndef policy(seen):\n"
    "    if seen.ball_seen == 0:\n        from parts.late import B\n    else:\n        B = 0\n"
    "    c = float((pathlib.Path(__file__).parent / 'weights.txt').read_text())\n"
    "    return Action(early.A + B + c + float(open('here.txt').read()))\n",
    "p/parts/early.py": "A = 1",
    "p/parts/late.py": "B = 2",
    "p/weights.txt": "4",
    "here.txt": "8",
}


@pytest.mark.parametrize("name", [*PROJECT][1:])
def test_its_helpers_and_its_data_are_part_of_it(folder, name):
    save(folder, PROJECT)
    before = load_policy("p/policy.py")[0]
    assert load_policy("p/policy.py")[0] == before
    save(folder, {name: PROJECT[name] + "0"})
    assert load_policy("p/policy.py")[0] != before
    if name.endswith(".py"):
        assert first_turns(before, 1) == [15]
    else:
        with pytest.raises(InputError, match=f"{name}, which .* has changed"):
            before.check_data()


def test_it_plays_on_a_machine_without_its_files(folder):
    save(folder, PROJECT)
    policy = load_policy("p/policy.py")[0]
    shutil.rmtree(folder / "p")
    (folder / "here.txt").unlink()
    assert first_turns(policy) == [15] * 3
