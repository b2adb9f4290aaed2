// Just enough writing of SQL to put a query together.
import type { Field } from "./catalog";
import { isNumeric } from "./format";

let reserved = new Set<string>();

export function setReservedWords(words: string[]): void {
  reserved = new Set(words);
}

export function quote(name: string): string {
  const plain = /^[A-Za-z_]\w*$/.test(name) && !reserved.has(name.toUpperCase());
  return plain ? name : `"${name.replaceAll('"', '""')}"`;
}

export function unquote(name: string): string {
  return name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name;
}

export const braces = (terms: string[]): string => `{${terms.join(", ")}}`;

export const textLiteral = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** What was typed into a box, as a value for the field. Nothing is NULL, unless it is text. */
export function literalFor({ type }: Field, typed: string): string {
  if (type !== "TEXT" && typed.trim() === "") return "NULL";
  if (isNumeric(type) && /^-?\d+$/.test(typed)) return typed;
  const needsCast = isNumeric(type) || ["BOOL", "ENTITY", "BLOB"].includes(type);
  return needsCast ? `${textLiteral(typed.trim())}::${type}` : textLiteral(typed);
}
