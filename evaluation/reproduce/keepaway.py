"""The keepaway benchmark, rerun: its baselines and two learners, beside the published figures."""

import functools
import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from msgspec import Struct, structs

from evaluation.report.charts import GREY, chart, colour
from evaluation.report.keepaway import timed_record
from evaluation.report.page import Chart, Finding, Headline, Page, Section, Table
from evaluation.report.wording import counted
from evaluation.reproduce.judging import RULE, inside
from evaluation.reproduce.output import Reproduction, ShowStage
from evaluation.results import TimedResult
from evaluation.statistics import Interval, mean_interval
from evaluation.timing import seconds_range, seconds_text, time_sides
from soccer_agent.play.timed import Sides
from soccer_agent.play.venue import Venue
from soccer_agent.play.workers import Workers
from soccer_agent.policies.catalogue import BUILT_IN, load_policy
from soccer_agent.sim.noise import derive_seed
from soccer_agent.tasks.keepaway import DRILLS, KeepawayDrill
from training.keepaway.choosers import Learned, Lesson, Method, learn

# The benchmark's own players (tjpalmer/keepaway), as measured on rcssserver 19.0.0.
_BENCHMARK_S = {"hold": 2.8, "random": 5.2, "hand-coded": 11.8}
# Taylor and Stone, "Cross-Domain Transfer for Reinforcement Learning", ICML 2007.
_PUBLISHED_S, _PUBLISHED_HOURS, _PUBLISHED_FIELD_M = 21.6, 40, 25
_CLOSE, _KEPT_LIVE = 0.2, 0.75
_BATCH_CYCLES = 200_000

_DRILL = DRILLS["keepaway"]
_WIDER = structs.replace(
    _DRILL, name="keepaway, 25 m", length=_PUBLISHED_FIELD_M, width=_PUBLISHED_FIELD_M
)
_METHODS: tuple[Method, ...] = ("sarsa", "network")
_SARSA_WIDER = "sarsa on 25 × 25 m"
MODEL_FILES = {method: f"{method}.json" for method in _METHODS}


class Plan(Struct, frozen=True):
    venue: Venue
    runs: int
    hours: int
    cycles: int  # For each policy on the venue.
    seed: int


class Study(Struct, frozen=True):
    """`curves` has each learner's seconds, by run and hour. The first run's policy is scored."""

    plan: Plan
    curves: dict[str, list[list[float]]]
    wall_seconds: dict[str, float]  # Of a run: the median.
    in_batch: dict[str, TimedResult]
    on_venue: dict[str, TimedResult]


def run_study(plan: Plan, folder: Path, workers: Workers, show_stage: ShowStage) -> Study:
    """Write the learned models into the folder too."""
    seeds = [derive_seed(plan.seed, "run", run) for run in range(plan.runs)]
    courses: dict[str, tuple[Method, KeepawayDrill]] = {name: (name, _DRILL) for name in _METHODS}
    courses[_SARSA_WIDER] = "sarsa", _WIDER
    policies = [load_policy(name, _DRILL.task.scored).policy for name in _BENCHMARK_S]
    curves, wall_seconds = {}, {}
    for name, course in courses.items():
        lessons, runs = [Lesson(*course, plan.hours, seed) for seed in seeds], list[Learned]()
        with show_stage(f"Learning ({name})", plan.runs) as advance:
            for learned in workers.map(learn, lessons, Learned, holds_gil=True):
                runs.append(learned)
                advance(len(runs))
        curves[name] = [run.hourly_seconds for run in runs]
        wall_seconds[name] = statistics.median(run.wall_seconds for run in runs)
        if name in _METHODS:
            runs[0].model.save(folder / MODEL_FILES[name])
            policies.append(runs[0].model.policy(name))

    def score(venue: Venue, cycles: int) -> dict[str, TimedResult]:
        time = functools.partial(
            time_sides, drill=_DRILL, venue=venue, workers=workers, cycles=cycles, seed=plan.seed
        )
        results = {}
        with show_stage(f"Playing on {venue.kind}", len(policies)) as advance:
            for policy in policies:
                results[policy.name] = time(Sides(policy, BUILT_IN["chasers"])).result
                advance(len(results))
        return results

    in_batch = score(Venue("batch", plan.venue.protocol), _BATCH_CYCLES)
    return Study(plan, curves, wall_seconds, in_batch, score(plan.venue, plan.cycles))


def _bounds(result: TimedResult) -> Interval:
    low_s, high_s = result.ci95
    return low_s, np.inf if high_s is None else high_s


def _score_text(result: TimedResult) -> str:
    return f"{seconds_text(result.mean_seconds)} ({seconds_range(result.ci95)})"


def _mean_text(values: Sequence[float], unit: str) -> str:
    low, high = mean_interval(values)
    bounds = f" ({max(low, 0):.1f} to {high:.1f})" if len(values) > 1 else ""
    return f"{statistics.mean(values):.1f} {unit}{bounds}"


def _findings(study: Study) -> list[Finding]:
    plan, live, findings = study.plan, study.on_venue, []
    on_venue = f"{plan.cycles:,} cycles on {live['hold'].server}"
    in_training = f"{counted(plan.runs, 'run')} of {plan.hours} hours in batch"
    for name, wanted_s in _BENCHMARK_S.items():
        verdict = inside(_bounds(live[name]), (1 - _CLOSE) * wanted_s, (1 + _CLOSE) * wanted_s)
        claim = f"{name} lasts within {_CLOSE:.0%} of the benchmark's {wanted_s} s"
        findings.append(Finding(claim, verdict, _score_text(live[name]), on_venue))
    gains = [curve[-1] / curve[0] for curve in study.curves["sarsa"]]
    claim, verdict = (
        "Sarsa ends at least twice as high as it begins",
        inside(mean_interval(gains), 2),
    )
    findings.append(Finding(claim, verdict, _mean_text(gains, "times"), in_training))
    if plan.hours >= _PUBLISHED_HOURS:
        ends = [curve[_PUBLISHED_HOURS - 1] for curve in study.curves[_SARSA_WIDER]]
        verdict = inside(
            mean_interval(ends), (1 - _CLOSE) * _PUBLISHED_S, (1 + _CLOSE) * _PUBLISHED_S
        )
        claim = (
            f"On 25 × 25 m, Sarsa's hour {_PUBLISHED_HOURS} is within {_CLOSE:.0%} of Taylor and"
            f" Stone's {_PUBLISHED_S} s"
        )
        findings.append(Finding(claim, verdict, _mean_text(ends, "s"), in_training))
    for name in _METHODS:
        offline = study.in_batch[name]
        verdict = inside(_bounds(live[name]), _KEPT_LIVE * (offline.mean_seconds or np.inf))
        evidence = f"{_score_text(live[name])}, against {_score_text(offline)} in batch"
        claim = f"What {name} has learned keeps {_KEPT_LIVE:.0%} of its time"
        findings.append(Finding(claim, verdict, evidence, on_venue))
    return findings


def _curves_chart(study: Study, names: Sequence[str], marks: dict[str, float], title: str) -> Chart:
    def draw(axes: Axes) -> None:
        hours = np.arange(1, study.plan.hours + 1)
        for index, name in enumerate(names):
            curves = np.array(study.curves[name])
            axes.plot(hours, curves.T, color=colour(index), alpha=0.25, linewidth=0.8)
            axes.plot(hours, curves.mean(axis=0), color=colour(index), label=name)
        for label, seconds in marks.items():
            axes.axhline(seconds, color=GREY, linestyle=":", linewidth=1)
            axes.annotate(label, (hours[-1], seconds), ha="right", va="bottom", color=GREY)
        axes.set_ylim(bottom=0)

    caption = "The episodes of each hour of training, exploration included. A thin line is one run."
    return chart(title, caption, "simulated hours", "seconds an episode", draw)


def present(study: Study) -> Reproduction:
    plan, server = study.plan, study.on_venue["hold"].server
    scores = Table(
        f"How long keepers last against chasers (95% interval): {_BATCH_CYCLES:,} cycles in batch,"
        f" and {plan.cycles:,} on {server}. The learned ones are each method's first run.",
        ("keepers", "the benchmark's players", "batch", server),
        [
            (
                name,
                seconds_text(_BENCHMARK_S[name]) if name in _BENCHMARK_S else "–",
                _score_text(result),
                _score_text(study.on_venue[name]),
            )
            for name, result in study.in_batch.items()
        ],
    )
    learning = Table(
        f"The mean of {counted(plan.runs, 'run')} (95% interval), and a run's median time on one"
        " core. The first runs on a machine also compile.",
        ("learner", "first hour", f"hour {plan.hours}", "time"),
        [
            (
                name,
                *(_mean_text([curve[hour] for curve in curves], "s") for hour in (0, -1)),
                seconds_text(study.wall_seconds[name]),
            )
            for name, curves in study.curves.items()
        ],
    )
    baselines = {name: study.in_batch[name].mean_seconds or 0.0 for name in _BENCHMARK_S}
    published = {f"published, at hour {_PUBLISHED_HOURS}": _PUBLISHED_S}
    charts = [
        _curves_chart(study, _METHODS, baselines, "On 20 × 20 m"),
        _curves_chart(study, [_SARSA_WIDER], published, "On 25 × 25 m"),
    ]
    page = Page(
        "Keepaway, rerun",
        "Three keepers against two takers. All keepers here choose only among the benchmark's"
        f" three actions, from its 13 variables. The seed is {plan.seed}.",
        [
            Headline(name, seconds_text(result.mean_seconds), f"on {server}")
            for name, result in study.on_venue.items()
        ],
        [
            Section("Verdicts", RULE, _findings(study)),
            Section("Scores", tables=[scores]),
            Section("Learning", tables=[learning], charts=charts),
        ],
    )
    results = [*study.in_batch.values(), *study.on_venue.values()]
    runs: list[dict[str, object]] = [
        {"learner": name, "run": run, "hour": hour, "mean_seconds": seconds}
        for name, curves in study.curves.items()
        for run, curve in enumerate(curves)
        for hour, seconds in enumerate(curve, 1)
    ]
    figures: dict[str, object] = {
        "results": results,
        "curves": study.curves,
        "wall_seconds": study.wall_seconds,
    }
    return Reproduction(page, scores, figures, [*map(timed_record, results)], runs)
