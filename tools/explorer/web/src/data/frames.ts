// What the World view plots: two fields and a colour, now or at an earlier tick.
import { MOST_ROWS, type Table, type World } from "./api";
import { currentTick, type Catalog, type Field } from "./catalog";
import { isNumeric } from "./format";
import { braces, quote } from "./sql";

/** A field, or without a name whether the entity has the component. */
export type Shade = Pick<Field, "component"> & Partial<Field>;

export interface Mapping {
  x: Field;
  y: Field;
  shade?: Shade;
}

export interface Frame {
  /** Its columns are the entity, x, y and the shade. */
  table: Table;
  tick: number;
  latest: number;
  /** The first tick that the history holds. */
  earliest?: number;
}

export const labelOf = ({ component, name }: Shade): string =>
  name ? `${component}.${name}` : `has ${component}`;

export function plottable({ components }: Catalog): { numbers: Field[]; shades: Shade[] } {
  const plain = components.filter(({ kind }) => kind === "component");
  const fields = plain.flatMap((component) => component.fields);
  return {
    numbers: fields.filter(({ type }) => isNumeric(type)),
    shades: [
      ...fields.filter(({ type }) => type !== "OBJECT"),
      ...plain.map(({ name }) => ({ component: name })),
    ],
  };
}

function frameSql({ x, y, shade }: Mapping, tick?: number): string {
  const past = tick === undefined ? "" : ` AS OF TICK ${tick}`;
  const column = ({ component, name = "" }: Shade): string => `${quote(component)}.${quote(name)}`;
  const terms = [...new Set([x.component, y.component])].map(quote);
  const columns = ["entity", column(x), column(y)];
  if (shade?.name) {
    if (!terms.includes(quote(shade.component))) terms.push(`OPTIONAL ${quote(shade.component)}`);
    columns.push(column(shade));
  } else if (shade) {
    // HAS would read the present.
    columns.push(`entity IN (SELECT entity FROM ${quote(shade.component)}${past})`);
  }
  return `SELECT ${columns.join()} FROM ${braces(terms)}${past}`;
}

async function earliestTick(world: World): Promise<number | undefined> {
  const { rows } = await world.read("SELECT min(tick) FROM sys.snapshots WHERE name IS NULL");
  return (rows[0]?.[0] as number | null) ?? undefined;
}

/** Without a tick, the present. One that the history has dropped gives its earliest. */
export async function loadFrame(world: World, mapping: Mapping, wanted?: number): Promise<Frame> {
  const [latest, earliest] = await Promise.all([currentTick(world), earliestTick(world)]);
  const tick = Math.min(latest, Math.max(wanted ?? latest, earliest ?? latest));
  const sql = frameSql(mapping, tick < latest ? tick : undefined);
  return {
    table: await world.read(sql, { count: MOST_ROWS, spread: true }),
    tick,
    latest,
    earliest,
  };
}
