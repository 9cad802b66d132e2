"""Figures 2 to 4, and the pictures that go beyond them."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from evaluation.report.charts import GREY, chart, colour
from evaluation.report.page import Chart
from evaluation.report.wording import counted
from evaluation.reproduce.freespace.study import GOOD_SCORE, TOLERANCES, Study, Variant
from evaluation.statistics import wilson
from training.coevolution import REGIMES
from training.freespace import DEFAULT_TOLERANCE, METHODS, Controller, Method, Run, Vehicle
from training.freespace.vehicle import MAX_DIFFICULTY
from training.genetic import Floats

_SCORE_FLOOR = -50
_DIFFICULTY = "mean difficulty of the problems"


def _colour(method: Method) -> str:
    return colour(METHODS.index(method))


def _count(study: Study, controller: Controller = "linear") -> str:
    return counted(study.run_count(controller), "run")


def _curves(
    axes: Axes,
    study: Study,
    curve: Callable[[list[Run]], Floats],
    methods: Sequence[Method] = REGIMES,
    controller: Controller = "linear",
) -> None:
    for method in methods:
        values = curve(study.runs[Variant(method, controller)])
        width = 3 if method == "standard" else 1.3  # After its ramp, `fast` lies on top of it.
        axes.plot(np.arange(len(values)) + 1, values, lw=width, color=_colour(method), label=method)


def _median_scores(runs: list[Run]) -> Floats:
    return np.asarray(np.median([run.scores for run in runs], axis=0))


def figure2(study: Study) -> Chart:
    def draw(axes: Axes) -> None:
        _curves(axes, study, lambda runs: np.mean([run.difficulty for run in runs], axis=0))

    caption = f"The mean of {_count(study)}. Difficulty is (distance + speed) / 2 at the start."
    return chart("Figure 2. Problem difficulty", caption, "generation", _DIFFICULTY, draw)


def figure3(study: Study, controller: Controller = "linear") -> Chart:
    def draw(axes: Axes) -> None:
        _curves(axes, study, _median_scores, controller=controller)
        axes.set_ylim(max(axes.get_ylim()[0], _SCORE_FLOOR), 103)

    title = "Figure 3. Score" if controller == "linear" else "Score with the tanh controller"
    caption = (
        f"The fittest controller's score, as the median of {_count(study, controller)}, cut off at"
        f" {_SCORE_FLOOR}. The paper plots the mean, which one wild run can decide."
    )
    return chart(title, caption, "generation", "score", draw)


def figure4(study: Study) -> Chart:
    run = study.median_run(Variant("absolute"))

    def draw(axes: Axes) -> None:
        axes.plot(np.arange(len(run.difficulty)) + 1, run.difficulty, color=_colour("absolute"))
        axes.set_ylim(bottom=0)

    caption = f"Absolute coevolution: of {_count(study)}, the one with the median final score."
    return chart("Figure 4. Difficulty in one run", caption, "generation", _DIFFICULTY, draw)


def final_scores(study: Study, controller: Controller = "linear") -> Chart:
    def draw(axes: Axes) -> None:
        for place, method in enumerate(REGIMES):
            scores = np.maximum(study.scores(Variant(method, controller)), _SCORE_FLOOR)
            places = place + np.linspace(-0.3, 0.3, len(scores))
            axes.plot(places, scores, ".", color=_colour(method), alpha=0.6)
        axes.axhline(GOOD_SCORE, color=GREY, linestyle="--", linewidth=1)
        axes.set_xticks(range(len(REGIMES)), REGIMES)

    caption = (
        f"A dot for each of {_count(study, controller)}. The dashes mark {GOOD_SCORE:g}, and scores"
        f" below {_SCORE_FLOOR} are drawn there."
    )
    return chart(f"Final scores, {controller} controller", caption, "method", "score", draw)


def random_check(study: Study) -> Chart:
    scores = np.array(study.random_scores)

    def draw(axes: Axes) -> None:
        errors = 1 - scores / 100
        edges = np.geomspace(errors.min(), errors.max(), 40).tolist()
        axes.hist(errors, edges, color=colour(0))
        axes.axvline(1, color=colour(1), label="no thrust: a score of 0")
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")

    caption = f"{len(scores):,} linear controllers with weights within ±1."
    x_label = "final error, as a multiple of that without thrust"
    return chart("Random controllers", caption, x_label, "controllers", draw)


def trajectories(study: Study) -> Chart:
    angles = np.linspace(0, 2 * np.pi, 6, endpoint=False)
    x, y = MAX_DIFFICULTY * np.cos(angles), MAX_DIFFICULTY * np.sin(angles)
    starts = np.column_stack([x, y, -y / 2, x / 2])
    methods: tuple[Method, ...] = ("standard", "absolute")

    def draw(axes: Axes) -> None:
        for method in methods:
            run = study.median_run(Variant(method))
            xs, ys = Vehicle().trajectories(run.weights, starts).T[:2]
            lines = axes.plot(xs, ys, color=_colour(method), linewidth=1.2)
            lines[0].set_label(f"{method} (score {run.score:.1f})")
            axes.plot(xs[-1], ys[-1], "o", color=_colour(method), markersize=5)
        axes.plot(x, y, "s", color=GREY, markersize=5, label="start")
        axes.plot(0, 0, "+", color="black", markersize=14)
        axes.set_aspect("equal", adjustable="datalim")

    caption = (
        "Each method's median controller, from starts that move sideways. A dot is where a flight"
        " ends; the goal is to rest on the cross."
    )
    return chart("Trajectories", caption, "x", "y", draw)


def tolerance_sweep(study: Study) -> Chart:
    def draw(axes: Axes) -> None:
        for method in REGIMES:
            good = np.array([study.scores(Variant(method, tolerance=t)) for t in TOLERANCES])
            good = good > GOOD_SCORE
            low, high = 100 * np.transpose([wilson(int(row.sum()), len(row)) for row in good])
            shade = _colour(method)
            axes.plot(TOLERANCES, 100 * good.mean(axis=1), "o-", ms=4, color=shade, label=method)
            axes.fill_between(TOLERANCES, low, high, color=shade, alpha=0.12, linewidth=0)
        axes.axvline(DEFAULT_TOLERANCE, color=GREY, linestyle="--", linewidth=1)

    caption = f"{_count(study)} a point, with 95% intervals. The dashes mark the fitted tolerance."
    y_label = f"runs above {GOOD_SCORE:g} (%)"
    return chart("The tolerance sweep", caption, "tolerance of success", y_label, draw)


def beyond(study: Study) -> Chart:
    def draw(axes: Axes) -> None:
        methods: tuple[Method, ...] = ("absolute", "best", "mixed")
        _curves(axes, study, lambda runs: 100 - _median_scores(runs), methods)
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")

    caption = f"The median of {_count(study)}. Lower is better."
    return chart("What is left to a perfect score", caption, "generation", "100 − score", draw)
