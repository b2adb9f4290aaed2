// From values to places and colours.
import type { Cell } from "../data/api";
import { cellText, isNumeric, toNumber } from "../data/format";

export type Extent = [low: number, high: number];

export const NO_EXTENT: Extent = [Infinity, -Infinity];

/** `extent` grown to hold the values. NaN is skipped. */
export function extentOf(values: number[], [low, high]: Extent = NO_EXTENT): Extent {
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

export interface Axis {
  /** From 0 to 1. */
  place: (value: number) => number;
  ticks: { value: number; label: string }[];
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

export function tickLabel(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(1);
  return size >= 100_000 ? COMPACT.format(value) : String(Number(value.toPrecision(6)));
}

export function linearAxis([low, high]: Extent, mostTicks: number): Axis {
  if (low > high) [low, high] = [0, 1];
  const margin = (high - low) * 0.03 || Math.abs(low) * 0.1 || 1;
  const [start, span] = [low - margin, high - low + 2 * margin];
  const rough = span / Math.max(2, mostTicks);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= rough) ?? 10);
  const ticks = Array.from(
    { length: mostTicks + 2 },
    (_, i) => (Math.ceil(start / step) + i) * step,
  )
    .filter((value) => value <= start + span)
    .map((value) => ({ value, label: tickLabel(value + 0) }));
  return { place: (value) => (value - start) / span, ticks };
}

/** Its values are indexes into the labels. */
export function bandAxis(labels: string[], mostTicks: number): Axis {
  const stride = Math.ceil(labels.length / Math.max(1, mostTicks));
  const ticks = labels.map((label, value) => ({ value, label })).filter((_, i) => i % stride === 0);
  return { place: (value) => (value + 0.5) / labels.length, ticks };
}

// These read well on both the light and the dark background.
export const FIRST_COLOUR = "#6672e8";
const CATEGORIES = [
  FIRST_COLOUR,
  "#f08c2e",
  "#1fae8f",
  "#e2568b",
  "#3aa8dd",
  "#a5b523",
  "#a86be0",
  "#c9553e",
];
const OTHER = "#9097a6";
const RAMP = Array.from(
  { length: 24 },
  (_, i) => `hsl(${250 - i * 9} 68% ${58 - 14 * Math.sin(i / 9)}%)`,
);

export interface Colours {
  of: (cell: Cell | undefined) => string;
  legend: { label: string; colours: string[] }[];
}

export const PLAIN: Colours = { of: () => FIRST_COLOUR, legend: [] };

/** A ramp for numbers, and a colour each for the commonest of other values. */
export function coloursFor(cells: Cell[], type: string | undefined): Colours {
  if (isNumeric(type)) {
    const [low, high] = extentOf(cells.map(toNumber));
    const of = (cell: Cell | undefined): string =>
      RAMP[Math.round(((toNumber(cell) - low) / (high - low || 1)) * (RAMP.length - 1))] ?? OTHER;
    const label = `${tickLabel(Number(low.toPrecision(3)))} to ${tickLabel(Number(high.toPrecision(3)))}`;
    return { of, legend: low <= high ? [{ label, colours: RAMP }] : [] };
  }
  const counts = new Map<Cell, number>(
    type === "BOOL"
      ? [
          [false, 0],
          [true, 0],
        ]
      : [],
  );
  for (const cell of cells) if (cell !== null) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, CATEGORIES.length);
  const labels = commonest.map(([cell]) => cellText(cell)).sort();
  const of = (cell: Cell | undefined): string =>
    CATEGORIES[labels.indexOf(cellText(cell))] ?? OTHER;
  const legend = labels.map((label) => ({ label, colours: [of(label)] }));
  if (cells.some((cell) => of(cell) === OTHER)) legend.push({ label: "other", colours: [OTHER] });
  return { of, legend };
}
