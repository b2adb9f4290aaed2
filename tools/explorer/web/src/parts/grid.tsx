// A result of any length. Only the rows in sight are drawn, and only they are fetched.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { fetchRows, type Cell, type Table } from "../data/api";
import { cellText, counted, isNumeric, sum, whole } from "../data/format";
import { useLoad, useSize } from "../hooks";
import { CellValue, ProblemNote } from "./widgets";

/** How many rows to ask for with a result that a Grid will show. */
export const FIRST_ROWS = 200;

const ROW_HEIGHT = 30; // as in parts.css
const TALLEST = 8_000_000; // browsers cannot scroll much further
const MOST_COLUMNS = 256;

function columnWidths({ columns, types, rows }: Table): number[] {
  return columns.slice(0, MOST_COLUMNS).map((name, i) => {
    const lengths = rows.slice(0, FIRST_ROWS).map((row) => cellText(row[i]).length);
    const heading = name.length + (types[i]?.length ?? 0);
    return 36 + 7.9 * Math.min(60, Math.max(8, heading, ...lengths));
  });
}

async function fetchWindow(table: Table, from: number, end: number): Promise<Cell[][]> {
  const rows: Cell[][] = [];
  while (from + rows.length < end) {
    rows.push(...(await fetchRows(table, { from: from + rows.length, count: FIRST_ROWS })));
  }
  return rows;
}

export function Grid({ table }: { table: Table }): VNode {
  const [ref, , height] = useSize<HTMLDivElement>();
  const [scrolled, setScrolled] = useState(0);
  const widths = useMemo(() => columnWidths(table), [table]);
  const total = table.kept ? table.total : table.rows.length;
  const visible = Math.min(total, Math.max(1, Math.floor(height / ROW_HEIGHT) - 1));
  const first = Math.round(scrolled * (total - visible));

  const from = Math.max(0, first - (first % 50) - 50);
  const end = Math.min(total, from + visible + 150);
  const missing = first + visible > table.rows.length;
  const { value: fetched, problem } = useLoad(
    async () => (missing ? { table, from, rows: await fetchWindow(table, from, end) } : undefined),
    [table, from, end, missing],
    { delay: 15 },
  );
  const rowAt = (i: number): Cell[] | undefined =>
    table.rows[i] ?? (fetched?.table === table ? fetched.rows[i - fetched.from] : undefined);

  const gutter = 26 + 7.5 * whole(total).length;
  const align = (i: number): string => (isNumeric(table.types[i]) ? "number" : "");
  const hidden = table.columns.length - widths.length;
  return (
    <>
      <div
        class="grid"
        ref={ref}
        tabIndex={0}
        onScroll={({ currentTarget: box }) =>
          setScrolled(
            Math.min(1, Math.max(0, box.scrollTop / (box.scrollHeight - box.clientHeight) || 0)),
          )
        }
      >
        <div
          style={{
            height: Math.min(TALLEST, (total + 1) * ROW_HEIGHT),
            minWidth: gutter + sum(widths),
          }}
        >
          <table aria-rowcount={total + 1}>
            <thead>
              <tr>
                <th style={{ width: gutter }} />
                {widths.map((width, i) => (
                  <th class={align(i)} style={{ width }}>
                    {table.columns[i]} <small>{table.types[i]}</small>
                  </th>
                ))}
                <th />
              </tr>
            </thead>
            <tbody>
              {Array.from({ length: visible }, (_, offset) => {
                const row = rowAt(first + offset);
                return (
                  <tr>
                    <th class="number">{whole(first + offset + 1)}</th>
                    {widths.map((_, i) => (
                      <td class={align(i)}>
                        {row && <CellValue cell={row[i]} type={table.types[i]} />}
                      </td>
                    ))}
                    <td />
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
      </div>
      {hidden > 0 && <div class="note">{counted(hidden, "more column")} not shown</div>}
      <ProblemNote problem={problem} />
    </>
  );
}
