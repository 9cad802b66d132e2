"""The frame that every chart is drawn in."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evaluation.report.page import Chart

# Okabe and Ito's colours, which stay apart under colour blindness.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
GREY = "#7b8794"
_MAX_LABEL_LENGTH = 30
_ROW_LETTERS, _KEY_LETTERS = 80, 7  # The widths of a legend, and of the line beside a label.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "report",  # The same data then gives the same bytes.
    "font.family": "sans-serif",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "legend.fontsize": 9,
}


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def legend_label(name: str) -> str:
    """Fit a user's name to a legend. Paths differ at the end, so that is what stays."""
    text = "".join(letter if letter.isprintable() else " " for letter in name)
    if len(text) > _MAX_LABEL_LENGTH:
        text = f"…{text[1 - _MAX_LABEL_LENGTH :]}"
    return f" {text}"  # Matplotlib hides a label that starts with an underscore.


def chart(
    title: str, caption: str, x_label: str, y_label: str, draw: Callable[[Axes], None]
) -> Chart:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with fonts that Matplotlib may lack.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        figure = Figure(figsize=(5.6, 3.7), layout="constrained")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        draw(axes)
        if labels := axes.get_legend_handles_labels()[1]:
            one_row = sum(len(label) + _KEY_LETTERS for label in labels) <= _ROW_LETTERS
            columns = len(labels) if one_row else 2
            figure.legend(loc="outside upper center", ncols=columns, columnspacing=1.2)
        image = io.BytesIO()
        figure.savefig(image, format="svg", dpi=150, metadata={"Date": None})
    encoded = base64.b64encode(image.getvalue()).decode()
    return Chart(title, caption, f"data:image/svg+xml;base64,{encoded}")
