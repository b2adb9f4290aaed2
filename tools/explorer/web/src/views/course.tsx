// The lessons. Every run gets a new world, made by the blocks before it.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { problemOf } from "../data/api";
import { entities, sum } from "../data/format";
import { judge, replay } from "../data/judge";
import { LESSONS, type Lesson } from "../data/lessons";
import { preview } from "../data/matches";
import { outline, ScratchWorld } from "../data/world";
import { useLoad, useSession } from "../hooks";
import { Graph } from "../parts/graph";
import { Prose } from "../parts/prose";
import { WorldSession } from "../parts/session";
import { Snippet, type Attempt } from "../parts/snippet";
import { Empty, Icon, Panel, ProblemNote } from "../parts/widgets";
import { FIRST_ROWS, subject } from "../state/page";
import { isSolved, markSolved, solvedCount } from "../state/progress";
import { useKept, useStore } from "../state/store";

function LessonGraph({ sql }: { sql: string }): VNode {
  const { world, catalog } = useSession();
  const { value } = useLoad(
    async () => preview(world, (await outline(sql)).at(-1)?.text ?? ""),
    [sql, world],
  );
  const count = entities(sum(catalog.archetypes.map((it) => it.entities)));
  return (
    <Panel class="map" title="This lesson's world" tools={`${count} · lit: the last statement`}>
      {catalog.archetypes.length === 0 ? (
        <Empty title="No entities yet">Run the statements, and their archetypes appear here.</Empty>
      ) : (
        <Graph matches={value?.matches} />
      )}
    </Panel>
  );
}

interface PageProps {
  lesson: Lesson;
  onWorld: (world: ScratchWorld) => void;
}

function LessonPage({ lesson, onWorld }: PageProps): VNode {
  const { file, blocks } = lesson;
  const [edits, setEdits] = useKept<Record<number, string>>(`blocks:${file}`, {});
  const [answer, setAnswer] = useKept(`answer:${file}`, "", "ever");
  const [last, setLast] = useState("");
  const originals = blocks.map(({ sql }) => sql);
  const texts = originals.map((sql, i) => edits[i] ?? sql);

  const attempt = async (earlier: string[], sql: string, job: string): Promise<Attempt> => {
    const world = new ScratchWorld();
    const failed = await replay(world, earlier, job);
    try {
      const run = await world.run(sql, { job, keep: true, count: FIRST_ROWS });
      return { sql, failed, run, problem: run.failure };
    } catch (error) {
      return { sql, failed, problem: problemOf(error) };
    } finally {
      setLast(sql);
      onWorld(world);
    }
  };
  const check = async (job: string): Promise<Attempt> => {
    const tried = await attempt(originals, answer, job);
    if (tried.problem) return tried;
    const difference = (await judge(lesson, answer, job)) ?? null;
    if (!difference) markSolved(file);
    return { ...tried, difference };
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
          <p class="muted afresh">
            Change any block, and run it. Each run starts afresh: it gets a new world, made by the
            blocks above it.
          </p>
          {lesson.body.map((part) =>
            typeof part === "number" ? (
              <Snippet
                lesson={lesson}
                name={`${file}:${part}`}
                label="SQL"
                action="Run"
                sql={texts[part] ?? ""}
                original={originals[part]}
                onChange={(sql) => setEdits({ ...edits, [part]: sql })}
                attempt={(job) => attempt(texts.slice(0, part), texts[part] ?? "", job)}
              />
            ) : (
              <Prose tokens={[part]} />
            ),
          )}
          <section class="exercise">
            <h2>Exercise</h2>
            <Prose tokens={lesson.task} />
            <p class="muted afresh">Your answer runs after all the blocks, as they were written.</p>
            <Snippet
              lesson={lesson}
              name={file}
              label="Your answer"
              action="Check"
              sql={answer}
              onChange={setAnswer}
              attempt={check}
            />
            <details class="hint">
              <summary>Hint</summary>
              <Prose tokens={lesson.hint} />
              <details class="solution">
                <summary>Solution</summary>
                <pre>{lesson.solution.sql}</pre>
              </details>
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

function LessonSession({ lesson }: { lesson: Lesson }): VNode {
  const { info } = useSession();
  const [latest, setLatest] = useState<ScratchWorld>();
  const { value: first, problem } = useLoad(async () => {
    const empty = new ScratchWorld();
    await empty.openEmpty();
    return empty;
  }, []);
  const world = latest ?? first;
  useEffect(() => {
    subject.value = world && { world };
    return () => {
      if (subject.value?.world === world) subject.value = undefined;
      void world?.close();
    };
  }, [world]);
  if (!world) return <ProblemNote problem={problem} />;
  return (
    <WorldSession info={info} world={world}>
      <LessonPage lesson={lesson} onWorld={setLatest} />
    </WorldSession>
  );
}

export function CourseView({ lesson: wanted }: { lesson: number }): VNode {
  useStore(solvedCount);
  const [left, leaveAt] = useKept("lesson", 1);
  const number = LESSONS[wanted - 1] ? wanted : left;
  const lesson = LESSONS[number - 1];
  useEffect(() => leaveAt(number), [number]);
  return (
    <>
      <nav class="lessons" aria-label="Lessons">
        {LESSONS.map((each, i) => (
          <a href={`#course/${i + 1}`} aria-current={each === lesson ? "page" : undefined}>
            <span class={isSolved(each.file) ? "mark solved" : "mark"}>
              {isSolved(each.file) ? <Icon name="check" /> : i + 1}
            </span>
            <span>{each.title}</span>
          </a>
        ))}
      </nav>
      {lesson && <LessonSession key={lesson.file} lesson={lesson} />}
    </>
  );
}
