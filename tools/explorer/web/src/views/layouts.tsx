// The same entities as component tables and as archetype tables, on a copy of the world.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Cell } from "../data/api";
import type { Component } from "../data/catalog";
import { cellText, isNumeric, shortened } from "../data/format";
import { loadSample, type Sample, type SampleTable } from "../data/sample";
import { literalFor, quote } from "../data/sql";
import { ScratchWorld } from "../data/world";
import { useJob } from "../hooks";
import { FieldInput } from "../parts/field_input";
import { Empty, Icon, Panel, ProblemNote } from "../parts/widgets";

const MOST_OFFERED = 40;

interface Scene extends Sample {
  change?: { sql: string; effect: string };
}

/** What is cut ends in an ellipsis. */
const brief = (cell: Cell): string =>
  typeof cell === "number"
    ? String(cell).replace(/(\.0*[1-9]\d)\d{2,}(?=e|$)/, "$1…")
    : shortened(cellText(cell), 16);

interface TablesProps {
  tables: SampleTable[];
  chosen?: string;
  onChoose: (entity: string) => void;
}

/** Slides each row from where it last was, and fades in those that are new. */
function animateRows(box: HTMLElement, before: Map<string, DOMPoint>): Map<string, DOMPoint> {
  const places = new Map<string, DOMPoint>();
  const still = before.size === 0 || matchMedia("(prefers-reduced-motion)").matches;
  const origin = box.getBoundingClientRect();
  for (const row of box.querySelectorAll<HTMLElement>("[data-row]")) {
    const { x, y } = row.getBoundingClientRect();
    const now = new DOMPoint(x - origin.x, y - origin.y + box.scrollTop);
    const was = before.get(row.dataset.row ?? "");
    places.set(row.dataset.row ?? "", now);
    const start = was
      ? { transform: `translate(${was.x - now.x}px, ${was.y - now.y}px)` }
      : { opacity: 0 };
    if (!still) row.animate([start, {}], { duration: 700, easing: "ease-in-out" });
  }
  return places;
}

function Tables({ tables, chosen, onChoose }: TablesProps): VNode {
  const box = useRef<HTMLDivElement>(null);
  const places = useRef(new Map<string, DOMPoint>());
  useLayoutEffect(() => {
    if (!box.current) return;
    const moved = box.current.querySelector(`.stored [data-row="${chosen}"]`);
    if (places.current.size > 0) moved?.scrollIntoView({ block: "nearest" });
    places.current = animateRows(box.current, places.current);
  }, [tables]);
  return (
    <div class="tables" ref={box}>
      {tables.map(({ title, kind, table: { columns, types, rows } }) => {
        const align = (i: number): string => (isNumeric(types[i]) ? "number" : "");
        return (
          <table key={kind + title}>
            <caption>
              {title} {kind === "sparse set" && <span class="badge">{kind}</span>}
            </caption>
            <tr>
              {columns.map((name, i) => (
                <th class={align(i)}>{name}</th>
              ))}
            </tr>
            {rows.map((row) => {
              const entity = cellText(row[0]);
              return (
                <tr
                  key={entity}
                  data-row={kind === "archetype" ? entity : entity + title}
                  aria-selected={entity === chosen}
                  onClick={() => onChoose(entity)}
                >
                  <td>
                    <button class="entity">{entity}</button>
                  </td>
                  {row.slice(1).map((cell, i) => (
                    <td class={align(i + 1)} title={cellText(cell)}>
                      {brief(cell)}
                    </td>
                  ))}
                </tr>
              );
            })}
          </table>
        );
      })}
    </div>
  );
}

interface ValuesProps {
  component: Component;
  /** Gives what follows the component's name in ADD. */
  onDone: (values: string) => void;
}

function RequiredValues({ component, onDone }: ValuesProps): VNode {
  const fields = component.fields.filter(({ required }) => required);
  const submit = (event: Event): void => {
    event.preventDefault();
    const typed = new FormData(event.currentTarget as HTMLFormElement);
    const values = fields.map(
      (field) => `${quote(field.name)} = ${literalFor(field, String(typed.get(field.name) ?? ""))}`,
    );
    onDone(`(${values.join(", ")})`);
  };
  return (
    <form class="controls" onSubmit={submit}>
      {component.name} needs
      {fields.map((field) => (
        <FieldInput field={field} text="" />
      ))}
      <button class="primary">Add</button>
    </form>
  );
}

export function LayoutsView(): VNode {
  const [copy] = useState(() => new ScratchWorld());
  const [scene, setScene] = useState<Scene>();
  const [picked, choose] = useState<string>();
  const [adding, setAdding] = useState<Component>();
  const work = useJob<unknown>();
  const entities = [...(scene?.locations.keys() ?? [])];
  const chosen = entities.find((entity) => entity === picked) ?? entities[0];

  const reset = (): void =>
    work.start(async () => {
      await copy.openCopy();
      setScene(await loadSample(copy));
    });
  useEffect(() => {
    reset();
    return () => void copy.close();
  }, []);

  const has = (name: string): boolean =>
    scene?.locations.get(chosen ?? "")?.components.includes(name) ?? false;
  const change = ({ name, storage }: Component, values = ""): void =>
    work.start(async () => {
      const sql = `UPDATE {} ${has(name) ? "REMOVE" : "ADD"} ${quote(name)}${values} WHERE entity = ${chosen}`;
      const effect =
        storage === "sparse"
          ? `${name} is sparse, so the entity stays in its archetype.`
          : `${name} ${has(name) ? "loses" : "gains"} one row; in storage the whole entity moves to another table.`;
      await copy.write(sql);
      setAdding(undefined);
      setScene({ ...(await loadSample(copy, scene)), change: { sql, effect } });
    });
  const toggle = (component: Component): void =>
    !has(component.name) && component.fields.some(({ required }) => required)
      ? setAdding(component)
      : change(component);

  if (!scene) return <ProblemNote problem={work.problem} />;
  if (!chosen)
    return (
      <Empty title="No entities yet">
        Insert some, and a few of them will be laid out here in two ways.
      </Empty>
    );
  const offered = scene.catalog.components
    .filter(({ kind }) => kind === "component")
    .slice(0, MOST_OFFERED);
  return (
    <>
      <Panel
        class="input"
        title={
          <>
            Add or remove a component of <code>{chosen}</code>
          </>
        }
        tools={
          <>
            Changes are made on a copy<button onClick={reset}>Start again</button>
          </>
        }
      >
        <div class="controls">
          {offered.map((component) => (
            <button
              class="chip"
              aria-pressed={has(component.name)}
              disabled={work.busy}
              onClick={() => toggle(component)}
            >
              <Icon name={has(component.name) ? "check" : "plus"} />
              {component.name}
            </button>
          ))}
        </div>
        {adding && (
          <RequiredValues
            key={adding.name}
            component={adding}
            onDone={(it) => change(adding, it)}
          />
        )}
        <ProblemNote problem={work.problem} />
        <div class="note" role="status">
          {scene.change && <code>{scene.change.sql}</code>}
          {scene.change?.effect ?? "Click any row to choose another entity."}
        </div>
      </Panel>
      <Panel class="normalised" title="As you query it" tools="a table for each component">
        <Tables tables={scene.normalised} chosen={chosen} onChoose={choose} />
      </Panel>
      <Panel class="stored" title="As it is stored" tools="a table for each archetype">
        <Tables tables={scene.stored} chosen={chosen} onChoose={choose} />
      </Panel>
    </>
  );
}
