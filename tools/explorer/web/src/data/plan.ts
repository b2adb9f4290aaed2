// Reads the text of EXPLAIN.
import { problemOf, type Problem, type Table, type World } from "./api";
import { parsePattern, type Pattern } from "./patterns";
import { hasPlan, statements } from "./sql";

export interface Step {
  title: string;
  details: string[];
  inputs: Step[];
  rows?: number;
  milliseconds?: number;
}

export interface Plan {
  steps: Step[];
  summary: string[];
}

const PROFILE = / +\(rows: (\d+)(?:, time: ([\d.]+) ms)?(?:, starts: (\d+))?\)$/;

function parseStep(text: string): Step {
  const [, rows, time, starts] = PROFILE.exec(text) ?? [];
  return {
    title: text.replace(PROFILE, ""),
    details: starts ? [`started ${starts} times`] : [],
    inputs: [],
    rows: rows ? Number(rows) : undefined,
    milliseconds: time ? Number(time) : undefined,
  };
}

export const isPlan = ({ columns }: Table): boolean => columns.join() === "plan";

export function parsePlan(table: Table): Plan {
  const plan: Plan = { steps: [], summary: [] };
  const path: Step[] = [];
  for (const line of table.rows.map((row) => String(row[0]))) {
    const text = line.trimStart();
    const depth = (line.length - text.length) >> 1;
    if (/^(Plan cache:|Returned \d)/.test(line)) {
      plan.summary.push(line);
    } else if (text.startsWith("- ")) {
      path[depth - 1]?.details.push(text.slice(2));
    } else {
      (path[depth - 1]?.inputs ?? plan.steps).push((path[depth] = parseStep(text)));
    }
  }
  return plan;
}

export const allSteps = (steps: Step[]): Step[] =>
  steps.flatMap((step) => [step, ...allSteps(step.inputs)]);

export async function scannedPatterns(world: World, statement: string): Promise<Pattern[]> {
  return allSteps(parsePlan(await world.read(`EXPLAIN ${statement}`)).steps)
    .filter(({ title }) => /^Scan (ONLY )?\{/.test(title))
    .map(({ title }) => parsePattern(title));
}

/** Moves the place of a problem in `prefix + statement` into the script that has it at `from`. */
export function inScript(problem: Problem, prefix: string, from: number): Problem {
  if (problem.from === undefined || problem.to === undefined) return problem;
  const move = (offset: number): number => Math.max(offset - prefix.length, 0) + from;
  return { ...problem, from: move(problem.from), to: move(problem.to) };
}

export interface Preview {
  patterns: Pattern[];
  problem?: Problem;
}

const MOST_PREVIEWED = 10;

/** Plans a script without running it, up to the first statement that could change the schema. */
export async function preview(world: World, sql: string): Promise<Preview> {
  const patterns: Pattern[] = [];
  for (const { text, from } of statements(sql).slice(0, MOST_PREVIEWED)) {
    if (!hasPlan(text)) break;
    try {
      patterns.push(...(await scannedPatterns(world, text)));
    } catch (error) {
      return { patterns, problem: inScript(problemOf(error), "EXPLAIN ", from) };
    }
  }
  return { patterns };
}
