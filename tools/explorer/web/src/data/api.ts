// The server's calls. ../../../routes.h describes them.
import { looksLikeQuery, statements } from "./sql";

/** Entities, NaN, the infinities and integers beyond 2^53 are strings. */
export type Cell = null | boolean | number | string;

export interface Table {
  columns: string[];
  types: string[];
  /** Perhaps fewer than `total`. */
  rows: Cell[][];
  total: number;
  /** Names the result for fetchRows, if the server has kept it. */
  kept: number;
  changed: number;
  warnings: string[];
  micros: number;
}

export interface Info {
  version: string;
  writable: boolean;
  keywords: string[];
  reserved: string[];
}

export interface Problem {
  code: string;
  message: string;
  hint?: string;
  /** The place in the SQL, in UTF-16 units. */
  from?: number;
  to?: number;
}

export class Failure extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export function problemOf(error: unknown): Problem {
  return error instanceof Failure ? error.problem : { code: "internal", message: String(error) };
}

interface ErrorReply {
  error: Problem & { line: number; offset: number; length: number };
}

function placed({ error }: ErrorReply, sql: string): Problem {
  if (error.line === 0) return error;
  const bytes = new TextEncoder().encode(sql);
  const units = (end: number): number => new TextDecoder().decode(bytes.subarray(0, end)).length;
  return { ...error, from: units(error.offset), to: units(error.offset + error.length) };
}

async function call<T extends object>(name: string, fields: object = {}, sql = ""): Promise<T> {
  const query = new URLSearchParams(Object.entries(fields).map(([key, v]) => [key, String(v)]));
  let reply: T | ErrorReply;
  try {
    const response = await fetch(`api/${name}?${query}`, { method: "POST", body: sql });
    reply = (await response.json()) as T | ErrorReply;
  } catch {
    throw new Failure({ code: "io", message: "the server does not answer" });
  }
  if ("error" in reply) throw new Failure(placed(reply, sql));
  return reply;
}

/** The most that one reply holds. */
export const MOST_ROWS = 20_000;

export const newName = (): string => crypto.randomUUID();
export const fetchInfo = (): Promise<Info> => call("info");
export const cancel = (job: string): Promise<object> => call("cancel", { job });

export interface RowChoice {
  from?: number;
  count?: number;
  /** Takes the rows evenly from the whole result. */
  spread?: boolean;
}

export async function fetchRows(table: Table, choice: RowChoice): Promise<Cell[][]> {
  return (await call<Table>("rows", { kept: table.kept, ...choice })).rows;
}

export interface RunOptions extends RowChoice {
  /** Keeps the result on the server, if the reply cannot hold it all. */
  keep?: boolean;
  /** A name to cancel it by. */
  job?: string;
}

export interface World {
  readonly writable: boolean;
  /** For the explorer's own queries. */
  read(sql: string, options?: RunOptions): Promise<Table>;
  /** For statements that may write. */
  run(sql: string, options?: RunOptions): Promise<Table>;
}

/** The world being explored. Queries read a snapshot, so they never hold up its owner. */
export class HostWorld implements World {
  constructor(readonly writable: boolean) {}

  read(sql: string, options?: RunOptions): Promise<Table> {
    return call("read", options, sql);
  }

  async run(sql: string, options?: RunOptions): Promise<Table> {
    if (statements(sql).every(({ text }) => looksLikeQuery(text))) {
      try {
        return await this.read(sql, options);
      } catch (error) {
        if (!this.writable || problemOf(error).code !== "not_allowed") throw error;
      }
    }
    return call("write", options, sql);
  }
}

/** A world of this page's own. */
export class ScratchWorld implements World {
  readonly writable = true;
  private readonly world = newName();

  /** Makes it empty, or a copy of the host's. */
  async open(start: "empty" | "copy"): Promise<void> {
    await call("open", { world: this.world, copy: start === "copy" });
  }

  async close(): Promise<void> {
    await call("close", { world: this.world }).catch(() => undefined);
  }

  read(sql: string, options?: RunOptions): Promise<Table> {
    return this.run(sql, options);
  }

  run(sql: string, options?: RunOptions): Promise<Table> {
    return call("scratch", { world: this.world, ...options }, sql);
  }
}

/** The rows of a query whose columns are the keys of T. */
export async function records<T>(world: World, sql: string, options?: RunOptions): Promise<T[]> {
  const { columns, rows } = await world.read(sql, options);
  return rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])) as T);
}
