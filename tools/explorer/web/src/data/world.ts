// A world to ask: the one being explored, a tick of its past, or one of this page's own.
import {
  call,
  Failure,
  isCancelled,
  newName,
  placed,
  spansOf,
  type Problem,
  type RawProblem,
  type RowChoice,
  type Span,
  type Table,
} from "./api";
import { whole } from "./format";

export interface RunOptions extends RowChoice {
  /** Keeps the result in the engine if the reply cannot hold it all; `hold` keeps any. */
  keep?: boolean;
  hold?: boolean;
  /** A name to cancel it by. */
  job?: string;
}

export interface Outcome {
  statement: number;
  text: string;
  rows?: number;
  changed: number;
  micros: number;
}

export interface Progress {
  statement: number;
  done: number;
  ticks: number;
}

/** The table is the last statement's, and is empty after a failure. */
export interface Run extends Table {
  statements: number;
  /** Of the last statements that ran. */
  outcomes: Outcome[];
  failure?: Problem;
}

interface Slice extends Run {
  failure?: RawProblem;
  rest?: Progress;
}

export interface Statement {
  text: string;
  from: number;
  asks: boolean;
  ticks: boolean;
}

const MOST_OUTCOMES = 200;

function joined(before: Slice, slice: Slice): Slice {
  const outcomes = [...before.outcomes];
  for (const outcome of slice.outcomes) {
    const begun = outcomes.at(-1)?.statement === outcome.statement ? outcomes.pop() : undefined;
    outcomes.push({
      ...outcome,
      changed: outcome.changed + (begun?.changed ?? 0),
      micros: outcome.micros + (begun?.micros ?? 0),
    });
  }
  return {
    ...slice,
    outcomes: outcomes.slice(-MOST_OUTCOMES),
    changed: outcomes.at(-1)?.changed ?? 0,
    micros: before.micros + slice.micros,
    warnings: [...new Set([...before.warnings, ...slice.warnings])],
  };
}

export class World {
  constructor(
    readonly writable: boolean,
    protected readonly place: { world?: string; tick?: number } = {},
  ) {}

  /** Any call whose reply is a table. */
  ask(name: string, sql = "", fields: object = {}): Promise<Table> {
    return call(name, { ...this.place, ...fields }, sql);
  }

  /** For the explorer's own queries. They read a snapshot, so they never hold up its owner. */
  read(sql: string, options?: RunOptions): Promise<Table> {
    return this.ask("read", sql, options);
  }

  /** For any script. It throws only if nothing ran. */
  async run(sql: string, options: RunOptions = {}, tell?: (at: Progress) => void): Promise<Run> {
    const slice = (from?: Progress): Promise<Slice> =>
      call("run", { ...this.place, ...options, ...from }, sql);
    let run = await slice();
    while (run.rest && !isCancelled(options.job)) {
      tell?.(run.rest);
      run = joined(run, await slice(run.rest));
    }
    if (run.failure) return { ...run, failure: placed(run.failure, sql) };
    if (!run.rest) return run;
    const message = `the statement was cancelled after ${whole(run.rest.done)} ticks`;
    return { ...run, failure: { code: "cancelled", message } };
  }

  /** The same, but any failure is thrown. */
  async write(sql: string, options?: RunOptions): Promise<Run> {
    const run = await this.run(sql, options);
    if (run.failure) throw new Failure(run.failure);
    return run;
  }
}

export interface Ticks {
  tick: number;
  /** Of those that can be gone back to. */
  earliest: number;
  latest: number;
}

/** A world of this page's own. */
export class ScratchWorld extends World {
  constructor() {
    super(true, { world: newName() });
  }

  async openEmpty(): Promise<void> {
    await call("open", this.place);
  }

  /** Of the explored world: its present, or the kept tick that is nearest to `tick`. */
  openCopy(tick?: number): Promise<Ticks> {
    return call("open", { ...this.place, copy: true, tick });
  }

  async close(): Promise<void> {
    await call("close", this.place).catch(() => undefined);
  }
}

export function rowsAs<T>({ columns, rows }: Table): T[] {
  return rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])) as T);
}

/** The rows of a query whose columns are the keys of T. */
export async function records<T>(world: World, sql: string, options?: RunOptions): Promise<T[]> {
  return rowsAs(await world.read(sql, options));
}

export async function outline(sql: string): Promise<Statement[]> {
  const { statements } = await call<{ statements: (Statement & Span)[] }>("outline", {}, sql);
  const spanOf = spansOf(sql);
  return statements.map((statement) => ({ ...statement, ...spanOf(statement) }));
}
