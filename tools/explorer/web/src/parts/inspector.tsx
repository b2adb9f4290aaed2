// One entity's components and links, kept up to date.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { loadEntity, type Part } from "../data/entity";
import { cellText, whole } from "../data/format";
import { useLoad, useSession } from "../hooks";
import { CellValue, Empty, Icon, ProblemNote } from "./widgets";

function Fields({ title, table: { columns, types, rows } }: Part): VNode {
  return (
    <section>
      <h3>
        {title} {columns.length === 1 && <span class="badge">tag</span>}
      </h3>
      <dl>
        {columns.slice(1).map((name, i) => (
          <>
            <dt>{name}</dt>
            <dd>
              <CellValue cell={rows[0]?.[i + 1]} type={types[i + 1]} />
            </dd>
          </>
        ))}
      </dl>
    </section>
  );
}

function Links({ title, table: { columns, rows, total } }: Part): VNode {
  return (
    <section>
      <h3>{title}</h3>
      <div class="links">
        {rows.map(([other, ...values]) => (
          <span>
            <CellValue cell={other} type="ENTITY" />{" "}
            <small>
              {values.map((value, i) => `${columns[i + 1]} ${cellText(value)}`).join(", ")}
            </small>
          </span>
        ))}
        {total > rows.length && <small>and {whole(total - rows.length)} more</small>}
      </div>
    </section>
  );
}

export function Inspector({ entity, onClose }: { entity: string; onClose: () => void }): VNode {
  const { world, catalog, revision } = useSession();
  const { value, problem } = useLoad(
    () => loadEntity(world, catalog, entity),
    [world, entity, catalog.schema, revision],
    { every: 1000 },
  );
  const facts = value?.entity === entity ? value : undefined;
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): void => void (key === "Escape" && onClose());
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <aside class="inspector" aria-label="Entity">
      <header>
        <h2>
          Entity <code>{entity}</code>
        </h2>
        <button class="quiet" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      <ProblemNote problem={problem} />
      {facts?.alive === false && (
        <Empty title="Destroyed">This id will never name another entity.</Empty>
      )}
      {facts?.alive && <h4>{facts.components.length > 0 ? "Components" : "No components"}</h4>}
      {facts?.components.map((part) => (
        <Fields {...part} />
      ))}
      {facts?.alive && (
        <h4>{facts.links.length > 0 ? "Links and references" : "No links or references"}</h4>
      )}
      {facts?.links.map((part) => (
        <Links {...part} />
      ))}
    </aside>
  );
}
