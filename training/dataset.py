"""Datasets: CSV files with one row for each trial, also after a trip through a spreadsheet."""

import csv
import hashlib
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from soccer_agent.errors import InputError
from soccer_agent.files import read_text, write_whole

MAX_DATASET_BYTES = 256_000_000
MIN_SAMPLES = 20
DEFAULT_SAMPLES = 700

_RANGES = {
    "distance": (0.0, 150.0),
    "previous_distance": (0.0, 150.0),
    "angle": (-180.0, 180.0),
    "turn": (-180.0, 180.0),
}
_TITLE_LINES = 50
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
# No value reaches 1,000, so a comma or a point can only be the decimal mark.
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


def check_samples(source: str, successes: int, samples: int | None) -> None:
    if samples is not None and samples < MIN_SAMPLES:
        raise InputError(f"{samples} samples are too few; train on at least {MIN_SAMPLES}")
    if successes < (needed := samples or MIN_SAMPLES):
        raise InputError(
            f"{source} has too few samples: {successes} successful trials, {needed} needed"
        )


@dataclass(frozen=True)
class Dataset:
    """The successful trials, and what the file says about where they came from."""

    source: str
    inputs: NDArray[np.float64]  # Distance, previous distance and angle.
    turns: NDArray[np.float64]
    explore_deg: float
    drill: str | None = None
    server: str | None = None

    def first(self, samples: int | None) -> "Dataset":
        """Keep this many samples; by default 700, or all if there are fewer."""
        check_samples(self.source, len(self.turns), samples)
        kept = slice(samples or DEFAULT_SAMPLES)
        inputs, turns = self.inputs[kept], self.turns[kept]
        return Dataset(self.source, inputs, turns, self.explore_deg, self.drill, self.server)

    @property
    def sha256(self) -> str:
        """A hash of the numbers, which is the same however the file was saved."""
        return hashlib.sha256((np.column_stack([self.inputs, self.turns]) + 0.0).data).hexdigest()


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file in which no text can pass for a spreadsheet formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    write_whole(path, text.getvalue().encode())


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", re.sub(r"[(\[].*", "", cell).strip(" \t\xa0#\"'\ufeff").lower())


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    closest: set[str] = set()
    for number, line in enumerate(lines[:_TITLE_LINES]):
        for separator in ",;\t| ":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [_column_name(cell) for cell in cells]
            if len(found := _RANGES.keys() & names) == len(_RANGES):
                if twice := [name for name in (*_RANGES, "success") if names.count(name) > 1]:
                    raise InputError(f"{path}, line {number + 1}: column `{twice[0]}` comes twice")
                return number, separator, names
            closest = max(closest, found, key=len)
    missing = ", ".join(name for name in _RANGES if name not in closest)
    raise InputError(f"{path} has no header row with the columns it needs: missing {missing}")


def _number(name: str, cell: str, low: float, high: float) -> float:
    cell = cell.replace("−", "-")
    value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    if not math.isfinite(value):
        raise ValueError(f"`{name}` is {cell[:30]!r}, which is not a finite number")
    if not low <= value <= high:
        raise ValueError(f"`{name}` is {cell[:30]}, outside {low:g} to {high:g}")
    return value


def _succeeded(cell: str) -> bool:
    if (flag := _FLAGS.get(re.sub(r"[.,]0+$", "", cell.lower()))) is None:
        raise ValueError(f"`success` is {cell[:30]!r}; write 1 or 0")
    return flag


def _successes(rows: Iterable[list[str]], names: list[str]) -> Iterator[dict[str, str]]:
    width = max(index for index, name in enumerate(names) if name) + 1
    for row in rows:
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells[0].startswith("#"):
            continue
        if len(cells) < width or any(cells[len(names) :]):
            raise ValueError(
                f"the row has {len(cells)} cells where the header has {width}"
                + " (with decimal commas, separate by semicolons)" * (len(cells) > width)
            )
        record = dict(zip(names, cells, strict=False))
        if record["distance"].lower() == "distance":  # The header of an appended file.
            if [_column_name(cell) for cell in cells][:width] != names[:width]:
                raise ValueError("a second header names other columns than the first")
            continue
        # All four are empty if the trial ended before the defender's turn.
        if _succeeded(record.get("success", "1")) and any(record[name] for name in _RANGES):
            yield record


def read_dataset(path: Path) -> Dataset:
    lines = list(io.StringIO(read_text(path, MAX_DATASET_BYTES), newline=None))
    samples: list[list[float]] = []
    origins: dict[str, set[str]] = {"drill": set(), "server": set(), "explore": set()}
    header, rows = 0, csv.reader([])
    try:
        header, separator, names = _find_header(path, lines)
        rows = csv.reader(
            lines[header + 1 :],
            delimiter=separator,
            skipinitialspace=separator != "\t",
            strict=True,
        )
        for record in _successes(rows, names):
            samples.append([_number(name, record[name], *span) for name, span in _RANGES.items()])
            for name, values in origins.items():
                values.add(record.get(name, ""))
        explored = [_number("explore", cell, 0, 180) for cell in origins["explore"] if cell]
    except InputError:
        raise
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {header + 1 + rows.line_num}: {error}") from error
    table = np.array(samples).reshape(-1, len(_RANGES))
    explore_deg = max(*explored, 1.0, float(np.ceil(np.abs(table[:, 3]).max(initial=0))))
    drill, server = (" + ".join(sorted(origins[name] - {""})) for name in ("drill", "server"))
    return Dataset(str(path), table[:, :3], table[:, 3], explore_deg, drill or None, server or None)
