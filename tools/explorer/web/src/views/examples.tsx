// The gallery. An example is built up to its first TICK, and then plays. One without is queried.
import type { VNode } from "preact";
import { sentence } from "../data/format";
import { outline } from "../data/world";
import { useSession, type Session } from "../hooks";
import { Icon } from "../parts/widgets";
import { mayReplace, startWorld } from "../state/files";
import { edit, reporting, revision } from "../state/page";
import { HISTORY, position } from "../state/player";

export interface Example {
  name: string;
  /** Its first line is a comment that says what it is. */
  sql: string;
}

async function play(session: Session, { name, sql }: Example): Promise<void> {
  if (!(await mayReplace(session, name))) return;
  const firstTick = (await outline(sql)).find(({ ticks }) => ticks);
  const script = `${sql.slice(0, firstTick?.from)}SET history = ${HISTORY};\n`;
  if (!(await startWorld(session, name, script))) return;
  position.value = { playing: true, revision: revision.value };
  location.hash = firstTick ? "world" : "query";
}

export function ExamplesView({ examples }: { examples: Example[] }): VNode {
  const session = useSession();
  return (
    <div class="gallery">
      <header>
        <h1>SQL for entities and components</h1>
        <p>
          Each of these is one SQL file, and runs here in your browser. Play one and query it as it
          goes, or start with the <a href="#course">course</a>.
        </p>
      </header>
      {examples.map((example) => (
        <section class="panel" aria-label={example.name}>
          <h2>{sentence(example.name)}</h2>
          <p class="muted">{/^-- (.*)/.exec(example.sql)?.[1]}</p>
          <footer>
            <button class="primary" onClick={() => reporting(play(session, example))}>
              <Icon name="play" />
              Play
            </button>
            <button onClick={() => edit(example.sql)}>Read its SQL</button>
          </footer>
        </section>
      ))}
    </div>
  );
}
