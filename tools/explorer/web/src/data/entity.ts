// All that a world knows about one entity.
import type { Table } from "./api";
import { grouped, loadComponents, type Component } from "./catalog";
import { quote } from "./sql";
import { rowsAs, type World } from "./world";

export const FIRST_LINKS = 25;

export interface Location {
  archetype: number;
  components: string[];
}

/** Of those that are alive. */
export async function locate(world: World, entities: string[]): Promise<Map<string, Location>> {
  if (entities.length === 0) return new Map();
  const rows = rowsAs<{ entity: string; archetype: number; component: string | null }>(
    await world.ask("locate", `VALUES ${entities.map((entity) => `(${entity})`).join()}`),
  );
  return new Map(
    Array.from(
      grouped(rows, ({ entity }) => entity),
      ([entity, own]) => [
        entity,
        { archetype: own[0]?.archetype ?? 0, components: own.flatMap((it) => it.component ?? []) },
      ],
    ),
  );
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
  /** The first column of each is the other end. That of a singleton has no entity. */
  links: Part[];
}

function linkQueries(
  { name, kind, fields }: Component,
  entity: string,
): [title: string, sql: string][] {
  const where = (field: string): string => `FROM ${quote(name)} WHERE ${quote(field)} = ${entity}`;
  const own = fields.slice(kind === "relation" ? 2 : 0);
  const holder = { component: "entity", relation: "source, target", singleton: "'singleton'" }[
    kind
  ];
  const references = own
    .filter(({ type }) => type === "ENTITY")
    .map((it): [string, string] => [`${name}.${it.name} of`, `SELECT ${holder} ${where(it.name)}`]);
  if (kind !== "relation") return references;
  const values = own.map((field) => `, ${quote(field.name)}`).join("");
  return [
    [`${name} to`, `SELECT target${values} ${where("source")}`],
    [`${name} from`, `SELECT source${values} ${where("target")}`],
    ...references,
  ];
}

/** `wanted` has, by title, how many links to give of the kinds that are to have more. */
export async function loadEntity(
  world: World,
  entity: string,
  wanted: Record<string, number>,
): Promise<EntityFacts> {
  const location = (await locate(world, [entity])).get(entity);
  const facts: EntityFacts = { entity, alive: location !== undefined, components: [], links: [] };
  for (const name of location?.components ?? []) {
    const table = await world.read(`SELECT entity, * FROM ${quote(name)} WHERE entity = ${entity}`);
    facts.components.push({ title: name, table });
  }
  for (const component of (await loadComponents(world)).values()) {
    for (const [title, sql] of linkQueries(component, entity)) {
      const table = await world.read(sql, { count: wanted[title] ?? FIRST_LINKS });
      if (table.total > 0) facts.links.push({ title, table });
    }
  }
  return facts;
}
