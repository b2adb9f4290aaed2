// Just enough reading and writing of SQL text to take a script apart and to put a query together.

export interface Token {
  text: string;
  from: number;
}

const TOKEN =
  /--.*|\/\*[^]*?(?:\*\/|$)|'[^']*(?:''[^']*)*'?|"[^"]*(?:""[^"]*)*"?|[\w\u0080-\uffff]+|\S/g;

/** Without comments. */
export function tokenize(sql: string): Token[] {
  return Array.from(sql.matchAll(TOKEN), (match) => ({ text: match[0], from: match.index })).filter(
    ({ text }) => !text.startsWith("--") && !text.startsWith("/*"),
  );
}

export function isWord(token: Token | undefined, word: string): boolean {
  return token?.text.toUpperCase() === word;
}

/** Splits at every semicolon, so a BEGIN ATOMIC block comes apart too. */
export function statements(sql: string): Token[] {
  const found: Token[] = [];
  let from: number | undefined;
  for (const token of [...tokenize(sql), { text: ";", from: sql.length }]) {
    if (token.text !== ";") {
      from ??= token.from;
    } else if (from !== undefined) {
      found.push({ text: sql.slice(from, token.from), from });
      from = undefined;
    }
  }
  return found;
}

export const hasPlan = (statement: string): boolean =>
  /^(\(|(SELECT|WITH|VALUES|INSERT|UPDATE|DELETE)\b)/i.test(statement);

/** WITH and EXPLAIN ANALYZE can write too, but only the engine can tell. */
export const looksLikeQuery = (statement: string): boolean =>
  /^(\(|(SELECT|WITH|VALUES|EXPLAIN)\b)/i.test(statement);

/** The statements that a CREATE SYSTEM runs. */
export function systemBody(definition: string): string[] {
  const tokens = tokenize(definition);
  let depth = 0;
  const as = tokens.findIndex((token) => {
    depth += Number(token.text === "(") - Number(token.text === ")");
    return depth === 0 && isWord(token, "AS");
  });
  const first = tokens[isWord(tokens[as + 1], "BEGIN") ? as + 3 : as + 1];
  return statements(definition.slice(first?.from))
    .map(({ text }) => text)
    .filter(hasPlan);
}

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
