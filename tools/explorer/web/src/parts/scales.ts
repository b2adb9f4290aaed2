// From values to places and colours.
import type { Cell, Tally } from "../data/api";
import { cellText, isNumeric, sum, toNumber } from "../data/format";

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

/** Holds still while the values move about in it, and shrinks once they fill less than half. */
export function steadyExtent(values: number[], before: Extent): Extent {
  const [now, grown] = [extentOf(values), extentOf(values, before)];
  return now[1] > now[0] && 2 * (now[1] - now[0]) < grown[1] - grown[0] ? now : grown;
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
  legend: { label: string; colours: string[]; count?: number }[];
}

export const PLAIN: Colours = { of: () => FIRST_COLOUR, legend: [] };

function rampFor(values: number[], nulls: Colours["legend"]): Colours {
  const [low, high] = extentOf(values);
  const of = (cell: Cell | undefined): string =>
    RAMP[Math.round(((toNumber(cell) - low) / (high - low || 1)) * (RAMP.length - 1))] ?? OTHER;
  const label = [low, high].map((end) => tickLabel(Number(end.toPrecision(3)))).join(" to ");
  return { of, legend: [...(low <= high ? [{ label, colours: RAMP }] : []), ...nulls] };
}

export interface ColourOptions {
  /** The values that are drawn, and how many there are in all, if `counts` may lack some. */
  cells?: Cell[];
  total?: number;
  /** The labels that have colours, in their order. Those that get one now are added. */
  order?: string[];
}

/** A ramp for numbers, unless they are a few whole ones, and else a colour each for the commonest. */
export function coloursFor(counts: Tally, type = "", options: ColourOptions = {}): Colours {
  const { cells = [...counts.keys()], total = sum([...counts.values()]), order = [] } = options;
  const grey = (label: string, count = 0): Colours["legend"] =>
    count > 0 ? [{ label, colours: [OTHER], count }] : [];
  const present = [...counts].filter(([cell]) => cell !== null);
  const none = grey("none", counts.get(null));
  if (isNumeric(type) && (!type.endsWith("INT") || present.length > CATEGORIES.length))
    return rampFor(cells.map(toNumber), none);

  const shown = new Map(
    present
      .sort((a, b) => b[1] - a[1])
      .slice(0, CATEGORIES.length)
      .map(([cell, count]) => [cellText(cell), count]),
  );
  const added = [...shown.keys()].filter((label) => !order.includes(label));
  if (order.length + added.length > CATEGORIES.length)
    order.splice(0, order.length, ...order.filter((label) => shown.has(label)));
  order.push(...added.sort((a, b) => a.localeCompare(b, "en", { numeric: true })));
  const of = (cell: Cell | undefined): string =>
    (cell === null ? undefined : CATEGORIES[order.indexOf(cellText(cell))]) ?? OTHER;
  const named = order
    .filter((label) => shown.has(label))
    .map((label) => ({ label, colours: [of(label)], count: shown.get(label) }));
  const others = total - sum([...shown.values()]) - (counts.get(null) ?? 0);
  return { of, legend: [...named, ...grey("other", others), ...none] };
}

export const uncounted = ({ of, legend }: Colours): Colours => ({
  of,
  legend: legend.map(({ label, colours }) => ({ label, colours })),
});
