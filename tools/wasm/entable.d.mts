/** An entity is passed as text, such as "#12v3". An integer is an INT if it fits. */
export type Parameter = null | undefined | boolean | number | bigint | string | Uint8Array;
export type Parameters = readonly Parameter[] | Readonly<Record<string, Parameter>>;

/**
 * As in the pipe protocol: entities, BLOBs, NaN and the infinities are strings. A BIGINT is a number
 * where that is exact, and else a bigint.
 */
export type Cell = null | boolean | number | bigint | string;

export interface Result {
  columns: string[];
  types: string[];
  rows: Cell[][];
  changed: number;
  warnings: string[];
}

export interface Column {
  name: string;
  type: string;
  /** A copy. BOOL is a Uint8Array, and ENTITY a BigUint64Array with the slot in the upper half. */
  values:
    | Uint8Array
    | Int32Array
    | BigInt64Array
    | BigUint64Array
    | Float32Array
    | Float64Array
    | string[]
    | Uint8Array[];
  /** 1 for each NULL, whose value means nothing; null if there is none. */
  nulls: Uint8Array | null;
}

export interface Options {
  /** Only load and apply then change the world. */
  readOnly?: boolean;
  /** Limits that SQL cannot loosen. */
  memoryLimit?: number;
  timeoutMs?: number;
}

export class EntableError extends Error {
  /** Stable, such as "unknown_name". */
  readonly code: string;
  readonly hint: string;
  /** These count from 1, and are 0 if there is no place in the SQL. */
  readonly line: number;
  readonly column: number;
}

export interface World {
  /** Runs one or more statements, and gives the last one's result. */
  query(sql: string, parameters?: Parameters): Result;
  /** The same, a column at a time. */
  columns(sql: string, parameters?: Parameters): Column[];

  save(): Uint8Array;
  /** Takes a saved world or a recording, and gives its warnings. */
  load(bytes: Uint8Array | ArrayBuffer): string[];
  fork(): World;
  /** A read-only fork. */
  snapshot(): World;
  /** The patch that turns `earlier` into this world. */
  diff(earlier: World): Uint8Array;
  apply(patch: Uint8Array | ArrayBuffer): string[];
  checksum(): bigint;

  /** SQL's files are in memory, and a world shares them with its forks. */
  writeFile(name: string, content: Uint8Array | ArrayBuffer | string): void;
  readFile(name: string): Uint8Array;

  /** Frees it now, and not when it is collected. */
  close(): void;
}

/** Makes an empty world. */
export function connect(options?: Options): Promise<World>;
