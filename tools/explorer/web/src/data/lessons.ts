// The course, read from the manual's own pages. docs/course/README.md gives their form.
import { Lexer, type MarkedToken } from "marked";
import type { Table } from "./api";
import { cellText } from "./format";

export interface Block {
  sql: string;
  /** The rows that its last statement should give, as "a | b". */
  expected: string[];
}

export interface Lesson {
  file: string;
  title: string;
  /** A number stands for one of the blocks. */
  body: (MarkedToken | number)[];
  blocks: Block[];
  task: MarkedToken[];
  solution: Block;
  /** Without one, the answer's own rows are compared with the solution's. */
  check?: Block;
}

const EXPECTATION = /^--(>| [a-z ]+:)/;

function parseBlock(text: string): Block {
  const lines = text.split("\n");
  return {
    sql: lines.filter((line) => !EXPECTATION.test(line)).join("\n"),
    expected: lines.filter((line) => line.startsWith("--> ")).map((line) => line.slice(4)),
  };
}

const blockOf = (token: MarkedToken): Block[] =>
  token.type === "code" && token.lang === "sql" ? [parseBlock(token.text)] : [];

function parseLesson([path, markdown]: [string, string]): Lesson {
  const [heading, ...tokens] = Lexer.lex(markdown) as MarkedToken[];
  const exercise = tokens.findIndex(({ raw }) => raw.trim() === "## Exercise");
  const hidden = tokens.findIndex(({ raw }) => raw.startsWith("<details>"));
  const [solution, check] = tokens.slice(hidden).flatMap(blockOf);
  if (heading?.type !== "heading" || exercise < 0 || !solution)
    throw new Error(`${path} is not a lesson`);
  const blocks: Block[] = [];
  const body = tokens.slice(0, exercise).map((token) => {
    const [block] = blockOf(token);
    return block ? blocks.push(block) - 1 : token;
  });
  const file = path.slice(path.lastIndexOf("/") + 1);
  return {
    file,
    title: heading.text,
    body,
    blocks,
    task: tokens.slice(exercise + 1, hidden),
    solution,
    check,
  };
}

const PAGES = import.meta.glob<string>("../../../../../docs/course/[0-9]*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

export const LESSONS: Lesson[] = Object.entries(PAGES).sort().map(parseLesson);

/** Whether the table has just the expected rows, in any order. */
export function agrees({ rows, total }: Table, expected: string[]): boolean {
  const actual = rows.map((row) => row.map(cellText).join(" | "));
  return total === expected.length && actual.sort().join("\n") === [...expected].sort().join("\n");
}
