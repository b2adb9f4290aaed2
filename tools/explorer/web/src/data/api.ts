// The engine's calls. ../../../calls/routes.h describes them.

/** Entities, NaN, the infinities and integers beyond 2^53 are strings. */
export type Cell = null | boolean | number | string;

export interface PlanLine {
  kind: "step" | "detail" | "summary";
  depth: number;
  /** Of the operation. The text goes on from it. */
  name: string;
  text: string;
  /** These four are there if it was measured. */
  starts?: number;
  rows?: number;
  examined?: number;
  micros?: number;
}

export interface Table {
  columns: string[];
  types: string[];
  /** Perhaps fewer than `total`. */
  rows: Cell[][];
  total: number;
  /** Names the whole result, if the engine has kept it. */
  kept: number;
  /** The visit to the page in which it came. */
  visit: string;
  changed: number;
  warnings: string[];
  micros: number;
  /** Empty unless it is an EXPLAIN's. */
  plan: PlanLine[];
}

export interface Info {
  version: string;
  writable: boolean;
  keywords: string[];
  reserved: string[];
  /** The tables of sys. */
  catalogue: string[];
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

export type Body = string | Uint8Array;

/** The way to the engine: the server, or the playground's worker. */
export interface Transport {
  /** Gives parsed JSON, or a file. */
  send(name: string, fields: Record<string, string>, body: Body): Promise<object | Blob>;
  cancel(job: string): void;
}

let transport: Transport;

export function connect(chosen: Transport): void {
  transport = chosen;
}

export const newName = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

const VISIT = newName();

/** Counts in bytes. */
export interface Span {
  offset: number;
  length: number;
}

export type RawProblem = Problem & Span & { line: number };

export function spansOf(sql: string): (span: Span) => { from: number; to: number; text: string } {
  const bytes = new TextEncoder().encode(sql);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let [known, units] = [0, 0];
  return ({ offset, length }) => {
    if (offset < known) [known, units] = [0, 0];
    units += decoder.decode(bytes.subarray(known, offset)).length;
    known = offset;
    const text = decoder.decode(bytes.subarray(offset, offset + length));
    return { from: units, to: units + text.length, text };
  };
}

export function placed(error: RawProblem, body: Body): Problem {
  if (error.line === 0 || typeof body !== "string") return error;
  const { from, to } = spansOf(body)(error);
  return { ...error, from, to };
}

export async function call<T extends object>(
  name: string,
  fields: object = {},
  body: Body = "",
): Promise<T> {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const texts = Object.fromEntries(given.map(([key, value]) => [key, String(value)]));
  const reply = await transport.send(name, texts, body);
  if ("error" in reply) throw new Failure(placed(reply.error as RawProblem, body));
  return Object.assign(reply, { visit: VISIT }) as T;
}

/** The most that one reply holds. */
export const MOST_ROWS = 20_000;

const cancelled = new Set<string>();

export const isCancelled = (job = ""): boolean => cancelled.has(job);

export function cancel(job: string): void {
  cancelled.add(job);
  transport.cancel(job);
}

export interface RowChoice {
  from?: number;
  count?: number;
  /** Takes the rows evenly from the whole result. */
  spread?: boolean;
}

/** Whether the calls below can be made for it. */
export const isHeld = (table: Table): boolean => table.kept > 0 && table.visit === VISIT;

export async function fetchRows(table: Table, choice: RowChoice): Promise<Cell[][]> {
  return (await call<Table>("rows", { kept: table.kept, ...choice })).rows;
}

/** How many rows have each value. */
export type Tally = Map<Cell, number>;

export async function fetchTally(table: Table, column: number): Promise<Tally> {
  const { values, counts } = await call<{ values: Cell[]; counts: number[] }>("counts", {
    kept: table.kept,
    column,
  });
  return new Map(values.map((value, i) => [value, counts[i] ?? 0]));
}

export function tally(cells: (Cell | undefined)[]): Tally {
  const counts: Tally = new Map();
  for (const cell of cells) counts.set(cell ?? null, (counts.get(cell ?? null) ?? 0) + 1);
  return counts;
}
