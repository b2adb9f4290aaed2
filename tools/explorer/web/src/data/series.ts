// A query's results at many ticks.
import type { Table } from "./api";
import { cellText, isNumeric, toNumber } from "./format";
import { ScratchWorld, World } from "./world";

/** By tick. */
export type Series = Map<number, Table>;

export const ROWS_A_TICK = 8;
const MOST_TICKS = 80;

/** At the ticks that are kept, or at evenly spaced ones of those. It throws if the present fails. */
export async function overTicks(sql: string, isWanted: () => boolean): Promise<Series> {
  const present = new ScratchWorld();
  const series: Series = new Map();
  try {
    const { earliest, latest } = await present.openCopy();
    series.set(latest, await present.read(sql, { count: ROWS_A_TICK }));
    const stride = Math.ceil((latest - earliest) / MOST_TICKS);
    for (let tick = earliest; tick < latest && isWanted(); tick += stride) {
      // The history may have dropped it by now, or the schema may have differed then.
      const table = await new World(false, { tick })
        .read(sql, { count: ROWS_A_TICK })
        .catch(() => undefined);
      if (table) series.set(tick, table);
    }
  } finally {
    void present.close();
  }
  return series;
}

export interface Reading {
  tick: number;
  line: string;
  value: number;
}

/** Each number is on a line named by its column, and in a table of labelled rows by its label too. */
export function readings(series: Series): Reading[] {
  return [...series].flatMap(([tick, { columns, types, rows }]) => {
    const isLabelled = !isNumeric(types[0]) || (rows.length > 1 && columns.length > 1);
    const numbers = types.flatMap((type, i) =>
      isNumeric(type) && (i > 0 || !isLabelled) ? i : [],
    );
    return rows.flatMap((row) =>
      numbers.map((i) => ({
        tick,
        line: [isLabelled && cellText(row[0]), (!isLabelled || numbers.length > 1) && columns[i]]
          .filter(Boolean)
          .join(" "),
        value: toNumber(row[i]),
      })),
    );
  });
}
