"""Draws a run as an SVG chart: a bar for each row's mean, and a dot for each mesh."""

import math
from itertools import chain
from xml.etree.ElementTree import Element, SubElement, tostring

from .results import Row, Run
from .table import TITLES, bound, groups, heading, number

WIDTH, LEFT, RIGHT, LINE = 900, 250, 830, 20
INK, FAINT, BAR, MISSED = "#222222", "#dddddd", "#c5d5e4", "#f3c4b8"
# Okabe and Ito's colours, which stay distinct to colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777", "#000000")


def ticks(largest: float) -> list[float]:
    """Round numbers from zero to at least `largest`."""
    power = 10.0 ** math.floor(math.log10(largest / 8))
    step = next(power * factor for factor in (1, 2, 5, 10) if largest <= 8 * power * factor)
    return [step * i for i in range(math.ceil(largest / step) + 1)]


def colours_of(panels: list[list[str]]) -> dict[str, str]:
    """One colour for each mesh: the rarest among the meshes that share a panel with it."""
    colours: dict[str, str] = {}
    for mesh in dict.fromkeys(chain(*panels)):
        beside = [colours.get(other) for meshes in panels if mesh in meshes for other in meshes]
        colours[mesh] = min(COLOURS, key=beside.count)
    return colours


class Chart:
    """Drawn from the top down."""

    def __init__(self) -> None:
        self.svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-size": "12"})
        self.svg.set("font-family", "sans-serif")
        self.add("rect", width="100%", height="100%", fill="white")
        self.y = 0.0

    def add(self, tag: str, **attributes: float | str) -> Element:
        text = {
            key.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for key, value in attributes.items()
        }
        return SubElement(self.svg, tag, text)

    def text(self, x: float, content: str, **style: str) -> None:
        printable = "".join(letter if letter.isprintable() else "?" for letter in content)
        self.add("text", x=x, y=self.y + 4, fill=INK, **style).text = printable

    def legend(self, colours: dict[str, str]) -> None:
        x = math.inf
        for mesh, colour in colours.items():
            width = 24 + 7 * len(mesh)
            if x + width > WIDTH:
                x, self.y = 16, self.y + LINE
            self.add("circle", cx=x + 4, cy=self.y, r=3.5, fill=colour)
            self.text(x + 12, mesh)
            x += width

    def row(self, row: Row, scale: float, colours: dict[str, str]) -> None:
        self.y += LINE
        self.text(LEFT - 8, f"{row.name} / {row.yardstick}", text_anchor="end")
        fill = MISSED if row.met is False else BAR
        self.add("rect", x=LEFT, y=self.y - 7, width=row.mean * scale, height=14, fill=fill)
        for target, dashes in (row.target_mean, "none"), (row.target_each, "2 2"):
            if target:
                x, ends = LEFT + target * scale, {"y1": self.y - 9, "y2": self.y + 9}
                self.add("line", x1=x, x2=x, stroke=INK, stroke_dasharray=dashes, **ends)
        for mesh, case in row.cases.items():
            self.add("circle", cx=LEFT + case.ratio * scale, cy=self.y, r=3, fill=colours[mesh])
        self.text(WIDTH - 16, number(row.mean), text_anchor="end", font_weight="bold")

    def panel(self, figure: str, colours: dict[str, str], rows: list[Row]) -> None:
        self.y += 2 * LINE
        better = "shorter" if figure == "cost" else "longer"
        title = f"{TITLES[figure]} ({better} is better; a target is a {bound(figure)})"
        self.text(16, title, font_weight="bold")
        self.legend(colours)
        values = [case.ratio for row in rows for case in row.cases.values()]
        values += [target or 0 for row in rows for target in (row.target_mean, row.target_each)]
        marks = ticks(max(values))
        scale = (RIGHT - LEFT) / marks[-1]
        self.y += LINE
        for mark in marks:
            x, bottom = LEFT + mark * scale, self.y + LINE * (len(rows) + 0.5)
            self.text(x, f"{mark:g}", text_anchor="middle")
            self.add("line", x1=x, x2=x, y1=self.y + LINE / 2, y2=bottom, stroke=FAINT)
        for row in rows:
            self.row(row, scale, colours)


def draw(run: Run) -> str:
    chart = Chart()
    chart.y = 24
    chart.text(16, f"Normalis on {heading(run)}", font_size="15", font_weight="bold")
    chart.y += LINE
    chart.text(
        16,
        "Bar and number: geometric mean, red if a target is missed. Dot: one mesh."
        " Line: target for the mean, or (dotted) for each mesh.",
    )
    panels = groups(run)
    colours = colours_of([meshes for _, meshes, _ in panels])
    for figure, meshes, rows in panels:
        chart.panel(figure, {mesh: colours[mesh] for mesh in meshes}, rows)
    height = int(chart.y + LINE + 4)
    chart.svg.attrib |= {"width": str(WIDTH), "height": str(height)}
    chart.svg.set("viewBox", f"0 0 {WIDTH} {height}")
    return tostring(chart.svg, encoding="unicode") + "\n"
