// A world's schema, archetypes and systems, read from its sys tables.
import { records, rowsAs, type World } from "./world";

export interface Field {
  component: string;
  name: string;
  type: string;
  /** Whether a component cannot be added without it. */
  required: boolean;
  /** Of an enum, in order. */
  labels?: string[];
}

export interface Member {
  name: string;
  /** Only for a link. */
  target: string | null;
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
  /** When it was read, by performance.now(). */
  time: number;
  /** Differs whenever the components, fields or systems do. */
  schema: string;
}

export async function loadComponents(world: World): Promise<Map<string, Component>> {
  const [components, fields, labels] = await Promise.all([
    records<Component>(world, "SELECT name, kind, storage, entities FROM sys.components"),
    records<Field>(
      world,
      "SELECT component, name, type, not_null AND default_value IS NULL AS required FROM sys.fields",
    ),
    records<{ type: string; label: string }>(world, "SELECT type, label FROM sys.labels"),
  ]);
  const enums = grouped(labels, ({ type }) => type);
  const byName = new Map<string, Component>(
    components.map((it) => [it.name, { ...it, fields: [] }]),
  );
  for (const field of fields) {
    const labels = enums.get(field.type)?.map(({ label }) => label);
    byName.get(field.component)?.fields.push({ ...field, labels });
  }
  return byName;
}

export function grouped<T, Key>(items: T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

async function loadGraph(world: World): Promise<Pick<Catalog, "archetypes" | "edges">> {
  const [archetypes, members, edges] = await Promise.all([
    records<Archetype>(world, "SELECT * FROM sys.archetypes ORDER BY entities DESC, id"),
    world.ask("members").then(rowsAs<Member & { archetype: number }>),
    records<{ source: number; target: number }>(
      world,
      `SELECT source, target FROM sys.edges WHERE change = 'add' AND source <> target
       UNION SELECT target, source FROM sys.edges WHERE change = 'remove' AND source <> target`,
    ),
  ]);
  const membersOf = grouped(members, ({ archetype }) => archetype);
  const added = (source: number, target: number): string[] =>
    (membersOf.get(target) ?? [])
      .filter(
        (it) =>
          !membersOf.get(source)?.some((had) => had.name === it.name && had.target === it.target),
      )
      .map(({ name }) => name);
  return {
    archetypes: archetypes
      .map((row) => ({ ...row, members: membersOf.get(row.id) ?? [] }))
      .filter(({ members, entities }) => members.length > 0 || entities > 0),
    edges: edges.map((edge) => ({ ...edge, added: added(edge.source, edge.target) })),
  };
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

async function currentTick(world: World): Promise<number> {
  return Number((await world.read("SELECT current_tick()")).rows[0]?.[0]);
}

export async function loadCatalog(world: World): Promise<Catalog> {
  const time = performance.now();
  const [byName, graph, systems, functions, tick] = await Promise.all([
    loadComponents(world),
    loadGraph(world),
    loadSystems(world),
    world.read("SELECT DISTINCT name FROM sys.functions"),
    currentTick(world),
  ]);
  const components = [...byName.values()];
  return {
    components,
    byName,
    ...graph,
    systems,
    functions: functions.rows.map(([name]) => String(name)),
    tick,
    time,
    schema: JSON.stringify([
      components.map(({ name, fields }) => [name, fields]),
      systems.map(({ sql }) => sql),
    ]),
  };
}
