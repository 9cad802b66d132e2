import json
import math
import statistics
from contextlib import nullcontext

import pytest
from msgspec import structs

from evaluation.reproduce.freespace import claims as freespace_claims
from evaluation.reproduce.freespace import study as freespace
from evaluation.reproduce.interception.claims import deviation_ratio, judge
from evaluation.reproduce.interception.report import present
from evaluation.reproduce.interception.study import Entry, Plan, run_study
from evaluation.reproduce.interception.tables import seeds_table
from evaluation.reproduce.judging import finding as verdict
from evaluation.reproduce.judging import inside, positive
from evaluation.reproduce.output import FILES
from soccer_agent.play.journal import open_journal
from soccer_agent.play.venue import Venue
from soccer_agent.play.workers import Workers
from soccer_agent.tasks.intercept import DRILLS
from tests.helpers import refusal
from tests.in_process import printed_by, results_of
from tests.test_report import open_page, read_rows
from training.freespace import METHODS, run

pytestmark = pytest.mark.xdist_group("reproduce")  # So that one worker builds the fixtures.

SMALL = Plan(
    DRILLS["stone"],
    Venue("batch"),
    runs=2,
    trials=500,
    successes=40,
    samples=30,
    sample_sizes=(30, 40),
    batch_trials=500,
)


def quiet(title, total):
    return nullcontext(lambda done: None)


def outcome_of(verdicts, words):
    (found,) = [one.verdict for one in verdicts if words in one.claim]
    return found


@pytest.fixture(scope="module")
def small_study(tmp_path_factory):
    return run_study(SMALL, tmp_path_factory.mktemp("study"), Workers(1), quiet)


@pytest.fixture(scope="module")
def interception(tmp_path_factory):
    out = tmp_path_factory.mktemp("interception")
    options = ("--server", "batch", "--runs", 1, "--jobs", 1)
    return out, *results_of("reproduce", "interception", "--out", out, *options)


@pytest.fixture(scope="module")
def vehicle(tmp_path_factory):
    out = tmp_path_factory.mktemp("freespace")
    printed = printed_by("reproduce", "freespace", "--out", out, "--runs", 3, "--jobs", 1)
    return out, json.loads((out / "results.json").read_text()), printed


@pytest.mark.parametrize(
    ("interval", "between_0_and_5", "published_as_3"),
    [
        ((1, 2), "reproduced", "reproduced"),
        ((4, 6), "within noise", "reproduced"),
        ((6, 7), "not reproduced", "reproduced"),
        ((-1, 4), "within noise", "within noise"),
        ((-1, 2), "within noise", "not reproduced"),
        ((-2, -1), "not reproduced", "not reproduced"),
        ((-math.inf, math.inf), "within noise", "within noise"),
    ],
)
def test_the_rules_of_a_verdict(interval, between_0_and_5, published_as_3):
    assert inside(interval, 0, 5) == between_0_and_5
    assert positive(interval, 3) == published_as_3


def test_a_claim_is_as_strong_as_its_weakest_part():
    parts = [("reproduced", "a"), ("within noise", "b"), ("not reproduced", "c")]
    for count, (weakest, _) in enumerate(parts, start=1):
        assert verdict("claim", parts[:count], "source").verdict == weakest


def test_the_ratio_of_deviations_follows_the_f_table():
    ratio, interval = deviation_ratio(range(0, 20, 2), range(10))
    assert (ratio, *interval) == pytest.approx((2, 2 / 4.026**0.5, 2 * 4.026**0.5), rel=1e-3)


@pytest.mark.slow
def test_interception_reports_the_published_settings_beside_ours(interception):
    out, printed = interception
    assert printed == json.loads((out / "results.json").read_text())
    assert printed["server"].startswith("batch")
    table2 = printed["table2"]
    assert list(table2) == ["coco", "hybrid", "ga", "bp", "untrained"]
    assert table2["untrained"] == pytest.approx(0.32, abs=0.03)
    assert table2["bp"] == pytest.approx(0.86, abs=0.03)
    assert printed["defaults"]["table2"]["coco"] > table2["coco"] + 0.03
    assert [row["samples"] for row in printed["table1"]] == [100, 300, 500, 700, 800]
    assert printed["table1"][3]["success_rate"] == table2["coco"]
    policies = [row["policy"] for row in read_rows(out / "results.csv")]
    assert len(policies) == len(set(policies)) == 17
    # One run has no interval, so it can settle nothing about the trainers.
    assert {one["verdict"] for one in printed["verdicts"][:9]} == {"within noise"}


def test_the_best_candidate_is_played_on_other_shots_than_chose_it(small_study):
    chosen = {entry: small_study.chosen(entry) for entry in small_study.played}
    for entry, best in chosen.items():
        assert best.batch_rate == max(one.batch_rate for one in small_study.candidates[entry])
    reported = [played.result.success_rate for played in small_study.played.values()]
    choosing = [best.batch_rate for best in chosen.values()]
    assert reported != choosing
    assert reported == pytest.approx(choosing, abs=0.1)


def test_an_interval_over_two_seeds_stays_a_possible_rate(small_study):
    replicas = {
        entry: [structs.replace(first, batch_rate=0.5), structs.replace(second, batch_rate=0.9)]
        for entry, (first, second) in small_study.replicas.items()
    }
    table = seeds_table(structs.replace(small_study, replicas=replicas))
    assert table.rows[0][2] == "70.0% (0.0% to 100.0%)"


def test_table3_summarises_the_runs(small_study):
    report = present(small_study)
    fitness = [
        row["fitness"]
        for row in report.runs
        if (row["settings"], row["method"], row["data"]) == ("published", "ga", "collected")
    ]
    expected = (max(fitness), min(fitness), statistics.fmean(fitness), statistics.stdev(fitness))
    assert structs.astuple(report.figures["table3"]["ga"])[:4] == expected


@pytest.mark.parametrize(
    ("rates_at_800", "expected"),
    [
        ((0.80, 0.801), "reproduced"),
        ((0.85, 0.8501), "not reproduced"),
        ((0.8, 0.9), "within noise"),
    ],
)
def test_the_over_training_verdict_follows_the_data(small_study, rates_at_800, expected):
    def relabelled(groups):
        samples = {30: 700, 40: 800}
        return {one._replace(samples=samples[one.samples]): v for one, v in groups.items()}

    replicas = relabelled(small_study.replicas)
    for samples, rates in ((700, (0.85, 0.85)), (800, rates_at_800)):
        entry = Entry("published", "coco", samples)
        pairs = zip(replicas[entry], rates, strict=True)
        replicas[entry] = [structs.replace(one, batch_rate=rate) for one, rate in pairs]
    study = structs.replace(
        small_study,
        plan=structs.replace(SMALL, successes=800, samples=700, sample_sizes=(700, 800)),
        candidates=relabelled(small_study.candidates),
        played=relabelled(small_study.played),
        replicas=replicas,
    )
    assert outcome_of(judge(study), "Over-training") == expected


@pytest.mark.slow
def test_an_interrupted_study_resumes_on_two_workers_with_the_same_figures(small_study, tmp_path):
    def interrupt(title, total):
        if title.startswith("Repeating"):
            raise KeyboardInterrupt
        return quiet(title, total)

    def figures(study):
        groups = (*study.candidates.values(), *study.replicas.values())
        runs = [(one.entry, one.fit.network, one.batch_rate) for group in groups for one in group]
        return runs, [played.success_grid for played in study.played.values()]

    with pytest.raises(KeyboardInterrupt), open_journal(str(tmp_path), resume=False) as journal:
        run_study(SMALL, tmp_path, Workers(1, journal=journal), interrupt)
    with open_journal(str(tmp_path), resume=True) as journal, Workers(2, None, journal) as workers:
        resumed = run_study(SMALL, tmp_path, workers, quiet)
    assert figures(resumed) == figures(small_study)


def test_freespace_summarises_runs_that_can_be_repeated(vehicle):
    out, saved, printed = vehicle
    rows = read_rows(out / "runs.csv")
    assert tuple(saved["methods"]) == METHODS
    for method, summary in saved["methods"].items():
        wanted = (method, "linear", "0.65")
        scores = [float(row["score"]) for row in rows if tuple(row.values())[:3] == wanted]
        assert len(scores) == 3
        assert summary["median"] == statistics.median(scores)
        assert summary["mean"] == pytest.approx(statistics.fmean(scores))
        assert summary["share_above_90"] == sum(score > 90 for score in scores) / 3
    last = rows[-1]
    again = run(last["method"], int(last["seed"]), tolerance=float(last["tolerance"]))
    assert again.score == float(last["score"])
    for one in saved["verdicts"]:
        assert f"{one['verdict']}  {one['claim']}" in printed


@pytest.mark.parametrize(
    ("winner", "expected"), [("slow", "reproduced"), ("standard", "not reproduced")]
)
def test_freespace_verdicts_follow_the_data(winner, expected):
    template = run("slow", 0, generations=2)
    runs = {
        freespace.Variant(method, controller, tolerance): 30
        * [structs.replace(template, scores=[95.0 if method == winner else 10.0])]
        for method in METHODS
        for controller in ("linear", "tanh")
        for tolerance in freespace.TOLERANCES
    }
    verdicts = freespace_claims.judge_paper(freespace.Study(0, runs, [-1.0] * 1000, 0))
    assert outcome_of(verdicts, "A slow schedule beats") == expected
    assert outcome_of(verdicts, "fails in most runs") == expected
    assert outcome_of(verdicts, "they solve the task") == "not reproduced"


@pytest.mark.parametrize(
    ("difficulty", "expected"), [([25, 2, 15], True), ([25, 2, 3], False), ([25, 20, 30], False)]
)
def test_what_counts_as_a_drop_and_a_climb(difficulty, expected):
    assert freespace_claims.drops_then_climbs(difficulty) == expected


@pytest.mark.parametrize(
    ("paper", "titles"),
    [
        pytest.param(
            "interception",
            ["Table 1", "Table 2", "Table 3", "Figure 7", "Figure 8"],
            marks=pytest.mark.slow,
        ),
        ("vehicle", ["Figure 2", "Figure 3", "Figure 4", "Trajectories", "Fitted parameters"]),
    ],
)
def test_each_page_stands_alone_and_agrees_with_its_files(paper, titles, browser, request):
    out, saved, *_ = request.getfixturevalue(paper)
    page, trouble = open_page(browser, out / "report.html")
    text, summary = page.inner_text("main"), (out / "summary.md").read_text()
    assert [title for title in titles if title not in text] == []
    badges = page.locator(".verdicts .badge").all_inner_texts()
    assert badges == [one["verdict"] for one in saved["verdicts"]]
    assert read_rows(out / "verdicts.csv") == saved["verdicts"]
    for one in saved["verdicts"]:
        assert f"| {one['claim']} | **{one['verdict']}** |" in summary
    assert not {"nan", "inf", "nan%", "None"} & set(text.split())
    assert trouble == []


def test_earlier_output_is_not_overwritten(vehicle):
    assert all((vehicle[0] / name).exists() for name in FILES)
    assert "--force" in refusal("reproduce", "freespace", "--out", vehicle[0])
