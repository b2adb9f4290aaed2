// Patterns as the engine prints them, and the archetypes that they match.
import type { Archetype, Catalog } from "./catalog";
import { braces, isWord, quote, tokenize, unquote, type Token } from "./sql";

export interface Member {
  name: string;
  /** Only for a link. */
  target?: string;
}

export interface Term {
  prefix: string;
  /** Joined by OR. */
  choices: Member[];
}

export interface Pattern {
  only: boolean;
  terms: Term[];
}

function splitAt(tokens: Token[], separator: string): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token.text === "(") - Number(token.text === ")");
    if (depth === 0 && isWord(token, separator)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}

function parseMember([name, ...rest]: Token[]): Member {
  const target = rest.slice(1, -1).map(({ text }) => text);
  return { name: unquote(name?.text ?? ""), target: target.join("") || undefined };
}

function parseTerm(tokens: Token[]): Term {
  const word = tokens[0]?.text ?? "";
  const prefixed = /^(NOT|OPTIONAL|ADDED|CHANGED)$/.test(word) && tokens.length > 1;
  const choices = splitAt(tokens.slice(prefixed ? 1 : 0), "OR").map(parseMember);
  return { prefix: prefixed ? word : "", choices };
}

/** Reads the first pair of braces in `text`. */
export function parsePattern(text: string): Pattern {
  const tokens = tokenize(text);
  const open = tokens.findIndex((token) => token.text === "{");
  const close = tokens.findIndex((token) => token.text === "}");
  const terms = splitAt(tokens.slice(open + 1, close), ",").map(parseTerm);
  return { only: isWord(tokens[open - 1], "ONLY"), terms };
}

export const memberText = ({ name, target }: Member, write = (text: string) => text): string =>
  write(name) + (target ? `(${target})` : "");

/** Whether a scan visits the archetype. Sparse components are tested later, row by row. */
export function matches(pattern: Pattern, { members }: Archetype, catalog: Catalog): boolean {
  const isSparse = ({ name }: Member): boolean => catalog.byName.get(name)?.storage === "sparse";
  const has = ({ name, target }: Member): boolean =>
    members.some((it) => it.name === name && (!target?.startsWith("#") || it.target === target));
  const passes = ({ prefix, choices }: Term): boolean =>
    prefix === "OPTIONAL" || choices.some(isSparse) || choices.some(has) !== (prefix === "NOT");
  const isNamed = ({ name }: Member): boolean =>
    pattern.terms.some(({ choices }) => choices.some((it) => it.name === name));
  const hasOthers = members.some((member) => !member.target && !isNamed(member));
  return pattern.terms.every(passes) && !(pattern.only && hasOthers);
}

/** The pattern that reads one archetype's table. */
export function tablePattern(members: Member[], catalog: Catalog): string {
  const absentLinks = catalog.components
    .filter(({ kind, storage }) => kind === "relation" && storage === "archetype")
    .filter(({ name }) => !members.some((member) => member.name === name))
    .map(({ name }) => `NOT ${quote(name)}(*)`);
  return `ONLY ${braces([...members.map((member) => memberText(member, quote)), ...absentLinks])}`;
}
