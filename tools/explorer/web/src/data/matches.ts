// What the engine says that patterns match, and the pattern of one archetype.
import { problemOf, type Problem } from "./api";
import type { Catalog, Member } from "./catalog";
import { braces, quote } from "./sql";
import { rowsAs, type World } from "./world";

export interface Preview {
  /** By archetype, how many of its entities match. */
  matches: Map<number, number>;
  problem?: Problem;
}

interface Match {
  system: string;
  archetype: number;
  entities: number;
}

const LONGEST_PREVIEWED = 200_000;
const SELECT = "SELECT entity, * FROM ";

/** A pattern alone stands for the query of its rows. */
export const asQuery = (sql: string): string =>
  /^\s*(ONLY\s*)?\{/i.test(sql) ? SELECT + sql : sql;

/** Moves the place of a problem in asQuery(sql) into `sql`. */
export function inTyped(problem: Problem, sql: string): Problem {
  const move = (offset: number): number => Math.max(0, offset + sql.length - asQuery(sql).length);
  const { from, to } = problem;
  return from === undefined || to === undefined
    ? problem
    : { ...problem, from: move(from), to: move(to) };
}

/** Plans a script without running it. */
export async function preview(world: World, sql: string): Promise<Preview> {
  if (sql.length > LONGEST_PREVIEWED) return { matches: new Map() };
  try {
    const rows = rowsAs<Match>(await world.ask("matches", asQuery(sql)));
    const held = rows.filter(({ entities }) => entities > 0);
    return { matches: new Map(held.map(({ archetype, entities }) => [archetype, entities])) };
  } catch (error) {
    return { matches: new Map(), problem: inTyped(problemOf(error), sql) };
  }
}

/** By archetype. A system written in C++ is in none. */
export async function systemsByArchetype(world: World): Promise<Map<number, string[]>> {
  const found = new Map<number, string[]>();
  for (const row of rowsAs<Match>(await world.ask("matches", "", { systems: true }))) {
    found.set(row.archetype, [...(found.get(row.archetype) ?? []), row.system]);
  }
  return found;
}

export const memberText = ({ name, target }: Member, write = (text: string) => text): string =>
  write(name) + (target ? `(${target})` : "");

/** The pattern that reads one archetype's table. ONLY says nothing of links, so NOT has to. */
export function tablePattern(members: Member[], { archetypes }: Catalog): string {
  const termsOf = (some: Member[]): string[] => some.map((member) => memberText(member, quote));
  const terms = termsOf(members);
  const isOwn = (name: string): boolean => members.some((member) => member.name === name);
  const others = archetypes
    .filter((other) => terms.every((term) => termsOf(other.members).includes(term)))
    .flatMap((other) => other.members.filter(({ target }) => target))
    .map((link) => (isOwn(link.name) ? link : { ...link, target: "*" }));
  const absent = [...new Set(termsOf(others))].filter((term) => !terms.includes(term));
  return `ONLY ${braces([...terms, ...absent.map((term) => `NOT ${term}`)])}`;
}
