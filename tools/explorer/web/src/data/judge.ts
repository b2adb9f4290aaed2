// Whether an answer does what an exercise asks. docs/course/README.md gives the rules.
import { Failure, problemOf, type Table } from "./api";
import { cellText } from "./format";
import type { Check, Lesson } from "./lessons";
import { outline, ScratchWorld } from "./world";

export interface Difference {
  /** The number of the check that found it, unless the answer's own rows differ at once. */
  check?: number;
  expected?: string[][];
  actual?: string[][];
  /** In the place of rows. */
  reason?: string;
}

const MOST_REORDERED = 5;

const textsOf = ({ rows }: Table): string[][] => rows.map((row) => row.map(cellText));

function orders(items: number[]): number[][] {
  if (items.length <= 1 || items.length > MOST_REORDERED) return [items];
  return items.flatMap((first) =>
    orders(items.filter((it) => it !== first)).map((rest) => [first, ...rest]),
  );
}

function areSameRows(a: string[][], b: string[][]): boolean {
  const sorted = (rows: string[][]): string => String(rows.map((it) => JSON.stringify(it)).sort());
  return sorted(a) === sorted(b);
}

function agreeInSomeOrder(expected: string[][], actual: string[][]): boolean {
  return orders([...(actual[0]?.keys() ?? [])]).some((order) =>
    areSameRows(
      expected,
      actual.map((row) => order.map((i) => row[i] ?? "")),
    ),
  );
}

/** Gives the numbers of the blocks that failed, which are passed over. */
export async function replay(
  world: ScratchWorld,
  blocks: string[],
  job: string,
): Promise<number[]> {
  await world.openEmpty();
  const failed: number[] = [];
  for (const [i, sql] of blocks.entries()) {
    await world.write(sql, { job, count: 0 }).catch((error: unknown) => {
      if (problemOf(error).code === "cancelled") throw error;
      failed.push(i);
    });
  }
  return failed;
}

async function judgeQuery(
  { solution, checks }: Lesson,
  world: ScratchWorld,
  answer: string,
  job: string,
): Promise<Difference | undefined> {
  for (const [i, change] of [undefined, ...checks].entries()) {
    if (change) await world.write(change.sql, { job });
    const expected = textsOf(await world.write(solution.sql, { job }));
    const actual = textsOf(await world.write(answer, { job }));
    if (!agreeInSomeOrder(expected, actual)) return { check: change && i - 1, expected, actual };
  }
  return undefined;
}

async function judgeWorld(
  checks: Check[],
  world: ScratchWorld,
  job: string,
): Promise<Difference | undefined> {
  for (const [check, { sql, expected }] of checks.entries()) {
    const run = await world.run(sql, { job });
    if (run.failure?.code === "cancelled") throw new Failure(run.failure);
    if (run.failure) return { check, reason: run.failure.message };
    if (!areSameRows(expected, textsOf(run))) return { check, expected, actual: textsOf(run) };
  }
  return undefined;
}

/** Nothing if the answer, which has been seen to run, is right. */
export async function judge(
  lesson: Lesson,
  answer: string,
  job: string,
): Promise<Difference | undefined> {
  const changes = (await outline(answer)).filter(({ asks }) => !asks);
  const wantsQuery = lesson.solution.expected.length > 0;
  if (wantsQuery && changes.length > 0) {
    return { reason: "the exercise asks for a query, and this changes the world" };
  }
  const world = new ScratchWorld();
  try {
    await replay(
      world,
      lesson.blocks.map(({ sql }) => sql),
      job,
    );
    if (wantsQuery) return await judgeQuery(lesson, world, answer, job);
    // A query in the answer could fill a cache that a check looks at.
    await world.write(changes.map(({ text }) => `${text};\n`).join(""), { job });
    return await judgeWorld(lesson.checks, world, job);
  } finally {
    void world.close();
  }
}
