// A world's schema, archetypes and systems, read from its sys tables.
import { records, type World } from "./api";
import { parsePattern, type Member, type Pattern } from "./patterns";
import { scannedPatterns } from "./plan";
import { systemBody } from "./sql";

export interface Field {
  component: string;
  name: string;
  type: string;
}

export interface Component {
  name: string;
  kind: "component" | "relation" | "singleton";
  storage: "archetype" | "sparse" | null;
  entities: number;
  fields: Field[];
}

export interface Archetype {
  id: number;
  components: string;
  members: Member[];
  entities: number;
  bytes: number;
}

export interface System {
  name: string;
  enabled: boolean;
  reads: string;
  writes: string;
  /** null for one written in C++. */
  sql: string | null;
}

export interface Catalog {
  components: Component[];
  byName: Map<string, Component>;
  archetypes: Archetype[];
  edges: { source: number; target: number; added: string[] }[];
  systems: System[];
  functions: string[];
  tick: number;
  /** Differs whenever the components, fields or systems do. */
  schema: string;
}

async function loadComponents(world: World): Promise<Map<string, Component>> {
  const components = await records<Component>(
    world,
    "SELECT name, kind, storage, entities FROM sys.components",
  );
  const byName = new Map<string, Component>(
    components.map((it) => [it.name, { ...it, fields: [] }]),
  );
  for (const field of await records<Field>(world, "SELECT component, name, type FROM sys.fields")) {
    byName.get(field.component)?.fields.push(field);
  }
  return byName;
}

async function loadArchetypes(world: World): Promise<Archetype[]> {
  const rows = await records<Archetype>(
    world,
    "SELECT * FROM sys.archetypes ORDER BY entities DESC, id",
  );
  return rows
    .filter(({ components, entities }) => components !== "{}" || entities > 0)
    .map((row) => ({
      ...row,
      members: parsePattern(row.components).terms.flatMap((term) => term.choices),
    }));
}

async function loadEdges(world: World): Promise<Catalog["edges"]> {
  const rows = await records<{ source: number; target: number; components: string }>(
    world,
    `SELECT source, target, components FROM sys.edges WHERE change = 'add'
     UNION SELECT target, source, components FROM sys.edges WHERE change = 'remove'`,
  );
  return rows
    .filter(({ source, target }) => source !== target)
    .map(({ source, target, components }) => ({
      source,
      target,
      added: parsePattern(components).terms.flatMap(({ choices }) =>
        choices.map(({ name }) => name),
      ),
    }));
}

async function loadSystems(world: World): Promise<System[]> {
  try {
    return await records(
      world,
      `SELECT s.name, enabled, reads, writes, sql FROM sys.systems s
       LEFT JOIN sys.schema d ON d.name = s.name AND kind = 'system' ORDER BY position`,
    );
  } catch {
    // sys.systems plans them all, which a snapshot cannot do for one that reads a file.
    return records(
      world,
      `SELECT name, sql NOT LIKE '% DISABLE' AS enabled, '?' AS reads, '?' AS writes, sql
       FROM sys.schema WHERE kind = 'system'`,
    );
  }
}

export async function currentTick(world: World): Promise<number> {
  return Number((await world.read("SELECT current_tick()")).rows[0]?.[0]);
}

export async function loadCatalog(world: World): Promise<Catalog> {
  const [byName, archetypes, edges, systems, functions, tick] = await Promise.all([
    loadComponents(world),
    loadArchetypes(world),
    loadEdges(world),
    loadSystems(world),
    world.read("SELECT DISTINCT name FROM sys.functions"),
    currentTick(world),
  ]);
  const components = [...byName.values()];
  return {
    components,
    byName,
    archetypes,
    edges,
    systems,
    functions: functions.rows.map(([name]) => String(name)),
    tick,
    schema: JSON.stringify([
      components.map(({ name, fields }) => [name, fields]),
      systems.map(({ sql }) => sql),
    ]),
  };
}

/** What each system scans, by name. A system written in C++ shows nothing. */
export async function systemPatterns(
  world: World,
  systems: System[],
): Promise<[string, Pattern[]][]> {
  const found: [string, Pattern[]][] = [];
  for (const { name, sql } of systems) {
    const patterns: Pattern[] = [];
    for (const statement of systemBody(sql ?? "")) {
      patterns.push(...(await scannedPatterns(world, statement).catch(() => [])));
    }
    found.push([name, patterns]);
  }
  return found;
}
