"""Runs the benchmarks and prints a Markdown table. See docs/benchmarks.md."""

import argparse
import functools

from benchmarks import commands, freespace, league, library, regression


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help="Run only these groups.")
    parser.add_argument("--full", action="store_true", help="Time the DEAP peers whole.")
    parser.add_argument(
        "--referee",
        metavar="COMMAND",
        help="An outside judge that takes DRILL TRIALS and prints JSON with trials_per_second.",
    )
    arguments = parser.parse_args()
    groups = {
        "trials": functools.partial(commands.trial_rows, arguments.referee),
        "commands": commands.rows,
        "library": library.rows,
        "regression": functools.partial(regression.rows, arguments.full),
        "freespace": functools.partial(freespace.rows, arguments.full),
        "league": league.rows,
    }
    if unknown := set(arguments.groups) - set(groups):
        parser.error(f"no group is called {', '.join(unknown)}; there are {', '.join(groups)}")
    print("| work | seconds | peak MB | beside | its seconds | ratio |\n|---|--:|--:|---|--:|--:|")
    for name in arguments.groups or groups:
        for row in groups[name]():
            peak = f"{row.peak_mb:.0f}" if row.peak_mb else ""
            ours, theirs, ratio = (
                f"{float(f'{value:.3g}'):,g}"
                for value in (row.seconds, row.peer_seconds, row.peer_seconds / row.seconds)
            )
            print(f"| {row.name} | {ours} | {peak} | {row.peer} | {theirs} | {ratio} |", flush=True)


main()
