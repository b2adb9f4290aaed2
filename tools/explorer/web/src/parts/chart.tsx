// A chart of any result. It guesses the columns and the shape, and the user may choose others.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { fetchRows, MOST_ROWS, type Cell, type Table } from "../data/api";
import { cellText, isNumeric, shortened, toNumber, whole } from "../data/format";
import { useLoad } from "../hooks";
import { Legend, Plot, SHAPES, type Shape } from "./plot";
import { coloursFor, extentOf, NO_EXTENT, PLAIN } from "./scales";
import { ProblemNote, Select, Tabs } from "./widgets";

/** Indexes of columns. A `y` of -1 counts the rows of each x, and a `colour` of -1 is none. */
interface Choice {
  shape: Shape;
  x: number;
  y: number;
  colour: number;
}

function guess({ types, rows, total }: Table): Choice {
  const numbers = types.flatMap((type, i) => (isNumeric(type) ? [i] : []));
  const label = types.findIndex((type) => type === "TEXT" || type === "BOOL");
  const [first = -1, second] = numbers;
  if (second === undefined || (label >= 0 && total <= 50)) {
    const x = Math.max(label, 0);
    return { shape: "Bars", x, y: x === first ? -1 : first, colour: -1 };
  }
  const rises = rows.every(
    (row, i) => i === 0 || toNumber(row[first]) > toNumber(rows[i - 1]?.[first]),
  );
  return { shape: rises ? "Line" : "Points", x: first, y: second, colour: label };
}

function triples(rows: Cell[][], { x, y, colour }: Choice): Cell[][] {
  if (y >= 0) return rows.map((row) => [row[x] ?? null, row[y] ?? null, row[colour] ?? null]);
  const counts = new Map<Cell, number>();
  for (const row of rows) counts.set(row[x] ?? null, (counts.get(row[x] ?? null) ?? 0) + 1);
  return [...counts]
    .sort(([a], [b]) => toNumber(a) - toNumber(b) || 0)
    .map(([cell, n]) => [cell, n, null]);
}

export function Chart({ table }: { table: Table }): VNode {
  const [choice, setChoice] = useState(() => guess(table));
  const choose = (change: Partial<Choice>): void => setChoice({ ...choice, ...change });
  const { value: rows, problem } = useLoad(
    async () => (table.kept ? fetchRows(table, { count: MOST_ROWS, spread: true }) : table.rows),
    [table],
  );
  const { points, marks, colours, labels } = useMemo(() => {
    const points = triples(rows ?? [], choice);
    const plain = choice.colour < 0 || choice.y < 0;
    const colours = plain
      ? PLAIN
      : coloursFor(
          points.map((point) => point[2] ?? null),
          table.types[choice.colour],
        );
    const banded = choice.shape === "Bars" || !isNumeric(table.types[choice.x]);
    const marks = points.map(([x, y, colour], i) => ({
      x: banded ? i : toNumber(x),
      y: toNumber(y),
      colour: colours.of(colour),
    }));
    return {
      points,
      marks,
      colours,
      labels: banded ? points.map(([x]) => cellText(x)) : undefined,
    };
  }, [rows, choice]);

  const { columns } = table;
  return (
    <div class="chart">
      <div class="controls">
        <Tabs
          label="Shape"
          options={SHAPES}
          value={choice.shape}
          onChange={(shape) => choose({ shape })}
        />
        <Select label="x" options={columns} value={choice.x} onChange={(x) => choose({ x })} />
        <Select
          label="y"
          options={["count of rows", ...columns]}
          value={choice.y + 1}
          onChange={(y) => choose({ y: y - 1 })}
        />
        <Select
          label="Colour"
          options={["none", ...columns]}
          value={choice.colour + 1}
          onChange={(i) => choose({ colour: i - 1 })}
        />
        <Legend colours={colours} />
        {rows && rows.length < table.total && (
          <span class="muted">
            A sample: {whole(rows.length)} of {whole(table.total)} rows
          </span>
        )}
      </div>
      <ProblemNote problem={problem} />
      <Plot
        shape={choice.shape}
        marks={marks}
        x={{ title: columns[choice.x] ?? "", extent: extentOf(marks.map(({ x }) => x)), labels }}
        y={{
          title: columns[choice.y] ?? "rows",
          extent: extentOf(
            marks.map(({ y }) => y),
            choice.shape === "Bars" ? [0, 0] : NO_EXTENT,
          ),
        }}
        describe={(i) => `${shortened(cellText(points[i]?.[0]), 40)}, ${cellText(points[i]?.[1])}`}
      />
    </div>
  );
}
