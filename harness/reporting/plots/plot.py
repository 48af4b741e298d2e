"""A finished plot, its colours, and its files."""

import io
import re
from base64 import b64encode
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

PAPER = "#ffffff"
INK = "#1c2127"
QUIET = "#555e68"
GRID = "#e3e6ea"
# After Okabe and Ito's colours, darkened enough for text. Markers differ as well.
_SERIES_IN_DARK = {
    "#0072b2": "#63b8f0",
    "#c25100": "#ff9a52",
    "#00805d": "#3fd0a4",
    "#a8508a": "#e79bcb",
    "#8f6b00": "#e6bd4a",
    "#5b4fc4": "#aaa2ff",
    INK: "#e4e8ec",
}
SERIES = list(_SERIES_IN_DARK)
_IN_DARK = {PAPER: "#14181d", QUIET: "#a3adb8", GRID: "#2a313a", **_SERIES_IN_DARK}

_STYLE: Any = {
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": QUIET,
    "xtick.color": INK,
    "ytick.color": INK,
    "figure.facecolor": PAPER,
    "axes.facecolor": PAPER,
    "lines.linewidth": 1.2,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # a $ in a label is only a $
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
    "svg.hashsalt": "noughts",  # the same run gives the same file
}


@dataclass(frozen=True)
class Plot:
    """A figure whose layout is settled."""

    name: str  # of its files
    title: str
    figure: Figure
    notes: list[str]  # the part of its small print that is neither a definition nor a footnote
    height: float  # in inches, down to the small print

    @cached_property
    def svg(self) -> bytes:
        return self._drawn("svg", {"Date": None})

    @property
    def pdf(self) -> bytes:
        return self._drawn("pdf", {"CreationDate": None})

    @property
    def data_url(self) -> str:
        """For the page: the SVG, with colours that follow the reader's dark mode."""
        variables = "".join(f"--c{light[1:]}:{dark};" for light, dark in _IN_DARK.items())
        rule = f"<style>@media screen and (prefers-color-scheme:dark){{svg{{{variables}}}}}</style>"
        colours = f"(?<=: )({'|'.join(_IN_DARK)})"
        text = re.sub(
            colours, lambda found: f"var(--c{found[1][1:]},{found[1]})", self.svg.decode()
        )
        picture = text.replace("</svg>", f"{rule}</svg>").encode()
        return f"data:image/svg+xml;base64,{b64encode(picture).decode()}"

    def _drawn(self, form: str, metadata: dict[str, None]) -> bytes:
        picture = io.BytesIO()
        with style(), rc_context({"figure.constrained_layout.use": False}):
            self.figure.savefig(picture, format=form, metadata=metadata)
        return picture.getvalue()


def style() -> AbstractContextManager[None]:
    return rc_context(_STYLE)
