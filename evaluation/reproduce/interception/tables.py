"""Tables 1 to 3, and the means over seeds."""

import math
import statistics

from evaluation.report.page import Table
from evaluation.report.trials import origin
from evaluation.report.wording import percent_range, points, units
from evaluation.reproduce.interception import paper
from evaluation.reproduce.interception.claims import (
    candidate_source,
    mean_difference,
    replica_source,
)
from evaluation.reproduce.interception.study import SETTINGS, Study
from evaluation.results import Result
from evaluation.statistics import Interval, mean_interval

_COLUMNS = ("published settings", "our defaults")


def _rate(rate: float, interval: Interval) -> str:
    low, high = interval
    possible = max(low, 0), min(high, 1)  # Student's interval over few seeds reaches past them.
    return f"{rate:.1%}" + f" ({percent_range(possible)})" * math.isfinite(low)


def _played(result: Result) -> str:
    return _rate(result.success_rate, result.ci95)


def table1(study: Study) -> Table:
    rows = []
    for entries in zip(*map(study.plan.table1, SETTINGS), strict=True):
        samples = entries[0].samples
        printed = paper.TABLE1.get(samples)
        row = [str(samples)]
        row += (f"{printed.success_rate:.1%}", units(printed.units)) if printed else ("–", "–")
        for entry in entries:
            structure = study.chosen(entry).fit.network.structure
            row += [_played(study.played[entry].result), units(structure)]
        rows.append(row)
    caption = (
        "Table 1. The Co-Co GA's success (95% interval) and the hidden units that it found, by the"
        f" number of samples: {origin(study.untrained.result)}."
    )
    header = ["samples", *(cell for name in ("paper", *_COLUMNS) for cell in (name, "units"))]
    return Table(caption, header, rows)


def table2(study: Study) -> Table:
    results: dict[str, list[Result]] = {
        entries[0].method: [study.played[entry].result for entry in entries]
        for entries in zip(*map(study.plan.table2, SETTINGS), strict=True)
    }
    results["untrained"] = [study.untrained.result] * len(SETTINGS)
    rows = [
        (paper.NAMES[name], f"{paper.TABLE2[name]:.1%}", *map(_played, pair))
        for name, pair in results.items()
    ]
    caption = (
        f"Table 2. Success (95% interval) after training on {study.plan.samples} samples:"
        f" {origin(study.untrained.result)}."
    )
    return Table(caption, ("trainer", "paper", *_COLUMNS), rows)


def table3(study: Study) -> Table:
    sources = {"paper": paper.TABLE3} | {
        column: {entry.method: study.fitness(entry) for entry in study.plan.table2(settings)}
        for column, settings in zip(_COLUMNS, SETTINGS, strict=True)
    }
    rows = [
        (
            source,
            paper.NAMES[method],
            *(f"{value:.2f}" for value in (row.best, row.worst, row.mean)),
            "–" if row.deviation is None else f"{row.deviation:.2f}",
            f"{row.flops / 1e6:,.0f}",
            "–" if row.seconds is None else f"{row.seconds:.2f}",
        )
        for source, table in sources.items()
        for method, row in table.items()
    ]
    caption = (
        f"Table 3. Final fitness over {candidate_source(study)}, with a run's mean operations and"
        " its median wall time. We count 2 operations a weight, 4 a sigmoid and 3 an"
        " error in each forward pass, and three passes an epoch. The paper does not say how it"
        " counts, so compare ratios only."
    )
    header = ("source", "trainer", "best", "worst", "mean", "deviation", "million operations")
    return Table(caption, (*header, "seconds"), rows, text_columns=2)


def seeds_table(study: Study) -> Table:
    rows = []
    for entries in zip(*map(study.plan.entries, SETTINGS), strict=True):
        published, defaults = map(study.replica_rates, entries)
        rows.append(
            (
                paper.NAMES[entries[0].method],
                str(entries[0].samples),
                *(
                    _rate(statistics.fmean(one), mean_interval(one))
                    for one in (published, defaults)
                ),
                points(*mean_difference(defaults, published)),
            )
        )
    caption = f"Mean success (95% interval over seeds): {replica_source(study)}."
    return Table(caption, ("trainer", "samples", *_COLUMNS, "gain of our defaults"), rows)
