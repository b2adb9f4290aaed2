"""Draws how Entable compares with its peers: one bar a workload, on a logarithmic scale, as SVG."""

import math
from dataclasses import dataclass
from xml.sax.saxutils import escape

PEER_NAMES = {"loop": "plain loop", "entt": "EnTT", "sqlite": "SQLite", "duckdb": "DuckDB"}
WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 860, 390, 800, 96, 20
MET, MISSED, INK, FAINT = "#2f7fc1", "#d9730d", "#1f2328", "#d0d7de"


@dataclass(frozen=True)
class Bar:
    workload: str
    entities: int
    peer: str
    # Entable's cost over the peer's, and the most that it may be.
    ratio: float
    limit: float

    @property
    def peer_name(self) -> str:
        contender = self.peer.split(":")[0]
        return PEER_NAMES.get(contender, contender)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'
    )


def times(ratio: float) -> str:
    factor = max(ratio, 1 / ratio)
    return f"{factor:.0f}×" if factor >= 10 else f"{factor:.1f}×"


def draw_chart(bars: list[Bar]) -> str:
    """Faster is to the right. Workloads are grouped by their peer, and the best come first."""
    bars = sorted(bars, key=lambda bar: (bar.peer_name, bar.ratio))
    doublings = [-math.log2(ratio) for bar in bars for ratio in (bar.ratio, bar.limit)]
    least, most = math.floor(min([-1, *doublings])), math.ceil(max([1, *doublings]))
    bottom = TOP + ROW_HEIGHT * len(bars)

    def place(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (-math.log2(ratio) - least) / (most - least)

    even = place(1)
    parts = [
        box(0, 0, WIDTH, bottom + 12, "white"),
        text(12, 26, "Entable beside its peers", style='font-size="16" font-weight="bold"'),
        box(12, 39, 12, 12, MET),
        text(29, 49, "meets its target"),
        box(137, 39, 12, 12, MISSED),
        text(154, 49, "misses it"),
        box(224, 37, 2, 16, INK),
        text(231, 49, "target"),
        text(even - 8, TOP - 30, "← slower", "end"),
        text(even + 8, TOP - 30, "faster →"),
        text(12, TOP - 10, "Workload", style='font-weight="bold"'),
        text(250, TOP - 10, "Entities", "end", 'font-weight="bold"'),
        text(266, TOP - 10, "Peer", style='font-weight="bold"'),
    ]
    for doubling in range(least, most + 1):
        x = place(2.0**-doubling)
        parts.append(box(x - 0.5, TOP - 4, 1, bottom - TOP + 4, FAINT if doubling else INK))
        parts.append(text(x, TOP - 10, f"{2 ** abs(doubling)}×", "middle"))
    for row, bar in enumerate(bars):
        y, end, target = TOP + ROW_HEIGHT * row, place(bar.ratio), place(bar.limit)
        colour = MET if bar.ratio <= bar.limit else MISSED
        parts += [
            text(12, y + 14, bar.workload),
            text(250, y + 14, f"{bar.entities:,}", "end"),
            text(266, y + 14, bar.peer_name),
            box(min(even, end), y + 4, abs(end - even), 12, colour),
            box(target - 1, y + 2, 2, 16, INK),
            text(max(end, target, even) + 6, y + 14, times(bar.ratio))
            if bar.ratio <= 1
            else text(min(end, target) - 6, y + 14, times(bar.ratio), "end"),
        ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
