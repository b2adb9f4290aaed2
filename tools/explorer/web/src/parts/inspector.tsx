// One entity's components and links, in the world and at the tick that the view shows.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { loadEntity, type Part } from "../data/entity";
import { cellText, whole } from "../data/format";
import { overTicks, readings, type Series } from "../data/series";
import { quote } from "../data/sql";
import { useLoad, useSession } from "../hooks";
import { inspected, subject } from "../state/page";
import { useStore } from "../state/store";
import { SeriesPlot } from "./series_plot";
import { CellValue, Empty, Icon, ProblemNote } from "./widgets";

const MORE_LINKS = 500;

function Changes({ series }: { series: Series }): VNode {
  const values = [...series]
    .sort(([a], [b]) => a - b)
    .map(([tick, { rows }]) => ({ tick, text: rows[0] ? cellText(rows[0][0]) : "absent" }));
  return (
    <dl>
      {values
        .filter(({ text }, i) => text !== values[i - 1]?.text)
        .map(({ tick, text }) => (
          <>
            <dt>by tick {whole(tick)}</dt>
            <dd>{text}</dd>
          </>
        ))}
    </dl>
  );
}

function History({ sql }: { sql: string }): VNode {
  const { catalog } = useSession();
  const tick = useStore(subject)?.tick;
  const { value: series, problem } = useLoad((isWanted) => overTicks(sql, isWanted), [sql], {
    every: 2000,
  });
  return (
    <div class="history" aria-label="History of the field">
      <ProblemNote problem={problem} />
      {series?.size === 1 && <small>No earlier tick is kept. SET history = 200 keeps them.</small>}
      {series &&
        series.size > 1 &&
        (readings(series).length > 0 ? (
          <SeriesPlot series={series} tick={tick ?? catalog.tick} />
        ) : (
          <Changes series={series} />
        ))}
    </div>
  );
}

function Fields({ title, table, hasPast }: Part & { hasPast: boolean }): VNode {
  const { columns, types, rows } = table;
  const [traced, trace] = useState<string>();
  return (
    <section>
      <h3>
        {title} {columns.length === 1 && <span class="badge">tag</span>}
      </h3>
      <dl>
        {columns.slice(1).map((name, i) => (
          <>
            <dt>
              {hasPast ? (
                <button
                  class="field"
                  title="Show its history"
                  aria-pressed={name === traced}
                  onClick={() => trace(name === traced ? undefined : name)}
                >
                  {name}
                </button>
              ) : (
                name
              )}
            </dt>
            <dd>
              <CellValue cell={rows[0]?.[i + 1]} type={types[i + 1]} />
            </dd>
          </>
        ))}
      </dl>
      {traced && (
        <History
          sql={`SELECT ${quote(traced)} FROM ${quote(title)} WHERE entity = ${rows[0]?.[0]}`}
        />
      )}
    </section>
  );
}

function Links({ title, table, onMore }: Part & { onMore: () => void }): VNode {
  const { columns, types, rows, total } = table;
  return (
    <section>
      <h3>{title}</h3>
      <div class="links">
        {rows.map(([other, ...values]) => (
          <span>
            <CellValue cell={other} type={types[0]} />{" "}
            <small>
              {values.map((value, i) => `${columns[i + 1]} ${cellText(value)}`).join(", ")}
            </small>
          </span>
        ))}
        {total > rows.length && (
          <button class="field" onClick={onMore}>
            and {whole(total - rows.length)} more
          </button>
        )}
      </div>
    </section>
  );
}

export function Inspector({ entity }: { entity: string }): VNode {
  const session = useSession();
  const viewed = useStore(subject);
  const { world, tick } = viewed ?? { world: session.world };
  const [wanted, setWanted] = useState<Record<string, number>>({});
  // A world that plays is read as often as it can be, and not at each of its frames.
  const { value: facts, problem } = useLoad(
    async () => ({ tick: subject.value?.tick, ...(await loadEntity(world, entity, wanted)) }),
    [world, wanted, session.revision],
    { every: tick === undefined ? 1000 : 200 },
  );
  const close = (): void => (inspected.value = undefined);
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): void => void (key === "Escape" && close());
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <aside class="inspector" aria-label="Entity">
      <header>
        <h2>
          Entity <code>{entity}</code>{" "}
          {facts?.tick !== undefined && <small>at tick {whole(facts.tick)}</small>}
        </h2>
        <button class="quiet" aria-label="Close" onClick={close}>
          <Icon name="close" />
        </button>
      </header>
      <ProblemNote problem={problem} />
      {facts?.alive === false && (
        <Empty title="Not alive">It has been destroyed, or has not been made yet.</Empty>
      )}
      {facts?.alive && <h4>{facts.components.length > 0 ? "Components" : "No components"}</h4>}
      {facts?.components.map((part) => (
        <Fields key={part.title} {...part} hasPast={!viewed || tick !== undefined} />
      ))}
      {facts?.alive && (
        <h4>{facts.links.length > 0 ? "Links and references" : "No links or references"}</h4>
      )}
      {facts?.links.map((part) => (
        <Links
          {...part}
          onMore={() => setWanted({ ...wanted, [part.title]: part.table.rows.length + MORE_LINKS })}
        />
      ))}
    </aside>
  );
}
