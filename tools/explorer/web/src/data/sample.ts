// A few entities, read twice: a component at a time, and an archetype at a time.
import type { Table } from "./api";
import { loadCatalog, type Catalog } from "./catalog";
import { locate, type Location } from "./entity";
import { tablePattern } from "./matches";
import { braces, quote } from "./sql";
import type { World } from "./world";

const ARCHETYPES = 3;
const ROWS_EACH = 3;

export interface SampleTable {
  title: string;
  kind: "component" | "archetype" | "sparse set";
  /** The first column is the entity. */
  table: Table;
}

export interface Sample {
  catalog: Catalog;
  locations: Map<string, Location>;
  normalised: SampleTable[];
  stored: SampleTable[];
}

async function pickEntities(world: World, catalog: Catalog): Promise<string[]> {
  const picked = new Set<string>();
  for (const { members } of catalog.archetypes.slice(0, ARCHETYPES)) {
    const { rows } = await world.read(
      `SELECT entity FROM ${tablePattern(members, catalog)} LIMIT ${ROWS_EACH}`,
    );
    for (const [entity] of rows) picked.add(String(entity));
  }
  return [...picked];
}

/** `before` gives the entities, and keeps its tables and their order, so that only the rows move. */
export async function loadSample(world: World, before?: Sample): Promise<Sample> {
  const catalog = await loadCatalog(world);
  const entities = before ? [...before.locations.keys()] : await pickEntities(world, catalog);
  const locations = await locate(world, entities);
  const read = (pattern: string, ids: string[]): Promise<Table> =>
    world.read(`SELECT entity, * FROM ${pattern} WHERE entity IN (${["NULL", ...ids].join()})`);
  const tableOf = async (name: string, kind: SampleTable["kind"]): Promise<SampleTable> => ({
    title: name,
    kind,
    table: await read(quote(name), entities),
  });
  const titles = (kind: SampleTable["kind"], now: string[]): Set<string> => {
    const earlier = [...(before?.normalised ?? []), ...(before?.stored ?? [])];
    return new Set([...earlier.filter((it) => it.kind === kind).map((it) => it.title), ...now]);
  };

  const sample: Sample = { catalog, locations, normalised: [], stored: [] };
  const places = [...locations.values()];
  const names = places.flatMap(({ components }) => components);
  for (const name of titles("component", names)) {
    sample.normalised.push(await tableOf(name, "component"));
  }
  const homes = places.flatMap(
    ({ archetype }) => catalog.archetypes.find(({ id }) => id === archetype)?.components ?? [],
  );
  for (const title of titles("archetype", homes)) {
    const archetype = catalog.archetypes.find(({ components }) => components === title);
    const own = archetype?.members.filter(({ target }) => !target).map(({ name }) => quote(name));
    const ids = entities.filter((entity) => locations.get(entity)?.archetype === archetype?.id);
    sample.stored.push({ title, kind: "archetype", table: await read(braces(own ?? []), ids) });
  }
  const sparse = names.filter((name) => catalog.byName.get(name)?.storage === "sparse");
  for (const name of titles("sparse set", sparse)) {
    sample.stored.push(await tableOf(name, "sparse set"));
  }
  return sample;
}
