"""The style of all plots, sized for one column of a paper, and their SVG and PDF files."""

import io
import logging
import textwrap
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from math import ceil
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

log = logging.getLogger(__name__)

# Okabe and Ito's colours, which stay apart under colour blindness. Each has its own marker too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
DASHES = ("-", "--", ":", "-.")
GREY = "#8c8c8c"
WIDTH, HEIGHT = 4.2, 2.9  # inches
STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "lines.markersize": 5,
    "lines.linewidth": 1.2,
    "text.parse_math": False,  # or a dollar sign in a name would start a formula
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "savefig.format": "svg",  # whose sizes of text the layout goes by
    "svg.hashsalt": "ellipsis-bench",  # with no date, the same results give the same bytes
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
FONT = "DejaVu Sans"
LABEL_WIDTH, SOURCE_WIDTH = 26, 90  # characters on a line


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    svg: bytes
    pdf: bytes

    def files(self) -> dict[str, bytes]:
        return {f"figures/{self.name}.svg": self.svg, f"figures/{self.name}.pdf": self.pdf}


def plot(
    name: str,
    caption: str,
    draw: Callable[..., None],
    source: str = "",
    height: float = HEIGHT,
    panels: int = 1,
    legend_from: int = 2,
) -> Plot:
    """The legend goes above the axes, where it can hide nothing, and the `source` below them."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        layout = ConstrainedLayoutEngine()
        figure = Figure(figsize=(WIDTH, height), dpi=72, layout=layout)
        draw(*figure.subplots(ncols=panels, squeeze=False)[0])
        handles, labels = figure.axes[0].get_legend_handles_labels()
        if len(labels) >= legend_from:
            _add_legend(figure, handles, labels)
        if source:
            figure.supxlabel(textwrap.fill(source, SOURCE_WIDTH), fontsize=5.5, color=GREY)
        _find_fonts(figure, name)
        # With a layout engine in place, each file would be drawn twice.
        layout.execute(figure)
        figure.set_layout_engine(None)
        saved = {}
        for form, metadata in UNDATED.items():
            figure.savefig(
                file := io.BytesIO(), format=form, metadata=metadata | {"Title": caption}
            )
            saved[form] = file.getvalue()
    return Plot(name, caption, **saved)


def styles() -> Iterator[dict[str, Any]]:
    """No two of the first 49 are alike."""
    for number in count():
        turn, index = divmod(number, len(COLOURS))
        yield {"color": COLOURS[index], "marker": MARKERS[(index + turn) % len(MARKERS)]}


def wrapped(label: str, width: int = LABEL_WIDTH) -> str:
    """Also keeps matplotlib from hiding a label that starts with an underscore."""
    return textwrap.fill(label, width).lstrip("_")


def _add_legend(figure: Figure, handles: list[Any], labels: list[str]) -> None:
    longest = max(len(line) for label in labels for line in label.split("\n"))
    rows = ceil(len(labels) / max(1, min(3, 64 // (longest + 6))))
    legend = figure.legend(
        handles, labels, loc="outside upper center", ncols=ceil(len(labels) / rows)
    )
    figure.set_figheight(
        figure.get_figheight() + 0.17 * rows * max(label.count("\n") + 1 for label in labels)
    )
    for handle, *parts in zip(handles, legend.legend_handles, legend.texts, strict=True):
        for part in parts if hasattr(handle, "get_gid") else ():
            if part is not None:
                part.set_gid(handle.get_gid())


def _find_fonts(figure: Figure, name: str) -> None:
    """Our font has no Chinese, say. An SVG then leaves its text to the viewer's fonts."""
    texts = figure.findobj(Text)
    wanted = {ord(c) for text in texts for c in text.get_text() if not c.isspace()}
    if not (missing := wanted - _characters(font_manager.findfont(FONT))):
        return
    matplotlib.rcParams["svg.fonttype"], families = "none", [FONT]
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        if missing and "Last Resort" not in font.name and missing & _characters(font.fname):
            families.append(font.name)
            missing -= _characters(font.fname)
    if missing:
        log.warning(
            "%s.pdf lacks characters such as %s. Install a font for them.", name, chr(min(missing))
        )
    for text in texts:
        text.set_fontfamily([*families, "sans-serif"])


@cache
def _characters(path: str) -> set[int]:
    return set(font_manager.get_font(path).get_charmap())
