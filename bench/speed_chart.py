"""Draws ratios to a peer as groups of bars, in SVG."""

from html import escape
from pathlib import Path
from typing import NamedTuple

COLOURS = ["#1f5fa8", "#7fb2e5", "#c2571a", "#f0b183"]
WIDTH, LEFT, TOP, BAR, GAP = 720, 160, 78, 13, 12


class Bar(NamedTuple):
    group: str
    series: str
    ratio: float


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" fill="{colour}"/>'


def save_chart(path: Path, title: str, subtitle: str, bars: list[Bar]) -> None:
    groups = list(dict.fromkeys(bar.group for bar in bars))
    series = list(dict.fromkeys(bar.series for bar in bars))
    group_height = len(series) * BAR + GAP
    bottom = TOP + len(groups) * group_height
    scale = (WIDTH - LEFT - 50) / max(1, *(bar.ratio for bar in bars))
    parts = [box(0, 0, WIDTH, bottom + 20, "white"), text(12, 22, title, ' font-size="15"'), text(12, 40, subtitle)]
    for index, name in enumerate(series):
        parts += [box(LEFT + 130 * index, 53, 11, 11, COLOURS[index]), text(LEFT + 130 * index + 16, 63, name)]
    for index, name in enumerate(groups):
        parts.append(text(LEFT - 8, TOP + (index + 0.5) * group_height, name, ' text-anchor="end"'))
    for bar in bars:
        top = TOP + groups.index(bar.group) * group_height + series.index(bar.series) * BAR
        parts.append(box(LEFT, top, scale * bar.ratio, BAR - 1, COLOURS[series.index(bar.series)]))
        parts.append(text(LEFT + scale * bar.ratio + 4, top + 10, f"{bar.ratio:.1f}", ' font-size="11"'))
    parts.append(box(LEFT + scale, TOP - 4, 1, bottom - TOP + 4, "black"))
    parts.append(text(LEFT + scale, bottom + 13, "the peer", ' text-anchor="middle"'))
    root = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 20}" width="{WIDTH}"'
    path.write_text("\n".join([f'<svg {root} font-family="sans-serif" font-size="12">', *parts, "</svg>\n"]))
