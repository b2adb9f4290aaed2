// The lessons. Every run gets a new world, made by the blocks before it.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { problemOf, ScratchWorld, type Table, type World } from "../data/api";
import { agrees, LESSONS, type Lesson } from "../data/lessons";
import { matches } from "../data/patterns";
import { preview } from "../data/plan";
import { useJob, useLoad, useSession } from "../hooks";
import { Editor } from "../parts/editor";
import { Graph } from "../parts/graph";
import { FIRST_ROWS } from "../parts/grid";
import { Outcome, summary } from "../parts/outcome";
import { Prose } from "../parts/prose";
import { WorldSession } from "../parts/session";
import { Empty, Icon, Panel, ProblemNote, RunButton } from "../parts/widgets";

interface Attempt {
  table: Table;
  correct?: boolean;
}

interface SnippetProps {
  label: string;
  action: string;
  sql: string;
  onChange: (sql: string) => void;
  run: (job: string) => Promise<Attempt>;
}

function Snippet({ label, action, sql, onChange, run }: SnippetProps): VNode {
  const work = useJob<Attempt>();
  const { table, correct } = work.value ?? {};
  const start = (): void => work.start(run);
  return (
    <div class="snippet">
      <Editor label={label} text={sql} problem={work.problem} onChange={onChange} onRun={start} />
      <footer>
        <span role="status">{!work.busy && table && summary(table)}</span>
        <RunButton job={work} label={action} onRun={start} />
      </footer>
      <ProblemNote problem={work.problem} />
      {table && <Outcome table={table} />}
      {correct === true && (
        <div class="note good" role="alert">
          <strong>Correct.</strong>
        </div>
      )}
      {correct === false && (
        <div class="note warn" role="alert">
          <strong>Not yet.</strong> It ran, but this is not what the exercise asks for.
        </div>
      )}
    </div>
  );
}

function LessonGraph({ sql }: { sql: string }): VNode {
  const { world, catalog } = useSession();
  const patterns = useLoad(() => preview(world, sql), [sql, world]).value?.patterns ?? [];
  return (
    <Panel class="map" title="This lesson's world" tools="lit: what the last run matches">
      {catalog.archetypes.length === 0 ? (
        <Empty title="No entities yet">Run the statements, and their archetypes appear here.</Empty>
      ) : (
        <Graph
          isLit={(archetype) => patterns.some((pattern) => matches(pattern, archetype, catalog))}
        />
      )}
    </Panel>
  );
}

/** Blocks that fail are passed over, since the reader may have changed them. */
async function replay(world: ScratchWorld, blocks: string[], job: string): Promise<void> {
  await world.open("empty");
  for (const sql of blocks) {
    await world.run(sql, { job, count: 0 }).catch((error: unknown) => {
      if (problemOf(error).code === "cancelled") throw error;
    });
  }
}

async function isCorrect(
  { check, solution }: Lesson,
  world: World,
  table: Table,
): Promise<boolean> {
  const checked = check ? await world.run(check.sql).catch(() => undefined) : table;
  return checked !== undefined && agrees(checked, (check ?? solution).expected);
}

interface LessonProps {
  lesson: Lesson;
  onSolved: () => void;
}

function LessonPage({
  lesson,
  onSolved,
  onWorld,
}: LessonProps & { onWorld: (world: ScratchWorld) => void }): VNode {
  const [texts, setTexts] = useState(lesson.blocks.map(({ sql }) => sql));
  const [answer, setAnswer] = useState("");
  const [last, setLast] = useState("");

  const attempt = async (
    earlier: string[],
    sql: string,
    job: string,
    judged = false,
  ): Promise<Attempt> => {
    const world = new ScratchWorld();
    try {
      await replay(world, earlier, job);
      const table = await world.run(sql, { job, keep: true, count: FIRST_ROWS });
      const correct = judged ? await isCorrect(lesson, world, table) : undefined;
      if (correct) onSolved();
      return { table, correct };
    } finally {
      setLast(sql);
      onWorld(world);
    }
  };

  const number = LESSONS.indexOf(lesson) + 1;
  const next = LESSONS[number];
  return (
    <>
      <article>
        <div class="page">
          <small>
            Lesson {number} of {LESSONS.length}
          </small>
          <h1>{lesson.title}</h1>
          {lesson.body.map((part) =>
            typeof part === "number" ? (
              <Snippet
                label="SQL"
                action="Run"
                sql={texts[part] ?? ""}
                onChange={(sql) => setTexts(texts.map((text, i) => (i === part ? sql : text)))}
                run={(job) => attempt(texts.slice(0, part), texts[part] ?? "", job)}
              />
            ) : (
              <Prose tokens={[part]} />
            ),
          )}
          <section class="exercise">
            <h2>Exercise</h2>
            <Prose tokens={lesson.task} />
            <Snippet
              label="Your answer"
              action="Check"
              sql={answer}
              onChange={setAnswer}
              run={(job) =>
                attempt(
                  lesson.blocks.map(({ sql }) => sql),
                  answer,
                  job,
                  true,
                )
              }
            />
            <details>
              <summary>Solution</summary>
              <pre>{lesson.solution.sql}</pre>
            </details>
          </section>
          {next && (
            <a class="next" href={`#course/${number + 1}`}>
              Next: {next.title} →
            </a>
          )}
        </div>
      </article>
      <LessonGraph sql={last} />
    </>
  );
}

function LessonSession(props: LessonProps): VNode {
  const { info, edit } = useSession();
  const [latest, setLatest] = useState<ScratchWorld>();
  const { value: first, problem } = useLoad(async () => {
    const empty = new ScratchWorld();
    await empty.open("empty");
    return empty;
  }, []);
  const world = latest ?? first;
  useEffect(() => () => void world?.close(), [world]);
  if (!world) return <ProblemNote problem={problem} />;
  return (
    <WorldSession info={info} world={world} edit={edit}>
      <LessonPage {...props} onWorld={setLatest} />
    </WorldSession>
  );
}

const SOLVED = "entable-solved";

export function CourseView({ lesson: number }: { lesson: number }): VNode {
  const [solved, setSolved] = useState(() => localStorage.getItem(SOLVED)?.split(" ") ?? []);
  const lesson = LESSONS[number - 1] ?? LESSONS[0];
  useEffect(() => localStorage.setItem(SOLVED, solved.join(" ")), [solved]);
  return (
    <>
      <nav class="lessons" aria-label="Lessons">
        {LESSONS.map((each, i) => (
          <a href={`#course/${i + 1}`} aria-current={each === lesson ? "page" : undefined}>
            <span class={solved.includes(each.file) ? "mark solved" : "mark"}>
              {solved.includes(each.file) ? <Icon name="check" /> : i + 1}
            </span>
            <span>{each.title}</span>
          </a>
        ))}
      </nav>
      {lesson && (
        <LessonSession
          key={lesson.file}
          lesson={lesson}
          onSolved={() => setSolved((files) => [...new Set([...files, lesson.file])])}
        />
      )}
    </>
  );
}
