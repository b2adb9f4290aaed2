// A few entities, read twice: a component at a time, and an archetype at a time.
import type { Table, World } from "./api";
import type { Catalog } from "./catalog";
import { componentsOf } from "./entity";
import { tablePattern } from "./patterns";
import { braces, quote } from "./sql";

const ARCHETYPES = 3;
const ROWS_EACH = 3;

export interface SampleTable {
  names: string[];
  sparse: boolean;
  /** The first column is the entity. */
  table: Table;
}

export interface Sample {
  /** By entity. */
  componentsOf: Map<string, string[]>;
  normalised: SampleTable[];
  stored: SampleTable[];
}

export async function pickEntities(world: World, catalog: Catalog): Promise<string[]> {
  const picked = new Set<string>();
  for (const { members } of catalog.archetypes.slice(0, ARCHETYPES)) {
    const { rows } = await world.read(
      `SELECT entity FROM ${tablePattern(members, catalog)} LIMIT ${ROWS_EACH}`,
    );
    for (const [entity] of rows) picked.add(String(entity));
  }
  return [...picked];
}

/** `before` keeps its tables and their order, so that only the rows move. */
export async function loadSample(
  world: World,
  catalog: Catalog,
  entities: string[],
  before?: Sample,
): Promise<Sample> {
  const isSparse = (name: string): boolean => catalog.byName.get(name)?.storage === "sparse";
  const read = async (names: string[], only: boolean): Promise<SampleTable> => {
    const pattern = `${only ? "ONLY " : ""}${braces(names.map(quote))}`;
    const table = await world.read(
      `SELECT entity, * FROM ${pattern} WHERE entity IN (${entities.join()})`,
    );
    return { names, sparse: names.some(isSparse), table };
  };
  const distinct = (earlier: SampleTable[] | undefined, sets: string[][]): string[][] => {
    const all = [...(earlier ?? []).map(({ names }) => names), ...sets];
    return [...new Map(all.map((names) => [JSON.stringify(names), names])).values()];
  };

  const sample: Sample = { componentsOf: new Map(), normalised: [], stored: [] };
  for (const entity of entities) {
    sample.componentsOf.set(
      entity,
      (await componentsOf(world, catalog, entity)).map(({ name }) => name),
    );
  }
  const sets = [...sample.componentsOf.values()];
  for (const names of distinct(
    before?.normalised,
    sets.flat().map((name) => [name]),
  )) {
    sample.normalised.push(await read(names, false));
  }
  const archetypes = sets.map((names) => names.filter((name) => !isSparse(name)));
  const sparseSets = sets
    .flat()
    .filter(isSparse)
    .map((name) => [name]);
  for (const names of distinct(before?.stored, [...archetypes, ...sparseSets])) {
    sample.stored.push(await read(names, !names.some(isSparse)));
  }
  return sample;
}
