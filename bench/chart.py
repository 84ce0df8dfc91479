"""Draws running times as an SVG: a row for each workload, and a mark for each contender on a log scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from statistics import geometric_mean

from bench.contenders import HASTEN_NAME, TWIN
from bench.report import Results, ratio, times

WIDTH, LEFT, RIGHT, ROW = 840, 150, 760, 24
LEGEND_COLUMNS = 4
# The image has no background and cannot tell the page's theme, so every colour is of middle brightness.
INK = "#757d87"
COLOURS = ("#e5484d", "#3584e4", "#26a269", "#c27c0e", "#a05fd6", "#1a9ba8", "#d6569b")
# The outlines tell the contenders apart without colour.
SHAPES = (
    "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0Z",
    "M-4-4H4V4H-4Z",
    "M0-5L5 4H-5Z",
    "M0-5.5L5.5 0L0 5.5L-5.5 0Z",
    "M0 5L5-4H-5Z",
    "M-4-4L4 4M-4 4L4-4",
    "M-5 0H5M0-5V5",
)
MEAN = "geometric mean"


@dataclass(frozen=True)
class Series:
    name: str
    ratios: dict[str, float]  # By workload. One that failed is absent.


def series_of(results: Results, earlier: Results | None = None) -> list[Series]:
    """`earlier` supplies the peers that `results` lacks, each against the twin that it was timed with."""

    def read(source: Results, name: str, label: str) -> Series:
        ratios = {
            workload: value
            for workload, row in source.workloads.items()
            if source.sizes[workload] == results.sizes.get(workload)
            and (value := ratio(row, name, lambda result: result.cpu_seconds))
        }
        if len(ratios) == len(results.workloads):
            ratios[MEAN] = geometric_mean(ratios.values())
        return Series(label, ratios)

    measured = [name for name, version in results.versions.items() if version and name != TWIN.name]
    series = [read(results, name, name) for name in measured]
    if earlier:
        borrowed = [name for name in earlier.versions if name not in (*measured, TWIN.name, HASTEN_NAME)]
        series += [read(earlier, name, f"{name} (earlier run)") for name in borrowed]
    return [each for each in series if each.ratios]


def text(x: float, y: float, content: str, anchor: str = "start", bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}"{weight}>{escape(content)}</text>'


def line(path: str, opacity: float) -> str:
    return f'<path d="{path}" stroke="{INK}" stroke-opacity="{opacity}"/>'


def mark(index: int, x: float, y: float, title: str) -> str:
    colour = COLOURS[index % len(COLOURS)]
    return (
        f'<path transform="translate({x:.1f} {y})" d="{SHAPES[index % len(SHAPES)]}" stroke="{colour}" '
        f'stroke-width="1.6" fill="{"none" if index else colour}"><title>{escape(title)}</title></path>'
    )


def ticks_around(values: Sequence[float]) -> list[float]:
    """The run of 1, 2, 5, 10... that covers the values, and at least 0.5 to 2."""
    low, high = min(0.5, *values), max(2, *values)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [digit * 10.0**power for power in powers for digit in (1, 2, 5)]
    first, last = max(t for t in ticks if t <= low), min(t for t in ticks if t >= high)
    return [tick for tick in ticks if first <= tick <= last]


def svg(workloads: Sequence[str], series: Sequence[Series]) -> str:
    """The first of the series is drawn filled, with its figures in a column."""
    ticks = ticks_around([1, *(value for each in series for value in each.ratios.values())])

    def x_of(value: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(value / ticks[0]) / math.log(ticks[-1] / ticks[0])

    heading = f"CPU time as a multiple of the same program in {TWIN.name} (log scale, lower is better)"
    parts = [f"<title>{escape(heading)}</title>", text(LEFT, 14, heading, bold=True)]
    for index, each in enumerate(series):
        x, y = LEFT + 6 + 170 * (index % LEGEND_COLUMNS), 40 + 20 * (index // LEGEND_COLUMNS)
        parts += [mark(index, x, y, each.name), text(x + 12, y, each.name)]

    top = 50 + 20 * math.ceil(len(series) / LEGEND_COLUMNS)
    bottom = top + ROW * (len(workloads) + 1)
    for tick in ticks:
        parts.append(line(f"M{x_of(tick):.1f} {top}V{bottom}", 1 if tick == 1 else 0.25))
        parts.append(text(x_of(tick), bottom + 14, TWIN.name if tick == 1 else f"{tick:g}x", "middle"))
    if series:
        parts.append(text(WIDTH - 10, top - 8, series[0].name, "end", bold=True))
    for number, workload in enumerate([*workloads, MEAN]):
        y = top + ROW * number + ROW // 2
        parts += [line(f"M{LEFT} {y}H{RIGHT}", 0.15), text(LEFT - 12, y, workload, "end", workload == MEAN)]
        for index, each in reversed(list(enumerate(series))):
            value = each.ratios.get(workload)
            if value:
                parts.append(mark(index, x_of(value), y, f"{each.name}, {workload}: {times(value)}"))
            if index == 0:
                parts.append(text(WIDTH - 10, y, times(value) if value else "-", "end", workload == MEAN))

    height = bottom + 30
    if any(MEAN not in each.ratios for each in series):
        parts.append(
            text(
                LEFT, height + 6, "A contender that did not finish a workload has no mark there, and no mean."
            )
        )
        height += 20
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="system-ui, sans-serif" font-size="13" fill="{INK}">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
