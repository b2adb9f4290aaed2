// What the whole page shares: the query being written, the script that runs, and what it has to say.
import { cancel, newName, problemOf, type Problem } from "../data/api";
import { asQuery, inTyped } from "../data/matches";
import type { Progress, Run, World } from "../data/world";
import { Store } from "./store";

/** How many rows to ask for with a result that a Grid will show. */
export const FIRST_ROWS = 200;

/** Goes up whenever this page may have changed the world. */
export const revision = new Store(0);
export const refresh = (): void => void ++revision.value;

/** How often the world has been replaced, and when last, by performance.now(). */
export const generation = new Store({ count: 0, time: 0 });

export function noteNewWorld(): void {
  generation.value = { count: generation.value.count + 1, time: performance.now() };
  inspected.value = undefined;
}

export const draft = new Store<string | undefined>(undefined, "tab", "draft");

/** Opens the Query view on this text. */
export function edit(sql: string): void {
  draft.value = sql;
  location.hash = "query";
}

export const inspected = new Store<string | undefined>(undefined);
/** The world that the view shows, if that is not the explored one as it is now. */
export const subject = new Store<{ world: World; tick?: number } | undefined>(undefined);

export interface Result {
  sql: string;
  run?: Run;
  problem?: Problem;
}

export const result = new Store<Result | undefined>(
  undefined,
  "tab",
  `result:${location.pathname}`,
);
export const running = new Store<{ job: string; progress?: Progress } | undefined>(undefined);

/** It runs on whatever view is open. While it does, no other starts. */
export async function runScript(world: World, sql: string): Promise<Result | undefined> {
  if (running.value) return undefined;
  // Its Undo would now take more back than the user has in mind.
  notice.value = undefined;
  const job = newName();
  running.value = { job };
  let outcome: Result;
  try {
    const run = await world.run(
      asQuery(sql),
      { job, hold: true, count: FIRST_ROWS },
      (progress) => {
        running.value = { job, progress };
      },
    );
    outcome = { sql, run, problem: run.failure && inTyped(run.failure, sql) };
  } catch (error) {
    outcome = { sql, problem: inTyped(problemOf(error), sql) };
  }
  result.value = outcome;
  running.value = undefined;
  refresh();
  return outcome;
}

export function stopScript(): void {
  if (running.value) cancel(running.value.job);
}

export interface Notice {
  text?: string;
  warnings?: string[];
  problem?: Problem;
  undo?: () => Promise<void>;
}

export const notice = new Store<Notice | undefined>(undefined);

/** For work that has no place of its own to show a failure. */
export function reporting(work: Promise<unknown>): void {
  work.catch((error: unknown) => (notice.value = { problem: problemOf(error) }));
}

export interface Question {
  title: string;
  text: string;
  sql?: string;
  /** Besides Cancel. The first is the likely one. */
  answers: string[];
}

export const question = new Store<(Question & { give: (answer?: string) => void }) | undefined>(
  undefined,
);

export function ask(asked: Question): Promise<string | undefined> {
  question.value?.give();
  return new Promise((resolve) => {
    question.value = {
      ...asked,
      give: (answer) => ((question.value = undefined), resolve(answer)),
    };
  });
}
