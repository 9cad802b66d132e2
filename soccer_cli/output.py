"""What a user sees, and where output may be written. Only results go to stdout."""

import itertools
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from rich import box, progress
from rich.console import Console
from rich.table import Table

from soccer_agent.errors import InputError
from training.journal import open_journal
from training.workers import Workers

if TYPE_CHECKING:
    from evaluation.evaluate import Result

_LOG_INTERVAL_S = 10.0

# Names and paths are users' text, never markup.
_stderr = Console(stderr=True, markup=False, highlight=False, emoji=False)


def note(text: str) -> None:
    _stderr.print(text, soft_wrap=True)


def show(result: object, sentence: str, as_json: bool) -> None:
    print(msgspec.json.encode(result).decode() if as_json else sentence, flush=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)


def show_results(results: Sequence["Result"], as_json: bool) -> None:
    if as_json:
        for result in results:
            show(result, "", as_json)
        return
    print(f"{results[0].trials:,} trials of drill {results[0].drill} on {results[0].server}")
    show_table(
        ("policy", "success", "95% interval", "cycles", "false starts", "void", "seconds"),
        (
            (
                result.policy,
                f"{result.success_rate:.2%}",
                "{:.2%} to {:.2%}".format(*result.ci95),
                f"{result.mean_cycles:.1f}" if result.mean_cycles else "-",
                str(result.false_starts),
                str(result.voided),
                f"{result.seconds:.1f}",
            )
            for result in results
        ),
    )
    for result in results:
        if versus := result.versus:
            low, high = (100 * bound for bound in versus.ci95)
            print(
                f"{result.policy} minus {versus.policy}, on the same shots:"
                f" {100 * versus.difference:+.2f} points (95%: {low:+.2f} to {high:+.2f})"
            )
    sys.stdout.flush()


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes how much is done. A log gets a line now and then instead."""
    if _stderr.is_terminal:
        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
        )
        with progress.Progress(*columns, console=_stderr, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total)
            yield lambda done: bar.update(task, completed=done)
        return
    note(f"{title}: 0/{total}")
    logged_s = time.monotonic()

    def log(done: int) -> None:
        nonlocal logged_s
        if time.monotonic() - logged_s > _LOG_INTERVAL_S:
            logged_s = time.monotonic()
            note(f"{title}: {done}/{total}")

    yield log


def claim_files(*paths: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, output that is in the way or cannot be written."""
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder, where a file is to be written")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already; choose another --out, or add --force")
        folder = next(folder for folder in path.absolute().parents if folder.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"cannot write {path}: {folder} is not a writable folder")


@contextmanager
def claim_folder(out: Path | None, names: Iterable[str], *, overwrite: bool) -> Iterator[Path]:
    """Yield `out`, or else a new folder under runs/. It is removed again if it stays empty."""
    if out:
        claim_files(*(out / name for name in names), overwrite=overwrite)
    else:
        stamp = time.strftime("%Y-%m-%d-%H%M%S")
        for attempt in itertools.count(1):
            out = Path("runs", stamp if attempt == 1 else f"{stamp}-{attempt}")
            try:
                out.mkdir(parents=True)
                break
            except FileExistsError:
                continue
    assert out
    try:
        yield out
    finally:
        if out.is_dir() and not any(out.iterdir()) and out.parent == Path("runs"):
            out.rmdir()


@contextmanager
def resumable(
    settings: object, *, jobs: int | None, scheduler: str | None, resume: bool
) -> Iterator[Workers]:
    """Yield workers whose results are journalled under `settings`, which must define the work."""
    with open_journal(settings, resume=resume) as journal:
        try:
            with Workers(jobs, scheduler, journal) as workers:
                yield workers
        except KeyboardInterrupt:
            note("Interrupted. To continue, run the same command with --resume.")
            raise
