// A block of a lesson, or its exercise: SQL to change and run, and what it gave.
import type { VNode } from "preact";
import type { Problem } from "../data/api";
import { sentence } from "../data/format";
import type { Difference } from "../data/judge";
import type { Lesson } from "../data/lessons";
import type { Run } from "../data/world";
import { useJob } from "../hooks";
import { useKept } from "../state/store";
import { Editor } from "./editor";
import { Outcome, Statements, summary } from "./outcome";
import { Prose } from "./prose";
import { ProblemNote, RunButton } from "./widgets";

const MOST_COMPARED = 12;

export interface Attempt {
  sql: string;
  run?: Run;
  problem?: Problem;
  /** The numbers of the earlier blocks that failed. */
  failed: number[];
  /** For an answer that ran: null if it is right. */
  difference?: Difference | null;
}

function Rows({ title, rows }: { title: string; rows: string[][] }): VNode {
  const shown = rows.slice(0, MOST_COMPARED).map((row) => row.join(" | "));
  const more = rows.length > shown.length ? [`and ${rows.length - shown.length} more`] : [];
  return (
    <div>
      <small>{title}</small>
      <pre aria-label={title}>{[...shown, ...more].join("\n") || "no rows"}</pre>
    </div>
  );
}

function Verdict({ lesson, difference }: { lesson: Lesson; difference: Difference | null }): VNode {
  if (!difference) {
    return (
      <div class="note good verdict-note" role="alert">
        <strong>Correct.</strong>
      </div>
    );
  }
  const { expected, actual, reason } = difference;
  const check = lesson.checks[difference.check ?? -1];
  return (
    <div class="difference">
      <div class="note warn verdict-note" role="alert">
        <strong>Not yet.</strong>
        {check ? <Prose tokens={check.claim} /> : !reason && "The rows differ."}
        {reason && `${sentence(reason)}.`}
      </div>
      {check && <pre>{check.sql}</pre>}
      {expected && actual && (
        <div class="beside">
          <Rows title="Expected" rows={expected} />
          <Rows title="Yours" rows={actual} />
        </div>
      )}
    </div>
  );
}

interface SnippetProps {
  lesson: Lesson;
  /** Names what is kept of it. */
  name: string;
  label: string;
  action: string;
  sql: string;
  /** What it can be put back to. */
  original?: string;
  onChange: (sql: string) => void;
  attempt: (job: string) => Promise<Attempt>;
}

export function Snippet(props: SnippetProps): VNode {
  const { lesson, name, label, action, sql, original, onChange, attempt } = props;
  const work = useJob<unknown>();
  const [last, keep] = useKept<Attempt | undefined>(`attempt:${name}`, undefined);
  const start = (): void => void (!work.busy && work.start((job) => attempt(job).then(keep)));
  const isCurrent = last?.sql === sql;
  const problem = work.problem ?? (isCurrent ? last.problem : undefined);
  return (
    <div class="snippet">
      <Editor
        name={name}
        label={label}
        text={sql}
        problem={problem}
        onChange={onChange}
        onRun={start}
      />
      <footer>
        <span role="status">
          {!work.busy && last?.run && (isCurrent ? summary(last.run) : "Changed since it ran")}
        </span>
        {original !== undefined && original !== sql && (
          <button onClick={() => onChange(original)}>Put back</button>
        )}
        <RunButton job={work} label={action} onRun={start} />
      </footer>
      {isCurrent && last.failed.length > 0 && (
        <div class="note warn">
          Block {last.failed.map((i) => i + 1).join(" and ")} above failed, so this ran without all
          of it.
        </div>
      )}
      <ProblemNote problem={problem} />
      {last?.run?.failure && <Statements run={last.run} />}
      {last?.run && <Outcome table={last.run} />}
      {isCurrent && !work.busy && last.difference !== undefined && (
        <Verdict lesson={lesson} difference={last.difference} />
      )}
    </div>
  );
}
