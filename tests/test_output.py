"""Nothing is overwritten or half-replaced, also by two commands at once."""

import itertools
import os
import shutil
import signal
import stat
from contextlib import contextmanager

import pytest

from soccer_agent.errors import InputError
from soccer_agent.files import write_whole
from soccer_agent.files.claims import claim_file, claim_files
from tests.helpers import ROOT, background, refusal, soccer, wait_for
from tests.test_resume import interrupt, journals, recorded_bytes  # noqa: F401

BATCH = ("--server", "batch", "--jobs", 1)
SHORT_RUN = ("run", *BATCH, "--successes", 40, "--method", "bp", "--out", "out")
EVALUATE = ("evaluate", "planner", *BATCH, "--trials", 300_000, "--out", "out")
COLLECT = ("collect", *BATCH, "--successes", 30_000, "--out", "out/results.csv")
EVOLVE = ("evolve", "--generations", 1000, "--jobs", 1, "--out", "out/model.json")


@pytest.fixture
def cache(journals):  # noqa: F811
    return journals


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@contextmanager
def suspended(arguments, cache):
    """Hold a command in mid-work."""
    with background(*arguments) as process:
        wait_for(lambda: recorded_bytes(cache), 120)
        process.send_signal(signal.SIGSTOP)
        yield process


def carry_on(process):
    process.send_signal(signal.SIGCONT)
    errors = process.communicate(timeout=120)[1]
    return process.returncode, errors.splitlines()[-1]


@pytest.mark.slow
def test_every_command_refuses_output_that_another_is_writing(folder, cache):
    (folder / "alias").symlink_to("out")
    (folder / "link.json").symlink_to("out/model.json")
    with suspended((*SHORT_RUN, "--trials", 300_000), cache) as first:
        for second in (
            ("run", *BATCH, "--out", folder / "out"),
            ("collect", *BATCH, "--out", "alias/data.csv"),
            ("train", "--fitness", "success", "--out", "link.json"),
            ("evaluate", "straight", *BATCH, "--out", "out/../alias"),
            ("evolve", "--out", "out/model.json"),
            ("reproduce", "freespace", "--out", "alias"),
        ):
            assert "another command is writing" in refusal(*second, "--force")
        soccer("collect", *BATCH, "--successes", 20, "--out", "out/more.csv")
        assert carry_on(first)[0] == 0
    made = {"data.csv", "model.json", "report.html", "results.csv", "results.json", "more.csv"}
    assert set(contents(folder / "out")) == made


@pytest.mark.parametrize("arguments", [EVALUATE, COLLECT], ids=["folder", "file"])
@pytest.mark.slow
def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_work(folder, cache, arguments):
    (folder / "out").mkdir()
    with suspended(arguments, cache) as process:
        (mine := folder / "out" / "results.csv").write_text("mine")
        status, message = carry_on(process)
    assert (status, contents(folder / "out")) == (2, {"results.csv": b"mine"})
    assert "saved by something else" in message
    assert "exists already" in refusal(*arguments, "--resume")
    mine.rename(folder / "mine.csv")
    soccer(*arguments, "--resume")
    assert mine.read_text().count("\n") > 1


@pytest.mark.slow
def test_resume_replaces_its_own_checkpoint_but_not_a_users(folder, cache):
    checkpoint = folder / "out" / "model.checkpoint.json"
    with background(*EVOLVE):
        own = wait_for(lambda: checkpoint.exists() and checkpoint.read_bytes(), 120)
    checkpoint.write_text("mine")
    assert "exists already" in refusal(*EVOLVE, "--resume")
    assert checkpoint.read_text() == "mine"
    checkpoint.write_bytes(own)
    os.utime(checkpoint, (0, 0))
    with background(*EVOLVE, "--resume"):
        wait_for(lambda: checkpoint.stat().st_mtime > 0, 120)


@pytest.mark.slow
def test_an_interrupted_forced_run_leaves_the_old_files(folder, cache):
    soccer(*SHORT_RUN, "--trials", 10)
    old = contents(folder / "out")
    arguments = (*SHORT_RUN, "--trials", 300_000, "--seed", 1)
    for blow in (signal.SIGINT, signal.SIGKILL):
        with background(*arguments, "--force") as process:
            assert any(line.startswith("Playing trials") for line in process.stderr)
            process.send_signal(blow)
            assert process.wait(20) != 0
        assert contents(folder / "out").items() >= old.items()
    soccer(*arguments, "--resume")
    new = contents(folder / "out")
    assert new.keys() == old.keys()
    assert not new.items() & old.items()


def publish(folder, names, text):
    with claim_files(folder, names) as claim:
        for draft in claim.drafts:
            draft.write_text(text)
        claim.publish(lambda _: True)


def publish_until_rename(number, blow, *arguments):
    """Publish in a child that gets the signal before that rename. Return whether it got so far."""
    if not (child := os.fork()):
        count, replace = itertools.count(), os.replace

        def counted(*paths):
            if next(count) == number:
                signal.raise_signal(blow)
            replace(*paths)

        os.replace, status = counted, 1
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            publish(*arguments)
            status = 0
        finally:
            os._exit(status)
    return os.waitpid(child, 0)[1] != 0


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_files_are_all_old_or_all_new_wherever_the_blow_falls(tmp_path, blow):
    names, seen = ("plain", "linked", "absent"), set()

    def state():
        return tuple((out / name).read_text() if (out / name).exists() else "" for name in names)

    for number in range(100):
        (out := tmp_path / str(number) / "out").mkdir(parents=True)
        (out / "linked").symlink_to("../elsewhere")
        for name in names[:2]:
            (out / name).write_text("old")
        if not publish_until_rename(number, blow, out, names, "new"):
            break
        seen.add(after_blow := state())
        with claim_file(out / "plain"):
            assert state() == after_blow
        with claim_files(out, names):
            pass
        assert state() == after_blow
        assert [path.name for path in out.iterdir() if path.is_symlink()] == ["linked"]
        assert not list(out.parent.rglob(".*"))
    assert seen == {("old", "old", ""), ("new", "new", "new")}
    assert state() == ("new", "new", "new")


def test_force_keeps_modes_and_links(folder):
    (folder / "out").mkdir()
    (folder / "out" / "results.csv").symlink_to("../shared.csv")
    (folder / "link.csv").symlink_to("data.csv")
    private = [folder / name for name in ("shared.csv", "out/results.json", "data.csv", "plain")]
    for path in private:
        path.touch(0o600)
    soccer("evaluate", "straight", *BATCH, "--trials", 10, "--out", "out", "--force")
    soccer("collect", *BATCH, "--successes", 20, "--out", "link.csv", "--force")
    write_whole(folder / "plain", b"new")
    assert all(stat.S_IMODE(path.stat().st_mode) == 0o600 and path.read_text() for path in private)
    links = {path.name for path in folder.rglob("*") if path.is_symlink()}
    assert links == {"results.csv", "link.csv"}
    assert not list(folder.rglob(".*"))


def test_what_cannot_be_a_file_is_refused_and_kept(folder):
    os.mkfifo(folder / "pipe")
    (folder / "loop").symlink_to("loop")
    for name, cause in (("pipe", "pipe or socket"), ("loop", "loop"), ("pipe/a", "not a folder")):
        with pytest.raises(InputError, match=cause), claim_file(folder / name):
            pass
    assert set(contents(folder)) == {"pipe", "loop"}


@pytest.mark.slow
def test_a_journal_of_other_code_is_refused(folder, cache, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    for package in ("soccer_agent", "training", "evaluation", "soccer_cli"):
        shutil.copytree(ROOT / package, other / package)
    with (other / "evaluation" / "evaluate.py").open("a") as source:
        source.write("BINS = 4\n")
    interrupt(EVALUATE, cache, signal.SIGKILL)
    environment = {**os.environ, "PYTHONPATH": str(other)}
    assert "begun by another version" in refusal(*EVALUATE, "--resume", env=environment)
    soccer(*EVALUATE, "--resume")
    assert not list(cache.iterdir())


def test_a_command_runs_where_no_journal_can_be_kept(folder, cache):
    cache.write_text("not a folder")
    arguments = ("collect", *BATCH, "--successes", 20)
    assert "nothing to resume" in refusal(*arguments, "--resume")
    soccer(*arguments)
    assert set(contents(folder)) == {"data.csv"}
