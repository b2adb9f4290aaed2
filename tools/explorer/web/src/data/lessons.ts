// The course, read from the manual's own pages. docs/course/README.md gives their form.
import { Lexer, type MarkedToken } from "marked";

export interface Block {
  sql: string;
  /** The rows that its last statement should give. */
  expected: string[][];
}

export interface Check extends Block {
  /** What it is about. */
  claim: MarkedToken[];
}

export interface Lesson {
  file: string;
  title: string;
  /** A number stands for one of the blocks. */
  body: (MarkedToken | number)[];
  blocks: Block[];
  task: MarkedToken[];
  hint: MarkedToken[];
  solution: Block;
  checks: Check[];
}

const EXPECTATION = /^--(>| [a-z ]+:)/;

function parseBlock(text: string): Block {
  const lines = text.split("\n");
  return {
    sql: lines.filter((line) => !EXPECTATION.test(line)).join("\n"),
    expected: lines.filter((it) => it.startsWith("--> ")).map((it) => it.slice(4).split(" | ")),
  };
}

const blockOf = (token: MarkedToken): Block[] =>
  token.type === "code" && token.lang === "sql" ? [parseBlock(token.text)] : [];

const isParagraph = ({ type }: MarkedToken): boolean => type === "paragraph";

function parseLesson([path, markdown]: [string, string]): Lesson {
  const [heading, ...tokens] = Lexer.lex(markdown) as MarkedToken[];
  const [exercise = -1, hint = -1, hidden = -1] = ["## Exercise", ">Hint<", ">Solution<"].map(
    (it) => tokens.findIndex(({ raw }) => raw.includes(it)),
  );
  const [solution, ...checks] = tokens.slice(hidden).flatMap((token, i, all) =>
    blockOf(token).map((block) => ({
      ...block,
      claim: all.slice(0, i).filter(isParagraph).slice(-1),
    })),
  );
  if (heading?.type !== "heading" || Math.min(exercise, hint, hidden) < 0 || !solution)
    throw new Error(`${path} is not a lesson`);
  const blocks: Block[] = [];
  const body = tokens.slice(0, exercise).map((token) => {
    const [block] = blockOf(token);
    return block ? blocks.push(block) - 1 : token;
  });
  return {
    file: path.slice(path.lastIndexOf("/") + 1),
    title: heading.text,
    body,
    blocks,
    task: tokens.slice(exercise + 1, hint),
    hint: tokens.slice(hint, hidden).filter(isParagraph),
    solution,
    checks,
  };
}

const PAGES = import.meta.glob<string>("../../../../../docs/course/[0-9]*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

export const LESSONS: Lesson[] = Object.entries(PAGES)
  .map(parseLesson)
  .sort((a, b) => parseInt(a.file) - parseInt(b.file));
