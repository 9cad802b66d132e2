"""The commands that rerun the two papers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from soccer_cli import options as o
from soccer_cli.trials import task_and_venue

if TYPE_CHECKING:
    from evaluation.reproduce.output import Reproduction

app = typer.Typer(help="Rerun a paper and set our figures beside its own.", no_args_is_help=True)

Out = Annotated[
    Path | None, Option(metavar="DIR", help="The report's folder. [default: a new one in runs/]")
]
Runs = Annotated[int, Option(min=1, max=2000, help="Independent runs of each method.")]


def _hand_over(reproduction: "Reproduction", folder: Path, as_json: bool) -> None:
    from soccer_cli.output import note, show, show_table

    reproduction.write(folder)
    if not as_json:
        print(reproduction.main_table.caption)
        show_table(reproduction.main_table.header, reproduction.main_table.rows)
    verdicts = "".join(f"\n{one.verdict:>14}  {one.claim}" for one in reproduction.verdicts)
    show(reproduction.document, verdicts, as_json)
    note(f"The report, with the evidence for each verdict, is {folder / 'report.html'}")


@app.command()
def interception(
    out: Out = None,
    runs: Runs = 10,
    trials: o.Trials = 3000,
    drill: o.DrillName = "stone",
    server: o.Server = "auto",
    protocol: o.Protocol = 7,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    resume: o.Resume = False,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """The Co-Co GA against three baselines, with the published settings and with ours."""
    from evaluation.reproduce.interception.report import present
    from evaluation.reproduce.interception.study import DATA_FILES, Plan, run_study
    from evaluation.reproduce.output import FILES
    from soccer_cli.output import claim_folder, progress_bar, resumable

    plan = Plan(*task_and_venue(drill, server, protocol, real_time=False), runs, trials, seed)
    settings = ("reproduce interception", str(out and out.resolve()), plan)
    with (
        claim_folder(out, (*FILES, *DATA_FILES.values()), overwrite=force or resume) as folder,
        resumable(settings, jobs=jobs, scheduler=scheduler, resume=resume) as workers,
    ):
        _hand_over(present(run_study(plan, folder, workers, progress_bar)), folder, as_json)


@app.command()
def freespace(
    out: Out = None,
    runs: Runs = 100,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    resume: o.Resume = False,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Coevolved problems against drawn and scheduled ones, on the free-space vehicle."""
    from evaluation.reproduce.freespace.report import present
    from evaluation.reproduce.freespace.study import run_study
    from evaluation.reproduce.output import FILES
    from soccer_cli.output import claim_folder, progress_bar, resumable

    settings = ("reproduce freespace", str(out and out.resolve()), runs, seed)
    with (
        claim_folder(out, FILES, overwrite=force or resume) as folder,
        resumable(settings, jobs=jobs, scheduler=scheduler, resume=resume) as workers,
    ):
        _hand_over(present(run_study(runs, seed, workers, progress_bar)), folder, as_json)
