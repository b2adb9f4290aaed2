// All that a world knows about one entity.
import type { Table, World } from "./api";
import type { Catalog, Component } from "./catalog";
import { quote } from "./sql";

const MOST_COLUMNS = 1000;
export const MOST_LINKS = 25;

export async function componentsOf(
  world: World,
  catalog: Catalog,
  entity: string,
): Promise<Component[]> {
  const all = catalog.components.filter(({ kind }) => kind === "component");
  const found: Component[] = [];
  for (let from = 0; from < all.length; from += MOST_COLUMNS) {
    const some = all.slice(from, from + MOST_COLUMNS);
    const { rows } = await world.read(
      `SELECT ${some.map(({ name }) => `${entity} HAS ${quote(name)}`).join()}`,
    );
    found.push(...some.filter((_, i) => rows[0]?.[i] === true));
  }
  return found;
}

export interface Part {
  title: string;
  table: Table;
}

export interface EntityFacts {
  entity: string;
  alive: boolean;
  /** The first column of each is the entity. */
  components: Part[];
  /** The first column of each is the other end. */
  links: Part[];
}

function linkQueries(
  { name, kind, fields }: Component,
  entity: string,
): [title: string, sql: string][] {
  const where = (field: string): string => `FROM ${quote(name)} WHERE ${quote(field)} = ${entity}`;
  if (kind === "singleton") return [];
  if (kind === "component") {
    return fields
      .filter(({ type }) => type === "ENTITY")
      .map((field) => [`${name}.${field.name} of`, `SELECT entity ${where(field.name)}`]);
  }
  const own = fields
    .slice(2)
    .map((field) => `, ${quote(field.name)}`)
    .join("");
  return [
    [`${name} to`, `SELECT target${own} ${where("source")}`],
    [`${name} from`, `SELECT source${own} ${where("target")}`],
  ];
}

export async function loadEntity(
  world: World,
  catalog: Catalog,
  entity: string,
): Promise<EntityFacts> {
  const alive = (await world.read(`SELECT alive(${entity})`)).rows[0]?.[0] === true;
  const facts: EntityFacts = { entity, alive, components: [], links: [] };
  for (const { name } of await componentsOf(world, catalog, entity)) {
    const table = await world.read(`SELECT entity, * FROM ${quote(name)} WHERE entity = ${entity}`);
    facts.components.push({ title: name, table });
  }
  for (const [title, sql] of catalog.components.flatMap((it) => linkQueries(it, entity))) {
    const table = await world.read(sql, { count: MOST_LINKS });
    if (table.total > 0) facts.links.push({ title, table });
  }
  return facts;
}
