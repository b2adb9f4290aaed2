// A chart of any result. It guesses the columns and the shape, and the user may choose others.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { fetchRows, fetchTally, isHeld, MOST_ROWS, tally } from "../data/api";
import type { Cell, Table, Tally } from "../data/api";
import { cellText, isNumeric, shortened, sum, toNumber, whole } from "../data/format";
import { useLoad } from "../hooks";
import { Legend, Plot, SHAPES, type Mark, type Shape } from "./plot";
import { coloursFor, extentOf, NO_EXTENT, PLAIN, uncounted, type Colours } from "./scales";
import { ProblemNote, Select, Tabs } from "./widgets";

/** Indexes of columns. A `y` of -1 counts the rows of each x, and a `colour` of -1 is none. */
interface Choice {
  shape: Shape;
  x: number;
  y: number;
  colour: number;
}

const MOST_BARS_IN_BAND = 8;

/** Whether the first two columns look like the keys of a GROUP BY, and the third like its total. */
function hasTwoKeys({ types, rows }: Table): boolean {
  const distinct = (...columns: number[]): number =>
    new Set(rows.map((row) => JSON.stringify(columns.map((i) => row[i])))).size;
  const areKeys = types.slice(0, 2).every((type) => !["FLOAT", "DOUBLE", "ENTITY"].includes(type));
  return (
    areKeys &&
    isNumeric(types[2]) &&
    distinct(0, 1) === rows.length &&
    Math.max(distinct(0), distinct(1)) < rows.length
  );
}

function guess(table: Table): Choice {
  const { types, rows, total } = table;
  if (hasTwoKeys(table)) {
    const [first = 0, second = 0] = [0, 1].map((i) => tally(rows.map((row) => row[i])).size);
    const colour = second > MOST_BARS_IN_BAND && first < second ? 0 : 1;
    const isLong = Math.max(first, second) > 24 && isNumeric(types[1 - colour]);
    return { shape: isLong ? "Line" : "Bars", x: 1 - colour, y: 2, colour };
  }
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

interface Data {
  choice: Choice;
  /** x, y and colour. */
  points: Cell[][];
  shades?: Tally;
  /** How many of the result's rows they stand for. */
  rows: number;
}

/** Counts are of all the rows. The points may be a sample. */
async function loadData(table: Table, choice: Choice): Promise<Data> {
  const { x, y, colour } = choice;
  const tallyOf = async (column: number): Promise<Tally> =>
    isHeld(table) ? fetchTally(table, column) : tally(table.rows.map((row) => row[column]));
  if (y < 0) {
    const counts = [...(await tallyOf(x))].sort(([a], [b]) => toNumber(a) - toNumber(b) || 0);
    return { choice, points: counts, rows: sum(counts.map(([, count]) => count)) };
  }
  const rows = isHeld(table)
    ? await fetchRows(table, { count: MOST_ROWS, spread: true })
    : table.rows;
  return {
    choice,
    points: rows.map((row) => [row[x] ?? null, row[y] ?? null, row[colour] ?? null]),
    shades: colour < 0 ? undefined : await tallyOf(colour),
    rows: rows.length,
  };
}

interface Drawing {
  marks: Mark[];
  colours: Colours;
  labels?: string[];
  bars?: number;
}

function draw({ choice, points, shades }: Data, { types, total }: Table): Drawing {
  const cells = points.map((point) => point[2] ?? null);
  const counted = shades ? coloursFor(shades, types[choice.colour], { cells, total }) : PLAIN;
  const colours = choice.shape === "Points" ? counted : uncounted(counted);
  const place = (xOf: (point: Cell[], i: number) => number): Mark[] =>
    points.map((it, i) => ({ x: xOf(it, i), y: toNumber(it[1]), colour: colours.of(it[2]) }));
  if (choice.shape !== "Bars" && isNumeric(types[choice.x]))
    return { colours, marks: place(([x]) => toNumber(x)) };

  const texts = points.map(([x]) => cellText(x));
  const groups = [...(shades?.keys() ?? [null])];
  const pairs = new Set(texts.map((text, i) => JSON.stringify([text, cells[i]])));
  if (choice.shape === "Bars" && (groups.length > MOST_BARS_IN_BAND || pairs.size < points.length))
    return { colours, labels: texts, marks: place((_, i) => i) };
  const bands = new Map([...new Set(texts)].map((text, i) => [text, i]));
  const bars = choice.shape === "Bars" && bands.size < points.length ? groups.length : 1;
  const shift = (cell: Cell = null): number =>
    bars > 1 ? (0.8 * (groups.indexOf(cell) - (bars - 1) / 2)) / bars : 0;
  return {
    colours,
    bars,
    labels: [...bands.keys()],
    marks: place(([x, , colour]) => (bands.get(cellText(x)) ?? 0) + shift(colour)),
  };
}

export function Chart({ table }: { table: Table }): VNode {
  const [choice, setChoice] = useState(() => guess(table));
  const choose = (change: Partial<Choice>): void => setChoice({ ...choice, ...change });
  const { value: data, problem } = useLoad(() => loadData(table, choice), [table, choice]);
  const { marks, colours, labels, bars } = useMemo(
    (): Drawing => (data ? draw(data, table) : { marks: [], colours: PLAIN }),
    [data],
  );
  const { shape, x, y } = data?.choice ?? choice;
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
        {data && data.rows < table.total && (
          <span class="muted">
            {y < 0 || !isHeld(table) ? "Only" : "A sample:"} {whole(data.rows)} of{" "}
            {whole(table.total)} rows
          </span>
        )}
      </div>
      <ProblemNote problem={problem} />
      <Plot
        shape={shape}
        marks={marks}
        bars={bars}
        x={{ title: columns[x] ?? "", extent: extentOf(marks.map(({ x }) => x)), labels }}
        y={{
          title: columns[y] ?? "rows",
          extent: extentOf(
            marks.map(({ y }) => y),
            shape === "Bars" ? [0, 0] : NO_EXTENT,
          ),
        }}
        describe={(i) =>
          (data?.points[i] ?? [])
            .slice(0, data?.shades ? 3 : 2)
            .map((cell) => shortened(cellText(cell), 40))
            .join(", ")
        }
      />
    </div>
  );
}
