// A result of any length. Only the rows in sight are drawn, and only they are fetched.
import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { fetchRows, isHeld, type Cell, type Table } from "../data/api";
import { cellText, counted, isNumeric, sum, whole } from "../data/format";
import { useLoad, useSize } from "../hooks";
import { FIRST_ROWS } from "../state/page";
import { CellValue, Icon, ProblemNote } from "./widgets";

const ROW_HEIGHT = 30; // as in parts.css
const TALLEST = 8_000_000; // browsers cannot scroll much further
const MOST_COLUMNS = 256;

/** Widens the columns to hold these rows too. */
function widen(widths: number[], { columns, types }: Table, rows: Cell[][]): void {
  columns.slice(0, MOST_COLUMNS).forEach((name, i) => {
    const lengths = rows.map((row) => cellText(row[i]).length);
    const heading = name.length + (types[i]?.length ?? 0);
    const width = 36 + 7.9 * Math.min(60, Math.max(8, heading, ...lengths));
    widths[i] = Math.max(widths[i] ?? 0, width);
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
  const [top, setTop] = useState(0);
  const [opened, open] = useState<{ title: string; text: string }>();
  const keyed = useRef<number>();
  const widths = useMemo((): number[] => {
    const first: number[] = [];
    widen(first, table, table.rows.slice(0, FIRST_ROWS));
    return first;
  }, [table]);
  const total = isHeld(table) ? table.total : table.rows.length;
  const visible = Math.min(total, Math.max(1, Math.floor(height / ROW_HEIGHT) - 1));
  const last = total - visible;
  const first = Math.min(top, last);

  // In a long result a pixel of scrolling is many rows, so the keys count rows themselves.
  const onKeyDown = (event: KeyboardEvent): void => {
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: visible, PageUp: -visible };
    const rows = { ...moves, End: total, Home: -total }[event.key];
    const box = ref.current;
    if (rows === undefined || !box || last === 0) return;
    event.preventDefault();
    const next = Math.max(0, Math.min(last, first + rows));
    box.scrollTop = (next / last) * (box.scrollHeight - box.clientHeight);
    keyed.current = box.scrollTop;
    setTop(next);
  };
  const onScroll = (): void => {
    const box = ref.current;
    if (!box || box.scrollTop === keyed.current) return;
    keyed.current = undefined;
    const share = box.scrollTop / (box.scrollHeight - box.clientHeight) || 0;
    setTop(Math.round(Math.min(1, Math.max(0, share)) * last));
  };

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

  const shown = Array.from({ length: visible }, (_, offset) => rowAt(first + offset));
  widen(
    widths,
    table,
    shown.filter((row) => row !== undefined),
  );

  const gutter = 26 + 7.5 * whole(total).length;
  const align = (i: number): string => (isNumeric(table.types[i]) ? "number" : "");
  const hidden = table.columns.length - widths.length;
  return (
    <>
      <div class="grid" ref={ref} tabIndex={0} onScroll={onScroll} onKeyDown={onKeyDown}>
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
              {shown.map((row, offset) => {
                const read = (i: number): void => {
                  const title = `${table.columns[i]}, row ${whole(first + offset + 1)}`;
                  const text = cellText(row?.[i]);
                  open(text.length > 40 || text.includes("\n") ? { title, text } : undefined);
                };
                return (
                  <tr>
                    <th class="number">{whole(first + offset + 1)}</th>
                    {widths.map((_, i) => (
                      <td class={align(i)} onClick={() => read(i)}>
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
      {opened && (
        <div class="note cell">
          <b>{opened.title}</b>
          <button class="quiet" aria-label="Close the value" onClick={() => open(undefined)}>
            <Icon name="close" />
          </button>
          <pre>{opened.text}</pre>
        </div>
      )}
      {total < table.total && (
        <div class="note">
          The first {whole(total)} of {counted(table.total, "row")}. Run it again for the rest.
        </div>
      )}
      {hidden > 0 && <div class="note">{counted(hidden, "more column")} not shown</div>}
      <ProblemNote problem={problem} />
    </>
  );
}
