"""One look for every plot in the course."""

import io
import sys
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from IPython.core.getipython import get_ipython
from matplotlib.figure import Figure
from matplotlib_inline.backend_inline import set_matplotlib_formats

from . import language
from .catalogue import PLOTS, chinese
from .labels import with_plot_labels

COLORS = ["#2563eb", "#ea580c", "#059669", "#7c3aed", "#64748b", "#db2777"]
STYLE: dict[Any, Any] = {
    "figure.figsize": (6.4, 3.4),
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.size": 11,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#64748b",
    "axes.titlelocation": "left",
    "axes.titlesize": 12,
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "grid.color": "#e2e8f0",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "image.cmap": "Blues",
    # Text stays text, so the browser draws it, and Chinese needs no font installed for Python.
    "svg.fonttype": "none",
    # The same plot gives the same file.
    "svg.hashsalt": "helloagents",
}
NO_METADATA = {"Date": None, "Creator": None, "Format": None, "Type": None}


def use_style() -> None:
    if sys.platform == "emscripten":  # The book's pages have no matplotlib.
        return
    shell: Any = get_ipython()
    if hasattr(shell, "kernel"):
        # Switching the backend on now keeps it from undoing our settings at the first plot.
        shell.run_line_magic("matplotlib", "inline")
        set_matplotlib_formats("svg")
        shell.display_formatter.formatters["image/svg+xml"].for_type(Figure, to_svg)
    matplotlib.rcParams.update(STYLE)
    warnings.filterwarnings("ignore", message="Glyph .* missing from")


def to_svg(figure: Figure) -> str:
    """The picture, with its labels in the learner's language."""
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata=NO_METADATA, bbox_inches="tight")
    if language.current() == "zh":
        return with_plot_labels(file.getvalue(), chinese(Path.cwd(), PLOTS).phrases)
    return file.getvalue()
