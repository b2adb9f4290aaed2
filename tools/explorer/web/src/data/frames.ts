// What the World view plots: two fields and a colour.
import { MOST_ROWS, tally, type Table, type Tally } from "./api";
import type { Catalog, Component, Field } from "./catalog";
import { isNumeric, sum } from "./format";
import { braces, quote, textLiteral } from "./sql";
import type { World } from "./world";

/** A field, or which of some components an entity has. */
export type Shade = Field | { tags: string[] };

export interface Mapping {
  x: Field;
  y: Field;
  shade?: Shade;
}

export interface Picture {
  /** Its columns are the entity, x, y and the shade. It may be a sample. */
  table: Table;
  /** Of all the entities, for the commonest shades. */
  shades: Tally;
  mapping: Mapping;
}

const MOST_TAGS = 6;
const MOST_TALLIED = 100;

export const labelOf = ({ component, name }: Field): string => `${component}.${name}`;

export function numericFields({ components }: Catalog): Field[] {
  const plain = components.filter(({ kind }) => kind === "component");
  return plain.flatMap(({ fields }) => fields).filter(({ type }) => isNumeric(type));
}

export function likelyAxes(fields: Field[], { archetypes }: Catalog): [x?: Field, y?: Field] {
  const spread = ({ component }: Field): number =>
    archetypes.filter(({ members }) => members.some(({ name }) => name === component)).length;
  const xs = fields.filter(({ name }) => /(^|\.)(x|lon[^.]*)$/i.test(name));
  const [x = fields[0]] = xs.sort((a, b) => spread(b) - spread(a));
  const beside = fields.filter(({ component }) => component === x?.component);
  const y = beside.find(({ name }) => /(^|\.)(y|lat[^.]*)$/i.test(name));
  return [x, y ?? fields[fields.findIndex((field) => field === x) + 1] ?? x];
}

export interface ShadeChoices {
  fields: Field[];
  tags: string[];
  /** Of those, a few that only some of the entities have, and none has two of. */
  apart: string[];
  likely?: Shade;
}

/** What can tell the plotted entities apart. */
export function shadeChoices(catalog: Catalog, x: Field, y: Field): ShadeChoices {
  const isSparse = (name: string): boolean => catalog.byName.get(name)?.storage === "sparse";
  const holding = (names: string[]): Catalog["archetypes"] =>
    catalog.archetypes.filter(({ members }) =>
      names.every((name) => isSparse(name) || members.some((member) => member.name === name)),
    );
  const count = (name: string): number =>
    sum(holding([x.component, y.component, name]).map(({ entities }) => entities));
  const beside = catalog.components.filter(
    ({ kind, name }) => kind === "component" && holding([x.component, y.component, name]).length,
  );
  const fields = beside.flatMap((it) => it.fields).filter(({ type }) => type !== "OBJECT");
  const tags = beside.filter(({ name }) => name !== x.component && name !== y.component);
  const stored = tags.filter(({ name }) => !isSparse(name));
  const homes = holding([x.component, y.component]).length;
  const varying = stored.filter(
    ({ name }) => holding([x.component, y.component, name]).length < homes,
  );
  const common = fields.filter(
    (it) =>
      it !== x &&
      it !== y &&
      !isSparse(it.component) &&
      2 * count(it.component) > count(x.component),
  );
  const apart: string[] = [];
  const spread = ({ name }: Component): number => holding([name]).length;
  const narrowest = [...varying].sort(
    (a, b) => spread(a) - spread(b) || a.fields.length - b.fields.length,
  );
  for (const { name } of narrowest) {
    const overlaps = apart.some((other) => holding([name, other]).length > 0);
    if (!overlaps && apart.length < MOST_TAGS) apart.push(name);
  }
  const inOrder = tags.map(({ name }) => name).filter((name) => apart.includes(name));
  return {
    fields,
    tags: tags.map(({ name }) => name),
    apart: inOrder,
    likely:
      common.find(({ labels, name }) => labels ?? /^(team|kind|type|group|state)$/i.test(name)) ??
      (apart.length > 0 ? { tags: inOrder } : common.find(({ type }) => /^(INT|BOOL)$/.test(type))),
  };
}

function shadeSql(shade?: Shade): string {
  if (!shade) return "NULL";
  if (!("tags" in shade)) return `entity->${quote(shade.component)}.${quote(shade.name)}`;
  const names = shade.tags.map((tag) => `if(entity HAS ${quote(tag)}, ${textLiteral(tag)}, NULL)`);
  return `nullif(concat_ws(' + ', ${[...names, "NULL::TEXT"].join()}), '')`;
}

export async function loadPicture(world: World, mapping: Mapping): Promise<Picture> {
  const { x, y, shade } = mapping;
  const column = ({ component, name }: Field): string => `${quote(component)}.${quote(name)}`;
  const from = `FROM ${braces([...new Set([x.component, y.component])].map(quote))}`;
  const table = await world.read(
    `SELECT entity, ${column(x)}, ${column(y)}, ${shadeSql(shade)} ${from}`,
    { count: MOST_ROWS, spread: true },
  );
  if (table.rows.length === table.total) {
    return { table, mapping, shades: tally(table.rows.map((row) => row[3])) };
  }
  const { rows } = await world.read(
    `SELECT ${shadeSql(shade)}, count(*) ${from} GROUP BY 1 ORDER BY 2 DESC LIMIT ${MOST_TALLIED}`,
  );
  return { table, mapping, shades: new Map(rows.map(([cell = null, n]) => [cell, Number(n)])) };
}
