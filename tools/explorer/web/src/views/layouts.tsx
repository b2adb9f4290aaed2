// The same entities as component tables and as archetype tables, on a copy of the world.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ScratchWorld, type Cell } from "../data/api";
import { cellText, isNumeric, rounded, shortened } from "../data/format";
import { loadSample, pickEntities, type Sample, type SampleTable } from "../data/sample";
import { braces, quote } from "../data/sql";
import { useJob, useSession } from "../hooks";
import { Empty, Icon, Panel, ProblemNote } from "../parts/widgets";

const MOST_OFFERED = 40;
const MOST_COLUMNS = 12;

interface Scene extends Sample {
  change?: { sql: string; effect: string };
}

const brief = (cell: Cell): string =>
  typeof cell === "number" && !Number.isInteger(cell)
    ? rounded(cell)
    : shortened(cellText(cell), 16);

interface TablesProps {
  tables: SampleTable[];
  /** Whether the tables are archetypes and sparse sets. */
  stored?: boolean;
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

function Tables({ tables, stored, chosen, onChoose }: TablesProps): VNode {
  const box = useRef<HTMLDivElement>(null);
  const places = useRef(new Map<string, DOMPoint>());
  useLayoutEffect(() => {
    if (box.current) places.current = animateRows(box.current, places.current);
  }, [tables]);
  return (
    <div class="tables" ref={box}>
      {tables.map(({ names, sparse, table: { columns, types, rows } }) => {
        const isArchetype = stored && !sparse;
        const align = (i: number): string => (isNumeric(types[i]) ? "number" : "");
        return (
          <table key={braces(names)}>
            <caption>
              {isArchetype ? braces(names) : names}{" "}
              {stored && sparse && <span class="badge">sparse set</span>}
            </caption>
            <tr>
              {columns.slice(0, MOST_COLUMNS).map((name, i) => (
                <th class={align(i)}>{name}</th>
              ))}
            </tr>
            {rows.map((row) => {
              const entity = cellText(row[0]);
              return (
                <tr
                  key={entity}
                  data-row={isArchetype ? entity : entity + braces(names)}
                  aria-selected={entity === chosen}
                  onClick={() => onChoose(entity)}
                >
                  <td>
                    <button class="entity">{entity}</button>
                  </td>
                  {row.slice(1, MOST_COLUMNS).map((cell, i) => (
                    <td class={align(i + 1)}>{brief(cell)}</td>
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

export function LayoutsView(): VNode {
  const { catalog } = useSession();
  const [copy] = useState(() => new ScratchWorld());
  const [scene, setScene] = useState<Scene>();
  const [picked, choose] = useState<string>();
  const work = useJob<unknown>();
  const entities = [...(scene?.componentsOf.keys() ?? [])];
  const chosen = entities.find((entity) => entity === picked) ?? entities[0];

  const reset = (): void =>
    work.start(async () => {
      await copy.open("copy");
      setScene(await loadSample(copy, catalog, await pickEntities(copy, catalog)));
    });
  useEffect(() => {
    reset();
    return () => void copy.close();
  }, []);

  const has = (name: string): boolean =>
    scene?.componentsOf.get(chosen ?? "")?.includes(name) ?? false;
  const toggle = (name: string): void =>
    work.start(async () => {
      const sql = `UPDATE {} ${has(name) ? "REMOVE" : "ADD"} ${quote(name)} WHERE entity = ${chosen}`;
      const effect =
        catalog.byName.get(name)?.storage === "sparse"
          ? `${name} is sparse, so the entity stays in its archetype.`
          : `${name} ${has(name) ? "loses" : "gains"} one row; in storage the whole entity moves to another table.`;
      await copy.run(sql);
      setScene({ ...(await loadSample(copy, catalog, entities, scene)), change: { sql, effect } });
    });

  if (!scene) return <ProblemNote problem={work.problem} />;
  if (!chosen)
    return (
      <Empty title="No entities yet">
        Insert some, and a few of them will be laid out here in two ways.
      </Empty>
    );
  const offered = catalog.components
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
          {offered.map(({ name }) => (
            <button
              class="chip"
              aria-pressed={has(name)}
              disabled={work.busy}
              onClick={() => toggle(name)}
            >
              <Icon name={has(name) ? "check" : "plus"} />
              {name}
            </button>
          ))}
        </div>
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
        <Tables tables={scene.stored} chosen={chosen} onChoose={choose} stored />
      </Panel>
    </>
  );
}
